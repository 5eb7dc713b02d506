//! The PHY structs that describe the link, in the layout of the simulated release.

use doca_hil_ffi::sys;

use super::fields::Fields;
use super::link::{self, Errors};
use super::{faults, quirks};
use crate::abi::{Answer, require};
use crate::card::clock::{self, MILLISECOND, SECOND};
use crate::card::{Port, traffic};

const FEC_BINS: u8 = 16;
const BITS_PER_CODEWORD: u64 = 5140;
const MESSAGE_BYTES: usize = 237;
const CABLE_IS_UNPLUGGED: u32 = 0xf;

pub fn is_newer_layout() -> bool {
    crate::settings::at_least(3, 6)
}

pub fn protocol(port: &Port) -> u32 {
    if port.model().infiniband {
        sys::DOCA_TELEMETRY_PHY_PROTOCOL_IB
    } else {
        sys::DOCA_TELEMETRY_PHY_PROTOCOL_ETH
    }
}

/// The bit of the card's top speed.
fn top_speed(port: &Port) -> u32 {
    match port.model().speed_mbps {
        _ if port.model().infiniband => sys::DOCA_TELEMETRY_PHY_IB_LINK_SPEED_NDR,
        400_000 => sys::DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_400G,
        200_000 => sys::DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_200G,
        _ => sys::DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100G,
    }
}

pub fn operation(port: &Port) -> Answer<Fields> {
    let (state, phy_state) = match (port.has_cable(), port.model().infiniband) {
        (true, false) => (
            sys::DOCA_TELEMETRY_PHY_STATE_ACTIVE,
            sys::DOCA_TELEMETRY_PHY_ETH_PHY_STATE_LINK_UP,
        ),
        (true, true) => (
            sys::DOCA_TELEMETRY_PHY_STATE_ACTIVE,
            sys::DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_LINK_UP,
        ),
        (false, _) => (sys::DOCA_TELEMETRY_PHY_STATE_POLLING, 0),
    };
    let speed = match port.has_cable() {
        true if port.index == 1 && faults::WRONG_SPEED.active() => {
            sys::DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_25G
        }
        true => top_speed(port),
        false => 0,
    };
    let size = if is_newer_layout() { 56 } else { 32 };
    let mut fields = Fields::new(size);
    fields.u32(
        0,
        if faults::PROTOCOL_OUTSIDE_ENUM.active() {
            0
        } else {
            protocol(port)
        },
    );
    fields.u32(4, state);
    fields.u32(8, phy_state);
    fields.u32(12, speed);
    fields.bytes(
        16,
        &[link::width(port) >> u8::from(faults::WRONG_LANES.active())],
    );
    fields.u32(20, link::fec_mode(port));
    fields.u32(24, sys::DOCA_TELEMETRY_PHY_NO_LOOPBACK_ACTIVE);
    fields.u32(28, sys::DOCA_TELEMETRY_PHY_AUTO_NEGOTIATION_ON);
    if is_newer_layout() {
        fields.u64(32, port.card().ports[0].mac_address());
        fields.bytes(
            40,
            port.card()
                .firmware()
                .0
                .map(u32::to_ne_bytes)
                .as_flattened(),
        );
    }
    if faults::OPERATION_INFO_OVERRUNS.active() {
        fields.u64(size, 0);
    }
    if faults::OPERATION_INFO_HALF_WRITTEN.active() {
        fields.leave_unwritten(20..size);
    }
    Ok(fields)
}

/// The errors as the library reports them.
fn reported_errors(port: &Port) -> Answer<Errors> {
    let mut errors = link::errors(port)?;
    if faults::FROZEN_ERRORS.active() {
        errors.raw = [1000; link::LANES];
    }
    if faults::NO_DATA_MARKER.active() {
        errors.effective = i64::MAX as u64 - 15;
    }
    if faults::COUNTERS_STEP_BACK.one_in(5) || faults::FIRMWARE_LOSES_COUNTS.one_in(5) {
        errors.raw = errors.raw.map(|count| count / 2);
    }
    Ok(errors)
}

/// The coefficient and the magnitude, which are both 0 where nothing was counted.
fn ber(errors: u64, [coefficient, magnitude]: [u8; 2]) -> [u8; 2] {
    match errors {
        0 => [0, 0],
        _ if faults::BER_SWAPPED.active() => [magnitude, coefficient],
        _ => [coefficient, magnitude],
    }
}

pub fn counters(port: &Port) -> Answer<Fields> {
    let errors = reported_errors(port)?;
    let unit = if faults::CLEAR_TIME_IN_SECONDS.active() {
        SECOND
    } else {
        MILLISECOND
    };
    // 0 would say that the card does not keep this time.
    let age = if quirks::NO_CLEAR_TIME.active() {
        0
    } else {
        (errors.age / unit).max(1)
    };
    let mut fields = if is_newer_layout() {
        Fields::with_unknown_tail(232, 400)
    } else {
        Fields::new(152)
    };
    fields.bytes(
        0,
        &[if faults::TOO_MANY_LANES.active() {
            16
        } else {
            link::LANES as u8
        }],
    );
    if is_newer_layout() {
        fields.u64(8, age);
        fields.u64(16, errors.corrected());
        fields.bytes(
            152,
            ethernet_counters(port)?
                .map(u64::to_ne_bytes)
                .as_flattened(),
        );
    } else {
        fields.u32(4, errors.link_downs);
        fields.u32(8, errors.link_downs / 2);
        fields.u64(16, age);
    }
    fields.u32(24, protocol(port));

    let mut rates = link::error_rates(port);
    if faults::RATES_SWAPPED.active() {
        rates.reverse();
    }
    let [raw_ber, effective_ber] = rates;
    let (symbol_errors, symbol_ber) = if port.model().infiniband {
        (errors.effective, ber(errors.effective, effective_ber))
    } else if quirks::JUNK_SYMBOL_ERRORS.active() {
        (!errors.age, [200, 1])
    } else {
        (0, [0, 0])
    };
    fields.u64(32, symbol_errors);
    fields.bytes(40, &symbol_ber);
    fields.u64(48, errors.effective);
    fields.bytes(
        56,
        &if quirks::BER_FLOOR.active() {
            [15, 255]
        } else {
            ber(errors.effective, effective_ber)
        },
    );
    for (lane, count) in errors.raw.into_iter().enumerate() {
        fields.u64(64 + 8 * lane, count);
        fields.bytes(128 + 2 * lane, &ber(count, [lane as u8 + 1, raw_ber[1]]));
    }
    fields.bytes(144, &ber(errors.corrected(), raw_ber));
    Ok(fields)
}

fn ethernet_counters(port: &Port) -> Answer<[u64; 10]> {
    if port.model().infiniband {
        return Ok([0; 10]);
    }
    let totals = traffic::totals(if faults::FIRST_PORT_COUNTERS.active() {
        &port.card().ports[0]
    } else {
        port
    })?;
    let (rx, tx) = if faults::SWAPPED_DIRECTIONS.active() {
        (totals.tx, totals.rx)
    } else {
        (totals.rx, totals.tx)
    };
    // All traffic is unicast and well formed.
    Ok([tx.packets, rx.packets, 0, tx.bytes, rx.bytes, 0, 0, 0, 0, 0])
}

pub fn fec_histogram(port: &Port) -> Answer<Fields> {
    let coded = link::fec_mode(port) != sys::DOCA_TELEMETRY_PHY_NO_FEC;
    require(
        coded,
        sys::DOCA_ERROR_NOT_CONNECTED,
        "the link is down, or has no FEC",
    )?;
    let errors = reported_errors(port)?;
    let codewords = clock::events(
        port.speed_mbps() * 1_000_000 / BITS_PER_CODEWORD,
        errors.age,
    );
    let mut bins = [0; FEC_BINS as usize];
    (bins[0], bins[1]) = (codewords, errors.corrected());

    let mut fields = Fields::new(168);
    fields.bytes(0, &[FEC_BINS + u8::from(faults::TOO_MANY_BINS.active())]);
    let newer = is_newer_layout() != faults::HISTOGRAM_IN_OTHER_LAYOUT.active();
    if newer {
        fields.bytes(
            1,
            &[bins
                .iter()
                .rposition(|&count| count > 0)
                .map_or(0, |last| last as u8 + 1)],
        );
    }
    for (bin, count) in bins.into_iter().enumerate() {
        fields.bytes(1 + usize::from(newer) + 2 * bin, &[bin as u8; 2]);
        fields.u64(40 + 8 * bin, count);
    }
    Ok(fields)
}

pub fn supported(port: &Port) -> Answer<Fields> {
    let speeds = top_speed(port) | top_speed(port) >> 1;
    let mut fields = Fields::new(12);
    fields.u32(0, protocol(port));
    fields.u32(
        4,
        if faults::SUPPORTED_MASK_EMPTY.active() {
            0
        } else {
            speeds
        },
    );
    fields.u32(8, if port.has_cable() { speeds } else { 0 });
    Ok(fields)
}

pub fn troubleshooting(port: &Port) -> Answer<Fields> {
    // The firmware's own opcode, then DOCA's name for it.
    let (raw, opcode, group, message) = match port.has_cable() {
        true => (
            0_u16,
            0,
            sys::DOCA_TELEMETRY_PHY_GOP_NA,
            "The link has no issue",
        ),
        false => (
            1024,
            CABLE_IS_UNPLUGGED,
            sys::DOCA_TELEMETRY_PHY_MNG_FW_GOP,
            "The port has no cable",
        ),
    };
    let mut text = message.as_bytes().to_vec();
    text.resize(
        MESSAGE_BYTES,
        if faults::MESSAGE_UNTERMINATED.active() {
            b' '
        } else {
            0
        },
    );
    let mut fields = Fields::new(252);
    fields.bytes(0, &raw.to_ne_bytes());
    fields.u32(4, opcode);
    fields.u32(8, group);
    fields.bytes(12, &text);
    Ok(fields)
}

/// No field of the six sample structs is public, so they are a few zeros: no samples yet.
pub fn samples(_port: &Port) -> Answer<Fields> {
    let mut fields = Fields::with_unknown_tail(8, 1024);
    fields.u64(0, 0);
    Ok(fields)
}
