//! The folder of one worker. It becomes the case's evidence, or is removed.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use doca_hil_ffi::TraceLog;
use serde::{Deserialize, Serialize};

use super::Account;

/// How much of a long log's start, and of its end, is kept.
const LOG_PART: u64 = 512 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkDir(PathBuf);

impl WorkDir {
    /// Makes `parent/name`, numbered if an earlier attempt has that name.
    pub fn create(parent: &Path, name: &str) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        // Artifact stores and Windows refuse colons.
        let name = name.replace("::", ".").replace(':', "-");
        let mut path = parent.join(&name);
        let mut attempt = 1;
        loop {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
                made => return made.map(|()| Self(path)),
            }
            path = parent.join(format!("{name}+{attempt}"));
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn events(&self) -> PathBuf {
        self.0.join("events.jsonl")
    }

    pub fn trace_ring(&self) -> PathBuf {
        self.0.join("trace.ring")
    }

    pub fn library_log(&self) -> PathBuf {
        self.0.join("library.log")
    }

    pub fn output(&self) -> PathBuf {
        self.0.join("output.log")
    }

    pub fn account(&self) -> Account {
        Account::parse(&fs::read(self.events()).unwrap_or_default())
    }

    /// The last line that the worker printed.
    pub fn last_words(&self) -> Option<String> {
        shorten(&self.output()).ok()?;
        let output = fs::read(self.output()).ok()?;
        let output = String::from_utf8_lossy(&output);
        let line = output.lines().rfind(|line| !line.trim().is_empty())?;
        Some(line.chars().take(300).collect())
    }

    /// Turns the folder, and those of companions, into what a person reads. Lists the files.
    pub fn keep(&self) -> io::Result<Vec<PathBuf>> {
        if let Ok(trace) = TraceLog::read(self.trace_ring()) {
            fs::write(self.0.join("trace.txt"), describe(&trace))?;
            fs::remove_file(self.trace_ring())?;
        }
        let mut files = Vec::new();
        // A case may leave a folder that not even its owner can list.
        for entry in fs::read_dir(&self.0).into_iter().flatten() {
            let entry = entry?;
            let path = entry.path();
            let kind = entry.file_type()?;
            if kind.is_dir() {
                files.extend(Self(path).keep()?);
            } else if path == self.events() || !kind.is_file() {
                // Best effort: a container may have made it as another user.
                let _ = fs::remove_file(path);
            } else if entry.metadata()?.len() > 0 {
                if path == self.library_log() || path == self.output() {
                    shorten(&path)?;
                }
                files.push(path);
            }
        }
        files.sort();
        Ok(files)
    }

    /// What cannot be removed only takes up room.
    pub fn discard(&self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn describe(trace: &TraceLog) -> String {
    let mut text: String = trace.calls.iter().map(|call| format!("{call}\n")).collect();
    if trace.dropped > 0 {
        text += &format!("# {} calls in the middle were dropped\n", trace.dropped);
    }
    for function in &trace.called {
        text += &format!("# called {function}\n");
    }
    text
}

/// Keeps the start and the end of a long log, and says what lay between.
fn shorten(log: &Path) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(log)?;
    let length = file.metadata()?.len();
    if length <= 3 * LOG_PART {
        return Ok(());
    }
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(length - LOG_PART))?;
    (&file).take(LOG_PART).read_to_end(&mut end)?;
    file.set_len(LOG_PART)?;
    file.seek(SeekFrom::End(0))?;
    write!(file, "\n[{} bytes dropped]\n", length - 2 * LOG_PART)?;
    file.write_all(&end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_both_ends_and_says_what_it_dropped() {
        let parent = tempfile::tempdir().unwrap();
        let dir = WorkDir::create(parent.path(), "case").unwrap();
        let log = format!("first{}last", "x".repeat(4 * LOG_PART as usize - 9));
        fs::write(dir.library_log(), log).unwrap();
        assert_eq!(dir.keep().unwrap(), [dir.library_log()]);
        let kept = fs::read_to_string(dir.library_log()).unwrap();
        assert!(kept.starts_with("first") && kept.ends_with("last"));
        assert!(kept.contains("[1048576 bytes dropped]"));
    }

    #[test]
    fn a_second_attempt_gets_a_folder_of_its_own() {
        let parent = tempfile::tempdir().unwrap();
        let create = || WorkDir::create(parent.path(), "a::b@0000:03:00.0").unwrap();
        assert!(create().path().ends_with("a.b@0000-03-00.0"));
        assert!(create().path().ends_with("a.b@0000-03-00.0+2"));
    }
}
