//! Compares the fields of a struct with what other tools show.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::time::Instant;

use doca_hil_ffi::Record;
use doca_hil_ffi::reader::Fill;
use doca_hil_ffi::reader::pci::Link;
use serde_json::Value;

use super::rules::{Compare, Rule, Source};
use super::values::{list, numbers, text};
use super::{Struct, about_field, error_rate, span};
use crate::lab::mlxlink::{self, MODULE, OPERATION, PCIE_COUNTERS};
use crate::steps::load::elsewhere::{ethtool, read_elsewhere, tool_for};
use crate::steps::reader::allowing_for_refresh;
use crate::{Dut, Outcome, Stop, expect_that};

/// The firmware gives 15E-255 for a rate with no error in it.
const NO_RATE: f64 = 1e-250;
/// A rate is an average since the last clear, so it changes slowly. This is a factor of 1.5.
const RATE_SLACK: f64 = 0.18;

/// What each tool showed at one time. Each is run once at most, when it is first asked.
struct Tools<'a> {
    dut: &'a Dut,
    of: &'a Struct<'a>,
    mlxlink: OnceCell<Result<Value, String>>,
    ethtool: OnceCell<Result<BTreeMap<String, u64>, String>>,
}

impl Tools<'_> {
    fn shows(&self, source: Source) -> Outcome<Result<String, String>> {
        let (dut, outside, port) = (self.dut, self.dut.outside()?, self.dut.port()?);
        let in_report = |report: &Result<Value, String>, section, label| {
            let text = mlxlink::text(report.as_ref()?, section, label);
            text.ok_or_else(|| format!("mlxlink shows no {label}"))
        };
        Ok(match (source, self.of.link) {
            (Source::Mlxlink(section, label), _) => {
                let of_module =
                    |row: &(&str, Rule)| matches!(row.1, Rule::Tool(Source::Mlxlink(MODULE, _), _));
                let report =
                    || mlxlink::report(&outside, port, self.of.rules.rows.iter().any(of_module));
                in_report(self.mlxlink.get_or_init(report), section, label)
            }
            (Source::Pcie(label), Some(&Link::Triple { depth, index, node })) => {
                let report = || mlxlink::pcie_report(&outside, port, [depth, index, node]);
                in_report(self.mlxlink.get_or_init(report), PCIE_COUNTERS, label)
            }
            (Source::Ethtool(name), _) if self.of.is_the_kernels => {
                let all = self.ethtool.get_or_init(|| ethtool(dut, &outside));
                let count = all.as_ref().map(|it| it.get(name)).map_err(String::clone);
                count.and_then(|it| {
                    Ok(it
                        .ok_or_else(|| format!("`ethtool -S` shows no {name}"))?
                        .to_string())
                })
            }
            (Source::Kernel(quantity), _) if self.of.is_the_kernels => {
                read_elsewhere(dut, quantity)?.map(|it| it.to_string())
            }
            _ => Err("no tool is known to read the same link".into()),
        })
    }
}

/// The numbers of a tool's text such as `4x` or `-1.5,-1.2 [-11..6]`, in rising order, since two
/// tools may number the lanes differently. `None` if it has none, or the module does not monitor it.
fn theirs(text: &str, compare: Compare) -> Option<Vec<f64>> {
    let number = |text: &str| text.trim().trim_end_matches(['x', ']']).parse::<f64>().ok();
    let (lanes, limits) = text.split_once('[').unwrap_or((text, ""));
    let limits = limits
        .split_once("..")
        .and_then(|(low, high)| number(low).zip(number(high)));
    let mut values: Vec<f64> = match (compare, limits) {
        (_, Some((low, high))) if low >= high => return None,
        (Compare::Low, _) => vec![limits?.0],
        (Compare::High, _) => vec![limits?.1],
        _ => lanes.split(',').map(number).collect::<Option<_>>()?,
    };
    values.sort_by(f64::total_cmp);
    values.iter().all(|it| it.is_finite()).then_some(values)
}

/// In the tool's unit, and for the lanes that it shows.
fn ours(record: &Record, path: &str, compare: Compare, lanes: usize) -> Option<Vec<f64>> {
    let mut values = numbers(record, path)?;
    if compare == Compare::Rate {
        let magnitudes = numbers(record, &path.replace("_coef", "_magnitude"))?;
        values = values
            .iter()
            .zip(magnitudes)
            .map(|(it, magnitude)| error_rate(*it as u64, magnitude as u64))
            .collect();
    }
    if compare == Compare::Minutes {
        values.iter_mut().for_each(|it| *it /= 60e3);
    }
    values.truncate(lanes);
    values.sort_by(f64::total_cmp);
    Some(values)
}

fn lies_between(compare: Compare, value: f64, before: f64, after: f64) -> bool {
    let (low, high) = (before.min(after), before.max(after));
    let slack = match compare {
        Compare::Near(slack) => slack,
        Compare::Low | Compare::High => 0.99,
        Compare::Minutes => 0.2,
        Compare::Rate => {
            let [value, low, high] = [value, low, high].map(|it| it.max(NO_RATE).log10());
            return (low - RATE_SLACK..=high + RATE_SLACK).contains(&value);
        }
        Compare::Count | Compare::Text => 0.0,
    };
    (low - slack..=high + slack).contains(&value)
}

impl Struct<'_> {
    /// Expects each field whose path has `part` in it to be as another tool shows it, just before
    /// and just after. Gives a tool's complaint if no field could be compared.
    pub(super) fn expect_tools_to_agree(
        &self,
        dut: &Dut,
        part: &str,
    ) -> Outcome<Result<(), String>> {
        let layout = (self.read)(Fill::Usual)?;
        let fields = self
            .fields(&layout)
            .filter(|it| it.path.contains(part) && !it.path.ends_with("_magnitude"));
        let rows = Vec::from_iter(fields.flat_map(|field| {
            self.rules.of(&field.path).filter_map(|rule| match rule {
                Rule::Tool(source, compare) => Some((field.path.as_str(), source, compare)),
                _ => None,
            })
        }));
        let ask = || {
            let (tools, started) = (
                Tools {
                    dut,
                    of: self,
                    mlxlink: OnceCell::new(),
                    ethtool: OnceCell::new(),
                },
                Instant::now(),
            );
            let shown: Outcome<Vec<_>> = rows.iter().map(|row| tools.shows(row.1)).collect();
            // A tool takes seconds, which are not the library's.
            dut.extend_deadline(started.elapsed());
            shown
        };
        allowing_for_refresh(dut, |refresh| {
            let before = ask()?;
            refresh.wait()?;
            let record = (self.read)(Fill::Usual)?;
            let mut outcome = Err("none shows a field of it".to_owned());
            for ((&(path, source, compare), before), after) in rows.iter().zip(before).zip(ask()?) {
                match before.and_then(|before| Ok([before, after?])) {
                    Ok(shown)
                        if self.expect_as_shown(
                            dut,
                            &record,
                            path,
                            (source, compare),
                            shown.each_ref(),
                        )? =>
                    {
                        outcome = Ok(())
                    }
                    Ok(_) => {}
                    Err(why) => outcome = outcome.or(Err(why)),
                }
            }
            Ok(outcome)
        })
    }

    /// Whether it could be compared.
    fn expect_as_shown(
        &self,
        dut: &Dut,
        record: &Record,
        path: &str,
        (source, compare): (Source, Compare),
        [before, after]: [&String; 2],
    ) -> Outcome<bool> {
        let name = format!(
            "{} {}",
            self.name,
            path.replace("[]", "")
                .replace(".ber_coef", "")
                .replace("_coef", "")
        );
        let differs = |observed: String| {
            let expected = span(before, after);
            let tool = match source {
                Source::Mlxlink(_, label) | Source::Pcie(label) => format!("mlxlink's {label}"),
                Source::Ethtool(name) => format!("ethtool's {name}"),
                Source::Kernel(quantity) => tool_for(dut, quantity),
            };
            let stop = Stop::broken(format!("{name} differs from another tool's reading"))
                .reworded(format!("{name} is {observed}, and {tool} gives {expected}"))
                .values(expected, observed)
                .next_step(
                    "the other tool may be the one at fault: ask a third before filing a bug",
                );
            match source {
                Source::Kernel(_) | Source::Mlxlink(OPERATION, _) => {
                    about_field(record, path, stop)
                }
                _ => stop,
            }
        };
        if compare == Compare::Text {
            let own = text(record, path).unwrap_or_default();
            return expect_that(own == *before || own == *after, || differs(own)).map(|()| true);
        }
        let Some((first, last)) = theirs(before, compare).zip(theirs(after, compare)) else {
            return Ok(false);
        };
        let was_cleared = matches!(compare, Compare::Count | Compare::Minutes)
            && first.iter().zip(&last).any(|(a, b)| b < a);
        let Some(own) = ours(record, path, compare, first.len()).filter(|_| !was_cleared) else {
            return Ok(false);
        };
        // The headers let a rate or a time be 0 where the card does not keep it.
        if matches!(compare, Compare::Rate | Compare::Minutes) && own.iter().all(|it| *it < NO_RATE)
        {
            if first.iter().any(|it| *it >= NO_RATE) {
                dut.observe_loss(format_args!("{name} is kept"), "no");
            }
            return Ok(false);
        }
        let mut lanes = own.iter().zip(first).zip(last);
        let agrees = lanes.all(|((own, first), last)| lies_between(compare, *own, first, last));
        let spelt = || match compare {
            Compare::Rate => Vec::from_iter(own.iter().map(|it| format!("{it:.1e}"))).join(", "),
            _ => list(&own),
        };
        expect_that(agrees, || differs(spelt())).map(|()| !own.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("4x", Compare::Count, Some(vec![4.0]))]
    #[case("0.5,-1.5 [-11..6]", Compare::Near(1.0), Some(vec![-1.5, 0.5]))]
    #[case("0.5,-1.5 [-11..6]", Compare::Low, Some(vec![-11.0]))]
    #[case("2E-9", Compare::Rate, Some(vec![2e-9]))]
    #[case("0 [0..0]", Compare::Near(1.0), None)]
    #[case("45", Compare::High, None)]
    #[case("1,N/A", Compare::Count, None)]
    #[case("-inf", Compare::Near(1.0), None)]
    fn a_tool_gives_numbers_or_nothing(
        #[case] text: &str,
        #[case] compare: Compare,
        #[case] expected: Option<Vec<f64>>,
    ) {
        assert_eq!(theirs(text, compare), expected);
    }

    #[rstest]
    #[case(Compare::Count, 5.0, true)]
    #[case(Compare::Count, 7.0, false)]
    #[case(Compare::Near(1.0), 7.0, true)]
    #[case(Compare::Rate, 8.0, true)]
    #[case(Compare::Rate, 12.0, false)]
    fn a_value_lies_between_two_readings(
        #[case] compare: Compare,
        #[case] value: f64,
        #[case] lies: bool,
    ) {
        assert_eq!(lies_between(compare, value, 4.0, 6.0), lies);
    }
}
