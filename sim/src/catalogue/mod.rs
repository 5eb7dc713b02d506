//! The ways in which the simulator can be told to differ from a healthy card in a good lab.
//!
//! Each area has a file under `faults/` and one under `quirks/`. A line there makes a static, which
//! the code that it changes asks with [`Fault::active`] or [`Quirk::active`].

pub(crate) mod conditions;
pub(crate) mod faults;
pub(crate) mod quirks;
pub(crate) mod reach;
pub(crate) mod recode;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, OnceLock};

use crate::Config;

/// `settings` checks these names at the first call of the process.
static CHOSEN: LazyLock<Config> = LazyLock::new(Config::from_env);

/// A bug that breaks one promise. Some case must catch it.
#[derive(Debug)]
pub struct Fault {
    pub name: &'static str,
    pub description: &'static str,
    /// The prefix of the case ids that must catch it.
    pub suite: &'static str,
    /// The layer that a verdict should blame.
    pub layer: &'static str,
    pub(crate) switch: Switch,
}

/// Another legal reading of something that the sources leave open. No case may fail on it.
#[derive(Debug)]
pub struct Quirk {
    pub name: &'static str,
    pub description: &'static str,
    /// The prefix of the case ids that meet it.
    pub suite: &'static str,
    /// It was released as a fault, so a list of faults may name it too.
    pub(crate) once_a_fault: bool,
    pub(crate) switch: Switch,
}

/// A state of the lab that is nobody's bug.
#[derive(Debug)]
pub struct Condition {
    pub name: &'static str,
    pub description: &'static str,
    pub(crate) switch: Switch,
}

/// Remembers whether the process was configured with a name, so that asking is one load.
#[derive(Debug)]
pub(crate) struct Switch {
    on: OnceLock<bool>,
    chances: AtomicU64,
}

impl Switch {
    pub(crate) const fn new() -> Self {
        Self {
            on: OnceLock::new(),
            chances: AtomicU64::new(0),
        }
    }

    fn is_on<'a, Names>(&self, name: &str, names: fn(&'a Config) -> Names) -> bool
    where
        Names: IntoIterator<Item = &'a String>,
    {
        let is_chosen = || names(&CHOSEN).into_iter().any(|it| it == name);
        *self.on.get_or_init(is_chosen)
    }

    /// Counted, not drawn, so that a run can be repeated.
    fn one_in(&self, calls: u64) -> bool {
        self.chances.fetch_add(1, Ordering::Relaxed) % calls == calls / 2
    }
}

impl Fault {
    /// Whether this process has the fault.
    pub fn active(&self) -> bool {
        self.switch.is_on(self.name, |config| &config.faults)
    }

    /// True once in `calls` calls while the fault is active, first after half as many.
    pub fn one_in(&self, calls: u64) -> bool {
        self.active() && self.switch.one_in(calls)
    }

    /// True for one call in a hundred while the fault is active.
    pub fn rarely(&self) -> bool {
        self.one_in(100)
    }
}

impl Quirk {
    /// Whether this process has the quirk.
    pub fn active(&self) -> bool {
        if self.switch.on.get().is_none() {
            reach::tell(self.name);
        }
        // A valid configuration has no quirk among its faults but one that was once a fault.
        self.switch.is_on(self.name, |config| {
            config.quirks.iter().chain(&config.faults)
        })
    }

    /// True once in `calls` calls while the quirk is active, first after half as many.
    pub fn one_in(&self, calls: u64) -> bool {
        self.active() && self.switch.one_in(calls)
    }
}

impl Condition {
    /// Whether this process runs under the condition.
    pub fn active(&self) -> bool {
        self.switch.is_on(self.name, |config| &config.conditions)
    }
}

/// Dies as a library does that follows a bad pointer, leaving no core file.
pub fn crash() -> ! {
    let no_core = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: `no_core` outlives the call. No process has the first page mapped, so the write ends this one.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &no_core);
        std::ptr::without_provenance_mut::<u8>(8).write_volatile(0);
    }
    std::process::abort()
}

/// Never returns, as a library does that has deadlocked.
pub fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

/// Loses `bytes` of resident memory.
pub fn leak(bytes: usize) {
    std::hint::black_box(vec![0xa5_u8; bytes].leak());
}

/// Loses a file descriptor.
pub(crate) fn leak_descriptor() {
    std::mem::forget(std::fs::File::open("/dev/null"));
}

/// Crashes when the process exits, as a library does whose destructor follows a bad pointer.
pub(crate) fn crash_at_exit() {
    extern "C" fn destructor() {
        crash()
    }
    // SAFETY: the function takes nothing, and lives as long as the library that registers it.
    unsafe { libc::atexit(destructor) };
}

/// Does what a plain write to a closed socket does.
pub(crate) fn break_a_pipe() {
    // SAFETY: it takes a plain integer.
    unsafe { libc::raise(libc::SIGPIPE) };
}

macro_rules! declare_faults {
    ($($suite:literal blames $layer:literal {
        $($id:ident = $name:literal: $description:literal),* $(,)?
    })*) => {
        $($(pub static $id: $crate::Fault = $crate::Fault {
            name: $name,
            description: $description,
            suite: $suite,
            layer: $layer,
            switch: $crate::catalogue::Switch::new(),
        };)*)*
        pub static FAULTS: &[&$crate::Fault] = &[$($(&$id,)*)*];
    };
}

macro_rules! declare_quirks {
    ($($suite:literal {
        $($id:ident = $name:literal $((once a $fault:ident))?: $description:literal),* $(,)?
    })*) => {
        $($(pub static $id: $crate::Quirk = $crate::Quirk {
            name: $name,
            description: $description,
            suite: $suite,
            once_a_fault: !stringify!($($fault)?).is_empty(),
            switch: $crate::catalogue::Switch::new(),
        };)*)*
        pub static QUIRKS: &[&$crate::Quirk] = &[$($(&$id,)*)*];
    };
}

use {declare_faults, declare_quirks};
