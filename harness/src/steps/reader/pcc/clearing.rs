//! Each clearing read against the plain one before it. Neither has a witness, so they vouch for each other.

use super::{Bank, Feature, PccReader, Size};
use crate::steps::load::Stimulus;
use crate::{Outcome, legal};

type Values = Outcome<Vec<u32>>;

/// Whether `taken` goes on from two plain reads. A value that fell between them is a gauge.
fn goes_on_from(first: &[u32], second: &[u32], taken: &[u32]) -> bool {
    first
        .iter()
        .zip(second)
        .zip(taken)
        .all(|((&first, &second), &taken)| {
            let room = |rise: u32| 4 * u64::from(rise) + u64::from(second / 8) + 1;
            let rise = second.checked_sub(first);
            rise.is_none_or(|rise| u64::from(taken.wrapping_sub(second)) <= room(rise))
        })
}

impl PccReader<'_> {
    /// Records whether counters and groups give the same to a clearing read as to a plain one.
    ///
    /// The case needs `load::CONGESTION` and `Need::Reserved`.
    pub fn observe_clearing_reads(&self) -> Outcome {
        let plain = |bank: Bank| legal(self.counters(bank));
        let clearing = |bank| self.take_counters(bank);
        self.observe_agreement("counters", &self.counting_banks()?, plain, clearing)?;
        if self.has(Feature::Groups)? {
            self.observe_agreement("groups", &self.groups()?, plain, clearing)?;
        }
        Ok(())
    }

    /// As [`Self::observe_clearing_reads`], for the histograms.
    pub fn observe_clearing_reads_of_bins(&self) -> Outcome {
        self.require(Feature::Histograms)?;
        let (most, enabled) = (self.size(Size::Bins)?, self.enabled_histograms()?);
        self.observe_agreement(
            "histograms",
            &enabled,
            |id| legal(self.pcc.get_histo_bins(id, most)),
            |id| legal(self.pcc.get_and_clear_histo_bins(id, most)),
        )
    }

    /// The best of three rounds, since firmware may refresh the values between two reads.
    fn observe_agreement<T: Copy>(
        &self,
        name: &str,
        subjects: &[T],
        plain: impl Fn(T) -> Values,
        clearing: impl Fn(T) -> Values,
    ) -> Outcome {
        let round = || -> Outcome<bool> {
            Stimulus::Congestion.provoke(self.dut)?;
            subjects.iter().try_fold(true, |agree, &it| {
                Ok(goes_on_from(&plain(it)?, &plain(it)?, &clearing(it)?) && agree)
            })
        };
        let (first, second) = (round()?, round()?);
        let agree = if first == second { first } else { round()? };
        self.dut
            .observe_whether(format_args!("the two reads of {name} agree"), agree);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::steady([100, 100, 100], true)]
    #[case::rising([100, 140, 290], true)]
    #[case::wrapping([u32::MAX - 9, u32::MAX, 20], true)]
    #[case::a_gauge([100, 90, 3], true)]
    #[case::scaled([100, 100, 800], false)]
    #[case::lost([100, 100, 0], false)]
    fn a_clearing_read_goes_on_from_the_plain_ones(#[case] reads: [u32; 3], #[case] agrees: bool) {
        assert_eq!(goes_on_from(&reads[..1], &reads[1..2], &reads[2..]), agrees);
    }
}
