//! Records what a run really runs on.

use fs_err::File;
use std::io;
use std::path::Path;

use doca_hil_reports::{Environment, LoadedLibrary};

use super::Setup;
use crate::steps::install::version_sources;

pub fn describe_environment(
    setup: &Setup,
    revision: &str,
    rig_sha256: Option<String>,
) -> Environment {
    let system = rustix::system::uname();
    let platform = &setup.platform;
    let used: Vec<String> = setup
        .ports()
        .iter()
        .map(|port| port.card().to_string())
        .collect();
    let mut cards = platform.cards();
    cards.retain(|card| used.contains(&card.address));
    let library = |path: &Path| LoadedLibrary {
        path: path.display().to_string(),
        sha256: sha256(path).ok(),
    };
    Environment {
        host: system.nodename().to_string_lossy().into_owned(),
        side: platform.side(),
        kernel: Some(system.release().to_string_lossy().into_owned()),
        architecture: std::env::consts::ARCH.into(),
        doca_version: platform.doca_version.clone(),
        simulator: platform.simulator.clone(),
        libraries: platform
            .libraries
            .iter()
            .map(|path| library(path))
            .collect(),
        version_sources: version_sources(
            &setup.options.target.install,
            platform.doca_version.as_deref(),
            platform.is_simulated(),
        ),
        cards,
        harness_revision: revision.into(),
        rig_sha256,
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    doca_hil_base::sha256(File::open(path)?)
}

/// What has changed so that results from before and after may not share one record.
pub fn target_change(before: &Environment, now: &Environment) -> Option<&'static str> {
    let cards = |environment: &Environment| {
        let mut cards = environment.cards.clone();
        // A link may go up or down on the same card.
        cards.iter_mut().for_each(|card| card.links.clear());
        cards
    };
    let differences = [
        (
            "the machine",
            (&before.host, before.side) != (&now.host, now.side),
        ),
        ("the kernel", before.kernel != now.kernel),
        ("the DOCA version", before.doca_version != now.doca_version),
        ("the simulator", before.simulator != now.simulator),
        ("a DOCA library", before.libraries != now.libraries),
        (
            "a card, its firmware or its driver",
            cards(before) != cards(now),
        ),
        ("the rig file", before.rig_sha256 != now.rig_sha256),
        (
            "doca-hil itself",
            before.harness_revision != now.harness_revision,
        ),
    ];
    let mut changed = differences.into_iter().filter(|(_, differs)| *differs);
    changed.next().map(|(what, _)| what)
}
