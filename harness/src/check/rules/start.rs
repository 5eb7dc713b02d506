//! The rules about the program as a whole, and about the libraries that it loads.

use std::path::PathBuf;

use doca_hil_ffi::Release;

use super::{Judging, of_the_program};
use crate::lab::PROVIDE_LAYOUTS;
use crate::lab::worker::fault_name;
use crate::steps::install::version_sources;
use crate::{Layer, Outcome, Stop};

const ASKS_TO_END: [i32; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGKILL];

pub(super) fn program_succeeds(it: &mut Judging) -> Option<Outcome> {
    let (watched, ending) = (it.watched, it.watched.ending);
    it.notes.clone_from(&watched.changes);
    if watched.calls.refused.is_some() || it.has_an_unwanted_doca() {
        return None;
    }
    let how = match (ending.signal(), ending.status.code()) {
        (_, Some(0)) => return Some(Ok(())),
        (Some(signal), _) if ASKS_TO_END.contains(&signal) && ending.was_stopped => {
            return Some(Ok(()));
        }
        (Some(signal), None) => match fault_name(signal) {
            Some(name) => format!("crashed ({name})"),
            None => format!("was killed by signal {signal}"),
        },
        (_, code) => format!("exited with status {}", code.unwrap_or_default()),
    };
    let stop = match watched
        .in_flight
        .first()
        .filter(|_| ending.signal().is_some())
    {
        Some(place) => it.at(
            *place,
            Stop::broken(format!("had not returned when the program {how}")),
        ),
        None => of_the_program(Stop::broken(format!("the program itself {how}"))),
    };
    let next_step = match ending.signal() {
        Some(_) => "mend the other findings, and then run the program under a debugger",
        None => "read the program's own output",
    };
    Some(Err(stop.values("exit status 0", how).next_step(next_step)))
}

pub(super) fn calls_are_watched(it: &mut Judging) -> Option<Outcome> {
    let watched = it.watched;
    Some(if watched.calls.loaded.is_empty() {
        let stop = Stop::inconclusive(
            "the program made no call to DOCA's telemetry libraries that could be seen",
        );
        Err(stop.next_step(
            "check that it gets as far as its telemetry, and that no process on the way is static or setuid, or clears LD_PRELOAD or the environment",
        ))
    } else if let Some(place) = watched.calls.refused {
        Err(Stop::untested(format!(
            "it was ended before {}, which would have changed the card",
            place.function()
        )))
    } else if !watched.unread.is_empty() {
        let reason = format!(
            "the arguments of {} were not read, since no header of this release confirms our declaration",
            watched.unread.join(" and ")
        );
        Err(Stop::blocked(Layer::Install, reason, PROVIDE_LAYOUTS))
    } else if watched.has_gaps {
        let stop = Stop::inconclusive("some of what the program did could not be followed");
        Err(stop.next_step("see the limits in docs/check.md: it may have over 100,000 series, two DOCAs, or objects from functions that doca-hil does not know"))
    } else {
        Ok(())
    })
}

impl Judging<'_> {
    fn has_an_unwanted_doca(&self) -> bool {
        self.scene.setup.platform.is_simulated()
            && self
                .watched
                .calls
                .loaded
                .iter()
                .any(|it| it.simulator.is_none())
    }

    fn foreign_libraries(&self) -> Vec<PathBuf> {
        let chosen = self
            .scene
            .setup
            .options
            .target
            .install
            .lib_dir
            .canonicalize()
            .ok();
        let all = self.watched.calls.libraries().into_iter();
        all.filter(|path| path.parent() != chosen.as_deref())
            .collect()
    }
}

pub(super) fn libraries_are_the_chosen_ones(it: &mut Judging) -> Option<Outcome> {
    let (loaded, install) = (
        &it.watched.calls.loaded,
        &it.scene.setup.options.target.install,
    );
    let is_any_simulator =
        install.found_by == "--sim" && loaded.iter().all(|it| it.simulator.is_some());
    loaded.first()?;
    let Some(foreign) = it
        .foreign_libraries()
        .into_iter()
        .next()
        .filter(|_| !is_any_simulator)
    else {
        return Some(Ok(()));
    };
    let ended = if it.has_an_unwanted_doca() {
        ", and was ended before its first call, since that is no simulator"
    } else {
        ""
    };
    let reason = format!(
        "the program loaded {}, which is not in {}{ended}",
        foreign.display(),
        install.lib_dir.display()
    );
    let next_step = "name its install with --doca-prefix, or build the program without a DT_RPATH and without a path in dlopen";
    Some(Err(Stop::blocked(Layer::Install, reason, next_step)))
}

pub(super) fn versions_agree(it: &mut Judging) -> Option<Outcome> {
    let (calls, setup) = (&it.watched.calls, it.scene.setup);
    let version = calls.loaded.iter().find_map(|it| it.version.as_deref())?;
    let mut stated = Vec::from_iter(
        calls
            .loaded
            .iter()
            .map(|it| ("another process".to_owned(), it.version.clone())),
    );
    for library in calls.libraries() {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        // A soname has one number, and the file behind it the whole version.
        let suffix = name
            .split_once(".so.")
            .map(|it| it.1)
            .filter(|it| it.matches('.').count() == 2);
        stated.push((name.to_string(), suffix.map(String::from)));
    }
    if it.foreign_libraries().is_empty() {
        stated.extend(version_sources(
            &setup.options.target.install,
            Some(version),
            setup.platform.is_simulated(),
        ));
    }
    let conflicts = Vec::from_iter(stated.into_iter().filter_map(|(source, stated)| {
        let differs = Release::parse(stated.as_ref()?)? != Release::parse(version)?;
        differs.then(|| format!("{source} says {}", stated.unwrap_or_default()))
    }));
    Some(match conflicts.join(", ").as_str() {
        "" => Ok(()),
        conflicts => Err(Stop::broken(format!("the loaded library is {version}, but {conflicts}"))
            .at(Layer::Install)
            .next_step("reinstall DOCA so that all its packages are of one release, and check LD_LIBRARY_PATH")),
    })
}
