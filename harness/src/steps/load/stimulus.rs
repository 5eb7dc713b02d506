//! Runs the rig's stimuli, each within its deadline, and undoes them afterwards.
//!
//! Nobody knows how many events one causes. A case counts them with another tool, or only expects some.

use std::time::Duration;

use super::commands::Flow;
use super::{Stimulus, Traffic};
use crate::case::pause;
use crate::lab::guarded::Guarded;
use crate::lab::outside::Place;
use crate::lab::rig::Generator;
use crate::lab::rig::stimulus::{Method, Recipe};
use crate::{Armed, Dut, Lab, Layer, Need, Outcome, Stop, helper, wait_until};

/// The case is left out unless the lab can start a DPA process that works.
pub const DPA_WORK: Need = Need::Provided(|lab| Stimulus::DpaWork.method(lab).map(drop));
/// The case is left out unless the lab can make a congestion control algorithm act.
pub const CONGESTION: Need = Need::Provided(|lab| Stimulus::Congestion.method(lab).map(drop));
/// The case is left out unless the lab can make the port retransmit.
pub const RETRANSMISSIONS: Need =
    Need::Provided(|lab| Stimulus::Retransmissions.method(lab).map(drop));
/// The case is left out unless the lab can cause errors on the card's PCIe link.
pub const PCIE_ERRORS: Need = Need::Provided(|lab| Stimulus::PcieErrors.method(lab).map(drop));

/// How long load is left to act, where no command decides that.
const LOAD_HOLD: Duration = Duration::from_millis(500);
/// A DPA program may start an execution only once a second.
const DPA_HOLD: Duration = Duration::from_secs(2);

impl Stimulus {
    /// How the lab provokes it, or else why this run cannot.
    fn method(self, lab: &Lab) -> Result<Method, String> {
        let none = || {
            let key = self.name();
            format!(
                "this lab has no way to provoke the events that it counts: the rig has no `stimuli.{key}`"
            )
        };
        let mut outside = lab.outside().ok_or_else(none)?;
        let has_rdma = (outside.load).is_some_and(|load| load.generator == Generator::IbWriteBw);
        if let Some(method) = outside.stimuli.remove(&self) {
            return match method.harmless {
                true => Ok(method),
                false => lab.allows_disturbance().map(|()| method),
            };
        }
        match outside.simulated_stimuli.remove(&self) {
            Some(method) if method.harmless => Ok(method),
            Some(method) => lab.allows_destruction().map(|()| method),
            // The algorithm acts on all RDMA traffic, if only to measure round trips.
            None if self == Self::Congestion && has_rdma => Ok(Method {
                with_load: true,
                ..Method::default()
            }),
            None => Err(none()),
        }
    }

    /// Whether the lab has it, and this run may use it.
    pub fn is_offered(self, dut: &Dut) -> bool {
        self.method(&dut.lab()).is_ok()
    }

    /// Runs it to its end, or for its `hold_seconds`, and undoes it.
    pub fn provoke(self, dut: &Dut) -> Outcome {
        let mut provocation = self.start(dut)?;
        provocation.run_its_course()?;
        provocation.finish()
    }

    /// Starts it, for a case that measures meanwhile.
    pub fn start(self, dut: &Dut) -> Outcome<Provocation<'_>> {
        let method = self.method(&dut.lab()).map_err(|it| self.failed(it))?;
        dut.extend_deadline(2 * method.deadline());
        let armed = method
            .has_undo()
            .then(|| dut.record_undo(&UNDO_STIMULUS, self.name()));
        let armed = armed.transpose()?;
        let traffic = match method.recipe {
            Some(Recipe::SilentPeer) => {
                let flow = Flow::trickle(&dut.lab(), Traffic::is_flowing())
                    .ok_or_else(|| self.failed("no peer"))?;
                Some(Traffic::of(dut, flow)?)
            }
            None if method.with_load && !Traffic::is_flowing() => Some(Traffic::start(dut)?),
            None => None,
        };
        // A DPA process stays for the whole case.
        let lifetime = match self {
            Self::DpaWork => method.deadline() + 2 * dut.options().case_timeout(),
            _ => 2 * method.deadline(),
        };
        let commands = [
            (Place::Peer, &method.peer_command),
            (Place::Here, &method.command),
        ];
        Ok(Provocation {
            commands: self.start_commands(dut, commands, lifetime)?,
            dut,
            stimulus: self,
            method,
            traffic,
            armed,
        })
    }

    fn start_commands(
        self,
        dut: &Dut,
        commands: [(Place, &Vec<String>); 2],
        lifetime: Duration,
    ) -> Outcome<Vec<Guarded>> {
        let folder = dut.outside()?.folder;
        let given = commands.into_iter().filter(|(_, words)| !words.is_empty());
        let start = |(place, words): (Place, &Vec<String>)| {
            let words = words.iter().map(|word| dut.filled_in(word));
            let errand = place.runs(words.collect::<Outcome<Vec<_>>>()?);
            let started = dut.start_guarded(&errand, lifetime.as_secs(), folder.as_deref())?;
            started.map_err(|cause| self.failed(cause))
        };
        given.map(start).collect()
    }

    /// Whether all have ended well within `limit`.
    fn ended(self, commands: &mut [Guarded], limit: Duration) -> Outcome<bool> {
        let ended = wait_until(limit, || {
            let have_ended = commands.iter_mut().all(|it| it.status().is_some());
            match commands.iter_mut().find_map(Guarded::failure) {
                Some(failure) => Err(self.failed(failure)),
                None => Ok(have_ended.then_some(())),
            }
        });
        Ok(ended?.is_some())
    }

    fn await_end(self, commands: &mut [Guarded], deadline: Duration) -> Outcome {
        if self.ended(commands, deadline)? {
            return Ok(());
        }
        let names = Vec::from_iter(commands.iter().map(Guarded::name));
        let late = format!("`{}` did not end within {deadline:?}", names.join("` or `"));
        Err(self.failed(late))
    }

    fn undo(self, dut: &Dut, method: &Method) -> Outcome {
        dut.extend_deadline(method.deadline());
        let commands = [
            (Place::Here, &method.undo),
            (Place::Peer, &method.peer_undo),
        ];
        let mut commands = self.start_commands(dut, commands, 2 * method.deadline())?;
        // One that fails must not cut the other short.
        let ends = commands
            .chunks_mut(1)
            .map(|it| self.await_end(it, method.deadline()));
        Vec::from_iter(ends).into_iter().collect()
    }

    /// The lab's fault, and never the library's.
    pub fn failed(self, cause: impl std::fmt::Display) -> Stop {
        let key = self.name();
        Stop::blocked(
            Layer::Rig,
            format!("the stimulus `{key}` failed: {cause}"),
            format!(
                "try the port's `stimuli.{key}` by hand; its output is under load/ in the evidence"
            ),
        )
    }
}

/// A stimulus that is running. Dropping it stops its commands, and the supervisor then undoes it.
pub struct Provocation<'a> {
    dut: &'a Dut,
    stimulus: Stimulus,
    method: Method,
    commands: Vec<Guarded>,
    traffic: Option<Traffic>,
    armed: Option<Armed>,
}

impl Provocation<'_> {
    pub(crate) fn deadline(&self) -> Duration {
        self.method.deadline()
    }

    /// How long a DPA process needs to do some work.
    pub(crate) fn dpa_hold(&self) -> Duration {
        self.method.hold().unwrap_or(DPA_HOLD)
    }

    /// Whether its commands have ended. If one has failed, so has the stimulus.
    pub(crate) fn has_ended(&mut self) -> Outcome<bool> {
        self.stimulus.ended(&mut self.commands, Duration::ZERO)
    }

    fn run_its_course(&mut self) -> Outcome {
        let (hold, deadline) = (self.method.hold(), self.method.deadline());
        if self.method.recipe == Some(Recipe::SilentPeer) {
            let traffic = self.traffic.take();
            return traffic.map_or(Ok(()), |traffic| traffic.silence_the_peer(deadline));
        }
        match hold {
            Some(hold) => pause(hold),
            None => {
                self.stimulus.await_end(&mut self.commands, deadline)?;
                pause(LOAD_HOLD * u32::from(self.method.with_load))
            }
        }
    }

    /// Stops it and undoes it.
    pub fn finish(mut self) -> Outcome {
        self.has_ended()?;
        self.commands.clear();
        // It may have disturbed the load, which is its purpose.
        drop(self.traffic.take());
        let Some(armed) = self.armed.take() else {
            return Ok(());
        };
        self.stimulus.undo(self.dut, &self.method)?;
        armed.undone()
    }
}

helper!(UNDO_STIMULUS = undo_stimulus);

/// Anybody can write a card's record, so it holds only the name, and the commands come from this run's rig.
fn undo_stimulus(dut: &Dut, name: &str) -> Outcome<String> {
    let mut stimuli = dut.outside()?.stimuli.into_iter();
    let (stimulus, method) = stimuli
        .find(|(stimulus, method)| stimulus.name() == name && method.has_undo())
        .ok_or_else(|| Stop::inconclusive(format!("this run's rig cannot undo `{name}`")))?;
    stimulus.undo(dut, &method).map(|()| String::new())
}
