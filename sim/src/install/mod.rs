//! Lays the simulator out as a DOCA install.

mod tree;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::config::{Config, ConfigError};
use tree::{Content, Entry};

const SHARED_LIBRARY: &str = "libdoca_hil_sim.so";
/// Lists what the simulator wrote, which is all that it may replace.
const MANIFEST: &str = ".doca-hil-sim";
/// A file is recognised by its length and a checksum of this much of it; the manifest is no longer.
const CHECKED_BYTES: u64 = 1 << 20;
const REAL_LIBRARY_DIRS: [&str; 3] = ["lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64"];

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(
        "{SHARED_LIBRARY} is not in {}, beside this program; in a clone, `cargo build --workspace` builds the two together",
        .0.display()
    )]
    NoLibrary(PathBuf),
    #[error(
        "{} is not the simulator's, or was changed since, so nothing was written; choose an empty folder",
        .0.display()
    )]
    Occupied(PathBuf),
    #[error(
        "pkg-config and the linker cannot use {0:?}; choose a UTF-8 path without `,`, `:`, `$` or a line break"
    )]
    UnusablePath(PathBuf),
    #[error("cannot write {}: {error}; choose a folder that you can write to", path.display())]
    Write { path: PathBuf, error: io::Error },
}

/// Writes headers, libraries, pkg-config files and version sources under `dir`.
///
/// The library remembers the release and the cards; it takes the rest from its environment.
pub fn install(dir: &Path, config: &Config) -> Result<(), InstallError> {
    let program = std::env::current_exe().unwrap_or_default();
    let library = find_library(program.parent().unwrap_or(&program))?;
    install_from(Content::CopyOf(library), dir, config)
}

/// As [`install`], for a program that holds the simulator's shared library, and so needs no file of it.
pub fn install_embedded(
    library: &'static [u8],
    dir: &Path,
    config: &Config,
) -> Result<(), InstallError> {
    match library {
        [] => install(dir, config),
        _ => install_from(Content::Program(library), dir, config),
    }
}

fn install_from(library: Content, dir: &Path, config: &Config) -> Result<(), InstallError> {
    config.validate()?;
    let prefix = std::path::absolute(dir).map_err(cannot_write(dir))?;
    if prefix
        .to_str()
        .is_none_or(|text| text.contains([',', ':', '$', '\n', '\r']))
    {
        return Err(InstallError::UnusablePath(prefix));
    }
    write_tree(&prefix, &tree::entries(&prefix, config, Some(&library))?)
}

/// Writes the same tree without the libraries, for a program that has the simulator linked in.
pub fn install_metadata(dir: &Path, config: &Config) -> Result<(), InstallError> {
    config.validate()?;
    let prefix = std::path::absolute(dir).map_err(cannot_write(dir))?;
    write_tree(&prefix, &tree::entries(&prefix, config, None)?)
}

/// Cargo renews the copy in `deps` with every build, and the one beside the program only with some.
fn find_library(program_dir: &Path) -> Result<PathBuf, InstallError> {
    let built = |dir: &str| {
        let path = program_dir.join(dir).join(SHARED_LIBRARY);
        Some((path.metadata().ok()?.modified().ok()?, path))
    };
    let found = built("").max(built("deps")).or_else(|| built("../lib"));
    found
        .map(|(_, path)| path)
        .ok_or_else(|| InstallError::NoLibrary(program_dir.to_owned()))
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> InstallError {
    move |error| InstallError::Write {
        path: path.to_owned(),
        error,
    }
}

fn write_tree(prefix: &Path, entries: &[Entry]) -> Result<(), InstallError> {
    let mut ours = check_nothing_is_in_the_way(prefix, entries)?;
    let mut written = BTreeSet::new();
    for (name, content) in entries {
        if let Some(content) = content {
            let print = fingerprint(content).map_err(cannot_write(&prefix.join(name)))?;
            written.insert(format!("{name} {print}"));
        }
    }
    // Old and new are both listed meanwhile, so that an interrupted install can be repeated.
    ours.extend(written.iter().cloned());
    write_manifest(prefix, &ours)?;
    for (name, content) in entries {
        let path = prefix.join(name);
        let done = match content {
            Some(content) => replace(&path, content),
            None if path.symlink_metadata().is_ok() => fs::remove_file(&path),
            None => Ok(()),
        };
        done.map_err(cannot_write(&path))?;
    }
    write_manifest(prefix, &written)
}

/// Returns the lines of the earlier install's manifest.
fn check_nothing_is_in_the_way(
    prefix: &Path,
    entries: &[Entry],
) -> Result<BTreeSet<String>, InstallError> {
    let manifest = head(&prefix.join(MANIFEST)).unwrap_or_default();
    let ours: BTreeSet<_> = String::from_utf8_lossy(&manifest)
        .lines()
        .map(str::to_owned)
        .collect();
    for (name, _) in entries {
        let path = prefix.join(name);
        let Ok(metadata) = path.symlink_metadata() else {
            continue;
        };
        let found = match fs::read_link(&path) {
            Ok(target) => Some(Content::Link(target.to_string_lossy().into_owned())),
            Err(_) => metadata.is_file().then(|| Content::CopyOf(path.clone())),
        };
        let print = found.and_then(|content| fingerprint(&content).ok());
        if !print.is_some_and(|print| ours.contains(&format!("{name} {print}"))) {
            return Err(InstallError::Occupied(path));
        }
    }
    let real = REAL_LIBRARY_DIRS.map(|dir| prefix.join(dir).join("libdoca_common.so.2"));
    match real
        .into_iter()
        .find(|path| path.symlink_metadata().is_ok())
    {
        Some(path) => Err(InstallError::Occupied(path)),
        None => Ok(ours),
    }
}

fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(CHECKED_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn fingerprint(content: &Content) -> io::Result<String> {
    let mut checksum = flate2::Crc::new();
    let length = match content {
        Content::Link(target) => return Ok(format!("-> {target}")),
        Content::Text(text) | Content::Script(text) => {
            checksum.update(text.as_bytes());
            text.len() as u64
        }
        Content::Program(bytes) => {
            checksum.update(&bytes[..bytes.len().min(CHECKED_BYTES as usize)]);
            bytes.len() as u64
        }
        Content::CopyOf(path) => {
            checksum.update(&head(path)?);
            path.metadata()?.len()
        }
    };
    Ok(format!("{length} {:08x}", checksum.sum()))
}

fn write_manifest(prefix: &Path, lines: &BTreeSet<String>) -> Result<(), InstallError> {
    let text = lines.iter().map(|line| format!("{line}\n")).collect();
    replace(&prefix.join(MANIFEST), &Content::Text(text)).map_err(cannot_write(prefix))
}

/// By renaming, so that a program that has the old library mapped keeps running.
fn replace(path: &Path, content: &Content) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let draft = path.with_file_name(format!("{MANIFEST}.{}", std::process::id()));
    let create = |mode| {
        let file = File::create_new(&draft)?;
        file.set_permissions(fs::Permissions::from_mode(mode))
            .map(|()| file)
    };
    let drafted = match content {
        Content::Text(text) => create(0o644).and_then(|mut file| file.write_all(text.as_bytes())),
        Content::Script(text) => create(0o755).and_then(|mut file| file.write_all(text.as_bytes())),
        Content::Program(bytes) => create(0o755).and_then(|mut file| file.write_all(bytes)),
        Content::Link(target) => symlink(target, &draft),
        Content::CopyOf(source) => create(0o755)
            .and_then(|mut file| io::copy(&mut File::open(source)?, &mut file).map(drop)),
    };
    drafted
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use rstest::rstest;

    use super::*;

    fn put(path: &Path) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "theirs").unwrap();
    }

    #[test]
    fn a_later_install_replaces_an_earlier_one_and_leaves_other_files() {
        let dir = tempfile::tempdir().unwrap();
        put(&dir.path().join("lib/notes"));
        install_metadata(dir.path(), &Config::default()).unwrap();
        install_metadata(
            dir.path(),
            &Config {
                release: Some("3.0".into()),
                ..Config::default()
            },
        )
        .unwrap();
        assert_eq!(
            fs::read(dir.path().join("applications/VERSION")).unwrap(),
            b"3.0.0058\n"
        );
        assert!(!dir.path().join("include/doca_telemetry_phy.h").exists());
        assert!(dir.path().join("lib/notes").exists());
    }

    #[rstest]
    fn what_is_not_ours_is_never_replaced(
        #[values(
            "include/doca_dev.h",
            "lib/libdoca_common.so.2",
            "lib64/libdoca_common.so.2"
        )]
        name: &str,
        #[values(false, true)] over_an_install: bool,
    ) {
        let dir = tempfile::tempdir().unwrap();
        if over_an_install {
            install_metadata(dir.path(), &Config::default()).unwrap();
        }
        let path = dir.path().join(name);
        put(&path);
        let error = install_metadata(dir.path(), &Config::default()).unwrap_err();
        assert!(matches!(error, InstallError::Occupied(found) if found == path));
        assert_eq!(fs::read(path).unwrap(), b"theirs");
        assert_eq!(dir.path().join("tools").exists(), over_an_install);
    }

    #[test]
    fn the_newest_build_of_the_library_is_taken() {
        let dir = tempfile::tempdir().unwrap();
        let bin = dir.path().join("bin");
        fs::create_dir(&bin).unwrap();
        assert!(
            find_library(&bin)
                .unwrap_err()
                .to_string()
                .contains("cargo build --workspace")
        );
        for folder in ["../lib", "", "deps"] {
            let path = bin.join(folder).join(SHARED_LIBRARY);
            put(&path);
            assert_eq!(find_library(&bin).unwrap(), path);
            File::open(path)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
    }
}
