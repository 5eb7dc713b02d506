//! The device under test: a loaded DOCA, and for a reader case one port.

use fs_err as fs;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use doca_hil_ffi::{Device, DeviceInfo, Doca, Install, Layouts, Linked, TraceLog};
use doca_hil_receivers::Settings;
use doca_hil_reports::Layer;

use super::{Outcome, Stop, devices, legal, library};
use crate::Lab;
use crate::lab::rig::{PciAddress, Rig};
use crate::lab::worker::{Event, Waits, WorkDir};
use crate::lab::{Options, Setup, os, worker};

#[derive(Clone)]
pub struct Dut {
    pub(crate) setup: Setup,
    pub(crate) setup_file: PathBuf,
    pub(crate) dir: WorkDir,
    pub(crate) port: Option<PciAddress>,
    pub(crate) linked: Linked,
    pub(crate) seed: u64,
    pub(crate) marker: u64,
    pub(crate) waits: Waits,
}

impl Dut {
    /// Loads DOCA on first use. Bind listeners and set variables before that.
    pub fn doca(&self) -> Outcome<&'static Doca> {
        worker::load_doca_once(|| library::load(self))
    }

    /// The struct layouts of the loaded release.
    pub fn layouts(&self) -> Outcome<&'static Layouts> {
        Ok(self.doca()?.layouts()?)
    }

    /// Sets one of DOCA's environment variables. No thread may be running, nor DOCA loaded.
    pub fn set_variable(&self, name: &str, value: impl AsRef<OsStr>) -> Outcome {
        self.change_variable(name, Some(value.as_ref()))
    }

    pub(crate) fn change_variable(&self, name: &str, value: Option<&OsStr>) -> Outcome {
        let outcome = match worker::loaded_doca() {
            Some(_) => Err(std::io::Error::other("DOCA is already loaded")),
            None => os::change_variable(name, value),
        };
        outcome.map_err(|cause| Stop::inconclusive(format!("cannot set {name}: {cause}")))
    }

    pub fn port(&self) -> Outcome<PciAddress> {
        self.port.ok_or_else(|| {
            Stop::blocked(
                Layer::Device,
                "DOCA lists no physical function on this machine",
                "check the card with lspci and load mlx5_ib, or run only `install exporter`",
            )
        })
    }

    /// Opens the port under test.
    pub fn device(&self) -> Outcome<Device> {
        self.device_at(self.port()?)
    }

    pub fn device_at(&self, port: PciAddress) -> Outcome<Device> {
        legal(self.with_info_at(port, |info| info.open())?)
    }

    /// Asks about the port under test without opening it.
    pub fn with_device_info<T>(&self, ask: impl FnOnce(&DeviceInfo) -> T) -> Outcome<T> {
        self.with_info_at(self.port()?, ask)
    }

    fn with_info_at<T>(&self, port: PciAddress, ask: impl FnOnce(&DeviceInfo) -> T) -> Outcome<T> {
        let devices = devices::list_devices(self.doca()?)?;
        let entries = devices.iter().flat_map(|list| list.iter());
        match entries
            .into_iter()
            .find(|info| devices::physical_function(info) == Some(port))
        {
            Some(info) => Ok(ask(&info)),
            None => Err(Stop::blocked(
                Layer::Device,
                format!("DOCA no longer lists {port}"),
                "look in dmesg for a reset or a removal of the card",
            )),
        }
    }

    /// The other ports of the same card that this run may use.
    pub fn sibling_ports(&self) -> Vec<PciAddress> {
        let is_sibling = |other: &PciAddress| {
            self.port
                .is_some_and(|port| *other != port && other.card() == port.card())
        };
        self.setup.ports().into_iter().filter(is_sibling).collect()
    }

    pub fn lab(&self) -> Lab<'_> {
        Lab {
            setup: &self.setup,
            port: self.port,
        }
    }

    pub fn options(&self) -> &Options {
        &self.setup.options
    }

    pub fn rig(&self) -> &Rig {
        &self.options().rig
    }

    /// For a case that measures or floods the library's output, which the rig's receivers must not get.
    /// DTS stays as it is.
    pub fn with_embedded_listeners(&self) -> Self {
        let mut dut = self.clone();
        let receivers = &mut dut.setup.options.rig.receivers;
        *receivers = Settings {
            dts: receivers.dts.clone(),
            ..Settings::default()
        };
        dut
    }

    pub fn install(&self) -> &Install {
        &self.options().target.install
    }

    /// How long a record may take to reach a receiver.
    pub fn delivery_deadline(&self) -> Duration {
        self.rig().deadlines.delivery()
    }

    /// Differs in every attempt, so that no earlier record can be taken for ours.
    pub fn marker(&self) -> u64 {
        self.marker
    }

    /// The same for one case under one `--seed`.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// A private folder, kept as evidence unless the case passes.
    pub fn scratch(&self, name: &str) -> Outcome<PathBuf> {
        let dir = self.dir.path().join(name);
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }

    /// The folder of the run that holds what its cases share.
    pub fn shared_dir(&self) -> &Path {
        self.setup_file.parent().unwrap_or(Path::new("."))
    }

    /// Every DOCA call that this process has made.
    pub fn trace(&self) -> Outcome<TraceLog> {
        Ok(self.dir.read_trace()?)
    }

    /// What the library has logged so far; of a very long log, the start and the end.
    pub fn library_log(&self) -> Outcome<String> {
        Ok(worker::log::read(&self.dir.library_log())?)
    }

    /// For a case that makes too many calls to log each. It loads DOCA.
    pub(crate) fn log_only_warnings(&self) -> Outcome {
        self.doca()?
            .set_log_level(doca_hil_ffi::sys::DOCA_LOG_LEVEL_WARNING);
        Ok(())
    }

    /// Ends the case as not tested unless the lab offers what its clause is about, such as a link.
    pub fn only_if(&self, is_offered: bool, otherwise: impl Display) -> Outcome {
        match is_offered {
            true => Ok(()),
            false => Err(Stop::untested(otherwise)),
        }
    }

    /// Call this before a call that the API reference forbids or does not cover.
    ///
    /// From here on a crash, a hang or a refused legal call is judged at the clause's standing,
    /// since the library may have been left in any state.
    pub fn leave_contract(&self) {
        worker::emit(&Event::LeftContract);
    }

    /// Call this where a case comes to rest on a mapping or a setting that no source describes.
    ///
    /// It is then judged as unspecified. A malfunction, such as a crash, still fails it.
    pub fn leave_sources(&self) {
        worker::emit(&Event::LeftSources);
    }

    /// Gives the case this much time beyond its deadline, for work of a known length.
    pub fn extend_deadline(&self, extra: Duration) {
        worker::emit(&Event::MoreTime(extra));
    }

    /// Loads DOCA, then gives up root if this process has it.
    pub fn become_ordinary_user(&self) -> Outcome {
        self.doca()?;
        os::become_ordinary_user().map_err(|cause| {
            Stop::blocked(
                Layer::Privilege,
                format!("cannot give up root: {cause}"),
                "run this case as an ordinary user",
            )
        })
    }

    /// A command whose process dies with the thread that spawns it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        os::dies_with_parent(&mut command);
        command
    }
}
