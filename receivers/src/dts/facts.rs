//! What can be told of a running DTS without publishing to it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::SHARED_MEMORY;
use super::resident::{MANIFEST, collectors, text_of};
use crate::{Error, ErrorKind, Result};

/// The stand-in has no mounts and no image, so it leaves this beside its socket.
pub(super) const STAND_IN_FACTS: &str = "doca_hil_sim_dts.json";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Facts {
    pub memory: Memory,
    pub image: Option<String>,
}

/// What DTS has as `/dev/shm`.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Memory {
    /// Its process cannot be seen from here.
    #[default]
    Unknown,
    Ours,
    /// This folder inside ours.
    Within(PathBuf),
    Apart,
}

impl Facts {
    /// Of NVIDIA's service, on the machine whose file system is at `root`.
    pub fn of_service(root: &Path) -> Self {
        let manifest = text_of(&root.join(MANIFEST));
        let mut images = manifest
            .lines()
            .filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("image:"))
            .filter_map(|rest| rest.split_whitespace().next());
        let ours = shared_memory_mount(&root.join("proc/self"));
        let memories = collectors(root).filter_map(|process| {
            let ((device, theirs), (our_device, ours)) =
                (shared_memory_mount(&process)?, ours.as_ref()?);
            Some(match device == *our_device {
                true => Memory::at(&theirs, ours),
                false => Memory::Apart,
            })
        });
        Self {
            // Other products run a collector too, so one that shares our memory is enough.
            memory: memories
                .max_by_key(|it| *it == Memory::Ours)
                .unwrap_or_default(),
            image: images
                .find(|image| image.contains("doca_telemetry:"))
                .map(|image| image.trim_matches(['"', '\'']).into()),
        }
    }

    /// `ours` is the folder that the simulated library has for `/dev/shm`.
    pub fn of_stand_in(sockets: &Path, ours: &Path) -> Self {
        #[derive(Deserialize)]
        struct Written {
            shared_memory: PathBuf,
            image: String,
        }
        let written = serde_json::from_str::<Written>(&text_of(&sockets.join(STAND_IN_FACTS)));
        let ours = fs::canonicalize(ours).unwrap_or_else(|_| ours.into());
        written.map_or_else(
            |_| Self::default(),
            |written| Self {
                memory: Memory::at(&written.shared_memory, &ours),
                image: Some(written.image),
            },
        )
    }
}

impl Memory {
    fn at(theirs: &Path, ours: &Path) -> Self {
        match theirs.strip_prefix(ours) {
            Ok(rest) if rest.as_os_str().is_empty() => Self::Ours,
            Ok(rest) => Self::Within(Path::new(SHARED_MEMORY).join(rest)),
            Err(_) => Self::Apart,
        }
    }

    /// The client makes its `clx_ipc_*` files in its own `/dev/shm`, and DTS must find them in its.
    pub fn check(&self) -> Result<()> {
        let share = format!(
            "give DTS this {SHARED_MEMORY}: on a BlueField, set `hostIPC: true` in /{MANIFEST} and remove the volume mount at {SHARED_MEMORY}; with Docker, run DTS (and doca-hil, if it is in a container) with --ipc=host"
        );
        let (cause, remedy) = match self {
            Self::Unknown | Self::Ours => return Ok(()),
            Self::Apart => ("another one".into(), share),
            Self::Within(folder) => (
                format!("our {}", folder.display()),
                format!(
                    "leave DTS as it is and run as root under `unshare --mount sh -c 'mount --bind {} {SHARED_MEMORY} && exec doca-hil run ...'`, or {share}",
                    folder.display()
                ),
            ),
        };
        Err(Error::new(
            ErrorKind::ControlLost,
            format!(
                "DTS's {SHARED_MEMORY} is not ours but {cause}, so it cannot see the library's shared memory"
            ),
            remedy,
        ))
    }
}

/// The device and the folder of it that a process has at `/dev/shm`. Any user may read this file.
fn shared_memory_mount(process: &Path) -> Option<(String, PathBuf)> {
    let mounts = text_of(&process.join("mountinfo"));
    // A later mount hides an earlier one.
    mounts
        .lines()
        .rev()
        .find_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            [_, _, device, folder, SHARED_MEMORY, ..] => Some((device.into(), folder.into())),
            _ => None,
        })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::super::resident::tests::put;
    use super::*;

    const HOST: &str = "25 1 0:5 / /dev rw - devtmpfs udev rw\n31 25 0:26 / /dev/shm rw shared:4 - tmpfs tmpfs rw\n";
    const POD: &str = "90 80 0:77 / /dev/shm rw - tmpfs shm rw\n";
    const FOLDER: &str = "91 90 0:26 /telemetry /dev/shm rw - tmpfs tmpfs rw\n";

    #[rstest]
    #[case::host_ipc(&[HOST], &[HOST], Memory::Ours)]
    #[case::pod(&[HOST], &[POD], Memory::Apart)]
    #[case::pod_with_a_host_folder(&[HOST], &[POD, FOLDER], Memory::Within("/dev/shm/telemetry".into()))]
    #[case::we_mount_that_folder_too(&[HOST, FOLDER], &[POD, FOLDER], Memory::Ours)]
    #[case::we_are_in_a_container(&[POD], &[HOST], Memory::Apart)]
    #[case::hidden(&[HOST], &[], Memory::Unknown)]
    fn the_mounts_say_whose_memory_dts_has(
        #[case] ours: &[&str],
        #[case] theirs: &[&str],
        #[case] memory: Memory,
    ) {
        let root = tempfile::tempdir().unwrap();
        put(root.path(), "proc/self/mountinfo", &ours.concat());
        put(root.path(), "proc/41/comm", "clx\n");
        put(root.path(), "proc/41/mountinfo", &theirs.concat());
        put(root.path(), "proc/42/comm", "sh\n");
        put(root.path(), "proc/42/mountinfo", HOST);
        assert_eq!(Facts::of_service(root.path()).memory, memory);
    }

    #[test]
    fn the_manifest_names_the_image() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(Facts::of_service(root.path()).image, None);
        let image = "nvcr.io/nvidia/doca/doca_telemetry:1.26.5-doca3.5.0";
        let manifest = format!("  # image: doca_telemetry:0\n  - image: \"{image}\" # pinned\n");
        put(root.path(), MANIFEST, &manifest);
        assert_eq!(Facts::of_service(root.path()).image.unwrap(), image);
    }
}
