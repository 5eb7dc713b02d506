//! The wording of a cause, which the outputs share.

use std::collections::HashSet;
use std::fmt::{self, Formatter};

use super::bug_lines;
use crate::Site;
use crate::report::causes::Cause;
use crate::text::{count, printable, some_of};

const MAX_NAMES: usize = 3;
/// Further causes get one line each on a terminal, and then none.
const MAX_BLOCKS: usize = 10;
const MAX_LINES: usize = 40;

impl Cause {
    /// What was found, and then what to do. `sites` may be empty, for the lines that need no result.
    pub(crate) fn lines(&self, sites: &[Site]) -> Vec<(String, String)> {
        let simplest = &self.members[0];
        let result = simplest.result(sites).filter(|_| simplest.change.is_none());
        let (verdict, clause) = result.map_or_else(Default::default, |(_, case)| {
            (
                format!("{} ", case.verdict.name().to_uppercase()),
                format!("{}: ", case.clause.id),
            )
        });
        let mut lines = vec![
            ("simplest".into(), format!("{verdict}{}", self.simplest)),
            ("finding".into(), format!("{clause}{}", self.message)),
        ];
        let details = result
            .into_iter()
            .flat_map(|(site, case)| bug_lines(site, case));
        lines.extend(details.filter(|(label, _)| label != "next step"));
        let mut known = HashSet::from([&simplest.key.id]);
        let others = self
            .members
            .iter()
            .map(|it| &it.key.id)
            .filter(|id| known.insert(id));
        let more = [
            (
                "signature",
                simplest.change.as_ref().and_then(|it| it.signature.clone()),
            ),
            ("also", Some(some_of(others.cloned(), MAX_NAMES))),
            (
                "also seen",
                Some(some_of(
                    self.other_symptoms.iter().map(|it| format!("\"{it}\"")),
                    MAX_NAMES,
                )),
            ),
            ("last good", self.last_good.clone()),
            ("next step", Some(self.next_step.clone())),
        ];
        let given = more
            .into_iter()
            .filter_map(|(label, value)| Some((label.into(), value.filter(|it| !it.is_empty())?)));
        lines.extend(given);
        lines
    }

    pub(super) fn heading(&self) -> String {
        format!("Cause {}. {} ({})", self.number, self.title, self.extent)
    }
}

pub(super) fn write(f: &mut Formatter<'_>, causes: &[Cause], sites: &[Site]) -> fmt::Result {
    for (index, cause) in causes.iter().enumerate().take(MAX_LINES) {
        if index <= MAX_BLOCKS {
            writeln!(f)?;
        }
        writeln!(f, "{}", printable(&cause.heading()))?;
        for (label, value) in cause.lines(sites).iter().filter(|_| index < MAX_BLOCKS) {
            writeln!(f, "  {:<10} {}", printable(label), printable(value))?;
        }
    }
    match causes.len().saturating_sub(MAX_LINES) {
        0 => Ok(()),
        more => writeln!(f, "The JSON has {}.", count(more, "more cause")),
    }
}
