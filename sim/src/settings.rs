//! The configuration of this process, read once.

use std::ffi::{CStr, OsStr};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use doca_hil_ffi::Release as Number;

use crate::config::{ChosenCard, Config, ConfigError, Identity, unknown};
use crate::release::SimulatedRelease;

/// The file beside an installed library that holds its release and cards.
pub const INSTALLED_CONFIG: &str = "doca-hil-sim.json";
const MAX_CONFIG_BYTES: u64 = 1 << 20;

struct Settings {
    config: Config,
    identity: Identity,
    release: &'static SimulatedRelease,
    cards: Vec<ChosenCard>,
}

/// A misspelt fault must not pass for a healthy run, and most calls have no way to report one,
/// so a bad configuration ends the process.
static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    load().unwrap_or_else(|error| {
        eprintln!("simulated DOCA: {error}");
        // SAFETY: `_exit` has no precondition. It runs no exit handler, which could call back in.
        unsafe { libc::_exit(2) }
    })
});

/// Every entry into the simulator calls this first.
pub fn check() {
    LazyLock::force(&SETTINGS);
}

pub fn config() -> &'static Config {
    &SETTINGS.config
}

pub fn identity() -> &'static Identity {
    &SETTINGS.identity
}

pub fn simulated_release() -> &'static SimulatedRelease {
    SETTINGS.release
}

/// Whether the release that this process simulates is `major.minor` or a later one.
pub fn at_least(major: u32, minor: u32) -> bool {
    simulated_release().number >= Number::new(major, minor, 0)
}

pub fn chosen_cards() -> &'static [ChosenCard] {
    &SETTINGS.cards
}

/// The folder of the installed library, and `None` if the simulator is linked in.
pub fn installed_lib_dir() -> Option<PathBuf> {
    let folder = own_file()?.parent()?.to_owned();
    folder.join(INSTALLED_CONFIG).exists().then_some(folder)
}

fn load() -> Result<Settings, Box<dyn std::error::Error>> {
    let mut config = Config::from_env();
    if let Some(path) = installed_lib_dir().map(|folder| folder.join(INSTALLED_CONFIG)) {
        let installed = read(&path).map_err(|error| {
            format!(
                "cannot read {}: {error}; run `doca-hil sim install` again",
                path.display()
            )
        })?;
        config.release = config.release.or(installed.release);
        if config.cards.is_empty() {
            config.cards = installed.cards;
        }
    }
    config.validate()?;
    let identity = Identity::from_env();
    identity.validate()?;
    Ok(Settings {
        identity,
        release: config.chosen_release()?,
        cards: config.chosen_cards()?,
        config,
    })
}

impl Config {
    /// Checks that every name exists.
    pub fn validate(&self) -> Result<(), ConfigError> {
        self.chosen_release()?;
        self.chosen_cards()?;
        let once_faults = crate::quirks().filter(|quirk| quirk.once_a_fault);
        check_names(
            "fault",
            &self.faults,
            (crate::faults().map(|fault| fault.name)).chain(once_faults.map(|quirk| quirk.name)),
        )?;
        check_names(
            "quirk",
            &self.quirks,
            crate::quirks().map(|quirk| quirk.name),
        )?;
        check_names(
            "condition",
            &self.conditions,
            crate::conditions().map(|state| state.name),
        )
    }
}

fn check_names(
    kind: &'static str,
    names: &[String],
    valid: impl Iterator<Item = &'static str>,
) -> Result<(), ConfigError> {
    let valid: Vec<_> = valid.collect();
    match names.iter().find(|name| !valid.contains(&name.as_str())) {
        Some(name) => Err(unknown(kind, name, valid)),
        None => Ok(()),
    }
}

fn read(path: &Path) -> std::io::Result<Config> {
    let file = std::fs::File::open(path)?.take(MAX_CONFIG_BYTES);
    Ok(serde_json::from_reader(std::io::BufReader::new(file))?)
}

/// The file that this code was loaded from, with symbolic links followed.
fn own_file() -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `info` when it succeeds, and the name lives while this code is loaded.
    let name = unsafe {
        if libc::dladdr(own_file as *const libc::c_void, info.as_mut_ptr()) == 0 {
            return None;
        }
        CStr::from_ptr(info.assume_init().dli_fname.as_ref()?)
    };
    Path::new(OsStr::from_bytes(name.to_bytes()))
        .canonicalize()
        .ok()
}
