//! The layouts that need no compiler.

use doca_hil_ffi::{Layouts, Release};
use rstest::rstest;
use serde_json::{Map, Value, json};

use crate::support::{assert_current, probed};

/// One line for each record, enum and prototype, so that a change to the headers makes a short diff.
fn one_entry_a_line(value: &Value, depth: usize) -> String {
    match value
        .as_object()
        .filter(|entries| depth > 0 && !entries.is_empty())
    {
        Some(entries) => {
            let lines: Vec<_> = entries
                .iter()
                .map(|(key, value)| format!("{key:?}: {}", one_entry_a_line(value, depth - 1)))
                .collect();
            format!("{{\n{}\n}}", lines.join(",\n"))
        }
        None => value.to_string(),
    }
}

#[test]
fn committed_layouts_are_current() {
    let [newest, older] = ["3.6.0000", "3.4.0012"].map(|version| json!(probed(version)));
    let changed: Map<_, _> = newest["records"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|&(name, record)| older["records"][name] != *record)
        .map(|(name, _)| (name.clone(), older["records"][name].clone()))
        .collect();
    assert_current(
        "layouts/newest.json",
        &(one_entry_a_line(&newest, 2) + "\n"),
    );
    assert_current(
        "layouts/before-3.6.json",
        &(one_entry_a_line(&changed.into(), 1) + "\n"),
    );
}

#[rstest]
fn the_simulators_layouts_are_those_of_its_headers(
    #[values("3.0.0058", "3.6.0000")] version: &str,
) {
    assert_eq!(Layouts::of_simulator(version), probed(version));
}

/// The figures are from NVIDIA's declarations, not from ours.
#[rstest]
#[case("3.4", "phy_operation_info", Some(32), "auto_negotiation", 28)]
#[case("3.6", "phy_operation_info", Some(56), "device_fw_version.major", 40)]
#[case(
    "3.4",
    "phy_counter_and_ber_info",
    Some(152),
    "time_since_last_clear",
    16
)]
#[case("3.6", "phy_counter_and_ber_info", None, "time_since_last_clear", 8)]
#[case(
    "3.6",
    "phy_counter_and_ber_info",
    None,
    "ethernet_counter_info.tx_packets",
    152
)]
#[case(
    "3.6",
    "phy_counter_and_ber_info",
    None,
    "raw_errors.raw_ber_per_lane[3].ber_magnitude",
    135
)]
#[case("3.4", "phy_fec_histogram_info", Some(168), "bin_range[0].high_val", 1)]
#[case("3.6", "phy_fec_histogram_info", Some(168), "bin_range[0].high_val", 2)]
#[case("3.4", "phy_troubleshooting_info", Some(252), "status_message[0]", 12)]
#[case(
    "3.4",
    "phy_management_cable_raw_info",
    Some(66306),
    "page_info[1].page_upper_offset_data[2]",
    394
)]
#[case("3.4", "phy_module_info", None, "active_protocol", 8)]
#[case("3.4", "pci_management_info", Some(60), "transaction_pending", 58)]
#[case("3.4", "pci_perf_counters_1", Some(64), "fber_coef", 63)]
#[case("3.6", "pci_perf_counters_1", None, "tx_overflow_buffer_marked_pkt", 8)]
#[case("3.0", "dpa_event_sample_t", Some(32), "type", 28)]
#[case("3.0", "diag_data_sample_format_0", Some(8), "value[2].data_value", 72)]
fn built_in_layouts_have_the_published_offsets(
    #[case] release: &str,
    #[case] record: &str,
    #[case] size: Option<usize>,
    #[case] path: &str,
    #[case] offset: usize,
) {
    let layouts = Layouts::built_in(Release::parse(release).unwrap()).unwrap();
    let layout = layouts.layout(&format!("doca_telemetry_{record}")).unwrap();
    assert_eq!(
        (layout.size, layout.locate(path).unwrap().offset),
        (size, offset)
    );
}

#[test]
fn nothing_is_built_in_on_a_guess() {
    let built_in = |text| Layouts::built_in(Release::parse(text).unwrap());
    for unknown in ["2.9", "3.3", "3.4.1", "3.5", "3.7"] {
        assert_eq!(built_in(unknown), None, "{unknown}");
    }
    assert!(
        built_in("3.0")
            .unwrap()
            .layout("doca_telemetry_phy_operation_info")
            .is_err()
    );
    let newest = built_in("3.6").unwrap();
    assert!(
        newest
            .layout("doca_telemetry_exporter_otlp_attribute_value_t")
            .is_err()
    );
    assert!(
        newest
            .layout("doca_telemetry_pci_perf_counters_1")
            .unwrap()
            .locate("rx_errors")
            .is_err()
    );
}
