//! The rules that what arrived decides.

use doca_hil_ffi::DocaError;
use doca_hil_watch::event::MistakeKind;

use super::super::destinations::Kind;
use super::super::fate::{Fate, Reception};
use super::super::published::Surface;
use super::{Judging, of_the_program};
use crate::lab::Cause;
use crate::{Outcome, Stop};

impl<'a> Judging<'a> {
    fn at_kind(&self, kind: Kind) -> Vec<&'a Reception> {
        let all = self.watched.receptions.iter();
        all.filter(|it| it.destination.as_ref().is_some_and(|it| it.0 == kind))
            .collect()
    }

    /// Names the destination, and blames the program for a loss that it has caused.
    fn stop_at(&self, reception: &Reception) -> Option<Stop> {
        let ((kind, address), stop) = (
            reception.destination.as_ref()?,
            reception.fate.stop()?.clone(),
        );
        let stop = stop.during(format!("{kind} {address}"));
        if stop.cause != Cause::Broken {
            return Some(stop);
        }
        let Some(omission) = &reception.omission else {
            let suite = kind.suite();
            return Some(stop.next_step(format!(
                "a library may send after its flush has returned, so let the program wait before it ends; `doca-hil run exporter::{suite}` tests the library itself"
            )));
        };
        let (function, line) = (
            omission.place.function(),
            self.watched.calls.line(omission.place),
        );
        let message = format!("{}; {}", stop.finding.message, omission.what);
        let stop = Stop::broken(&message).reworded(format!("{line}: {message}"));
        Some(
            of_the_program(stop)
                .in_call(function)
                .showing("place", line)
                .next_step(&omission.fix),
        )
    }

    /// A failure comes before an open question, and that before what was not tested.
    fn gravest(&self, receptions: impl Iterator<Item = &'a Reception>) -> Option<Stop> {
        let stops = receptions.filter_map(|it| self.stop_at(it));
        stops.min_by_key(|stop| (stop.cause != Cause::Broken, stop.cause == Cause::Untested))
    }

    pub(super) fn reception(&mut self, kind: Kind) -> Option<Outcome> {
        let receptions = self.at_kind(kind);
        receptions.first()?;
        let has_any = receptions.iter().any(|it| it.fate.has_arrived());
        let stop = self.gravest(receptions.into_iter().filter(|it| !it.fate.has_arrived()));
        Some(
            stop.filter(|stop| stop.cause != Cause::Untested || !has_any)
                .map_or(Ok(()), Err),
        )
    }
}

pub(super) fn files_are_written(it: &mut Judging) -> Option<Outcome> {
    let outcome = it.reception(Kind::Files);
    let refusals = it
        .watched
        .calls
        .mistakes(|kind| kind == MistakeKind::Error(DocaError::INITIALIZATION.0));
    let root = it
        .watched
        .unwritable_root
        .as_ref()
        .filter(|_| outcome != Some(Ok(())));
    let Some(problem) =
        root.map(|root| format!("this user cannot write the data root {}", root.display()))
    else {
        return outcome;
    };
    // A library may accept such a root without a word.
    let stop = match refusals.first() {
        Some((refusal, _)) => it.at(
            refusal.place,
            Stop::broken(format!("{}, and {problem}", refusal.what)),
        ),
        None => of_the_program(Stop::broken(problem)),
    };
    Some(Err(stop.next_step("choose another folder with set_buf_data_root, or make this one writable; do not reach for sudo")))
}

pub(super) fn a_destination_is_enabled(it: &mut Judging) -> Option<Outcome> {
    let receptions = &it.watched.receptions;
    receptions.first()?;
    let Some(Reception {
        place,
        surface,
        fate,
        ..
    }) = receptions.iter().find(|it| it.destination.is_none())
    else {
        return Some(Ok(()));
    };
    let fix = match surface {
        Surface::Flows => {
            "before netflow_start, call netflow_set_collector_addr, netflow_set_file_write_enabled or netflow_set_ipc_enabled"
        }
        Surface::Opaque => {
            "before schema_start, call schema_set_file_write_enabled or schema_set_ipc_enabled"
        }
        Surface::Logs => {
            "set CLX_OPEN_TELEMETRY_RECEIVER to a URL that ends in /v1/logs, or call schema_set_ipc_enabled before schema_start"
        }
        Surface::Typed | Surface::Metrics => {
            "before schema_start, call schema_set_file_write_enabled or schema_set_ipc_enabled, or set PROMETHEUS_ENDPOINT"
        }
    };
    Some(Err(it.at(*place, fate.stop()?.clone().next_step(fix))))
}

pub(super) fn one_event_arrives(it: &mut Judging) -> Option<Outcome> {
    let (watched, mut stops) = (it.watched, Vec::new());
    watched.calls.has_called("_exporter_").then_some(())?;
    if watched.receptions.is_empty() {
        let stop = Stop::inconclusive(
            "the program used the exporter, and published nothing that the library accepted",
        );
        return Some(Err(stop.next_step("let it run until it has published")));
    }
    for surface in Surface::ALL {
        let receptions = watched.receptions.iter().filter(|it| it.surface == surface);
        if !receptions.clone().any(|it| it.fate.has_arrived()) {
            stops.extend(it.gravest(receptions));
        }
    }
    let stop = stops
        .into_iter()
        .min_by_key(|stop| stop.cause != Cause::Broken);
    Some(stop.map_or(Ok(()), |stop| match stop.cause {
        Cause::Untested => Err(Stop::inconclusive(stop.finding.message)
            .next_step("let the program flush as it goes, and enable a destination that can be read back; --add-files adds one for events and flows")),
        _ => Err(stop),
    }))
}

pub(super) fn every_record_arrives(it: &mut Judging) -> Option<Outcome> {
    let arrived = || {
        it.watched
            .receptions
            .iter()
            .filter(|it| it.fate.has_arrived())
    };
    arrived().next()?;
    let mut is_counted = Surface::ALL.map(|surface| !it.watched.published.has(surface));
    for reception in arrived() {
        is_counted[reception.surface as usize] |= matches!(reception.fate, Fate::Whole(_));
        if let (Fate::Whole(account) | Fate::Sampled(account), Some((kind, address))) =
            (&reception.fate, &reception.destination)
        {
            it.notes.push(format!("{kind} {address}: {account}"));
        }
    }
    let uncounted = Surface::ALL
        .into_iter()
        .find(|surface| !is_counted[*surface as usize]);
    let uncounted = uncounted
        .map(|surface| Stop::untested(format!("no destination lets the {surface} be counted")));
    Some(it.gravest(arrived()).or(uncounted).map_or(Ok(()), Err))
}
