//! Asking the C compiler what the installed headers declare.
//!
//! The probe is compiled and never run. It names no field, so it builds whatever a release has removed.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use super::{LayoutError, Layouts, Origin, dwarf};
use crate::{FUNCTIONS, HEADERS, Install, tool};

/// The probe has a variable of this prefix for each function, which points to its type.
pub(super) const PROTOTYPE_PREFIX: &str = "hil_prototype_";
const VERSION_VARIABLE: &str = "hil_probe_version";
const DIAGNOSTIC_LINES: usize = 8;

/// The compiler that `CC` names, with any arguments there, or else `cc`.
pub fn c_compiler() -> Command {
    let words = env::var("CC")
        .ok()
        .and_then(|text| shlex::split(&text))
        .unwrap_or_default();
    let mut command = Command::new(words.first().map_or("cc", String::as_str));
    command.args(words.iter().skip(1)).stdin(Stdio::null());
    command
}

impl Layouts {
    /// Needs a C compiler.
    pub fn from_headers(install: &Install) -> Result<Self, LayoutError> {
        Self::from_include_dir(
            install
                .include_dir
                .as_deref()
                .ok_or(LayoutError::NoHeaders)?,
        )
    }

    pub fn from_include_dir(folder: &Path) -> Result<Self, LayoutError> {
        let scratch = tempfile::tempdir().map_err(|error| failure(folder, error))?;
        let probe = Probe {
            folder,
            scratch: scratch.path(),
        };

        let mut source: String = HEADERS
            .iter()
            .filter(|(name, _)| {
                name.starts_with("doca_") && *name != "doca_argp.h" && folder.join(name).exists()
            })
            .map(|(name, _)| format!("#include <{name}>\n"))
            .collect();
        let expanded = probe.compile(
            &format!("{source}{VERSION_VARIABLE} DOCA_VERSION_STRING\n"),
            &["-E", "-P"],
        )?;
        let expanded = String::from_utf8_lossy(&expanded);
        let version = stated_version(&expanded)
            .ok_or_else(|| failure(folder, "they do not define DOCA_VERSION_STRING"))?;

        let words: BTreeSet<&str> = expanded
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .collect();
        for name in FUNCTIONS
            .iter()
            .map(|function| function.name)
            .filter(|name| words.contains(name))
        {
            source += &format!("__typeof__({name}) *{PROTOTYPE_PREFIX}{name};\n");
        }
        // Linking resolves the relocations in the debug information.
        let flags = [
            "-g",
            "-gz=none",
            "-fno-eliminate-unused-debug-types",
            "-fPIC",
            "-shared",
            "-nostdlib",
        ];
        let library = probe.compile(&source, &flags)?;
        let layouts = dwarf::read(&library, version, Origin::Headers(folder.to_owned()))
            .map_err(|error| failure(folder, error))?;
        Ok(Self {
            simulated: folder.join("hil_sim.h").exists(),
            ..layouts
        })
    }
}

struct Probe<'a> {
    folder: &'a Path,
    scratch: &'a Path,
}

impl Probe<'_> {
    fn compile(&self, source: &str, flags: &[&str]) -> Result<Vec<u8>, LayoutError> {
        let (input, output) = (self.scratch.join("probe.c"), self.scratch.join("probe.out"));
        fs::write(&input, source).map_err(|error| failure(self.folder, error))?;
        let mut compiler = c_compiler();
        compiler
            .args([
                "-w",
                "-DDOCA_ALLOW_EXPERIMENTAL_API",
                "-DDOCA_ALLOW_DEPRECATED_API",
            ])
            .args(flags);
        compiler
            .arg("-I")
            .arg(self.folder)
            .arg(&input)
            .arg("-o")
            .arg(&output);
        let ran = tool::run(&mut compiler).map_err(|error| match error.kind() {
            ErrorKind::TimedOut | ErrorKind::FileTooLarge => {
                failure(self.folder, format!("the compiler was stopped: {error}"))
            }
            _ => LayoutError::NoCompiler {
                compiler: compiler.get_program().to_string_lossy().into_owned(),
                problem: error.to_string(),
            },
        })?;
        if !ran.status.success() {
            let lines = ran.stderr.lines().take(DIAGNOSTIC_LINES);
            let first: Vec<String> = lines.map(|line| format!("{line:.300}")).collect();
            return Err(failure(
                self.folder,
                format!(
                    "the compiler ended with {}:\n{}",
                    ran.status,
                    first.join("\n")
                ),
            ));
        }
        tool::read(&output).map_err(|error| {
            failure(
                self.folder,
                format!("the compiler's output is unusable: {error}"),
            )
        })
    }
}

fn failure(folder: &Path, problem: impl ToString) -> LayoutError {
    LayoutError::Probe {
        folder: folder.to_owned(),
        problem: problem.to_string(),
    }
}

/// Joins the string literals that the version macro expanded to.
fn stated_version(expanded: &str) -> Option<String> {
    let (_, literals) = expanded.rsplit_once(VERSION_VARIABLE)?;
    let version: String = literals.split('"').skip(1).step_by(2).collect();
    (!version.is_empty()).then_some(version)
}
