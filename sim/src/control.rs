//! The controls of `hil_sim.h`, through which a test is the lab around the card.
//!
//! Each gives 0, or else a DOCA error code, with the reason in the SDK log.
//!
//! `docs/simulator.md` lists the stimuli and witnesses; each domain declares its own.

use std::ffi::{CStr, CString, c_char, c_int};
use std::sync::LazyLock;

use doca_hil_ffi::sys::{DOCA_ERROR_NOT_FOUND, DOCA_ERROR_TOO_BIG};

use crate::abi::{Answer, IntoC, Out, Refusal, exports, refuse, require};
use crate::card::traffic::{self, Direction, Rate};
use crate::card::{self, Port};
use crate::catalogue::faults;
use crate::common::device::parse_address;
use crate::lab::{self, stimulate, unknown, witness};
use crate::{logger, settings};

/// The result of a control, which C sees as an `int`.
struct Status(Answer);

impl IntoC<c_int> for Status {
    fn into_c(self, function: &'static str) -> c_int {
        self.0
            .map_or_else(|refusal| Self::refused(refusal, function), |()| 0)
    }

    fn refused(refusal: Refusal, function: &'static str) -> c_int {
        logger::refusal(function, refusal.code, &refusal.why);
        refusal.code.cast_signed()
    }
}

static MARKER: LazyLock<CString> = LazyLock::new(|| {
    let config = settings::config();
    let cards: Vec<_> = crate::card::all()
        .iter()
        .map(|card| card.model.name)
        .collect();
    let mut text = format!(
        "simulated DOCA {} on {}",
        settings::simulated_release().name,
        cards.join(", ")
    );
    for (kind, names) in [
        ("faults", &config.faults),
        ("quirks", &config.quirks),
        ("conditions", &config.conditions),
        ("interfaces", &config.interfaces),
    ] {
        if !names.is_empty() {
            text += &format!("; {kind}: {}", names.join(", "));
        }
    }
    CString::new(text).unwrap_or_default()
});

fn on_port(address: &CStr, act: impl FnOnce(&'static Port) -> Answer) -> Status {
    Status(
        parse_address(address).and_then(|address| match card::port_at(address) {
            Some(port) => act(port),
            None => refuse(DOCA_ERROR_NOT_FOUND, format!("no port is at {address}")),
        }),
    )
}

fn fact(port: &Port, key: &str) -> Answer<String> {
    let model = port.model();
    let protocol = if model.infiniband {
        "InfiniBand"
    } else {
        "Ethernet"
    };
    Ok(match key {
        "part" => format!("{} (simulated)", model.part),
        "serial" => port.card().serial(),
        "mode" => model.mode.to_owned(),
        "firmware" => port.card().firmware().to_string(),
        "side" => settings::identity().side.clone().unwrap_or("host".into()),
        "driver" => "simulated".to_owned(),
        "link" if port.has_cable() => format!("up, {}G {protocol}", port.speed_mbps() / 1000),
        "link" => "down, no cable".to_owned(),
        "lab" => lab::description(port).to_string(),
        _ => return unknown("card fact", key),
    })
}

exports!(
    fn hil_sim_marker() -> *const c_char {
        MARKER.as_ptr()
    }

    fn hil_sim_hides_symbol(name: &CStr) -> c_int {
        let name = name.to_string_lossy();
        let is_lost = faults::common::FUNCTIONS_MISSING.active()
            && (name.ends_with("_source_report") || name.ends_with("_diag_query_counters"));
        (is_lost || settings::simulated_release().lacks(&name)).into()
    }

    fn hil_sim_set_traffic(
        address: &CStr,
        rx_packets_per_s: u64,
        rx_frame_bytes: u32,
        tx_packets_per_s: u64,
        tx_frame_bytes: u32,
    ) -> Status {
        let rx = Rate {
            packets_per_s: rx_packets_per_s,
            frame_bytes: rx_frame_bytes,
        };
        let tx = Rate {
            packets_per_s: tx_packets_per_s,
            frame_bytes: tx_frame_bytes,
        };
        on_port(address, |port| {
            traffic::set(port, Direction::Rx, rx)?;
            traffic::set(port, Direction::Tx, tx)
        })
    }

    fn hil_sim_stimulate(address: &CStr, stimulus: &CStr, amount: u64) -> Status {
        on_port(address, |port| {
            stimulate(port, &stimulus.to_string_lossy(), amount)
        })
    }

    fn hil_sim_witness(address: &CStr, quantity: &CStr, value: Out<u64>) -> Status {
        on_port(address, |port| {
            value.set(witness(port, &quantity.to_string_lossy())?)
        })
    }

    fn hil_sim_card_fact(address: &CStr, key: &CStr, text: Out<c_char>, size: usize) -> Status {
        on_port(address, |port| {
            let fact = fact(port, &key.to_string_lossy())?;
            require(
                fact.len() < size,
                DOCA_ERROR_TOO_BIG,
                "the buffer is too small",
            )?;
            text.set_text(&fact)
        })
    }

    fn hil_sim_read_file(path: &CStr, bytes: Out<u8>, size: usize, length: Out<usize>) -> Status {
        Status(lab::read_file(&path.to_string_lossy()).and_then(|content| {
            require(
                content.len() <= size,
                DOCA_ERROR_TOO_BIG,
                "the buffer is too small",
            )?;
            bytes.set_all(&content)?;
            length.set(content.len())
        }))
    }

    fn hil_sim_run_tool(address: &CStr, command: &CStr) -> c_int {
        let words: Vec<String> = serde_json::from_slice(command.to_bytes()).unwrap_or_default();
        let port = parse_address(address).ok().and_then(card::port_at);
        lab::run_tool(port, &words)
    }
);

#[cfg(test)]
mod tests {
    use crate::reader;

    #[test]
    fn every_stimulus_and_witness_is_in_the_manual() {
        let manual = include_str!("../../docs/simulator.md");
        let stimuli = reader::STIMULI.iter().copied().flatten().map(|row| row.0);
        let witnesses = reader::WITNESSES.iter().copied().flatten().map(|row| row.0);
        for name in stimuli.chain(witnesses) {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
