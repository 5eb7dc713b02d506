//! Finds the call of a trace that a finding is about, and what it should have done.

use doca_hil_ffi::{Contents, DocaError, HEADERS, Library, Status, TraceLog, TracedCall, Value};

use super::calls::{Replay, is_void};
use super::literal;
use super::program::Program;
use crate::Stop;

/// A longer program about one call is no help to anyone.
const MOST_LINES: usize = 250;

/// What the last call of a program must do.
#[derive(Debug, PartialEq)]
pub(super) enum Claim {
    ReturnsOneOf(Vec<String>),
    IsRefused,
    /// It neither crashes nor hangs.
    Returns,
    /// Its first scalar output gets this value.
    Gives(u64),
    /// It writes no more than this C type.
    StaysWithin(String),
}

impl Claim {
    /// The last of `calls` is the one that it is about.
    pub fn program(&self, calls: &[TracedCall], contents: &Contents) -> Option<Program> {
        let (culprit, earlier) = calls.split_last()?;
        let library =
            Library::of(&culprit.function).filter(|library| *library != Library::Common)?;
        let mut replay = Replay::new(library, contents);
        let mut body = replay.steps(earlier, &culprit.function)?;
        body.extend(verdict(&replay.call(culprit)?, is_void(culprit), self));
        (body.len() <= MOST_LINES).then(|| replay.into_program(body, &[]))
    }
}

fn verdict(call: &str, is_void: bool, claim: &Claim) -> Vec<String> {
    let call = if is_void {
        format!("({call}, DOCA_SUCCESS)")
    } else {
        call.into()
    };
    let (expected, holds) = match claim {
        Claim::ReturnsOneOf(codes) => {
            let tests: Vec<String> = codes
                .iter()
                .map(|code| format!("result == {code}"))
                .collect();
            (codes.join(" or "), tests.join(" || "))
        }
        Claim::IsRefused => ("any error".into(), "result != DOCA_SUCCESS".into()),
        Claim::Returns => ("a return".into(), "1".into()),
        Claim::Gives(value) => (format!("the output {value}"), format!("gave({value}ULL)")),
        Claim::StaysWithin(name) => (
            format!("no write past the {name}"),
            format!("stayed_within(sizeof({name}))"),
        ),
    };
    let mut lines = vec![
        String::new(),
        format!("expect({});", literal::text(&expected)),
    ];
    if matches!(claim, Claim::StaysWithin(_)) {
        lines.push("memset(buffer, FILL, sizeof(buffer));".into());
    }
    lines.extend([
        format!("doca_error_t result = {call};"),
        format!("int bug = conclude(result, {holds});"),
    ]);
    lines
}

/// The calls up to and including the culprit. None unless all of them are in the trace.
pub(super) fn find<'t>(trace: &'t TraceLog, stop: &Stop) -> Option<(&'t [TracedCall], Claim)> {
    let (sequence, claim) = match (trace.in_flight(), stop.calls_made) {
        (Some(call), _) if stop.finding.call.as_ref() == Some(&call.function) => {
            (call.sequence, Claim::Returns)
        }
        (_, Some(made)) => {
            let before = trace.calls.partition_point(|call| call.sequence <= made);
            among(&trace.calls[..before], stop)?
        }
        _ => return None,
    };
    Some((first(trace, sequence)?, claim))
}

/// The first `count` calls. None unless all of them are in the trace.
pub(super) fn first(trace: &TraceLog, count: u64) -> Option<&[TracedCall]> {
    let calls = trace.calls.get(..usize::try_from(count).ok()?)?;
    (calls.last()?.sequence == count).then_some(calls)
}

fn among(calls: &[TracedCall], stop: &Stop) -> Option<(u64, Claim)> {
    let finding = &stop.finding;
    let (expected, observed) = (finding.expected.as_deref(), finding.observed.as_deref());
    let number = |text: Option<&str>| text?.parse::<u64>().ok();
    if let Some((expected, observed)) = number(expected).zip(number(observed)) {
        let getter = getter_that_gave(calls, &Value::Unsigned(observed))?;
        return Some((getter.sequence, Claim::Gives(expected)));
    }
    let function = finding.call.as_ref()?;
    let mut candidates = calls.iter().filter(|call| call.function == *function);
    if finding.message.contains("past") && expected.is_none() {
        return Some((
            candidates.next_back()?.sequence,
            Claim::StaysWithin(output_struct(function)?),
        ));
    }
    let claim = match expected? {
        "any error" => Claim::IsRefused,
        codes => Claim::ReturnsOneOf(codes.split(" or ").map(code_name).collect::<Option<_>>()?),
    };
    let mut candidates = candidates.filter(|call| {
        matches!(call.result, Some(Status::Returned(code)) if Some(code.to_string().as_str()) == observed)
    });
    // NULL calls are made in batches, so theirs need not be the last.
    let has_null = |call: &&TracedCall| {
        call.arguments
            .iter()
            .any(|it| it.value == Value::Pointer(0))
    };
    let culprit = match finding.message.contains("NULL") {
        true => candidates.find(has_null),
        false => candidates.next_back(),
    };
    Some((culprit?.sequence, claim))
}

/// Among the getters that were called last, the only one whose output was `value`.
fn getter_that_gave<'t>(calls: &'t [TracedCall], value: &Value) -> Option<&'t TracedCall> {
    let getters = calls
        .iter()
        .rev()
        .take_while(|call| call.function.contains("_get_"));
    let mut givers = getters.filter(|call| {
        call.arguments
            .iter()
            .find_map(|argument| argument.received.as_ref())
            == Some(value)
    });
    givers.next().filter(|_| givers.next().is_none())
}

fn code_name(text: &str) -> Option<String> {
    let mut names = (0..).map_while(|code| DocaError(code).name());
    names.find(|name| *name == text).map(String::from)
}

/// Our declaration of a function, from its result type to its last parameter.
pub(super) fn declaration(function: &str) -> Option<&'static str> {
    HEADERS.iter().find_map(|(_, text)| {
        let name = text.find(&format!(" {function}("))?;
        let start = text[..name].rfind('\n').map_or(0, |newline| newline + 1);
        Some(&text[start..name + text[name..].find(')')?])
    })
}

/// The type of a last parameter that points to a struct for the library to fill.
pub(super) fn output_struct(function: &str) -> Option<String> {
    let (_, last) = declaration(function)?.rsplit_once(',')?;
    let (name, pointer) = last.trim().strip_prefix("struct ")?.split_once(" *")?;
    (!pointer.starts_with('*')).then(|| format!("struct {name}"))
}
