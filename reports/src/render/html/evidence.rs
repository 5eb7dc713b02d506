//! Links from the page to the files of a run.

use std::path::{Component, Path, PathBuf};

use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::CaseResult;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'_')
    .remove(b'-');
/// A case may keep a thousand data files, and its folder lists them all.
const MAX_FILES: usize = 12;

/// The folder that the page is written to.
pub struct Links(PathBuf);

impl Links {
    pub fn from(dir: &Path) -> Self {
        Self(dir.canonicalize().unwrap_or_default())
    }

    pub fn of(&self, case: &CaseResult) -> Markup {
        let mut files = Vec::from_iter(case.evidence().into_iter().flat_map(|it| &it.files));
        files.sort_by_key(|file| file.matches('/').count());
        let run = (!files.is_empty())
            .then(|| case.origin.dir.canonicalize().ok())
            .flatten();
        let way = run.and_then(|run| pathdiff::diff_paths(run, &self.0));
        html! {
            @for file in files.iter().take(MAX_FILES) {
                @let name = file.splitn(3, '/').last().unwrap_or_default();
                @match way.as_ref().and_then(|way| link(way, Path::new(file))) {
                    Some(link) => a href=(link) title=(file) { (name) },
                    None => span { (file) },
                }
                " "
            }
            @if files.len() > MAX_FILES { span.muted { "and " (files.len() - MAX_FILES) " more" } }
        }
    }
}

/// A record may come from anyone, so it cannot make the page link outside its run.
fn link(way: &Path, file: &Path) -> Option<String> {
    let is_inside = file
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    is_inside
        .then(|| percent_encode(way.join(file).as_os_str().as_encoded_bytes(), ESCAPED).to_string())
}
