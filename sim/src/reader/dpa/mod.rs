//! The DPA domain: processes, threads and their performance counters.

mod events;
pub mod processes;
mod rows;

use std::sync::atomic::{AtomicU32, Ordering};

use doca_hil_ffi::sys::{
    self, DOCA_ERROR_BAD_STATE, DOCA_ERROR_INVALID_VALUE,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_ACTIVE as ACTIVE,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_INACTIVE as INACTIVE,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_RESET as RESET,
    DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT as CUMULATIVE,
    DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER as TRACER,
};

use super::context::{Context, Domain};
use crate::abi::{Answer, Opaque, Out, Owned, exports, require};
use crate::card::{Feature, Port};
use crate::catalogue::faults::dpa as faults;
use crate::catalogue::hang;
use crate::catalogue::quirks::dpa as quirks;
use crate::common::device::Device;
use crate::logger;
use events::EventRow;
use processes::{Counters, Process, Thread};
use rows::{ProcessRow, ThreadRow, TotalsRow, WORST_CASE_ROWS, give_count, give_list, give_size};

const DEFAULT_MAX_EVENTS: u32 = 1024;
const LARGEST_MAX_EVENTS: u32 = 1 << 20;
const SMALL_MAX_EVENTS: u32 = 4096;

static DOMAIN: Domain = Domain {
    name: "dpa",
    feature: Some(Feature::Dpa),
    early_read: &faults::READ_ALLOWED_BEFORE_START,
    driver_error: &faults::READ_DRIVER_ERROR,
    flickers: &faults::CAP_SUPPORT_FLICKERS,
    leaks: &faults::CONTEXT_LEAKS,
    crashes_at_exit: &faults::CRASHES_AT_EXIT,
};

/// Only a fault advances it, which breaks the contexts that were made before.
static EPOCH: AtomicU32 = AtomicU32::new(0);

pub fn break_contexts() {
    EPOCH.fetch_add(1, Ordering::Relaxed);
}

pub struct Dpa {
    context: Context,
    epoch: u32,
    max_events: u32,
}

impl Opaque for Dpa {
    type C = sys::doca_telemetry_dpa;
}

fn all_processes() -> u32 {
    if quirks::WILDCARDS_ARE_ZERO.active() {
        0
    } else {
        u32::MAX
    }
}

fn all_threads() -> u32 {
    if quirks::WILDCARDS_ARE_ZERO.active() {
        0
    } else {
        0x00ff_ffff
    }
}

impl Dpa {
    fn processes(&self, id: u32) -> Vec<&'static Process> {
        processes::running(self.context.port)
            .iter()
            .filter(|process| [process.id, all_processes()].contains(&id))
            .collect()
    }

    fn threads(
        &self,
        process: u32,
        thread: u32,
    ) -> Answer<Vec<(&'static Process, &'static Thread)>> {
        let paired = process != all_processes() || thread == all_threads();
        require(
            paired,
            DOCA_ERROR_INVALID_VALUE,
            "the wildcard process needs the wildcard thread",
        )?;
        let all = self
            .processes(process)
            .into_iter()
            .flat_map(|owner| owner.threads.iter().map(move |own| (owner, own)));
        Ok(all
            .filter(|(_, own)| [own.id, all_threads()].contains(&thread))
            .collect())
    }

    /// Gives `change` the counters of one process, or of all, and the time.
    fn with_counters<R>(
        &self,
        process: u32,
        change: impl FnOnce(&mut [Counters], u64) -> Answer<R>,
    ) -> Answer<R> {
        self.context.begin_read(Feature::Dpa)?;
        let chosen = self.processes(process);
        require(
            !chosen.is_empty() || process == all_processes(),
            sys::DOCA_ERROR_DRIVER,
            "no such process",
        )?;
        processes::with(self.context.port, |dpa, now| {
            let mut counters: Vec<_> = chosen
                .iter()
                .map(|process| dpa.of(process).clone())
                .collect();
            let result = change(&mut counters, now)?;
            chosen
                .iter()
                .zip(counters)
                .for_each(|(process, changed)| *dpa.of(process) = changed);
            Ok(result)
        })
    }

    fn control(
        &self,
        process: u32,
        kind: u32,
        verb: &str,
        change: impl Fn(&mut Counters, u64) -> Answer,
    ) -> Answer {
        let offered = kind == CUMULATIVE || (kind == TRACER && !quirks::NO_TRACER.active());
        require(
            offered,
            sys::DOCA_ERROR_NOT_SUPPORTED,
            "the device has no such counter type",
        )?;
        self.with_counters(process, |all, now| {
            all.iter_mut()
                .try_for_each(|counters| change(counters, now))
        })?;
        logger::debug(format_args!(
            "dpa on {}: counters of process {process:#x} {verb}",
            self.context.port.address
        ));
        Ok(())
    }

    /// The counters that speak for a process, or for all: active ones, if there are any.
    fn status(&self, process: u32) -> Answer<Counters> {
        self.with_counters(process, |all, _| {
            Ok(all
                .iter()
                .min_by_key(|counters| counters.state)
                .cloned()
                .unwrap_or_default())
        })
    }
}

exports!(
    fn doca_telemetry_dpa_cap_is_supported(port: &Port) -> Answer {
        DOMAIN.support(port, Feature::Dpa)
    }

    fn doca_telemetry_dpa_get_all_process_id(_port: &Port, id: Out<u32>) -> Answer {
        id.set(all_processes() ^ u32::from(faults::WILDCARD_FLICKERS.one_in(2)))
    }

    fn doca_telemetry_dpa_get_all_thread_id(_port: &Port, id: Out<u32>) -> Answer {
        id.set(all_threads())
    }

    fn doca_telemetry_dpa_create(
        device: &Device,
        created: Out<*mut sys::doca_telemetry_dpa>,
    ) -> Answer {
        created.create(Dpa {
            context: Context::create(device.0, &DOMAIN)?,
            epoch: EPOCH.load(Ordering::Relaxed),
            max_events: DEFAULT_MAX_EVENTS,
        })
    }

    fn doca_telemetry_dpa_start(dpa: &mut Dpa) -> Answer {
        dpa.context.start()
    }

    fn doca_telemetry_dpa_stop(dpa: &mut Dpa) -> Answer {
        dpa.context.stop()
    }

    fn doca_telemetry_dpa_destroy(dpa: Owned<Dpa>) -> Answer {
        dpa.context.destroy()?;
        dpa.free();
        Ok(())
    }

    fn doca_telemetry_dpa_set_max_perf_event_samples(dpa: &mut Dpa, count: u32) -> Answer {
        dpa.context.require_stopped()?;
        require(count > 0, DOCA_ERROR_INVALID_VALUE, "the maximum is zero")?;
        let largest = if quirks::SMALL_EVENT_MAXIMUM.active() {
            SMALL_MAX_EVENTS
        } else {
            LARGEST_MAX_EVENTS
        };
        require(
            count <= largest,
            sys::DOCA_ERROR_NO_MEMORY,
            "no room for so many events",
        )?;
        dpa.max_events = if faults::EVENT_MAXIMUM_TRUNCATED.active() {
            count & 0xffff
        } else {
            count
        };
        Ok(())
    }

    fn doca_telemetry_dpa_get_max_perf_event_samples(dpa: &Dpa, count: Out<u32>) -> Answer {
        count.set(dpa.max_events)
    }

    fn doca_telemetry_dpa_get_perf_event_samples_size(dpa: &Dpa, bytes: Out<u32>) -> Answer {
        bytes.set(dpa.max_events * size_of::<EventRow>() as u32)
    }

    fn doca_telemetry_dpa_get_process_list_size(
        dpa: &Dpa,
        process: u32,
        bytes: Out<u32>,
    ) -> Answer {
        give_size::<ProcessRow>(dpa.processes(process).len(), bytes)
    }

    fn doca_telemetry_dpa_get_thread_list_size(
        dpa: &Dpa,
        process: u32,
        thread: u32,
        bytes: Out<u32>,
    ) -> Answer {
        let rows = dpa.threads(process, thread)?.len();
        if faults::SIZE_IN_ELEMENTS.active() {
            return bytes.set(rows as u32);
        }
        let is_worst_case = process == all_processes() && !quirks::EXACT_SIZES.active();
        give_size::<ThreadRow>(if is_worst_case { WORST_CASE_ROWS } else { rows }, bytes)
    }

    fn doca_telemetry_dpa_get_cumul_samples_size(
        dpa: &Dpa,
        process: u32,
        thread: u32,
        bytes: Out<u32>,
    ) -> Answer {
        give_size::<TotalsRow>(dpa.threads(process, thread)?.len(), bytes)
    }

    fn doca_telemetry_dpa_get_dpa_timer_freq(_dpa: &Dpa, kilohertz: Out<u32>) -> Answer {
        kilohertz.set(if faults::TIMER_FREQUENCY_ZERO.active() {
            0
        } else {
            rows::TIMER_KHZ
        })
    }

    fn doca_telemetry_dpa_get_counter_state(dpa: &Dpa, process: u32, state: Out<u32>) -> Answer {
        state.set(match dpa.status(process)?.state {
            ACTIVE if faults::STATE_STALE.active() => INACTIVE,
            state => state,
        })
    }

    fn doca_telemetry_dpa_get_counter_type(dpa: &Dpa, process: u32, kind: Out<u32>) -> Answer {
        kind.set(dpa.status(process)?.kind)
    }

    fn doca_telemetry_dpa_counter_start(dpa: &Dpa, process: u32, kind: u32) -> Answer {
        require(
            !dpa.processes(process).is_empty(),
            sys::DOCA_ERROR_DRIVER,
            "no DPA process is there to count",
        )?;
        dpa.control(process, kind, "started", |counters, now| {
            require(
                counters.state != ACTIVE,
                DOCA_ERROR_BAD_STATE,
                "the counters are active",
            )?;
            counters.start(kind, now);
            Ok(())
        })
    }

    fn doca_telemetry_dpa_counter_stop(dpa: &Dpa, process: u32, kind: u32) -> Answer {
        dpa.control(process, kind, "stopped", |counters, _| {
            counters.stop();
            Ok(())
        })
    }

    fn doca_telemetry_dpa_counter_restart(dpa: &Dpa, process: u32, kind: u32) -> Answer {
        dpa.control(process, kind, "reset", |counters, _| {
            counters.reset();
            Ok(())
        })
    }

    fn doca_telemetry_dpa_read_processes_list(
        dpa: &Dpa,
        process: u32,
        count: Out<u32>,
        array: Out<ProcessRow>,
    ) -> Answer {
        dpa.context.begin_read(Feature::Dpa)?;
        require(
            dpa.epoch == EPOCH.load(Ordering::Relaxed),
            sys::DOCA_ERROR_UNEXPECTED,
            "the command channel is closed",
        )?;
        let rows: Vec<_> = dpa
            .processes(process)
            .into_iter()
            .map(rows::process)
            .collect();
        give_list(&rows, &count, array)?;
        if faults::COUNT_IN_BYTES.active() {
            count.set(size_of_val(rows.as_slice()) as u32)?;
        }
        Ok(())
    }

    fn doca_telemetry_dpa_read_thread_list(
        dpa: &Dpa,
        process: u32,
        thread: u32,
        count: Out<u32>,
        array: Out<ThreadRow>,
    ) -> Answer {
        dpa.context.begin_read(Feature::Dpa)?;
        let unfiltered = thread == all_threads() && faults::PROCESS_FILTER_IGNORED.active();
        let mut threads =
            dpa.threads(if unfiltered { all_processes() } else { process }, thread)?;
        if faults::THREAD_MISSING.active() {
            threads.retain(
                |(owner, own)| !matches!(owner.threads, [_, .., last] if last.id == own.id),
            );
        }
        let rows: Vec<_> = threads
            .into_iter()
            .map(|(owner, own)| rows::thread(owner, own))
            .collect();
        give_list(&rows, &count, array)
    }

    fn doca_telemetry_dpa_read_cumul_info_list(
        dpa: &Dpa,
        process: u32,
        thread: u32,
        count: Out<u32>,
        array: Out<TotalsRow>,
    ) -> Answer {
        dpa.context.begin_read(Feature::Dpa)?;
        let threads = dpa.threads(process, thread)?;
        let halved = faults::COUNTERS_STEP_BACK.one_in(5);
        let rows: Vec<_> = processes::with(dpa.context.port, |card, _| {
            let row = |(owner, own)| {
                let counters = card.of(owner);
                let has_run = counters.state != RESET || quirks::ZERO_ROWS.active();
                (counters.kind == CUMULATIVE && has_run)
                    .then(|| rows::totals(owner, own, counters, halved))
            };
            Ok(threads.into_iter().filter_map(row).collect())
        })?;
        give_list(&rows, &count, array)
    }

    fn doca_telemetry_dpa_read_perf_event_list(
        dpa: &Dpa,
        process: u32,
        thread: u32,
        count: Out<u32>,
        array: Out<EventRow>,
    ) -> Answer {
        dpa.context.begin_read(Feature::Dpa)?;
        if faults::READ_HANGS.active() {
            hang();
        }
        let threads = dpa.threads(process, thread)?;
        let capacity = (dpa.max_events as usize) << u32::from(faults::EVENT_LIMIT_IGNORED.active());
        let events = processes::with(dpa.context.port, |card, _| {
            Ok(events::read_buffers(card, &threads))
        })?;
        let events = events::list(events, capacity, threads.first().map(|it| it.1));
        give_count(events.len(), &count)?;
        events::write(&events, array)
    }
);
