//! The folder of one worker. It becomes the case's evidence, or is removed.

use fs_err as fs;
use std::io;
use std::path::{Path, PathBuf};

use doca_hil_ffi::{Trace, TraceLog};
use serde::{Deserialize, Serialize};

use super::{Account, log};

/// How much of a large file's start, and of its end, is kept, unless it is a log.
const FILE_PART: u64 = 16 << 20;
/// Of a case's other files, the first ones are kept up to this many, and so are the last ones.
const FILES_AT_AN_END: usize = 500;
const BYTES_AT_AN_END: u64 = 128 << 20;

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

    pub fn create_trace(&self) -> io::Result<Trace> {
        Trace::create(self.trace_ring()).map_err(|error| self.at_the_trace(error))
    }

    pub fn read_trace(&self) -> io::Result<TraceLog> {
        TraceLog::read(self.trace_ring()).map_err(|error| self.at_the_trace(error))
    }

    fn at_the_trace(&self, error: io::Error) -> io::Error {
        let problem = format!("{}: {error}", self.trace_ring().display());
        io::Error::new(error.kind(), problem)
    }

    pub fn library_log(&self) -> PathBuf {
        self.0.join("library.log")
    }

    pub fn backtrace(&self) -> PathBuf {
        self.0.join("backtrace.txt")
    }

    pub fn output(&self) -> PathBuf {
        self.0.join("output.log")
    }

    pub fn account(&self) -> Account {
        Account::parse(&fs::read(self.events()).unwrap_or_default())
    }

    /// The last line that the worker printed.
    pub fn last_words(&self) -> Option<String> {
        let output = log::read(&self.output()).ok()?;
        let line = output.lines().rfind(|line| !line.trim().is_empty())?;
        Some(line.chars().take(300).collect())
    }

    /// Whether Rust's allocator gave up. It may do so on one thread while another is in a DOCA call.
    pub fn ran_out_of_memory(&self) -> bool {
        log::read(&self.output()).is_ok_and(|output| output.contains("memory allocation of "))
    }

    /// Keeps the logs of a running worker, its helpers and its generators from filling the disk.
    pub fn bound_logs(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let (path, Ok(kind)) = (entry.path(), entry.file_type()) else {
                continue;
            };
            // A data root may hold many thousands of files, and no log of ours.
            if kind.is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b"data-") {
                Self(path).bound_logs();
            } else if kind.is_file() && is_log(&path) {
                // The next look tries again.
                let _ = log::bound(&path);
            }
        }
    }

    /// Turns the folder, and those of helpers, into what a person reads. Lists the files.
    pub fn keep(&self) -> io::Result<Vec<PathBuf>> {
        let (mut files, mut others): (Vec<_>, Vec<_>) = self
            .tidy()?
            .into_iter()
            .partition(|(path, _)| is_log(path) || path.parent() == Some(self.path()));
        others.sort();
        let first = fitting(others.iter());
        let last = others.len() - fitting(others[first..].iter().rev());
        let dropped: Vec<_> = others.drain(first..last).collect();
        if let (Some((from, _)), Some((to, _))) = (dropped.first(), dropped.last()) {
            for (path, _) in &dropped {
                let _ = fs::remove_file(path);
            }
            let name = |path: &Path| path.strip_prefix(&self.0).unwrap_or(path).to_owned();
            let notice = format!(
                "{} files of {} bytes in all were dropped, from {:?} to {:?}\n",
                dropped.len(),
                dropped.iter().map(|(_, size)| size).sum::<u64>(),
                name(from),
                name(to),
            );
            let path = self.0.join("dropped.txt");
            fs::write(&path, notice)?;
            files.push((path, 0));
        }
        let mut files: Vec<_> = files.into_iter().chain(others).map(|it| it.0).collect();
        files.sort();
        Ok(files)
    }

    /// Gives each file that is worth keeping, with its size.
    fn tidy(&self) -> io::Result<Vec<(PathBuf, u64)>> {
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
                files.extend(Self(path).tidy()?);
            } else if path == self.events() || !kind.is_file() {
                // Best effort: a container may have made it as another user.
                let _ = fs::remove_file(path);
            } else if entry.metadata()?.len() > 0 {
                // Likewise. A file that stays whole only takes up room.
                let _ = log::shorten(&path, if is_log(&path) { log::PART } else { FILE_PART });
                files.push((path, entry.metadata()?.len()));
            }
        }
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

fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "log")
}

/// How many of these files one end has room for.
fn fitting<'a>(files: impl Iterator<Item = &'a (PathBuf, u64)>) -> usize {
    let mut bytes = 0;
    let fits = |(_, size): &&(PathBuf, u64)| {
        bytes += size;
        bytes <= BYTES_AT_AN_END
    };
    files.take(FILES_AT_AN_END).take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_both_ends_and_says_what_it_dropped() {
        let parent = tempfile::tempdir().unwrap();
        let dir = WorkDir::create(parent.path(), "case").unwrap();
        let log = format!("first{}last", "x".repeat(4 * log::PART as usize - 9));
        fs::write(dir.library_log(), log).unwrap();
        assert_eq!(dir.keep().unwrap(), [dir.library_log()]);
        let kept = fs::read_to_string(dir.library_log()).unwrap();
        assert!(kept.starts_with("first") && kept.ends_with("last"));
        assert!(kept.contains("[1048576 bytes dropped]"));
    }

    #[test]
    fn of_many_files_the_first_and_the_last_are_kept_and_the_rest_counted() {
        let parent = tempfile::tempdir().unwrap();
        let dir = WorkDir::create(parent.path(), "case").unwrap();
        let file = |number: usize| dir.path().join(format!("data-1/{number:04}.bin"));
        fs::create_dir(dir.path().join("data-1")).unwrap();
        (0..1200).for_each(|number| fs::write(file(number), "ab").unwrap());
        let notice = dir.path().join("dropped.txt");
        let mut kept: Vec<_> = (0..500).chain(700..1200).map(file).collect();
        kept.push(notice.clone());
        assert_eq!(dir.keep().unwrap(), kept);
        assert!(!file(500).exists() && !file(699).exists());
        assert_eq!(
            fs::read_to_string(notice).unwrap(),
            "200 files of 400 bytes in all were dropped, \
             from \"data-1/0500.bin\" to \"data-1/0699.bin\"\n"
        );
    }

    #[test]
    fn a_huge_data_file_keeps_both_ends() {
        let parent = tempfile::tempdir().unwrap();
        let dir = WorkDir::create(parent.path(), "case").unwrap();
        let path = dir.path().join("data.bin");
        let file = fs::File::create(&path).unwrap();
        file.set_len(1 << 32).unwrap();
        dir.keep().unwrap();
        let notice = format!("\n[{} bytes dropped]\n", (1 << 32) - 2 * FILE_PART);
        let kept = fs::read(path).unwrap();
        assert_eq!(kept.len(), 2 * FILE_PART as usize + notice.len());
        assert!(kept[FILE_PART as usize..].starts_with(notice.as_bytes()));
    }

    #[test]
    fn a_second_attempt_gets_a_folder_of_its_own() {
        let parent = tempfile::tempdir().unwrap();
        let create = || WorkDir::create(parent.path(), "a::b@0000:03:00.0").unwrap();
        assert!(create().path().ends_with("a.b@0000-03-00.0"));
        assert!(create().path().ends_with("a.b@0000-03-00.0+2"));
    }
}
