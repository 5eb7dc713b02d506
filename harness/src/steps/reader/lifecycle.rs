//! The `lifecycle` verb: the state table that pcc, dpa, adp_retx, pci and phy have in common.
//!
//! Each function is the body of one case. `make` gives a context that is ready to start.

use doca_hil_ffi::reader::{Context, Kind, NullCall};

use super::rounds;
use crate::steps::leaks::{Footprint, expect_no_leak};
use crate::{Call, DocaError, Dut, Outcome, expect, legal};

const CYCLES: usize = 150;

/// Expects create, start, stop and destroy to succeed many times over, and to give back what they took.
pub fn runs_through<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    repeats_without_leaking(|| {
        let context = make()?;
        expect(context.start()).succeeds()?;
        expect(context.stop()).succeeds()?;
        expect(context.destroy()).succeeds()
    })
}

pub fn second_start_is_refused<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    let context = make()?;
    expect(context.start()).succeeds()?;
    expect(context.start())
        .called("twice")
        .fails_with(DocaError::BAD_STATE)?;
    expect(context.stop())
        .called("after a refused start")
        .succeeds()
}

pub fn stop_needs_a_start<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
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

pub fn destroy_needs_a_stop<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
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
pub fn null_arguments_are_refused<K: Kind>(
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

/// Expects `INVALID_VALUE` of each call. One that this release lacks, or declares otherwise, is passed over.
pub fn expect_null_refused(calls: impl IntoIterator<Item = NullCall>) -> Outcome {
    let made = |null: &NullCall| matches!(null.call.status, doca_hil_ffi::Status::Returned(_));
    calls
        .into_iter()
        .filter(made)
        .try_for_each(|NullCall { argument, call }| {
            expect(call)
                .called(format!("with a NULL {argument}"))
                .fails_with(DocaError::INVALID_VALUE)
        })
}

/// Only the workflow guide asks for this, so the case is `Advised`.
pub fn read_needs_a_start<K: Kind, T>(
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

/// Runs `cycle` a few hundred times, and expects that the process does not keep growing.
pub fn repeats_without_leaking(mut cycle: impl FnMut() -> Outcome) -> Outcome {
    cycle()?;
    let mut footprints = vec![Footprint::now()?];
    for _ in 0..3 {
        rounds(CYCLES).try_for_each(|_| cycle())?;
        footprints.push(Footprint::now()?);
    }
    expect_no_leak(&footprints, &format!("batches of up to {CYCLES} contexts"))
}
