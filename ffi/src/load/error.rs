//! Why DOCA, or one of its libraries, could not be loaded.

use std::path::PathBuf;

use crate::Library;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error(
        "no DOCA found: pkg-config gave no folder that holds libdoca_common, nor is it under {}. \
         Install DOCA, name its folder with --doca-prefix, or try the simulator with --sim",
        listed(.searched)
    )]
    NoDoca { searched: Vec<PathBuf> },

    #[error(
        "no DOCA found at {}: {problem}. Give --doca-prefix the folder that holds DOCA's lib or lib64, \
         such as /opt/mellanox/doca",
        .prefix.display()
    )]
    NotAnInstall { prefix: PathBuf, problem: String },

    #[error("{library} is not in {}. Install the DOCA package that provides it", .lib_dir.display())]
    Absent { library: Library, lib_dir: PathBuf },

    #[error("cannot read {}: {problem}. Check its permissions and links, or reinstall its package", .path.display())]
    Unreadable { path: PathBuf, problem: String },

    #[error("{} is not a shared library for this machine: {problem}. Reinstall its package", .path.display())]
    NotALibrary { path: PathBuf, problem: String },

    #[error(
        "{} has missing dependencies: {}. Install the packages that provide them, or add their folder to LD_LIBRARY_PATH",
        .path.display(),
        .missing.join(", ")
    )]
    MissingDependencies { path: PathBuf, missing: Vec<String> },

    #[error(
        "cannot load {}: {problem}. Check that DOCA and the libraries it needs are of one release",
        .path.display()
    )]
    Rejected { path: PathBuf, problem: String },

    #[error(
        "{} exports no function of DOCA's {library}, so it is some other library. Reinstall its package",
        .path.display()
    )]
    NotDoca { library: Library, path: PathBuf },

    #[error(
        "{} has the API of DOCA 2.5, in which the exporter is named doca_telemetry_* and no reader exists. \
         Install DOCA 2.9 or later",
        .path.display()
    )]
    OldApi { path: PathBuf },

    #[error("neither telemetry library can be used.\n  {reader}\n  {exporter}")]
    NoTelemetry {
        reader: Box<LoadError>,
        exporter: Box<LoadError>,
    },
}

fn listed(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    names.join(", ")
}
