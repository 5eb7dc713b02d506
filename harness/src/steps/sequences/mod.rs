//! Seeded sequences of legal and illegal calls, compared with a model of the documented states.
//!
//! A model passes over any step whose result no source gives in its present state. So it never
//! makes an undefined call, and every part of a sequence is a sequence too, which lets it shrink.

mod context;
mod diag;
mod exporter;
mod netflow;

use std::cell::RefCell;
use std::fmt::Debug;

use proptest::collection::vec;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::steps::reader::rounds;
use crate::{Call, DocaError, Dut, Helper, Outcome, expect};
pub use context::{DPA_WALK, PCC_WALK, PCI_WALK, PHY_WALK, RETX_WALK};
pub use diag::DIAG_WALK;
pub use exporter::EXPORTER_WALK;
pub use netflow::NETFLOW_WALK;

const SEQUENCES: usize = 40;
const LONGEST: usize = 120;
/// Each trial is a process, and may have to wait out a hang.
const SHRINKING: std::time::Duration = std::time::Duration::from_secs(30);

/// The library's objects, beside the state that they should be in. Dropping it cleans up.
trait Model {
    type Step: Copy + Debug + 'static;
    /// A step that is listed twice is drawn twice as often.
    const STEPS: &'static [Self::Step];

    /// Makes the call, and expects what the documentation says of it in this state.
    fn take(&mut self, step: Self::Step) -> Outcome;
}

/// Expects success where the call is `allowed`, and `BAD_STATE` where it is not.
fn in_order<T>(allowed: bool, call: Call<T>) -> Outcome {
    match allowed {
        true => expect(call).succeeds().map(drop),
        false => expect(call)
            .called("out of order")
            .fails_with(DocaError::BAD_STATE),
    }
}

/// The body of a helper. Each line of `sequences` holds the numbers that pick one sequence's steps.
fn walk<M: Model>(sequences: &str, new: impl Fn() -> Outcome<M>) -> Outcome<String> {
    // A slow card gets fewer sequences.
    for (_, line) in rounds(usize::MAX).zip(sequences.lines()) {
        let picks = line
            .split_whitespace()
            .filter_map(|pick| pick.parse::<usize>().ok());
        let steps: Vec<M::Step> = picks.map(|pick| M::STEPS[pick % M::STEPS.len()]).collect();
        let mut model = new()?;
        for (index, step) in steps.iter().enumerate() {
            model
                .take(*step)
                .map_err(|stop| stop.during(format!("{:?}", &steps[..=index])))?;
        }
    }
    Ok(String::new())
}

/// Expects the case's seeded sequences to go as the model says. A failure, a crash included,
/// shrinks to a sequence from which no step can be dropped.
pub fn expect_the_model_to_hold(dut: &Dut, walk: &Helper) -> Outcome {
    let sequences = generate(dut.seed());
    let whole = dut.start_helper(walk, &spell(&sequences))?.finish();
    let stop = match whole {
        Err(stop) if stop.blames_product() => stop,
        settled => return settled.map(drop),
    };
    let started = std::time::Instant::now();
    let obstacle = RefCell::new(None);
    let fails_alike = |sequence: &[u8]| {
        if started.elapsed() > SHRINKING || obstacle.borrow().is_some() {
            return false;
        }
        let trial = dut
            .start_helper(walk, &spell(&[sequence]))
            .and_then(|it| it.finish_without_trace());
        match trial {
            Err(other) if other.blames_product() => other.finding.call == stop.finding.call,
            Err(other) => obstacle.replace(Some(other)).is_some(),
            Ok(_) => false,
        }
    };
    // A fault that needs many calls shows in no single sequence.
    let Some(failing) = sequences.iter().find(|sequence| fails_alike(sequence)) else {
        return Err(stop);
    };
    let shortest = shrink(failing.clone(), fails_alike);
    match dut.start_helper(walk, &spell(&[&shortest]))?.finish() {
        Err(shrunk) if shrunk.blames_product() => {
            dut.note(format!(
                "shrunk from {} steps to {}",
                failing.len(),
                shortest.len()
            ));
            dut.discard_helper(1);
            Err(shrunk)
        }
        _ => Err(stop),
    }
}

fn generate(seed: u64) -> Vec<Vec<u8>> {
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    let sequence = vec(proptest::num::u8::ANY, LONGEST / 2..LONGEST);
    let trees = (0..SEQUENCES).filter_map(|_| sequence.new_tree(&mut runner).ok());
    trees.map(|tree| tree.current()).collect()
}

fn spell(sequences: &[impl AsRef<[u8]>]) -> String {
    let line = |sequence: &[u8]| {
        sequence
            .iter()
            .map(|pick| format!("{pick} "))
            .collect::<String>()
    };
    sequences
        .iter()
        .map(|sequence| line(sequence.as_ref()) + "\n")
        .collect()
}

/// Drops ever shorter stretches. proptest's own shrinking drops one step at a time and in one
/// pass, which costs a process per step and leaves pairs such as a start and its stop.
fn shrink(mut sequence: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    loop {
        let before = sequence.len();
        let halves = std::iter::successors(Some(before / 2), |length| Some(length / 2));
        for length in halves.take_while(|length| *length > 2).chain([2, 1]) {
            let mut start = 0;
            while start + length <= sequence.len() {
                let shorter = [&sequence[..start], &sequence[start + length..]].concat();
                match fails(&shorter) {
                    true => sequence = shorter,
                    false => start += if length > 2 { length } else { 1 },
                }
            }
        }
        if sequence.len() == before {
            return sequence;
        }
    }
}

/// The released name of [`expect_the_model_to_hold`].
pub use self::expect_the_model_to_hold as follow_the_model;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_same_sequences_again() {
        assert_eq!(generate(7).len(), SEQUENCES);
        assert_eq!(generate(7), generate(7));
        assert_ne!(generate(7), generate(8));
    }

    #[test]
    fn shrinking_leaves_only_the_steps_that_matter() {
        let fails = |sequence: &[u8]| [3, 50, 51, 90].iter().all(|step| sequence.contains(step));
        assert_eq!(shrink((0..100).collect(), fails), [3, 50, 51, 90]);
    }
}
