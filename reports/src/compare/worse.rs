//! Whether a change that fails no case is for the worse all the same.

use super::ChangeKind;
use super::diff::{ABSENT, Found};
use crate::{Evidence, Verdict};

/// A constant that moves by this factor has most likely changed its unit.
const ORDER_OF_MAGNITUDE: f64 = 10.0;
/// The observation in which a clause that is not judged says whether it held.
const CLAUSE: &str = "clause";

/// `evidence` is that of the newer run.
pub fn is_worse(found: &Found, evidence: Option<&Evidence>) -> bool {
    let (before, after) = (found.before.as_str(), found.after.as_str());
    let numbers = before.parse::<f64>().ok().zip(after.parse::<f64>().ok());
    let leaps = numbers.is_some_and(|(before, after)| {
        let ratio = (after / before).abs();
        ratio.is_normal() && ratio.max(ratio.recip()) >= ORDER_OF_MAGNITUDE
    });
    let recorded = Some(before).filter(|it| *it != ABSENT);
    let by_the_case = |name: &str| Some(evidence?.better(name)?.prefers(recorded, after));
    match found.kind {
        ChangeKind::NewDeviation => before == Verdict::Pass.name(),
        ChangeKind::Behaviour if found.subject == CLAUSE => rank(after) > rank(before),
        ChangeKind::Behaviour => by_the_case(&found.subject).unwrap_or(leaps),
        // Limits that changed alike share one change.
        ChangeKind::Limit => found.subject.split(", ").any(|name| {
            let fell = numbers.is_some_and(|(before, after)| after < before);
            by_the_case(name).unwrap_or(fell || leaps)
        }),
        _ => false,
    }
}

fn rank(clause: &str) -> u8 {
    let deaths = ["a crash", "a hang", "exit status"];
    match clause {
        "holds" | ABSENT => 0,
        _ if deaths.iter().any(|death| clause.starts_with(death)) => 2,
        _ => 1,
    }
}
