//! `doca-hil explain`.

mod code;

use std::process::ExitCode;

use anyhow::bail;
use doca_hil_harness::{Case, Catalogue, Need, Standing, check};
use doca_hil_reports::Clause;

use crate::progress::say;

#[derive(clap::Args)]
pub struct Args {
    /// A clause id, a case id or any part of one, or a code such as DOCA_ERROR_BAD_STATE
    #[arg(
        value_name = "CASE_CLAUSE_OR_CODE",
        required_unless_present = "markdown"
    )]
    wanted: Option<String>,
    /// Print a table for each suite
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let catalogue = Catalogue::collect();
    let wanted = args.wanted.unwrap_or_default();
    // Reports name a case with its device.
    let wanted = wanted.split('@').next().unwrap_or_default().trim();
    let is_rule = |(id, clause): &(String, Clause)| {
        (wanted.starts_with("app::") && id.starts_with(wanted))
            || clause.id.eq_ignore_ascii_case(wanted)
    };
    let rules = Vec::from_iter(check::clauses().filter(is_rule).map(|(id, it)| {
        format!(
            "{id}\n  clause    {}: {}\n  standing  {}; {}\n  source    {}\n",
            it.id,
            it.statement,
            it.standing,
            consequence(it.standing),
            it.source
        )
    }));
    if !rules.is_empty() {
        say(rules.join("\n").trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    let exactly =
        |(id, case): &(&str, &Case)| *id == wanted || case.clause.eq_ignore_ascii_case(wanted);
    let mut cases: Vec<_> = catalogue.iter().filter(exactly).collect();
    if cases.is_empty() {
        cases.extend(catalogue.iter().filter(|(id, _)| id.contains(wanted)));
    }
    let is_a_number = wanted.parse::<u32>().is_ok();
    if let Some(text) =
        code::explanation(wanted, &catalogue).filter(|_| cases.is_empty() || !is_a_number)
    {
        say(&text);
        return Ok(ExitCode::SUCCESS);
    }
    if cases.is_empty() {
        let codes = code::all().map(|(_, name)| name.to_lowercase());
        let clauses = catalogue.iter().map(|(_, case)| case.clause.to_lowercase());
        let nearest = match wanted.contains('-') {
            _ if wanted.to_uppercase().starts_with("DOCA_") => {
                doca_hil_harness::rig::nearest(wanted, codes).map(|it| it.to_uppercase())
            }
            true => doca_hil_harness::rig::nearest(wanted, clauses).map(|id| id.to_uppercase()),
            false => catalogue.nearest(wanted),
        };
        bail!(
            "no case or clause matches {wanted:?}; did you mean {:?}?",
            nearest.unwrap_or_default()
        );
    }
    let parts: Vec<String> = match args.markdown {
        true => cases
            .chunk_by(|a, b| suite(a.0) == suite(b.0))
            .map(table)
            .collect(),
        false => cases
            .iter()
            .map(|(id, case)| explanation(id, case))
            .collect(),
    };
    say(parts.join("\n").trim_end());
    Ok(ExitCode::SUCCESS)
}

fn suite(id: &str) -> &str {
    id.rsplit_once("::").map_or(id, |(suite, _)| suite)
}

fn standing(case: &Case) -> String {
    match case.since {
        Some((major, minor)) => format!("{} since {major}.{minor}", case.standing),
        None => case.standing.to_string(),
    }
}

fn consequence(standing: Standing) -> &'static str {
    match standing {
        Standing::Required => "breaking it fails the run",
        Standing::Advised => "breaking it is a deviation, which fails only with --strict",
        Standing::Unspecified => "it is recorded, and compared with the baseline",
    }
}

fn explanation(id: &str, case: &Case) -> String {
    let consequence = consequence(case.standing);
    let mut lines = vec![
        ("clause", format!("{}: {}", case.clause, case.statement)),
        ("standing", format!("{}; {consequence}", standing(case))),
        ("source", case.source.to_string()),
        ("profile", case.profile.to_string()),
    ];
    lines.extend(
        case.needs
            .iter()
            .filter_map(need)
            .map(|need| ("needs", need)),
    );
    let faults = doca_hil_sim::faults().filter(|fault| case.catches.contains(&fault.name));
    lines.extend(faults.map(|fault| ("catches", format!("{}: {}", fault.name, fault.description))));
    let lines: String = lines
        .iter()
        .map(|(label, text)| format!("  {label:<9} {text}\n"))
        .collect();
    format!("{id}\n{lines}")
}

fn need(need: &Need) -> Option<String> {
    match need {
        Need::Symbol(function) => Some(format!("the function {function}")),
        Need::Capability(capability) => Some(format!("the capability {}", capability.name)),
        Need::Reserved => Some("a reserved card, and --allow-destructive".into()),
        Need::Alone => Some("no other case running".into()),
        // Only a plan can say what it is, and then does.
        Need::Provided(_) => None,
    }
}

fn table(cases: &[(&str, &Case)]) -> String {
    let mut by_clause: Vec<&Case> = cases.iter().map(|(_, case)| *case).collect();
    by_clause.sort_by_key(|case| case.clause);
    let rows = by_clause.iter().map(|case| {
        let source = case.source.to_string();
        let standing = match source.starts_with("https://") {
            true => format!("[{}]({source})", standing(case)),
            false => standing(case),
        };
        let statement = case.statement.replace('|', "\\|");
        let (clause, name, faults) = (case.clause, case.name, case.catches.join(", "));
        format!("| {clause} `{name}` | {statement} | {standing} | {faults} |\n")
    });
    format!(
        "## {}\n\n| Clause and case | Statement | Standing and source | Catches |\n| --- | --- | --- | --- |\n{}",
        suite(cases[0].0),
        rows.collect::<String>()
    )
}
