//! The counters of a Linux interface, in the network namespace of the calling thread.
//!
//! The kernel keeps no history, and a sampler needs one, so a thread takes readings while it runs.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use doca_hil_ffi::sys::{DOCA_ERROR_DRIVER, DOCA_ERROR_OPERATING_SYSTEM};

use super::clock;
use super::traffic::{Flow, Totals};
use crate::abi::{Answer, refuse};

/// Unlike `/sys/class/net`, this follows the namespace without a new mount.
const TABLE: &str = "/proc/thread-self/net/dev";
const READING_INTERVAL: Duration = Duration::from_millis(2);
const REMEMBERED_READINGS: usize = 1 << 16;

pub fn read(name: &str) -> Answer<Totals> {
    let table = std::fs::read(TABLE).unwrap_or_default();
    match parse(&String::from_utf8_lossy(&table), name) {
        Some(totals) => Ok(totals),
        None => refuse(
            DOCA_ERROR_DRIVER,
            format!("{TABLE} has no interface {name}"),
        ),
    }
}

fn parse(table: &str, name: &str) -> Option<Totals> {
    let row = table
        .lines()
        .find_map(|line| line.trim_start().strip_prefix(name)?.strip_prefix(':'))?;
    let column = |index| row.split_whitespace().nth(index)?.parse().ok();
    Some(Totals {
        rx: Flow {
            bytes: column(0)?,
            packets: column(1)?,
        },
        tx: Flow {
            bytes: column(8)?,
            packets: column(9)?,
        },
    })
}

/// Counters by the time when they were read.
#[derive(Clone, Default)]
pub struct Readings(Arc<Mutex<VecDeque<(u64, Totals)>>>);

impl Readings {
    fn lock(&self) -> MutexGuard<'_, VecDeque<(u64, Totals)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the time of the reading.
    fn take(&self, name: &str) -> Answer<u64> {
        let mut readings = self.lock();
        let totals = read(name)?;
        if readings.len() == REMEMBERED_READINGS {
            readings.pop_front();
        }
        let now = clock::now();
        readings.push_back((now, totals));
        Ok(now)
    }

    /// Spreads what came between two readings evenly over that time.
    pub fn at(&self, time: u64) -> Totals {
        let readings = self.lock();
        let next = readings.partition_point(|reading| reading.0 <= time);
        let before = next.checked_sub(1).and_then(|index| readings.get(index));
        match (before, readings.get(next)) {
            (Some(&(start, from)), Some(&(end, to))) => {
                let part = |from: u64, to: u64| {
                    let gained = u128::from(to.saturating_sub(from)) * u128::from(time - start);
                    from + (gained / u128::from(end - start)) as u64
                };
                let flow = |from: Flow, to: Flow| Flow {
                    packets: part(from.packets, to.packets),
                    bytes: part(from.bytes, to.bytes),
                };
                Totals {
                    rx: flow(from.rx, to.rx),
                    tx: flow(from.tx, to.tx),
                }
            }
            (Some(only), None) | (None, Some(only)) => only.1,
            (None, None) => Totals::default(),
        }
    }
}

/// Takes readings until it is dropped.
pub struct Recorder {
    name: &'static str,
    readings: Readings,
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Recorder {
    pub fn start(name: &'static str) -> Answer<Self> {
        let readings = Readings::default();
        readings.take(name)?;
        let (running, stopped) = mpsc::channel();
        let shared = readings.clone();
        let record = move || {
            while stopped.recv_timeout(READING_INTERVAL) == Err(RecvTimeoutError::Timeout)
                && shared.take(name).is_ok()
            {}
        };
        match std::thread::Builder::new()
            .name("sim-interface".into())
            .spawn(record)
        {
            Ok(thread) => Ok(Self {
                name,
                readings,
                thread: Some((running, thread)),
            }),
            Err(error) => refuse(DOCA_ERROR_OPERATING_SYSTEM, format!("no thread: {error}")),
        }
    }

    /// The readings, and the time up to which they are final.
    pub fn readings(&self) -> Answer<(u64, Readings)> {
        Ok((self.readings.take(self.name)?, self.readings.clone()))
    }
}

impl Drop for Recorder {
    /// Waits for the thread, since the library may be unloaded next.
    fn drop(&mut self) {
        if let Some((running, thread)) = self.thread.take() {
            drop(running);
            drop(thread.join());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_found_by_its_whole_name() {
        let table = "veth10: 9 9 0 0 0 0 0 0 9 9 0\n veth1:1500 1 0 0 0 0 0 0 120 2 0\n";
        let expected = Totals {
            rx: Flow {
                packets: 1,
                bytes: 1500,
            },
            tx: Flow {
                packets: 2,
                bytes: 120,
            },
        };
        assert_eq!(parse(table, "veth1"), Some(expected));
        assert_eq!(parse(table, "veth"), None);
    }

    #[test]
    fn times_between_readings_get_their_share() {
        let received = |bytes| Totals {
            rx: Flow { packets: 0, bytes },
            tx: Flow::default(),
        };
        let readings = Readings::default();
        readings.lock().extend([
            (10, received(100)),
            (20, received(200)),
            (30, received(200)),
        ]);
        assert_eq!(
            [0, 10, 13, 25, 99].map(|time| readings.at(time).rx.bytes),
            [100, 100, 130, 200, 200]
        );
    }

    #[test]
    fn a_recorder_follows_the_loopback_interface() {
        let recorder = Recorder::start("lo").unwrap();
        let (before, _) = recorder.readings().unwrap();
        let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        socket
            .send_to(&[0; 1000], socket.local_addr().unwrap())
            .unwrap();
        let (after, readings) = recorder.readings().unwrap();
        assert!(readings.at(after).tx.bytes >= readings.at(before).tx.bytes + 1000);
        assert!(Recorder::start("no such name").is_err());
    }
}
