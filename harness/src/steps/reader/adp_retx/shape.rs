//! The settings of the histogram, and the range of timeouts that each bin then covers.

use doca_hil_ffi::reader::adp_retx as ask;

use super::{DOUBLE, FIXED, Retx, Setting, UNITS, create};
use crate::{Dut, Outcome, Stop, legal};

const USUAL_BINS: u16 = 6;

/// What the device offers.
pub struct Limits {
    /// At least 1.
    pub bins: u16,
    /// Those of [`UNITS`]; never empty.
    pub units: Vec<(u32, u64)>,
}

impl Limits {
    pub fn of(dut: &Dut) -> Outcome<Self> {
        let (bins, mask) = (
            legal(dut.with_device_info(ask::cap_get_hist_max_bins)?)?,
            legal(dut.with_device_info(ask::cap_get_hist_time_units)?)?,
        );
        let units: Vec<_> = UNITS
            .into_iter()
            .filter(|unit| unit.0 & mask != 0)
            .collect();
        match u16::try_from(bins) {
            Ok(bins @ 1..) if !units.is_empty() => Ok(Self { bins, units }),
            _ => Err(Stop::malfunction(
                "the device claims a histogram, with limits that allow none",
            )
            .values(
                "some bins and a time unit",
                format!("{bins} bins, units {mask:#x}"),
            )),
        }
    }

    pub fn usual(&self) -> Shape {
        Shape {
            bins: self.bins.min(USUAL_BINS),
            widths: (10, 20),
            mode: FIXED,
            unit: self.units[0],
            function: None,
            clear_on_read: false,
            counting: true,
        }
    }
}

/// No default is documented, so every setting has a value.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub bins: u16,
    pub widths: (u16, u16),
    pub mode: u32,
    /// One of [`UNITS`].
    pub unit: (u32, u64),
    pub function: Option<u16>,
    pub clear_on_read: bool,
    pub counting: bool,
}

impl Shape {
    /// A new context has no function set, and releases before 3.4 cannot unset one.
    pub fn settings(&self) -> Vec<Setting> {
        let always = [
            Setting::Bins(self.bins.into()),
            Setting::FirstWidth(self.widths.0),
            Setting::SecondWidth(self.widths.1),
            Setting::WidthMode(self.mode),
            Setting::Unit(self.unit.0),
            Setting::ClearOnRead(self.clear_on_read.into()),
            Setting::Counting(self.counting.into()),
        ];
        always
            .into_iter()
            .chain(self.function.map(|id| Setting::Function(Some(id))))
            .collect()
    }

    /// A context that is ready to start.
    pub fn context(&self, dut: &Dut) -> Outcome<Retx> {
        let retx = create(dut)?;
        self.settings()
            .into_iter()
            .try_for_each(|setting| legal(retx.set(setting)))?;
        Ok(retx)
    }

    /// The shortest timeout in nanoseconds that a bin covers.
    pub(super) fn lower_edge(&self, bin: usize) -> f64 {
        let (first, second) = (f64::from(self.widths.0), f64::from(self.widths.1));
        let widths = match bin {
            0 => return 0.0,
            _ if self.mode == DOUBLE => ((bin - 1) as f64).exp2() - 1.0,
            _ => (bin - 1) as f64,
        };
        (first + second * widths) * self.unit.1 as f64
    }

    /// For each bin, a timeout in nanoseconds just inside each of its ends. The last has no upper end.
    pub fn probes(&self) -> Vec<[u64; 2]> {
        let mut lower = 0;
        let probe = |bin: u16| {
            let width = match bin {
                0 => self.widths.0.into(),
                _ if self.mode == DOUBLE => u64::from(self.widths.1) << (bin - 1),
                _ => self.widths.1.into(),
            };
            let upper = lower + width;
            let longest = if bin + 1 == self.bins {
                1000 * upper
            } else {
                upper - 1
            };
            [std::mem::replace(&mut lower, upper) + 1, longest].map(|time| time * self.unit.1)
        };
        (0..self.bins).map(probe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_after_the_second_keep_or_double_its_width() {
        let limits = Limits {
            bins: 4,
            units: vec![UNITS[3]],
        };
        let fixed = limits.usual();
        assert_eq!(fixed.probes(), [[1, 9], [11, 29], [31, 49], [51, 70_000]]);
        let doubling = Shape {
            mode: DOUBLE,
            ..fixed
        };
        assert_eq!(
            doubling.probes(),
            [[1, 9], [11, 29], [31, 69], [71, 150_000]]
        );
    }
}
