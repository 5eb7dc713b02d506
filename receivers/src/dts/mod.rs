//! The DOCA Telemetry Service, seen only through its documented outputs: its Prometheus endpoint,
//! which `take` scrapes, and whichever [`Outputs`] a case points at the other receivers.

mod config;
mod private;
mod resident;
mod stand_in;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use crate::prometheus::{Endpoint, Sample};
use crate::receiver::{CONTROL_DEADLINE, control_lost};
use crate::runtime::poll;
use crate::{Ability, Error, ErrorKind, Finding, Kind, Mode, Receiver, Result, Settings};
pub use config::Outputs;
use private::Private;
pub(crate) use resident::resident_url;
pub use resident::{SHARED_MEMORY, sign_of_life, sockets_dir};

/// The library that will publish. Each kind can talk only to its own kind of DTS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Client {
    Real,
    /// `stand_in` is the command line that takes `init --root DIR` and `run --root DIR`.
    Simulated {
        stand_in: Vec<OsString>,
    },
}

impl Client {
    /// Whether these settings give this client a DTS. It starts nothing.
    pub fn can_use(&self, settings: &Settings) -> Result<()> {
        // A stand-in may be attached to, but never at the customary address or folder.
        let names_its_own = settings.dts.url.is_some() && settings.dts.sockets_dir.is_some();
        let (cause, remedy) = match (self, settings.mode(Kind::Dts), &settings.dts.image) {
            (Self::Real, Mode::Embedded, _) => (
                "the rig declares no DTS, and the real library cannot use the stand-in",
                "set mode = \"attach\", or mode = \"container\" and `image`, in [receivers.dts]",
            ),
            (Self::Real, Mode::Container, None) => (
                "the rig names no DTS image",
                "set image = \"nvcr.io/nvidia/doca/doca_telemetry:TAG\" in [receivers.dts]",
            ),
            (Self::Simulated { .. }, Mode::Attach, _) if !names_its_own => (
                "the simulator cannot publish to a real DTS",
                "set mode = \"embedded\" in [receivers.dts], or a stand-in's `url` and `sockets_dir`",
            ),
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Unsupported, cause, remedy))
    }
}

pub struct Dts {
    settings: Settings,
    /// None when we attach to the resident one, which we only ever scrape.
    private: Option<Private>,
    outputs: Outputs,
    endpoint: Endpoint,
    paused: bool,
}

impl Dts {
    pub fn bind(settings: &Settings, client: Client, outputs: Outputs) -> Result<Self> {
        let settings = settings.checked_for(Kind::Dts)?;
        client.can_use(&settings)?;
        if outputs != Outputs::default() {
            settings.supports(Kind::Dts, Ability::Configure)?;
        }
        let (url, private) = if settings.mode(Kind::Dts) == Mode::Attach {
            (resident_url(&settings)?, None)
        } else {
            let private = Private::new(&settings, client)?;
            (private.port.url("/metrics"), Some(private))
        };
        Ok(Self {
            settings,
            private,
            outputs,
            endpoint: Endpoint::new(url),
            paused: false,
        })
    }

    /// The folder to give the exporter for its IPC sockets.
    pub fn sockets_dir(&self) -> PathBuf {
        match &self.private {
            Some(private) => private.root.join("ipc_sockets"),
            None => resident::sockets_dir(&self.settings),
        }
    }

    /// Variables that the publishing process must set before it loads the library.
    pub fn client_environment(&self) -> Vec<(String, String)> {
        self.private
            .as_ref()
            .map(Private::client_environment)
            .unwrap_or_default()
    }

    /// Where a DTS of ours writes its data files.
    pub fn data_dir(&self) -> Option<PathBuf> {
        self.private
            .as_ref()
            .map(|private| private.root.join("data"))
    }

    /// The text that the last `take` scraped, or why it got none.
    pub fn last_scrape(&self) -> Result<&[u8], &str> {
        self.endpoint.last()
    }

    fn answers(&self) -> bool {
        !self.paused && self.private.as_ref().is_none_or(Private::is_started)
    }

    fn set_paused(&mut self, paused: bool) -> Result<()> {
        self.supports(Ability::Pause)?;
        if let Some(private) = &mut self.private {
            private.set_paused(paused)?;
            self.paused = paused;
        }
        Ok(())
    }

    fn check_access(&self) -> Result<()> {
        let sockets = self.sockets_dir();
        let shared = self
            .private
            .as_ref()
            .map_or(Path::new(resident::SHARED_MEMORY), |ours| {
                &ours.shared_memory
            });
        // Whether the service or its client creates the shared folder is not documented.
        let shared = if shared.exists() {
            shared
        } else {
            shared.parent().unwrap_or(shared)
        };
        for folder in [&sockets, shared] {
            access(folder, Access::WRITE_OK | Access::EXEC_OK).map_err(|error| {
                let cause = format!(
                    "DTS's folder {} cannot be written: {error}",
                    folder.display()
                );
                Error::new(
                    ErrorKind::ControlLost,
                    cause,
                    "run as root, and check that DTS runs with IPC on",
                )
            })?;
        }
        if resident::has_entries(&sockets) {
            Ok(())
        } else {
            Err(control_lost(
                Kind::Dts,
                format!("it has no socket in {}", sockets.display()),
            ))
        }
    }
}

impl Receiver for Dts {
    type Item = Sample;

    fn kind(&self) -> Kind {
        Kind::Dts
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn start(&mut self) -> Result<()> {
        match &mut self.private {
            Some(private) if private.is_started() => Ok(()),
            Some(private) => private.start(&self.outputs),
            None => self.control(),
        }
    }

    fn stop(&mut self) -> Result<()> {
        self.supports(Ability::Stop)?;
        self.private.iter_mut().for_each(Private::stop);
        self.paused = false;
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.set_paused(true)
    }

    fn resume(&mut self) -> Result<()> {
        self.set_paused(false)
    }

    fn take(&mut self) -> Result<Vec<Sample>> {
        if self.answers() {
            self.endpoint.scrape()
        } else {
            Ok(Vec::new())
        }
    }

    fn findings(&self) -> Vec<Finding> {
        self.endpoint.findings.all()
    }

    /// DTS documents no count of its own.
    fn drops(&self) -> Result<u64> {
        Ok(0)
    }

    /// We cannot speak the closed IPC protocol, so this checks all around it: the service runs,
    /// its sockets and shared memory are open to us, and its endpoint answers.
    fn control(&mut self) -> Result<()> {
        if !self.answers() {
            return Err(control_lost(Kind::Dts, "it is stopped or paused"));
        }
        self.private
            .iter_mut()
            .try_for_each(Private::check_running)?;
        self.check_access()?;
        poll(CONTROL_DEADLINE, || {
            Ok(self
                .endpoint
                .scrape()
                .map(|_| self.endpoint.last.is_ok())?
                .then_some(()))
        })?;
        self.endpoint.last().map(drop).map_err(|why| {
            let cause = format!(
                "DTS's Prometheus endpoint {} cannot be scraped: {why}",
                self.endpoint.url
            );
            let remedy = "check `prometheus=` in its dts_config.ini, and `url` in [receivers.dts]";
            Error::new(ErrorKind::ControlLost, cause, remedy)
        })
    }
}
