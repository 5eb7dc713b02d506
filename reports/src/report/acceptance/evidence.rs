//! The items that rest on one kind of evidence each: health, traffic, the soak, the baseline and the files.

use std::collections::BTreeSet;

use super::{Check, Gap, Topic};
use crate::compare::Against;
use crate::group::group_by;
use crate::text::{number, some_of};
use crate::{GapName, Gauge, Measurement, Profile, Reading, Report, Weight};

/// The gaps that name their own place.
pub(super) fn of_the_report(report: &Report) -> Vec<Gap> {
    let damage = "a record is damaged or missing, and could hide a failure";
    let mut gaps = Vec::from_iter(
        report
            .damaged
            .then(|| Gap::new(Topic::Records, Weight::Unanswered, damage)),
    );
    // The cases of one domain tell the same story, as do the gauges of one missing tool.
    let alike = group_by(&report.ailments, |it| {
        let story = it.why_unread().or(it.text.split(" is ").next());
        (&it.site, &it.card, story, it.against, &it.allowed)
    });
    for same in alike {
        let ailment = same[0];
        let ports = BTreeSet::from_iter(same.iter().map(|it| it.port.as_str()));
        let place = match ports.len() {
            1 => format!("port {} of {}", ailment.port, ailment.site),
            _ => format!("card {} of {}", ailment.card, ailment.site),
        };
        let weight = match ailment.against {
            Against::Limit => Weight::Rejects,
            _ => Weight::Scope,
        };
        let gauges = BTreeSet::from_iter(same.iter().map(|it| it.gauge));
        let text = match ailment.why_unread().filter(|_| gauges.len() > 1) {
            Some(why) => {
                let gauges = some_of(gauges.into_iter().map(|it| it.label().to_owned()), 4);
                format!("the {gauges} were not read: {why}")
            }
            None => ailment.text.clone(),
        };
        gaps.push(Gap {
            is_sickness: ailment.against != Against::Nothing,
            name: Some(GapName::Health),
            allowed: ailment.allowed.clone(),
            ..Gap::new(Topic::Health, weight, format!("on {place}, {text}"))
        });
    }
    gaps
}

impl Check<'_> {
    pub(super) fn evidence(&mut self, unguarded: &[String]) {
        self.ports();
        self.soak();
        self.baseline(unguarded);
        self.files();
    }

    fn ports(&mut self) {
        let site = self.site;
        let on_cards = site.cases_under("reader::").iter();
        let used =
            BTreeSet::from_iter(on_cards.clone().filter_map(|case| case.key.device.as_ref()));
        let loads =
            on_cards.filter(|case| case.key.id.contains("::load::") && self.was_checked(case));
        let loaded = BTreeSet::from_iter(loads.filter_map(|case| case.key.device.as_ref()));
        for card in &site.environment.cards {
            for port in &card.ports {
                let mut links = Vec::from_iter(site.readings(port, Gauge::Link).cloned());
                let looks = site.health.iter().filter(|look| look.port == *port).count();
                if used.contains(port) && looks < 2 && !self.is_forecast {
                    let text = format!(
                        "the health of port {port} was not read before and after its cases"
                    );
                    self.add_named(Topic::Health, GapName::Health, Some(port), text);
                }
                let fact = card.links.get(port).and_then(Option::as_deref);
                links.push(fact.map_or(Reading::Text(Reading::UP.into()), Reading::of_link));
                // Only a link that is known to be down needs none.
                let is_down = links.iter().all(|link| link.text() == Some(Reading::DOWN));
                if !is_down && !loaded.contains(port) {
                    let text = format!("no load case sent traffic through port {port}");
                    self.add_named(Topic::Traffic, GapName::Traffic, Some(port), text);
                }
            }
        }
    }

    fn soak(&mut self) {
        let site = self.site;
        let measured = site.cases.iter().filter_map(|case| case.evidence());
        let measured = measured.flat_map(|evidence| &evidence.measurements);
        let soaks = measured.filter(|it| it.name == Measurement::SOAK);
        let planned = self.is_forecast && site.profile() == Profile::Qualification;
        let planned = planned.then_some(site.terms.soak_seconds as f64);
        let shortest = soaks.map(|soak| soak.value).chain(planned).reduce(f64::min);
        let least = site.terms.acceptance.least_soak_seconds;
        // The setting counts too, or the loss of one short soak's figure would go unseen.
        let text = match shortest.map(|it| it.min(site.terms.soak_seconds as f64)) {
            Some(seconds) if seconds >= least.into() => return,
            Some(seconds) => format!(
                "the soak is {} s, and the policy demands {least} s",
                number(seconds)
            ),
            None => "no soak ran to its end".into(),
        };
        self.add_named(Topic::Soak, GapName::Soak, None, text);
    }

    fn baseline(&mut self, unguarded: &[String]) {
        let site = self.site;
        let version = site.environment.doca_version.as_deref();
        let first = site.terms.acceptance.first_baseline.as_ref();
        if first
            .zip(version)
            .is_some_and(|(first, version)| first.contains(version))
        {
            return;
        }
        if site.policy.baseline.is_none() {
            let text = "no baseline was given, and the rig does not declare this release the `first_baseline`";
            return self.add_named(Topic::Baseline, GapName::Baseline, None, text);
        }
        for text in unguarded {
            self.add_named(Topic::Baseline, GapName::Baseline, None, text);
        }
    }

    fn files(&mut self) {
        let site = self.site;
        for (run, files) in site.runs.iter().zip(&site.files) {
            let id = &run.plan.run_id;
            if files.altered {
                let text = format!("a file of run {id} is not as the run wrote it");
                self.add(Topic::Records, Weight::Scope, text);
            } else if !files.has_terms {
                let text = format!(
                    "run {id} has no terms.json to say what it had to test; run it with this doca-hil"
                );
                self.add(Topic::Records, Weight::Scope, text);
            }
        }
    }
}
