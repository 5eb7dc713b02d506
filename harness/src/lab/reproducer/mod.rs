//! Writes a standalone C program for a failure that shows in one call.
//!
//! The program repeats the calls of the trace. Buffers are zeros, since the trace does not hold
//! them, so it checks each earlier call too and says when it has left the recorded path.

mod culprit;
mod program;

use fs_err as fs;
use std::io;

use crate::Stop;
use crate::lab::rig::PciAddress;
use crate::lab::worker;
use crate::lab::worker::Ended;

/// Puts `reproducer.c` into the worker's folder, if its failure is of a kind that one can show.
pub(crate) fn write(ended: &Ended, port: Option<PciAddress>) -> io::Result<()> {
    let source = || {
        let stop = worker::outcome(ended).err().filter(Stop::blames_product)?;
        let trace = ended.trace.as_ref()?;
        let (calls, claim) = culprit::find(trace, &stop)?;
        program::write(calls, &claim, &stop.finding.message, port)
    };
    source().map_or(Ok(()), |source| {
        fs::write(ended.dir.path().join("reproducer.c"), source)
    })
}
