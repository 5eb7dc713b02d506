//! What has crossed a port, at any moment of the recent past.

use std::collections::VecDeque;

use doca_hil_ffi::sys;
use serde::{Deserialize, Serialize};

use super::interface::{self, Recorder};
use super::{Port, Process, Shared, clock};
use crate::abi::{Answer, require};
use crate::catalogue::quirks::common as quirks;

/// A sampler's ring seldom reaches further back than this many changes of rate.
const REMEMBERED_CHANGES: usize = 16;

const BACKGROUND: Rates = Rates {
    rx: Rate {
        packets_per_s: 53,
        frame_bytes: 90,
    },
    tx: Rate {
        packets_per_s: 41,
        frame_bytes: 74,
    },
};

/// One direction's counters. They wrap at 2^64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    pub packets: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub rx: Flow,
    pub tx: Flow,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rate {
    pub packets_per_s: u64,
    pub frame_bytes: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rates {
    pub rx: Rate,
    pub tx: Rate,
}

impl Flow {
    fn after(self, rate: Rate, nanoseconds: u64) -> Self {
        let packets = clock::events(rate.packets_per_s, nanoseconds);
        Self {
            packets: self.packets.wrapping_add(packets),
            bytes: self
                .bytes
                .wrapping_add(packets.wrapping_mul(rate.frame_bytes.into())),
        }
    }
}

impl Totals {
    fn after(self, rates: Rates, nanoseconds: u64) -> Self {
        Self {
            rx: self.rx.after(rates.rx, nanoseconds),
            tx: self.tx.after(rates.tx, nanoseconds),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Change {
    time: u64,
    totals: Totals,
    rates: Rates,
}

/// The built-in traffic of one port: steady rates, and when they changed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Script {
    changes: VecDeque<Change>,
    sender: Option<Process>,
}

impl Shared for Script {
    const NAME: &str = "traffic";
}

impl Script {
    fn at(&self, time: u64) -> Totals {
        let latest = self
            .changes
            .partition_point(|change| change.time <= time)
            .saturating_sub(1);
        self.changes
            .get(latest)
            .map_or_else(Totals::default, |change| {
                change
                    .totals
                    .after(change.rates, time.saturating_sub(change.time))
            })
    }

    fn set(&mut self, rates: Rates, sender: Option<Process>, time: u64) {
        self.changes.push_back(Change {
            time,
            totals: self.at(time),
            rates,
        });
        if self.changes.len() > REMEMBERED_CHANGES {
            self.changes.pop_front();
        }
        self.sender = sender;
    }

    /// A dead sender's traffic ends when that is noticed: an earlier end could take back packets
    /// that a reader has already seen.
    fn end_if_orphaned(&mut self, now: u64) {
        if self.sender.is_some_and(|sender| !sender.is_alive()) {
            self.set(Rates::default(), None, now);
        }
    }
}

/// Sends at steady rates until the next call, or until this process ends.
pub fn set(port: &Port, rates: Rates) -> Answer {
    let silent = rates.rx.packets_per_s == 0 && rates.tx.packets_per_s == 0;
    let built_in = port.interface.is_none();
    require(
        silent || built_in,
        sys::DOCA_ERROR_NOT_SUPPORTED,
        "the port counts a Linux interface",
    )?;
    require(
        silent || port.has_cable(),
        sys::DOCA_ERROR_NOT_CONNECTED,
        "the port has no cable",
    )?;
    let sender = (!silent).then(Process::current);
    port.shared(|script: &mut Script, now| {
        script.set(rates, sender, now);
        Ok(())
    })
}

/// Whether built-in traffic flows.
pub fn is_sending(port: &Port) -> Answer<bool> {
    port.shared(|script: &mut Script, _| Ok(script.sender.is_some()))
}

/// The counters of a port at this moment.
pub fn totals(port: &Port) -> Answer<Totals> {
    match &port.interface {
        Some(name) => interface::read(name),
        None => scripted(port).map(|history| history.at(history.until)),
    }
}

fn scripted(port: &Port) -> Answer<History> {
    let background = quirks::BACKGROUND_TRAFFIC.active() && port.has_cable();
    port.shared(|script: &mut Script, now| {
        script.end_if_orphaned(now);
        Ok(History {
            until: now,
            past: Past::Scripted {
                script: script.clone(),
                background,
            },
        })
    })
}

/// Keeps a port's past available for as long as it lives.
pub enum Watch {
    Scripted(&'static Port),
    Interface(Recorder),
}

impl Watch {
    pub fn new(port: &'static Port) -> Answer<Self> {
        match &port.interface {
            Some(name) => Recorder::start(name).map(Self::Interface),
            None => Ok(Self::Scripted(port)),
        }
    }

    pub fn history(&self) -> Answer<History> {
        match self {
            Self::Scripted(port) => scripted(port),
            Self::Interface(recorder) => {
                let (until, readings) = recorder.readings()?;
                Ok(History {
                    until,
                    past: Past::Recorded(readings),
                })
            }
        }
    }
}

/// A port's past. Nothing that happens later changes what it says of a time up to `until`.
pub struct History {
    pub until: u64,
    past: Past,
}

enum Past {
    Scripted { script: Script, background: bool },
    Recorded(interface::Readings),
}

impl History {
    pub fn at(&self, time: u64) -> Totals {
        match &self.past {
            Past::Scripted {
                script,
                background: true,
            } => script.at(time).after(BACKGROUND, time),
            Past::Scripted { script, .. } => script.at(time),
            Past::Recorded(readings) => readings.at(time),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::clock::SECOND;
    use super::*;

    fn receiving(packets_per_s: u64) -> Rates {
        Rates {
            rx: Rate {
                packets_per_s,
                frame_bytes: 100,
            },
            ..Rates::default()
        }
    }

    #[test]
    fn the_past_follows_each_rate_in_turn() {
        let mut script = Script::default();
        script.set(receiving(1000), None, SECOND);
        script.set(receiving(10), None, 3 * SECOND);
        script.set(receiving(0), None, 4 * SECOND);
        let packets = [0, 1, 2, 3, 4, 9].map(|seconds| script.at(seconds * SECOND).rx.packets);
        assert_eq!(packets, [0, 0, 1000, 2000, 2010, 2010]);
        assert_eq!(
            script.at(9 * SECOND),
            Totals {
                rx: Flow {
                    packets: 2010,
                    bytes: 201_000
                },
                tx: Flow::default()
            }
        );
    }

    #[test]
    fn forgetting_old_changes_loses_no_packet_and_never_runs_backwards() {
        let mut script = Script::default();
        (0..100).for_each(|second| script.set(receiving(7), None, second * SECOND));
        let packets: Vec<_> = (0..=100)
            .map(|second| script.at(second * SECOND).rx.packets)
            .collect();
        assert!(packets.is_sorted());
        assert_eq!(packets[100], 700);
    }
}
