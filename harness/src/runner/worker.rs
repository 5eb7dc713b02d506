//! What a worker process does, from its start to its end.

use std::io;
use std::panic::{self, AssertUnwindSafe};

use doca_hil_ffi::Linked;
use rustix::process::{Resource, Rlimit, Signal, getpgrp, getpid};
use sha2::{Digest, Sha256};

use super::identify;
use crate::lab::outside::StandIn;
use crate::lab::worker::{self, Event, Job, Task, Waits, emit, loaded_doca};
use crate::lab::{Cause, Setup, interrupt, os};
use crate::steps::install::stand_ins::allow_for_layouts;
use crate::steps::reader::pcc;
use crate::steps::{health, site};
use crate::{Case, Catalogue, Dut, Helper, Outcome, Stop};

/// Does the job that process `parent` described. It returns only if it cannot begin.
pub fn worker_main(parent: u32, job: &str, linked: Linked) -> io::Result<std::convert::Infallible> {
    if let Ok(stand_in) = serde_json::from_str::<StandIn>(job) {
        std::process::exit(stand_in.play(linked)?);
    }
    worker::become_worker();
    os::threads_at_start();
    if getpgrp() == getpid() {
        os::end_group_with(parent)?;
    } else {
        os::signal_at_death_of(parent, Signal::KILL)?;
    }
    interrupt::listen()?;
    os::die_of_broken_pipes();
    // Crashes are routine here, and the trace names the call.
    let no_core = Rlimit {
        current: Some(0),
        ..rustix::process::getrlimit(Resource::Core)
    };
    rustix::process::setrlimit(Resource::Core, no_core)?;

    let job: Job = serde_json::from_str(job)?;
    worker::open_events(&job.dir)?;
    os::write_backtrace_at_a_crash(worker::appending(&job.dir.backtrace())?);
    let setup = Setup::read(&job.setup_file)?;
    let dut = Dut {
        seed: seed_for(setup.options.seed, &job.task),
        setup,
        setup_file: job.setup_file,
        dir: job.dir,
        port: job.port,
        marker: job.marker,
        waits: match job.task {
            Task::Case(_, waits) => waits,
            _ => Waits::InFull,
        },
        linked,
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        allow_for_layouts(&dut, perform(&job.task, &dut))
    }));
    let outcome = outcome.unwrap_or_else(|_| {
        Err(
            Stop::inconclusive("the harness itself panicked; see output.log")
                .next_step("report this to the maintainers of doca-hil"),
        )
    });
    if interrupt::requested() {
        // The signal may have ended a receiver or cut a call short, so the outcome means nothing.
        signal_hook::low_level::emulate_default_handler(libc::SIGTERM)?;
    }
    let exits = worker::will_exit() && outcome.is_ok();
    emit(&Event::Finished {
        outcome,
        checks: worker::checks(),
    });
    if exits {
        std::process::exit(0);
    }
    os::exit_now()
}

fn seed_for(run_seed: u64, task: &Task) -> u64 {
    let name = match task {
        Task::Case(name, _) | Task::Helper(name, _) => name.as_str(),
        Task::Identify | Task::Screen(_) => "",
    };
    let digest = Sha256::digest(name);
    let salt = digest
        .iter()
        .take(8)
        .fold(0, |salt, byte| salt << 8 | u64::from(*byte));
    run_seed ^ salt
}

fn perform(task: &Task, dut: &Dut) -> Outcome<String> {
    let unknown = |name| Stop::inconclusive(format!("this doca-hil does not know {name}"));
    match task {
        Task::Identify => identify::identify(dut)?,
        Task::Screen(ids) => screen(ids, dut),
        Task::Case(id, _) => {
            // A case that brings the machine down must be in the journal. The parent closes this once it is.
            io::copy(&mut io::stdin(), &mut io::sink())?;
            check(id, dut)?;
        }
        Task::Helper(name, argument) => {
            return (Helper::named(name).ok_or_else(|| unknown(name))?.play)(dut, argument);
        }
    }
    Ok(String::new())
}

fn needs_met(case: &Case, dut: &Dut) -> Outcome {
    case.needs.iter().try_for_each(|need| need.met_by(dut))
}

fn screen(ids: &[String], dut: &Dut) {
    let catalogue = Catalogue::collect();
    for id in ids {
        let stop = catalogue
            .get(id)
            .and_then(|case| needs_met(case, dut).err());
        if let Some(stop) = stop.filter(Stop::is_unsupported) {
            emit(&Event::Unsupported(id.clone(), stop));
        }
    }
}

fn check(id: &str, dut: &Dut) -> Outcome {
    let outcome = match Catalogue::find(id) {
        Some(case) => needs_met(case, dut).and_then(|()| (case.body)(dut)),
        None => site::run(dut, id),
    };
    match outcome {
        Err(stop) if stop.blames_product() && dut.port.is_some() && loaded_doca().is_some() => {
            Err(trouble_with_the_card(dut, &stop).unwrap_or_else(|| health::blame(dut, id, stop)))
        }
        outcome => outcome,
    }
}

/// A state of the card that explains a failure, and is no fault of the library.
fn trouble_with_the_card(dut: &Dut, failure: &Stop) -> Option<Stop> {
    let vanished = dut.with_device_info(|_| ()).err();
    let call = failure.finding.call.as_deref().unwrap_or_default();
    let was_refused_by_pcc = call.starts_with("doca_telemetry_pcc_")
        && failure.finding.expected.as_deref() == Some("DOCA_SUCCESS");
    vanished
        .filter(|stop| stop.cause == Cause::Blocked)
        .or_else(|| was_refused_by_pcc.then(|| pcc::missing_image(dut))?)
}
