//! Layouts in a file, to carry to a machine that has no headers or no compiler.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{LayoutError, Layouts, Origin};

const FORMAT: u32 = 1;
/// A capture of a real release takes well under one megabyte.
const MOST_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct Capture<L> {
    format: u32,
    layouts: L,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
}

impl Layouts {
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LayoutError> {
        let path = path.as_ref();
        let layouts = read(path).map_err(|error| LayoutError::BadCapture {
            path: path.to_owned(),
            problem: error.to_string(),
        })?;
        // Saving a built-in layout does not make it the release's own.
        let origin = match layouts.origin {
            Origin::BuiltIn => Origin::BuiltIn,
            _ => Origin::Capture(path.to_owned()),
        };
        Ok(Self { origin, ..layouts })
    }

    /// Refuses to replace a file that is not a capture.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), LayoutError> {
        let path = path.as_ref();
        let unsaved = |problem: String| LayoutError::Unsaved {
            path: path.to_owned(),
            problem,
        };
        if fs::symlink_metadata(path).is_ok() && read(path).is_err() {
            return Err(unsaved(
                "something else has that name. Choose another".to_owned(),
            ));
        }
        self.write(path).map_err(|error| unsaved(error.to_string()))
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let text = serde_json::to_string_pretty(&Capture {
            format: FORMAT,
            layouts: self,
        })?;
        writeln!(File::create(path)?, "{text}")
    }
}

fn read(path: &Path) -> io::Result<Layouts> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return Err(io::Error::other(format!(
            "it is not a file of at most {} MiB",
            MOST_BYTES >> 20
        )));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    let text = &doca_hil_base::text_of(&bytes)
        .ok_or_else(|| io::Error::other("it is not text; save it as UTF-8"))?;
    let Header { format } = serde_json::from_str(text)?;
    if format != FORMAT {
        return Err(io::Error::other(format!(
            "it is of format {format}, and this version reads format {FORMAT}"
        )));
    }
    let Capture::<Layouts> { layouts, .. } = serde_json::from_str(text)?;
    match layouts
        .records
        .values()
        .find(|record| !record.is_consistent())
    {
        Some(record) => Err(io::Error::other(format!(
            "a field of {} lies outside it",
            record.name
        ))),
        None => Ok(layouts),
    }
}
