//! Finds steps and slow drift in a series of measurements. Medians keep one odd night from counting.

use std::ops::Range;

use serde::Serialize;

/// A smaller move is not marked, however steady the series.
const LEAST_SHARE: f64 = 0.1;
/// A move must be this many times its standard error. A rig has hundreds of series, each with hundreds of nights.
const ERRORS: f64 = 6.0;
/// How many nights on each side of a step are compared.
const SIDE: Range<usize> = 3..8;
const LEAST_FOR_A_DRIFT: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Move {
    Step,
    Drift,
}

#[derive(Debug, PartialEq)]
pub(super) struct Mark {
    pub kind: Move,
    /// The places of the values before and after a step, or of the first and the last of a drift.
    pub between: [usize; 2],
    pub levels: [f64; 2],
}

pub(super) fn marks(values: &[f64]) -> Vec<Mark> {
    let changes = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
    let slope = median(changes.iter().copied());
    // The standard deviation of one value, if they scatter normally about their course.
    let scatter = median(changes.iter().map(|it| (it - slope).abs())) * 1.4826 / 2_f64.sqrt();
    let mut marks = Vec::new();
    let whole = 0..values.len();
    let mut stretches = vec![whole];
    while let Some(stretch) = stretches.pop() {
        let series = Series {
            values,
            stretch: stretch.clone(),
            slope,
            scatter,
        };
        match series.largest_step() {
            Some(step) => {
                stretches.extend([stretch.start..step.between[1], step.between[1]..stretch.end]);
                marks.push(step);
            }
            None => marks.extend(series.drift()),
        }
    }
    marks.sort_by_key(|mark| mark.between);
    marks
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => 0.0,
        count => values[(count - 1) / 2].midpoint(values[count / 2]),
    }
}

struct Series<'a> {
    values: &'a [f64],
    stretch: Range<usize>,
    slope: f64,
    scatter: f64,
}

impl Series<'_> {
    /// Whether two medians, of `count` values each, lie further apart than chance would put them.
    fn is_real(&self, moved: f64, level: f64, count: usize) -> bool {
        let error = 1.25 * self.scatter * (2.0 / count as f64).sqrt();
        moved.abs() > ERRORS * error && moved.abs() > LEAST_SHARE * level.abs()
    }

    fn largest_step(&self) -> Option<Mark> {
        let Range { start, end } = self.stretch;
        let step_at = |at: usize| {
            let (before, after) = (
                &self.values[at.saturating_sub(SIDE.end).max(start)..at],
                &self.values[at..end.min(at + SIDE.end)],
            );
            let levels = [before, after].map(|side| median(side.iter().copied()));
            // A steady slope would have moved it this far anyway.
            let moved =
                levels[1] - levels[0] - self.slope * (before.len() + after.len()) as f64 / 2.0;
            let jump = (self.values[at] - self.values[at - 1] - self.slope) * moved.signum();
            let is_beyond = |value: &f64| (value - levels[0].midpoint(levels[1])) * moved > 0.0;
            let is_clean = after[..SIDE.start].iter().all(is_beyond)
                && !before[before.len() - SIDE.start..].iter().any(is_beyond);
            let is_step = is_clean
                && jump > moved.abs() / 2.0
                && self.is_real(moved, levels[0], before.len().min(after.len()));
            // Each side's level at the step itself, and not in its middle.
            let to_the_edge = |side: &[f64]| self.slope * (side.len() - 1) as f64 / 2.0;
            let levels = [
                levels[0] + to_the_edge(before),
                levels[1] - to_the_edge(after),
            ];
            is_step.then_some((
                jump,
                Mark {
                    kind: Move::Step,
                    between: [at - 1, at],
                    levels,
                },
            ))
        };
        let steps = (start + SIDE.start..=end.checked_sub(SIDE.start)?).filter_map(step_at);
        steps
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, mark)| mark)
    }

    /// Each third must lie beyond the one before it, which a late step's do not.
    fn drift(&self) -> Option<Mark> {
        let values =
            Some(&self.values[self.stretch.clone()]).filter(|it| it.len() >= LEAST_FOR_A_DRIFT)?;
        let (third, last) = (values.len() / 3, values.len() - 1);
        let parts = [
            &values[..third],
            &values[third..=last - third],
            &values[last + 1 - third..],
        ];
        let [early, middle, late] = parts.map(|part| median(part.iter().copied()));
        let is_gradual = (0.15..0.85).contains(&((middle - early) / (late - early)));
        let overhang = (late - early) / (last + 1 - third) as f64 * (third - 1) as f64 / 2.0;
        (is_gradual && self.is_real(late - early, early, third)).then_some(Mark {
            kind: Move::Drift,
            between: [self.stretch.start, self.stretch.end - 1],
            levels: [early - overhang, late + overhang],
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// That course, scattered by up to 10 either way.
    fn noisy(nights: usize, seed: u64, course: fn(f64) -> f64) -> Vec<f64> {
        let mut random = fastrand::Rng::with_seed(seed);
        let value = |night| course(night as f64) + (random.f64() + random.f64() - 1.0) * 10.0;
        (0..nights).map(value).collect()
    }

    #[rstest]
    #[case::level(365, |_| 100.0, &[])]
    #[case::one_odd_night(30, |night| if night == 20.0 { 900.0 } else { 100.0 }, &[])]
    #[case::a_step(30, |night| if night < 20.0 { 100.0 } else { 160.0 }, &[(Move::Step, 20)])]
    #[case::up_and_down(40, |night| if (10.0..25.0).contains(&night) { 200.0 } else { 100.0 }, &[(Move::Step, 10), (Move::Step, 25)])]
    #[case::a_slow_drift(365, |night| 100.0 + night / 10.0, &[(Move::Drift, 364)])]
    #[case::a_fast_drift(12, |night| 100.0 + night * 20.0, &[(Move::Drift, 11)])]
    #[case::a_drift_and_a_step(120, |night| if night < 100.0 { 100.0 + night / 2.0 } else { 400.0 }, &[(Move::Drift, 99), (Move::Step, 100)])]
    #[case::too_short(2, |night| 100.0 + night * 500.0, &[])]
    fn steps_and_drift_are_told_from_noise(
        #[case] nights: usize,
        #[case] course: fn(f64) -> f64,
        #[case] expected: &[(Move, usize)],
    ) {
        for seed in 0..20 {
            let marks = marks(&noisy(nights, seed, course));
            assert_eq!(
                Vec::from_iter(marks.iter().map(|it| (it.kind, it.between[1]))),
                expected,
                "seed {seed}"
            );
        }
    }
}
