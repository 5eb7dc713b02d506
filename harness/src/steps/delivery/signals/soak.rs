//! Publishing on an open route for the length of a soak.

use doca_hil_receivers::prometheus::Value;

use super::{Delivery, Surface};
use crate::steps::soak::Soak;
use crate::{Outcome, legal};

impl Delivery<'_> {
    /// Ends a case: keeps writing log records, or updating one series of each surface. Expects each
    /// burst to arrive, and the process to stop growing.
    pub fn expect_to_last(mut self, soak: Soak) -> Outcome {
        match self.plan.carries_logs() {
            true => soak.expect_level("log records", |turns| {
                self.published.start_over();
                self.write_logs(turns)?;
                self.expect_burst()
            })?,
            false => self.keep_updating(soak)?,
        }
        self.expect_delivery()
    }

    /// Our receiver shares the heap that is watched, so it must keep nothing of each request.
    fn expect_burst(&mut self) -> Outcome {
        self.expect_arrival()?;
        // Only some receivers have such a list.
        let _ = self.sink.take_attempts();
        Ok(())
    }

    fn keep_updating(&mut self, soak: Soak) -> Outcome {
        let surfaces = self.available(&Surface::ALL)?;
        let all = surfaces.iter().map(|&surface| self.series(surface));
        let (mut all, mut turn) = (all.collect::<Outcome<Vec<_>>>()?, 0);
        soak.expect_level("updates of each metric", |turns| {
            // A point of the burst before may still be on its way.
            self.published.keep_last_values(2 * turns as usize);
            for _ in 0..turns {
                turn += 1;
                for (series, surface) in all.iter_mut().zip(&surfaces) {
                    // Small steps, so that no total has more digits than it must.
                    let value = match surface {
                        Surface::Counter => Value::Integer(turn),
                        Surface::Increment => Value::Integer(1 + turn % 3),
                        _ => series.next_value(),
                    };
                    legal(self.offer(series, value)?)?;
                }
            }
            all.iter().try_for_each(|it| self.flush_histogram(it))?;
            self.expect_burst()
        })
    }
}
