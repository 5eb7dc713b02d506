//! Where a DOCA install keeps its parts.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::{Library, LoadError};

const USUAL_PREFIXES: [&str; 3] = ["/opt/mellanox/doca", "/usr/local", "/usr"];
const COLLECTX_LIB_DIR: &str = "/opt/mellanox/collectx/lib";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Install {
    pub prefix: Option<PathBuf>,
    pub lib_dir: PathBuf,
    /// `None` where only the run-time packages are installed.
    pub include_dir: Option<PathBuf>,
    pub pkg_config_dirs: Vec<PathBuf>,
    /// How the install was found, for reports.
    pub found_by: String,
}

impl Install {
    /// The install under `prefix`, and no other.
    pub fn at(prefix: &Path) -> Result<Self, LoadError> {
        let refuse = |problem: String| LoadError::NotAnInstall {
            prefix: prefix.to_owned(),
            problem,
        };
        let prefix = fs::canonicalize(prefix).map_err(|error| refuse(error.to_string()))?;
        fs::read_dir(&prefix).map_err(|error| refuse(error.to_string()))?;
        let multiarch = format!("lib/{ARCH}-linux-gnu");
        let lib_dir = [&multiarch, "lib64", "lib"]
            .map(|folder| prefix.join(folder))
            .into_iter()
            .find(|folder| library_file(folder, Library::Common).is_some())
            .ok_or_else(|| {
                refuse(format!(
                    "libdoca_common is in none of {multiarch}, lib64 and lib"
                ))
            })?;
        let pkg_config_dirs = [
            lib_dir.join("pkgconfig"),
            prefix.join("infrastructure/lib/pkgconfig"),
        ];
        Ok(Self {
            include_dir: with_headers(prefix.join("include")),
            pkg_config_dirs: pkg_config_dirs
                .into_iter()
                .filter(|folder| folder.is_dir())
                .collect(),
            prefix: Some(prefix),
            lib_dir,
            found_by: "--doca-prefix".to_owned(),
        })
    }

    /// The install that pkg-config names, or else the first in a usual folder.
    pub fn discover() -> Result<Self, LoadError> {
        let searched = USUAL_PREFIXES.map(PathBuf::from);
        let in_usual_folder = || {
            let install = searched.iter().find_map(|prefix| Self::at(prefix).ok())?;
            Some(Self {
                found_by: "its usual folder".to_owned(),
                ..install
            })
        };
        Self::from_pkg_config()
            .or_else(in_usual_folder)
            .ok_or_else(|| LoadError::NoDoca {
                searched: searched.to_vec(),
            })
    }

    fn from_pkg_config() -> Option<Self> {
        let lib_dir = pkg_config_folder("libdir")?;
        library_file(&lib_dir, Library::Common)?;
        Some(Self {
            prefix: pkg_config_folder("prefix"),
            lib_dir,
            include_dir: pkg_config_folder("includedir").and_then(with_headers),
            pkg_config_dirs: pkg_config_folder("pcfiledir").into_iter().collect(),
            found_by: "pkg-config".to_owned(),
        })
    }

    /// The file that the loader opens for `library`.
    pub fn library_file(&self, library: Library) -> Option<PathBuf> {
        library_file(&self.lib_dir, library)
    }

    /// The folders that a process which loads this install needs in `LD_LIBRARY_PATH`: its own, and CollectX's.
    pub fn library_search_path(&self) -> Vec<PathBuf> {
        let beside = self
            .prefix
            .as_deref()
            .and_then(Path::parent)
            .map(|parent| parent.join("collectx/lib"));
        let collectx = beside
            .into_iter()
            .chain([COLLECTX_LIB_DIR.into()])
            .find(|folder| folder.is_dir());
        [self.lib_dir.clone()].into_iter().chain(collectx).collect()
    }
}

fn with_headers(folder: PathBuf) -> Option<PathBuf> {
    folder.join("doca_error.h").exists().then_some(folder)
}

/// The soname that DOCA is known to use, else the development link, else the file of any other version.
fn library_file(lib_dir: &Path, library: Library) -> Option<PathBuf> {
    let unversioned = format!("{library}.so");
    let versioned = format!("{unversioned}.");
    let soname = format!("{versioned}2");
    fs::read_dir(lib_dir)
        .ok()?
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|name| {
            let is_version = |text: &str| doca_hil_base::version::numbers(text).is_some();
            *name == unversioned || name.strip_prefix(&versioned).is_some_and(is_version)
        })
        .min_by_key(|name| (*name != soname, name.len(), name.clone()))
        .map(|name| lib_dir.join(name))
}

fn pkg_config_folder(variable: &str) -> Option<PathBuf> {
    let mut command = Command::new("pkg-config");
    command
        .arg(format!("--variable={variable}"))
        .arg(Library::Common.pkg_config_module());
    let answer = super::tool::run(&mut command).ok()?.stdout;
    let answer = answer.trim();
    // A path with spaces comes back as it stands in the .pc file, where it may be quoted or escaped.
    fs::canonicalize(answer)
        .ok()
        .or_else(|| fs::canonicalize(shlex::split(answer)?.first()?).ok())
}
