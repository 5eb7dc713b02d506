//! Card state: one locked file for each part of each card, or this process's memory.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use doca_hil_ffi::sys::DOCA_ERROR_DRIVER;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::clock;
use crate::abi::{Answer, refuse};
use crate::settings;

const MAX_FILE_BYTES: u64 = 4 << 20;

/// With room for this, one read takes in a file.
const USUAL_BYTES: usize = 8 << 10;

static PRIVATE: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());

/// A part's JSON, and what it reads as.
type Seen = (Vec<u8>, Box<dyn Any>);

thread_local! {
    /// Most calls find a part as it was, and reading its JSON would be most of their time.
    static LAST_SEEN: RefCell<BTreeMap<String, Seen>> = const { RefCell::new(BTreeMap::new()) };
}

/// Part of each file's name: as on a card, state ends when the machine restarts.
static BOOT: LazyLock<String> = LazyLock::new(|| {
    let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    id.chars().take(8).collect()
});

/// A part of a card's state. Its default is a card that was just powered on.
pub trait Shared: Clone + Default + PartialEq + Serialize + DeserializeOwned + 'static {
    const NAME: &str;
}

/// Runs `change` under the part's lock, with the time taken under it too, so that what processes
/// record is in the order of their clocks. `change` must not ask for other state.
pub fn with<T: Shared, R>(owner: &str, change: impl FnOnce(&mut T, u64) -> Answer<R>) -> Answer<R> {
    let name = format!("{owner}-{}-{}.json", T::NAME, *BOOT);
    let outcome = match &settings::config().state_dir {
        Some(dir) => in_file(dir, &name, change),
        None => {
            let mut parts = PRIVATE.lock().unwrap_or_else(PoisonError::into_inner);
            apply(&name, parts.entry(name.clone()).or_default(), change)
        }
    };
    outcome.unwrap_or_else(|error| {
        refuse(
            DOCA_ERROR_DRIVER,
            format!("cannot use {name} in DOCA_SIM_STATE: {error}"),
        )
    })
}

fn in_file<T: Shared, R>(
    dir: &Path,
    name: &str,
    change: impl FnOnce(&mut T, u64) -> R,
) -> io::Result<R> {
    let open = || {
        File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(dir.join(name))
    };
    let file = open().or_else(|_| fs::create_dir_all(dir).and_then(|()| open()))?;
    while let Err(error) = file.lock() {
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let mut before = Vec::with_capacity(USUAL_BYTES);
    (&file).take(MAX_FILE_BYTES).read_to_end(&mut before)?;
    let mut after = before.clone();
    let result = apply(name, &mut after, change)?;
    // Padded instead of truncated: a process killed between two calls would leave half a file.
    after.resize(after.len().max(before.len()), b' ');
    if after != before {
        file.write_all_at(&after, 0)?;
    }
    // Closing is not enough while a child, forked by another thread, holds the descriptor too.
    file.unlock()?;
    Ok(result)
}

fn apply<T: Shared, R>(
    name: &str,
    json: &mut Vec<u8>,
    change: impl FnOnce(&mut T, u64) -> R,
) -> io::Result<R> {
    let known = LAST_SEEN
        .try_with(|all| all.borrow_mut().remove(name))
        .ok()
        .flatten();
    let known = known.filter(|(bytes, _)| bytes.trim_ascii_end() == json.trim_ascii_end());
    let before = match known.and_then(|(_, state)| state.downcast::<T>().ok()) {
        Some(state) => *state,
        None if json.is_empty() => T::default(),
        None => serde_json::from_slice(json)?,
    };
    let mut state = before.clone();
    let result = change(&mut state, clock::now());
    if state != before {
        *json = serde_json::to_vec(&state)?;
    }
    let seen: Seen = (json.clone(), Box::new(state));
    let _ = LAST_SEEN.try_with(|all| all.borrow_mut().insert(name.into(), seen));
    Ok(result)
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
    struct Times(Vec<u64>);

    impl Shared for Times {
        const NAME: &str = "times";
    }

    fn change<R>(dir: &Path, change: impl FnOnce(&mut Vec<u64>, u64) -> R) -> io::Result<R> {
        in_file(dir, "part", |times: &mut Times, now| {
            change(&mut times.0, now)
        })
    }

    #[test]
    fn concurrent_changes_are_all_kept_in_the_order_of_time() {
        let dir = tempfile::tempdir().unwrap();
        let state = dir.path().join("made on demand");
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..25).for_each(|_| change(&state, Vec::push).unwrap()));
            }
        });
        let times = change(&state, |times, _| std::mem::take(times)).unwrap();
        assert_eq!(times.len(), 100);
        assert!(times.is_sorted());
        assert!(
            change(&state, |times, _| times.is_empty()).unwrap(),
            "state may shrink"
        );
    }

    #[test]
    fn a_change_by_another_process_is_seen() {
        let dir = tempfile::tempdir().unwrap();
        change(dir.path(), |times, _| times.push(1)).unwrap();
        fs::write(dir.path().join("part"), "[2]").unwrap();
        assert_eq!(change(dir.path(), |times, _| times.clone()).unwrap(), [2]);
    }

    #[test]
    fn a_damaged_file_is_an_error_and_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("part"), "[1,").unwrap();
        assert!(change(dir.path(), Vec::push).is_err());
        assert_eq!(fs::read(dir.path().join("part")).unwrap(), b"[1,");
    }
}
