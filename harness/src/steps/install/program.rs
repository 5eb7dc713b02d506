//! Building a program as a user of DOCA would, through a pkg-config module.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use doca_hil_ffi::{Install, Library, c_compiler};
use doca_hil_reports::Layer;

use crate::lab::tool;
use crate::{Dut, Lab, Outcome, Stop};

/// A header of the library, and a function in it that every release has.
fn sample_of(library: Library) -> (&'static str, &'static str) {
    match library {
        Library::Common => ("doca_error.h", "doca_error_get_name"),
        Library::Telemetry => (
            "doca_telemetry_diag.h",
            "doca_telemetry_diag_cap_is_supported",
        ),
        Library::Exporter => (
            "doca_telemetry_exporter.h",
            "doca_telemetry_exporter_schema_init",
        ),
    }
}

/// The reason, if the library's development package is not installed.
pub fn has_module_header(lab: &Lab, library: Library) -> Result<(), String> {
    let (header, _) = sample_of(library);
    let folder = lab.setup.options.target.install.include_dir.as_ref();
    match folder.is_some_and(|folder| folder.join(header).exists()) {
        true => Ok(()),
        false => Err(format!("{header} is not installed")),
    }
}

/// pkg-config would fall back on the module of another install, so look for this install's own.
pub(super) fn module_file(install: &Install, library: Library) -> Option<PathBuf> {
    let name = format!("{}.pc", library.pkg_config_module());
    install
        .pkg_config_dirs
        .iter()
        .map(|folder| folder.join(&name))
        .find(|file| file.exists())
}

pub(super) fn pkg_config(
    install: &Install,
    library: Library,
    options: &[&str],
) -> io::Result<String> {
    pkg_config_of(install, library.pkg_config_module(), options)
}

pub(crate) fn pkg_config_of(
    install: &Install,
    module: &str,
    options: &[&str],
) -> io::Result<String> {
    let inherited = env::var_os("PKG_CONFIG_PATH").unwrap_or_default();
    let folders = install
        .pkg_config_dirs
        .iter()
        .cloned()
        .chain(env::split_paths(&inherited));
    let mut command = Command::new("pkg-config");
    command.env(
        "PKG_CONFIG_PATH",
        env::join_paths(folders).map_err(io::Error::other)?,
    );
    tool::output_of(command.args(options).arg(module))
}

/// Builds, and does not run, a program that uses `library`. The inner error says what the module lacks.
pub fn build_program(dut: &Dut, library: Library) -> Outcome<Result<(), String>> {
    let folder = dut.scratch("program")?;
    let build = |name: &str, source: &str, flags: &[String]| {
        let file = folder.join(format!("{name}.c"));
        fs::write(&file, source)?;
        let mut compiler = c_compiler();
        compiler
            .arg("-DDOCA_ALLOW_EXPERIMENTAL_API")
            .arg(file)
            .args(flags);
        tool::output_of(compiler.arg("-o").arg(folder.join(name)))
    };
    build(
        "control",
        "#include <stdio.h>\nint main(void) { return 0; }\n",
        &[],
    )
    .map_err(|error| {
        let reason = format!("the C compiler cannot build an empty program: {error}");
        Stop::blocked(
            Layer::Rig,
            reason,
            "install the C library's headers, or name a compiler in CC",
        )
    })?;

    if module_file(dut.install(), library).is_none() {
        return Ok(Err(
            "the install has its headers, but not its .pc file".to_owned()
        ));
    }
    let (header, function) = sample_of(library);
    let source = format!(
        "#include <{header}>\nvoid *volatile used = (void *){function};\nint main(void) {{ return !used; }}\n"
    );
    let built = pkg_config(dut.install(), library, &["--cflags", "--libs"])
        .map_err(|error| ("pkg-config", error))
        .and_then(|flags| {
            let flags = shlex::split(&flags).ok_or((
                "pkg-config",
                io::Error::other("its flags have an open quote"),
            ))?;
            build("program", &source, &flags).map_err(|error| ("the compiler", error))
        });
    match built {
        Ok(_) => Ok(Ok(())),
        Err((step, error)) if error.kind() == io::ErrorKind::TimedOut => {
            Err(Stop::inconclusive(format!("{step}: {error}")))
        }
        Err((step, error)) => Ok(Err(format!("{step}: {error}"))),
    }
}
