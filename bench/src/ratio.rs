//! Two series of figures that were taken in turns, and what they say together.

use std::fmt;

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// Never empty.
#[derive(Clone, Debug)]
pub struct Figures(Vec<f64>);

impl Figures {
    pub fn median(&self) -> f64 {
        let count = self.0.len();
        self.0[(count - 1) / 2].midpoint(self.0[count / 2])
    }
}

impl FromIterator<f64> for Figures {
    fn from_iter<I: IntoIterator<Item = f64>>(figures: I) -> Self {
        let mut figures = Vec::from_iter(figures);
        figures.sort_by(f64::total_cmp);
        Self(figures)
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (least, most) = (self.0[0], self.0[self.0.len() - 1]);
        write!(f, "{:.2} ({least:.2} to {most:.2})", self.median())
    }
}

/// Each goes first in every other round, so that neither always finds the machine as the other left it.
pub fn in_turns<T>(
    rounds: u16,
    mut ours: impl FnMut() -> Result<T>,
    mut peer: impl FnMut() -> Result<T>,
) -> Result<Vec<(T, T)>> {
    let round = |number: u16| match number % 2 {
        0 => Ok((ours()?, peer()?)),
        _ => peer().and_then(|peer| Ok((ours()?, peer))),
    };
    (0..rounds).map(round).collect()
}

pub struct Ratio {
    pub ours: Figures,
    pub peer: Figures,
    /// One for each round.
    ratios: Figures,
    names: [&'static str; 2],
    unit: &'static str,
    notes: Vec<String>,
}

impl Ratio {
    pub fn new(names: [&'static str; 2], unit: &'static str, pairs: &[(f64, f64)]) -> Self {
        Self {
            ours: pairs.iter().map(|pair| pair.0).collect(),
            peer: pairs.iter().map(|pair| pair.1).collect(),
            ratios: pairs.iter().map(|(ours, peer)| ours / peer).collect(),
            names,
            unit,
            notes: Vec::new(),
        }
    }

    /// The greatest of these, with a note of each other.
    pub fn worst(mut named: Vec<(&str, Self)>) -> Result<Self> {
        named.sort_by(|a, b| a.1.value().total_cmp(&b.1.value()));
        let (name, worst) = named.pop().context("nothing was measured")?;
        let worst = worst.noting(format_args!("that is {name}"));
        Ok(named.iter().fold(worst, |worst, (name, other)| {
            worst.noting(format_args!("{name}, in {other}"))
        }))
    }

    pub fn noting(mut self, note: impl fmt::Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    pub fn value(&self) -> f64 {
        self.ratios.median()
    }

    pub fn describe(&self, key: &str, target: Target) -> String {
        let (is_met, target) = match target {
            Target::AtLeast(least) => (self.value() >= least, format!("at least {least}")),
            Target::AtMost(most) => (self.value() <= most, format!("at most {most}")),
        };
        let verdict = if is_met { "met" } else { "MISSED" };
        let notes: String = self
            .notes
            .iter()
            .map(|note| format!("\n    {note}"))
            .collect();
        format!(
            "{key}: {}, target {target}: {verdict}\n    {self}{notes}",
            self.ratios
        )
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            ours,
            peer,
            names: [us, them],
            unit,
            ..
        } = self;
        write!(f, "{unit}: {us} {ours}, {them} {peer}")
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn the_sides_take_turns_at_going_first() {
        let clock = Cell::new(0);
        let tick = || Ok(clock.replace(clock.get() + 1));
        assert_eq!(in_turns(3, tick, tick).unwrap(), [(0, 1), (3, 2), (4, 5)]);
    }

    #[test]
    fn a_missed_target_is_called_missed() {
        let ratio = Ratio::new(["a", "b"], "s", &[(1.0, 1.0), (9.0, 1.0), (4.0, 2.0)]);
        assert!(
            ratio
                .describe("k", Target::AtMost(1.9))
                .starts_with("k: 2.00 (1.00 to 9.00), target at most 1.9: MISSED")
        );
        assert!(ratio.describe("k", Target::AtLeast(2.0)).contains(": met"));
    }
}
