//! What must hold of the counters through idle, load and idle.

use super::ids::{Id, PORT_NUMBERS, PRIORITIES};
use super::{Format, Mode, Setting, Stream};
use crate::lab::reproducer::Counter;
use crate::lab::rig::PciAddress;
use crate::lab::worker::count_check;
use crate::steps::load;
use crate::steps::load::{Bracket, Quantity};
use crate::steps::reader::Phase;
use crate::{Dut, Outcome, Plot, PlotKind, Series, Stop, expect_that};

const PLOTTED_POINTS: usize = 100;

/// A sample between two phases, with the witness of each port around it.
pub(super) struct Edge {
    pub position: usize,
    pub witnessed: Vec<Bracket>,
}

/// One measurement of idle, load and idle.
pub struct Loaded {
    pub(super) stream: Stream,
    /// The port under test comes first.
    pub(super) ports: Vec<PciAddress>,
    pub(super) edges: Vec<Edge>,
    /// Each edge left the counters time for a rare update.
    pub(super) is_patient: bool,
}

impl Loaded {
    /// What keeps this measurement from being judged, and the remedy.
    pub(super) fn blur(&self) -> Option<(String, &'static str)> {
        let late = || {
            (
                "the harness was too late to follow the traffic".into(),
                "rerun on a less busy machine",
            )
        };
        if self.stream.has_gap() || self.stream.may_hide_a_wrap() {
            return Some(late());
        }
        let mut windows =
            (0..self.ports.len()).flat_map(|port| Phase::ALL.map(|phase| (port, phase)));
        let (port, phase) = windows.find(|&(port, phase)| {
            let [start, end] = self.brackets(port, phase);
            !self.may_be_vague(port, phase) && !load::is_tight(start, end)
        })?;
        if (port, phase) == (0, Phase::Loaded) {
            return Some(late());
        }
        let [start, end] = self.brackets(port, phase);
        let moved = end.after.since(&start.before).unwrap_or_default();
        let moved = load::amount(
            Quantity::RxBytes,
            moved.rx_bytes.saturating_add(moved.tx_bytes),
        );
        let which = if port == 0 {
            "port"
        } else {
            "the neighbouring port"
        };
        let reason = format!(
            "{which} {} is busy: it carried {moved} that the harness had not sent",
            self.ports[port]
        );
        Some((reason, "rerun when that port is quiet"))
    }

    /// A patient edge, or one within a cycle that cannot be read yet, outlasts an idle phase, so any
    /// stray traffic blurs that phase. Its count then only has to lie within what the witness saw.
    fn may_be_vague(&self, port: usize, phase: Phase) -> bool {
        let has_long_edges = self.is_patient || self.stream.config.mode == Mode::Single;
        has_long_edges && (port != 0 || phase != Phase::Loaded)
    }

    /// Each sampled quantity, once for each watched port that no number's counters follow throughout.
    ///
    /// A rare update may fall just right for the loaded port, and still put another's late.
    pub(super) fn strays(&self) -> Vec<Quantity> {
        let of_port = |port| self.strays_of(port);
        (0..self.ports.len()).flat_map(of_port).collect()
    }

    fn strays_of(&self, port: usize) -> Vec<Quantity> {
        let is_stray = |quantity: &Quantity| {
            let of_number = |number| {
                let priorities =
                    (0..PRIORITIES).map(|it| Id::priority_traffic(*quantity, number, it));
                [vec![Id::traffic(*quantity, number)], priorities.collect()]
            };
            let mut sums: Vec<Vec<Id>> = (0..PORT_NUMBERS).flat_map(of_number).collect();
            sums.retain(|ids| self.moved(ids, Phase::Loaded).is_some());
            let follows = |ids: &Vec<Id>| {
                let mut phases = Phase::ALL.into_iter();
                phases.all(|phase| self.follows_in(phase, ids, port, *quantity))
            };
            !sums.is_empty() && !sums.iter().any(follows)
        };
        Quantity::ALL.into_iter().filter(is_stray).collect()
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
        self.follows_in(Phase::Loaded, ids, port, quantity)
    }

    fn follows_in(&self, phase: Phase, ids: &[Id], port: usize, quantity: Quantity) -> bool {
        let [start, end] = self.brackets(port, phase);
        let Some(counted) = self.moved(ids, phase) else {
            return false;
        };
        // A 32-bit byte counter can wrap several times between two rare updates.
        let unseen_wraps = match end.after.since(&start.before) {
            Some(most) if self.is_patient && self.stream.value_bits == 32 => most[quantity] >> 32,
            _ => 0,
        };
        (0..=unseen_wraps)
            .any(|wraps| load::follows(quantity, counted.saturating_add(wraps << 32), start, end))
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
            // `expect_follows` allows for neither a vague phase nor an unseen wrap.
            let needs_leeway = self.is_patient || self.may_be_vague(port, phase);
            if needs_leeway && self.follows_in(phase, ids, port, quantity) {
                count_check();
                dut.note(format!("{label} moved by {counted}, as the witness allows"));
            } else {
                let again = self
                    .counter(ids)
                    .filter(|_| (port, phase) == (0, Phase::Loaded));
                let of = (Some(self.ports[port]), again);
                load::expect_port_follows(dut, of, &label, quantity, counted, [start, end])
                    .map_err(|stop| self.unless_only_late(stop, ids, port, quantity))?;
            }
        }
        if port == 0 && self.moved(ids, Phase::Loaded).unwrap_or(0) == 0 {
            dut.unexercised(label);
        }
        Ok(())
    }

    /// How a program reads this counter again, if it is a single one that keeps its whole count.
    fn counter(&self, ids: &[Id]) -> Option<Counter> {
        let (config, &[id]) = (&self.stream.config, ids) else {
            return None;
        };
        let is_whole =
            config.format != Format::Narrow && !config.clear && config.mode != Mode::Single;
        let settings = [
            Setting::Format,
            Setting::Mode,
            Setting::Clock,
            Setting::Period,
            Setting::LogSamples,
        ];
        Some(Counter::Diag {
            settings: settings.map(|it| config.value_of(it)),
            ids: config.id_numbers(),
            index: config
                .ids
                .iter()
                .position(|it| *it == id)
                .filter(|_| is_whole)?,
        })
    }

    /// A counter that has it all in the end, only in the wrong phase, was sampled late.
    fn unless_only_late(&self, stop: Stop, ids: &[Id], port: usize, quantity: Quantity) -> Stop {
        let total = Phase::ALL
            .iter()
            .filter_map(|phase| self.moved(ids, *phase));
        let ([start, _], [_, end]) = (
            self.brackets(port, Phase::Before),
            self.brackets(port, Phase::After),
        );
        let total = total.fold(0, u64::saturating_add);
        match stop.blames_product() && total > 0 && load::follows(quantity, total, start, end) {
            true => stop
                .titled("samples are stale")
                .demanding(None)
                .showing("later", "a later sample has the rest"),
            false => stop,
        }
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
