//! The one list of cases that both runners execute.

mod need;
mod source;

use std::collections::BTreeMap;

use doca_hil_ffi::Release;
use doca_hil_reports::{Clause, Profile, Standing};

use crate::lab::rig::PciAddress;
use crate::{Dut, Outcome};
pub use need::{Capability, Lab, Need};
pub use source::Source;

/// A check of one clause. Declare it with `#[case]`.
pub struct Case {
    pub module: &'static str,
    pub name: &'static str,
    pub clause: &'static str,
    pub statement: &'static str,
    pub standing: Standing,
    pub source: Source,
    /// The first release, as major and minor number, that documents the clause.
    pub since: Option<(u32, u32)>,
    /// The smallest profile that holds the case.
    pub profile: Profile,
    pub needs: &'static [Need],
    /// Simulator faults that must turn this case red.
    pub catches: &'static [&'static str],
    pub body: fn(&Dut) -> Outcome,
}

inventory::collect!(Case);

/// The module and the name of a case that is declared with `route_smoke = true`.
#[non_exhaustive]
pub struct RouteSmoke(&'static str, &'static str);

impl RouteSmoke {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self(module, name)
    }
}

inventory::collect!(RouteSmoke);

impl Case {
    /// The module of a lab's own check that runs on each port.
    pub(crate) const SITE_PORT_MODULE: &str = "rig::site::port";

    /// Modules below a suite only arrange its files, so a case can move and keep its id.
    pub fn id(&self) -> String {
        let modules = self.module.split("::").skip(1);
        let depth = match modules.clone().next() {
            Some("reader") => 3,
            Some("exporter") => 2,
            _ => 1,
        };
        let parts: Vec<&str> = modules.take(depth).chain([self.name]).collect();
        parts.join("::")
    }

    pub fn runs_per_port(&self) -> bool {
        self.module.split("::").nth(1) == Some("reader")
            || self.module == Self::SITE_PORT_MODULE
            || self.module.ends_with("::on_each_port")
    }

    pub fn runs_alone(&self) -> bool {
        self.needs.iter().any(|need| matches!(need, Need::Alone))
    }

    pub(crate) fn is_route_smoke(&self) -> bool {
        let mut smokes = inventory::iter::<RouteSmoke>.into_iter();
        smokes.any(|it| (it.1, it.0) == (self.name, self.module))
    }

    pub(crate) fn reason_to_leave_out(&self, lab: &Lab) -> Option<String> {
        match lab.rig().exclusion(&self.id(), lab.port) {
            Some(exclusion) => Some(format!("the rig excludes it: {}", exclusion.reason)),
            None => self
                .needs
                .iter()
                .find_map(|need| need.planned_in(lab).err()),
        }
    }

    pub fn standing_on(&self, release: Option<Release>) -> Standing {
        let documented = self.since.is_none_or(|since| {
            release.is_some_and(|release| (release.major, release.minor) >= since)
        });
        if documented {
            self.standing
        } else {
            Standing::Unspecified
        }
    }

    pub fn clause_on(&self, release: Option<Release>) -> Clause {
        Clause {
            standing: self.standing_on(release),
            ..self.clause()
        }
    }

    /// The clause as the newest release has it.
    pub fn clause(&self) -> Clause {
        Clause {
            id: self.clause.into(),
            statement: self.statement.into(),
            source: self.source.to_string(),
            standing: self.standing,
        }
    }
}

/// Every case that is linked into the program, by id.
pub struct Catalogue {
    cases: BTreeMap<String, &'static Case>,
    /// The cases that are for one port alone.
    only_on: BTreeMap<String, PciAddress>,
}

impl Catalogue {
    pub fn collect() -> Self {
        Self {
            cases: Self::declared().map(|case| (case.id(), case)).collect(),
            only_on: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, case: &'static Case, only_on: Option<PciAddress>) {
        self.only_on.extend(only_on.map(|port| (case.id(), port)));
        self.cases.insert(case.id(), case);
    }

    pub(crate) fn is_for(&self, id: &str, port: PciAddress) -> bool {
        self.only_on.get(id).is_none_or(|only| *only == port)
    }

    /// For a process that needs one case, and not the list.
    pub(crate) fn find(id: &str) -> Option<&'static Case> {
        Self::declared().find(|case| id.ends_with(case.name) && case.id() == id)
    }

    /// Each declaration, even if two share an id.
    pub fn declared() -> impl Iterator<Item = &'static Case> {
        inventory::iter::<Case>.into_iter()
    }

    pub fn get(&self, id: &str) -> Option<&'static Case> {
        self.cases.get(id).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'static Case)> {
        self.cases.iter().map(|(id, case)| (id.as_str(), *case))
    }

    /// The run of id segments that is most like a filter which matched nothing.
    pub fn nearest(&self, filter: &str) -> Option<String> {
        let length = filter.split("::").count();
        let candidates = self.cases.keys().flat_map(|id| {
            let segments: Vec<&str> = id.split("::").collect();
            let runs = segments.windows(length).map(|run| run.join("::"));
            runs.collect::<Vec<_>>()
        });
        crate::lab::rig::nearest(filter, candidates)
    }
}
