//! Which cases each fault and each quirk affected, and what is wrong with that.

use std::collections::BTreeSet;
use std::fmt;

use doca_hil_reports::{Layer, Verdict, printable};
use doca_hil_sim::{Fault, Quirk};
use serde::Serialize;

use super::causes::Grouping;
use super::trial::{CaseResult, Results};

#[derive(Serialize)]
pub struct Matrix {
    simulated: bool,
    faults: Vec<FaultRow>,
    quirks: Vec<QuirkRow>,
    causes: Grouping,
    pub problems: Vec<String>,
}

#[derive(Serialize)]
pub struct FaultRow {
    name: &'static str,
    suite: &'static str,
    layer: &'static str,
    claimed_by: Vec<String>,
    caught_by: Vec<CaseResult>,
    /// The titles that the run's report gave.
    causes: Vec<String>,
    /// What this machine lacks to try it.
    not_tried: Option<String>,
}

#[derive(Serialize)]
pub struct QuirkRow {
    names: Vec<&'static str>,
    exit_code: i32,
    /// Cases that failed, deviated, or could no longer tell.
    upset: Vec<CaseResult>,
}

fn with_verdict(run: &Results, verdicts: &[Verdict]) -> Vec<CaseResult> {
    let cases = run
        .cases
        .iter()
        .filter(|case| verdicts.contains(&case.verdict));
    let mut cases: Vec<CaseResult> = cases.cloned().collect();
    // One port stands for all that agree.
    cases.sort_by(|a, b| (&a.id, a.verdict, a.layer).cmp(&(&b.id, b.verdict, b.layer)));
    cases.dedup_by(|a, b| (&a.id, a.verdict, a.layer) == (&b.id, b.verdict, b.layer));
    cases
}

impl FaultRow {
    pub fn new(fault: &'static Fault, claimed_by: Vec<String>, run: &Results) -> Self {
        let is_of_install = fault.suite == "install";
        let mut caught_by = with_verdict(run, &[Verdict::Fail, Verdict::Deviation]);
        if is_of_install {
            // A broken install is the lab's problem, so `blocked` is the right way to notice it.
            caught_by.extend(with_verdict(run, &[Verdict::Blocked]));
        }
        let left_out = run
            .untested
            .first()
            .filter(|_| is_of_install && run.cases.is_empty());
        Self {
            name: fault.name,
            suite: fault.suite,
            layer: fault.layer,
            claimed_by,
            caught_by,
            causes: run.causes.iter().map(|it| it.title.clone()).collect(),
            not_tried: left_out.map(|case| case.reason.clone()),
        }
    }

    fn problems(&self) -> Vec<String> {
        let name = self.name;
        if self.not_tried.is_some() {
            return Vec::new();
        }
        if self.caught_by.is_empty() {
            return vec![format!("survivor: no case catches {name}")];
        }
        let caught = |id: &String| self.caught_by.iter().any(|case| case.id == *id);
        let missed = self.claimed_by.iter().filter(|id| !caught(id));
        let missed = missed.map(|id| format!("false claim: {id} does not catch {name}"));
        let misplaced = self
            .caught_by
            .iter()
            .filter(|case| layer_of(case) != self.layer);
        let misplaced = misplaced.map(|case| {
            let (id, blamed, layer) = (&case.id, layer_of(case), self.layer);
            format!("wrong layer: {id} blames {name} on the {blamed}, not the {layer}")
        });
        let hollow = self.claimed_by.iter().filter_map(|id| {
            let simpler = super::simpler_than(id).find(|it| caught(&(*it).to_owned()))?;
            Some(format!(
                "hollow claim: {id} names {name}, which already turns {simpler} red"
            ))
        });
        missed.chain(misplaced).chain(hollow).collect()
    }
}

impl QuirkRow {
    pub fn new(quirks: &[&'static Quirk], run: &Results) -> Self {
        use Verdict::{Blocked, Deviation, Fail, Inconclusive, NotRun};
        Self {
            names: quirks.iter().map(|quirk| quirk.name).collect(),
            exit_code: run.exit_code,
            upset: with_verdict(run, &[Fail, Deviation, Blocked, Inconclusive, NotRun]),
        }
    }

    fn problems(&self) -> Vec<String> {
        let failed = self
            .upset
            .iter()
            .filter(|case| case.verdict == Verdict::Fail);
        let alarm = |case: &CaseResult| {
            format!(
                "false alarm: {} fails on {}: {}",
                case.id,
                self.names.join(" + "),
                reason(case)
            )
        };
        failed.map(alarm).collect()
    }
}

fn layer_of(case: &CaseResult) -> &'static str {
    case.layer.map_or("nothing", Layer::name)
}

fn reason(case: &CaseResult) -> String {
    printable(case.message.as_deref().unwrap_or_default()).into_owned()
}

impl Matrix {
    /// `gating` are the cases that some fault must have turned red.
    pub fn new<'a>(
        faults: Vec<FaultRow>,
        quirks: Vec<QuirkRow>,
        gating: impl Iterator<Item = &'a str>,
    ) -> Self {
        let red = faults.iter().flat_map(|fault| &fault.caught_by);
        let red: BTreeSet<&str> = red.map(|case| case.id.as_str()).collect();
        let not_tried = faults.iter().filter(|fault| fault.not_tried.is_some());
        let excused: BTreeSet<&str> = not_tried
            .flat_map(|fault| &fault.claimed_by)
            .map(String::as_str)
            .collect();
        let unproven = gating.filter(|id| !red.contains(id) && !excused.contains(id));
        let problems = (faults.iter().flat_map(FaultRow::problems))
            .chain(quirks.iter().flat_map(QuirkRow::problems))
            .chain(unproven.map(|id| format!("unproven: no fault turns {id} red")))
            .collect();
        Self {
            simulated: true,
            faults,
            quirks,
            causes: Grouping::default(),
            problems,
        }
    }

    pub fn with(mut self, causes: Grouping) -> Self {
        self.problems.extend(causes.problems());
        Self { causes, ..self }
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for fault in &self.faults {
            writeln!(f, "fault {}", fault.name)?;
            if let Some(reason) = &fault.not_tried {
                writeln!(f, "  {:<12} {}", "not tried", printable(reason))?;
            }
            for case in &fault.caught_by {
                writeln!(f, "  {:<12} {} ({})", case.verdict, case.id, layer_of(case))?;
            }
            for title in &fault.causes {
                writeln!(f, "  {:<12} {}", "cause", printable(title))?;
            }
        }
        for quirk in &self.quirks {
            writeln!(
                f,
                "quirk {} (exit code {})",
                quirk.names.join(" + "),
                quirk.exit_code
            )?;
            for case in &quirk.upset {
                writeln!(f, "  {:<12} {}: {}", case.verdict, case.id, reason(case))?;
            }
        }
        writeln!(f)?;
        self.problems
            .iter()
            .try_for_each(|problem| writeln!(f, "{problem}"))?;
        self.causes.fmt(f)?;
        let caught = self
            .faults
            .iter()
            .filter(|fault| !fault.caught_by.is_empty())
            .count();
        let not_tried = match self
            .faults
            .iter()
            .filter(|fault| fault.not_tried.is_some())
            .count()
        {
            0 => String::new(),
            count => format!(" ({count} not tried)"),
        };
        let harmless = self
            .quirks
            .iter()
            .filter(|quirk| quirk.problems().is_empty())
            .count();
        write!(
            f,
            "Simulated: {caught} of {} faults caught{not_tried}, {harmless} of {} quirk runs without an alarm; problems: {}",
            self.faults.len(),
            self.quirks.len(),
            self.problems.len()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn case(id: &str, verdict: Verdict, layer: Layer) -> CaseResult {
        CaseResult {
            id: id.into(),
            device: None,
            verdict,
            layer: Some(layer),
            message: None,
            signature: None,
            duration_ms: None,
        }
    }

    #[rstest]
    #[case(vec![case("a", Verdict::Fail, Layer::Library)], &[])]
    #[case(vec![], &["survivor", "unproven"])]
    #[case(vec![case("a", Verdict::Fail, Layer::Receiver)], &["wrong layer"])]
    #[case(vec![case("b", Verdict::Fail, Layer::Library)], &["false claim", "unproven"])]
    fn a_fault_must_be_caught_as_claimed(
        #[case] caught_by: Vec<CaseResult>,
        #[case] kinds: &[&str],
    ) {
        let row = FaultRow {
            name: "bug",
            suite: "",
            layer: "library",
            claimed_by: vec!["a".into()],
            caught_by,
            not_tried: None,
            causes: Vec::new(),
        };
        let problems = Matrix::new(vec![row], Vec::new(), ["a"].into_iter()).problems;
        let found: Vec<&str> = problems
            .iter()
            .map(|it| it.split(':').next().unwrap())
            .collect();
        assert_eq!(found, kinds);
    }

    #[rstest]
    #[case("exporter::otlp::one_log_arrives_over_grpc", 0)]
    #[case("exporter::otlp::delivery_resumes_after_a_pause", 1)]
    fn only_a_simplest_case_may_claim_what_stops_its_suite(
        #[case] id: &str,
        #[case] problems: usize,
    ) {
        let red = [id, "exporter::otlp::one_log_arrives_over_http"];
        let row = FaultRow {
            name: "bug",
            suite: "",
            layer: "library",
            claimed_by: vec![id.into()],
            caught_by: red.map(|id| case(id, Verdict::Fail, Layer::Library)).into(),
            not_tried: None,
            causes: Vec::new(),
        };
        assert_eq!(row.problems().len(), problems);
    }

    #[rstest]
    #[case(Verdict::Fail, 1)]
    #[case(Verdict::Inconclusive, 0)]
    fn only_a_failure_is_a_false_alarm(#[case] verdict: Verdict, #[case] problems: usize) {
        let row = QuirkRow {
            names: vec!["legal"],
            exit_code: 1,
            upset: vec![case("a", verdict, Layer::Library)],
        };
        assert_eq!(
            Matrix::new(Vec::new(), vec![row], [].into_iter())
                .problems
                .len(),
            problems
        );
    }
}
