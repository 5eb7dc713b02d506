//! Running the body of another case, for a case that varies only the circumstances.

use super::{Catalogue, Dut, Outcome, Stop};
use crate::lab::worker;

impl Dut {
    /// Does all that the case with this id does, and keeps none of its evidence.
    ///
    /// Where that case would be left out of the plan, this one is not tested.
    pub fn replay(&self, id: &str) -> Outcome {
        let case = Catalogue::find(id)
            .ok_or_else(|| Stop::inconclusive(format!("this doca-hil does not know {id}")))?;
        if let Some(reason) = case.reason_to_leave_out(&self.lab()) {
            return Err(Stop::untested(reason));
        }
        case.needs.iter().try_for_each(|need| need.met_by(self))?;
        worker::without_evidence(|| (case.body)(self))
    }

    /// Replays those of the cases that this lab can run, which must be at least one.
    pub fn replay_each(&self, ids: &[&str]) -> Outcome {
        let mut passed_over = Vec::new();
        for id in ids {
            match self.replay(id) {
                Err(stop) if stop.finds_nothing_to_check() => passed_over.push(stop),
                outcome => outcome?,
            }
        }
        match passed_over.len() == ids.len() {
            true => passed_over.into_iter().next().map_or(Ok(()), Err),
            false => Ok(()),
        }
    }
}
