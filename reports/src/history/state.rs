//! Tells a lasting break from a flaky case.

use serde::Serialize;

/// Only this many of the latest answers can make a case flaky.
const RECENT: usize = 30;
/// A failure that has lasted this many runs, and over twice as long as any before it, is no flake.
const LASTING: usize = 3;

/// What one run said of a case. A run that was blocked or cut short says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Held,
    Failed,
    /// Bad only once the case has held, as is the next.
    Deviated,
    Unsupported,
    /// It held in one attempt, and not in another.
    Mixed,
}

impl Answer {
    /// Of two attempts in one run.
    pub fn and(self, later: Self) -> Self {
        match (self, later) {
            _ if self == later => self,
            (Self::Held | Self::Mixed, _) | (_, Self::Held) => Self::Mixed,
            _ => Self::Failed,
        }
    }
}

/// In the order in which a reader wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    Broken,
    Flaky,
    Fixed,
    Stable,
}

impl State {
    pub const ALL: [Self; 4] = [Self::Broken, Self::Flaky, Self::Fixed, Self::Stable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Flaky => "flaky",
            Self::Fixed => "fixed",
            Self::Stable => "stable",
        }
    }
}

/// Whether each answer is a bad one.
pub(super) fn badness(answers: impl Iterator<Item = Answer>) -> Vec<bool> {
    let mut has_held = false;
    let is_bad = |answer| {
        has_held |= answer == Answer::Held;
        match answer {
            Answer::Held => false,
            Answer::Failed | Answer::Mixed => true,
            Answer::Deviated | Answer::Unsupported => has_held,
        }
    };
    answers.map(is_bad).collect()
}

/// The state, and the place of the answer at which a broken or a fixed one began.
///
/// `is_explained` says whether the environment changed just before the answer at a place.
pub(super) fn state(
    answers: &[Answer],
    is_explained: impl Fn(usize) -> bool,
) -> (State, Option<usize>) {
    let bad = badness(answers.iter().copied());
    let turns = Vec::from_iter((1..bad.len()).filter(|&at| bad[at] != bad[at - 1]));
    let (since, is_bad) = (
        turns.last().copied().unwrap_or(0),
        bad.last() == Some(&true),
    );
    let recent = bad.len().saturating_sub(RECENT);
    let unexplained = Vec::from_iter(
        turns
            .iter()
            .copied()
            .filter(|&at| at >= recent && !is_explained(at)),
    );
    let has_a_lone_run = unexplained.windows(2).any(|pair| pair[1] == pair[0] + 1);
    let is_unsteady =
        has_a_lone_run || unexplained.len() > 2 || answers[recent..].contains(&Answer::Mixed);

    let earlier = bad[..since]
        .chunk_by(PartialEq::eq)
        .filter(|it| it[0])
        .map(<[bool]>::len);
    let (longest_before, latest) = (earlier.max().unwrap_or(0), &answers[since..]);
    let steady = latest
        .iter()
        .rev()
        .take_while(|it| **it != Answer::Mixed)
        .count();
    let is_lasting = is_bad && steady >= LASTING && steady > 2 * longest_before;
    let was_a_blip = since >= 2 && !bad[since - 2] && !is_explained(since);
    match () {
        () if is_unsteady && !is_lasting => (State::Flaky, None),
        () if is_bad => (State::Broken, Some(since)),
        () if since > 0 && !was_a_blip => (State::Fixed, Some(since)),
        () => (State::Stable, None),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// A capital letter is a run before which the environment changed.
    #[rstest]
    #[case("hhhh", State::Stable, None)]
    #[case("ddd", State::Stable, None)]
    #[case("uuhh", State::Stable, None)]
    #[case("fff", State::Broken, Some(0))]
    #[case("hhhf", State::Broken, Some(3))]
    #[case("hhfff", State::Broken, Some(2))]
    #[case("hhdd", State::Broken, Some(2))]
    #[case("hhuu", State::Broken, Some(2))]
    #[case("fhh", State::Fixed, Some(1))]
    #[case("hffhh", State::Fixed, Some(3))]
    #[case("hFHh", State::Fixed, Some(2))]
    #[case("ffhhff", State::Broken, Some(4))]
    #[case("hfhh", State::Flaky, None)]
    #[case("hfhfhf", State::Flaky, None)]
    #[case("hhffhhffhh", State::Flaky, None)]
    #[case("hhmhh", State::Flaky, None)]
    #[case("hhmmmm", State::Flaky, None)]
    #[case::a_flake_and_then_a_break("hfhhfff", State::Broken, Some(4))]
    #[case::an_old_flake("hfhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhhh", State::Stable, None)]
    fn a_sequence_of_answers_has_a_state(
        #[case] runs: &str,
        #[case] expected: State,
        #[case] since: Option<usize>,
    ) {
        let answer = |letter: char| match letter.to_ascii_lowercase() {
            'h' => Answer::Held,
            'f' => Answer::Failed,
            'd' => Answer::Deviated,
            'u' => Answer::Unsupported,
            _ => Answer::Mixed,
        };
        let answers = Vec::from_iter(runs.chars().map(answer));
        let is_explained = |at: usize| runs.as_bytes()[at].is_ascii_uppercase();
        assert_eq!(state(&answers, is_explained), (expected, since));
    }
}
