//! The program's calls: what they returned, where they stand, and the mistakes among them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use doca_hil_ffi::DocaError;
use doca_hil_watch::event::{Event, Loaded, Mistake, MistakeKind, Place, function_name};

use super::Map;

const MOST_TRACED: usize = 2000;
const MOST_DOUBTS: usize = 100_000;

#[derive(Default)]
pub(crate) struct Calls {
    pub loaded: Vec<Loaded>,
    pub returned: BTreeSet<(&'static str, DocaError)>,
    /// The call before which a process was ended, since it would have changed the card.
    pub(super) refused: Option<Place>,
    /// The first of each kind at each place, and how often it was made.
    mistakes: Vec<(Mistake, u64)>,
    /// Each with its process, unless that has exited.
    doubts: Map<u64, (Option<u32>, Mistake)>,
    traced: Vec<(u32, Place, String)>,
    sites: Map<u64, (PathBuf, u64)>,
    lines: OnceCell<Map<u64, String>>,
}

impl Calls {
    pub(super) fn note_loaded(&mut self, loaded: Loaded) {
        if !self.loaded.contains(&loaded) {
            self.loaded.push(loaded);
        }
    }

    pub(super) fn take(&mut self, process: u32, event: Event) {
        match event {
            Event::Site { id, file, offset } => _ = self.sites.insert(id, (file.into(), offset)),
            Event::Traced { place, text } if self.traced.len() < MOST_TRACED => {
                self.traced.push((process, place, text))
            }
            Event::Returned { function, code } => {
                _ = self.returned.insert((function_name(function), code))
            }
            Event::Mistake(mistake) => self.add(mistake),
            Event::Doubt { key, mistake } if self.doubts.len() < MOST_DOUBTS => {
                self.doubts.insert(key, (Some(process), mistake));
            }
            Event::Cleared { key } => _ = self.doubts.remove(&key),
            Event::Exit => self
                .doubts
                .values_mut()
                .for_each(|(owner, _)| _ = owner.take_if(|it| *it == process)),
            Event::Refused(place) => self.refused = Some(place),
            _ => {}
        }
    }

    fn add(&mut self, mistake: Mistake) {
        let is_alike = |known: &Mistake| (known.kind, known.place) == (mistake.kind, mistake.place);
        match self.mistakes.iter_mut().find(|(known, _)| is_alike(known)) {
            Some((_, count)) => *count += 1,
            None => self.mistakes.push((mistake, 1)),
        }
    }

    /// A process that was cut short might yet have done what it left undone.
    pub(super) fn end(&mut self, is_cut_short: bool) {
        let doubts = std::mem::take(&mut self.doubts).into_values();
        let mut left = Vec::from_iter(
            doubts
                .filter(|(process, _)| !is_cut_short || process.is_none())
                .map(|it| it.1),
        );
        left.sort_by(|a, b| (a.place.function, &a.what).cmp(&(b.place.function, &b.what)));
        left.into_iter().for_each(|mistake| self.add(mistake));
    }

    pub(super) fn mistakes(&self, is_wanted: impl Fn(MistakeKind) -> bool) -> Vec<&(Mistake, u64)> {
        self.mistakes
            .iter()
            .filter(|(it, _)| is_wanted(it.kind))
            .collect()
    }

    /// Whether a function with this in its name was called.
    pub fn has_called(&self, part: &str) -> bool {
        let refused = self.mistakes.iter().map(|(it, _)| it.place.function());
        self.returned
            .iter()
            .map(|it| it.0)
            .chain(refused)
            .any(|name| name.contains(part))
    }

    /// The files that were loaded, with links followed.
    pub fn libraries(&self) -> BTreeSet<PathBuf> {
        let named = self
            .loaded
            .iter()
            .flat_map(|it| &it.libraries)
            .map(Path::new);
        named
            .map(|path| path.canonicalize().unwrap_or(path.into()))
            .collect()
    }

    pub(super) fn site(&self, place: Place) -> Option<(&Path, u64)> {
        self.sites
            .get(&place.site)
            .map(|(file, offset)| (file.as_path(), *offset))
    }

    /// The file and the line, or else the offset in the program or its library.
    pub(super) fn line(&self, place: Place) -> &str {
        let lines = self.lines.get_or_init(|| self.find_lines());
        lines
            .get(&place.site)
            .map_or("an unknown place", String::as_str)
    }

    fn find_lines(&self) -> Map<u64, String> {
        let mut by_file = BTreeMap::<&Path, (Vec<u64>, Vec<u64>)>::new();
        for (id, (file, offset)) in self
            .sites
            .iter()
            .filter(|(_, (file, _))| file.is_absolute())
        {
            by_file.entry(file).or_default().extend([(*id, *offset)]);
        }
        let here = format!("{}/", std::env::current_dir().unwrap_or_default().display());
        let mut lines = Map::default();
        for (file, (ids, offsets)) in by_file {
            let found = doca_hil_ffi::program::lines(file, &offsets)
                .into_iter()
                .zip(offsets);
            let texts = found.map(|(line, offset)| {
                line.unwrap_or_else(|| format!("{}+{offset:#x}", file.display()))
            });
            lines.extend(
                ids.into_iter()
                    .zip(texts.map(|it| it.strip_prefix(&here).unwrap_or(&it).to_owned())),
            );
        }
        lines
    }

    /// The first calls of each process, and each later one that had a new result.
    pub fn trace(&self) -> Vec<String> {
        let line = |(process, place, text): &(u32, Place, String)| {
            format!("{text}, at {} in process {process}", self.line(*place))
        };
        self.traced.iter().map(line).collect()
    }
}
