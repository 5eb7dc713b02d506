//! Packs a folder for the connection. Only files and folders cross it, so no link can lead out of either end.

use std::io;
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use fs_err::{self as fs, File};

pub struct Packer(tar::Builder<GzEncoder<File>>);

impl Packer {
    pub fn create(path: &Path) -> io::Result<Self> {
        Ok(Self(tar::Builder::new(GzEncoder::new(
            File::create(path)?,
            Compression::fast(),
        ))))
    }

    pub fn add_file(&mut self, name: &Path, path: &Path) -> io::Result<()> {
        self.0.append_file(name, File::open(path)?.file_mut())
    }

    pub fn add_folder(
        &mut self,
        name: &Path,
        dir: &Path,
        left_out: Option<&str>,
    ) -> io::Result<()> {
        self.0.append_dir(name, dir)?;
        for entry in fs::read_dir(dir)? {
            let entry = entry?;
            let (kind, name) = (entry.file_type()?, name.join(entry.file_name()));
            if kind.is_file() {
                self.add_file(&name, &entry.path())?;
            } else if kind.is_dir() && left_out.is_none_or(|it| entry.file_name() != it) {
                self.add_folder(&name, &entry.path(), None)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.into_inner()?.finish().map(drop)
    }
}

pub fn unpack(path: &Path, into: &Path) -> io::Result<()> {
    fs::create_dir_all(into)?;
    let mut archive = tar::Archive::new(GzDecoder::new(File::open(path)?));
    for entry in archive.entries()? {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        if kind.is_file() || kind.is_dir() || kind.is_gnu_sparse() {
            entry.unpack_in(into)?;
        }
    }
    // The checksum comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)
}

/// Whether the record in `later` holds every attempt of that in `earlier`.
pub fn continues(later: &Path, earlier: &Path) -> bool {
    let journal = |dir: &Path| fs::read(dir.join(super::messages::JOURNAL)).unwrap_or_default();
    later.join("plan.json").exists() && journal(later).starts_with(&journal(earlier))
}
