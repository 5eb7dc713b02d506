//! The values that every route is given.

use doca_hil_harness::delivery::signals::{AWKWARD_TEXTS, Delivery, Surface};
use doca_hil_harness::prelude::*;

/// A histogram takes at least this many observations.
const EVENTS_PER_HISTOGRAM: u64 = 15;

/// Makes one call on each surface, and expects it to arrive before the next is made.
pub fn expect_one_of_each_to_arrive(run: &mut Delivery) -> Outcome {
    for surface in run.available(&Surface::ALL)? {
        add_one_value(run, surface)?;
        run.expect_arrival()
            .map_err(|stop| stop.during(format_args!("one {surface}")))?;
    }
    Ok(())
}

/// Makes a new series, and one call on it.
pub fn add_one_value(run: &mut Delivery, surface: Surface) -> Outcome {
    let mut series = run.series(surface)?;
    run.add(&mut series, 1)?;
    run.flush_histogram(&series)
}

/// Publishes the run's number of events on each surface, while the receiver is being read.
pub fn publish_many_of_each(run: &mut Delivery) -> Outcome {
    let surfaces = run.available(&Surface::ALL)?;
    run.publish_while_read(|publisher, events| {
        for &surface in &surfaces {
            let series = match surface.is_histogram() {
                true => events.div_ceil(EVENTS_PER_HISTOGRAM),
                false => events,
            };
            publisher.publish(surface, series)?;
        }
        Ok(())
    })
}

/// Publishes values at the edges of each surface's type, such as 2^32, 2^53 + 1 and 1e-300.
pub fn publish_edge_values(run: &mut Delivery) -> Outcome {
    for surface in run.available(&Surface::ALL)? {
        for values in surface.edges() {
            let mut series = run.series(surface)?;
            for value in values {
                if value.as_f64().is_finite() {
                    legal(run.offer(&mut series, value)?)?;
                } else {
                    // No source says that these are taken or passed on.
                    run.allow_loss(&series);
                    run.offer_if_taken(&mut series, value, &format!("a gauge of {value}"))?;
                }
            }
            run.flush_histogram(&series)?;
        }
    }
    Ok(())
}

/// Puts quotes, line breaks, long and non-ASCII text into a label of each surface. The library may
/// refuse a text, but not change it.
pub fn expect_awkward_labels_to_arrive(mut run: Delivery) -> Outcome {
    run.publish_plain(1)?;
    if !run.shows_text_as_labels()? {
        return run.expect_clean_destroy();
    }
    for surface in run.available(&Surface::ALL)? {
        for text in AWKWARD_TEXTS {
            let mut series = run.special_series(surface, surface.name(), Some(text))?;
            let value = series.next_value();
            run.offer_if_taken(&mut series, value, &format!("the label {text:?}"))?;
            run.flush_histogram(&series)?;
        }
    }
    run.expect_delivery()
}
