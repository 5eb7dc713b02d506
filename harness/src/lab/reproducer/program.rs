//! Turns traced calls into C.

use std::collections::{BTreeMap, BTreeSet};

use doca_hil_ffi::{Argument, DocaError, Library, Status, TracedCall, Value};

use super::culprit::{Claim, declaration};
use crate::lab::rig::{Domain, PciAddress};

const SUPPORT: &str = include_str!("support.c");
const OPEN_DEVICE: &str = include_str!("open_device.c");
/// A longer program is no help to anyone.
const MOST_LINES: usize = 250;
/// The longest run of calls that is folded into a loop when it repeats.
const LONGEST_LOOP: usize = 24;

/// The last of `calls` is the one that `claim` is about.
pub(super) fn write(
    calls: &[TracedCall],
    claim: &Claim,
    message: &str,
    port: Option<PciAddress>,
) -> Option<String> {
    let (culprit, earlier) = calls.split_last()?;
    let library = Library::of(&culprit.function).filter(|library| *library != Library::Common)?;
    // The program finds its device itself, and a query that is not at fault changes nothing.
    let earlier = earlier.iter().filter(|call| {
        let is_query = call.function.contains("_cap_") && call.function != culprit.function;
        let was_made = matches!(call.result, Some(Status::Returned(_)));
        Library::of(&call.function) == Some(library) && was_made && !is_query
    });
    let mut handles = Handles::default();
    let mut headers = BTreeSet::from([header(&culprit.function)]);
    let mut steps = Vec::new();
    for call in earlier {
        headers.insert(header(&call.function));
        let text = handles.call(call)?;
        steps.push(match call.result {
            _ if is_void(call) => format!("{text};"),
            Some(Status::Returned(DocaError::SUCCESS)) => format!("STEP({text});"),
            _ => format!("MAY_FAIL({text});"),
        });
    }
    let mut body = fold(&steps);
    body.extend(verdict(&handles.call(culprit)?, is_void(culprit), claim));
    body.extend(handles.release());
    body.push("_exit(bug);".into());
    if body.len() > MOST_LINES {
        return None;
    }

    let (open, opening) = match (library, port) {
        (Library::Telemetry, Some(port)) => (
            OPEN_DEVICE,
            format!("    open_device(argc > 1 ? argv[1] : \"{port}\");\n"),
        ),
        (Library::Telemetry, None) => return None,
        _ => ("", String::new()),
    };
    let includes: String = headers
        .iter()
        .map(|name| format!("#include <{name}.h>\n"))
        .collect();
    let variables: String = handles
        .names
        .iter()
        .map(|name| format!("    void *{name} = NULL;\n"))
        .collect();
    let body: String = body
        .iter()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect();
    Some(format!(
        "/*\n * cc reproducer.c -o reproducer $(pkg-config --cflags --libs doca-common {}) && ./reproducer\n *\n \
         * Exits 1 while the bug is there, 0 once it is gone, and 2 if an earlier call went otherwise\n \
         * than in the recorded run. A reader's program takes another PCI address as its argument.\n */\n\
         #define DOCA_ALLOW_EXPERIMENTAL_API\n#define DOCA_ALLOW_DEPRECATED_API\n{includes}\n\
         static const char finding[] = {};\n\n{SUPPORT}{open}\n\
         int main(int argc, char **argv)\n{{\n{variables}\n    begin();\n{opening}\n{body}}}\n",
        library.pkg_config_module(),
        literal(message)
    ))
}

fn header(function: &str) -> String {
    let mut readers = Domain::ALL
        .into_iter()
        .map(|domain| format!("doca_telemetry_{domain}"));
    let reader = readers.find(|header| function.starts_with(header));
    // The NetFlow header includes the exporter's.
    reader.unwrap_or_else(|| "doca_telemetry_exporter_netflow".into())
}

fn is_void(call: &TracedCall) -> bool {
    declaration(&call.function).is_some_and(|text| text.starts_with("void "))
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
    let mut lines = vec![String::new(), format!("expect({});", literal(&expected))];
    if matches!(claim, Claim::StaysWithin(_)) {
        lines.push("memset(buffer, FILL, sizeof(buffer));".into());
    }
    lines.extend([
        format!("doca_error_t result = {call};"),
        format!("int bug = conclude(result, {holds});"),
    ]);
    lines
}

/// Gives each live handle a variable, and reuses the names so that repeated calls read alike.
#[derive(Default)]
struct Handles {
    live: BTreeMap<u64, String>,
    names: BTreeSet<String>,
    /// The function prefix of each reader context.
    contexts: BTreeMap<u64, String>,
}

impl Handles {
    /// None for a call that needs what the trace does not hold.
    fn call(&mut self, call: &TracedCall) -> Option<String> {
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
        Some(match (&argument.value, &argument.received) {
            (Value::Pointer(0), _) => "NULL".into(),
            (_, Some(Value::Pointer(handle @ 1..))) if name != "path_out" => {
                if Library::of(function) == Some(Library::Telemetry) {
                    self.contexts.insert(*handle, header(function));
                }
                format!(
                    "(void *)&{}",
                    self.name(*handle, name.trim_end_matches("_out"))
                )
            }
            (Value::Pointer(_), _) if name.ends_with("_out") => {
                format!("output({})", outputs.next()?)
            }
            (Value::Pointer(handle), _) if self.live.contains_key(handle) => {
                self.live[handle].clone()
            }
            (Value::Pointer(_), _) => match name {
                "dev" => "device".into(),
                "devinfo" => "doca_dev_as_devinfo(device)".into(),
                "names" | "label_values" => "words".into(),
                "records" if function.ends_with("netflow_send") => "records".into(),
                "bounds" => "bounds".into(),
                "field_names" | "keys" | "types" | "values" => return None,
                _ if name.contains("rep") => return None,
                _ => "(void *)buffer".into(),
            },
            // The lab's folders are not the vendor's.
            (Value::Text(_), _)
                if function.ends_with("_data_root") || function.ends_with("_sockets_dir") =>
            {
                "folder()".into()
            }
            (Value::Text(text), _) => literal(text),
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
            (Value::Unsigned(number), _) if *number > i32::MAX as u64 => format!("{number:#x}ULL"),
            (Value::Float(number), _) if !number.is_finite() => return None,
            (number, _) => number.to_string(),
        })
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

/// A C string that holds exactly `text`. Octal escapes have a fixed length, and `?` starts trigraphs.
fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(
            literal("a\");\n??/é1"),
            r#""a\042);\012\077\077/\303\2511""#
        );
    }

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
