//! What `fuzz/` calls. Each function takes any bytes, and panics only on a bug.

use std::io::Write;

use tempfile::NamedTempFile;

use crate::layout::dwarf;
use crate::reader::diag::{Decoder, Format};
use crate::trace::format::{self, FILE_BYTES, SLOT_WORDS, SLOTS, slot};
use crate::{Guarded, Layouts, Origin, TraceLog, exported_functions};

fn file_of(data: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(data).unwrap();
    file
}

/// A library, and the debug information in it.
pub fn elf(data: &[u8]) {
    let file = file_of(data);
    let _ = crate::load::elf::check_loadable(file.path());
    let _ = exported_functions(file.path());
    if let Ok(layouts) = dwarf::read(data, "3.6.0071".into(), Origin::Simulator) {
        read_through(&layouts, data);
    }
}

/// A capture of layouts, and what a library wrote into buffers of those layouts.
pub fn layouts(data: &[u8]) {
    let (capture, written) = data.split_at(
        data.iter()
            .position(|&byte| byte == 0)
            .unwrap_or(data.len()),
    );
    let mut buffer = Guarded::new(written.len());
    buffer.bytes_mut()[..written.len()].copy_from_slice(written);
    let _ = (buffer.text(), buffer.items::<u32>(capture.len()));
    if let Ok(layouts) = Layouts::load(file_of(capture).path()) {
        read_through(&layouts, written);
    }
}

fn read_through(layouts: &Layouts, written: &[u8]) {
    let fill = |buffer: &mut Guarded| {
        let bytes = buffer.bytes_mut().iter_mut();
        bytes.zip(written).for_each(|(byte, value)| *byte = *value);
    };
    let mut buffer = Guarded::new(256);
    fill(&mut buffer);
    for layout in layouts.all_records() {
        let view = layout.view(&buffer, 0);
        view.unwritten();
        for field in layout.fields.iter().take(16) {
            let path = field.path.replace("[]", "[1]");
            let _ = (view.get(&path), view.signed(&path), view.float(&path));
            let _ = view.text(field.path.trim_end_matches("[]"));
        }
    }
    for format in [Format::Labelled, Format::Wide, Format::Narrow] {
        if let Ok(decoder) = Decoder::new(layouts, format, 3) {
            let mut buffer = decoder.buffer(2);
            fill(&mut buffer);
            let _ = decoder.decode(&buffer, 2);
        }
    }
}

/// The slots of a call trace. Its header is taken from the same bytes.
pub fn trace(data: &[u8]) {
    let given = data
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_ne_bytes(word));
    let mut words = vec![0; FILE_BYTES / 8];
    for start in [0, format::CODE_MASKS.start, SLOTS.start] {
        let part = words[start..].iter_mut();
        part.zip(given.clone())
            .for_each(|(word, value)| *word = value);
    }
    // A slot counts only if it has the right number, which chance would seldom give it.
    for (start, sequence) in SLOTS
        .step_by(SLOT_WORDS)
        .zip(1..)
        .take(data.len() / 8 / SLOT_WORDS)
    {
        words[start + slot::SEQUENCE] ^= sequence;
    }
    let log = TraceLog::decode(&words);
    assert!(log.calls.is_sorted_by_key(|call| call.sequence));
    log.calls.iter().for_each(|call| drop(call.to_string()));
}
