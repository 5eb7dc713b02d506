//! A receiver that is away. What is lost or repeated meanwhile is only observed.
//!
//! A crash, a hang or a changed value fails a case of any standing.

use std::time::Duration;

use doca_hil_harness::delivery::signals::{Batch, Delivery, Plan};
use doca_hil_harness::exporter::PrivateSchema;
use doca_hil_harness::pause;
use doca_hil_harness::prelude::*;

/// Short enough to be waited out, and long enough for a healthy DTS on a busy machine.
const IPC_TIMEOUT_MS: u32 = 2000;
/// A library may send from a thread of its own, which must meet the outage too.
const AFTER_THE_FLUSH: Duration = Duration::from_millis(250);

fn open(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    let shorten = |schema: &PrivateSchema| legal(schema.set_ipc_socket_timeout(IPC_TIMEOUT_MS));
    Ok(plan.open_with(dut, shorten)?.0)
}

/// Opens a route whose receiver has not started.
pub fn before_the_receiver_starts(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    open(dut, plan.without_receiver())
}

/// Opens a route, and expects one record to arrive, which shows that it worked before the outage.
pub fn after_one_has_arrived(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    let mut run = open(dut, plan)?;
    run.expect_one_more_to_arrive()?;
    Ok(run)
}

/// Publishes three records that may be lost or repeated, and expects their flush to return.
pub fn expect_flush_to_return(dut: &Dut, run: &mut Delivery, when: &str) -> Outcome<Batch> {
    // A library may retry or wait out a timeout before it returns.
    dut.extend_deadline(dut.delivery_deadline());
    let batch = run.publish_plain(3)?;
    run.allow_loss(batch);
    run.allow_repeats();
    expect_returned(dut, run.flush_calls(), when)?;
    pause(AFTER_THE_FLUSH)?;
    Ok(batch)
}

/// Expects a flush, and then each destroy, to return while the receiver is away.
pub fn expect_flush_and_destroy_to_return(dut: &Dut, mut run: Delivery) -> Outcome {
    expect_flush_to_return(dut, &mut run, "meanwhile")?;
    expect_returned(dut, run.destroy_calls(), "meanwhile")
}

/// Records whether delivery resumes now that the receiver is back, and what became of the batch
/// that was flushed meanwhile. If it resumes, it must be exact again.
pub fn observe_recovery(dut: &Dut, mut run: Delivery, meanwhile: Batch) -> Outcome {
    if run.delivery_resumes()? {
        run.expect_delivery_to_resume("the receiver's return")?;
        dut.observe("delivery", "resumes");
    } else {
        dut.observe_ranked("delivery", "does not resume", &["resumes"]);
    }
    run.observe_what_became_of("published meanwhile", meanwhile);
    expect_returned(dut, run.destroy_calls(), "afterwards")
}

/// Records the code of each call, which may be any but one that asks the caller to wait.
fn expect_returned(dut: &Dut, calls: Vec<Call<()>>, when: &str) -> Outcome {
    for call in calls {
        let function = call.function;
        let name = function.trim_start_matches("doca_telemetry_exporter_");
        let code = dut.observe_call(format!("{name} {when}"), call)?;
        expect_that(code != DocaError::AGAIN, || {
            Stop::broken(format!(
                "{function} asks its caller to wait for the receiver"
            ))
            .in_call(function)
            .values("a code of the API reference", code)
        })?;
    }
    Ok(())
}
