//! A stand-in for the DOCA Telemetry Service. It has the real one's folders, entry points and
//! documented settings, and only the simulated library can talk to it.

mod config;
mod service;
#[cfg(test)]
mod tests;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::catalogue::conditions::dts::DTS_PRIVATE_SHM;
use crate::exporter::settings::Settings;

const USAGE: &str = "usage: doca-hil sim dts init|run [--root DIR]";

/// Where the service keeps its things.
struct Folders {
    config: PathBuf,
    sockets: PathBuf,
    data: PathBuf,
    log: PathBuf,
    shared_memory: PathBuf,
}

impl Folders {
    /// The host's layout under `root`, or else the container's.
    fn new(root: Option<&Path>) -> Self {
        let folder = |name, in_container: &str| {
            root.map_or_else(|| in_container.into(), |root| root.join(name))
        };
        let mut shared_memory = Settings::default().shared_memory_dir;
        if DTS_PRIVATE_SHM.active() {
            shared_memory.push("telemetry");
        }
        Self {
            config: folder("config", "/config"),
            sockets: folder("ipc_sockets", "/tmp/ipc_sockets"),
            data: folder("data", "/data"),
            log: folder("log", "/var/log"),
            shared_memory,
        }
    }
}

/// Runs `init` or `run`; `args` are the words after `dts`.
pub fn main(args: Vec<String>) -> ExitCode {
    crate::settings::check();
    let words: Vec<_> = args.iter().map(String::as_str).collect();
    let (command, root) = match words[..] {
        [command] => (command, None),
        [command, "--root", root] | ["--root", root, command] => (command, Some(root)),
        [command, option] if option.starts_with("--root=") => {
            (command, option.strip_prefix("--root="))
        }
        _ => ("", None),
    };
    let folders = Folders::new(root.map(Path::new));
    let result = match command {
        "init" => config::init(&folders),
        "run" => shed_faults().and_then(|()| service::run(&folders)),
        "--help" | "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(io::Error::other(USAGE)),
    };
    result.map_or_else(
        |error| {
            eprintln!("stand-in DTS: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Faults are the library's, and the service shares its encoders. So a service that has inherited
/// some starts this program again without them, under the same process id.
fn shed_faults() -> io::Result<()> {
    const FAULTS: &str = "DOCA_SIM_FAULTS";
    if std::env::var_os(FAULTS).is_none() {
        return Ok(());
    }
    let mut again = Command::new(std::env::current_exe()?);
    Err(again
        .args(std::env::args_os().skip(1))
        .env_remove(FAULTS)
        .exec())
}

/// Names the path in an error.
fn at(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
