//! Every plain read of a PCC image, for the length of a soak.

use super::{Feature, PccReader, Size};
use crate::Outcome;
use crate::steps::load::Stimulus;
use crate::steps::reader::soak::{Mover, expect_reads_to_last};
use crate::steps::soak::Soak;

impl PccReader<'_> {
    pub fn expect_to_last(&self, soak: Soak) -> Outcome {
        self.counting_banks()?;
        let groups = if self.has(Feature::Groups)? {
            self.groups()?
        } else {
            Vec::new()
        };
        let (histograms, most) = match self.has(Feature::Histograms)? {
            true => (self.histograms()?, self.size(Size::Bins)?),
            false => (Vec::new(), 0),
        };
        let families =
            ["slot", "group", "histogram"].map(|it| (it, Mover::Stimulus(Stimulus::Congestion)));
        expect_reads_to_last(soak, "pcc", &families, |turn| {
            let mut reading = self.reading(turn)?;
            let mut note = |name: String, values: Vec<u32>| {
                reading.gauge(
                    name,
                    values.into_iter().map(f64::from).sum(),
                    0.0..=f64::MAX,
                );
            };
            for (index, &bank) in groups.iter().enumerate() {
                note(format!("group {index}"), turn.call(|| self.counters(bank))?);
            }
            for &(id, _) in histograms.iter().filter(|it| it.1 != 0) {
                note(
                    format!("histogram {id}"),
                    turn.call(|| self.pcc.get_histo_bins(id, most))?,
                );
            }
            Ok(reading)
        })
    }
}
