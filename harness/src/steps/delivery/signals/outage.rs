//! A receiver that is away or unwilling.

use std::time::{Duration, Instant};

use doca_hil_receivers::{Attempt, Reply};

use doca_hil_reports::Family;

use super::{Delivery, Route};
use crate::steps::delivery::Hop;
use crate::{Outcome, Stop, wait_until};

/// How many records show that delivery is exact again.
const BATCH: u64 = 3;
/// How often a new record is offered to a receiver that has come back.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);

impl Delivery<'_> {
    pub fn start_receiver(&mut self) -> Outcome {
        self.sink.start()
    }

    pub fn stop_receiver(&mut self) -> Outcome {
        self.sink.stop()
    }

    /// The receiver takes connections, and reads and answers nothing.
    pub fn pause_receiver(&mut self) -> Outcome {
        self.sink.pause()
    }

    pub fn resume_receiver(&mut self) -> Outcome {
        self.sink.resume()
    }

    /// The receiver gives this reply to the next request, and accepts all later ones.
    pub fn answer_next_request(&mut self, reply: Reply) -> Outcome {
        self.sink.answer_next(reply)
    }

    /// The requests that the receiver has had since the last call.
    pub fn take_requests(&mut self) -> Outcome<Vec<Attempt>> {
        self.sink.take_attempts()
    }

    /// Expects a request to come and get `reply`. Gives it, and those after it so far.
    pub fn expect_a_request(&mut self, reply: Reply) -> Outcome<Vec<Attempt>> {
        let mut requests = Vec::new();
        let answered = wait_until(self.sink.deadline(), || {
            requests.extend(self.take_requests()?);
            Ok(requests.iter().position(|request| request.reply == reply))
        })?;
        match answered {
            Some(position) => Ok(requests.split_off(position)),
            None => self
                .blame(Stop::broken("a flush led to no request"), Hop::Call)
                .map(|()| Vec::new()),
        }
    }

    /// Offers records until one arrives, since a client may wait a while before it reconnects.
    fn offer_until_one_arrives(&mut self) -> Outcome<bool> {
        let (first, mut offered) = (self.published.len(), None::<Instant>);
        let publisher = &mut self.publisher;
        let (carries_logs, mut patience) = (self.plan.carries_logs(), self.sink.patience());
        let has_ended = self.sink.gather(|arrivals| {
            publisher.published.note(&arrivals);
            if publisher
                .published
                .has_any(first..publisher.published.len())
                || publisher.published.has_wrong_values()
            {
                return Ok(true);
            }
            if offered.is_none_or(|at| at.elapsed() >= PROBE_INTERVAL) {
                let probe = publisher.plain(carries_logs, 1)?;
                publisher.allow_loss(probe);
                // Until the link is back, a flush may report that it is not.
                drop(publisher.flush_calls());
                offered = Some(Instant::now());
            }
            Ok(patience.is_spent(|| publisher.published.lacks(self.plan.route, true)))
        })?;
        self.rests_on_a_smoke |= patience.was_cut_short();
        Ok(has_ended && !patience.was_cut_short())
    }

    /// Whether a new record gets through. The answer is no only with a healthy receiver and lab.
    /// The scrape endpoint sends nothing, so it has no link to lose.
    pub fn delivery_resumes(&mut self) -> Outcome<bool> {
        if self.plan.route == Route::Endpoint || self.offer_until_one_arrives()? {
            return Ok(true);
        }
        let healthy = self.sink.require_healthy();
        healthy.map_err(|stop| self.allow_for_a_guess(stop))?;
        self.check_the_lab()?;
        Ok(false)
    }

    /// Expects a new record to get through, and a few more to arrive once and unchanged.
    pub fn expect_delivery_to_resume(&mut self, after: &str) -> Outcome {
        if !self.offer_until_one_arrives()? {
            let stop = Stop::broken(format!("nothing that was published after {after} arrived"))
                .of_family(Family::LossOrChange)
                .titled("delivery does not resume");
            return self.blame(stop, Hop::Call);
        }
        self.publish_plain(BATCH)?;
        self.expect_arrival()
            .map_err(|stop| stop.during(format_args!("after {after}")))
    }
}
