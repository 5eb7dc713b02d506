//! Loads the DOCA under test into a worker.

use doca_hil_ffi::Doca;
use doca_hil_reports::Layer;

use super::{Dut, Outcome, Stop};
use crate::lab::worker::{Event, appending, emit};

pub(super) fn load(dut: &Dut) -> Outcome<&'static Doca> {
    let trace = dut.dir.create_trace()?;
    let target = &dut.options().target;
    let doca = if target.linked {
        Doca::linked(dut.linked, trace)
    } else {
        emit(&Event::Loading(true));
        let opened = Doca::open(&target.install, trace);
        emit(&Event::Loading(false));
        opened.map_err(|cause| Stop::blocked(Layer::Install, cause, "repair the DOCA install"))?
    };
    // The library remembers an error, and gives it only to the cases that read a struct.
    let _ = doca.choose_layouts(dut.options().layouts.clone());
    // Always at the most detailed level: a rare failure may not come again in a second run.
    let log = doca.capture_log(appending(&dut.dir.library_log())?);
    if log.value.is_none() {
        dut.note(format!(
            "the library's log is missing: {} failed",
            log.function
        ));
    }
    Ok(doca)
}
