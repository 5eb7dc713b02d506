//! Says what a run would do and touch, without doing it.

use std::collections::BTreeSet;
use std::path::Path;

use doca_hil_harness::load::commands_for;
use doca_hil_harness::{Lab, Need};
use doca_hil_receivers::{Kind, Mode};
use doca_hil_reports::{Plan, printable};
use serde::Serialize;

use crate::estimate::Estimate;
use crate::launch::Launch;

/// As JSON it is also a plan, against which `report --plan` checks the runs of many runners.
#[derive(Serialize)]
pub struct DryRun<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    touches: Touches,
    estimate: Estimate,
}

#[derive(Serialize)]
struct Touches {
    folders: Vec<String>,
    ports: BTreeSet<String>,
    state_changing_cases: Vec<String>,
    load_commands: Vec<Vec<String>>,
    stimulus_commands: Vec<Vec<String>>,
    check_commands: Vec<Vec<String>>,
    receivers: Vec<String>,
}

impl<'a> DryRun<'a> {
    pub fn of(launch: &'a Launch, out: &Path, estimate: Estimate) -> Self {
        let Launch {
            plan,
            setup,
            catalogue,
            rig_file,
            ..
        } = launch;
        let state_changing = plan.cases.iter().filter(|planned| {
            let needs = catalogue
                .get(&planned.key.id)
                .map_or(&[][..], |case| case.needs);
            needs.iter().any(|need| matches!(need, Need::Reserved))
        });
        let ports: BTreeSet<String> = plan
            .cases
            .iter()
            .filter_map(|it| it.key.device.clone())
            .collect();
        let labs = ports.iter().map(|port| Lab {
            setup,
            port: port.parse().ok(),
        });
        let commands = labs.filter_map(|lab| commands_for(&lab));
        let mut folders = vec![
            out.display().to_string(),
            std::env::temp_dir().display().to_string(),
        ];
        // Simulated cards are locked inside the run's folder.
        folders.extend(
            (!plan.simulated && !ports.is_empty()).then(|| setup.lock_dir().display().to_string()),
        );
        let publishes = plan
            .cases
            .iter()
            .any(|planned| planned.key.id.starts_with("exporter::"));
        let receivers = Kind::ALL.into_iter().filter(|_| publishes);
        let checks = rig_file.iter().flat_map(|rig| rig.check_commands());
        let is_planned = |(id, _): &(String, _)| plan.cases.iter().any(|it| it.key.id == *id);
        let touches = Touches {
            folders,
            state_changing_cases: state_changing
                .map(|planned| planned.key.to_string())
                .collect(),
            load_commands: commands
                .flat_map(|it| [it.servers, it.clients].concat())
                .collect(),
            stimulus_commands: (rig_file.iter())
                .flat_map(|rig| {
                    let ports = ports.iter().filter_map(|port| port.parse().ok());
                    ports.flat_map(|port| rig.stimulus_commands(port))
                })
                .collect(),
            check_commands: checks
                .filter(is_planned)
                .map(|(_, words)| words.to_vec())
                .collect(),
            receivers: receivers.map(|kind| receiver(launch, kind)).collect(),
            ports,
        };
        Self {
            plan,
            touches,
            estimate,
        }
    }

    pub fn text(&self) -> String {
        let Self {
            plan,
            touches,
            estimate,
        } = self;
        let quoted = |words: &Vec<String>| {
            shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
        };
        let sections: [(&str, Vec<String>); 9] = [
            (
                "Would run",
                plan.cases.iter().map(|it| it.key.to_string()).collect(),
            ),
            (
                "Would leave out",
                plan.untested
                    .iter()
                    .map(|it| format!("{}: {}", it.key, it.reason))
                    .collect(),
            ),
            ("Would write under", touches.folders.clone()),
            (
                "Would lock and open",
                touches.ports.iter().cloned().collect(),
            ),
            (
                "Would change a card's state in",
                touches.state_changing_cases.clone(),
            ),
            (
                "Would send load with",
                touches.load_commands.iter().map(quoted).collect(),
            ),
            (
                "Could provoke events, where that is allowed, with",
                touches.stimulus_commands.iter().map(quoted).collect(),
            ),
            (
                "Would run the rig's checks with",
                touches.check_commands.iter().map(quoted).collect(),
            ),
            ("Would publish to", touches.receivers.clone()),
        ];
        let mut text = String::new();
        for (title, lines) in sections {
            text += &format!("{title} ({}):\n", lines.len());
            text.extend(lines.iter().map(|line| format!("  {}\n", printable(line))));
        }
        let simulated = if plan.simulated {
            " on the simulated DOCA"
        } else {
            ""
        };
        text + &format!(
            "{}\nNothing was run{simulated}.",
            printable(&estimate.text())
        )
    }
}

fn receiver(launch: &Launch, kind: Kind) -> String {
    let settings = &launch.setup.options.rig.receivers;
    let place = match settings.mode(kind) {
        Mode::Embedded if kind == Kind::Dts && !launch.plan.simulated => {
            "none, as the rig names no DTS".into()
        }
        Mode::Embedded => "our own, on a free loopback port".into(),
        Mode::Container => match settings.image(kind) {
            Ok(image) => format!("a container of {image}, on the host's network"),
            Err(error) => error.to_string(),
        },
        Mode::Service | Mode::Attach => {
            "the one that the lab runs; a few marked series stay in it".into()
        }
    };
    format!("{kind}: {place}")
}
