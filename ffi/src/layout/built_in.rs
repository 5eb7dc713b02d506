//! Layouts that need no compiler: our own headers, probed once and committed.

use std::collections::BTreeMap;

use super::{Layouts, Origin, RecordLayout};
use crate::Release;

const NEWEST: &str = include_str!("../../layouts/newest.json");
/// The records that our headers declare otherwise before 3.6.
const BEFORE_3_6: &str = include_str!("../../layouts/before-3.6.json");

/// What public sources confirm of one release.
struct Confirmed {
    release: Release,
    domains: &'static [&'static str],
    /// Records of which only so many leading fields are confirmed.
    in_part: &'static [(&'static str, usize)],
}

const CONFIRMED: [Confirmed; 3] = [
    Confirmed {
        release: Release::new(3, 0, 0),
        domains: &["diag", "dpa"],
        in_part: &[],
    },
    Confirmed {
        release: Release::new(3, 4, 0),
        domains: &["diag", "dpa", "pci", "phy"],
        in_part: &[],
    },
    Confirmed {
        release: Release::new(3, 6, 0),
        domains: &["diag", "dpa", "pci", "phy"],
        in_part: &[
            ("doca_telemetry_pci_management_info", 14),
            ("doca_telemetry_pci_perf_counters_1", 2),
        ],
    },
];

impl Layouts {
    /// The layouts that public sources give for exactly this release.
    pub fn built_in(release: Release) -> Option<Self> {
        let confirmed = CONFIRMED
            .iter()
            .find(|confirmed| confirmed.release == release)?;
        let mut layouts = Self {
            origin: Origin::BuiltIn,
            ..Self::of_simulator(&release.to_string())
        };
        layouts.records.retain(|name, _| {
            confirmed
                .domains
                .iter()
                .any(|domain| name.starts_with(&format!("doca_telemetry_{domain}_")))
        });
        for &(name, fields) in confirmed.in_part {
            let record = layouts.records.get_mut(name)?;
            record.fields.truncate(fields);
            record.size = None;
        }
        Some(layouts)
    }

    /// The layouts of [`headers_for`](crate::headers_for) this version. They hold for the simulator alone.
    pub fn of_simulator(version: &str) -> Self {
        let mut layouts = Self {
            version: version.to_owned(),
            ..Self::ours()
        };
        if Release::parse(version).is_some_and(|release| release < Release::new(3, 6, 0)) {
            let older: BTreeMap<String, Option<RecordLayout>> =
                serde_json::from_str(BEFORE_3_6).expect("a test keeps the committed layouts valid");
            for (name, record) in older {
                layouts.records.remove(&name);
                layouts.records.extend(record.map(|record| (name, record)));
            }
        }
        layouts
    }

    pub(super) fn ours() -> Self {
        serde_json::from_str(NEWEST).expect("a test keeps the committed layouts valid")
    }
}
