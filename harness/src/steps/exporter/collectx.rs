//! The parts of CollectX, the backend of the exporter, that an install may lack.

use fs_err as fs;
use std::path::PathBuf;

use crate::lab::Target;
use crate::{Dut, Layer, Outcome, Stop};

/// The soname that the exporter was seen to need.
pub(crate) const LIBRARY: &str = "libclx_api.so.1";
pub(crate) const INSTALL_PLUGINS: &str = "reinstall the package that holds CollectX (collectx-clxapi), and keep its `exporters` folder beside its library";

/// The folder of the CollectX that a worker loads, if it is in one of the install's own.
pub(crate) fn folder(target: &Target) -> Option<PathBuf> {
    let mut folders = target.install.library_search_path().into_iter();
    folders.find(|folder| target.linked || folder.join(LIBRARY).exists())
}

/// A destination that CollectX serves from a library of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plugin {
    Netflow,
    Otlp,
    RemoteWrite,
}

impl Plugin {
    pub(crate) const ALL: [Self; 3] = [Self::Netflow, Self::Otlp, Self::RemoteWrite];

    pub(crate) fn destination(self) -> &'static str {
        match self {
            Self::Netflow => "NetFlow",
            Self::Otlp => "OTLP",
            Self::RemoteWrite => "remote write",
        }
    }

    /// A part of its file's name. NVIDIA names two of them, and NetFlow's is a guess.
    fn stem(self) -> &'static str {
        match self {
            Self::Netflow => "netflow",
            Self::Otlp => "open_telemetry",
            Self::RemoteWrite => "remote_write",
        }
    }

    /// Blocks the case if CollectX lacks this plug-in.
    ///
    /// Call it once nothing at all has come straight from the library. A CollectX that keeps its
    /// plug-ins elsewhere then never blocks a case that works.
    pub fn require(self, dut: &Dut) -> Outcome {
        match Plugins::of(&dut.options().target) {
            Some(plugins) if !plugins.has(self) => Err(Stop::blocked(
                Layer::Install,
                format!("nothing arrived, and {}", plugins.absence_of(self)),
                INSTALL_PLUGINS,
            )),
            _ => Ok(()),
        }
    }
}

/// The plug-ins beside CollectX's library.
pub(crate) struct Plugins {
    pub folder: PathBuf,
    pub names: Vec<String>,
}

impl Plugins {
    pub fn of(target: &Target) -> Option<Self> {
        let folder = folder(target)?.join("exporters");
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.path().is_file());
        let mut names =
            Vec::from_iter(files.filter_map(|file| file.file_name().into_string().ok()));
        names.retain(|name| name.ends_with("_exporter.so"));
        names.sort();
        Some(Self { folder, names })
    }

    pub fn has(&self, plugin: Plugin) -> bool {
        self.names.iter().any(|name| name.contains(plugin.stem()))
    }

    pub fn absence_of(&self, plugin: Plugin) -> String {
        let (destination, folder) = (plugin.destination(), self.folder.display());
        format!("CollectX has no plug-in for {destination} in {folder}")
    }
}
