//! Starts and stops the traffic through the port under test, and sees that it is real, capped and gone afterwards.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use doca_hil_reports::Layer;

use super::commands::Flow;
use super::meter::{Cap, Mark, Rates};
use super::{Totals, Witness};
use crate::case::pause;
use crate::lab::guarded::Guarded;
use crate::lab::outside::Errand;
use crate::lab::rig::Generator;
use crate::{Dut, Lab, Need, Outcome, Stop, wait_until};

/// The case is left out unless traffic can be sent through its port.
pub const TRAFFIC: Need = Need::Provided(has_traffic);

/// A client whose server was not listening yet is started again after so long.
const RETRY: Duration = Duration::from_millis(100);
/// A burst of other traffic can fill one window.
const FLOWING_WINDOWS: u32 = 2;
/// How often the cap is checked: at first, and in a long case.
const WATCH: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));

static FLOWING: AtomicUsize = AtomicUsize::new(0);

fn has_traffic(lab: &Lab) -> Result<(), String> {
    let load = lab.outside().and_then(|outside| outside.load);
    load.map(drop)
        .ok_or_else(|| "the rig declares no load for the port".into())
}

/// Dropping it stops the traffic.
pub struct Traffic {
    dut: Dut,
    flow: Flow,
    witness: Witness,
    idle: Rates,
    before: Mark,
    flowing_since: Mark,
    generators: Arc<Mutex<Generators>>,
    /// The released type is unwind safe. The thread is only ever joined.
    watch: Option<(Sender<()>, AssertUnwindSafe<JoinHandle<()>>)>,
}

struct Generators {
    clients: Vec<Guarded>,
    servers: Vec<Guarded>,
    cap: Option<Cap>,
    /// Why they were stopped early.
    complaint: Option<Stop>,
}

impl Generators {
    fn hold_to_the_cap(&mut self, mark: Outcome<Mark>) -> Outcome<Mark> {
        let excess = |mark| self.cap.as_mut()?.add(mark).map(over_the_cap);
        // With no witness, nothing would notice an excess.
        if let Some(complaint) = mark.clone().map_or_else(Some, excess) {
            self.complaint.get_or_insert(complaint);
            self.stop();
        }
        self.complaint.clone().map_or(mark, Err)
    }

    fn stop(&mut self) {
        // Clients first, or they would report the loss of their servers.
        for group in [&mut self.clients, &mut self.servers] {
            group.iter_mut().for_each(Guarded::ask_to_stop);
            group.iter_mut().for_each(Guarded::stop);
        }
    }
}

fn locked(generators: &Mutex<Generators>) -> MutexGuard<'_, Generators> {
    generators.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Traffic {
    /// Returns once the witness shows the traffic, which also proves that the witness is alive.
    pub fn start(dut: &Dut) -> Outcome<Self> {
        dut.port()?;
        let flow = Flow::of(&dut.lab());
        Self::of(
            dut,
            flow.ok_or_else(|| no_load("the rig declares none for the port"))?,
        )
    }

    pub(super) fn is_flowing() -> bool {
        FLOWING.load(Ordering::Relaxed) > 0
    }

    pub(super) fn of(dut: &Dut, flow: Flow) -> Outcome<Self> {
        let witness = Witness::of(dut, dut.port()?)?;
        let first = Mark::of(&witness)?;
        pause(flow.asked.window(Duration::ZERO))?;
        let before = Mark::of(&witness)?;
        let idle = before.rates_since(&first);
        let start = |errand| start(dut, errand, flow.seconds);
        let generators = Generators {
            servers: flow.servers.iter().map(start).collect::<Outcome<_>>()?,
            clients: flow.clients.iter().map(start).collect::<Outcome<_>>()?,
            cap: flow.cap.map(|mbps| Cap::new(mbps, idle, before)),
            complaint: None,
        };
        FLOWING.fetch_add(1, Ordering::Relaxed);
        let mut traffic = Self {
            dut: dut.clone(),
            flow,
            witness,
            idle,
            before,
            flowing_since: before,
            generators: Arc::new(Mutex::new(generators)),
            watch: None,
        };
        traffic.watch_the_cap()?;
        traffic.await_flow()?;
        Ok(traffic)
    }

    fn mark(&self) -> Outcome<Mark> {
        let mark = Mark::of(&self.witness);
        locked(&self.generators).hold_to_the_cap(mark)
    }

    fn watch_the_cap(&mut self) -> Outcome {
        if self.flow.cap.is_none() {
            return Ok(());
        }
        let (witness, generators) = (self.witness.clone(), Arc::clone(&self.generators));
        let ((alive, ended), started) = (mpsc::channel(), Instant::now());
        let thread = std::thread::Builder::new().spawn(move || {
            let pause = || (started.elapsed() / 4).clamp(WATCH.0, WATCH.1);
            while ended.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
                let mark = Mark::of(&witness);
                if locked(&generators).hold_to_the_cap(mark).is_err() {
                    break;
                }
            }
        })?;
        self.watch = Some((alive, AssertUnwindSafe(thread)));
        Ok(())
    }

    fn await_flow(&mut self) -> Outcome {
        let (asked, started) = (self.flow.asked, Instant::now());
        let (mut last, mut windows, mut failure) = (self.before, 0, None);
        self.dut.extend_deadline(self.dut.delivery_deadline());
        loop {
            pause(asked.window(started.elapsed()))?;
            let mark = self.mark()?;
            let rise = mark.rates_since(&last).above(self.idle);
            let failed = self.restart_failed_clients()?;
            windows = match failed.is_none() && asked.all_flows(rise) {
                true => windows + 1,
                false => 0,
            };
            if windows == 1 {
                self.flowing_since = last;
            } else if windows == FLOWING_WINDOWS {
                return Ok(());
            }
            (last, failure) = (mark, failed.or(failure));
            if windows == 0 && started.elapsed() >= self.dut.delivery_deadline() {
                let servers = &mut locked(&self.generators).servers;
                let of_a_server = servers.iter_mut().find_map(Guarded::failure);
                let causes = Vec::from_iter(of_a_server.into_iter().chain(failure));
                return Err(no_load(match causes.is_empty() {
                    true => too_little(&asked.compared_with(rise)),
                    false => causes.join(", and "),
                }));
            }
        }
    }

    /// Gives the failure of one of them.
    fn restart_failed_clients(&self) -> Outcome<Option<String>> {
        let mut generators = locked(&self.generators);
        if let Some(complaint) = &generators.complaint {
            return Err(complaint.clone());
        }
        let mut failed = None;
        for (client, errand) in generators.clients.iter_mut().zip(&self.flow.clients) {
            let failure = client.failure();
            if failure.is_some() && client.started.elapsed() >= RETRY {
                *client = start(&self.dut, errand, self.flow.seconds)?;
            }
            failed = failed.or(failure);
        }
        Ok(failed)
    }

    /// Ends the servers, and leaves the clients to send into silence until they give up.
    pub(super) fn silence_the_peer(self, limit: Duration) -> Outcome {
        let servers = std::mem::take(&mut locked(&self.generators).servers);
        drop(servers);
        let gave_up = wait_until(limit, || {
            let clients = &mut locked(&self.generators).clients;
            Ok(clients
                .iter_mut()
                .all(|it| it.status().is_some())
                .then_some(()))
        })?;
        gave_up.ok_or_else(|| no_load("the RDMA writes went on after their server was stopped"))
    }

    /// Gives the payload that the generator says it moved, a lower bound; zero where it says none.
    pub fn stop(mut self) -> Outcome<Totals> {
        let (asked, last) = (self.flow.asked, self.await_enough()?);
        self.end_the_watch();
        let payload = self.stop_generators()?;
        let rise = last.rates_since(&self.flowing_since).above(self.idle);
        if !asked.all_flows(rise) {
            return Err(no_load(too_little(&asked.compared_with(rise))));
        }
        self.dut.note(format!(
            "the load reached {:.1} Mbit/s sent and {:.1} received, over {:.2?}",
            rise.sent,
            rise.received,
            last.answered - self.flowing_since.answered
        ));
        let seen = self.await_idle()?.totals.since(&self.before.totals);
        let seen = seen.unwrap_or_default();
        if seen.rx_bytes < payload.rx_bytes {
            return Err(no_load(format!(
                "the generator received {} bytes, but the port's witness saw only {}",
                payload.rx_bytes, seen.rx_bytes
            )));
        }
        Ok(payload)
    }

    /// Under a low cap that takes seconds. It also ends when the traffic does, which `stop` then reports.
    fn await_enough(&self) -> Outcome<Mark> {
        let asked = self.flow.asked;
        loop {
            let mark = self.mark()?;
            let moved = mark.totals.since(&self.before.totals).unwrap_or_default();
            let rise = mark.rates_since(&self.flowing_since).above(self.idle);
            if asked.has_moved_enough(&moved) || !asked.all_flows(rise) {
                return Ok(mark);
            }
            self.dut.extend_deadline(WATCH.0);
            pause(WATCH.0)?;
        }
    }

    fn stop_generators(&self) -> Outcome<Totals> {
        let mut generators = locked(&self.generators);
        if let Some(complaint) = &generators.complaint {
            return Err(complaint.clone());
        }
        if let Some(failure) = generators.clients.iter_mut().find_map(Guarded::failure) {
            return Err(no_load(failure));
        }
        generators.stop();
        let mut payload = Totals::default();
        if self.flow.generator == Generator::Iperf3 {
            for (client, sum) in generators.clients.iter().zip(["sum_sent", "sum_received"]) {
                let report = client.report().unwrap_or_default();
                let bytes = report["end"][sum]["bytes"].as_u64().filter(|it| *it > 0);
                let none = || no_load(format!("`{}` moved no payload", client.name()));
                // The receiver's stays. Only that is sure to have crossed the port: sent bytes may be queued.
                payload.rx_bytes = bytes.ok_or_else(none)?;
            }
        }
        Ok(payload)
    }

    fn await_idle(&self) -> Outcome<Mark> {
        let (asked, started) = (self.flow.asked, Instant::now());
        let mut last = Mark::of(&self.witness)?;
        loop {
            pause(asked.window(started.elapsed()))?;
            let mark = Mark::of(&self.witness)?;
            let rise = mark.rates_since(&last).well_above(self.idle);
            if !asked.any_flows(rise) {
                return Ok(mark);
            }
            if started.elapsed() >= self.dut.delivery_deadline() {
                return Err(Stop::blocked(
                    Layer::Rig,
                    format!(
                        "the port still carries {:.1} Mbit/s more than before its load",
                        rise.total()
                    ),
                    "look for a generator that is left on the peer; its `via` must pass input on, which `ssh -n` does not",
                ));
            }
            last = mark;
        }
    }

    fn end_the_watch(&mut self) {
        if let Some((alive, thread)) = self.watch.take() {
            drop(alive);
            let _ = thread.0.join();
        }
    }
}

impl Drop for Traffic {
    fn drop(&mut self) {
        self.end_the_watch();
        locked(&self.generators).stop();
        FLOWING.fetch_sub(1, Ordering::Relaxed);
    }
}

fn start(dut: &Dut, errand: &Errand, seconds: u64) -> Outcome<Guarded> {
    dut.start_guarded(errand, seconds, None)?.map_err(no_load)
}

fn too_little(rates: &str) -> String {
    format!(
        "the generator runs, but the port's witness sees none of its traffic, or too little: {rates}"
    )
}

fn over_the_cap(excess: String) -> Stop {
    Stop::blocked(
        Layer::Rig,
        format!("the load was stopped: {excess}"),
        "make the generator keep to `max_mbps`, as with {mbps}; or rerun when the port's other traffic is steady",
    )
}

fn no_load(cause: impl std::fmt::Display) -> Stop {
    Stop::blocked(
        Layer::Rig,
        format!("no load: {cause}"),
        "check the link, the route to the peer, and the port's `peer` and `load` in the rig",
    )
}
