//! One library, opened for the life of the process.

use std::error::Error;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::NonNull;

use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_NOW};

use super::{elf, tool};
use crate::{FUNCTIONS, Install, Library, LoadError};

/// Before the rename, `libdoca_telemetry` was the exporter and had this function.
const OLD_EXPORTER_FUNCTION: &str = "doca_telemetry_schema_init";

pub(crate) struct Opened {
    /// Never closed: DOCA starts threads and registers exit handlers.
    handle: ManuallyDrop<unix::Library>,
    pub path: PathBuf,
}

impl Opened {
    pub fn open(install: &Install, library: Library) -> Result<Self, LoadError> {
        let path = install
            .library_file(library)
            .ok_or_else(|| LoadError::Absent {
                library,
                lib_dir: install.lib_dir.clone(),
            })?;
        elf::check_loadable(&path)?;
        // Asked of the file, since the old exporter need not load for us to recognise it.
        let exports = |name| {
            elf::exported_functions(&path).is_ok_and(|all| all.iter().any(|export| export == name))
        };
        if library == Library::Telemetry
            && exports(OLD_EXPORTER_FUNCTION)
            && !exports("doca_telemetry_diag_create")
        {
            return Err(LoadError::OldApi { path });
        }
        // SAFETY: loading runs the library's initialisers, which is what the user asked for by naming this install.
        let handle = unsafe { unix::Library::open(Some(&path), RTLD_NOW | RTLD_GLOBAL) }
            .map_err(|error| explain(&path, &error))?;
        let opened = Self {
            handle: ManuallyDrop::new(handle),
            path,
        };
        let mut own = FUNCTIONS
            .iter()
            .filter(|function| function.library == library);
        if !own.any(|function| opened.symbol(function.name).is_some()) {
            return Err(LoadError::NotDoca {
                library,
                path: opened.path,
            });
        }
        Ok(opened)
    }

    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only taken as an address.
        let symbol = unsafe { self.handle.get::<*mut c_void>(name) }.ok()?;
        NonNull::new(symbol.into_raw())
    }
}

fn explain(path: &Path, error: &libloading::Error) -> LoadError {
    let problem = error
        .source()
        .map_or_else(|| error.to_string(), ToString::to_string);
    let path = path.to_owned();
    let Some((first, _)) = problem.split_once(": cannot open shared object file") else {
        return LoadError::Rejected { path, problem };
    };
    let mut missing = vec![first.to_owned()];
    for name in unresolved_by_ldd(&path) {
        if !missing.contains(&name) {
            missing.push(name);
        }
    }
    LoadError::MissingDependencies { path, missing }
}

/// `dlopen` stops at the first missing dependency. `ldd`, where it exists, names them all.
fn unresolved_by_ldd(path: &Path) -> Vec<String> {
    let Ok(ran) = tool::run(Command::new("ldd").arg(path)) else {
        return Vec::new();
    };
    ran.stdout
        .lines()
        .filter_map(|line| line.trim().strip_suffix(" => not found"))
        // It cannot see that libdoca_common is already loaded.
        .filter(|name| !name.starts_with(Library::Common.stem()))
        .map(str::to_owned)
        .collect()
}
