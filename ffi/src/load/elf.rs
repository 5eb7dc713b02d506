//! Looking at a library file without running any of it.

use std::fs::{self, File};
use std::path::Path;

use object::elf::{EM_AARCH64, EM_X86_64, ET_DYN, FileHeader64, PT_LOAD};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{Endianness, Object, ObjectSymbol, ReadCache, SymbolKind};

use crate::LoadError;

const THIS_MACHINE: u16 = if cfg!(target_arch = "aarch64") {
    EM_AARCH64
} else {
    EM_X86_64
};

/// Far above a library with all its debug information.
const MOST_BYTES: u64 = 2 << 30;

/// The file's contents, read on demand, and its length.
fn open(path: &Path) -> Result<(ReadCache<File>, u64), LoadError> {
    let unreadable = |error: std::io::Error| LoadError::Unreadable {
        path: path.to_owned(),
        problem: error.to_string(),
    };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(not_a_library(path, "it is not a regular file"));
    }
    if metadata.len() > MOST_BYTES {
        let problem = format!("it is larger than {} GiB", MOST_BYTES >> 30);
        return Err(not_a_library(path, problem));
    }
    Ok((
        ReadCache::new(File::open(path).map_err(unreadable)?),
        metadata.len(),
    ))
}

fn not_a_library(path: &Path, problem: impl ToString) -> LoadError {
    LoadError::NotALibrary {
        path: path.to_owned(),
        problem: problem.to_string(),
    }
}

/// Refuses what `dlopen` would explain badly or, in the case of a truncated file, crash on.
pub(crate) fn check_loadable(path: &Path) -> Result<(), LoadError> {
    let (data, length) = open(path)?;
    let (header, endian) = FileHeader64::<Endianness>::parse(&data)
        .and_then(|header| Ok((header, header.endian()?)))
        .map_err(|_| not_a_library(path, "it is not a 64-bit ELF file"))?;
    if header.e_type(endian) != ET_DYN {
        return Err(not_a_library(path, "it is another kind of ELF file"));
    }
    if header.e_machine(endian) != THIS_MACHINE {
        return Err(not_a_library(path, "it was built for another processor"));
    }
    let is_whole = header.program_headers(endian, &data).is_ok_and(|segments| {
        let mut loaded = segments
            .iter()
            .filter(|segment| segment.p_type(endian) == PT_LOAD);
        loaded.all(|segment| {
            segment
                .p_offset(endian)
                .saturating_add(segment.p_filesz(endian))
                <= length
        })
    });
    if !is_whole {
        return Err(not_a_library(
            path,
            format!("it is truncated, at {length} bytes"),
        ));
    }
    Ok(())
}

/// The `doca_*` functions that the library at `path` exports, sorted.
pub fn exported_functions(path: &Path) -> Result<Vec<String>, LoadError> {
    let (data, _) = open(path)?;
    let file =
        ElfFile64::<Endianness, _>::parse(&data).map_err(|error| not_a_library(path, error))?;
    let mut names: Vec<String> = file
        .dynamic_symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Text && !symbol.is_undefined())
        .filter_map(|symbol| {
            symbol
                .name()
                .ok()
                .filter(|name| name.starts_with("doca_"))
                .map(str::to_owned)
        })
        .collect();
    names.sort();
    names.dedup();
    Ok(names)
}
