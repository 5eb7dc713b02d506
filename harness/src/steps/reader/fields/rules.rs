//! How each published field is judged. The manual's page on the fields is written from these tables.

use Compare::{Count, High, Low, Minutes, Near, Rate, Text};
use Rule::{AtMost, Case, Constant, Line, Tool, Within};
use Source::{Ethtool, Kernel, Mlxlink, Pcie};

use crate::lab::mlxlink::{COUNTERS, MODULE, OPERATION};

#[derive(Clone, Copy)]
pub enum Rule {
    /// The clause of a case that compares it with something else.
    Case(&'static str),
    /// A physical range, with its unit. No source promises it, so leaving it is only a regression.
    Within(f64, f64, &'static str),
    /// At most the field whose path has the second text in place of the first, unless that is 0.
    AtMost(&'static str, &'static str),
    /// A snapshot line, with its unit. It is a regression if it becomes 0, or leaves its enum.
    Line(&'static str),
    /// A line that the module's part number fixes, so that any change is a regression.
    Constant(&'static str),
    Tool(Source, Compare),
}

#[derive(Clone, Copy)]
pub enum Source {
    /// A section and a label.
    Mlxlink(&'static str, &'static str),
    /// A label of `mlxlink --port_type PCIE`.
    Pcie(&'static str),
    Ethtool(&'static str),
    /// A quantity that sysfs gives to `read_elsewhere`.
    Kernel(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compare {
    /// Between the tool's reading before and its reading after.
    Count,
    /// As a count, give or take this much, and it may fall.
    Near(f64),
    /// The alarm limits that the tool shows beside a reading.
    Low,
    High,
    /// The tool has minutes for milliseconds.
    Minutes,
    /// The coefficient of a bit error rate, together with its magnitude.
    Rate,
    Text,
}

pub struct Rules {
    /// How the names of the structs begin, after `doca_telemetry_`.
    pub records: &'static str,
    /// Each applies to every field whose path, with `.` before it and `$` after it, has the text in it.
    pub rows: &'static [(&'static str, Rule)],
}

pub fn names(key: &str, path: &str) -> bool {
    format!(".{}$", path.replace("[]", "")).contains(key)
}

impl Rules {
    pub fn of(&self, path: &str) -> impl Iterator<Item = Rule> {
        let rows = self.rows.iter();
        rows.filter_map(move |(key, rule)| names(key, path).then_some(*rule))
    }
}

const FLAG: Rule = Within(0.0, 1.0, "");
// The ranges of a module's own registers, in SFF-8636 and CMIS. Bias has a multiplier of up to 4.
const CELSIUS: Rule = Within(-128.0, 128.0, "°C");
const MILLIVOLTS: Rule = Within(0.0, 6554.0, "mV");
const MILLIAMPS: Rule = Within(0.0, 525.0, "mA");
const DBM: Rule = Within(-40.0, 8.2, "dBm");

const TEMPERATURE: Source = Mlxlink(MODULE, "Temperature [C]");
const VOLTAGE: Source = Mlxlink(MODULE, "Voltage [mV]");
const BIAS: Source = Mlxlink(MODULE, "Bias Current [mA]");
const RX_POWER: Source = Mlxlink(MODULE, "Rx Power Current [dBm]");
const TX_POWER: Source = Mlxlink(MODULE, "Tx Power Current [dBm]");

pub static ALL: [&Rules; 12] = [
    &PHY_OPERATION,
    &PHY_SUPPORTED,
    &PHY_TROUBLESHOOTING,
    &PHY_COUNTERS,
    &PHY_FEC,
    &PHY_MODULE,
    &PHY_MONITORING,
    &PHY_PAGES,
    &PCI_MANAGEMENT,
    &PCI_COUNTERS,
    &DIAG,
    &DPA,
];

#[rustfmt::skip]
pub static PHY_OPERATION: Rules = Rules { records: "phy_operation_info", rows: &[
    (".active_protocol", Line("")),
    (".state$", Line("")),
    (".phy_state.", Case("PHY-READ-011")),
    (".link_speed_active.", Case("PHY-READ-011")),
    ("link_speed_eth", Case("PHY-READ-002")),
    (".link_width", Tool(Mlxlink(OPERATION, "Width"), Count)),
    (".fec_mode_active", Line("")),
    (".loopback_mode", Line("")),
    (".auto_negotiation", Line("")),
    (".mac_address", Case("PHY-READ-014")),
    (".device_fw_version.", Case("PHY-READ-014")),
]};

#[rustfmt::skip]
pub static PHY_SUPPORTED: Rules = Rules { records: "phy_supported_info", rows: &[
    (".active_protocol", Case("PHY-READ-006")),
    (".enabled_link_speed.", Case("PHY-READ-014")),
    (".supported_cable_speed.", Case("PHY-READ-014")),
    (".speed_", Line("mask")),
]};

#[rustfmt::skip]
pub static PHY_TROUBLESHOOTING: Rules = Rules { records: "phy_troubleshooting_info", rows: &[
    ("_opcode", Line("")),
    (".status_message", Constant("")),
]};

#[rustfmt::skip]
pub static PHY_COUNTERS: Rules = Rules { records: "phy_counter_and_ber_info", rows: &[
    (".number_of_lanes", Line("")),
    (".number_of_lanes", Case("PHY-READ-014")),
    (".active_protocol", Line("")),
    (".time_since_last_clear", Tool(Mlxlink(COUNTERS, "Time Since Last Clear [Min]"), Minutes)),
    (".link_down_counter", Tool(Mlxlink(COUNTERS, "Link Down Counter"), Count)),
    (".link_down_recovery_counter", Tool(Mlxlink(COUNTERS, "Link Error Recovery Counter"), Count)),
    (".corrected_bits", Tool(Ethtool("rx_corrected_bits_phy"), Count)),
    (".symbol_errors_counter", Tool(Mlxlink(COUNTERS, "Symbol Errors"), Count)),
    (".symbol_ber.", Tool(Mlxlink(COUNTERS, "Symbol BER"), Rate)),
    (".effective_errors_counter", Tool(Mlxlink(COUNTERS, "Effective Physical Errors"), Count)),
    (".effective_ber.", Tool(Mlxlink(COUNTERS, "Effective Physical BER"), Rate)),
    (".raw_errors_per_lane", Tool(Mlxlink(COUNTERS, "Raw Physical Errors Per Lane"), Count)),
    (".raw_ber_per_lane.", Tool(Mlxlink(COUNTERS, "Raw Physical BER Per Lane"), Rate)),
    (".raw_ber.", Tool(Mlxlink(COUNTERS, "Raw Physical BER"), Rate)),
    ("x_packets$", Case("PHY-LOAD-002")),
    ("x_bytes$", Case("PHY-LOAD-002")),
    (".rx_crc_errors", Tool(Ethtool("rx_crc_errors_phy"), Count)),
    (".tx_multicast", Tool(Ethtool("tx_multicast_phy"), Count)),
    (".rx_multicast", Tool(Ethtool("rx_multicast_phy"), Count)),
    (".tx_broadcast", Tool(Ethtool("tx_broadcast_phy"), Count)),
    (".rx_broadcast", Tool(Ethtool("rx_broadcast_phy"), Count)),
    (".rx_in_range_len_errors", AtMost("rx_in_range_len_errors", "rx_bytes")),
]};

#[rustfmt::skip]
pub static PHY_FEC: Rules = Rules { records: "phy_fec_histogram_info", rows: &[
    (".num_of_bins", Line("")),
    (".fc_zero_hist", Case("PHY-READ-014")),
    (".bin_range.", Line("symbols")),
    (".bin_errors", Case("PHY-READ-014")),
]};

#[rustfmt::skip]
pub static PHY_MODULE: Rules = Rules { records: "phy_module_info", rows: &[
    (".number_of_lanes", Constant("")),
    (".nominal_bit_rate", Line("")),
    (".nominal_bit_rate", Within(0.0, 250.0, "Gb/s")),
    (".active_protocol", Line("")),
    (".error_code", Line("")),
    (".cable_vendor$", Constant("")),
    (".vendor_name", Tool(Mlxlink(MODULE, "Vendor Name"), Text)),
    (".vendor_part_number", Tool(Mlxlink(MODULE, "Vendor Part Number"), Text)),
    (".vendor_serial_number", Tool(Mlxlink(MODULE, "Vendor Serial Number"), Text)),
    (".vendor_rev_number", Tool(Mlxlink(MODULE, "Rev"), Text)),
    (".date.year", Within(1.0, 99.0, "")),
    (".date.month", Within(1.0, 12.0, "")),
    (".date.day", Within(1.0, 31.0, "")),
    (".memory_map_rev", Line("")),
    (".ib_cable_width", Constant("")),
    (".linear_direct_drive", FLAG),
    (".firmware_version.", Line("")),
    (".cable_technology.", Constant("")),
    (".cable_identifier", Constant("")),
    (".cable_type", Constant("")),
    (".transfer_distance", Tool(Mlxlink(MODULE, "Transfer Distance [m]"), Near(1.0))),
    (".compliance_code.", Constant("")),
    (".cable_breakout.", Constant("")),
    (".smf_length", Constant("")),
    (".active_set_", Line("")),
    (".ddm_supported", Constant("")),
    (".module_temperature.", CELSIUS),
    (".temperature$", Tool(TEMPERATURE, Near(3.0))),
    (".temperature_low", Tool(TEMPERATURE, Low)),
    (".temperature_high", Tool(TEMPERATURE, High)),
    (".module_voltage.", MILLIVOLTS),
    (".voltage$", Tool(VOLTAGE, Near(100.0))),
    (".voltage_low", Tool(VOLTAGE, Low)),
    (".voltage_high", Tool(VOLTAGE, High)),
    (".tx_bias_current.", MILLIAMPS),
    (".tx_bias_current_per_lane", Tool(BIAS, Near(1.0))),
    (".tx_bias_current_low", Tool(BIAS, Low)),
    (".tx_bias_current_high", Tool(BIAS, High)),
    ("x_power.", DBM),
    (".rx_power_per_lane", Tool(RX_POWER, Near(1.0))),
    (".rx_power_low", Tool(RX_POWER, Low)),
    (".rx_power_high", Tool(RX_POWER, High)),
    (".tx_power_per_lane", Tool(TX_POWER, Near(1.0))),
    (".tx_power_low", Tool(TX_POWER, Low)),
    (".tx_power_high", Tool(TX_POWER, High)),
    (".rx_power_type", Constant("")),
    (".max_power", Constant("")),
    (".power_class.", Constant("")),
    (".active_cable_info.cable_rx_", Line("")),
    (".cable_tx_equalization", Line("")),
    (".wavelength$", Tool(Mlxlink(MODULE, "Wavelength [nm]"), Near(1.0))),
    (".wavelength_tolerance", Constant("")),
    (".cable_attenuation.", Within(0.0, 60.0, "dB")),
    (".snr_", Within(0.0, 256.0, "dB")),
    ("_cdr_cap", Constant("")),
    ("_cdr_state", Line("mask")),
    (".is_cpo", Constant("")),
    (".module_state.state.", Line("")),
    (".dp_st_per_lane", Line("")),
    (".rx_output_valid", Line("mask")),
    ("_fw_fault", FLAG),
    (".latency_info.", Line("")),
]};

/// The headers label its optical power as mA, so that has no known unit.
#[rustfmt::skip]
pub static PHY_MONITORING: Rules = Rules { records: "phy_management_cable_ddm_info", rows: &[
    (".number_of_lanes", Constant("")),
    (".temperature$", Tool(TEMPERATURE, Near(3.0))),
    (".voltage$", Tool(VOLTAGE, Near(100.0))),
    (".tx_bias_per_lane", Tool(BIAS, Near(1.0))),
    ("x_power_per_lane", Case("PHY-READ-015")),
    ("_warning$", Constant("")),
    ("_alarm$", Constant("")),
    ("_low_alarm$", AtMost("_low_alarm", "_low_warning")),
    ("_low_warning$", AtMost("_low_warning", "_high_warning")),
    ("_high_warning$", AtMost("_high_warning", "_high_alarm")),
    ("_flag", FLAG),
]};

#[rustfmt::skip]
pub static PHY_PAGES: Rules = Rules { records: "phy_management_cable_raw_info", rows: &[
    (".num_of_pages", Constant("")),
    (".page_id", Constant("")),
    (".page_id", Case("PHY-READ-009")),
    (".data_size_", Constant("bytes")),
    ("_offset_data", Case("PHY-READ-015")),
]};

#[rustfmt::skip]
pub static PCI_MANAGEMENT: Rules = Rules { records: "pci_management_info", rows: &[
    (".link_width_enabled", Tool(Kernel("pci_max_link_width"), Count)),
    (".link_speed_enabled", Tool(Kernel("pci_max_link_generation"), Count)),
    (".link_width_active", Tool(Kernel("pci_link_width"), Count)),
    (".link_speed_active", Tool(Kernel("pci_link_generation"), Count)),
    (".link_speed_active", AtMost("link_speed_active", "link_peer_max_speed")),
    (".max_", Line("bytes")),
    (".pwr_status", Line("")),
    (".port_type", Line("")),
    (".lane", Line("")),
    (".link_peer_max_speed", Line("")),
    (".num_of_", Line("")),
    (".bdf0", Case("PCI-READ-009")),
    (".pci_power", Line("W")),
    (".pci_power", Within(0.0, 600.0, "W")),
    (".precode_", Line("")),
    (".flit_", Line("")),
    ("_sup$", Case("PCI-READ-002")),
    (".precode_active", Case("PCI-READ-002")),
    (".flit_active", Case("PCI-READ-002")),
    (".aux_power_detected", Line("")),
    ("_detected", Case("PCI-READ-002")),
    (".transaction_pending", Case("PCI-READ-002")),
]};

#[rustfmt::skip]
pub static PCI_COUNTERS: Rules = Rules { records: "pci_perf_counters_1", rows: &[
    (".tx_overflow_buffer_pkt", Tool(Ethtool("outbound_pci_buffer_overflow"), Count)),
    (".tx_overflow_buffer_marked_pkt", Case("PCI-READ-003")),
    (".rx_errors", Tool(Ethtool("rx_pci_signal_integrity"), Count)),
    (".rx_errors", Tool(Pcie("RX Errors"), Count)),
    (".tx_errors", Tool(Ethtool("tx_pci_signal_integrity"), Count)),
    (".tx_errors", Tool(Pcie("TX Errors"), Count)),
    (".crc_error_dllp", Tool(Pcie("CRC Error dllp"), Count)),
    (".crc_error_tlp", Tool(Pcie("CRC Error tlp"), Count)),
    (".outbound_stalled_reads$", Tool(Ethtool("outbound_pci_stalled_rd"), Near(10.0))),
    (".outbound_stalled_writes$", Tool(Ethtool("outbound_pci_stalled_wr"), Near(10.0))),
    (".outbound_stalled_reads_events", Tool(Ethtool("outbound_pci_stalled_rd_events"), Count)),
    (".outbound_stalled_writes_events", Tool(Ethtool("outbound_pci_stalled_wr_events"), Count)),
    (".fec_correctable", Tool(Pcie("FEC Correctable Error count"), Count)),
    (".fec_uncorrectable", Tool(Pcie("FEC Uncorrectable Error count"), Count)),
    (".l0_to_recovery", Case("PCI-CADENCE-003")),
    (".effective_ber_", Tool(Pcie("Effective ber"), Rate)),
    (".fber_", Tool(Pcie("First BER (FBER)"), Rate)),
]};

#[rustfmt::skip]
static DIAG: Rules = Rules { records: "diag_data_sample_format_", rows: &[
    (".sample_id", Case("DIAG-CADENCE-002")),
    (".data_id", Case("DIAG-READ-001")),
    ("timestamp_", Case("DIAG-READ-020")),
    (".data_value", Case("DIAG-LOAD-001")),
]};

#[rustfmt::skip]
static DPA: Rules = Rules { records: "dpa_", rows: &[
    (".dpa_process_id", Case("DPA-READ-001")),
    (".dpa_thread_id", Case("DPA-READ-001")),
    (".num_of_threads", Case("DPA-READ-001")),
    ("_name$", Case("DPA-READ-009")),
    (".time$", Case("DPA-READ-003")),
    (".num_executions", Case("DPA-READ-002")),
    (".timestamp", Case("DPA-READ-010")),
    (".cycles", Case("DPA-READ-009")),
    (".instructions", Case("DPA-READ-009")),
    (".eu_id", Case("DPA-READ-008")),
    (".sample_id_in_eu", Case("DPA-READ-005")),
    (".type$", Case("DPA-READ-007")),
]};
