//! The controls of `hil_sim.h`, through which a test is the lab around the card.
//!
//! Each gives 0, or else a DOCA error code, with the reason in the SDK log.
//!
//! | Stimulus | Amount |
//! | --- | --- |
//! | `foreign_diag_owner` | 1: another program takes diag, by force; 0: it gives it up |
//! | `dpa_work` | That many executions of the DPA process named `workload` |
//! | `retransmissions` | That many, from the port's own vHCA |
//! | `retransmission_timeout_ns` | The timeout of later retransmissions; 0 spreads them from 50 µs to 51 ms |
//! | `foreign_retx_config` | Another program sets the histogram to that many bins |
//! | `pcc_events` | That many congestion events. Counter `i` of each counting slot gains `i + 1` for each, and each enabled histogram gains one |
//! | `pcc_new_image` | Any: the PCC image is replaced |
//! | `pci_errors` | That many link recoveries, counted in `rx_errors` and `l0_to_recovery` |
//! | `pci_reads` | That many reads in the latency histogram |
//! | `phy_errors` | That many corrected bits, counted on lane 0 and in FEC bin 1 |
//! | `phy_clear` | Any: another program clears the PHY counters |
//!
//! | Witness | Value |
//! | --- | --- |
//! | `rx_bytes`, `rx_packets`, `tx_bytes`, `tx_packets` | The port's traffic |
//! | `diag_owned` | 1 or 0 |
//! | `dpa_processes`, `dpa_threads` | How many there are |
//! | `dpa_armed` | How many processes have active counters |
//! | `dpa_work_process`, `dpa_work_executions` | The id of `workload`, and all its executions |
//! | `retransmissions`, `retx_recording` | All so far; 1 or 0 |
//! | `pcc_events` | All so far; traffic adds one for each 1000 packets sent |
//! | `pci_link_width`, `pci_link_generation`, `pci_max_link_width`, `pci_max_link_generation`, `pci_max_payload`, `pci_max_read_request` | As sysfs and `lspci` say |
//! | `pci_rx_errors`, `pci_tx_errors`, `pci_crc_error_dllp`, `pci_crc_error_tlp`, `pci_reads` | As `ethtool -S` and `mlxlink` say; traffic adds a read for each packet sent |
//! | `link_up`, `link_speed_mbps`, `link_lanes`, `fec_mode` | As `mlxlink` says; the mode is DOCA's number |
//! | `phy_raw_errors`, `phy_effective_errors`, `phy_link_down`, `phy_ms_since_clear` | As `mlxlink --show_counters` says; raw errors are summed over the lanes |

use std::ffi::{CStr, CString, c_char, c_int};
use std::sync::LazyLock;

use doca_hil_ffi::sys::{DOCA_ERROR_NOT_FOUND, DOCA_ERROR_TOO_BIG};

use crate::abi::{Answer, IntoC, Out, Refusal, exports, refuse, require};
use crate::card::traffic::{self, Rate, Rates};
use crate::card::{self, Port};
use crate::common::device::parse_address;
use crate::{log, reader, settings};

/// The result of a control, which C sees as an `int`.
struct Status(Answer);

impl IntoC<c_int> for Status {
    fn into_c(self, function: &'static str) -> c_int {
        self.0
            .map_or_else(|refusal| Self::refused(refusal, function), |()| 0)
    }

    fn refused(refusal: Refusal, function: &'static str) -> c_int {
        log::refusal(function, refusal.code, &refusal.why);
        refusal.code.cast_signed()
    }
}

static MARKER: LazyLock<CString> = LazyLock::new(|| {
    let config = settings::config();
    let cards: Vec<_> = settings::cards()
        .iter()
        .map(|card| card.model.name)
        .collect();
    let mut text = format!(
        "simulated DOCA {} on {}",
        crate::release().name(),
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

fn unknown<T>(kind: &str, name: &str) -> Answer<T> {
    refuse(
        DOCA_ERROR_NOT_FOUND,
        format!("the simulator has no {kind} `{name}`"),
    )
}

fn witness(port: &Port, quantity: &str) -> Answer<u64> {
    match quantity {
        "rx_bytes" => Ok(traffic::totals(port)?.rx.bytes),
        "rx_packets" => Ok(traffic::totals(port)?.rx.packets),
        "tx_bytes" => Ok(traffic::totals(port)?.tx.bytes),
        "tx_packets" => Ok(traffic::totals(port)?.tx.packets),
        "link_up" => Ok(port.has_cable().into()),
        "link_speed_mbps" => Ok(port.speed_mbps()),
        _ => match reader::WITNESSES
            .iter()
            .copied()
            .flatten()
            .find(|row| row.0 == quantity)
        {
            Some((_, read)) => read(port),
            None => unknown("witness", quantity),
        },
    }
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
        "firmware" => model.firmware.map(|number| number.to_string()).join("."),
        "driver" => "simulated".to_owned(),
        "link" if port.has_cable() => format!("up, {}G {protocol}", port.speed_mbps() / 1000),
        "link" => "down, no cable".to_owned(),
        _ => return unknown("card fact", key),
    })
}

exports!(
    fn hil_sim_marker() -> *const c_char {
        MARKER.as_ptr()
    }

    fn hil_sim_hides_symbol(name: &CStr) -> c_int {
        crate::release().lacks(&name.to_string_lossy()).into()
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
        on_port(address, |port| traffic::set(port, Rates { rx, tx }))
    }

    fn hil_sim_stimulate(address: &CStr, stimulus: &CStr, amount: u64) -> Status {
        let name = stimulus.to_string_lossy();
        on_port(address, |port| {
            match reader::STIMULI
                .iter()
                .copied()
                .flatten()
                .find(|row| row.0 == name)
            {
                Some((_, apply)) => apply(port, amount),
                None => unknown("stimulus", &name),
            }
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
);
