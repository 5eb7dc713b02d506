//! A diag data ID that the lab bounds.

use std::time::Duration;

use crate::lab::rig::check::SiteCheck;
use crate::steps::reader::diag::ids::{self, Id};
use crate::steps::reader::diag::{Claim, Config, DIAG, sample};
use crate::{Dut, Layer, Outcome, Stop, expect_that};

const PERIOD: Duration = Duration::from_millis(10);
/// Long enough for a counter that is brought up to date once a second.
const USUAL_SECONDS: u16 = 2;

pub(super) fn expect_within_limits(dut: &Dut, check: &SiteCheck, id: u64, layer: Layer) -> Outcome {
    let id = Id(id);
    let not_offered = || {
        Stop::broken(format!(
            "the device does not offer {id}, though the rig lists it"
        ))
        .at(Layer::Device)
        .next_step("check `diag_id` in the rig, and name a `device` if only some ports have it")
    };
    let lacking = |stop: Stop| {
        if stop.is_unsupported() {
            not_offered()
        } else {
            stop
        }
    };
    DIAG.met_by(dut).map_err(lacking)?;
    let (_claim, mut config) = (Claim::new(dut)?, Config::without_ids(dut)?);
    config.period = PERIOD;
    config.ids = ids::offered(dut, &config, [id])?;
    if config.ids.is_empty() {
        return Err(not_offered());
    }
    let time = Duration::from_secs(check.seconds.map_or(USUAL_SECONDS, Into::into).into());
    dut.extend_deadline(time);
    let stream = sample(dut, &config, |sampler| {
        sampler.read_for(time)?;
        sampler.expect_samples(2)?;
        Ok(sampler.take_stream())
    })?;

    let values = Vec::from_iter(stream.values_of(id).map(|value| value as f64));
    let no_time = || Stop::inconclusive("the samples' stamps do not advance, so they give no rate");
    let rate = stream.rise_per_second(id).ok_or_else(no_time)?;
    dut.measure("rise", rate, "per second", 0.0);
    dut.measure(
        "last value",
        values.last().copied().unwrap_or_default(),
        "counts",
        0.0,
    );
    for (what, limit, found) in [
        ("the value", &check.value, &values[..]),
        ("the rise per second", &check.per_second, &[rate]),
    ] {
        let Some(limit) = limit else { continue };
        let outside = found.iter().copied().find(|value| !limit.admits(*value));
        expect_that(outside.is_none(), || {
            let outside = outside.unwrap_or_default();
            let bounds = limit.at_least.into_iter().chain(limit.at_most);
            let excess = bounds
                .map(|bound| (outside - bound).abs())
                .fold(f64::MAX, f64::min);
            Stop::broken(format!("{what} of {id} is outside the rig's limit"))
                .at(layer)
                .values(limit, format!("{outside:.1}"))
                .extent(excess, "beyond the limit")
                .next_step("look at the card and its traffic, or correct the limit in the rig")
        })?;
    }
    Ok(())
}
