//! Finding and opening libraries, good and bad.

use std::env::consts::ARCH;
use std::fs;

use doca_hil_ffi::{
    DocaError, FUNCTIONS, HEADERS, Install, Library, LoadError, Release, Status, exported_functions,
};
use rstest::rstest;

use crate::support::TinyDoca;

#[test]
fn every_header_is_shipped_and_every_function_has_its_library() {
    let on_disk = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/include"))
        .unwrap()
        .count();
    assert_eq!(HEADERS.len(), on_disk);
    let count = |library| {
        FUNCTIONS
            .iter()
            .filter(|function| function.library == library)
            .count()
    };
    assert_eq!(
        (count(Library::Exporter), count(Library::Telemetry)),
        (106, 174)
    );
    assert_eq!(Library::of("doca_dev_open"), Some(Library::Common));
    assert_eq!(Library::of("hil_sim_marker"), None);
}

#[test]
fn a_missing_symbol_costs_only_itself() {
    let tiny = TinyDoca::complete("3.2.1025");
    let doca = tiny.open().unwrap();
    assert_eq!(doca.release(), Some(Release::new(3, 2, 1)));
    assert!(doca.simulator().is_none());
    assert_eq!(doca.library_paths().len(), 3);
    // SAFETY: neither takes an argument.
    let (present, absent) = unsafe {
        (
            doca.raw().doca_telemetry_exporter_netflow_start(),
            doca.raw().doca_telemetry_exporter_netflow_flush(),
        )
    };
    assert_eq!(
        (present.status, present.value),
        (Status::Returned(DocaError::BAD_STATE), None)
    );
    assert_eq!(absent.status, Status::Missing);
}

#[test]
fn a_symbol_counts_only_in_its_own_library() {
    let tiny = TinyDoca::complete("3.6.0000");
    tiny.build_common("int doca_telemetry_diag_stop(void) { return 0; }\nint doca_data; int other(void) { return 0; }");
    assert!(!tiny.open().unwrap().has("doca_telemetry_diag_stop"));
    let exported = exported_functions(&tiny.library(Library::Common)).unwrap();
    assert_eq!(
        exported,
        ["doca_telemetry_diag_stop", "doca_version_runtime"]
    );
}

#[rstest]
fn an_install_is_found_in_each_distributions_folder(
    #[values("lib64".to_owned(), format!("lib/{ARCH}-linux-gnu"))] folder: String,
    #[values("so.2", "so", "so.3.0.0058")] suffix: &str,
) {
    let prefix = tempfile::tempdir().unwrap();
    let lib_dir = prefix.path().canonicalize().unwrap().join(folder);
    fs::create_dir_all(&lib_dir).unwrap();
    let library = lib_dir.join(format!("libdoca_common.{suffix}"));
    fs::write(&library, "").unwrap();
    fs::write(lib_dir.join("libdoca_common.so.bak"), "").unwrap();

    let install = Install::at(prefix.path()).unwrap();
    assert_eq!(install.library_file(Library::Common), Some(library));
    assert_eq!(
        (&install.library_search_path()[0], install.include_dir),
        (&lib_dir, None)
    );
}

#[test]
fn a_folder_without_doca_is_no_install() {
    let empty = tempfile::tempdir().unwrap();
    for prefix in [empty.path(), &empty.path().join("absent")] {
        let error = Install::at(prefix).unwrap_err().to_string();
        assert!(
            error.contains("no DOCA found") && error.contains("--doca-prefix"),
            "{error}"
        );
    }
}

#[rstest]
#[case::text(|_: Vec<u8>| b"INPUT(libdoca_common.so.2)\n".to_vec(), "not a 64-bit ELF file")]
#[case::empty(|_: Vec<u8>| Vec::new(), "not a 64-bit ELF file")]
#[case::cut_in_its_header(|whole: Vec<u8>| whole[..100].to_vec(), "truncated")]
#[case::cut_in_its_code(|whole: Vec<u8>| whole[..1000].to_vec(), "truncated")]
#[case::for_risc_v(|whole: Vec<u8>| [&whole[..18], &[243, 0], &whole[20..]].concat(), "another processor")]
fn a_file_that_is_no_library_is_refused(
    #[case] spoil: fn(Vec<u8>) -> Vec<u8>,
    #[case] problem: &str,
) {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.build_common("");
    let path = tiny.library(Library::Common);
    fs::write(&path, spoil(fs::read(&path).unwrap())).unwrap();
    let error = tiny.open().err().unwrap().to_string();
    assert!(
        error.contains("libdoca_common.so.2") && error.contains(problem),
        "{error}"
    );
}

#[test]
fn some_other_library_is_refused() {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.build(Library::Common, "int compress(void) { return 0; }");
    assert!(matches!(tiny.open().err(), Some(LoadError::NotDoca { .. })));
}

#[test]
fn missing_dependencies_are_named_and_block_only_their_library() {
    let tiny = TinyDoca::complete("3.6.0000");
    for dependency in ["libtiny_one.so", "libtiny_two.so"] {
        tiny.compile(&tiny.path(dependency), "int unused;", &[]);
    }
    let source = "int doca_telemetry_exporter_netflow_start(void) { return 0; }";
    tiny.compile(
        &tiny.library(Library::Exporter),
        source,
        &["-Wl,--no-as-needed", "-L.", "-ltiny_one", "-ltiny_two"],
    );

    let doca = tiny.open().unwrap();
    let problem = doca.load_problem(Library::Exporter).unwrap().to_string();
    assert!(
        problem.contains("missing dependencies: libtiny_one.so, libtiny_two.so."),
        "{problem}"
    );
    assert!(
        doca.has("doca_telemetry_diag_start") && !doca.has("doca_telemetry_exporter_netflow_start")
    );
    assert_eq!(doca.load_problem(Library::Telemetry), None);
}

#[test]
fn it_is_an_error_if_neither_telemetry_library_loads() {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.build_common("");
    tiny.build(
        Library::Telemetry,
        "int nowhere(void); int doca_telemetry_diag_start(void) { return nowhere(); }",
    );
    let error = tiny.open().err().unwrap().to_string();
    assert!(error.contains("undefined symbol: nowhere"), "{error}");
    assert!(
        error.contains("libdoca_telemetry_exporter is not in"),
        "{error}"
    );
}

#[test]
fn doca_2_5_is_recognised() {
    let tiny = TinyDoca::new("2.5.0108");
    tiny.build_common("");
    tiny.build(
        Library::Telemetry,
        "int doca_telemetry_schema_init(void) { return 0; }",
    );
    assert!(matches!(tiny.open().err(), Some(LoadError::OldApi { .. })));
}

#[test]
fn the_simulator_is_recognised_behind_any_library() {
    let tiny = TinyDoca::complete("3.6.0000");
    tiny.build(
        Library::Exporter,
        r#"#include <string.h>
        int doca_telemetry_exporter_netflow_start(void) { return 0; }
        const char *hil_sim_marker(void) { return "tiny"; }
        int hil_sim_hides_symbol(const char *name) { return !strcmp(name, "doca_telemetry_diag_start"); }"#,
    );
    let doca = tiny.open().unwrap();
    let simulator = doca.simulator().unwrap();
    assert_eq!(simulator.description(), "tiny");
    assert!(
        !doca.has("doca_telemetry_diag_start") && doca.has("doca_telemetry_exporter_netflow_start")
    );
    assert!(simulator.witness("0000:03:00.0", "rx_bytes").is_err());
}
