//! Asks each card which reader domains it supports, for the rig that `init` writes.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::Setup;
use super::doctor::play;
use crate::lab::rig::{Domain, template_with};
use crate::steps::reader::{adp_retx, diag, dpa, pcc, pci, phy};
use crate::{Dut, Outcome, helper};

helper!(ASK_DOMAINS = ask_domains);

/// A commented rig file for this machine, and a warning for each card whose domains it does not list.
pub fn rig_template(setup: &Setup, scratch: &Path) -> (String, Vec<String>) {
    let (mut found, mut warnings) = (BTreeMap::<String, Vec<Domain>>::new(), Vec::new());
    for card in setup.platform.cards() {
        let ask = |port: &String| -> Outcome<Vec<Domain>> {
            let answer = play(setup, scratch, &ASK_DOMAINS, port.parse().ok())?;
            Ok(serde_json::from_str(&answer).map_err(io::Error::from)?)
        };
        let address = &card.address;
        match card.ports.iter().map(ask).collect::<Outcome<Vec<_>>>() {
            Ok(of_ports) => {
                // The rig holds every port to the card's list.
                let on_all = |domain: &Domain| of_ports.iter().all(|it| it.contains(domain));
                let domains = Vec::from_iter(Domain::ALL.into_iter().filter(on_all));
                warnings.extend(
                    domains
                        .is_empty()
                        .then(|| format!("card {address} supports no reader domain")),
                );
                found.insert(address.clone(), domains);
            }
            Err(stop) => warnings.push(format!(
                "card {address} could not be asked for its domains: {}; list them by hand",
                stop.finding.message
            )),
        }
    }
    (template_with(&setup.platform, &found), warnings)
}

fn ask_domains(dut: &Dut, _: &str) -> Outcome<String> {
    let mut domains = Vec::new();
    for questions in [
        pcc::QUESTIONS,
        dpa::QUESTIONS,
        diag::QUESTIONS,
        adp_retx::QUESTIONS,
        phy::QUESTIONS,
        pci::QUESTIONS,
    ] {
        domains.extend(questions.is_supported(dut)?.then_some(questions.domain));
    }
    Ok(serde_json::to_string(&domains).map_err(io::Error::from)?)
}
