//! `doca-hil list`.

use std::process::ExitCode;

use doca_hil_harness::Catalogue;
use doca_hil_reports::{CaseKey, PlannedCase, printable};

use crate::launch::{PlanArgs, new_run_id};
use crate::progress::say;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with each case's clause
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plan: PlanArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (cases, untested) = if args.plan.target.is_given() || args.plan.rig.is_some() {
        let plan = args.plan.prepare(new_run_id())?.plan;
        (plan.cases, plan.untested)
    } else {
        let catalogue = Catalogue::collect();
        let picked = args.plan.selection().pick(&catalogue)?;
        let cases = picked.into_iter().map(|(id, case)| PlannedCase {
            key: CaseKey {
                id: id.into(),
                device: None,
            },
            clause: case.clause(),
        });
        (cases.collect(), Vec::new())
    };
    if args.json {
        let listing = serde_json::json!({ "cases": cases, "untested": untested });
        say(&serde_json::to_string_pretty(&listing)?);
    } else {
        cases
            .iter()
            .for_each(|planned| say(&planned.key.to_string()));
        for left_out in untested {
            eprintln!(
                "left out: {}: {}",
                left_out.key,
                printable(&left_out.reason)
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}
