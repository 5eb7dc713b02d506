//! The layouts that need no compiler.

use doca_hil_ffi::{Layouts, Release};
use rstest::rstest;
use serde_json::{Value, json};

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

/// What public sources give of one release. Names go without `doca_telemetry_`.
struct Sourced {
    release: &'static str,
    domains: &'static [&'static str],
    /// Records of which only so many leading fields are given.
    in_part: &'static [(&'static str, usize)],
    /// `None` for all of those domains.
    enums: Option<&'static [&'static str]>,
}

/// From the headers of 3.0 and 3.4, and from the API reference of 3.6.
const SOURCED: [Sourced; 3] = [
    Sourced {
        release: "3.0.0",
        domains: &["diag", "dpa"],
        in_part: &[],
        enums: None,
    },
    Sourced {
        release: "3.4.0",
        domains: &["diag", "dpa", "pci", "phy"],
        in_part: &[],
        enums: None,
    },
    Sourced {
        release: "3.6.0",
        domains: &["diag", "dpa", "pci", "phy"],
        in_part: &[("pci_management_info", 14), ("pci_perf_counters_1", 2)],
        enums: Some(&[
            "dpa_event_sample_type",
            "pci_data_size",
            "pci_link_width",
            "phy_auto_negotiation",
            "phy_eth_phy_state",
            "phy_group_opcode",
            "phy_mng_state",
            "phy_protocol",
        ]),
    },
];

fn assert_file_is(name: &str, layouts: &Value) {
    let text = one_entry_a_line(layouts, 2) + "\n";
    assert_current(
        "layouts",
        &format!("{}.json", name.replace('.', "-")),
        &text,
    );
}

#[test]
fn committed_layouts_are_current() {
    let ours = json!(probed("3.6.0000"));
    assert_file_is("ours", &ours);
    for sourced in SOURCED {
        let mut layouts = json!(probed(sourced.release));
        for section in ["records", "enums"] {
            layouts[section].as_object_mut().unwrap().retain(|name, _| {
                let short = name.trim_start_matches("doca_telemetry_");
                let is_of = |domain: &&str| short.starts_with(&format!("{domain}_"));
                let is_listed = sourced.enums.is_none_or(|enums| enums.contains(&short));
                // The newest headers leave out what only NVIDIA's samples need.
                ours[section].get(name).is_some()
                    && sourced.domains.iter().any(is_of)
                    && (section == "records" || is_listed)
            });
        }
        for (name, fields) in sourced.in_part {
            let record = &mut layouts["records"][format!("doca_telemetry_{name}")];
            record["fields"].as_array_mut().unwrap().truncate(*fields);
            record["size"] = Value::Null;
        }
        let file = json!({
            "version": sourced.release,
            "origin": "built_in",
            "records": layouts["records"],
            "enums": layouts["enums"],
            "aliases": {},
            "prototypes": {},
        });
        assert_file_is(sourced.release, &file);
    }
}

#[rstest]
fn the_simulators_layouts_are_those_of_its_headers(
    #[values("2.9.0072", "3.3.0109", "3.6.0000")] version: &str,
) {
    let (linked, installed) = (
        json!(Layouts::of_simulator(version)),
        json!(probed(version)),
    );
    for section in ["records", "enums", "prototypes"] {
        for (name, entry) in linked[section].as_object().unwrap() {
            assert_eq!(*entry, installed[section][name], "{name}");
        }
    }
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
#[case("3.4", "phy_module_info", Some(452), "active_protocol", 8)]
#[case(
    "3.4",
    "phy_management_cable_ddm_info",
    Some(272),
    "number_of_lanes",
    0
)]
#[case("3.6", "phy_module_info", None, "active_protocol", 8)]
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

#[rstest]
#[case("phy_module_info", 93)]
#[case("phy_management_cable_ddm_info", 46)]
fn the_modules_structs_of_3_4_have_all_their_fields(#[case] record: &str, #[case] fields: usize) {
    let layouts = Layouts::built_in(Release::new(3, 4, 0)).unwrap();
    let layout = layouts.layout(&format!("doca_telemetry_{record}")).unwrap();
    assert_eq!(layout.fields.len(), fields);
}
