//! Faults of the catalogue that are one mutant each, and so need no code of their own.

use crate::Fault;
use crate::catalogue::faults::{adp_retx, diag, dpa, pcc, pci, phy};

#[rustfmt::skip]
pub static NAMED: &[(&Fault, &str)] = &[
    (&phy::READ_LEAKS_DESCRIPTOR, "phy_get_counter_and_ber_info/leaks"),
    (&phy::VALUES_FREEZE, "phy_get_counter_and_ber_info/info/freezes"),
    (&phy::CAP_LEAKS, "phy_cap_is_supported/leaks"),
    (&phy::MODULE_READ_LEAKS, "phy_get_module_info/leaks"),
    (&phy::EVERY_LANE_IS_LANE_0, "phy_get_counter_and_ber_info/raw_errors.raw_errors_per_lane/repeated"),
    (&phy::LINK_STATE_ZERO, "phy_get_operation_info/phy_state.ib_phy_state/zero"),
    (&phy::EFFECTIVE_ERRORS_IN_BITS, "phy_get_counter_and_ber_info/effective_errors.effective_errors_counter/scaled"),
    (&phy::CORRECTED_BITS_BYTE_SWAPPED, "phy_get_counter_and_ber_info/corrected_bits/byte-swapped"),
    (&pci::READ_LEAKS_DESCRIPTOR, "pci_read_management_info/leaks"),
    (&pci::VALUES_FREEZE, "pci_read_perf_counters_1/counters/freezes"),
    (&pci::CAP_LEAKS, "pci_cap_perf_counters_1_is_supported/leaks"),
    (&pci::COUNTER_HALF_WRITTEN, "pci_read_perf_counters_1/tx_overflow_buffer_pkt/half-written"),
    (&pci::CRC_ERRORS_SWAPPED, "pci_read_perf_counters_1/crc_error_dllp/swapped"),
    (&pcc::READ_LEAKS_DESCRIPTOR, "pcc_get_counters/leaks"),
    (&pcc::VALUES_FREEZE, "pcc_get_counters/counters/freezes"),
    (&pcc::CAP_LEAKS, "pcc_cap_is_supported/leaks"),
    (&pcc::CLEARING_READ_LEAKS, "pcc_get_and_clear_counters/leaks"),
    (&dpa::READ_LEAKS_DESCRIPTOR, "dpa_read_thread_list/leaks"),
    (&dpa::VALUES_FREEZE, "dpa_read_cumul_info_list/totals/freezes"),
    (&dpa::CAP_LEAKS, "dpa_cap_is_supported/leaks"),
    (&dpa::COUNTER_START_LEAKS, "dpa_counter_start/leaks"),
    (&adp_retx::READ_LEAKS_DESCRIPTOR, "adp_retx_read_hist_bins/leaks"),
    (&adp_retx::VALUES_FREEZE, "adp_retx_read_hist_bins/bins/freezes"),
    (&adp_retx::CAP_LEAKS, "adp_retx_cap_is_supported/leaks"),
    (&adp_retx::WIDTH_BYTE_SWAPPED, "adp_retx_set_hist_bin0_width/width/byte-swapped"),
    (&diag::QUERY_LEAKS_DESCRIPTOR, "diag_query_counters/leaks"),
    (&diag::CAP_LEAKS, "diag_cap_is_supported/leaks"),
    (&diag::RESTART_LEAKS, "diag_restart/leaks"),
];

/// A process has one mutant at most, so of several such faults it has the first.
pub fn active() -> Option<String> {
    let (_, mutant) = NAMED.iter().find(|(fault, _)| fault.active())?;
    Some((*mutant).into())
}
