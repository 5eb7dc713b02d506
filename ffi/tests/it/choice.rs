//! Each struct gets the best layout that is at hand for it, and says what that rests on.

use std::{fs, ptr};

use doca_hil_ffi::{Basis, Layouts, Library, Status};
use rstest::rstest;

use crate::support::{TinyDoca, headers_of, open_with_headers, probed};

const CLEAR_BINS: &str = "doca_telemetry_pcc_get_and_clear_histo_bins";

fn basis(layouts: &Layouts, name: &str) -> Basis {
    layouts.bases(|_| true)[format!("doca_telemetry_{name}").as_str()]
}

fn without_headers(version: &str, removed: &[&str]) -> Layouts {
    let folder = headers_of(version);
    for domain in removed {
        fs::remove_file(folder.path().join(format!("doca_telemetry_{domain}.h"))).unwrap();
    }
    Layouts::from_include_dir(folder.path()).unwrap()
}

#[rstest]
#[case("2.9.0072", "diag_data_sample_format_1", Basis::Shared)]
#[case("3.0.0058", "dpa_cumul_info", Basis::BuiltIn)]
#[case("3.2.1025", "pci_management_info", Basis::Shared)]
#[case("3.3.0109", "dpa_event_sample", Basis::Shared)]
#[case("3.3.0109", "phy_operation_info", Basis::Unknown)]
#[case("3.3.0109", "phy_module_info", Basis::Unknown)]
#[case("3.3.0109", "phy_counter_and_ber_info", Basis::Unknown)]
#[case("3.4.0012", "phy_fec_histogram_info", Basis::BuiltIn)]
#[case("3.4.0012", "exporter_otlp_attribute_value", Basis::Unknown)]
#[case("3.5.0031", "phy_fec_histogram_info", Basis::Unknown)]
#[case("3.5.0031", "phy_troubleshooting_info", Basis::Shared)]
#[case("3.6.0000", "pci_link_width", Basis::BuiltIn)]
#[case("3.6.0000", "pci_link_speed", Basis::Shared)]
fn without_headers_each_struct_has_its_own_basis(
    #[case] version: &str,
    #[case] name: &str,
    #[case] expected: Basis,
) {
    let layouts = Layouts::choose(version, Vec::new()).unwrap();
    assert_eq!(basis(&layouts, name), expected);
}

#[test]
fn only_the_fields_that_all_known_releases_give_are_shared() {
    let layouts = Layouts::choose("3.3.0109", Vec::new()).unwrap();
    let info = layouts
        .layout("doca_telemetry_pci_management_info")
        .unwrap();
    assert_eq!((info.size, info.fields.len()), (None, 14));
}

#[test]
fn headers_a_capture_and_the_built_in_layouts_complete_each_other() {
    let candidates = vec![
        without_headers("3.4.0012", &["dpa", "phy"]),
        without_headers("3.4.0012", &["diag", "phy"]),
    ];
    let layouts = Layouts::choose("3.4.0012", candidates).unwrap();
    let names = [
        "diag_data_sample_format_0",
        "dpa_cumul_info",
        "phy_operation_info",
    ];
    assert_eq!(
        names.map(|name| basis(&layouts, name)),
        [Basis::Declared, Basis::Declared, Basis::BuiltIn]
    );
    assert!(layouts.declares("doca_telemetry_dpa_start"));
    assert!(!layouts.declares("doca_telemetry_phy_start"));
}

#[test]
fn saving_does_not_make_a_shared_layout_the_releases_own() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layouts.json");
    let chosen = Layouts::choose("3.3.0109", vec![without_headers("3.3.0109", &["dpa"])]);
    chosen.unwrap().save(&path).unwrap();
    let again = Layouts::choose("3.3.0109", vec![Layouts::load(&path).unwrap()]).unwrap();
    assert_eq!(basis(&again, "dpa_cumul_info"), Basis::Shared);
}

#[test]
fn a_capture_of_the_simulator_describes_no_real_library() {
    let tiny = TinyDoca::complete("3.3.0109");
    let path = tiny.path("layouts.json");
    probed("3.3.0109").save(&path).unwrap();
    let capture = vec![Layouts::load(&path).unwrap()];
    let layouts = tiny.open().unwrap().choose_layouts(capture).unwrap();
    assert_eq!(basis(layouts, "phy_operation_info"), Basis::Unknown);
}

#[test]
fn a_capture_with_only_the_first_formats_keys_opens() {
    let tiny = TinyDoca::complete("3.3.0109");
    let capture = r#"{"format": 1, "layouts": {
        "version": "3.3.0109", "origin": {"headers": "/opt/mellanox/doca/include"},
        "records": {"doca_telemetry_phy_module_info": {"name": "doca_telemetry_phy_module_info", "size": 8,
            "fields": [{"path": "number_of_lanes", "offset": 4, "size": 1, "kind": "unsigned"}]}},
        "aliases": {}, "enums": {}, "prototypes": {}}}"#;
    fs::write(tiny.path("layouts.json"), capture).unwrap();
    let capture = vec![Layouts::load(tiny.path("layouts.json")).unwrap()];
    let layouts = tiny.open().unwrap().choose_layouts(capture).unwrap();
    assert_eq!(basis(layouts, "phy_module_info"), Basis::Declared);
}

#[rstest]
fn the_tags_of_3_1_are_no_difference(#[values("operation_info", "module_info")] name: &str) {
    let tiny = TinyDoca::new("3.6.0000");
    let (ours, former) = (
        format!("doca_telemetry_phy_{name}"),
        format!("doca_telemetry_phy_pddr_{name}"),
    );
    tiny.edit_header(
        "doca_telemetry_phy.h",
        &format!("struct {ours}"),
        &format!("struct {former}"),
    );
    let theirs = Layouts::from_include_dir(&tiny.path("include")).unwrap();
    assert_eq!(theirs.differences_from_ours(), []);
    let chosen = Layouts::choose("3.6.0000", vec![theirs]).unwrap();
    assert_eq!(chosen.layout(&ours).unwrap().name, former);
}

#[rstest]
#[case::confirmed("", true)]
#[case::declared_otherwise("int flags, ", false)]
fn a_function_without_a_source_is_called_only_as_the_headers_confirm(
    #[case] extra: &str,
    #[case] is_called: bool,
) {
    let tiny = TinyDoca::complete("3.6.0000");
    let start = format!("{CLEAR_BINS}(");
    tiny.edit_header("doca_telemetry_pcc.h", &start, &format!("{start}{extra}"));
    tiny.build(
        Library::Telemetry,
        &format!("int {CLEAR_BINS}(void) {{ return 0; }}"),
    );
    let (with_headers, without) = (open_with_headers(&tiny), tiny.open().unwrap());
    assert_eq!(with_headers.layouts().unwrap().differences_from_ours(), []);
    without.layouts().unwrap();

    let were_called = [with_headers, without].map(|doca| {
        let null = ptr::null_mut();
        // SAFETY: the tiny library ignores its arguments.
        let call = unsafe {
            doca.raw()
                .doca_telemetry_pcc_get_and_clear_histo_bins(ptr::null_mut(), 0, null, null)
        };
        call.status != Status::Incompatible
    });
    assert_eq!(were_called, [is_called, false]);
}
