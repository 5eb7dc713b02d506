//! A DTS of our own: its folders, its init step and its service, as a process or a container.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::stand_in::Process;
use super::{Client, Outputs, SocketFolder, config, resident};
use crate::containers::{self, Container, Spec};
use crate::net::{Claim, Port};
use crate::scratch::{no_scratch, open_folder, scratch_in};
use crate::{Error, ErrorKind, Kind, Mode, Result, Settings};

/// Each folder under the root, and where NVIDIA's image expects it. Nothing is mounted at
/// `/dev/shm`: the host's IPC brings the host's, where the library makes its files.
const MOUNTS: [(&str, &str); 3] = [
    ("config", "/config"),
    ("data", "/data"),
    ("log", "/var/log"),
];
const SOCKETS_MOUNT: &str = "/tmp/ipc_sockets";
pub(super) const SHARED_MEMORY_VARIABLE: &str = "DOCA_SIM_DTS_SHM";
/// The version that `ci/images` gives the stand-in's image.
const STAND_IN: &str = "stand-in";

pub(super) struct Private {
    service: Option<Service>,
    client: Client,
    /// None for the stand-in as a process.
    pub image: Option<String>,
    initialised: bool,
    outlasts_ctrl_c: bool,
    pub port: Port,
    pub root: PathBuf,
    pub sockets: SocketFolder,
    pub shared_memory: PathBuf,
    /// Only one real DTS fits on a machine.
    turn: Option<Claim>,
    _scratch: TempDir,
}

enum Service {
    Process(Process),
    Container(Box<Container>),
}

impl Private {
    pub(super) fn new(settings: &Settings, client: Client) -> Result<Self> {
        let root = scratch_in(&std::env::temp_dir())?;
        for (name, _) in MOUNTS {
            open_folder(&root, name)?;
        }
        let root_path = std::path::absolute(root.path()).map_err(|error| no_scratch(&error))?;
        let in_container = settings.dts.mode == Mode::Container;
        let sockets = SocketFolder::new()?;
        // The stand-in as a process has no mounts, and looks under its root.
        std::os::unix::fs::symlink(sockets.path(), root_path.join("ipc_sockets"))
            .map_err(|error| no_scratch(&error))?;
        let shared_memory = match client {
            Client::Real => resident::SHARED_MEMORY.into(),
            // A container sees this only because it shares the host's IPC, as the real one must.
            Client::Simulated { .. } => open_folder(&sockets.parent, "shm")?,
        };
        Ok(Self {
            service: None,
            client,
            image: in_container
                .then(|| settings.image(Kind::Dts))
                .transpose()?,
            initialised: false,
            outlasts_ctrl_c: false,
            port: Port::reserve()?,
            root: root_path,
            sockets,
            shared_memory,
            turn: None,
            _scratch: root,
        })
    }

    pub(super) fn serve_program(&mut self, sockets: Option<&Path>) -> Result<()> {
        (self.shared_memory, self.outlasts_ctrl_c) = (resident::SHARED_MEMORY.into(), true);
        let Some(folder) = sockets else { return Ok(()) };
        self.sockets.borrow(folder)?;
        let link = self.root.join("ipc_sockets");
        std::fs::remove_file(&link)
            .and_then(|()| std::os::unix::fs::symlink(folder, link))
            .map_err(|error| no_scratch(&error))
    }

    pub(super) fn client_environment(&self) -> Vec<(String, String)> {
        match self.client {
            Client::Real => Vec::new(),
            Client::Simulated { .. } => {
                vec![(
                    SHARED_MEMORY_VARIABLE.into(),
                    self.shared_memory.display().to_string(),
                )]
            }
        }
    }

    pub(super) fn is_started(&self) -> bool {
        self.service.is_some()
    }

    pub(super) fn start(&mut self, outputs: &Outputs) -> Result<()> {
        self.check_pairing()?;
        if self.client == Client::Real {
            if self.turn.is_none() {
                self.turn = Some(Claim::wait_for("the DTS shared memory")?);
            }
            containers::sweep()?;
            resident::claim_shared_memory(Path::new("/"))?;
        }
        if !self.initialised {
            let env = [("DTS_CONFIG_DIR".into(), "host".into())];
            match self.spawn_stand_in("init", &env) {
                Some(process) => process?.finish()?,
                None => Container::run_once(self.spec(&env), &["/usr/bin/telemetry-init.sh"])?,
            }
            let data = if self.image.is_some() {
                "/data".into()
            } else {
                self.root.join("data")
            };
            config::edit(
                &self.root.join("config"),
                &outputs.config_keys(self.port.address, &data),
            )
            .map_err(|error| {
                let cause = format!("cannot edit dts_config.ini after the init step: {error}");
                Error::new(
                    ErrorKind::Broken,
                    cause,
                    "check that [receivers.dts] names a DTS image",
                )
            })?;
            self.initialised = true;
        }
        let sockets = self.sockets.path();
        let before = entries(sockets);
        let mut service = match self.spawn_stand_in("run", &outputs.env) {
            Some(process) => Service::Process(process?),
            None => Service::Container(Box::new(Container::start(Spec {
                entrypoint: Some("/usr/bin/telemetry-run.sh"),
                ..self.spec(&outputs.env)
            })?)),
        };
        // The sockets' names are not public, and a killed service leaves its own behind.
        let ready = || {
            Ok(self.port.accepts() && entries(sockets).iter().any(|entry| !before.contains(entry)))
        };
        match &mut service {
            Service::Process(process) => process.wait_until(ready)?,
            Service::Container(container) => container.wait_until(ready)?,
        }
        self.service = Some(service);
        Ok(())
    }

    pub(super) fn stop(&mut self) {
        self.service = None;
    }

    pub(super) fn set_paused(&mut self, paused: bool) -> Result<()> {
        match self
            .service
            .as_mut()
            .ok_or_else(|| crate::receiver::not_running(Kind::Dts))?
        {
            Service::Process(process) => process.set_paused(paused),
            Service::Container(container) => container.set_paused(paused),
        }
    }

    pub(super) fn check_running(&mut self) -> Result<()> {
        match &mut self.service {
            Some(Service::Process(process)) => process.check_running(),
            Some(Service::Container(container)) => container.check_running(),
            None => Ok(()),
        }
    }

    /// The IPC protocol is closed, so the stand-in and the real library cannot talk.
    fn check_pairing(&self) -> Result<()> {
        let Some(image) = &self.image else {
            return Ok(());
        };
        let is_stand_in = containers::identify(image)?.version.as_deref() == Some(STAND_IN);
        let (cause, remedy) = match (&self.client, is_stand_in) {
            (Client::Real, true) => (
                "is the stand-in, and the library is real",
                "name NVIDIA's image",
            ),
            (Client::Simulated { .. }, false) => (
                "is not the stand-in, and the library is simulated",
                "remove `image`",
            ),
            _ => return Ok(()),
        };
        Err(Error::new(
            ErrorKind::Settings,
            format!("{image} {cause}"),
            format!("{remedy} in [receivers.dts]"),
        ))
    }

    /// None if this DTS runs in a container.
    fn spawn_stand_in(&self, step: &str, env: &[(String, String)]) -> Option<Result<Process>> {
        let (None, Client::Simulated { stand_in }) = (&self.image, &self.client) else {
            return None;
        };
        let env = [env, &self.client_environment()].concat();
        Some(Process::spawn(
            stand_in,
            step,
            &self.root,
            &env,
            self.outlasts_ctrl_c,
        ))
    }

    fn spec(&self, env: &[(String, String)]) -> Spec {
        Spec {
            image: self.image.clone().unwrap_or_default(),
            env: [env, &self.client_environment()].concat(),
            mounts: MOUNTS
                .map(|(name, inside)| (self.root.join(name), inside))
                .into_iter()
                .chain([(self.sockets.path().into(), SOCKETS_MOUNT)])
                .collect(),
            host_namespaces: true,
            privileged: self.client == Client::Real,
            ..Spec::default()
        }
    }
}

/// A folder's entries, each with the time it last changed, so that a new socket under an old name shows.
fn entries(folder: &Path) -> Vec<(PathBuf, Option<std::time::SystemTime>)> {
    let found = std::fs::read_dir(folder).into_iter().flatten().flatten();
    found
        .map(|entry| {
            (
                entry.path(),
                entry.metadata().and_then(|data| data.modified()).ok(),
            )
        })
        .collect()
}
