//! The form that arrivals have beside their values: times, names, types and digits.

use std::time::{Duration, SystemTime};

use doca_hil_harness::delivery::signals::{Delivery, Surface};
use doca_hil_harness::prelude::*;
use doca_hil_harness::receivers::prometheus::Value;

use super::values::add_one_value;

/// Tells the caller's timestamp from the library's own clock.
const BACKDATING: Duration = Duration::from_secs(60);

/// Publishes on each surface with a timestamp of a minute ago, and expects each point that has a
/// time to have one from then until now.
pub fn expect_times_of_publishing(run: &mut Delivery) -> Outcome {
    let earliest = SystemTime::now() - BACKDATING;
    run.backdate(BACKDATING);
    for surface in run.available(&Surface::ALL)? {
        add_one_value(run, surface)?;
    }
    run.expect_arrival()?;
    run.expect_times_since(earliest)
}

/// Expects several series of each surface to arrive, in messages that follow their format.
pub fn expect_each_surface_well_formed(run: &mut Delivery) -> Outcome {
    run.publish_each(&Surface::ALL, 3)?;
    run.expect_arrival()?;
    run.expect_well_formed_messages()
}

/// Records the name, type and added labels of each surface, and the series that nobody asked for.
pub fn observe_each_surface(run: &mut Delivery) -> Outcome {
    run.publish_each(&Surface::ALL, 1)?;
    run.expect_arrival()?;
    run.observe_names_and_types();
    run.observe_other_series();
    Ok(())
}

/// Records how many digits of a double arrive. Fewer than six make a changed value.
pub fn observe_digits(dut: &Dut, run: &mut Delivery) -> Outcome {
    // It has 17 digits, and rounding to fewer never gains one.
    const LONG: f64 = 12_345_678_912.345_678;
    let mut series = run.series(Surface::Gauge)?;
    legal(run.offer(&mut series, Value::Float(LONG))?)?;
    run.expect_arrival()?;
    for arrival in run.arrivals() {
        dut.observe_amount(
            "significant digits of a double",
            arrival.digits_of(LONG) as u64,
        );
    }
    Ok(())
}
