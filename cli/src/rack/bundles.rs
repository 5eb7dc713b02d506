//! Finds the program for a machine's architecture.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use flate2::read::GzDecoder;
use fs_err::{self as fs, File};

use super::messages::PROGRAM;

/// From a folder that `ci/dist` filled, or else this very program. `cache` takes what is unpacked.
pub fn program_for(arch: &str, bundles: Option<&Path>, cache: &Path) -> anyhow::Result<PathBuf> {
    let Some(bundles) = bundles else {
        ensure!(
            arch == std::env::consts::ARCH,
            "it is an {arch} machine; name the folder of the release's bundles with --bundles"
        );
        return Ok(std::env::current_exe()?);
    };
    let (name, sum) = listed(bundles)?
        .into_iter()
        .find(|(name, _)| name.ends_with(&format!("-{arch}.tar.gz")))
        .with_context(|| {
            format!(
                "{} has no bundle for {arch}; let ci/dist build it",
                bundles.display()
            )
        })?;
    let (bundle, program) = (bundles.join(name), cache.join(format!("{PROGRAM}-{sum}")));
    if program.exists() {
        return Ok(program);
    }

    ensure!(
        doca_hil_base::sha256(File::open(&bundle)?)? == sum,
        "{} does not match SHA256SUMS; copy the bundles again",
        bundle.display()
    );
    for entry in tar::Archive::new(GzDecoder::new(File::open(&bundle)?)).entries()? {
        let mut entry = entry?;
        if entry.path()?.ends_with(Path::new("bin").join(PROGRAM)) {
            let mut draft = tempfile::NamedTempFile::new_in(cache)?;
            io::copy(&mut entry, &mut draft)?;
            draft.persist(&program)?;
            return Ok(program);
        }
    }
    bail!(
        "{} holds no {PROGRAM}; let ci/dist build it again",
        bundle.display()
    )
}

/// The name and the checksum of each bundle.
pub fn listed(bundles: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let sums = fs::read_to_string(bundles.join("SHA256SUMS"))
        .context("--bundles takes a folder that ci/dist filled")?;
    let lines = sums.lines().filter_map(|line| line.split_once("  "));
    Ok(lines
        .map(|(sum, name)| (name.to_owned(), sum.to_owned()))
        .collect())
}
