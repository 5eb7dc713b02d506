//! Samples through idle, load and idle, between readings of each port's witness.

use std::time::{Duration, Instant};

use super::ids::{self, Id, PORT_NUMBERS};
use super::loaded::{Edge, Loaded};
use super::stream::REFRESH;
use super::{Config, Mode, Sampler, sample};
use crate::lab::rig::PciAddress;
use crate::steps::load::{Bracket, Quantity, Witness};
use crate::steps::reader::phase::{Phase, Watcher, idle_load_idle};
use crate::{Dut, Outcome, Stop};

/// The period in milliseconds, and how much each phase is stretched. A later try suits a busier
/// machine, yet a 32-bit byte counter still cannot wrap twice in one period.
const TRIES: [(u64, u32); 4] = [(2, 1), (5, 2), (10, 8), (20, 32)];
const IDLE: Duration = Duration::from_millis(10);
const LOADED: Duration = Duration::from_millis(60);
const LONGEST_LOAD: Duration = Duration::from_secs(20);
const EDGES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrafficLength {
    Brief,
    /// Until a byte counter has risen by more than 2^32, if the link manages that in time.
    PastTheWrap,
}

struct Measurement<'a> {
    dut: &'a Dut,
    config: &'a Config,
    ports: &'a [PciAddress],
    witnesses: &'a [Witness],
    length: TrafficLength,
    /// How long each edge leaves the counters to catch up with the witness.
    lag: Duration,
}

/// Samples `config` through traffic on the port under test, and watches the `others` too.
///
/// Counters that do not follow at once may just be updated rarely, so they get a second, patient measurement.
pub fn measure_load(
    dut: &Dut,
    config: &Config,
    others: &[PciAddress],
    length: TrafficLength,
) -> Outcome<Loaded> {
    let ports = &[&[dut.port()?], others].concat();
    let witnesses = &ports
        .iter()
        .map(|port| Witness::of(dut, *port))
        .collect::<Outcome<Vec<_>>>()?;
    let measure = |lag| {
        let measurement = Measurement {
            dut,
            config,
            ports,
            witnesses,
            length,
            lag,
        };
        measurement.take()
    };
    let prompt = measure(Duration::ZERO)?;
    if prompt.strays().is_empty() {
        return Ok(prompt);
    }
    dut.note(format!(
        "{config}: the counters did not follow at once, so each edge got {REFRESH:?} more"
    ));
    let patient = measure(REFRESH)?;
    // Packet counters show whether waiting helped, since they cannot wrap unseen.
    let stray_packets = |it: &Loaded| it.strays().iter().filter(|it| !it.is_bytes()).count();
    let has_helped =
        patient.strays().is_empty() || stray_packets(&patient) < stray_packets(&prompt);
    Ok(if has_helped { patient } else { prompt })
}

impl Measurement<'_> {
    fn take(&self) -> Outcome<Loaded> {
        let Self { dut, config, .. } = *self;
        let mut blur = (
            "its single cycle is too short to follow the traffic".into(),
            "rerun on a card with a larger ring",
        );
        for (period, stretch) in TRIES {
            let config = Config {
                period: Duration::from_millis(period),
                ..config.clone()
            };
            let mut needed = EDGES * self.lag;
            if config.mode == Mode::Single {
                let cycle = config.period.mul_f64(config.capacity() as f64);
                if cycle < needed {
                    continue;
                }
                needed = cycle;
            }
            dut.extend_deadline(match self.length {
                TrafficLength::Brief => needed + dut.delivery_deadline(),
                TrafficLength::PastTheWrap => needed + 2 * LONGEST_LOAD,
            });
            let loaded = sample(dut, &config, |sampler| self.follow(sampler, stretch))?;
            match loaded.blur() {
                None => return Ok(loaded),
                Some(found) => blur = found,
            }
        }
        let (reason, remedy) = blur;
        Err(
            Stop::inconclusive(format!("{config}: {reason}, in {} tries", TRIES.len()))
                .next_step(remedy),
        )
    }

    fn follow(&self, sampler: &mut Sampler, stretch: u32) -> Outcome<Loaded> {
        let mut sampling = Sampling {
            measurement: self,
            sampler,
            stretch,
        };
        let edges = idle_load_idle(self.dut, &mut sampling)?;
        if let (Mode::Single, Some(last)) = (sampler.stream.config.mode, edges.last()) {
            sampler.expect_samples(last.position + 1)?;
        }
        if sampler.stream.config.mode != Mode::OnDemand {
            sampler.stream.expect_sequence()?;
        }
        sampler.stream.expect_lawful_counters()?;
        Ok(Loaded {
            stream: sampler.take_stream(),
            ports: self.ports.to_vec(),
            edges,
            is_patient: !self.lag.is_zero(),
        })
    }
}

/// One sampler through the phases.
struct Sampling<'a, 's> {
    measurement: &'a Measurement<'a>,
    sampler: &'a mut Sampler<'s>,
    stretch: u32,
}

impl Watcher for Sampling<'_, '_> {
    type Edge = Edge;

    fn edge(&mut self) -> Outcome<Edge> {
        let Measurement { witnesses, lag, .. } = *self.measurement;
        let read = || -> Outcome<Vec<_>> { witnesses.iter().map(Witness::read).collect() };
        let before = read()?;
        if !lag.is_zero() {
            self.sampler.read_for(lag)?;
        }
        let position = self.sampler.mark()?;
        let around = before.into_iter().zip(read()?);
        let witnessed = around.map(|(before, after)| Bracket { before, after });
        Ok(Edge {
            position,
            witnessed: witnessed.collect(),
        })
    }

    fn watch(&mut self, phase: Phase) -> Outcome {
        if phase != Phase::Loaded {
            return self.sampler.read_for(IDLE * self.stretch);
        }
        let witness = &self.measurement.witnesses[0];
        let (at_start, started) = (witness.read()?, Instant::now());
        let has_wrapped = || -> Outcome<bool> {
            let moved = witness.read()?.since(&at_start).unwrap_or_default();
            Ok(moved.rx_bytes.min(moved.tx_bytes) > 1 << 32)
        };
        self.sampler.read_for(LOADED * self.stretch)?;
        while self.measurement.length == TrafficLength::PastTheWrap
            && started.elapsed() < LONGEST_LOAD
            && !has_wrapped()?
        {
            self.sampler.read_for(LOADED)?;
        }
        Ok(())
    }
}

impl Config {
    /// With the traffic counters of each port number that the device offers.
    pub fn with_traffic_ids(self, dut: &Dut) -> Outcome<Self> {
        let of_port = |number| Quantity::ALL.map(|quantity| Id::traffic(quantity, number));
        match ids::offered(dut, &self, (0..PORT_NUMBERS).flat_map(of_port))? {
            ids if ids.is_empty() => Err(Stop::unsupported(
                "the device offers no data ID for a port's traffic",
            )),
            ids => Ok(Self { ids, ..self }),
        }
    }
}
