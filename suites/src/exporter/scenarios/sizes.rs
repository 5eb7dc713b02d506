//! Texts and counts of every size, and soaks. These flood, so they go only to receivers of our own.

use doca_hil_harness::delivery::signals::{Delivery, Plan, Route};
use doca_hil_harness::prelude::*;
use doca_hil_harness::soak::Soak;

/// A push that is not taken at once waits in a queue, whose size no source gives.
const MOST_PUSHED_SERIES: u64 = 4097;
const MOST_SCRAPED_SERIES: u64 = 16_385;

/// A need for the metrics API would load DOCA before the route has set its variables.
pub fn open(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    let run = plan.open(dut)?;
    match dut
        .doca()?
        .has("doca_telemetry_exporter_metrics_add_counter")
    {
        true => Ok(run),
        false => Err(Stop::unsupported("this release has no metrics API")),
    }
}

pub fn expect_long_texts_intact(dut: &Dut, route: Route) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let mut run = open(dut, route.metrics())?;
    run.expect_long_texts_intact()?;
    run.expect_delivery()
}

pub fn expect_large_counts_intact(dut: &Dut, route: Route) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let mut run = open(dut, route.metrics())?;
    run.expect_large_counts_intact(match route {
        Route::Endpoint => MOST_SCRAPED_SERIES,
        _ => MOST_PUSHED_SERIES,
    })?;
    run.expect_delivery()
}

pub fn expect_similar_series_apart(dut: &Dut, route: Route) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    let mut run = open(dut, route.metrics())?;
    run.publish_similar_series()?;
    run.expect_delivery()
}

pub fn expect_to_last(dut: &Dut, plan: Plan, soak: Soak) -> Outcome {
    let dut = &dut.with_embedded_listeners();
    open(dut, plan)?.expect_to_last(soak)
}
