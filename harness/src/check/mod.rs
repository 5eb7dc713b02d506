//! Runs the guides' test loop on somebody else's program. `docs/check.md` gives the rules.
//!
//! The preloaded watcher says what the program does. `calls` and `published` keep account of that,
//! `destinations` starts the receivers that it needs, and `rules` judges the whole.

mod calls;
mod destinations;
mod fate;
mod files;
mod flows_and_logs;
mod program;
mod published;
mod receiving;
mod rules;
pub mod samples;
mod schema;
mod series;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use doca_hil_ffi::FUNCTIONS;
use doca_hil_watch::channel::Listener;
use doca_hil_watch::event::{Event, Place, Request};

use crate::lab::Setup;
use calls::Calls;
use destinations::Destinations;
use fate::Reception;
pub use program::Unwatchable;
use program::{Ending, Program};
use published::Published;
pub use rules::clauses;
pub(crate) use rules::{Judged, judge};

type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

const IDLE_PAUSE: Duration = Duration::from_millis(2);

/// A program, and how to run it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Check {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// After this long the program is asked to end, as by Ctrl-C.
    pub time_limit: Option<Duration>,
    /// Put a receiver or a folder of ours in the place of each destination.
    pub redirects: bool,
    /// Enable file write where the program has not.
    pub adds_files: bool,
    pub strict: bool,
}

/// Where a check takes place.
pub(crate) struct Scene<'a> {
    pub check: &'a Check,
    pub setup: &'a Setup,
    pub setup_file: &'a Path,
    /// Takes the evidence.
    pub folder: &'a Path,
    /// For a program that is not the user's own. It runs in `folder` with this as its output, and is
    /// ended before it changes a card.
    pub unattended: Option<&'a File>,
    /// Tells the user at once of a change to the program's set-up, or of a wait.
    pub say: &'a dyn Fn(&str),
}

/// All that became known of a program.
pub(crate) struct Watched {
    pub calls: Calls,
    published: Published,
    receptions: Vec<Reception>,
    /// What was changed in the program's set-up.
    changes: Vec<String>,
    /// A data root that was enabled, and that this user cannot write.
    unwritable_root: Option<PathBuf>,
    ending: Ending,
    in_flight: Vec<Place>,
    has_gaps: bool,
    /// The functions that were called, and whose arguments were not read.
    unread: Vec<&'static str>,
}

struct Watching<'a> {
    scene: &'a Scene<'a>,
    calls: Calls,
    published: Published,
    destinations: Destinations<'a>,
}

pub(crate) fn watch(scene: &Scene) -> io::Result<Watched> {
    let kit = program::Kit::unpack()?;
    let mut listener = kit.listen()?;
    let unreadable = unreadable_functions(scene.setup);
    unreadable
        .iter()
        .for_each(|it| listener.mark_unreadable(*it));
    if scene.unattended.is_some() {
        listener.guard_the_card();
    }
    let mut watching = Watching {
        scene,
        calls: Calls::default(),
        published: Published::default(),
        destinations: Destinations::new(scene),
    };
    let mut program = Program::start(scene, &kit)?;
    let ending = loop {
        let is_busy = watching.look(&mut listener);
        if program.is_due_to_stop() {
            watching.destinations.await_scrapes(&watching.published);
        }
        match program.supervise()? {
            Some(ending) => break ending,
            None if is_busy => {}
            None => sleep(IDLE_PAUSE),
        }
    };
    watching.look(&mut listener);

    let Watching {
        mut calls,
        mut published,
        mut destinations,
        ..
    } = watching;
    published.end(ending.is_cut_short());
    calls.end(ending.is_cut_short());
    let unread = unreadable.into_iter().map(|it| FUNCTIONS[it].name);
    Ok(Watched {
        receptions: destinations.reconcile(&published),
        unwritable_root: destinations.unwritable_root(),
        changes: destinations.changes,
        in_flight: Vec::from_iter(listener.calls_in_flight().into_iter().map(|it| it.1)),
        has_gaps: listener.has_gaps() || published.has_gaps,
        unread: unread.filter(|it| calls.has_called(it)).collect(),
        calls,
        published,
        ending,
    })
}

impl Watching<'_> {
    /// Takes in what has happened, and says whether much has.
    fn look(&mut self, listener: &mut Listener) -> bool {
        const MUCH: usize = 1000;
        // A record may arrive before its call has returned, but not before its scope was declared.
        self.destinations.collect();
        self.published.now = Instant::now();
        let events = listener.receive(|process, event| self.take(process, event));
        self.destinations.book_arrivals(&self.published);
        events > MUCH
    }

    fn take(&mut self, process: u32, event: Event) -> Option<Vec<Request>> {
        match event {
            Event::Loaded(loaded) => {
                // Whoever asks for the simulator must not find that a real card was used.
                let is_unwanted =
                    self.scene.setup.platform.is_simulated() && loaded.simulator.is_none();
                self.calls.note_loaded(loaded);
                return Some(Vec::from_iter(is_unwanted.then_some(Request::EndProcess)));
            }
            Event::SetUp { id, set_up } => return Some(self.destinations.prepare(id, &set_up)),
            Event::Closing => {
                self.destinations.await_scrapes(&self.published);
                return Some(Vec::new());
            }
            _ => {}
        }
        self.destinations.book_sending(&self.published, &event);
        self.published.take(process, &event);
        self.calls.take(process, event);
        None
    }
}

/// Nothing is decoded on a guess: the installed headers must not differ from our declarations, and
/// must confirm the layout of a log record's values, which no public source gives.
fn unreadable_functions(setup: &Setup) -> Vec<usize> {
    let version = setup.platform.doca_version.as_deref().unwrap_or_default();
    let declared = setup
        .options
        .layouts
        .iter()
        .find(|it| it.describes(version));
    let differences = declared
        .map(|it| it.differences_from_ours())
        .unwrap_or_default();
    let is_unreadable = |name: &str| {
        let is_confirmed =
            setup.platform.is_simulated() || declared.is_some_and(|it| it.confirms(name));
        (name.contains("_otlp_logs_write_event") && !is_confirmed)
            || differences
                .iter()
                .any(|it| it.functions.iter().any(|function| function == name))
    };
    (0..FUNCTIONS.len())
        .filter(|it| is_unreadable(FUNCTIONS[*it].name))
        .collect()
}
