//! A struct is read through the layout of the loaded release, or not at all.

use std::{fs, ptr};

use doca_hil_ffi::{Call, Doca, LayoutError, Layouts, Library, Origin, Record, Status};
use rstest::rstest;

use crate::support::{TinyDoca, open_with_headers, probed};

const PHY_HEADER: &str = "doca_telemetry_phy.h";
const COUNTERS: &str = "doca_telemetry_phy_counter_and_ber_info";

/// Builds the reader library against the install's headers as they now are.
fn build_phy(tiny: &TinyDoca, body: &str) {
    let function =
        "doca_error_t doca_telemetry_phy_get_counter_and_ber_info(struct doca_telemetry_phy *ctx";
    tiny.build(
        Library::Telemetry,
        &format!(
            "#include <{PHY_HEADER}>\n{function}, struct {COUNTERS} *info) {{ {body} return 0; }}"
        ),
    );
}

fn read_counters(doca: &'static Doca) -> Call<Record<'static>> {
    let mut record = doca.layouts().unwrap().record(COUNTERS).unwrap();
    // SAFETY: the tiny library ignores the context, and the record has room for what it writes.
    unsafe {
        doca.raw()
            .doca_telemetry_phy_get_counter_and_ber_info(ptr::null_mut(), record.as_mut_ptr())
    }
    .record(record)
}

#[rstest]
#[case::reordered(
    "uint8_t ber_coef;\n    uint8_t ber_magnitude;",
    "uint8_t ber_magnitude; uint8_t ber_coef;",
    15
)]
#[case::widened("uint8_t ber_coef;", "uint64_t ber_coef;", 1 << 40)]
#[case::earlier_field_removed(
    "uint32_t link_down_counter;\n    uint32_t link_down_recovery_counter;",
    "",
    15
)]
#[case::packed(
    "uint8_t ber_magnitude;\n}",
    "uint32_t ber_magnitude; } __attribute__((packed))",
    15
)]
#[case::in_an_anonymous_union(
    "uint8_t ber_coef;",
    "union { uint32_t other; uint8_t ber_coef; };",
    15
)]
fn changed_headers_give_the_right_values(
    #[case] old: &str,
    #[case] new: &str,
    #[case] coefficient: u64,
) {
    let tiny = TinyDoca::complete("3.4.0012");
    tiny.edit_header(PHY_HEADER, old, new);
    let lane = "info->raw_errors.raw_ber_per_lane[7]";
    build_phy(
        &tiny,
        &format!(
            "{lane}.ber_coef = {coefficient}; {lane}.ber_magnitude = 9; info->time_since_last_clear = 77;"
        ),
    );

    let call = read_counters(open_with_headers(&tiny));
    assert_eq!(call.defect, None);
    let record = call.value.unwrap();
    assert_eq!(
        record.get("raw_errors.raw_ber_per_lane[7].ber_coef"),
        Ok(coefficient)
    );
    assert_eq!(
        record.get("raw_errors.raw_ber_per_lane[7].ber_magnitude"),
        Ok(9)
    );
    assert_eq!(record.get("time_since_last_clear"), Ok(77));
}

#[rstest]
#[case::removed("", "has no field link_down_counter")]
#[case::now_a_float("float link_down_counter;", "is not a whole integer")]
#[case::now_a_bit_field("uint32_t link_down_counter : 3;", "is not a whole integer")]
#[case::now_an_array("uint32_t link_down_counter[2];", "has no field link_down_counter")]
fn a_field_that_cannot_be_read_spoils_only_itself(#[case] new: &str, #[case] problem: &str) {
    let tiny = TinyDoca::complete("3.4.0012");
    tiny.edit_header(PHY_HEADER, "uint32_t link_down_counter;", new);
    build_phy(
        &tiny,
        "__builtin_memset(info, 0, sizeof *info); info->link_down_recovery_counter = 4;",
    );

    let record = read_counters(open_with_headers(&tiny)).value.unwrap();
    let error = record.get("link_down_counter").unwrap_err().to_string();
    assert!(error.contains(problem), "{error}");
    assert_eq!(record.get("link_down_recovery_counter"), Ok(4));
    assert!(record.view().unwritten().is_empty());
}

#[test]
fn stale_headers_are_passed_over() {
    let tiny = TinyDoca::complete("3.6.0021");
    build_phy(
        &tiny,
        "info->time_since_last_clear = 77; info->corrected_bits = 5;",
    );
    let doca = tiny.open().unwrap();
    assert_eq!(
        doca.choose_layouts(vec![probed("3.4.0012")])
            .unwrap()
            .origin,
        Origin::BuiltIn
    );
    assert_eq!(
        read_counters(doca)
            .value
            .unwrap()
            .get("time_since_last_clear"),
        Ok(77)
    );

    let error = Layouts::choose("3.5.0031", vec![probed("3.5.0030")])
        .unwrap()
        .layout(COUNTERS)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("3.5.0031") && error.contains("3.5.0030"),
        "{error}"
    );
}

#[test]
fn unwritten_fields_and_overruns_show() {
    let tiny = TinyDoca::complete("3.4.0012");
    let all_but_one =
        "uint32_t kept = info->link_down_counter; __builtin_memset(info, 0, sizeof *info + 3);";
    build_phy(
        &tiny,
        &format!("{all_but_one} info->link_down_counter = kept;"),
    );

    let call = read_counters(open_with_headers(&tiny));
    assert!(call.defect.unwrap().contains("3 bytes past the end"));
    let record = call.value.unwrap();
    assert!(matches!(
        record.get("link_down_counter"),
        Err(LayoutError::Unwritten { .. })
    ));
    let unwritten: Vec<_> = record
        .view()
        .unwritten()
        .iter()
        .map(|field| field.path.clone())
        .collect();
    assert_eq!(unwritten, ["link_down_counter"]);

    let under_built_in_layout = read_counters(tiny.open().unwrap());
    assert_eq!(under_built_in_layout.status, Status::Incompatible);
}

#[test]
fn fields_are_set_and_read_within_their_bounds() {
    let layouts = Layouts::of_simulator("3.6.0000");
    let mut histogram = layouts
        .record("doca_telemetry_phy_fec_histogram_info")
        .unwrap();
    histogram.set("bin_range[0].low_val", 3).unwrap();
    histogram.set("bin_range[1].low_val", 255).unwrap();
    assert_eq!(
        histogram.view().array("bin_range[].low_val", 2),
        Ok(vec![3, 255])
    );
    assert!(histogram.set("bin_range[1].low_val", 256).is_err());
    for path in [
        "bin_range[16].low_val",
        "bin_range[].low_val",
        "bin_range[-1].low_val",
        "bin_range",
        "[",
    ] {
        assert!(
            matches!(histogram.get(path), Err(LayoutError::NoField { .. })),
            "{path}"
        );
    }

    let mut thread = layouts.record("doca_telemetry_dpa_thread_info_t").unwrap();
    thread.set("thread_name[0]", b'a'.into()).unwrap();
    assert_eq!(thread.view().text("thread_name"), Ok(None));
    thread.set("thread_name[1]", 0).unwrap();
    assert_eq!(thread.view().text("thread_name"), Ok(Some("a".to_owned())));

    assert_eq!(
        layouts.enum_value("DOCA_TELEMETRY_EXPORTER_IPC_STATUS_FAILED"),
        Ok(-1)
    );
    assert_eq!(
        layouts.enum_value("DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL"),
        Ok(255)
    );
    assert_eq!(
        layouts.enumerator("doca_telemetry_phy_protocol", 4),
        Some("DOCA_TELEMETRY_PHY_PROTOCOL_ETH")
    );
}

#[test]
fn headers_that_do_not_compile_are_an_error() {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.edit_header(
        "doca_dev.h",
        "#include <doca_types.h>",
        "#include <doca_gone.h>",
    );
    let error = Layouts::from_include_dir(&tiny.path("include"))
        .unwrap_err()
        .to_string();
    assert!(error.contains("doca_gone.h"), "{error}");
}

#[rstest]
fn a_capture_carries_layouts_of_an_unknown_release(#[values(false, true)] as_utf16: bool) {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut layouts) = (folder.path().join("layouts.json"), probed("3.5.0031"));
    layouts.save(&path).unwrap();
    let saved_on_windows = format!(
        "\u{feff}{}",
        fs::read_to_string(&path).unwrap().replace('\n', "\r\n")
    );
    let bytes = match as_utf16 {
        true => saved_on_windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        false => saved_on_windows.into_bytes(),
    };
    fs::write(&path, bytes).unwrap();

    layouts.origin = Origin::Capture(path.clone());
    assert_eq!(
        Layouts::choose("3.5.0031", vec![Layouts::load(&path).unwrap()]),
        Ok(layouts)
    );
}

#[rstest]
#[case("\"format\": 1", "\"format\": 2", "format 2")]
#[case("\"offset\": 28", "\"offset\": 18446744073709551615", "lies outside")]
#[case("\"records\"", "\"other\"", "missing field")]
#[case("}\n}", "", "EOF")]
fn a_bad_capture_is_refused_and_kept(#[case] old: &str, #[case] new: &str, #[case] problem: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (path, layouts) = (
        folder.path().join("layouts.json"),
        Layouts::of_simulator("3.6.0000"),
    );
    layouts.save(&path).unwrap();
    let text = fs::read_to_string(&path).unwrap().replace(old, new);
    fs::write(&path, &text).unwrap();

    let error = Layouts::load(&path).unwrap_err().to_string();
    assert!(error.contains(problem), "{error}");
    assert!(layouts.save(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}
