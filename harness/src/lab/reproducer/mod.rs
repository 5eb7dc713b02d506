//! Writes a standalone C program that shows a failure.
//!
//! The program repeats the calls of the trace, and says when it has left the recorded path. It then
//! checks the last call, a field that the call filled, or what has come out at a small receiver of its own.

mod arrival;
mod calls;
mod culprit;
mod demand;
mod literal;
mod program;
mod values;

use fs_err as fs;
use std::io;
use std::time::Duration;

use doca_hil_ffi::Contents;

use crate::Stop;
use crate::lab::rig::PciAddress;
use crate::lab::worker::Ended;
use crate::lab::{Setup, worker};

pub(crate) use demand::{Arrival, Counter, Demand, ScrapedLine};

/// Where a worker ran.
#[derive(Clone, Copy)]
pub(crate) struct Scene {
    port: Option<PciAddress>,
    delivery_deadline: Duration,
    is_simulated: bool,
}

impl Scene {
    pub fn of(setup: &Setup, port: Option<PciAddress>) -> Self {
        Self {
            port,
            delivery_deadline: setup.options.rig.deadlines.delivery(),
            is_simulated: setup.platform.is_simulated(),
        }
    }
}

/// Puts `reproducer.c` into the worker's folder, if its failure is of a kind that one can show.
pub(crate) fn write(ended: &Ended, scene: Scene) -> io::Result<()> {
    let source = || {
        let stop = worker::outcome(ended).err().filter(Stop::blames_product)?;
        let trace = ended.trace.as_ref()?;
        let contents = Contents::read(ended.dir.trace_ring()).ok()?;
        let so_far = || culprit::first(trace, stop.calls_made?);
        let program = match &stop.detail.demand {
            None => {
                let (calls, claim) = culprit::find(trace, &stop)?;
                claim.program(calls, &contents)?
            }
            Some(Demand::Arrival(wanted)) => {
                wanted.program(so_far()?, &contents, scene.delivery_deadline)?
            }
            Some(Demand::Field {
                record,
                path,
                wrong,
            }) => values::of_a_field(so_far()?, &contents, record, path, *wrong)?,
            Some(Demand::Traffic {
                counter,
                quantity,
                amount,
                interface,
            }) => {
                let witness = (!scene.is_simulated).then_some(interface.as_str());
                values::of_traffic(trace, counter, quantity, *amount, witness)?
            }
        };
        let message = stop.symptom().message;
        program.source(
            message.as_ref().unwrap_or(&stop.finding.message),
            scene.port,
        )
    };
    source().map_or(Ok(()), |source| {
        fs::write(ended.dir.path().join("reproducer.c"), source)
    })
}
