//! The diag domain: the life of a context, from ownership to samples.

mod counter;
mod format;
pub mod owner;
mod pace;
mod ring;
mod sampler;
pub mod settings;

use std::ffi::c_void;

use doca_hil_ffi::sys::{self, DOCA_ERROR_BAD_STATE, DOCA_ERROR_INVALID_VALUE};

use crate::abi::{Answer, In, Opaque, Out, Owned, exports, refuse, require};
use crate::card::{Feature, Port};
use crate::catalogue::faults::diag as faults;
use crate::catalogue::quirks::diag as quirks;
use crate::catalogue::{crash, hang, leak};
use crate::common::device::Device;
use crate::logger;
use counter::Counter;
use format::Format;
use owner::Holder;
use sampler::Sampler;
use settings::Settings;

pub struct Diag {
    port: &'static Port,
    holder: Holder,
    settings: Settings,
    counters: Vec<Counter>,
    state: State,
}

enum State {
    Idle,
    /// Ready to start once there are counters.
    Configured,
    Running(Box<Sampler>),
}

impl Opaque for Diag {
    type C = sys::doca_telemetry_diag;
}

impl Diag {
    fn require_configured(&self) -> Answer {
        match self.state {
            State::Idle => refuse(DOCA_ERROR_BAD_STATE, "no configuration is applied"),
            State::Configured => Ok(()),
            State::Running(_) => refuse(DOCA_ERROR_BAD_STATE, "the context is started"),
        }
    }

    fn require_not_idle(&self) -> Answer {
        require(
            !matches!(self.state, State::Idle),
            DOCA_ERROR_BAD_STATE,
            "no configuration is applied",
        )
    }

    fn is_running(&self) -> bool {
        matches!(self.state, State::Running(_))
    }

    fn sampler(&mut self) -> Answer<&mut Sampler> {
        self.port.reach()?;
        match &mut self.state {
            State::Running(sampler) => Ok(sampler),
            _ => refuse(DOCA_ERROR_BAD_STATE, "the context is not started"),
        }
    }

    fn find(&self, id: u64) -> Answer<Counter> {
        Counter::find(id, self.port, self.settings.is_synchronised())
    }

    fn say(&self, change: &str) {
        logger::debug(format_args!("diag on {}: {change}", self.port.address));
    }
}

/// Marks a call that the API reference forbids or does not cover.
fn undefined_if(is_undefined: bool) {
    if is_undefined && quirks::UNDEFINED_CALLS_CRASH.active() {
        crash();
    }
}

/// The ways in which a query fails before it reads anything.
fn misbehave_in_query() -> Answer {
    if faults::QUERY_CRASHES.rarely() {
        crash();
    }
    if faults::QUERY_LEAKS.active() {
        leak(64 << 10);
    }
    require(
        !faults::QUERY_AGAIN.active(),
        sys::DOCA_ERROR_AGAIN,
        "no snapshot is ready",
    )?;
    require(
        !faults::QUERY_DRIVER_ERROR.rarely(),
        sys::DOCA_ERROR_DRIVER,
        "the firmware command failed",
    )
}

exports!(
    fn doca_telemetry_diag_create(
        device: &Device,
        force: u8,
        created: Out<*mut sys::doca_telemetry_diag>,
    ) -> Answer {
        if faults::CRASHES_AT_EXIT.active() {
            crate::catalogue::crash_at_exit();
        }
        let port = device.0;
        port.offers(Feature::Diag)?;
        let holder = owner::claim(port, force != 0)?;
        let diag = Diag {
            port,
            holder,
            settings: Settings::default(),
            counters: Vec::new(),
            state: State::Idle,
        };
        diag.say("created, and is the owner");
        created.create(diag)
    }

    fn doca_telemetry_diag_destroy(diag: Owned<Diag>) -> Answer {
        let stopped = match diag.state {
            State::Idle => true,
            State::Configured => quirks::DESTROY_WHEN_CONFIGURED.active(),
            State::Running(_) => false,
        };
        undefined_if(matches!(diag.state, State::Configured));
        require(stopped, DOCA_ERROR_BAD_STATE, "the context is not stopped")?;
        owner::release(diag.port, diag.holder)?;
        diag.free().say("destroyed");
        Ok(())
    }

    fn doca_telemetry_diag_apply_config(diag: &mut Diag) -> Answer {
        if !matches!(diag.state, State::Idle) {
            undefined_if(true);
            return require(
                quirks::LENIENT_ORDER.active(),
                DOCA_ERROR_BAD_STATE,
                "the configuration is applied",
            );
        }
        diag.port.reach()?;
        // The real code of this refusal is not known. DRIVER is the one most like a bug.
        require(
            owner::is_root() && !faults::CONFIG_DRIVER_ERROR.active(),
            sys::DOCA_ERROR_DRIVER,
            "the firmware command was refused",
        )?;
        diag.settings.require_consistent()?;
        diag.state = State::Configured;
        diag.say("configured");
        Ok(())
    }

    fn doca_telemetry_diag_check_data_id(diag: &Diag, id: u64) -> Answer {
        diag.require_configured()?;
        undefined_if(!diag.counters.is_empty());
        let in_order = diag.counters.is_empty() || quirks::LENIENT_ORDER.active();
        require(in_order, DOCA_ERROR_BAD_STATE, "the counters are applied")?;
        diag.find(id).map(drop)
    }

    fn doca_telemetry_diag_apply_counters_list_by_id(
        diag: &mut Diag,
        ids: In<u64>,
        count: u32,
        blamed: Out<u64>,
    ) -> Answer {
        blamed.set(0)?;
        require(
            diag.settings.max_ids > 0 || !quirks::ARGUMENTS_BEFORE_STATE.active(),
            sys::DOCA_ERROR_FULL,
            "no maximum of IDs is set",
        )?;
        diag.require_configured()?;
        undefined_if(!diag.counters.is_empty());
        require(count > 0, DOCA_ERROR_INVALID_VALUE, "the list is empty")?;
        let mut counters = if quirks::IDS_APPENDED.active() {
            diag.counters.clone()
        } else {
            Vec::new()
        };
        let fits = counters.len() + count as usize <= diag.settings.max_ids as usize;
        require(fits, sys::DOCA_ERROR_FULL, "more IDs than the set maximum")?;
        let ids = ids.first(count as usize);
        for &id in ids {
            match diag.find(id).and_then(Counter::take_resources) {
                Ok(counter) => counters.push(counter),
                Err(refusal) => {
                    blamed.set(if faults::WRONG_ID_BLAMED.active() {
                        ids[0]
                    } else {
                        id
                    })?;
                    return Err(refusal);
                }
            }
        }
        diag.counters = counters;
        diag.say("counters applied");
        Ok(())
    }

    fn doca_telemetry_diag_get_num_applied_counters(diag: &Diag, count: Out<u32>) -> Answer {
        undefined_if(matches!(diag.state, State::Idle));
        diag.require_not_idle()?;
        count.set(diag.counters.len() as u32)
    }

    fn doca_telemetry_diag_get_applied_counters_list_by_id(
        diag: &Diag,
        capacity: u32,
        ids: Out<u64>,
    ) -> Answer {
        diag.require_not_idle()?;
        require(
            capacity as usize >= diag.counters.len(),
            DOCA_ERROR_INVALID_VALUE,
            "the array is too short",
        )?;
        let mut applied: Vec<_> = diag.counters.iter().map(|counter| counter.id).collect();
        if faults::APPLIED_LIST_SHORT.active() {
            applied.pop();
        }
        ids.set_all(&applied)
    }

    fn doca_telemetry_diag_start(diag: &mut Diag) -> Answer {
        undefined_if(diag.is_running());
        if diag.is_running() && quirks::LENIENT_ORDER.active() {
            return Ok(());
        }
        diag.require_configured()?;
        require(
            !diag.counters.is_empty(),
            DOCA_ERROR_BAD_STATE,
            "no counters are applied",
        )?;
        diag.port.reach()?;
        pace::start();
        diag.state = State::Running(Box::new(Sampler::start(
            diag.port,
            diag.settings,
            diag.counters.clone(),
        )?));
        diag.say("started");
        Ok(())
    }

    fn doca_telemetry_diag_get_sample_size(diag: &Diag, bytes: Out<u32>) -> Answer {
        undefined_if(!diag.is_running());
        let known =
            diag.is_running() || (!diag.counters.is_empty() && quirks::SIZE_WHEN_READY.active());
        if !known {
            require(
                !quirks::EARLY_SIZE_REFUSED.active() || quirks::EARLY_SIZE_ZERO.active(),
                sys::DOCA_ERROR_NOT_SUPPORTED,
                "the setup is not complete",
            )?;
            return bytes.set(0);
        }
        let format = Format::new(&diag.settings);
        let omitted = if faults::SIZE_WITHOUT_HEADER.active() {
            format.header_bytes()
        } else {
            0
        };
        bytes.set((format.sample_bytes(diag.counters.len()) - omitted) as u32)
    }

    fn doca_telemetry_diag_query_counters(
        diag: &mut Diag,
        samples: Out<c_void>,
        most: u32,
        count: Out<u32>,
    ) -> Answer {
        undefined_if(!diag.is_running());
        if !diag.is_running() && faults::EARLY_READ_ALLOWED.active() {
            return count.set(0);
        }
        let sampler = diag.sampler()?;
        misbehave_in_query()?;
        let batch = sampler.query(most)?;
        samples.bytes().set_all(&batch.bytes)?;
        let bytes = Format::new(&diag.settings).sample_bytes(diag.counters.len());
        crate::mutants::wrote_samples(diag.settings.format, bytes);
        count.set(
            batch
                .samples
                .min(most)
                .saturating_add(faults::COUNT_OVERSTATED.active().into()),
        )?;
        require(
            !batch.follows_a_loss,
            sys::DOCA_ERROR_SKIPPED,
            "samples were overwritten before they were read",
        )
    }

    fn doca_telemetry_diag_restart(diag: &mut Diag) -> Answer {
        if quirks::ARGUMENTS_BEFORE_STATE.active() {
            require(
                diag.require_not_idle().is_ok(),
                sys::DOCA_ERROR_NOT_SUPPORTED,
                "single mode is not applied",
            )?;
        }
        diag.sampler()?.restart()?;
        diag.say("restarted");
        Ok(())
    }

    fn doca_telemetry_diag_reconfig_sample_period(diag: &mut Diag, nanoseconds: u64) -> Answer {
        diag.sampler()?.change_period(nanoseconds)?;
        diag.settings.period = nanoseconds;
        diag.say("period changed");
        Ok(())
    }

    fn doca_telemetry_diag_stop(diag: &mut Diag) -> Answer {
        diag.require_not_idle()?;
        if diag.is_running() && faults::STOP_HANGS.active() {
            hang();
        }
        diag.state = State::Idle;
        diag.counters.clear();
        diag.say("stopped");
        Ok(())
    }
);
