//! A receiver that refuses a request, or takes only a part of it.

use doca_hil_harness::delivery::signals::Delivery;
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::{Attempt, REFUSAL, Reply};

use super::outages::expect_flush_to_return;

/// Has the receiver give `reply` to the next flush, expects later records to flow, and records what
/// became of that flush. Gives the request that got the reply, and all after it.
fn reply_once(dut: &Dut, run: &mut Delivery, name: &str, reply: Reply) -> Outcome<Vec<Attempt>> {
    run.answer_next_request(reply)?;
    let batch = expect_flush_to_return(dut, run, "at a refusal")?;
    let mut requests = run.expect_a_request(reply)?;
    run.expect_delivery_to_resume(name)?;
    requests.extend(run.take_requests()?);
    run.observe_what_became_of(format!("batch at {name}"), batch);
    Ok(requests)
}

/// Expects that no request which got one of these replies is sent again.
pub fn expect_no_resend(dut: &Dut, mut run: Delivery, replies: &[(&str, Reply)]) -> Outcome {
    run.expect_one_more_to_arrive()?;
    let mut requests = Vec::new();
    for &(name, reply) in replies {
        requests.extend(reply_once(dut, &mut run, name, reply)?);
    }
    run.expect_clean_destroy()?;
    // A retry that waits may come as late as the destroy.
    requests.extend(run.take_requests()?);

    for &(name, reply) in replies {
        let answered = requests.iter().find(|request| request.reply == reply);
        let is_copy = |request: &&Attempt| answered.is_some_and(|it| it.digest == request.digest);
        let copies = requests.iter().filter(is_copy).count();
        expect_that(copies == 1, || {
            Stop::broken(format!("a request was sent again after {name}"))
                .values("1 attempt", copies)
        })?;
    }
    let logged = match dut.library_log()?.contains(REFUSAL) {
        true => "is logged",
        false => "is not logged",
    };
    dut.observe_ranked("the receiver's reason", logged, &["is logged"]);
    Ok(())
}

/// Records whether a request that gets each of these replies is retried, and how soon.
pub fn observe_retries(dut: &Dut, mut run: Delivery, replies: &[(&str, Reply)]) -> Outcome {
    run.expect_one_more_to_arrive()?;
    for &(name, reply) in replies {
        let requests = reply_once(dut, &mut run, name, reply)?;
        if let Reply::Refuse {
            retry_after: Some(asked),
            ..
        } = reply
            && let [first, later @ ..] = &requests[..]
        {
            let retry = match later.iter().find(|request| request.digest == first.digest) {
                None => "none",
                Some(retry) if retry.at - first.at >= asked => "waits as asked",
                Some(_) => "comes sooner than asked",
            };
            dut.observe_ranked(format!("retry after {name}"), retry, &["waits as asked"]);
        }
    }
    run.expect_clean_destroy()
}
