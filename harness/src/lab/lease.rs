//! File locks that give a card to one case at a time, across runs and users. They die with
//! their process.

use std::fs::{Permissions, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use doca_hil_reports::Layer;
use fs_err::os::unix::fs::{FileExt, OpenOptionsExt};
use fs_err::{self as fs, File};

use super::interrupt;
use crate::lab::rig::CardAddress;
use crate::{Outcome, Stop};

const POLL: Duration = Duration::from_millis(5);
const FOR_A_RACK: &str = ", for both sides";

/// Opens a file that all users of the machine share, in a folder that all of them can write.
pub(crate) fn open_shared(dir: &Path, name: &str) -> io::Result<File> {
    if !dir.is_dir() {
        fs::create_dir_all(dir)?;
        // Another user may have won the race to make it, and then sets the mode.
        let _ = fs::set_permissions(dir, Permissions::from_mode(0o1777));
    }
    let mut options = File::options();
    options
        .read(true)
        .write(true)
        .custom_flags(libc::O_NOFOLLOW);
    // In a sticky folder, the kernel refuses a plain O_CREAT on another user's file.
    match options.clone().create_new(true).open(dir.join(name)) {
        Ok(file) => file
            .set_permissions(Permissions::from_mode(0o666))
            .map(|()| file),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => options.open(dir.join(name)),
        Err(error) => Err(error),
    }
}

/// A card with all its ports.
#[derive(Debug)]
pub struct Lease(Vec<File>);

impl Lease {
    /// Waits up to `patience` for other runs, and for as long as it takes behind this run.
    pub fn take(dir: &Path, card: CardAddress, run_id: &str, patience: Duration) -> Outcome<Self> {
        let file = open_shared(dir, &lock_name(card)).map_err(|error| {
            Stop::blocked(
                Layer::Rig,
                format!("cannot lock card {card} in {}: {error}", dir.display()),
                "make that folder writable for all users, or set DOCA_HIL_LOCK_DIR for all of them",
            )
        })?;
        let own_run = format!("run {run_id} ");
        let mut waited = Duration::ZERO;
        while !acquired(file.try_lock())? {
            let asleep = Instant::now();
            pause()?;
            let holder = holder_of(&file);
            if holder.starts_with(&own_run) {
                continue;
            }
            waited += asleep.elapsed();
            // Between two holders the name is blank for a moment.
            if waited > patience && (!holder.is_empty() || waited > patience + 200 * POLL) {
                return Err(Stop::blocked(
                    Layer::Rig,
                    format!("card {card} is held by {}", name_or_stranger(holder)),
                    "wait for that run, or raise deadlines.lease_seconds in the rig",
                ));
            }
        }
        let (process, user) = (std::process::id(), rustix::process::getuid().as_raw());
        file.set_len(0)?;
        file.write_all_at(
            format!("{own_run}(process {process}, user {user})").as_bytes(),
            0,
        )?;
        Ok(Self(vec![file]))
    }

    /// Holds the card across a whole run and beyond, while its other side is tested. That run's cases need no lease of their own.
    pub fn take_for_rack(
        dir: &Path,
        card: CardAddress,
        run_id: &str,
        patience: Duration,
    ) -> Result<Self, String> {
        Self::take(dir, card, &format!("{run_id}{FOR_A_RACK}"), patience)
            .map_err(|stop| stop.finding.message.clone())
    }

    /// For all the addresses of one card, which every run must give in one order.
    pub(crate) fn take_all(
        dir: &Path,
        addresses: &[CardAddress],
        run_id: &str,
        patience: Duration,
    ) -> Outcome<Self> {
        let (mut all, ours) = (Self(Vec::new()), format!("run {run_id}{FOR_A_RACK} "));
        for &card in addresses {
            if !Self::holder(dir, card).is_some_and(|holder| holder.starts_with(&ours)) {
                all.0
                    .append(&mut Self::take(dir, card, run_id, patience)?.0);
            }
        }
        Ok(all)
    }

    /// Who holds the card now. It creates and changes nothing.
    pub fn holder(dir: &Path, card: CardAddress) -> Option<String> {
        let file = File::open(dir.join(lock_name(card))).ok()?;
        let free = acquired(file.try_lock_shared()).ok()?;
        (!free).then(|| name_or_stranger(holder_of(&file)))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        for file in &self.0 {
            let _ = file.set_len(0);
        }
    }
}

fn lock_name(card: CardAddress) -> String {
    format!("{card}.lock")
}

fn holder_of(mut file: &File) -> String {
    let mut name = Vec::new();
    let _ = io::Seek::rewind(&mut file).and_then(|()| file.take(256).read_to_end(&mut name));
    String::from_utf8_lossy(&name).into_owned()
}

fn name_or_stranger(holder: String) -> String {
    if holder.is_empty() {
        "another program".into()
    } else {
        holder
    }
}

/// A case's turn within its run: shared by ordinary cases, and exclusive for a timing case.
pub(crate) struct Turn {
    _lock: File,
}

impl Turn {
    pub fn take(dir: &Path, alone: bool) -> Outcome<Self> {
        // Whoever waits holds the gate, so a stream of ordinary cases cannot starve a timing case.
        let gate = open_shared(dir, "gate.lock")?;
        let lock = open_shared(dir, "turn.lock")?;
        while !acquired(gate.try_lock())? {
            pause()?;
        }
        let attempt = if alone {
            File::try_lock
        } else {
            File::try_lock_shared
        };
        while !acquired(attempt(&lock))? {
            pause()?;
        }
        Ok(Self { _lock: lock })
    }
}

pub(crate) fn acquired(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn pause() -> Outcome {
    interrupt::check()?;
    std::thread::sleep(POLL);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(dir: &Path, card: &str, run: &str) -> Outcome<Lease> {
        Lease::take(dir, card.parse().unwrap(), run, Duration::ZERO)
    }

    #[test]
    fn another_run_is_blocked_on_any_port_and_told_who_holds_the_card() {
        let dir = tempfile::tempdir().unwrap();
        let lease = take(dir.path(), "03:00.0", "first").unwrap();
        let stop = take(dir.path(), "03:00.1", "second").unwrap_err();
        assert!(stop.finding.message.contains("held by run first (process"));
        take(dir.path(), "04:00.0", "second").unwrap();
        drop(lease);
        assert_eq!(Lease::holder(dir.path(), "03:00".parse().unwrap()), None);
        take(dir.path(), "03:00.1", "second").unwrap();
    }

    #[test]
    fn waiting_behind_ones_own_run_counts_against_no_deadline() {
        let dir = tempfile::tempdir().unwrap();
        let lease = take(dir.path(), "03:00.0", "same").unwrap();
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| take(dir.path(), "03:00.0", "same"));
            std::thread::sleep(20 * POLL);
            assert!(!waiter.is_finished());
            drop(lease);
            waiter.join().unwrap().unwrap();
        });
    }

    #[test]
    fn a_planted_link_is_not_followed() {
        let dir = tempfile::tempdir().unwrap();
        let precious = dir.path().join("precious");
        fs::write(&precious, "kept").unwrap();
        std::os::unix::fs::symlink(&precious, dir.path().join("0000:03:00.lock")).unwrap();
        take(dir.path(), "03:00.0", "run").unwrap_err();
        assert_eq!(fs::read_to_string(precious).unwrap(), "kept");
    }
}
