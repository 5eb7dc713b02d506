//! The order of calls that pcc, dpa, adp_retx, pci and phy have in common.
//!
//! `make` gives a context that is ready to start.

use doca_hil_harness::ffi::reader::{Context, Kind, NullCall};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::lifecycle::{expect_null_refused, repeats_without_leaking};

/// Expects create, start, stop and destroy to succeed many times over, and to give back what they took.
pub fn expect_to_run_through<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    repeats_without_leaking(|| {
        let context = make()?;
        expect(context.start()).succeeds()?;
        expect(context.stop()).succeeds()?;
        expect(context.destroy()).succeeds()
    })
}

pub fn expect_second_start_refused<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    let context = make()?;
    expect(context.start()).succeeds()?;
    expect(context.start())
        .called("twice")
        .fails_with(DocaError::BAD_STATE)?;
    expect(context.stop())
        .called("after a refused start")
        .succeeds()
}

pub fn expect_stop_to_need_a_start<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    let context = make()?;
    expect(context.stop())
        .called("before start")
        .fails_with(DocaError::BAD_STATE)?;
    legal(context.start())?;
    expect(context.stop()).succeeds()?;
    expect(context.stop())
        .called("twice")
        .fails_with(DocaError::BAD_STATE)
}

pub fn expect_destroy_to_need_a_stop<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    expect(make()?.destroy())
        .called("on a context that never started")
        .succeeds()?;
    let context = make()?;
    legal(context.start())?;
    expect(context.destroy())
        .called("before stop")
        .fails_with(DocaError::BAD_STATE)?;
    expect(context.stop())
        .called("after a refused destroy")
        .succeeds()?;
    expect(context.destroy()).succeeds()
}

/// Covers the four lifecycle functions. `others` makes the domain's own NULL calls on a started context.
pub fn expect_null_arguments_refused<K: Kind>(
    dut: &Dut,
    make: impl Fn() -> Outcome<Context<K>>,
    others: impl FnOnce(&Context<K>) -> Vec<NullCall>,
) -> Outcome {
    expect_null_refused(Context::<K>::lifecycle_null_calls(&dut.device()?))?;
    let context = make()?;
    expect(context.start()).succeeds()?;
    expect_null_refused(others(&context))?;
    expect(context.stop()).succeeds()?;
    expect(context.destroy()).succeeds()
}

/// Only the workflow guide asks for this, so the case is `Advised`.
pub fn expect_read_to_need_a_start<K: Kind, T>(
    dut: &Dut,
    make: impl Fn() -> Outcome<Context<K>>,
    read: impl Fn(&Context<K>) -> Call<T>,
) -> Outcome {
    let control = make()?;
    legal(control.start())?;
    legal(read(&control))?;
    drop(control);

    let context = make()?;
    dut.leave_contract();
    expect(read(&context))
        .called("before start")
        .fails_with(DocaError::BAD_STATE)
}

/// Records what a read and another start do after stop. No source says, so the case is `Unspecified`.
pub fn observe_use_after_stop<K: Kind, T>(
    dut: &Dut,
    make: impl Fn() -> Outcome<Context<K>>,
    read: impl Fn(&Context<K>) -> Call<T>,
) -> Outcome {
    let context = make()?;
    legal(context.start())?;
    legal(context.stop())?;
    dut.leave_contract();
    dut.observe_call("read after stop", read(&context))?;
    if dut.observe_call("start after stop", context.start())? == DocaError::SUCCESS {
        dut.observe_call("read after a second start", read(&context))?;
    }
    Ok(())
}
