//! The machine itself: fwctl, disk and socket buffers.

use fs_err as fs;
use std::path::{Path, PathBuf};

use doca_hil_receivers::UDP_BUFFER;
use rustix::fs::{Access, access, statvfs};

use super::Checks;
use crate::lab::sysfs_text;

/// Below this, a run is likely to end on a full disk.
const LEAST_FREE_MIB: u64 = 256;
const AMPLE_FREE_MIB: u64 = 2048;

/// A file tree that tests can fake.
pub(super) struct Machine<'a> {
    pub root: &'a Path,
}

impl<'a> Machine<'a> {
    pub fn at(root: &'a Path) -> Self {
        Self { root }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    pub fn text(&self, file: &str) -> Option<String> {
        sysfs_text(self.path(file))
    }

    pub fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<_> = entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    }

    /// For when the library cannot be asked. Its answer would be the better one.
    pub fn fwctl(&self, checks: &mut Checks) {
        let nodes = self.entries("sys/class/fwctl");
        if nodes.is_empty() {
            let remedy =
                "run `modprobe mlx5_fwctl`; if there is no such module, reinstall DOCA-Host";
            checks.problem("fwctl", "/sys/class/fwctl lists no device", remedy);
        }
        for node in nodes.iter().map(|name| format!("/dev/fwctl/{name}")) {
            if !self.path(&node).exists() {
                checks.problem(
                    "fwctl",
                    format!("{node} is absent"),
                    "in a container, pass it in with --device",
                );
            } else if access(self.path(&node), Access::READ_OK | Access::WRITE_OK).is_err() {
                let remedy = "give this user read and write access to /dev/fwctl/*, or run as root";
                checks.problem(
                    "privilege",
                    format!("this user may not open {node}"),
                    remedy,
                );
            } else {
                checks.ok("fwctl", format!("this user may open {node}"));
            }
        }
    }

    pub fn socket_buffers(&self, checks: &mut Checks) {
        let remedy = format!("run `sysctl -w net.core.rmem_max={UDP_BUFFER}`");
        match self
            .text("proc/sys/net/core/rmem_max")
            .and_then(|text| text.parse::<usize>().ok())
        {
            Some(bytes) if bytes >= UDP_BUFFER => {
                checks.ok("sockets", format!("net.core.rmem_max is {bytes}"))
            }
            Some(bytes) => {
                let message = format!(
                    "net.core.rmem_max is {bytes}, so a NetFlow burst may be dropped, and its case inconclusive"
                );
                checks.advice("sockets", message, remedy);
            }
            None => checks.advice(
                "sockets",
                "net.core.rmem_max cannot be read here",
                format!("on the host, {remedy}"),
            ),
        }
    }
}

/// The path itself, or the folder in which it would be made.
pub(super) fn nearest_existing(path: &Path) -> &Path {
    path.ancestors()
        .find(|ancestor| ancestor.exists())
        .unwrap_or(Path::new("."))
}

pub(super) fn disk(checks: &mut Checks, folder: &Path) {
    const REMEDY: &str = "free some space, or choose another folder with --out or TMPDIR";
    let (existing, shown) = (nearest_existing(folder), folder.display());
    let is_writable =
        existing.is_dir() && access(existing, Access::WRITE_OK | Access::EXEC_OK).is_ok();
    let Some(usage) = statvfs(existing).ok().filter(|_| is_writable) else {
        return checks.problem(
            "disk",
            format!("this user cannot write to {shown}"),
            "choose another folder with --out or TMPDIR",
        );
    };
    let free = usage.f_bavail.saturating_mul(usage.f_frsize) >> 20;
    let message = format!("{shown} has {free} MiB free");
    match free {
        ..LEAST_FREE_MIB => checks.problem("disk", message, REMEDY),
        LEAST_FREE_MIB..AMPLE_FREE_MIB => checks.advice("disk", message, REMEDY),
        _ => checks.ok("disk", message),
    }
}

#[cfg(test)]
pub(super) fn fake(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

#[cfg(test)]
mod tests {
    use super::super::Level;
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(&[], Level::Problem)]
    #[case(&[("sys/class/fwctl/fwctl0", "")], Level::Problem)]
    #[case(&[("sys/class/fwctl/fwctl0", ""), ("dev/fwctl/fwctl0", "")], Level::Ok)]
    fn fwctl_needs_its_class_and_its_nodes(#[case] files: &[(&str, &str)], #[case] level: Level) {
        let mut checks = Checks::default();
        Machine::at(fake(files).path()).fwctl(&mut checks);
        assert_eq!(checks.levels(), [("fwctl", level)]);
    }

    #[rstest]
    #[case("212992\n", Level::Advice)]
    #[case("16777216\n", Level::Ok)]
    fn a_small_socket_buffer_is_only_advice(#[case] bytes: &str, #[case] level: Level) {
        let mut checks = Checks::default();
        Machine::at(fake(&[("proc/sys/net/core/rmem_max", bytes)]).path())
            .socket_buffers(&mut checks);
        assert_eq!(checks.levels(), [("sockets", level)]);
    }
}
