//! Turns traced calls into C.

use std::collections::{BTreeMap, BTreeSet};

use doca_hil_ffi::{Argument, Content, Contents, DocaError, Library, Status, TracedCall, Value};

use super::culprit::declaration;
use super::literal;
use super::program::Program;
use crate::lab::rig::Domain;

/// The longest run of calls that is folded into a loop when it repeats.
const LONGEST_LOOP: usize = 24;
/// The ids that one call of the exporter gives and later ones take.
const IDS: [&str; 6] = [
    "type_index",
    "label_set",
    "histogram",
    "base",
    "resource",
    "scope",
];
/// A time in microseconds that is at least this came from the clock.
const YEAR_2001: u64 = 1_000_000_000_000_000;

/// Gives each live handle a variable, and reuses the names so that repeated calls read alike.
pub(super) struct Replay<'a> {
    library: Library,
    contents: &'a Contents,
    /// The address of the run's receiver. The program has one of its own.
    receiver: Option<&'a str>,
    /// What is published must be as it was, so no argument may be made up.
    is_exact: bool,
    headers: BTreeSet<String>,
    live: BTreeMap<u64, String>,
    names: BTreeSet<String>,
    ids: BTreeSet<String>,
    /// The lab's folders are not the vendor's, so each has a number.
    folders: Vec<String>,
    /// The function prefix of each reader context.
    contexts: BTreeMap<u64, String>,
}

impl<'a> Replay<'a> {
    pub fn new(library: Library, contents: &'a Contents) -> Self {
        Self {
            library,
            contents,
            receiver: None,
            is_exact: false,
            headers: BTreeSet::new(),
            live: BTreeMap::new(),
            names: BTreeSet::new(),
            ids: BTreeSet::new(),
            folders: Vec::new(),
            contexts: BTreeMap::new(),
        }
    }

    pub fn exact(contents: &'a Contents, receiver: Option<&'a str>) -> Self {
        Self {
            receiver,
            is_exact: true,
            ..Self::new(Library::Exporter, contents)
        }
    }

    /// The program finds its device and the time itself, and a query that is not `at_fault` changes nothing.
    pub fn steps(&mut self, calls: &[TracedCall], at_fault: &str) -> Option<Vec<String>> {
        let mut steps = Vec::new();
        for call in calls {
            let is_query =
                call.function.contains("_cap_") || call.function.ends_with("_get_timestamp");
            let was_made = matches!(call.result, Some(Status::Returned(_)));
            let is_needed = !is_query || call.function == at_fault;
            if Library::of(&call.function) == Some(self.library) && was_made && is_needed {
                let text = self.call(call)?;
                steps.push(match call.result {
                    _ if is_void(call) => format!("{text};"),
                    Some(Status::Returned(DocaError::SUCCESS)) => format!("STEP({text});"),
                    _ => format!("MAY_FAIL({text});"),
                });
            }
        }
        Some(fold(&steps))
    }

    /// `body` must set `bug`.
    pub fn into_program(self, mut body: Vec<String>, support: &[&'static str]) -> Program {
        body.extend(self.release());
        let handles = self
            .names
            .iter()
            .map(|name| format!("void *{name} = NULL;"));
        let ids = self.ids.iter().map(|name| format!("size_t {name} = 0;"));
        Program {
            library: self.library,
            variables: handles.chain(ids).collect(),
            headers: self.headers,
            support: support.to_vec(),
            body,
        }
    }

    /// The program's stand-in for a folder that a call has named.
    pub fn folder(&self, path: &str) -> Option<String> {
        Some(format!(
            "folder({})",
            self.folders.iter().position(|it| it == path)?
        ))
    }

    /// With the program's own receiver in place of the run's.
    pub fn text(&self, text: &str) -> String {
        match self.receiver.and_then(|address| text.split_once(address)) {
            Some((before, after)) => format!(
                "around_address({}, {})",
                literal::text(before),
                literal::text(after)
            ),
            None => literal::text(text),
        }
    }

    /// None for a call that needs what the trace does not hold.
    pub fn call(&mut self, call: &TracedCall) -> Option<String> {
        self.headers.insert(header(&call.function));
        let mut outputs = 0..;
        let arguments = call
            .arguments
            .iter()
            .map(|argument| self.argument(call, argument, &mut outputs));
        let arguments = arguments.collect::<Option<Vec<_>>>()?;
        let ended = match call.function.rsplit('_').next() {
            Some("destroy") => call.arguments.first(),
            Some("field") => call.arguments.get(1),
            Some("type") if call.function.ends_with("_add_type") => call.arguments.get(2),
            _ => None,
        };
        if let (Some(Value::Pointer(handle)), Some(Status::Returned(DocaError::SUCCESS))) =
            (ended.map(|argument| &argument.value), call.result)
        {
            self.live.remove(handle);
        }
        Some(format!("{}({})", call.function, arguments.join(", ")))
    }

    fn argument(
        &mut self,
        call: &TracedCall,
        argument: &Argument,
        outputs: &mut impl Iterator<Item = u8>,
    ) -> Option<String> {
        let (name, function) = (argument.name.as_str(), call.function.as_str());
        let kind = name.trim_end_matches("_out");
        Some(match (&argument.value, &argument.received) {
            (Value::Pointer(0), _) => "NULL".into(),
            (_, Some(Value::Pointer(handle @ 1..))) if name != "path_out" => {
                if Library::of(function) == Some(Library::Telemetry) {
                    self.contexts.insert(*handle, header(function));
                }
                format!("(void *)&{}", self.name(*handle, kind))
            }
            (_, Some(Value::Unsigned(id))) if self.is_exact && IDS.contains(&kind) => {
                self.ids.insert(format!("{kind}_{id}"));
                format!("(void *)&{kind}_{id}")
            }
            (Value::Unsigned(id), _) if self.ids.contains(&format!("{name}_{id}")) => {
                format!("{name}_{id}")
            }
            (Value::Pointer(_), _) if name.ends_with("_out") => {
                format!("output({})", outputs.next()?)
            }
            (Value::Pointer(handle), _) if self.live.contains_key(handle) => {
                self.live[handle].clone()
            }
            (Value::Pointer(_), _) if self.is_exact => {
                literal::content(self.contents.of(call.sequence, name)?)?
            }
            (Value::Pointer(_), _) => match name {
                "dev" => "device".into(),
                "devinfo" => "doca_dev_as_devinfo(device)".into(),
                "names" | "label_values" => "words".into(),
                "records" if function.ends_with("netflow_send") => "records".into(),
                "bounds" => "bounds".into(),
                "field_names" | "keys" | "types" | "values" => {
                    literal::content(self.contents.of(call.sequence, name)?)?
                }
                _ if name.contains("rep") => return None,
                _ => "(void *)buffer".into(),
            },
            (Value::Text(kept), _) => self.text_argument(call, name, kept)?,
            (Value::List(numbers), _) => {
                let count = call
                    .arguments
                    .iter()
                    .skip_while(|other| other.name != name)
                    .nth(1)?;
                let is_whole =
                    !numbers.is_empty() && count.value == Value::Unsigned(numbers.len() as u64);
                is_whole.then(|| format!("(const uint64_t[]){}", argument.value))?
            }
            (Value::PciLink { .. }, _) => {
                format!("(struct doca_telemetry_pci_dpn){}", argument.value)
            }
            (Value::Unsigned(time), _)
                if name == "timestamp" && (YEAR_2001..u64::MAX).contains(time) =>
            {
                "now()".into()
            }
            (Value::Unsigned(_), _)
                if self.receiver.is_some() && function.ends_with("_collector_port") =>
            {
                "port".into()
            }
            (Value::Unsigned(number), _) if *number > i32::MAX as u64 => format!("{number:#x}ULL"),
            (Value::Signed(number), _) => literal::signed(*number),
            (Value::Float(number), _) => literal::double(*number),
            (number, _) => number.to_string(),
        })
    }

    fn text_argument(&mut self, call: &TracedCall, name: &str, kept: &String) -> Option<String> {
        let is_text = |it: &&Argument| matches!(it.value, Value::Text(_));
        let place = call
            .arguments
            .iter()
            .filter(is_text)
            .position(|it| it.name == name)?;
        let text = match self.contents.of(call.sequence, Contents::TEXTS) {
            Some(Content::Texts(whole))
                if whole.len() == call.arguments.iter().filter(is_text).count() =>
            {
                &whole[place]
            }
            _ if self.is_exact && kept.ends_with('…') => return None,
            _ => kept,
        };
        if call.function.ends_with("_collector_addr") && self.receiver.is_some() {
            return Some(literal::text("127.0.0.1"));
        }
        if !call.function.ends_with("_data_root") && !call.function.ends_with("_sockets_dir") {
            return Some(self.text(text));
        }
        self.folders
            .extend(self.folder(text).is_none().then(|| text.clone()));
        self.folder(text)
    }

    /// Stops and destroys the reader contexts that are left, so that the card is as it was.
    fn release(&self) -> Vec<String> {
        let contexts = self
            .contexts
            .iter()
            .filter_map(|(handle, domain)| Some((self.live.get(handle)?, domain)));
        let calls = contexts.flat_map(|(name, domain)| {
            ["stop", "destroy"].map(|verb| format!("MAY_FAIL({domain}_{verb}({name}));"))
        });
        calls.collect()
    }

    fn name(&mut self, handle: u64, kind: &str) -> String {
        self.live.remove(&handle);
        let mut names = (1..).map(|number| format!("{kind}{number}"));
        let name = names
            .find(|name| !self.live.values().any(|taken| taken == name))
            .unwrap_or_default();
        self.live.insert(handle, name.clone());
        self.names.insert(name.clone());
        name
    }
}

fn header(function: &str) -> String {
    let mut readers = Domain::ALL
        .into_iter()
        .map(|domain| format!("doca_telemetry_{domain}"));
    let reader = readers.find(|header| function.starts_with(header));
    // The NetFlow header includes the exporter's.
    reader.unwrap_or_else(|| "doca_telemetry_exporter_netflow".into())
}

pub(super) fn is_void(call: &TracedCall) -> bool {
    declaration(&call.function).is_some_and(|text| text.starts_with("void "))
}

/// Writes a run of lines that repeats as a loop.
fn fold(mut lines: &[String]) -> Vec<String> {
    let mut folded = Vec::new();
    while let Some(first) = lines.first() {
        let repeats = |length: usize| {
            let same = lines
                .chunks(length)
                .take_while(|chunk| Some(*chunk) == lines.get(..length));
            (length, same.count())
        };
        let loops = (1..=LONGEST_LOOP)
            .rev()
            .map(repeats)
            .filter(|(_, times)| *times > 2);
        match loops.max_by_key(|(length, times)| length * times) {
            Some((length, times)) => {
                folded.push(format!("for (int turn = 0; turn < {times}; turn++) {{"));
                folded.extend(lines[..length].iter().map(|line| format!("    {line}")));
                folded.push("}".into());
                lines = &lines[length * times..];
            }
            None => {
                folded.push(first.clone());
                lines = &lines[1..];
            }
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_become_the_shortest_loop() {
        let lines: Vec<String> = "x a b a b a b a b a b a b y y"
            .split(' ')
            .map(String::from)
            .collect();
        let head = "for (int turn = 0; turn < 6; turn++) {";
        assert_eq!(fold(&lines), ["x", head, "    a", "    b", "}", "y", "y"]);
    }
}
