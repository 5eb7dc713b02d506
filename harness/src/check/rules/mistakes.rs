//! The rules that the calls alone decide.

use std::collections::BTreeMap;

use doca_hil_ffi::DocaError;
use doca_hil_watch::event::{Mistake, MistakeKind};
use doca_hil_watch::{is_read, reader_call};

use super::super::published::Surface;
use super::super::schema;
use super::Judging;
use crate::lab::Cause;
use crate::{Outcome, Stop};

const MOST_LISTED: usize = 8;

impl Judging<'_> {
    /// For a rule that applies once a function with `part` in its name is called.
    pub(super) fn none_of(&mut self, kind: MistakeKind, part: &str) -> Option<Outcome> {
        let calls = &self.watched.calls;
        calls
            .has_called(part)
            .then(|| self.first_of(calls.mistakes(|it| it == kind)))
    }

    pub(super) fn for_readers(&mut self, kind: MistakeKind) -> Option<Outcome> {
        let creates = |(function, _): &(&str, _)| {
            reader_call(function).is_some_and(|it| it.1.ends_with("create"))
        };
        self.watched
            .calls
            .returned
            .iter()
            .any(creates)
            .then(|| self.none_of(kind, "doca_"))?
    }

    fn first_of(&self, mistakes: Vec<&(Mistake, u64)>) -> Outcome {
        let Some(((first, times), others)) = mistakes
            .split_first()
            .map(|(first, others)| (*first, others))
        else {
            return Ok(());
        };
        let function = first.place.function();
        let mut stop = self.at(first.place, Stop::broken(&first.what).next_step(fix(first)));
        if let MistakeKind::Error(code) = first.kind {
            stop = match Stop::obstacle(function, DocaError(code)) {
                Some(obstacle) => obstacle.showing("place", self.watched.calls.line(first.place)),
                None => stop.values("DOCA_SUCCESS", DocaError(code)),
            };
        }
        if *times > 1 {
            stop = stop.showing("times", times);
        }
        Err(others.iter().take(MOST_LISTED).fold(stop, |stop, (it, _)| {
            stop.showing(
                "also",
                format!(
                    "{}: {} {}",
                    self.watched.calls.line(it.place),
                    it.place.function(),
                    it.what
                ),
            )
        }))
    }
}

fn fix(mistake: &Mistake) -> &'static str {
    let function = mistake.place.function();
    match mistake.kind {
        MistakeKind::Order | MistakeKind::GuideOrder => match reader_call(function) {
            Some(("diag", _)) => {
                "keep this order: create, setters, apply_config, apply_counters_list_by_id, start, queries, stop, destroy"
            }
            Some(_) => "keep this order: create, setters, start, reads, stop, destroy",
            None if function.contains("_netflow_") => {
                "keep this order: netflow_init, setters, netflow_start, sends, netflow_flush, netflow_destroy"
            }
            None => {
                "keep this order: schema_init, setters and types, schema_start, source_create, id and tag, source_start, contexts, reports, flush, and the destroys in reverse"
            }
        },
        MistakeKind::Error(code) => match DocaError(code) {
            DocaError::INITIALIZATION => {
                "check that this user can write the data root, and that the endpoint's port is free; do not reach for sudo"
            }
            DocaError::INVALID_VALUE if function.ends_with("_source_start") => {
                "give the source an id and a tag before its start"
            }
            DocaError::INVALID_VALUE if function.ends_with("_schema_add_type") => {
                "give each type and field a name of its own, and each field a DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_*"
            }
            DocaError::INVALID_VALUE => {
                "correct the call's arguments, which its page in the API reference describes"
            }
            DocaError::NO_MEMORY if function.contains("_report") => {
                "make the record smaller, or the buffer larger with schema_set_buf_size"
            }
            DocaError::NOT_SUPPORTED => {
                "ask the capability queries what this card can do, and keep within that"
            }
            _ => {
                "handle the error; `doca-hil explain` says what its code means, and `doca-hil doctor` whether the lab is in the way"
            }
        },
        MistakeKind::Concurrent => {
            "hold a lock of your own around these calls, or give each thread a source of its own"
        }
        MistakeKind::CounterFalls => {
            "pass a change to metrics_add_counter_increment, and a value that can fall to metrics_add_gauge"
        }
        MistakeKind::HistogramNotFlushed => {
            "call doca_telemetry_exporter_metrics_histogram_flush for each histogram, and then metrics_flush"
        }
        MistakeKind::ShortSend => {
            "compare the last argument's value with the number of flows, and send the rest again"
        }
        MistakeKind::Forced => {
            "pass 0 for force_ownership, and on DOCA_ERROR_IN_USE ask the owner to let go"
        }
        MistakeKind::TightLoop => {
            "sleep for the sample window before a retry, and give up after two"
        }
        MistakeKind::CapabilityNotAsked => {
            "call the domain's cap_*is_supported function first, and take DOCA_ERROR_NOT_SUPPORTED as its answer"
        }
        MistakeKind::NotReleased => "call the domain's stop and destroy before the program ends",
    }
}

pub(super) fn calls_succeed(it: &mut Judging) -> Option<Outcome> {
    let calls = &it.watched.calls;
    let errors = calls.mistakes(|kind| matches!(kind, MistakeKind::Error(_)));
    calls.has_called("doca_").then(|| it.first_of(errors))
}

pub(super) fn records_match_the_schema(it: &mut Judging) -> Option<Outcome> {
    let mut types = Vec::from_iter(it.watched.published.types.values());
    types.sort_by_key(|it| &it.declared.name);
    let mut outcomes = Vec::new();
    for of_type in types {
        it.notes.push(schema::table(of_type));
        let judged = schema::judge(of_type, &it.watched.calls);
        let judged = judged.map_err(|stop| it.at(of_type.place.unwrap_or_default(), stop));
        outcomes.push(judged.map(|known| it.notes.push(known)));
    }
    let gravity = |outcome: &Outcome| match outcome.as_ref().map_err(|stop| stop.cause) {
        Err(Cause::Broken) => 0,
        Err(Cause::Inconclusive) => 1,
        Err(_) => 2,
        Ok(()) => 3,
    };
    outcomes.sort_by_key(gravity);
    it.notes.extend(
        outcomes
            .iter()
            .skip(1)
            .filter_map(|it| Some(it.as_ref().err()?.finding.message.clone())),
    );
    outcomes.into_iter().next()
}

pub(super) fn records_are_flushed(it: &mut Judging) -> Option<Outcome> {
    let published = &it.watched.published;
    Surface::ALL
        .into_iter()
        .find(|surface| published.has(*surface))?;
    let mut left = Surface::ALL.into_iter().flat_map(|surface| {
        published.sources.values().filter_map(move |source| {
            let buffer = source.buffer(surface);
            let at_the_end = (buffer.unflushed() > 0 && !source.is_cut_short)
                .then_some((buffer.place, buffer.unflushed()));
            Some((surface, at_the_end.or(buffer.left_to_destroy)?))
        })
    });
    Some(left.next().map_or(Ok(()), |(surface, (place, count))| {
        let stop = Stop::broken(format!(
            "published {surface} that no {} followed",
            surface.flush()
        ));
        let fix = format!(
            "call doca_telemetry_exporter_{} before the teardown",
            surface.flush()
        );
        Err(it.at(place, stop.next_step(fix).extent(count as f64, surface)))
    }))
}

pub(super) fn one_read_succeeds(it: &mut Judging) -> Option<Outcome> {
    let mut domains = BTreeMap::<&str, Vec<(&str, DocaError)>>::new();
    for &(function, code) in it.watched.calls.returned.iter().filter(|it| is_read(it.0)) {
        domains
            .entry(reader_call(function)?.0)
            .or_default()
            .push((function, code));
    }
    domains.first_key_value()?;
    let unread = domains
        .values()
        .find(|results| !results.iter().any(|it| it.1.has_output()));
    Some(
        unread
            .and_then(|it| it.first())
            .map_or(Ok(()), |(function, code)| {
                let stop = Stop::inconclusive(format!(
                    "{function} returned {code}, and no read of its domain succeeded"
                ));
                Err(stop.in_call(function).next_step(format!(
                    "`doca-hil explain {code}` says what the card means by that"
                )))
            }),
    )
}
