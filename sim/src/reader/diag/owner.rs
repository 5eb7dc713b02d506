//! Who owns diag. It is checked only when a context is created, and ends with the owner's process.

use std::sync::atomic::{AtomicU64, Ordering};

use doca_hil_ffi::sys::DOCA_ERROR_IN_USE;
use serde::{Deserialize, Serialize};

use super::{faults, quirks, undefined_if};
use crate::abi::{Answer, require};
use crate::card::{Port, Process, Shared};
use crate::catalogue::conditions;
use crate::reader::{Stimulus, Witness};

pub static STIMULI: &[Stimulus] = &[("foreign_diag_owner", |port, amount| {
    with_owner(port, |owner| {
        owner.0 = if amount > 0 {
            Some(Holder::Foreign)
        } else {
            owner.0.filter(|&held| held != Holder::Foreign)
        };
        Ok(())
    })
})];

pub static WITNESSES: &[Witness] = &[
    ("diag_owned", |port| {
        with_owner(port, |owner| Ok(owner.living().is_some().into()))
    }),
    ("user_id", |_| Ok(if is_root() { 0 } else { 1000 })),
    ("user_capabilities", |_| {
        Ok(if is_root() { u64::MAX } else { 0 })
    }),
];

/// The user of the simulated lab is root unless a condition says otherwise, whoever runs the simulator.
pub fn is_root() -> bool {
    !conditions::NO_ROOT.active() && !conditions::NO_PRIVILEGE.active()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Holder {
    Foreign,
    /// Another program, which stays for as long as the process that it took diag from.
    Rival {
        victim: Process,
    },
    Context {
        process: Process,
        number: u64,
        /// The index of the PCI function through which it was created.
        #[serde(default)]
        function: u8,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Owner(Option<Holder>);

impl Default for Owner {
    fn default() -> Self {
        Self(
            conditions::FOREIGN_DIAG_OWNER
                .active()
                .then_some(Holder::Foreign),
        )
    }
}

impl Shared for Owner {
    const NAME: &str = "diag";
}

impl Owner {
    fn living(&self) -> Option<Holder> {
        self.0.filter(|holder| match holder {
            Holder::Foreign => true,
            Holder::Rival { victim } => victim.is_alive(),
            Holder::Context { process, .. } => {
                process.is_alive() || quirks::OWNER_OUTLIVES_PROCESS.active()
            }
        })
    }

    fn is_this_process(&self) -> bool {
        matches!(self.living(), Some(Holder::Context { process, .. }) if process.is_current())
    }

    fn is_function_of(&self, port: &Port) -> bool {
        quirks::OWNER_IS_FUNCTION.active()
            && !quirks::OWNER_PER_PORT.active()
            && matches!(self.0, Some(Holder::Context { function, .. }) if function == port.index)
    }
}

fn with_owner<R>(port: &Port, change: impl FnOnce(&mut Owner) -> Answer<R>) -> Answer<R> {
    if quirks::OWNER_PER_PORT.active() {
        port.shared(|owner, _| change(owner))
    } else {
        port.card().shared(|owner, _| change(owner))
    }
}

pub fn claim(port: &Port, force: bool) -> Answer<Holder> {
    static CONTEXTS: AtomicU64 = AtomicU64::new(0);
    let number = CONTEXTS.fetch_add(1, Ordering::Relaxed);
    let claimant = Holder::Context {
        process: Process::current(),
        number,
        function: port.index,
    };
    let force = (force && !faults::FORCE_IGNORED.active()) || faults::SECOND_OWNER.active();
    with_owner(port, |owner| {
        undefined_if(owner.is_this_process());
        if force || owner.living().is_none() || owner.is_function_of(port) {
            owner.0 = Some(claimant);
        } else {
            // A process that owns diag already goes on doing so through its first context.
            require(
                owner.is_this_process() && quirks::OWNER_IS_PROCESS.active(),
                DOCA_ERROR_IN_USE,
                "diag has another owner",
            )?;
        }
        Ok(claimant)
    })
}

pub fn lose_to_rival(port: &Port) -> Answer {
    with_owner(port, |owner| {
        owner.0 = Some(Holder::Rival {
            victim: Process::current(),
        });
        Ok(())
    })
}

/// Does nothing if another has taken diag by force meanwhile.
pub fn release(port: &Port, holder: Holder) -> Answer {
    with_owner(port, |owner| {
        owner
            .0
            .take_if(|held| *held == holder && !faults::OWNERSHIP_KEPT.active());
        Ok(())
    })
}
