//! The committed bindgen output matches the headers.

use std::path::Path;

use bindgen::callbacks::{DeriveTrait, ImplementsTrait, ParseCallbacks};

use crate::support::{assert_current, headers_of};

/// The older structs reuse the newest release's types, which bindgen is then not shown.
#[derive(Debug)]
struct SharedTypesArePlainData;

impl ParseCallbacks for SharedTypesArePlainData {
    fn blocklisted_type_implements_trait(
        &self,
        _: &str,
        _: DeriveTrait,
    ) -> Option<ImplementsTrait> {
        Some(ImplementsTrait::Yes)
    }
}

fn bindings(include_dir: &Path, headers: &[&str]) -> bindgen::Builder {
    let source: String = headers
        .iter()
        .map(|name| format!("#include <{name}>\n"))
        .collect();
    bindgen::builder()
        .header_contents("all.h", &source)
        .clang_arg(format!("-I{}", include_dir.display()))
        .disable_header_comment()
        .raw_line("// Written by bindgen from ffi/include. `ci/accept` renews it.")
        .default_enum_style(bindgen::EnumVariation::Consts)
        .prepend_enum_name(false)
        .generate_comments(false)
        .generate_cstr(true)
        .layout_tests(false)
        .derive_default(true)
        .use_core()
        .wrap_unsafe_ops(true)
        .formatter(bindgen::Formatter::Rustfmt)
}

#[test]
fn bindings_are_current() {
    let names: Vec<&str> = doca_hil_ffi::HEADERS
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| !name.starts_with("hil_phy_"))
        .collect();
    let generated = bindings(headers_of("3.6.0000").path(), &names)
        .allowlist_item("(doca|DOCA|hil_sim)_.*")
        // These depend on the machine that runs bindgen; `sys` supplies them.
        .blocklist_type("FILE|_IO_.*|__off.*")
        .blocklist_item(".*_(TIMESTAMP_NO_CHANGE|INVALID_ID)")
        .generate()
        .unwrap();
    assert_current("src/sys", "generated.rs", &generated.to_string());
}

#[test]
fn bindings_of_the_older_phy_layouts_are_current() {
    let generated = bindings(headers_of("3.4.0012").path(), &["doca_telemetry_phy.h"])
        .allowlist_type("doca_telemetry_phy_(operation|counter_and_ber|fec_histogram)_info.*")
        .allowlist_recursively(false)
        .parse_callbacks(Box::new(SharedTypesArePlainData))
        .generate()
        .unwrap();
    assert_current("src/sys", "generated_3_4.rs", &generated.to_string());
}
