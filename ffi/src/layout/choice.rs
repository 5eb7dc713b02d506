//! Choosing a layout for each struct of the loaded release, and telling what each rests on.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{FieldKind, LayoutError, Layouts, Origin};
use crate::Release;

/// Functions that fill or size structs which their prototypes do not name, and how those structs' names start.
const UNTYPED_RECORDS: [(&str, &str); 6] = [
    ("diag_get_sample_size", "diag_data_sample_format"),
    ("diag_query_counters", "diag_data_sample_format"),
    ("dpa_get_process_list_size", "dpa_process_info"),
    ("dpa_get_thread_list_size", "dpa_thread_info"),
    ("dpa_get_cumul_samples_size", "dpa_cumul_info"),
    ("dpa_get_perf_event_samples_size", "dpa_event_sample"),
];

/// What the layout of one struct, or the values of one enum, rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// The release's own headers, or a capture of them.
    Declared,
    /// Public sources for this release.
    BuiltIn,
    /// Public sources for other releases, which agree. This one may still differ.
    Shared,
    /// Nothing, so it is not decoded.
    Unknown,
}

impl Layouts {
    /// Takes each struct and enum from the first of these that has it: the candidates of exactly
    /// `runtime_version`, our built-in layouts for that release, and what all known releases share.
    pub fn choose(runtime_version: &str, candidates: Vec<Self>) -> Result<Self, LayoutError> {
        let (matching, stale): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .partition(|candidate| candidate.describes(runtime_version));
        let unknown = LayoutError::UnknownRelease {
            runtime_version: runtime_version.to_owned(),
            passed_over: stale
                .iter()
                .map(|stale| format!("{} ({})", stale.origin, stale.version))
                .collect(),
        };
        let Some(release) = Release::parse(runtime_version) else {
            return Err(unknown);
        };
        let mut sources = matching.into_iter().chain(Self::built_in(release));
        let mut chosen = sources.next().unwrap_or_else(|| Self {
            version: runtime_version.to_owned(),
            unknown_release: Some(unknown),
            ..Self::none()
        });
        for source in sources {
            chosen.complete_from(&source, |name| source.basis(name));
        }
        chosen.complete_from(&Self::shared(), |_| Basis::Shared);
        Ok(chosen)
    }

    fn complete_from(&mut self, source: &Self, basis: impl Fn(&str) -> Basis) {
        for (name, record) in &source.records {
            if self.layout(name).is_err() {
                self.records.insert(name.clone(), record.clone());
                self.added.insert(name.clone(), basis(name));
            }
        }
        for (name, values) in &source.enums {
            // An enum that a release has renamed must not get a second set of values.
            let is_present = self.enums.contains_key(name)
                || values.keys().any(|value| self.enum_value(value).is_ok());
            if !is_present {
                self.enums.insert(name.clone(), values.clone());
                self.added.insert(name.clone(), basis(name));
            }
        }
        for (name, tag) in &source.aliases {
            self.aliases.entry(name.clone()).or_insert(tag.clone());
        }
        for (name, prototype) in &source.prototypes {
            let entry = self.prototypes.entry(name.clone());
            entry.or_insert(prototype.clone());
        }
    }

    /// Of a struct or an enum that is here, by its tag.
    pub(super) fn basis(&self, name: &str) -> Basis {
        match (self.added.get(name), &self.origin) {
            (Some(basis), _) => *basis,
            (None, Origin::BuiltIn) => Basis::BuiltIn,
            (None, _) => Basis::Declared,
        }
    }

    /// Whether headers gave all that is here.
    pub fn are_all_declared(&self) -> bool {
        self.origin != Origin::BuiltIn && self.added.values().all(|basis| *basis == Basis::Declared)
    }

    /// The structs that the chosen functions take or fill, and the enums in them, each with its basis.
    pub fn bases(&self, is_chosen: impl Fn(&str) -> bool) -> BTreeMap<&str, Basis> {
        let ours = Self::ours();
        let chosen = ours
            .prototypes
            .iter()
            .filter(|(function, _)| is_chosen(function));
        let typed: BTreeSet<_> = chosen
            .flat_map(|(_, prototype)| prototype.records())
            .collect();
        let is_used = |record: &str| {
            typed.contains(record)
                || UNTYPED_RECORDS.iter().any(|(function, start)| {
                    record.starts_with(&format!("doca_telemetry_{start}"))
                        && is_chosen(&format!("doca_telemetry_{function}"))
                })
        };
        let mut bases = BTreeMap::new();
        for name in ours.records.keys().filter(|name| is_used(name)) {
            let Ok(layout) = self.layout(name) else {
                bases.insert(name.as_str(), Basis::Unknown);
                continue;
            };
            bases.insert(name.as_str(), self.basis(&layout.name));
            for field in &layout.fields {
                if let FieldKind::Enum(name) = &field.kind
                    && self.has_enum(name)
                {
                    bases.insert(name.as_str(), self.basis(name));
                }
            }
        }
        bases
    }
}
