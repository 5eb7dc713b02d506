//! The contexts of the six reader domains.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use doca_hil_ffi::DocaError;

use super::{Call, Map, lock, map, process};
use crate::event::{Event, MistakeKind};
use crate::{is_read, reader_call};

/// The guide allows this many retries after `AGAIN`, and none before the sample window has passed.
const RETRIES: u32 = 2;
/// For a context that has no sample period, or a shorter one.
const LEAST_PAUSE: Duration = Duration::from_micros(50);

struct Readers {
    asked_domains: Vec<&'static str>,
    contexts: Map<u64, Context>,
}

#[derive(Default)]
struct Context {
    is_started: bool,
    is_configured: bool,
    sample_period: Duration,
    /// The function that last gave `AGAIN`, and how often in a row it was then called too soon.
    again: Option<(u16, u32)>,
    /// Since that `AGAIN`, the time that was not spent in calls on this context.
    paused: Duration,
    last_return: Option<Instant>,
    not_released: Option<u64>,
}

static READERS: Mutex<Readers> = Mutex::new(Readers {
    asked_domains: Vec::new(),
    contexts: map(),
});

pub(super) fn watch(call: &mut Call) {
    let Some((domain, action)) = reader_call(call.name()) else {
        return call.pass_on();
    };
    if call.process().sender.is_guarded() && changes_the_card(call, domain, action) {
        call.process().send(&Event::Refused(call.place));
        process::end_process();
    }
    let began = Instant::now();
    check_order(call, domain, action);
    let succeeded = call.make();
    call.is_explained |= is_an_answer(domain, action, call.code());

    let readers = &mut *lock(&READERS);
    if action.starts_with("cap_") && !readers.asked_domains.contains(&domain) {
        readers.asked_domains.push(domain);
    }
    match (action, succeeded) {
        ("create" | "rep_create", true) => {
            let not_released = Some(call.doubt(
                MistakeKind::NotReleased,
                "made a context that was never destroyed",
            ));
            let handle = call.received(if domain == "diag" { 2 } else { 1 });
            readers.contexts.insert(
                handle,
                Context {
                    not_released,
                    ..Context::default()
                },
            );
        }
        ("destroy", true) => call.clear(
            readers
                .contexts
                .remove(&call.word(0))
                .and_then(|it| it.not_released),
        ),
        _ => {
            if let Some(context) = readers.contexts.get_mut(&call.word(0)) {
                context.follow(call, action, succeeded, began);
            }
        }
    }
}

fn check_order(call: &mut Call, domain: &str, action: &str) {
    let readers = lock(&READERS);
    let context = readers.contexts.get(&call.word(0));
    match (action, context.map(|it| it.is_started)) {
        ("create" | "rep_create", _) => {
            if !readers.asked_domains.contains(&domain) {
                call.send_mistake(
                    MistakeKind::CapabilityNotAsked,
                    "was called before any capability query of its domain",
                );
            }
            if forces_ownership(call, domain, action) {
                call.send_mistake(MistakeKind::Forced, "was called with force_ownership set");
            }
        }
        ("start", Some(true)) => call.out_of_order("on a context that had started"),
        ("start", _) if domain == "diag" && context.is_some_and(|it| !it.is_configured) => {
            call.out_of_order("before apply_config");
        }
        ("destroy", Some(true)) => call.out_of_order("before stop"),
        ("get_sample_size", Some(false)) => {
            call.against_the_guide("before start, when it may give 0")
        }
        (_, Some(false)) if is_read(call.name()) => call.against_the_guide("before start"),
        _ => {}
    }
}

fn forces_ownership(call: &Call, domain: &str, action: &str) -> bool {
    (domain, action) == ("diag", "create") && call.word(1) as u8 != 0
}

/// What others on the card could see.
fn changes_the_card(call: &Call, domain: &str, action: &str) -> bool {
    let is_set = call.word(1) as u8 != 0;
    match (domain, action) {
        ("diag", "set_data_clear") => is_set,
        ("adp_retx", "start") => true,
        ("dpa", _) => action.starts_with("counter_"),
        ("pcc", _) => action.starts_with("get_and_clear_"),
        (
            "phy",
            "get_pre_fec_ber_samples_info" | "get_ferc_samples_info" | "get_sew_max_samples_info",
        ) => is_set,
        _ => forces_ownership(call, domain, action),
    }
}

/// Whether a code describes the card, and no fault of the caller's.
fn is_an_answer(domain: &str, action: &str, code: DocaError) -> bool {
    let asks = ["cap_", "get_", "read_", "check_"]
        .iter()
        .any(|it| action.starts_with(it));
    match code {
        DocaError::AGAIN => true,
        DocaError::NOT_SUPPORTED => asks,
        // An empty slot, an idle DPA, and no cable.
        DocaError::BAD_STATE => domain == "pcc" && asks,
        DocaError::NOT_FOUND => domain == "dpa" && !action.starts_with("cap_"),
        DocaError::NOT_CONNECTED => domain == "phy",
        _ => false,
    }
}

impl Context {
    fn follow(&mut self, call: &Call, action: &str, succeeded: bool, began: Instant) {
        match action {
            _ if !succeeded => {}
            "start" => self.is_started = true,
            "stop" => (self.is_started, self.is_configured) = (false, false),
            "apply_config" => self.is_configured = true,
            "set_sample_period" | "reconfig_sample_period" => {
                self.sample_period = Duration::from_nanos(call.word(1))
            }
            _ => {}
        }

        self.paused += self
            .last_return
            .map_or(Duration::ZERO, |it| began.saturating_duration_since(it));
        self.last_return = Some(Instant::now());
        let function = call.place.function;
        let retried = self.again.take_if(|(last, _)| *last == function);
        let is_too_soon = self.paused < self.sample_period.max(LEAST_PAUSE);
        let hasty = retried
            .filter(|_| is_too_soon)
            .map_or(0, |(_, hasty)| hasty.saturating_add(1));
        if hasty == RETRIES + 1 {
            let what = format!(
                "was retried {hasty} times in a row after DOCA_ERROR_AGAIN, each time before a sample period had passed"
            );
            call.send_mistake(MistakeKind::TightLoop, what);
        }
        if call.code() == DocaError::AGAIN {
            (self.again, self.paused) = (Some((function, hasty)), Duration::ZERO);
        }
    }
}
