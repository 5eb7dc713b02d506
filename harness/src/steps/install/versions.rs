//! The places where an install states its version.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, io};

use doca_hil_base::version;
use doca_hil_ffi::{Install, Library, Release};

use super::doca_env;
use super::program::{module_file, pkg_config};
use crate::lab::tool;
use crate::{Dut, Outcome};

const USUAL_PREFIX: &str = "/opt/mellanox/doca";
const IMAGE_FILE: &str = "/etc/mlnx-release";
/// What stands before DOCA's version in the name of a BlueField image, which holds other versions too.
const IMAGE_LABELS: [&str; 2] = ["bf-bundle-", "DOCA_"];

const VERSION_FILE: &str = "applications/VERSION";
const CAPS: &str = "doca_caps";
const IMAGE: &str = "BlueField image";

/// What one source says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Version(String),
    /// Its package is not installed.
    Absent,
    /// It is there and gave no version, for this reason.
    Unreadable(String),
}

/// How the sources were read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Way {
    DocaEnv,
    DocaEnvAbsent,
    DocaEnvUnusable(String),
}

pub struct Survey {
    pub way: Way,
    /// Every source but the loaded library, by name.
    pub readings: BTreeMap<String, Reading>,
}

/// Each source's version, for the record of a run.
pub fn version_sources(
    install: &Install,
    runtime: Option<&str>,
    simulated: bool,
) -> BTreeMap<String, Option<String>> {
    let readings = Survey::of(install, simulated).readings.into_iter();
    readings
        .map(|(source, reading)| (source, reading.version().map(str::to_owned)))
        .chain([("loaded library".to_owned(), runtime.map(str::to_owned))])
        .collect()
}

impl Dut {
    /// Reads the version sources, and records the way that was taken and what each one said.
    pub fn survey_versions(&self) -> Outcome<Survey> {
        let survey = Survey::of(self.install(), self.doca()?.simulator().is_some());
        self.observe("read", &survey.way);
        if let Way::DocaEnvUnusable(reason) = &survey.way {
            self.note(format!("doca-env could not be used: {reason}"));
        }
        for (source, reading) in &survey.readings {
            self.note(format!("{source}: {reading}"));
        }
        Ok(survey)
    }
}

impl Survey {
    fn of(install: &Install, simulated: bool) -> Self {
        let sources = Sources { install, simulated };
        let (way, reported) = match sources
            .run("doca-env", "--json")
            .map(|output| doca_env::parse(&output?))
        {
            Some(Ok(versions)) => (Way::DocaEnv, Some(versions)),
            Some(Err(error)) => (Way::DocaEnvUnusable(error.to_string()), None),
            None => (Way::DocaEnvAbsent, None),
        };
        let [common, version_file, caps, image] = match reported {
            Some(versions) => [
                Reading::of(versions.pkg_config.map(Ok), first_version),
                Reading::of(versions.applications_version.map(Ok), first_version),
                Reading::of(versions.doca_caps.map(Ok), runtime_version),
                Reading::of(versions.bfb.map(Ok), image_version),
            ],
            None => [
                sources.module(Library::Common),
                Reading::of(sources.file(VERSION_FILE), first_version),
                Reading::of(sources.run(CAPS, "--version"), runtime_version),
                sources.image(),
            ],
        };
        let module_name = |library: Library| format!("{}.pc", library.pkg_config_module());
        let readings = [
            (module_name(Library::Common), common),
            (
                module_name(Library::Telemetry),
                sources.module(Library::Telemetry),
            ),
            (
                module_name(Library::Exporter),
                sources.module(Library::Exporter),
            ),
            ("doca_version.h".to_owned(), sources.header()),
            (VERSION_FILE.to_owned(), version_file),
            (CAPS.to_owned(), caps),
            (IMAGE.to_owned(), image),
        ];
        Self {
            way,
            readings: readings.into(),
        }
    }
}

struct Sources<'a> {
    install: &'a Install,
    simulated: bool,
}

impl Sources<'_> {
    fn in_install(&self, relative: impl AsRef<Path>) -> Option<PathBuf> {
        Some(self.install.prefix.as_ref()?.join(relative)).filter(|path| path.exists())
    }

    /// The machine's own tools and image say nothing of a simulator, or of a second install beside its own.
    fn is_the_machines_own(&self) -> bool {
        let is_usual = self.install.prefix == Path::new(USUAL_PREFIX).canonicalize().ok();
        !self.simulated
            && (is_usual
                || Install::discover().is_ok_and(|own| own.lib_dir == self.install.lib_dir))
    }

    fn file(&self, relative: &str) -> Option<io::Result<String>> {
        Some(tool::read(&self.in_install(relative)?))
    }

    fn run(&self, name: &str, argument: &str) -> Option<io::Result<String>> {
        let in_install = ["tools", "bin"]
            .iter()
            .find_map(|folder| self.in_install(Path::new(folder).join(name)));
        let program =
            in_install.or_else(|| tool::on_path(name).filter(|_| self.is_the_machines_own()))?;
        Some(tool::output_of(Command::new(program).arg(argument)))
    }

    fn module(&self, library: Library) -> Reading {
        let Some(file) = module_file(self.install, library) else {
            return Reading::Absent;
        };
        match pkg_config(self.install, library, &["--modversion"]) {
            Ok(version) => Reading::of(Some(Ok(version)), first_version),
            // pkg-config is absent, or misses a module that this one requires.
            Err(_) => Reading::of(Some(tool::read(&file)), |text| {
                version_on_line(text, "Version:")
            }),
        }
    }

    fn header(&self) -> Reading {
        let file = self
            .install
            .include_dir
            .as_ref()
            .map(|folder| folder.join("doca_version.h"));
        let text = file
            .filter(|file| file.exists())
            .map(|file| tool::read(&file));
        Reading::of(text, |text| {
            version_on_line(text, "define DOCA_VERSION_STRING")
        })
    }

    fn image(&self) -> Reading {
        if !Path::new(IMAGE_FILE).exists() || !self.is_the_machines_own() {
            return Reading::Absent;
        }
        let from_file = Reading::of(Some(tool::read(Path::new(IMAGE_FILE))), image_version);
        match tool::on_path("bfver") {
            Some(bfver) if from_file.version().is_none() => Reading::of(
                Some(tool::output_of(&mut Command::new(bfver))),
                image_version,
            ),
            _ => from_file,
        }
    }
}

impl Reading {
    fn of(text: Option<io::Result<String>>, find: impl Fn(&str) -> Option<&str>) -> Self {
        match text {
            None => Self::Absent,
            Some(Err(error)) => Self::Unreadable(error.to_string()),
            Some(Ok(text)) => match find(&text) {
                Some(version) => Self::Version(version.to_owned()),
                None => Self::Unreadable(format!(
                    "no DOCA version is recognised in {:?}",
                    format!("{:.200}", text.trim())
                )),
            },
        }
    }

    pub fn version(&self) -> Option<&str> {
        match self {
            Self::Version(version) => Some(version),
            Self::Absent | Self::Unreadable(_) => None,
        }
    }

    pub fn release(&self) -> Option<Release> {
        Release::parse(self.version()?)
    }
}

/// The first run of three dotted numbers.
fn first_version(text: &str) -> Option<&str> {
    let is_triple = |it: &&str| version::numbers(it).is_some_and(|numbers| numbers.len() == 3);
    version::all_in(text).find(is_triple)
}

fn version_on_line<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines()
        .find_map(|line| first_version(line.split_once(label)?.1))
}

/// DOCA's programs print one version, or the one they were built with and then the one they run with.
pub(crate) fn runtime_version(text: &str) -> Option<&str> {
    version_on_line(text, "Runtime")
        .or_else(|| version_on_line(text, "Version"))
        .or_else(|| first_version(text))
}

/// No source gives the form of an image's name, so a version counts only if it is labelled or stands alone.
pub(crate) fn image_version(text: &str) -> Option<&str> {
    let after_label = |label: &&str| {
        let (_, rest) = text.split_once(label)?;
        first_version(rest).filter(|version| rest.starts_with(version))
    };
    IMAGE_LABELS
        .iter()
        .find_map(after_label)
        .or_else(|| first_version(text).filter(|version| *version == text.trim()))
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => f.write_str(version),
            Self::Absent => f.write_str("absent"),
            Self::Unreadable(reason) => write!(f, "unreadable ({reason})"),
        }
    }
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DocaEnv => "through doca-env --json",
            Self::DocaEnvAbsent => "one by one, as doca-env is absent",
            Self::DocaEnvUnusable(_) => "one by one, as doca-env is unusable",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("DOCA Version: 3.2.1025\n", Some("3.2.1025"))]
    #[case(
        "DOCA SDK     Version (Compilation): 3.0.0058\nDOCA Runtime Version (Runtime): 3.1.0105",
        Some("3.1.0105")
    )]
    #[case(
        "[12:00:01] firmware 32.43.1014\nDOCA Version: 3.4.0012",
        Some("3.4.0012")
    )]
    #[case("listening on 10.0.0.1", None)]
    fn finds_the_version_that_a_tool_runs_with(
        #[case] output: &str,
        #[case] version: Option<&str>,
    ) {
        assert_eq!(runtime_version(output), version);
    }

    #[rstest]
    #[case("bf-bundle-2.9.1-40_24.11_ubuntu-22.04_prod\n", Some("2.9.1"))]
    #[case("BSP_4.5.0_DOCA_2.5.0_Ubuntu_22.04", Some("2.5.0"))]
    #[case("3.2.1\n", Some("3.2.1"))]
    #[case("DOCA_custom_BSP_4.5.0", None)]
    #[case("BSP 4.9.1", None)]
    fn takes_no_other_version_of_an_image_for_docas(
        #[case] name: &str,
        #[case] version: Option<&str>,
    ) {
        assert_eq!(image_version(name), version);
    }
}
