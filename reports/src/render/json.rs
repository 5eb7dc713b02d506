//! `results.json`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use chrono::{DateTime, Utc};
use serde::ser::{self, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::compare::Ailment;
use crate::report::acceptance::{Item, Share};
use crate::report::causes::Cause;
use crate::results::{CaseResult, Site};
use crate::store::checksums::Checksums;
use crate::{
    CaseKey, Comparison, Decision, Environment, Evidence, Expectations, FORMAT, Finding, Outlier,
    PortHealth, Profile, Reason, Report, Side, Standing, Symptom, Untested, Verdict, Waiver,
    WaiverUse,
};

#[derive(Serialize)]
struct Results<'a> {
    format: u32,
    simulated: bool,
    outcome: Decision,
    exit_code: u8,
    reasons: &'a [Reason],
    causes: &'a [Cause],
    acceptance: Acceptance<'a>,
    health: Health<'a>,
    counts: BTreeMap<Verdict, usize>,
    warnings: &'a [String],
    runs: Vec<RunFacts<'a>>,
    comparisons: &'a [Comparison],
    outliers: &'a [Outlier],
    waivers: &'a [WaiverUse],
    #[serde(serialize_with = "one_by_one")]
    cases: &'a Report,
    untested: Vec<LeftOut<'a>>,
}

#[derive(Serialize)]
struct Acceptance<'a> {
    /// The outcome is, or on real cards would be, an acceptance.
    met: bool,
    required: bool,
    items: &'a [Item],
    coverage: &'a [Share],
}

#[derive(Serialize)]
struct Health<'a> {
    findings: &'a [Ailment],
    looks: Vec<Look<'a>>,
}

#[derive(Serialize)]
struct Look<'a> {
    host: &'a str,
    side: Side,
    #[serde(flatten)]
    look: &'a PortHealth,
}

#[derive(Serialize)]
struct RunFacts<'a> {
    run_id: &'a str,
    started: DateTime<Utc>,
    profile: Profile,
    filters: &'a [String],
    strict: bool,
    seed: u64,
    environment: &'a Environment,
    expected: &'a Expectations,
    sha256: &'a Checksums,
}

#[derive(Serialize)]
struct Case<'a> {
    #[serde(flatten)]
    key: &'a CaseKey,
    host: &'a str,
    side: Side,
    clause: &'a str,
    standing: Standing,
    verdict: Verdict,
    flaky: bool,
    layer: Option<&'static str>,
    message: &'a str,
    duration_ms: u64,
    call: Option<&'a str>,
    expected: Option<&'a str>,
    observed: Option<&'a str>,
    next_step: Option<&'a str>,
    symptom: Option<&'a Symptom>,
    signature: Option<String>,
    extent: Option<f64>,
    waiver: Option<&'a Waiver>,
    rerun: String,
    attempts: Vec<AttemptFacts>,
    evidence: Option<Evidence>,
}

#[derive(Serialize)]
struct AttemptFacts {
    started: DateTime<Utc>,
    duration_ms: u64,
    verdict: Verdict,
    message: Option<String>,
}

#[derive(Serialize)]
struct LeftOut<'a> {
    #[serde(flatten)]
    case: &'a Untested,
    host: &'a str,
    side: Side,
}

pub fn write(report: &Report, mut out: impl Write) -> io::Result<()> {
    let plans = report
        .sites
        .iter()
        .flat_map(|site| site.runs.iter().zip(&site.files))
        .map(|(run, files)| (&run.plan, &files.checksums));
    let results = Results {
        format: FORMAT,
        simulated: report.simulated,
        outcome: report.outcome(),
        exit_code: report.exit_code(),
        reasons: &report.reasons,
        causes: &report.causes,
        acceptance: Acceptance {
            met: report.reasons.is_empty(),
            required: report.acceptance_required,
            items: &report.items,
            coverage: &report.shares,
        },
        health: Health {
            findings: &report.ailments,
            looks: report.sites.iter().flat_map(looks).collect(),
        },
        comparisons: &report.comparisons,
        outliers: &report.outliers,
        waivers: &report.waivers,
        counts: Verdict::ALL
            .into_iter()
            .map(|verdict| (verdict, report.count(verdict)))
            .collect(),
        warnings: &report.warnings,
        runs: plans
            .map(|(plan, sha256)| RunFacts {
                sha256,
                run_id: &plan.run_id,
                started: plan.started,
                profile: plan.profile,
                filters: &plan.filters,
                strict: plan.strict,
                seed: plan.seed,
                environment: &plan.environment,
                expected: &plan.expected,
            })
            .collect(),
        cases: report,
        untested: report.sites.iter().flat_map(left_out).collect(),
    };
    serde_json::to_writer_pretty(&mut out, &results)?;
    writeln!(out)
}

fn one_by_one<S: Serializer>(report: &Report, out: S) -> Result<S::Ok, S::Error> {
    let mut list = out.serialize_seq(None)?;
    for site in &report.sites {
        let written = site.with_all_cases(|all| {
            all.iter()
                .try_for_each(|it| list.serialize_element(&case(it)))
        });
        written.map_err(ser::Error::custom)??;
    }
    list.end()
}

/// Whether this file starts as the ones that we write do.
pub fn is_ours(path: &Path) -> bool {
    let mut start = String::new();
    path.is_file()
        && File::open(path)
            .and_then(|file| file.take(64).read_to_string(&mut start))
            .is_ok()
        && ["\"format\":", "\"simulated\":", "\"outcome\":"]
            .iter()
            .all(|key| start.contains(key))
}

fn looks(site: &Site) -> impl Iterator<Item = Look<'_>> {
    let Environment { host, side, .. } = &site.environment;
    site.health.iter().map(move |look| Look {
        host,
        side: *side,
        look,
    })
}

fn left_out(site: &Site) -> impl Iterator<Item = LeftOut<'_>> {
    let Environment { host, side, .. } = &site.environment;
    site.untested.iter().map(move |case| LeftOut {
        case,
        host,
        side: *side,
    })
}

fn case(case: &CaseResult) -> Case<'_> {
    let detail = |field: fn(&Finding) -> &Option<String>| {
        case.finding().and_then(|finding| field(finding).as_deref())
    };
    let attempts = case.attempts.iter().map(|attempt| AttemptFacts {
        started: attempt.started,
        duration_ms: attempt.duration_ms,
        verdict: attempt.verdict,
        message: attempt.message(),
    });
    Case {
        key: &case.key,
        host: &case.origin.plan.environment.host,
        side: case.origin.plan.environment.side,
        clause: &case.clause.id,
        standing: case.clause.standing,
        verdict: case.verdict,
        flaky: case.flaky,
        layer: case.layer_name(),
        message: case.message(),
        duration_ms: case.duration_ms(),
        call: detail(|finding| &finding.call),
        expected: detail(|finding| &finding.expected),
        observed: detail(|finding| &finding.observed),
        next_step: detail(|finding| &finding.next_step),
        symptom: case.symptom.as_deref(),
        signature: case.signature(),
        extent: case.extent().map(|(extent, _)| extent),
        waiver: case.waiver.as_ref(),
        rerun: case.rerun(),
        attempts: attempts.collect(),
        // Plots are most of a record's bytes, and only the page has a use for them.
        evidence: case.evidence().map(|evidence| Evidence {
            checks: evidence.checks,
            observations: evidence.observations.clone(),
            capabilities: evidence.capabilities.clone(),
            unexercised: evidence.unexercised.clone(),
            notes: evidence.remarks().cloned().collect(),
            measurements: evidence.figures().cloned().collect(),
            plots: Vec::new(),
            receivers: evidence.receivers.clone(),
            last_calls: evidence.last_calls.clone(),
            files: evidence.files.clone(),
        }),
    }
}
