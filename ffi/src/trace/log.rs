//! Reading a trace. The library under test may have scribbled on it, so nothing in it is trusted.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::format::{
    self, CALLED_BIT, CODE_MASKS, FILE_BYTES, RARE_CODES, SLOT_WORDS, SLOTS, slot,
};
use super::{Kind, Value};
use crate::{DocaError, FUNCTIONS, Function, Status};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceLog {
    /// In order. Of a long run, the first and the last calls.
    pub calls: Vec<TracedCall>,
    /// How many calls are missing from `calls`.
    pub dropped: u64,
    /// Every function that was entered, in dropped calls too.
    pub called: BTreeSet<String>,
    /// Every code that each function returned, `SUCCESS` included, in dropped calls too.
    pub returned: BTreeSet<(String, DocaError)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedCall {
    /// Counts from 1.
    pub sequence: u64,
    pub function: String,
    pub arguments: Vec<Argument>,
    /// `None` if the call has not returned.
    pub result: Option<Status>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub value: Value,
    /// What an out-parameter pointed to after the call.
    pub received: Option<Value>,
}

impl TraceLog {
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let words: Vec<u64> = as_words(&read_file(path.as_ref())?).collect();
        Ok(Self::decode(&words))
    }

    /// The sequence number of the call in flight, without decoding the trace.
    pub fn peek(path: impl AsRef<Path>) -> io::Result<Option<u64>> {
        let bytes = read_file(path.as_ref())?;
        let (words, _) = bytes.as_chunks();
        let word = |index: usize| u64::from_ne_bytes(words[index]);
        let unfinished = SLOTS.step_by(SLOT_WORDS).filter_map(|start| {
            let (sequence, _) = identify(start, word)?;
            format::decode_status(word(start + slot::RESULT))
                .is_none()
                .then_some(sequence)
        });
        Ok(unfinished.min())
    }

    /// The call that has not returned; of several, the oldest.
    pub fn in_flight(&self) -> Option<&TracedCall> {
        self.calls.iter().find(|call| call.result.is_none())
    }

    pub(crate) fn decode(words: &[u64]) -> Self {
        let mut calls: Vec<_> = SLOTS
            .step_by(SLOT_WORDS)
            .filter_map(|start| TracedCall::decode(words, start))
            .collect();
        calls.sort_by_key(|call| call.sequence);
        let dropped = words[format::CALLS_BEGUN].saturating_sub(calls.len() as u64);
        let mut log = Self {
            calls,
            dropped,
            ..Self::default()
        };

        for (function, &mask) in FUNCTIONS.iter().zip(&words[CODE_MASKS]) {
            if mask >> CALLED_BIT == 1 {
                log.called.insert(function.name.to_owned());
                let codes = (0..CALLED_BIT).filter(|code| mask >> code & 1 == 1);
                log.returned
                    .extend(codes.map(|code| (function.name.to_owned(), DocaError(code))));
            }
        }
        log.returned
            .extend(words[RARE_CODES].iter().filter_map(|&entry| {
                let function = FUNCTIONS.get(((entry >> 32) as usize).checked_sub(1)?)?;
                Some((function.name.to_owned(), DocaError(entry as u32)))
            }));
        log
    }
}

fn as_words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_ne_bytes(word))
}

/// A file that is cut short reads as if the rest had never been written.
fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(FILE_BYTES);
    File::open(path)?
        .take(FILE_BYTES as u64)
        .read_to_end(&mut bytes)?;
    bytes.resize(FILE_BYTES, 0);
    let signature = as_words(&bytes).nth(format::SIGNATURE).unwrap_or(0);
    if signature != 0 && signature != format::signature() {
        let problem = format!(
            "{} is not a call trace of this build of doca-hil",
            path.display()
        );
        return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
    }
    Ok(bytes)
}

/// The call in the slot at `start`, if the slot holds one that belongs there.
fn identify(start: usize, word: impl Fn(usize) -> u64) -> Option<(u64, &'static Function)> {
    let sequence = word(start + slot::SEQUENCE);
    if sequence == 0 || format::slot_start(sequence) != start {
        return None;
    }
    Some((
        sequence,
        FUNCTIONS.get(usize::try_from(word(start + slot::FUNCTION)).ok()?)?,
    ))
}

impl TracedCall {
    /// The argument that our headers call `name`.
    pub fn argument(&self, name: &str) -> Option<&Value> {
        self.arguments
            .iter()
            .find(|argument| argument.name == name)
            .map(|argument| &argument.value)
    }

    fn decode(words: &[u64], start: usize) -> Option<Self> {
        let (sequence, function) = identify(start, |index| words[index])?;
        let slot = &words[start..][..SLOT_WORDS];
        let result = slot[slot::RESULT];
        let text_count = function
            .parameters
            .iter()
            .filter(|parameter| parameter.kind == Kind::Text)
            .count();
        let mut texts = decode_texts(&slot[slot::TEXT], text_count).into_iter();
        let mut outputs = slot[slot::OUTPUTS]
            .iter()
            .zip(format::FIRST_OUTPUT_BIT..)
            .map(|(&word, bit)| (result >> bit & 1 == 1).then_some(word));

        let arguments = function
            .parameters
            .iter()
            .zip(slot::ARGUMENTS)
            .map(|(parameter, at)| {
                let word = slot[at];
                let (value, received) = if parameter.is_output {
                    let received = outputs.next().flatten().filter(|_| word != 0);
                    (
                        Value::Pointer(word),
                        received.map(|word| Value::from_word(parameter.kind, word)),
                    )
                } else if parameter.kind == Kind::Text {
                    (
                        texts
                            .next()
                            .filter(|_| word != 0)
                            .map_or(Value::Pointer(word), Value::Text),
                        None,
                    )
                } else if parameter.kind == Kind::List && word != 0 {
                    let numbers = slot[slot::TEXT].iter().take(slot[at + 1] as usize);
                    (Value::List(numbers.copied().collect()), None)
                } else {
                    (Value::from_word(parameter.kind, word), None)
                };
                Argument {
                    name: parameter.name.to_owned(),
                    value,
                    received,
                }
            });
        Some(Self {
            sequence,
            function: function.name.to_owned(),
            arguments: arguments.collect(),
            result: format::decode_status(result),
        })
    }
}

fn decode_texts(mut room: &[u64], count: usize) -> Vec<String> {
    let next = |texts_left| {
        let share = format::text_share(room.len(), texts_left);
        let bytes: Vec<u8> = room[..share]
            .iter()
            .flat_map(|word| word.to_ne_bytes())
            .collect();
        let end = bytes.iter().position(|&byte| byte == 0);
        room = &room[end.map_or(share, |end| end / 8 + 1)..];
        match end {
            Some(end) => String::from_utf8_lossy(&bytes[..end]).into_owned(),
            None => format!("{}…", String::from_utf8_lossy(&bytes)),
        }
    };
    (1..=count).rev().map(next).collect()
}

impl fmt::Display for TracedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(Argument::to_string).collect();
        write!(
            f,
            "#{} {}({})",
            self.sequence,
            self.function,
            arguments.join(", ")
        )?;
        match self.result {
            Some(status) => write!(f, " -> {status}"),
            None => f.write_str(" did not return"),
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.received {
            Some(received) => write!(f, "*{}={received}", self.name),
            None => write!(f, "{}={}", self.name, self.value),
        }
    }
}
