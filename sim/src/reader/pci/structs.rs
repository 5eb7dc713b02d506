//! The two structs of the PCI domain. A field that the card lacks reads 0.

use doca_hil_ffi::sys;

use super::{faults, link, quirks};
use crate::abi::Answer;
use crate::card::{Feature, Port};
use crate::catalogue::conditions;

pub type Info = sys::doca_telemetry_pci_management_info;
pub type Counters = sys::doca_telemetry_pci_perf_counters_1;

fn only_with<T: Default>(port: &Port, feature: Feature, value: T) -> T {
    if port.has(feature) {
        value
    } else {
        T::default()
    }
}

fn speed(generation: u32) -> u32 {
    if faults::SPEED_IN_GIGATRANSFERS.active() {
        1 << generation
    } else {
        generation
    }
}

pub fn info(port: &Port) -> Info {
    let reversed = quirks::DEGRADED_LINK.active();
    let power = if quirks::POWER_UNKNOWN.active() {
        (sys::DOCA_TELEMETRY_PCI_POWER_STATUS_NO_VALUE, 0)
    } else {
        (sys::DOCA_TELEMETRY_PCI_POWER_STATUS_OK, 75)
    };
    let (pwr_status, pci_power) = only_with(port, Feature::PciPower, power);
    let payload_code = (link::MAX_PAYLOAD / 128).ilog2();
    Info {
        link_width_enabled: link::MAX_WIDTH,
        link_speed_enabled: speed(link::MAX_GENERATION),
        link_width_active: if faults::WIDTH_OUTSIDE_ENUM.active() {
            15
        } else {
            link::width()
        },
        link_speed_active: speed(link::generation()),
        max_read_request_size: link::MAX_READ_REQUEST,
        max_payload_size: if faults::PAYLOAD_IN_REGISTER_CODE.active() {
            payload_code
        } else {
            link::MAX_PAYLOAD
        },
        pwr_status,
        port_type: sys::DOCA_TELEMETRY_PCI_PORT_TYPE_PCIE_ENDPOINT,
        lane_reversal: reversed.into(),
        link_peer_max_speed: only_with(port, Feature::PciPeerSpeed, speed(link::generation())),
        num_of_pfs: port.model().ports.into(),
        num_of_vfs: 16,
        bdf0: u16::from(port.address.bus) << 8,
        pci_power,
        lane0_physical_position: if reversed { 15 } else { 0 },
        precode_sup: 1,
        precode_active: (!reversed).into(),
        correctable_error_detected: (!conditions::QUIET_CARD.active()).into(),
        aux_power_detected: if faults::FLAG_NOT_BOOLEAN.active() {
            0x10
        } else {
            1
        },
        ..Info::default()
    }
}

pub fn counters(port: &Port) -> Answer<Counters> {
    let mut errors = if faults::FROZEN_ERRORS.active() {
        link::old_errors()
    } else {
        link::errors(port)?
    };
    if faults::ERRORS_SWAPPED.active() {
        (errors.rx, errors.tx) = (errors.tx, errors.rx);
    }
    if faults::COUNTERS_STEP_BACK.one_in(5) {
        errors.tlp /= 2;
    }
    let mut counters = with_errors(port, errors);
    if faults::STALL_ABOVE_100.active() {
        counters.outbound_stalled_reads *= 100;
        counters.outbound_stalled_writes *= 100;
    }
    if faults::BER_SWAPPED.active() {
        std::mem::swap(
            &mut counters.effective_ber_coef,
            &mut counters.effective_ber_magnitude,
        );
    }
    Ok(counters)
}

/// As the firmware has them, and so as the tools show them.
pub fn true_counters(port: &Port) -> Answer<Counters> {
    Ok(with_errors(port, link::errors(port)?))
}

fn with_errors(port: &Port, errors: link::Errors) -> Counters {
    let lacking = Counters {
        rx_errors: errors.rx,
        tx_errors: errors.tx,
        crc_error_dllp: errors.dllp,
        crc_error_tlp: errors.tlp,
        l0_to_recovery: errors.recoveries,
        ..Counters::default()
    };
    if conditions::QUIET_CARD.active() {
        return lacking;
    }
    Counters {
        tx_overflow_buffer_pkt: only_with(port, Feature::PciTxOverflow, (1 << 32) + 19),
        tx_overflow_buffer_marked_pkt: only_with(port, Feature::PciTxOverflow, 23),
        outbound_stalled_reads: only_with(port, Feature::PciStalls, 2),
        outbound_stalled_writes: only_with(port, Feature::PciStalls, 4),
        outbound_stalled_reads_events: only_with(port, Feature::PciStalls, 131),
        outbound_stalled_writes_events: only_with(port, Feature::PciStalls, 257),
        fec_correctable_error_counter: only_with(port, Feature::PciFec, 29),
        fec_uncorrectable_error_counter: only_with(port, Feature::PciFec, 1),
        effective_ber_magnitude: 17,
        effective_ber_coef: 1,
        fber_magnitude: only_with(port, Feature::PciFirstBer, 12),
        fber_coef: only_with(port, Feature::PciFirstBer, 3),
        ..lacking
    }
}
