//! Builds the samples that come with DOCA, and runs the harmless ones under `check`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use doca_hil_ffi::{DocaError, Install, Library, c_compiler};
use doca_hil_reports::{PassingSample, Standing};
use fs_err as fs;

use super::fate::Fate;
use super::{Check, Judged, Scene, Watched, judge, watch};
use crate::lab::{Cause, tool, worker};
use crate::steps::install::program::pkg_config_of;
use crate::{Dut, Lab, Layer, Outcome, Stop, expect_that};

/// The longest sample waits 5 s.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// For a receiver to start, and for the program to be ended.
const ALLOWANCE: Duration = Duration::from_secs(180);

/// The reader samples that only read, by the end of their names, with their arguments. The others
/// take the card's diagnostics, or arm its counters.
const HARMLESS_READERS: [(&str, &[&str]); 3] = [
    ("_pcc", &[]),
    ("_pci", &[]),
    ("_phy", &["--get-operation-info", "--get-counter-ber-info"]),
];

/// One folder under the install's `samples`.
#[derive(Clone, Debug)]
pub struct Sample {
    folder: PathBuf,
    library: Library,
}

/// The samples of these libraries, or the reason why there are none.
pub fn installed(lab: &Lab, libraries: &[Library]) -> Result<Vec<Sample>, String> {
    let prefix = lab
        .setup
        .options
        .target
        .install
        .prefix
        .clone()
        .unwrap_or_default();
    let mut samples = Vec::new();
    for &library in libraries {
        let parent = prefix
            .join("samples")
            .join(library.stem().trim_start_matches("lib"));
        let found = entries(&parent)
            .into_iter()
            .map(|folder| Sample { folder, library });
        samples.extend(found.filter(|it| prefix.is_absolute() && !it.own_sources().is_empty()));
    }
    match samples.is_empty() {
        true => Err("DOCA's samples are not installed".into()),
        false => Ok(samples),
    }
}

fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
        .collect()
}

/// Judges each sample, so that one that fails hides no other. The gravest result stands.
pub fn expect_each(
    dut: &Dut,
    libraries: &[Library],
    judge: impl Fn(&Sample) -> Outcome,
) -> Outcome {
    let samples = installed(&dut.lab(), libraries).map_err(Stop::untested)?;
    let mut outcomes = Vec::new();
    for sample in samples {
        let outcome =
            judge(&sample).map_err(|stop| stop.during(format!("the sample {}", sample.name())));
        outcome
            .as_ref()
            .err()
            .inspect(|stop| dut.note(&stop.finding.message));
        outcomes.push(outcome);
    }
    let gravity = |outcome: &Outcome| match outcome {
        Err(stop) if stop.blames_product() => 0,
        Err(stop) if !stop.finds_nothing_to_check() => 1,
        Ok(()) => 2,
        Err(_) => 3,
    };
    outcomes.into_iter().min_by_key(gravity).unwrap_or(Ok(()))
}

impl Sample {
    pub fn name(&self) -> String {
        self.folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    fn own_sources(&self) -> Vec<PathBuf> {
        entries(&self.folder)
            .into_iter()
            .filter(|it| it.extension().is_some_and(|it| it == "c"))
            .collect()
    }

    /// Compiles it with the sources and the modules that its `meson.build` names.
    pub fn expect_to_build(&self, dut: &Dut) -> Outcome<PathBuf> {
        dut.extend_deadline(tool::DEADLINE);
        let recipe = ["meson.build.public", "meson.build"]
            .iter()
            .find_map(|it| tool::read(&self.folder.join(it)).ok());
        let recipe = recipe.unwrap_or_default();
        let quoted_after = |start: &'static str| {
            recipe
                .split(start)
                .skip(1)
                .filter_map(|rest| Some(rest.split_once('\'')?.0))
        };
        let shared = quoted_after("'../")
            .filter(|it| it.ends_with(".c"))
            .map(|it| self.folder.join("..").join(it));
        let modules = quoted_after("dependency('").chain([self.library.pkg_config_module()]);

        let program = dut.scratch("built")?.join(self.name());
        let mut compiler = c_compiler();
        compiler
            .args(["-g", "-w", "-DDOCA_ALLOW_EXPERIMENTAL_API", "-o"])
            .arg(&program);
        for folder in ["../..", "../../..", "../../../applications/common"] {
            compiler.arg("-I").arg(self.folder.join(folder));
        }
        compiler.args(self.own_sources()).args(shared);
        for module in BTreeSet::from_iter(modules) {
            compiler.args(flags_of(dut.install(), module)?);
        }
        let error = tool::output_of(&mut compiler).err();
        expect_that(error.is_none(), || match error {
            Some(error) if error.kind() != io::ErrorKind::TimedOut => Stop::broken(format!(
                "it does not build: {error}"
            ))
            .at(Layer::Install)
            .next_step(
                "build it with meson, as its README says; if that fails too, reinstall the samples",
            ),
            _ => Stop::inconclusive("the compiler did not end in time"),
        })?;
        Ok(program)
    }

    /// It runs with every destination redirected, and is ended before any call that would change the card.
    pub fn expect_to_pass_check(&self, dut: &Dut) -> Outcome {
        let (name, mut command) = (self.name(), vec![OsString::from("env")]);
        let arguments = match self.library {
            Library::Exporter => {
                command.extend(variables_for(&name).iter().map(OsString::from));
                Vec::new()
            }
            _ => {
                let harmless = HARMLESS_READERS.iter().find(|(end, _)| name.ends_with(end));
                let (_, own) = harmless.ok_or_else(|| {
                    Stop::untested("it is not run, since it may arm or take something on the card")
                })?;
                ["--pci-addr", &dut.port()?.to_string()]
                    .iter()
                    .chain(*own)
                    .map(OsString::from)
                    .collect()
            }
        };
        // That is another case's finding.
        let program = self
            .expect_to_build(dut)
            .map_err(|stop| Stop::untested(stop.finding.message))?;
        command.push(program.into());
        command.extend(arguments);

        dut.extend_deadline(ALLOWANCE + 2 * dut.delivery_deadline());
        let check = Check {
            command,
            time_limit: Some(TIME_LIMIT),
            redirects: true,
            ..Check::default()
        };
        let folder = dut.scratch(&name)?;
        let output = fs::File::create(folder.join("output.log"))?.into_file();
        let scene = Scene {
            check: &check,
            setup: &dut.setup,
            setup_file: &dut.setup_file,
            folder: &folder,
            unattended: Some(&output),
            say: &|_| {},
        };
        let watched = watch(&scene)?;
        fs::write(folder.join("trace.txt"), watched.calls.trace().join("\n"))?;
        worker::count_check();
        conclusion(&watched, judge(&scene, &watched))?;
        dut.note(format!("the sample {name} passes"));
        dut.note(passing(name, &watched).note());
        Ok(())
    }
}

fn flags_of(install: &Install, module: &str) -> Outcome<Vec<String>> {
    let flags = pkg_config_of(install, module, &["--cflags", "--libs"])
        .ok()
        .and_then(|it| shlex::split(&it));
    flags.ok_or_else(|| {
        Stop::untested(format!(
            "it needs the development package of {module}, which pkg-config does not find"
        ))
    })
}

/// What NVIDIA's own scripts set. The addresses are redirected.
fn variables_for(name: &str) -> &'static [&'static str] {
    match name.contains("logs") {
        true => &[
            "CLX_OPEN_TELEMETRY_RECEIVER=http://127.0.0.1:4318/v1/logs",
            "CLX_OPEN_TELEMETRY_FAST_SERIALIZER=true",
        ],
        false => &["ENABLE_PROMETHEUS=1"],
    }
}

/// A sample fails only for what is required of any program, and not for what the card or the lab lacks.
fn conclusion(watched: &Watched, judged: Vec<Judged>) -> Outcome {
    let required = judged
        .into_iter()
        .filter(|it| it.rule.standing == Standing::Required);
    let mut stops = Vec::from_iter(required.filter_map(|it| it.outcome.err()));
    if let Some(place) = watched.calls.refused {
        return Err(Stop::untested(format!(
            "it was ended before {}, which would have changed the card",
            place.function()
        )));
    }
    if watched.calls.loaded.is_empty() && watched.ending.signal().is_none() {
        return Err(Stop::inconclusive(
            "it ended before its first telemetry call; see its output.log",
        ));
    }
    if let Some(obstacle) = stops.iter().find(|it| it.cause == Cause::Blocked) {
        return Err(obstacle.clone());
    }
    let lacks = [
        DocaError::NOT_SUPPORTED,
        DocaError::NOT_CONNECTED,
        DocaError::NOT_FOUND,
    ];
    let is_an_answer = |(function, code): &&(&str, DocaError)| {
        lacks.contains(code) || (function.contains("_pcc_get_") && *code == DocaError::BAD_STATE)
    };
    if let Some((function, code)) = watched.calls.returned.iter().find(is_an_answer)
        && watched.ending.signal().is_none()
        && stops.iter().any(|it| it.cause != Cause::Untested)
    {
        return Err(Stop::untested(format!(
            "{function} returned {code}, so this card lacks what it reads"
        )));
    }
    // The program's own exit status comes first among the rules, and says least.
    stops.sort_by_key(|it| {
        (
            it.cause != Cause::Broken,
            it.finding.message.starts_with("the program itself"),
        )
    });
    match stops.into_iter().find(|it| it.cause != Cause::Untested) {
        Some(stop) if stop.cause == Cause::Broken => {
            let mut failure = Stop::malfunction(&stop.finding.message)
                .at(stop.finding.layer.unwrap_or(Layer::Install));
            failure.finding.call = stop.finding.call;
            Err(failure.next_step("file a ticket, since the vendor's own program shows it; `doca-hil bundle` packs its output and its calls"))
        }
        Some(stop) => Err(stop),
        None => Ok(()),
    }
}

fn passing(name: String, watched: &Watched) -> PassingSample {
    let whole = watched
        .receptions
        .iter()
        .filter(|it| matches!(it.fate, Fate::Whole(_)));
    let succeeded = watched.calls.returned.iter().filter(|it| it.1.has_output());
    let mut sample = PassingSample::default();
    sample.name = name;
    sample.suites = whole
        .filter_map(|it| Some(it.destination.as_ref()?.0.suite().into()))
        .collect();
    sample.functions = succeeded.map(|it| it.0.into()).collect();
    sample
}
