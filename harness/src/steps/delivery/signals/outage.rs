//! A receiver that is away or unwilling. What is lost or repeated meanwhile is only observed.

use std::ops::Range;
use std::time::{Duration, Instant};

use doca_hil_receivers::{Attempt, REFUSAL, Reply};

use super::{Delivery, Plan, Route};
use crate::steps::delivery::Hop;
use crate::{Call, DocaError, Dut, Outcome, Stop, expect_that, legal, wait_until};

const BATCH: u64 = 3;
/// How often a new record is offered to a receiver that has come back.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);
/// Short enough to be waited out, and long enough for a healthy DTS on a busy machine.
const IPC_TIMEOUT_MS: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    /// It has not started when the library does.
    Absent,
    /// It has worked, and now reads and answers nothing.
    Paused,
    /// It has worked, and is now gone.
    Stopped,
}

impl Delivery<'_> {
    /// Judges that each call has returned, and with no code that asks the caller to wait.
    fn expect_returned(&self, situation: &str, calls: Vec<Call<()>>) -> Outcome {
        for call in calls {
            let function = call.function;
            let name = function.trim_start_matches("doca_telemetry_exporter_");
            let code = self.dut.observe_call(format!("{name} {situation}"), call)?;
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

    /// Publishes and flushes a batch that may be lost or repeated.
    fn publish_at_risk(&mut self, situation: &str) -> Outcome<Range<usize>> {
        // A library may retry or wait out a timeout before it returns.
        self.dut.extend_deadline(self.dut.delivery_deadline());
        let batch = self.publish_plain(BATCH)?;
        self.book.excuse(batch.clone());
        self.book.allow_repeats();
        self.expect_returned(situation, self.flush_calls())?;
        Ok(batch)
    }

    /// Offers records until one arrives, since a client may wait a while before it reconnects.
    pub(super) fn comes_back(&mut self) -> Outcome<bool> {
        let (first, mut offered) = (self.book.len(), None::<Instant>);
        let publisher = &mut self.publisher;
        let carries_logs = self.plan.carries_logs();
        self.sink.gather(|arrivals| {
            publisher.book.note(&arrivals);
            if publisher.book.has_any(first..publisher.book.len())
                || publisher.book.has_wrong_values()
            {
                return Ok(true);
            }
            if offered.is_none_or(|at| at.elapsed() >= PROBE_INTERVAL) {
                let probe = publisher.plain(carries_logs, 1)?;
                publisher.book.excuse(probe);
                // Until the link is back, a flush may report that it is not.
                drop(publisher.flush_calls());
                offered = Some(Instant::now());
            }
            Ok(false)
        })
    }

    /// Judges the clause that delivery goes on, and is exact again.
    fn expect_recovery(&mut self, after: &str) -> Outcome {
        if !self.comes_back()? {
            let stop = Stop::broken(format!("nothing that was published after {after} arrived"));
            return self.blame(stop, Hop::Call);
        }
        self.publish_plain(BATCH)?;
        self.expect_arrival()
            .map_err(|stop| stop.during(format_args!("after {after}")))
    }

    /// Restarts the receiver between two flushes, and expects delivery to go on.
    pub fn expect_reconnection(mut self) -> Outcome {
        self.fence()?;
        self.book.allow_repeats();
        self.sink.stop()?;
        self.sink.start()?;
        self.expect_recovery("the restart")?;
        self.close()
    }

    /// Gives `reply` to the next batch, and expects later ones to flow. Gives the batch, and the
    /// requests from the one that got the reply on.
    fn reply_once(&mut self, name: &str, reply: Reply) -> Outcome<(Range<usize>, Vec<Attempt>)> {
        self.sink.answer_next(reply)?;
        let batch = self.publish_at_risk("at a refusal")?;
        let mut attempts = Vec::new();
        let deadline = self.sink.deadline();
        let answered = wait_until(deadline, || {
            attempts.extend(self.sink.take_attempts()?);
            Ok(attempts.iter().position(|attempt| attempt.reply == reply))
        })?;
        let Some(position) = answered else {
            self.blame(Stop::broken("a flush led to no request"), Hop::Call)?;
            return Ok((batch, Vec::new()));
        };
        self.expect_recovery(name)?;
        attempts.extend(self.sink.take_attempts()?);
        Ok((batch, attempts.split_off(position)))
    }
}

impl Outage {
    /// Opens the route, takes its receiver away, and flushes a batch.
    fn begin(self, dut: &Dut, plan: Plan) -> Outcome<(Delivery<'_>, Range<usize>)> {
        let plan = if self == Self::Absent {
            plan.without_receiver()
        } else {
            plan
        };
        let (mut run, ()) = plan.open_with(dut, |schema| {
            legal(schema.set_ipc_socket_timeout(IPC_TIMEOUT_MS))
        })?;
        match self {
            Self::Absent => {}
            Self::Paused => run.fence().and_then(|()| run.sink.pause())?,
            Self::Stopped => run.fence().and_then(|()| run.sink.stop())?,
        }
        let batch = run.publish_at_risk("meanwhile")?;
        Ok((run, batch))
    }

    /// Judges that flush and destroy return while the receiver stays away.
    pub fn lasts(self, dut: &Dut, plan: Plan) -> Outcome {
        let (mut run, _) = self.begin(dut, plan)?;
        let calls = run.teardown_calls();
        run.expect_returned("meanwhile", calls)
    }

    /// Judges that a flush returns, and that delivery resumes once the receiver is there. No source
    /// says that a sender outlives an outage, so the second is only observed, except at the scrape
    /// endpoint, which sends nothing.
    pub fn ends(self, dut: &Dut, plan: Plan) -> Outcome {
        let (mut run, batch) = self.begin(dut, plan)?;
        match self {
            Self::Paused => run.sink.resume()?,
            Self::Absent | Self::Stopped => run.sink.start()?,
        }
        if plan.route != Route::Endpoint && !run.comes_back()? {
            run.sink
                .vouch()
                .map_err(|stop| run.allow_for_a_guess(stop))?;
            run.check_the_lab()?;
            dut.observe("delivery", "does not resume");
        } else {
            run.expect_recovery("the receiver's return")?;
            dut.observe("delivery", "resumes");
        }
        dut.observe("published meanwhile", run.book.fate(batch));
        let calls = run.teardown_calls();
        run.expect_returned("afterwards", calls)
    }
}

/// Judges that no request which got one of these replies is sent again, and that later ones flow.
pub fn expect_no_resend(dut: &Dut, plan: Plan, replies: &[(&str, Reply)]) -> Outcome {
    let mut run = plan.open(dut)?;
    run.fence()?;
    let mut attempts = Vec::new();
    for &(name, reply) in replies {
        let (batch, later) = run.reply_once(name, reply)?;
        dut.observe(format!("batch at {name}"), run.book.fate(batch));
        attempts.extend(later);
    }
    run.close()?;
    // A retry that waits may come as late as the teardown.
    attempts.extend(run.sink.take_attempts()?);
    for &(name, reply) in replies {
        let answered = attempts.iter().find(|attempt| attempt.reply == reply);
        let is_copy = |attempt: &&Attempt| answered.is_some_and(|it| it.digest == attempt.digest);
        let copies = attempts.iter().filter(is_copy).count();
        expect_that(copies == 1, || {
            Stop::broken(format!("a request was sent again after {name}"))
                .values("1 attempt", copies)
        })?;
    }
    let is_logged = dut.library_log()?.contains(REFUSAL);
    dut.observe(
        "the receiver's reason",
        if is_logged {
            "is logged"
        } else {
            "is not logged"
        },
    );
    Ok(())
}

/// Records what becomes of a batch that gets each of these replies, after which it may be retried.
pub fn observe_replies(dut: &Dut, plan: Plan, replies: &[(&str, Reply)]) -> Outcome {
    let mut run = plan.open(dut)?;
    run.fence()?;
    for &(name, reply) in replies {
        let (batch, attempts) = run.reply_once(name, reply)?;
        dut.observe(format!("batch at {name}"), run.book.fate(batch));
        if let (
            Reply::Refuse {
                retry_after: Some(asked),
                ..
            },
            [first, later @ ..],
        ) = (reply, &attempts[..])
        {
            let retry = later.iter().find(|attempt| attempt.digest == first.digest);
            dut.observe(
                format!("retry after {name}"),
                match retry {
                    None => "none",
                    Some(retry) if retry.at - first.at >= asked => "waits as asked",
                    Some(_) => "comes sooner than asked",
                },
            );
        }
    }
    run.close()
}
