//! Every read about the link, for the length of a soak. A module answers slowly, and is left alone.

use super::structs::present;
use super::{Area, Counters, histogram_reading, started};
use crate::Outcome;
use crate::steps::reader::Reading;
use crate::steps::reader::soak::{Mover, expect_reads_to_last};
use crate::steps::soak::Soak;

pub fn expect_to_last(soak: Soak) -> Outcome {
    const AGE: &str = "time_since_last_clear";
    let (dut, mut counters, mut areas) = (soak.dut, Counters::default(), Vec::new());
    let phy = started(dut)?;
    for area in [
        Area::Operation,
        Area::Supported,
        Area::Troubleshooting,
        Area::Counters,
        Area::FecHistogram,
    ] {
        areas.extend(present(dut, &phy, area)?.map(|_| area));
    }
    dut.only_if(
        !areas.is_empty(),
        "the device claims no read about the link",
    )?;
    let families = [
        (AGE, Mover::Time),
        ("FEC bin", Mover::Time),
        ("rx_bytes", Mover::Traffic),
    ];
    expect_reads_to_last(soak, "phy", &families, |turn| {
        let mut reading = Reading::default();
        for &area in &areas {
            let record = turn.call(|| phy.read(area))?;
            match area {
                Area::Operation => _ = reading.premise("the link's state", record.get("state")?),
                Area::FecHistogram => reading.add(histogram_reading(&record)?),
                Area::Counters => {
                    reading.add(counters.reading(dut, &record)?);
                    // 0 says that the card does not keep it.
                    if let age @ 1.. = record.get(AGE)? {
                        reading.gauge(AGE, age as f64, 0.0..=f64::MAX);
                    }
                }
                _ => {}
            }
        }
        Ok(reading)
    })
}
