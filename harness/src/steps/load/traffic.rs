//! Starts and stops the traffic through the port under test.

use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use doca_hil_ffi::Simulator;
use doca_hil_reports::Layer;
use rustix::process::{Pid, Signal, kill_process};

use super::commands::{commands_for, rates};
use super::{Totals, Witness};
use crate::lab::worker::{appending, log};
use crate::{Dut, Lab, Need, Outcome, Stop, wait_until};

/// The case is left out unless traffic can be sent through its port.
pub const TRAFFIC: Need = Need::Provided(has_traffic);

/// Simulated traffic wraps a 32-bit byte counter within a short case.
const SIMULATED_MBPS: f64 = 180_000.0;
const SIMULATED_FRAMES: (u32, u32) = (1500, 900);
/// A client that cannot reach its server has given up by then.
const SETTLING: Duration = Duration::from_millis(300);
const FLOWING_BYTES: u64 = 64 << 10;
const STOPPING: Duration = Duration::from_secs(5);

fn has_traffic(lab: &Lab) -> Result<(), String> {
    let platform = &lab.setup.platform;
    let found = lab.port.and_then(|port| platform.ports.get(&port));
    let link = found.and_then(|found| found.simulated_facts.get("link"));
    match lab.rig_port().and_then(|port| port.load.as_ref()) {
        Some(_) => Ok(()),
        None if link.is_some_and(|link| !link.to_lowercase().contains("down")) => Ok(()),
        None => Err("the rig declares no load for the port".into()),
    }
}

/// Dropping it stops the traffic.
pub struct Traffic {
    flow: Flow,
    witness: Witness,
    at_start: Totals,
}

enum Flow {
    Simulated(Simulator, String),
    Generated {
        clients: Vec<Process>,
        servers: Vec<Process>,
    },
}

impl Traffic {
    /// Returns once the witness shows traffic, which also proves that the witness is alive.
    pub fn start(dut: &Dut) -> Outcome<Self> {
        let port = dut.port()?;
        let witness = Witness::of(dut, port)?;
        let at_start = witness.read()?;
        let flow = match (commands_for(&dut.lab()), dut.doca()?.simulator()) {
            (Some(commands), _) => {
                let start = |command| Process::start(dut, command);
                let servers = commands
                    .servers
                    .into_iter()
                    .map(start)
                    .collect::<Outcome<_>>()?;
                let clients = commands
                    .clients
                    .into_iter()
                    .map(start)
                    .collect::<Outcome<_>>()?;
                Flow::Generated { clients, servers }
            }
            (None, Some(simulator)) => {
                let (sent, received) = rates(SIMULATED_MBPS, port.function());
                let (tx_frame, rx_frame) = SIMULATED_FRAMES;
                let frames = |mbps: f64, frame: u32| (mbps * 1e6 / 8.0 / f64::from(frame)) as u64;
                let (rx, tx) = (frames(received, rx_frame), frames(sent, tx_frame));
                let port = port.to_string();
                simulator
                    .set_traffic(&port, rx, rx_frame, tx, tx_frame)
                    .map_err(no_load)?;
                Flow::Simulated(simulator, port)
            }
            (None, None) => return Err(no_load("the rig declares none for the port")),
        };
        let mut traffic = Self {
            flow,
            witness,
            at_start,
        };
        match wait_until(dut.delivery_deadline(), || traffic.flowing(dut))? {
            Some(()) => Ok(traffic),
            None => Err(no_load(traffic.last_failure().unwrap_or_else(|| {
                "the generator runs, but the port's witness sees none of its traffic".into()
            }))),
        }
    }

    fn flowing(&mut self, dut: &Dut) -> Outcome<Option<()>> {
        if let Flow::Generated { clients, .. } = &mut self.flow {
            let settled = clients.iter_mut().map(|client| client.has_settled(dut));
            if settled.collect::<Outcome<Vec<bool>>>()?.contains(&false) {
                return Ok(None);
            }
        }
        let moved = self
            .witness
            .read()?
            .since(&self.at_start)
            .unwrap_or_default();
        Ok((moved.rx_bytes.saturating_add(moved.tx_bytes) >= FLOWING_BYTES).then_some(()))
    }

    fn last_failure(&mut self) -> Option<String> {
        let Flow::Generated { clients, servers } = &mut self.flow else {
            return None;
        };
        let mut processes = servers.iter_mut().chain(clients);
        processes.find_map(|process| process.failure().or(process.earlier_failure.take()))
    }

    /// Gives the payload that the generator says it moved, a lower bound; zero where it says none.
    pub fn stop(mut self) -> Outcome<Totals> {
        let mut payload = Totals::default();
        if let Flow::Generated { clients, .. } = &mut self.flow {
            for client in clients.iter_mut() {
                if let Some(failure) = client.failure() {
                    return Err(no_load(failure));
                }
            }
            clients.iter_mut().for_each(Process::stop);
            // Only what arrived here is sure to have crossed the port: sent bytes may be queued.
            payload.rx_bytes = clients
                .get(1)
                .and_then(Process::bytes_received)
                .unwrap_or(0);
        }
        let seen = self
            .witness
            .read()?
            .since(&self.at_start)
            .unwrap_or_default();
        if seen.rx_bytes < payload.rx_bytes {
            return Err(no_load(format!(
                "the generator received {} bytes, but the port's witness saw only {}",
                payload.rx_bytes, seen.rx_bytes
            )));
        }
        Ok(payload)
    }
}

impl Drop for Traffic {
    fn drop(&mut self) {
        if let Flow::Simulated(simulator, port) = &self.flow {
            // It also ends with this process.
            let _ = simulator.set_traffic(port, 0, 0, 0, 0);
        }
    }
}

fn no_load(cause: impl std::fmt::Display) -> Stop {
    Stop::blocked(
        Layer::Rig,
        format!("no load: {cause}"),
        "check the link, the route to the peer, and the port's `peer` and `load` in the rig",
    )
}

/// One end of a generator.
struct Process {
    command: Vec<String>,
    child: Child,
    started: Instant,
    log: PathBuf,
    earlier_failure: Option<String>,
}

impl Process {
    fn start(dut: &Dut, command: Vec<String>) -> Outcome<Self> {
        static STARTED: AtomicU32 = AtomicU32::new(1);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let log = dut.scratch("load")?.join(format!("generator-{number}.log"));
        let output = appending(&log)?;
        let (program, arguments) = command.split_first().ok_or_else(|| no_load("no command"))?;
        let mut process = dut.command(program);
        process.args(arguments).stdin(Stdio::null());
        let child = process.stdout(output.try_clone()?).stderr(output).spawn();
        Ok(Self {
            child: child.map_err(|error| no_load(format!("cannot start {program}: {error}")))?,
            command,
            started: Instant::now(),
            log,
            earlier_failure: None,
        })
    }

    /// Starts a failed client again, since its server may not have been listening yet.
    fn has_settled(&mut self, dut: &Dut) -> Outcome<bool> {
        if self.started.elapsed() < SETTLING {
            return Ok(false);
        }
        let Some(failure) = self.failure() else {
            return Ok(true);
        };
        *self = Self::start(dut, self.command.clone())?;
        self.earlier_failure = Some(failure);
        Ok(false)
    }

    /// Why it has ended, if it has and should not have. With `--json`, iperf3 exits 0 on an error.
    fn failure(&mut self) -> Option<String> {
        let status = self.child.try_wait().ok()??;
        let error = self
            .report()
            .and_then(|report| Some(report["error"].as_str()?.to_owned()));
        if status.success() && error.is_none() {
            return None;
        }
        let said = error.or_else(|| Some(format!("{:.300}", self.output().lines().last()?)));
        let (command, said) = (self.command.join(" "), said.unwrap_or_default());
        Some(format!("`{command}` ended with {status}: {said}"))
    }

    fn output(&self) -> String {
        log::read(&self.log).unwrap_or_default()
    }

    /// What `iperf3 --json` prints when it ends.
    fn report(&self) -> Option<serde_json::Value> {
        let output = self.output();
        serde_json::Deserializer::from_str(&output)
            .into_iter()
            .next()?
            .ok()
    }

    fn bytes_received(&self) -> Option<u64> {
        self.report()?["end"]["sum_received"]["bytes"].as_u64()
    }

    fn stop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
            let _ = wait_until(STOPPING, || Ok(self.child.try_wait()?));
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
