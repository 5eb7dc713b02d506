//! The DOCA Telemetry Service, seen only through its documented outputs: its Prometheus endpoint,
//! which `take` scrapes, and whichever [`Outputs`] a case points at the other receivers.

mod config;
mod facts;
mod private;
mod resident;
mod sockets;
mod stand_in;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use crate::prometheus::{Endpoint, Sample};
use crate::receiver::{CONTROL_DEADLINE, control_lost};
use crate::runtime::poll;
use crate::{Ability, Error, ErrorKind, Finding, Kind, Mode, Receiver, Result, Settings};
pub use config::Outputs;
use facts::{Facts, Memory};
use private::{Private, SHARED_MEMORY_VARIABLE};
pub(crate) use resident::resident_url;
pub use resident::{SHARED_MEMORY, sign_of_life, sockets_dir};
pub use sockets::SocketFolder;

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
    client: Client,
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
            let private = Private::new(&settings, client.clone())?;
            (private.port.url("/metrics"), Some(private))
        };
        Ok(Self {
            settings,
            client,
            private,
            outputs,
            endpoint: Endpoint::new(url),
            paused: false,
        })
    }

    /// For a program that is running already, and so has its own `/dev/shm`, and perhaps its own socket
    /// folder. A DTS of ours takes only a folder that is empty, and a Ctrl-C does not reach it.
    pub fn bind_for_program(
        settings: &Settings,
        client: Client,
        outputs: Outputs,
        sockets: Option<&Path>,
    ) -> Result<Self> {
        let mut dts = Self::bind(settings, client, outputs)?;
        if let Some(private) = &mut dts.private {
            private.serve_program(sockets)?;
        }
        Ok(dts)
    }

    /// The folder to give the exporter for its IPC sockets.
    pub fn sockets_dir(&self) -> PathBuf {
        match &self.private {
            Some(private) => private.sockets.path().into(),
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

    /// The image that it runs, if that can be told. A stand-in must be running.
    pub fn image(&self) -> Option<String> {
        match (&self.client, &self.private) {
            (Client::Real, Some(private)) => private.image.clone(),
            _ => self.facts().image,
        }
    }

    /// Whether it has our `/dev/shm`, if its process can be seen from here.
    pub fn shares_memory(&self) -> Option<bool> {
        let memory = self.facts().memory;
        (memory != Memory::Unknown).then_some(memory == Memory::Ours)
    }

    /// All that stands between the library and a scrape of this running service.
    pub fn obstacles(&mut self) -> Vec<Error> {
        let endpoint = self.check_endpoint();
        let checks = self.check_ipc().into_iter().chain([endpoint]);
        checks.filter_map(Result::err).collect()
    }

    /// The folder that the library has for `/dev/shm`.
    fn client_memory(&self) -> PathBuf {
        let simulated = std::env::var_os(SHARED_MEMORY_VARIABLE).filter(|it| !it.is_empty());
        match (&self.private, &self.client, simulated) {
            (Some(private), ..) => private.shared_memory.clone(),
            (None, Client::Simulated { .. }, Some(folder)) => folder.into(),
            _ => SHARED_MEMORY.into(),
        }
    }

    fn facts(&self) -> Facts {
        match self.client {
            Client::Real => Facts::of_service(Path::new("/")),
            Client::Simulated { .. } => {
                Facts::of_stand_in(&self.sockets_dir(), &self.client_memory())
            }
        }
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

    fn check_ipc(&self) -> [Result<()>; 4] {
        let sockets = self.sockets_dir();
        let has_socket = || match resident::has_entries(&sockets) {
            true => check_writable(&sockets),
            false => Err(Error::new(
                ErrorKind::ControlLost,
                format!("DTS has no socket in {}", sockets.display()),
                "start DTS without `standalone=true`, or set `sockets_dir` in [receivers.dts] to the folder that it has at /tmp/ipc_sockets",
            )),
        };
        [
            sockets::check_length(&sockets),
            has_socket(),
            check_writable(&self.client_memory()),
            self.facts().memory.check(),
        ]
    }

    fn check_endpoint(&mut self) -> Result<()> {
        poll(CONTROL_DEADLINE, || {
            self.endpoint.scrape()?;
            Ok(self.endpoint.last.is_ok().then_some(()))
        })?;
        self.endpoint.last().map(drop).map_err(|why| {
            let cause = format!(
                "DTS's Prometheus endpoint {} cannot be scraped: {why}",
                self.endpoint.url
            );
            let remedy = "set `prometheus=http://127.0.0.1:9100` in its dts_config.ini (a link: edit the file that it points to) and give DTS a minute to restart, or set `url` in [receivers.dts]";
            Error::new(ErrorKind::ControlLost, cause, remedy)
        })
    }
}

fn check_writable(folder: &Path) -> Result<()> {
    access(folder, Access::WRITE_OK | Access::EXEC_OK).map_err(|error| {
        Error::new(
            ErrorKind::ControlLost,
            format!(
                "DTS's folder {} cannot be written: {error}",
                folder.display()
            ),
            "run as root, or give this user access to it",
        )
    })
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
            Some(private) => {
                private.start(&self.outputs)?;
                self.facts().memory.check()
            }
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
    /// its sockets are open to us, it has our `/dev/shm`, and its endpoint answers.
    fn control(&mut self) -> Result<()> {
        if !self.answers() {
            return Err(control_lost(Kind::Dts, "it is stopped or paused"));
        }
        self.private
            .iter_mut()
            .try_for_each(Private::check_running)?;
        self.check_ipc().into_iter().collect::<Result<()>>()?;
        self.check_endpoint()
    }
}
