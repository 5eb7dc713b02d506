//! Writes a commented rig file for what was found on this machine.

use std::collections::BTreeMap;

use doca_hil_reports::CardFacts;

use super::{Domain, FORMAT};
use crate::lab::Platform;

const SETTINGS: &str = include_str!("template/settings.toml");
const ACCEPTANCE: &str = include_str!("template/acceptance.toml");
const PORT: &str = include_str!("template/port.toml");

/// It lists no domains, since only the cards can say. [`rig_template`](crate::runner::rig_template) asks them.
pub fn template(platform: &Platform) -> String {
    template_with(platform, &BTreeMap::new())
}

pub(crate) fn template_with(
    platform: &Platform,
    domains: &BTreeMap<String, Vec<Domain>>,
) -> String {
    let origin = match platform.is_simulated() {
        true => "a simulated DOCA",
        false => "this machine",
    };
    let release = platform.release();
    let release = release.map(|release| format!("{}.{}", release.major, release.minor));
    let mut text = format!(
        "# A doca-hil rig, written from {origin}. Commented lines show what can be added.\n\
         format = {FORMAT}\n\n{SETTINGS}\n\
         # A qualification run on anything else is rejected. Change these before an upgrade.\n\
         [expect]\n{}sides = [\"{}\"]\n",
        setting("doca_release", release.as_deref()),
        platform.side(),
    );
    for card in platform.cards() {
        text += &card_section(&card, domains.get(&card.address));
    }
    text + "\n" + ACCEPTANCE
}

fn card_section(card: &CardFacts, found: Option<&Vec<Domain>>) -> String {
    let (comment, domains) = found.map_or(("# ", &Domain::ALL[..]), |found| ("", found));
    let domains = Vec::from_iter(domains.iter().map(|domain| format!("\"{domain}\""))).join(", ");
    let mut text = format!(
        "\n[[card]]\npci = \"{}\"\n{}{}\
         # Set to true only if nobody else uses this card: with --allow-destructive, a run\n\
         # then clears counters, takes diag by force and starts histograms on it.\n\
         reserved = false\n\
         # The domains that this card must support, so that losing one fails.\n\
         {comment}domains = [{domains}]\n\
         # The links that `mlxlink -d DEVICE --port_type PCIE --show_links` lists.\n\
         # pcie_link = [{{ depth = 0, index = 0, node = 0 }}]\n",
        card.address,
        setting("serial", card.serial.as_deref()),
        setting("firmware", card.firmware.as_deref()),
    );
    for port in &card.ports {
        text += &format!("\n[[card.port]]\npci = \"{port}\"\n{PORT}");
    }
    text
}

/// Text from a device is quoted as TOML, and what could not be read is left to the user.
fn setting(key: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("{key} = {}\n", toml::Value::from(value)),
        None => format!("# {key} = \"\"\n"),
    }
}
