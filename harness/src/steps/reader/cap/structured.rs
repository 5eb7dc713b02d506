//! `doca-capability-snapshot` and `version-matrix.json`. NVIDIA specifies both, and ships neither yet.
//!
//! Their specification leaves the names of capabilities open, so they are recorded beside the
//! library's own answers and never judged.

use std::collections::BTreeMap;
use std::process::Command;
use std::{fs, io};

use doca_hil_ffi::{Library, Release};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Questions;
use crate::lab::rig::{Domain, PciAddress};
use crate::lab::tool;
use crate::{Dut, Outcome};

const TOOL: &str = "doca-capability-snapshot";
const MATRIX: &str = "version-matrix.json";

#[derive(Deserialize)]
struct Snapshot {
    devices: Vec<SnapshotDevice>,
}

#[derive(Deserialize)]
struct SnapshotDevice {
    pcie_address: String,
    library_capabilities: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Matrix {
    entries: Vec<MatrixEntry>,
}

#[derive(Deserialize)]
struct MatrixEntry {
    library: String,
    capability: String,
    min_doca_version: String,
    max_doca_version: Option<String>,
}

/// Records what each source says of the domain, or that it is absent or unusable.
pub fn observe_structured_sources(dut: &Dut, questions: &Questions) -> Outcome {
    let (port, release, domain) = (dut.port()?, dut.doca()?.release(), questions.domain);
    let in_install = |path: &str| Some(dut.install().prefix.as_ref()?.join(path));
    // A tool of the machine describes its real cards, and says nothing of simulated ones.
    let is_real = !dut.lab().setup.platform.is_simulated();
    let program = tool::in_folders(in_install("tools"), TOOL)
        .or_else(|| tool::on_path(TOOL).filter(|_| is_real));
    let kept = dut.scratch("tools")?.join("capability-snapshot.json");
    let flags = program.map(|program| {
        let output = tool::output_of(&mut Command::new(program));
        let output = output.and_then(|text| fs::write(kept, &text).map(|()| text));
        Ok(parse::<Snapshot>(output)?.flags(port, domain))
    });
    record(dut, TOOL, flags);

    let matrix = in_install("share")
        .map(|folder| folder.join(MATRIX))
        .filter(|path| path.is_file());
    record(
        dut,
        MATRIX,
        matrix.map(|path| Ok(parse::<Matrix>(tool::read(&path))?.spans(release, domain))),
    );
    Ok(())
}

fn record(dut: &Dut, source: &str, said: Option<io::Result<BTreeMap<String, String>>>) {
    match said {
        None => dut.observe(source, "absent"),
        Some(Err(error)) => {
            dut.observe(source, "unusable");
            dut.note(format!("{source} could not be used: {error}"));
        }
        Some(Ok(items)) => {
            dut.observe(source, "read");
            items
                .iter()
                .for_each(|(name, value)| dut.observe(format!("{source} {name}"), value));
        }
    }
}

fn parse<T: DeserializeOwned>(text: io::Result<String>) -> io::Result<T> {
    Ok(serde_json::from_str(&text?)?)
}

/// Whether a library and a capability of it, spelt in any way, belong to the domain.
fn concerns(library: &str, capability: &str, domain: Domain) -> bool {
    let words = |text: &str| {
        format!(
            "_{}_",
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "_")
        )
    };
    let is_reader = library.contains("telemetry")
        && !words(library).contains(&words(Library::Exporter.pkg_config_module()));
    is_reader && words(&format!("{library} {capability}")).contains(&words(&domain.to_string()))
}

impl Snapshot {
    fn flags(&self, port: PciAddress, domain: Domain) -> BTreeMap<String, String> {
        let device = self
            .devices
            .iter()
            .find(|device| device.pcie_address.parse() == Ok(port));
        let libraries = device
            .into_iter()
            .flat_map(|device| &device.library_capabilities);
        let flags = libraries.flat_map(|(library, flags)| {
            let flags: Vec<(String, String)> = match flags {
                Value::Object(flags) => flags
                    .iter()
                    .map(|(name, value)| (name.clone(), value.to_string()))
                    .collect(),
                Value::Array(names) => names
                    .iter()
                    .filter_map(|name| Some((name.as_str()?.into(), "true".into())))
                    .collect(),
                other => vec![(library.clone(), other.to_string())],
            };
            flags
                .into_iter()
                .filter(move |(name, _)| concerns(library, name, domain))
        });
        flags.collect()
    }
}

impl Matrix {
    fn spans(&self, loaded: Option<Release>, domain: Domain) -> BTreeMap<String, String> {
        let entries = self
            .entries
            .iter()
            .filter(|entry| concerns(&entry.library, &entry.capability, domain));
        entries
            .map(|entry| (entry.capability.clone(), entry.span(loaded)))
            .collect()
    }
}

impl MatrixEntry {
    fn span(&self, loaded: Option<Release>) -> String {
        let (first, last) = (&self.min_doca_version, self.max_doca_version.as_deref());
        let outside = loaded.is_some_and(|loaded| {
            Release::parse(first).is_some_and(|first| loaded < first)
                || last
                    .and_then(Release::parse)
                    .is_some_and(|last| loaded > last)
        });
        let until = last
            .map(|last| format!(" until {last}"))
            .unwrap_or_default();
        format!(
            "since {first}{until}{}",
            if outside {
                ", so not in this release"
            } else {
                ""
            }
        )
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn listed(items: BTreeMap<String, String>) -> Vec<String> {
        items
            .iter()
            .map(|(name, value)| format!("{name}: {value}"))
            .collect()
    }

    #[test]
    fn a_snapshot_gives_the_flags_of_one_port_and_domain() {
        let snapshot: Snapshot = from_value(json!({"devices": [
            {"pcie_address": "0000:03:00.0", "library_capabilities": {"doca-telemetry": {"pci_counters": false}}},
            {"pcie_address": "03:00.1", "library_capabilities": {
                "doca-telemetry": {"pci_counters": true, "pcie": true, "diag": true},
                "doca_telemetry_pci": ["latency"],
                "doca-telemetry-exporter": {"pci": true},
                "doca-flow": {"pci": true},
            }},
        ]}))
        .unwrap();
        let flags = snapshot.flags("0000:03:00.1".parse().unwrap(), Domain::Pci);
        assert_eq!(listed(flags), ["latency: true", "pci_counters: true"]);
    }

    #[test]
    fn a_matrix_says_what_this_release_is_too_old_or_too_new_for() {
        let entry = |capability, first, last: Option<&str>| json!({"library": "doca-telemetry", "capability": capability, "min_doca_version": first, "max_doca_version": last});
        let entries = [
            entry("phy.a", "3.1.0", None),
            entry("phy.b", "3.6.0", None),
            entry("phy.c", "3.1.0", Some("3.2.0")),
            entry("dpa", "3.0.0", None),
        ];
        let matrix: Matrix = from_value(json!({"entries": entries})).unwrap();
        assert_eq!(
            listed(matrix.spans(Some(Release::new(3, 4, 0)), Domain::Phy)),
            [
                "phy.a: since 3.1.0",
                "phy.b: since 3.6.0, so not in this release",
                "phy.c: since 3.1.0 until 3.2.0, so not in this release"
            ]
        );
    }
}
