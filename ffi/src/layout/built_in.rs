//! Layouts that need no compiler: what public sources give of each release, and what those releases share.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{FORMER_TAGS, Layouts, RecordLayout};
use crate::Release;

/// Our own headers for the newest release. They say what we call with, not what a release has.
static OURS: LazyLock<Layouts> =
    LazyLock::new(|| parse(include_str!("../../layouts/ours.snap.json")));

/// Oldest first.
static KNOWN: LazyLock<[Layouts; 3]> = LazyLock::new(|| {
    [
        include_str!("../../layouts/3-0-0.snap.json"),
        include_str!("../../layouts/3-4-0.snap.json"),
        include_str!("../../layouts/3-6-0.snap.json"),
    ]
    .map(parse)
});

fn parse(committed: &str) -> Layouts {
    serde_json::from_str(committed).expect("a test keeps the committed layouts valid")
}

impl Layouts {
    /// The layouts that public sources give for exactly this release.
    pub fn built_in(release: Release) -> Option<Self> {
        let is_of_release = |known: &&Self| Release::parse(&known.version) == Some(release);
        KNOWN.iter().find(is_of_release).cloned()
    }

    /// The structs on which all known releases agree, and each enum as the newest of them has it.
    pub(super) fn shared() -> Self {
        let mut shared = Self::none();
        let mut records: BTreeMap<&str, Vec<&RecordLayout>> = BTreeMap::new();
        for known in KNOWN.iter() {
            shared.enums.extend(known.enums.clone());
            for (name, record) in &known.records {
                records.entry(name).or_default().push(record);
            }
        }
        // No source gives these as they were under their former tags, but their fields were others.
        records.retain(|name, _| !FORMER_TAGS.iter().any(|(current, _)| current == name));
        shared.records = records
            .into_iter()
            .filter_map(|(name, layouts)| Some((name.to_owned(), agreed(&layouts)?.clone())))
            .collect();
        shared
    }

    /// The layouts of [`headers_for`](crate::headers_for) this version. They hold for the simulator alone.
    pub fn of_simulator(version: &str) -> Self {
        let mut layouts = Self {
            version: version.to_owned(),
            ..OURS.clone()
        };
        if Release::parse(version).is_some_and(|release| release < Release::new(3, 6, 0))
            && let Some(older) = Self::built_in(Release::new(3, 4, 0))
        {
            let records = &mut layouts.records;
            records.retain(|name, _| !name.starts_with("doca_telemetry_phy_"));
            records.extend(older.records);
        }
        if let Some(release) = Release::parse(version) {
            layouts.prototypes.retain(|name, _| !release.lacks(name));
        }
        layouts
    }

    pub(super) fn ours() -> &'static Self {
        &OURS
    }
}

/// What two or more releases all say of one struct. If a source gives only its first fields, then those.
fn agreed<'a>(layouts: &[&'a RecordLayout]) -> Option<&'a RecordLayout> {
    let shortest = layouts
        .iter()
        .min_by_key(|layout| (layout.fields.len(), layout.size))?;
    let agrees = |layout: &&RecordLayout| match shortest.size {
        Some(_) => layout == shortest,
        None => layout.fields.starts_with(&shortest.fields),
    };
    (layouts.len() > 1 && layouts.iter().all(agrees)).then_some(shortest)
}
