//! What has crossed a port, at any moment of the recent past.

use std::collections::VecDeque;

use doca_hil_ffi::sys;
use serde::{Deserialize, Serialize};

use super::interface::{self, Recorder};
use super::{Port, Process, Shared, clock};
use crate::abi::{Answer, require};
use crate::catalogue::conditions;
use crate::catalogue::quirks::common as quirks;

/// A sampler's ring seldom reaches further back than this many changes of rate.
const REMEMBERED_CHANGES: usize = 32;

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

const BUSY: Rate = Rate {
    packets_per_s: 8_000_000,
    frame_bytes: 1518,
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub packets_per_s: u64,
    pub frame_bytes: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Rates {
    rx: Rate,
    tx: Rate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Rx,
    Tx,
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Change {
    time: u64,
    totals: Totals,
    rates: Rates,
}

/// The built-in traffic of one port: steady rates, and when they changed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Script {
    changes: VecDeque<Change>,
    #[serde(default)]
    senders: Vec<Sender>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Sender {
    process: Process,
    direction: Direction,
    rate: Rate,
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

    fn set(&mut self, direction: Direction, rate: Rate, process: Process, time: u64) {
        let senders = &mut self.senders;
        senders.retain(|it| (it.process, it.direction) != (process, direction));
        senders.extend((rate.packets_per_s > 0).then_some(Sender {
            process,
            direction,
            rate,
        }));
        self.follow_the_senders(time);
    }

    fn follow_the_senders(&mut self, time: u64) {
        let sum = |direction| {
            let senders = self.senders.iter().filter(|it| it.direction == direction);
            let (packets, bytes) = senders.fold((0_u128, 0_u128), |(packets, bytes), it| {
                let more = u128::from(it.rate.packets_per_s);
                (
                    packets + more,
                    bytes + more * u128::from(it.rate.frame_bytes),
                )
            });
            Rate {
                packets_per_s: packets as u64,
                frame_bytes: bytes.checked_div(packets).unwrap_or(0) as u32,
            }
        };
        let rates = Rates {
            rx: sum(Direction::Rx),
            tx: sum(Direction::Tx),
        };
        self.changes.push_back(Change {
            time,
            totals: self.at(time),
            rates,
        });
        if self.changes.len() > REMEMBERED_CHANGES {
            self.changes.pop_front();
        }
    }

    /// A dead sender's traffic ends when that is noticed: an earlier end could take back packets
    /// that a reader has already seen.
    fn end_if_orphaned(&mut self, now: u64) {
        let before = self.senders.len();
        self.senders.retain(|sender| sender.process.is_alive());
        if self.senders.len() < before {
            self.follow_the_senders(now);
        }
    }
}

/// Sends at a steady rate until the next call, or until this process ends.
pub fn set(port: &Port, direction: Direction, rate: Rate) -> Answer {
    let silent = rate.packets_per_s == 0;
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
    port.shared(|script: &mut Script, now| {
        script.set(direction, rate, Process::current(), now);
        Ok(())
    })
}

/// Whether built-in traffic flows.
pub fn is_sending(port: &Port) -> Answer<bool> {
    port.shared(|script: &mut Script, _| Ok(!script.senders.is_empty()))
}

/// The counters of a port at this moment.
pub fn totals(port: &Port) -> Answer<Totals> {
    match &port.interface {
        Some(name) => interface::read(name),
        None => scripted(port).map(|history| history.at(history.until)),
    }
}

fn scripted(port: &Port) -> Answer<History> {
    let background = if conditions::BUSY_NEIGHBOUR.active() && port.number() == 1 {
        Some(Rates { rx: BUSY, tx: BUSY })
    } else {
        quirks::BACKGROUND_TRAFFIC.active().then_some(BACKGROUND)
    };
    let background = background.filter(|_| port.has_cable());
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
    Scripted {
        script: Script,
        background: Option<Rates>,
    },
    Recorded(interface::Readings),
}

impl History {
    pub fn at(&self, time: u64) -> Totals {
        match &self.past {
            Past::Scripted {
                script,
                background: Some(rates),
            } => script.at(time).after(*rates, time),
            Past::Scripted { script, .. } => script.at(time),
            Past::Recorded(readings) => readings.at(time),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::clock::SECOND;
    use super::*;

    fn receiving(packets_per_s: u64) -> Rate {
        Rate {
            packets_per_s,
            frame_bytes: 100,
        }
    }

    #[test]
    fn the_past_follows_each_rate_in_turn() {
        let mut script = Script::default();
        script.set(Direction::Rx, receiving(1000), Process::current(), SECOND);
        script.set(Direction::Rx, receiving(10), Process::current(), 3 * SECOND);
        script.set(Direction::Rx, receiving(0), Process::current(), 4 * SECOND);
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
        (0..100).for_each(|second| {
            script.set(
                Direction::Rx,
                receiving(7),
                Process::current(),
                second * SECOND,
            )
        });
        let packets: Vec<_> = (0..=100)
            .map(|second| script.at(second * SECOND).rx.packets)
            .collect();
        assert!(packets.is_sorted());
        assert_eq!(packets[100], 700);
    }
}
