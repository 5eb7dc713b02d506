//! The checks that a lab writes into its rig, as cases.

mod command;
mod counter;

use crate::lab::rig::RigFile;
use crate::lab::rig::check::{SiteCheck, SiteChecks};
use crate::steps::load::{TRAFFIC, Traffic};
use crate::{Case, Catalogue, Dut, Layer, Need, Outcome, Source, Standing, Stop};

impl Catalogue {
    /// The linked cases, and the checks of the lab's rig.
    pub fn for_rig(rig: Option<&RigFile>) -> Self {
        Self::collect().with_site_checks(&rig.map(SiteChecks::of).unwrap_or_default())
    }

    pub(crate) fn with_site_checks(mut self, site: &SiteChecks) -> Self {
        for check in &site.checks {
            self.add(Box::leak(Box::new(case_of(check))), check.device);
        }
        self
    }
}

/// A catalogue lasts as long as the process, as its texts must.
fn case_of(check: &SiteCheck) -> Case {
    let needs = [
        (check.alone, Need::Alone),
        (check.destructive, Need::Reserved),
        (
            check.destructive && check.command.is_some(),
            Need::Provided(|lab| lab.allows_disturbance()),
        ),
        (check.load, TRAFFIC),
    ];
    let needs = needs
        .into_iter()
        .filter(|(has, _)| *has)
        .map(|(_, need)| need);
    Case {
        module: match check.runs_per_port() {
            true => Case::SITE_PORT_MODULE,
            false => "rig::site",
        },
        name: check.name.clone().leak(),
        clause: format!("SITE-{}", check.name.to_uppercase()).leak(),
        statement: check.clause.trim().to_owned().leak(),
        standing: Standing::Required,
        source: Source::Url("the lab's rig file"),
        since: None,
        profile: check.profile,
        needs: Vec::from_iter(needs).leak(),
        catches: &[],
        body: |_| Err(Stop::inconclusive("a lab's check runs only from its rig")),
    }
}

pub(crate) fn run(dut: &Dut, id: &str) -> Outcome {
    let SiteChecks { folder, checks } = SiteChecks::read(dut.shared_dir())?;
    let unknown = || Stop::inconclusive(format!("this doca-hil does not know {id}"));
    let check = checks.iter().find(|it| it.id() == id).ok_or_else(unknown)?;
    if check.runs_per_port() {
        dut.port()?;
    }
    let layer = check.layer.unwrap_or(match check.runs_per_port() {
        true => Layer::Device,
        false => Layer::Rig,
    });
    let traffic = check.load.then(|| Traffic::start(dut)).transpose()?;
    let outcome = match check.diag_id {
        Some(id) => counter::expect_within_limits(dut, check, id, layer),
        None => command::expect_success(dut, check, &folder, layer),
    };
    // If the load was lost, a failure says nothing of the card.
    traffic.map(Traffic::stop).transpose()?;
    outcome
}
