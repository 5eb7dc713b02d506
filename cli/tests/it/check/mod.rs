//! `doca-hil check`, on programs that are built as a user would build them.

mod findings;
mod running;
mod samples;

use std::net::TcpListener;
use std::path::Path;

use serde_json::Value;

use crate::sources::root;
use crate::support::{Bench, Ran};

const PROGRAMS: &str = "cli/tests/it/check/programs.c";

/// A bench that holds `./app`, built from an example or from a file of these tests.
fn built_with(source: &str, flags: &str) -> Bench {
    let (bench, examples) = (Bench::new(), root().join("examples/check"));
    bench.doca_hil("sim install doca").exits(0);
    let source = match source.contains('/') {
        true => root().join(source),
        false => examples.join(source).with_extension("c"),
    };
    let mut compiler = bench.program("cc");
    compiler.args([
        "-Wall",
        "-Werror",
        "-pthread",
        "-Idoca/include",
        "-Ldoca/lib",
        "-o",
        "app",
    ]);
    compiler
        .arg("-I")
        .arg(examples)
        .arg(source)
        .args(flags.split(' '));
    bench.finished(compiler.output().unwrap(), "").exits(0);
    bench
}

fn built(source: &str) -> Bench {
    built_with(source, "-g -ldoca_telemetry_exporter -ldoca_telemetry")
}

impl Bench {
    fn check(&self, arguments: &str) -> Ran {
        self.check_with(arguments, &[])
    }

    fn check_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.command(&format!("check --sim --out out {arguments}"));
        command.envs(variables.iter().copied());
        self.finished(command.output().unwrap(), "out")
    }
}

impl Ran {
    /// The results that did not pass, as `VERDICT NAME`.
    fn findings(&self) -> Vec<String> {
        let line = |case: &Value| {
            format!("{} {}", case["verdict"], case["id"])
                .replace('"', "")
                .replace("app::", "")
        };
        self.cases("app::")
            .iter()
            .filter(|it| it["verdict"] != "pass")
            .map(line)
            .collect()
    }

    #[track_caller]
    fn finds(self, expected: &[&str]) -> Self {
        assert_eq!(self.findings(), expected, "{}", self.text);
        self
    }
}

/// A port that was free a moment ago.
fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// `FILE:LINE` of the first line of an example that holds `code`.
fn place_of(example: &str, code: &str) -> String {
    let file = Path::new("examples/check")
        .join(example)
        .with_extension("c");
    let source = std::fs::read_to_string(root().join(&file)).unwrap();
    let line = source
        .lines()
        .skip(1)
        .position(|line| line.contains(code))
        .unwrap()
        + 2;
    format!("{}:{line}", file.display())
}
