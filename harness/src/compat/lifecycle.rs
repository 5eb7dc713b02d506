//! The readers' lifecycle scenarios that were released as part of the harness, and are now in `suites/`.

use doca_hil_ffi::reader::{Context, Kind, NullCall};

use crate::steps::reader::lifecycle::{expect_null_refused, repeats_without_leaking};
use crate::{Call, DocaError, Dut, Outcome, expect, legal};

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
pub fn runs_through<K: Kind>(make: impl Fn() -> Outcome<Context<K>>) -> Outcome {
    repeats_without_leaking(|| {
        let context = make()?;
        expect(context.start()).succeeds()?;
        expect(context.stop()).succeeds()?;
        expect(context.destroy()).succeeds()
    })
}

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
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

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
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

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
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

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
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

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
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

#[deprecated = "write the steps out, as `suites/src/reader/lifecycle.rs` does"]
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
