//! Asks CollectX's read API for the events in data files, in a process of its own.
//!
//! Whatever goes wrong there is a reason why it cannot say, and never a finding.

use fs_err as fs;
use fs_err::File;
use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use doca_hil_ffi::exporter::collectx::{FieldValue, FileReader};
use serde::{Deserialize, Serialize};

use super::{DataFiles, read_bounded};
use crate::steps::exporter::{RecordType, collectx};
use crate::{Dut, Outcome, Stop, helper};

/// A reader that never finds the end of a file must not fill the disk.
const MOST_OUTPUT: usize = 256 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Event {
    Opaque(Vec<u8>),
    Typed(Vec<(String, FieldValue)>),
}

#[derive(Serialize, Deserialize)]
struct Request {
    root: PathBuf,
    wants_opaque: bool,
    /// Each is the name of a type and that of a field.
    fields: Vec<(String, String)>,
    output: PathBuf,
}

impl DataFiles {
    /// The events of these types, where `None` stands for opaque ones, or why CollectX cannot say.
    pub(crate) fn read_back<'a>(
        &self,
        dut: &Dut,
        types: impl IntoIterator<Item = Option<&'a RecordType>>,
    ) -> Outcome<Result<Vec<Event>, String>> {
        let (mut names, mut fields) = (BTreeSet::new(), Vec::new());
        for kind in types {
            if let (true, Some(kind)) = (names.insert(kind.map(RecordType::name)), kind) {
                let columns = kind.columns().iter();
                fields.extend(columns.map(|column| (kind.name().into(), column.name.clone())));
            }
        }
        let request = Request {
            root: self.root.clone(),
            wants_opaque: names.contains(&None),
            fields,
            output: dut.scratch("collectx")?.join("events.jsonl"),
        };
        let argument = serde_json::to_string(&request).map_err(io::Error::from)?;
        let reader = dut.start_helper(&READ_DATA_FILES, &argument)?;
        let events = match reader.finish_without_trace() {
            Ok(refusal) if refusal.is_empty() => {
                let output = read_bounded(&request.output)?;
                let events = serde_json::Deserializer::from_slice(&output).into_iter();
                let events: serde_json::Result<_> = events.collect();
                events.map_err(|error| error.to_string())
            }
            Ok(refusal) => Err(refusal),
            Err(_) => Err("it crashed, or did not finish".into()),
        };
        super::unless_gone(fs::remove_file(&request.output))?;
        Ok(events.map_err(|reason| format!("CollectX's read API cannot say: {reason}")))
    }
}

helper!(READ_DATA_FILES = read_data_files);

/// Answers with nothing, or with the reason why the files could not be read.
fn read_data_files(dut: &Dut, request: &str) -> Outcome<String> {
    let request: Request = serde_json::from_str(request).map_err(Stop::inconclusive)?;
    let files = DataFiles::at(&request.root).data()?;
    let read = open(dut).and_then(|reader| copy_events(&reader, &request, &files));
    Ok(read.err().map(|it| it.to_string()).unwrap_or_default())
}

pub(crate) fn open(dut: &Dut) -> io::Result<FileReader> {
    let target = &dut.options().target;
    match collectx::folder(target) {
        _ if target.linked => Ok(FileReader::linked(dut.linked)),
        Some(folder) => FileReader::open(&folder.join(collectx::LIBRARY)),
        None => Err(io::Error::other("it is not installed")),
    }
}

fn copy_events(reader: &FileReader, request: &Request, files: &[PathBuf]) -> io::Result<()> {
    let (mut output, mut written) = (BufWriter::new(File::create(&request.output)?), 0);
    let mut put = |event: Event| {
        let line = serde_json::to_string(&event)?;
        written += line.len();
        if written > MOST_OUTPUT {
            return Err(io::Error::other(format!(
                "it gave over {MOST_OUTPUT} bytes"
            )));
        }
        writeln!(output, "{line}")
    };
    let schemas = request.root.join("schema");
    for file in files {
        if request.wants_opaque {
            reader.opaque_events(file, &schemas, |data| put(Event::Opaque(data.to_vec())))?;
        }
        if !request.fields.is_empty() {
            reader.typed_events(file, &schemas, &request.fields, |it| put(Event::Typed(it)))?;
        }
    }
    output.flush()
}
