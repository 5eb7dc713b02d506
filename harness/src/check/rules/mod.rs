//! The rules that a program is held to, in the guides' order. Each becomes a result `app::NAME`.

mod arrival;
mod mistakes;
mod start;

use doca_hil_reports::{Clause, Standing};
use doca_hil_watch::event::{MistakeKind, Place};

use super::destinations::Kind;
use super::{Scene, Watched};
use crate::lab::Cause;
use crate::{Outcome, Source, Stop};

const EXPORTER_GUIDE: Source = Source::Workflow("doca-telemetry-exporter");
const READER_GUIDE: Source = Source::Workflow("doca-telemetry");
const REPORT: Source = Source::Function("doca_telemetry_exporter_source_report");
const API: Source = Source::Url("https://docs.nvidia.com/doca/api");

/// The steps of the guides' test loop.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Step {
    /// Judged whatever else is at fault, and no reason to stop.
    Program,
    Libraries,
    FileWrite,
    Lifecycle,
    OneEvent,
    Reception,
    ManyEvents,
}

impl Step {
    fn name(self) -> &'static str {
        [
            "the program",
            "libraries",
            "file write",
            "lifecycle order",
            "one event",
            "reception",
            "many events",
        ][self as usize]
    }
}

pub(crate) struct Rule {
    name: &'static str,
    clause: u8,
    step: Step,
    pub standing: Standing,
    source: Source,
    statement: &'static str,
    /// `None` if the program does nothing that the rule is about.
    judge: fn(&mut Judging) -> Option<Outcome>,
}

impl Rule {
    pub fn id(&self) -> String {
        format!("app::{}", self.name)
    }

    pub fn clause(&self) -> Clause {
        Clause {
            id: format!("APP-{:03}", self.clause),
            statement: self.statement.into(),
            source: self.source.to_string(),
            standing: self.standing,
        }
    }
}

macro_rules! rules {
    ($($step:ident { $($(#[doc = $statement:literal])+ $clause:literal $name:ident: $standing:ident, $source:expr => $judge:expr;)+ })+) => {
        static RULES: &[Rule] = &[$($(Rule {
            name: stringify!($name),
            clause: $clause,
            step: Step::$step,
            standing: Standing::$standing,
            source: $source,
            statement: concat!($($statement),+).trim_ascii_start(),
            judge: $judge,
        }),+),+];
    };
}

rules! {
    Program {
        /// The program exits with status 0, or ends when it is asked to.
        1 program_succeeds: Required, Source::Url("https://pubs.opengroup.org/onlinepubs/9799919799/functions/exit.html")
            => start::program_succeeds;
    }
    Libraries {
        /// The program calls DOCA's telemetry libraries, and all its calls can be followed.
        2 calls_are_watched: Required, API => start::calls_are_watched;
        /// The libraries that the program loads are those of the DOCA that was chosen.
        3 libraries_are_the_chosen_ones: Required, API => start::libraries_are_the_chosen_ones;
        /// The loaded libraries and their install's version sources name one release.
        4 versions_agree: Advised, Source::Workflow("doca-version") => start::versions_agree;
    }
    FileWrite {
        /// A record holds its type's fields in their order, without padding.
        5 records_match_the_schema: Required, Source::MeaningOfData => mistakes::records_match_the_schema;
        /// With file write enabled, the data root is writable and the records reach files under it.
        6 files_are_written: Required, Source::MeaningOfData => arrival::files_are_written;
    }
    Lifecycle {
        /// Types come before the schema's start, and that before a source's; nothing is published
        /// or stopped before its start, and nothing is used after its destroy.
        7 calls_are_in_order: Required, API => |it| it.none_of(MistakeKind::Order, "doca_");
        /// No call returns an error, other than one that only describes the card.
        8 calls_succeed: Required, API => mistakes::calls_succeed;
        /// Settings come before a start, sources and reads after it, and a schema goes last.
        9 order_follows_the_guide: Advised, EXPORTER_GUIDE => |it| it.none_of(MistakeKind::GuideOrder, "doca_");
        /// One source, and NetFlow, is used by one thread at a time.
        10 one_thread_at_a_time: Required, REPORT => |it| it.none_of(MistakeKind::Concurrent, "_exporter_");
        /// A destination is enabled for all that the program publishes.
        11 a_destination_is_enabled: Required, Source::MeaningOfData => arrival::a_destination_is_enabled;
        /// The last records are flushed before the teardown.
        12 records_are_flushed: Advised, EXPORTER_GUIDE => mistakes::records_are_flushed;
        /// Each histogram gets a flush of its own, which the metrics' flush does not give it.
        13 histograms_are_flushed: Advised, Source::Url("https://github.com/ai-dynamo/nixl/tree/main/src/plugins/telemetry/doca")
            => |it| it.none_of(MistakeKind::HistogramNotFlushed, "histogram_observe");
        /// A reader asks for its domain's capability before it creates a context.
        14 capability_is_asked_first: Advised, READER_GUIDE => |it| it.for_readers(MistakeKind::CapabilityNotAsked);
        /// The card's diagnostics are not taken by force, which leaves two owners with undefined results.
        15 diag_is_not_forced: Advised, READER_GUIDE => |it| it.none_of(MistakeKind::Forced, "_diag_create");
        /// A reader stops and destroys its contexts, since a card may stay armed without that.
        16 contexts_are_destroyed: Advised, READER_GUIDE => |it| it.for_readers(MistakeKind::NotReleased);
    }
    OneEvent {
        /// Of each kind of record that the program publishes, one is seen to arrive.
        17 one_event_arrives: Required, Source::MeaningOfData => arrival::one_event_arrives;
        /// In each domain that the program reads, one read succeeds.
        18 one_read_succeeds: Required, API => mistakes::one_read_succeeds;
    }
    Reception {
        /// With IPC enabled, DTS gets the program's records.
        19 dts_receives: Required, Source::MeaningOfData => |it| it.reception(Kind::Dts);
        /// A scrape of the program's endpoint shows its series.
        20 prometheus_receives: Required, Source::MeaningOfData => |it| it.reception(Kind::Prometheus);
        /// The remote-write receiver gets the program's series.
        21 remote_write_receives: Required, Source::MeaningOfData => |it| it.reception(Kind::RemoteWrite);
        /// The OTLP receiver gets the program's series and log records.
        22 otlp_receives: Required, Source::MeaningOfData => |it| it.reception(Kind::Otlp);
        /// The NetFlow collector gets the program's flows.
        23 netflow_receives: Required, Source::MeaningOfData => |it| it.reception(Kind::Netflow);
        /// Each other exporter that the program enables gets its records.
        24 other_exporters_receive: Required, Source::MeaningOfData => |it| it.reception(Kind::Other);
    }
    ManyEvents {
        /// Every record arrives at each destination, once and unchanged, and every series ends at its last value.
        25 every_record_arrives: Required, Source::MeaningOfData => arrival::every_record_arrives;
        /// A counter that is given its absolute value never goes down.
        26 counters_never_fall: Required, Source::MeaningOfData => |it| it.none_of(MistakeKind::CounterFalls, "_metrics_add_counter");
        /// The flows that a send did not take are sent again.
        27 short_sends_are_followed_up: Required, Source::Function("doca_telemetry_exporter_netflow_send")
            => |it| it.none_of(MistakeKind::ShortSend, "_netflow_send");
        /// After `DOCA_ERROR_AGAIN` a reader waits out the sample window, and does not spin.
        28 again_is_waited_out: Advised, READER_GUIDE => |it| it.for_readers(MistakeKind::TightLoop);
    }
}

/// The id and the clause of each rule, in the order in which they are judged.
pub fn clauses() -> impl Iterator<Item = (String, Clause)> {
    RULES.iter().map(|rule| (rule.id(), rule.clause()))
}

pub(crate) struct Judged {
    pub rule: &'static Rule,
    pub outcome: Outcome,
    pub notes: Vec<String>,
}

struct Judging<'a> {
    scene: &'a Scene<'a>,
    watched: &'a Watched,
    notes: Vec<String>,
}

/// The rules that apply. Those after the first step at fault are not tested, but say what they saw.
pub(crate) fn judge(scene: &Scene, watched: &Watched) -> Vec<Judged> {
    let (mut all, mut at_fault) = (Vec::new(), None::<Step>);
    for rule in RULES {
        let mut judging = Judging {
            scene,
            watched,
            notes: Vec::new(),
        };
        let Some(mut outcome) = (rule.judge)(&mut judging) else {
            continue;
        };
        let fault = outcome
            .as_ref()
            .err()
            .filter(|stop| stop.cause == Cause::Broken);
        if let Some(step) = at_fault.filter(|step| *step < rule.step) {
            let seen = fault.map(|stop| {
                format!(
                    "; it would say: {}",
                    stop.symptom()
                        .message
                        .unwrap_or(stop.finding.message.clone())
                )
            });
            outcome = Err(Stop::untested(format!(
                "the step \"{}\" comes first, and is at fault{}",
                step.name(),
                seen.unwrap_or_default()
            )));
            judging.notes.clear();
        } else if fault.is_some()
            && rule.standing.gates(scene.check.strict)
            && rule.step != Step::Program
        {
            at_fault = Some(rule.step);
        }
        all.push(Judged {
            rule,
            outcome,
            notes: judging.notes,
        });
    }
    all
}

impl Judging<'_> {
    /// Says that `stop`, whose message goes on from a function's name, is about a call of the program's.
    ///
    /// The place is no part of the signed message, so that a waiver outlasts an edit.
    fn at(&self, place: Place, mut stop: Stop) -> Stop {
        let (function, line) = (place.function(), self.watched.calls.line(place));
        let message = format!("{function} {}", stop.finding.message);
        if stop.cause == Cause::Untested {
            return Stop::untested(message);
        }
        stop.finding.message.clone_from(&message);
        of_the_program(stop.signed_anew())
            .reworded(format!("{line}: {message}"))
            .in_call(function)
            .showing("place", line)
    }
}

/// None of the lab's layers is at fault.
fn of_the_program(mut stop: Stop) -> Stop {
    stop.finding.layer = None;
    stop
}
