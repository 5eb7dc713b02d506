//! Samples through idle, load and idle, between readings of each port's witness.

use std::time::{Duration, Instant};

use super::ids::{self, Id};
use super::{Config, Mode, Sampler, Stream, sample};
use crate::load::{self, Bracket, Quantity, Traffic, Witness};
use crate::reader::Phase;
use crate::rig::PciAddress;
use crate::{Dut, Outcome, Plot, PlotKind, Series, Stop, expect_that};

/// The period in milliseconds, and how much each phase is stretched. A later try suits a busier
/// machine, yet a 32-bit byte counter still cannot wrap twice in one period.
const TRIES: [(u64, u32); 4] = [(2, 1), (5, 2), (10, 8), (20, 32)];
const IDLE: Duration = Duration::from_millis(10);
const LOADED: Duration = Duration::from_millis(60);
const LONGEST_LOAD: Duration = Duration::from_secs(20);
/// No source says whether port numbers begin at 0 or at 1.
const PORT_NUMBERS: u8 = 3;
const PLOTTED_POINTS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrafficLength {
    Brief,
    /// Until a byte counter has risen by more than 2^32, if the link manages that in time.
    PastTheWrap,
}

/// A sample between two phases, with the witness of each port around it.
struct Edge {
    position: usize,
    witnessed: Vec<Bracket>,
}

/// One measurement of idle, load and idle.
pub struct Loaded {
    stream: Stream,
    /// The port under test comes first.
    ports: Vec<PciAddress>,
    edges: Vec<Edge>,
}

/// Samples `config` through traffic on the port under test, and watches the `others` too.
pub fn measure_load(
    dut: &Dut,
    config: &Config,
    others: &[PciAddress],
    length: TrafficLength,
) -> Outcome<Loaded> {
    let ports: Vec<PciAddress> = [dut.port()?]
        .into_iter()
        .chain(others.iter().copied())
        .collect();
    let witnesses = ports
        .iter()
        .map(|port| Witness::of(dut, *port))
        .collect::<Outcome<Vec<_>>>()?;
    for (period, stretch) in TRIES {
        let config = Config {
            period: Duration::from_millis(period),
            ..config.clone()
        };
        dut.extend_deadline(if length == TrafficLength::Brief {
            dut.delivery_deadline()
        } else {
            2 * LONGEST_LOAD
        });
        let loaded = sample(dut, &config, |sampler| {
            let edges = walk(dut, sampler, &witnesses, stretch, length)?;
            if sampler.stream.config.mode != Mode::OnDemand {
                sampler.stream.expect_sequence()?;
            }
            sampler.stream.expect_lawful_counters()?;
            Ok(Loaded {
                stream: sampler.take_stream(),
                ports: ports.clone(),
                edges,
            })
        })?;
        if loaded.is_sharp() {
            return Ok(loaded);
        }
    }
    Err(Stop::inconclusive(format!(
        "{config}: the harness was too late to follow the traffic, in {} tries",
        TRIES.len()
    ))
    .next_step("rerun on a less busy machine, or on a port with less traffic of its own"))
}

fn walk(
    dut: &Dut,
    sampler: &mut Sampler,
    witnesses: &[Witness],
    stretch: u32,
    length: TrafficLength,
) -> Outcome<Vec<Edge>> {
    let edge = |sampler: &mut Sampler| -> Outcome<Edge> {
        let before = witnesses
            .iter()
            .map(Witness::read)
            .collect::<Outcome<Vec<_>>>()?;
        sampler.catch_up()?;
        let around = |(witness, before): (&Witness, _)| {
            Ok(Bracket {
                before,
                after: witness.read()?,
            })
        };
        let witnessed = witnesses
            .iter()
            .zip(before)
            .map(around)
            .collect::<Outcome<_>>()?;
        Ok(Edge {
            position: sampler.stream.len().saturating_sub(1),
            witnessed,
        })
    };
    let mut edges = vec![edge(sampler)?];
    sampler.read_for(IDLE * stretch)?;
    edges.push(edge(sampler)?);

    let (at_start, traffic, started) = (witnesses[0].read()?, Traffic::start(dut)?, Instant::now());
    let has_wrapped = || -> Outcome<bool> {
        let moved = witnesses[0].read()?.since(&at_start).unwrap_or_default();
        Ok(moved.rx_bytes.min(moved.tx_bytes) > 1 << 32)
    };
    sampler.read_for(LOADED * stretch)?;
    while length == TrafficLength::PastTheWrap
        && started.elapsed() < LONGEST_LOAD
        && !has_wrapped()?
    {
        sampler.read_for(LOADED)?;
    }
    traffic.stop()?;

    edges.push(edge(sampler)?);
    sampler.read_for(IDLE * stretch)?;
    edges.push(edge(sampler)?);
    Ok(edges)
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

impl Loaded {
    fn is_sharp(&self) -> bool {
        let is_tight = |pair: &[Edge]| {
            pair[0]
                .witnessed
                .iter()
                .zip(&pair[1].witnessed)
                .all(|(start, end)| load::is_tight(start, end))
        };
        !self.stream.has_gap()
            && !self.stream.may_hide_a_wrap()
            && self.edges.windows(2).all(is_tight)
    }

    /// How far the sum of `ids` rose in a phase; `None` unless all of them were sampled.
    pub fn moved(&self, ids: &[Id], phase: Phase) -> Option<u64> {
        let [from, to] = [0, 1].map(|side| self.edges[phase as usize + side].position);
        ids.iter().try_fold(0_u64, |sum, id| {
            Some(sum.saturating_add(self.stream.moved(*id, from, to)?))
        })
    }

    fn brackets(&self, port: usize, phase: Phase) -> [&Bracket; 2] {
        [0, 1].map(|side| &self.edges[phase as usize + side].witnessed[port])
    }

    fn follows(&self, ids: &[Id], port: usize, quantity: Quantity) -> bool {
        let [start, end] = self.brackets(port, Phase::Loaded);
        self.moved(ids, Phase::Loaded)
            .is_some_and(|counted| load::follows(quantity, counted, start, end))
    }

    /// The port numbers that were sampled, those most like `port` first.
    fn numbers_like(&self, port: usize) -> Vec<u8> {
        let ids_of =
            |number| Quantity::ALL.map(|quantity| (quantity, [Id::traffic(quantity, number)]));
        let likeness = |number: &u8| {
            let following = ids_of(*number)
                .iter()
                .filter(|(quantity, id)| self.follows(id, port, *quantity))
                .count();
            let moving = ids_of(*number)
                .iter()
                .filter_map(|(_, id)| self.moved(id, Phase::Loaded))
                .max();
            // Where none follows, the busiest is the best guess at the loaded port.
            std::cmp::Reverse((
                following,
                moving.filter(|_| following < Quantity::ALL.len()),
            ))
        };
        let is_sampled = |number: &u8| {
            ids_of(*number)
                .iter()
                .any(|(_, id)| self.moved(id, Phase::Loaded).is_some())
        };
        let mut numbers: Vec<u8> = (0..PORT_NUMBERS).filter(is_sampled).collect();
        numbers.sort_by_key(likeness);
        numbers
    }

    /// The number that the port under test has in a data ID, as its traffic shows.
    pub fn port_number(&self) -> u8 {
        self.numbers_like(0).first().copied().unwrap_or_default()
    }

    /// Expects the four traffic counters of the port under test to follow its witness.
    pub fn expect_port_follows(&self, dut: &Dut) -> Outcome {
        self.expect_number_follows(dut, self.port_number(), 0)
    }

    /// Expects each other port to have a number of its own, whose counters follow that port.
    pub fn expect_other_ports_apart(&self, dut: &Dut) -> Outcome {
        let own = self.port_number();
        (1..self.ports.len()).try_for_each(|port| {
            match self
                .numbers_like(port)
                .into_iter()
                .find(|number| *number != own)
            {
                Some(number) => self.expect_number_follows(dut, number, port),
                None => Err(Stop::unsupported(
                    "the device offers the traffic counters of one port only",
                )),
            }
        })
    }

    fn expect_number_follows(&self, dut: &Dut, number: u8, port: usize) -> Outcome {
        Quantity::ALL.into_iter().try_for_each(|quantity| {
            let id = Id::traffic(quantity, number);
            self.expect_sum(
                dut,
                &format!("{id} for {}", self.ports[port]),
                &[id],
                port,
                quantity,
            )
        })
    }

    /// Expects the sum of `ids` to follow the witness of the port under test.
    pub fn expect_sum_follows(
        &self,
        dut: &Dut,
        label: &str,
        ids: &[Id],
        quantity: Quantity,
    ) -> Outcome {
        self.expect_sum(dut, label, ids, 0, quantity)
    }

    fn expect_sum(
        &self,
        dut: &Dut,
        label: &str,
        ids: &[Id],
        port: usize,
        quantity: Quantity,
    ) -> Outcome {
        for phase in [Phase::Loaded, Phase::Before, Phase::After] {
            let Some(counted) = self.moved(ids, phase) else {
                break;
            };
            let [start, end] = self.brackets(port, phase);
            let label = format!("{}, {}: {label}", self.stream.config, phase.label());
            load::expect_follows(dut, &label, quantity, counted, start, end)?;
        }
        if port == 0 && self.moved(ids, Phase::Loaded).unwrap_or(0) == 0 {
            dut.unexercised(label);
        }
        Ok(())
    }

    /// Expects that a counter of rare events did not count the traffic itself.
    pub fn expect_unlike_traffic(&self, dut: &Dut, id: Id) -> Outcome {
        let counted = self.moved(&[id], Phase::Loaded).unwrap_or(0);
        let [start, end] = self.brackets(0, Phase::Loaded);
        // Where a direction carried nothing, a counter that stands still follows it too.
        let mimics = |quantity: &Quantity| {
            self.follows(&[id], 0, *quantity) && !load::follows(*quantity, counted / 2, start, end)
        };
        let mimicked = Quantity::ALL.iter().find(|quantity| mimics(quantity));
        if counted == 0 {
            dut.unexercised(id);
        }
        expect_that(mimicked.is_none(), || {
            let quantity = mimicked.map(|quantity| quantity.name()).unwrap_or_default();
            Stop::broken(format!("{id} counts the port's {quantity}"))
                .values("far fewer events than that", counted)
        })
    }

    /// Whether each byte counter of the port under test rose by more than 2^32.
    pub fn passed_the_wrap(&self) -> bool {
        let moved =
            |quantity| self.moved(&[Id::traffic(quantity, self.port_number())], Phase::Loaded);
        moved(Quantity::RxBytes).min(moved(Quantity::TxBytes)) > Some(1 << 32)
    }

    /// Plots the bytes of the port under test over time.
    pub fn plot(&self, dut: &Dut) {
        let (stream, number) = (&self.stream, self.port_number());
        let series = [Quantity::RxBytes, Quantity::TxBytes].map(|quantity| {
            let point = |position: usize| {
                let time = stream.between(&stream.taken[0], &stream.taken[position]);
                Some((
                    time.as_secs_f64() * 1e3,
                    stream.moved(Id::traffic(quantity, number), 0, position)? as f64 / 1e6,
                ))
            };
            let positions = (0..stream.len()).step_by(stream.len() / PLOTTED_POINTS + 1);
            Series {
                name: quantity.to_string(),
                points: positions.filter_map(point).collect(),
            }
        });
        dut.plot(Plot {
            title: format!("Idle, load and idle in {}", stream.config),
            kind: PlotKind::Line,
            x_label: "milliseconds".into(),
            y_label: "megabytes".into(),
            series: series.into(),
        });
    }
}
