//! Starts the binary in a private folder, and reads what it wrote.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::rc::Rc;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_doca-hil");

/// A working folder for one test.
pub struct Bench(Rc<TempDir>);

/// What one command did.
pub struct Ran {
    pub code: Option<i32>,
    /// Standard output, then standard error.
    pub text: String,
    /// The `--out` folder of [`Bench::run`].
    pub out: PathBuf,
    _folder: Rc<TempDir>,
}

impl Bench {
    pub fn new() -> Self {
        Self(Rc::new(tempfile::tempdir().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Starts any program here, with none of the caller's settings for the harness.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars() {
            let ours = name.starts_with("DOCA_") && name != "DOCA_HIL_IMAGES";
            if ours || name.starts_with("NEXTEST") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.0.path())
            .env("TMPDIR", self.0.path());
        command
    }

    /// `arguments` are split as a shell would, and relative paths lie in the bench.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn doca_hil(&self, arguments: &str) -> Ran {
        self.finished(self.command(arguments).output().unwrap(), "")
    }

    /// `doca-hil run ARGUMENTS --out OUT`.
    pub fn run(&self, out: &str, arguments: &str) -> Ran {
        let output = self
            .command(&format!("run {arguments} --out {out}"))
            .output();
        self.finished(output.unwrap(), out)
    }

    pub fn finished(&self, output: Output, out: &str) -> Ran {
        Ran {
            code: output.status.code(),
            text: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
            out: self.path(out),
            _folder: Rc::clone(&self.0),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no {words:?} in:\n{}", self.text);
        self
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.out.join(name)).unwrap()
    }

    /// The entries of `results.json` whose id contains `part`. There must be some.
    #[track_caller]
    pub fn cases(&self, part: &str) -> Vec<Value> {
        let mut cases = results(&self.out)["cases"].as_array().unwrap().clone();
        cases.retain(|case| case["id"].as_str().unwrap().contains(part));
        assert!(!cases.is_empty(), "no case matches {part:?}");
        cases
    }

    /// The entries that have this verdict.
    pub fn with_verdict(&self, verdict: &str) -> Vec<Value> {
        let cases = self.cases("").into_iter();
        cases.filter(|case| case["verdict"] == verdict).collect()
    }
}

pub fn results(run_dir: &Path) -> Value {
    serde_json::from_slice(&fs::read(run_dir.join("results.json")).unwrap()).unwrap()
}

/// The matrix of a `doca-hil selftest` that found no problem.
#[track_caller]
pub fn selftest(arguments: &str) -> Value {
    let ran = Bench::new().doca_hil(&format!("selftest --json {arguments}"));
    let matrix: Value = serde_json::from_str(&ran.text).expect(&ran.text);
    assert_eq!(matrix["problems"], Value::Array(Vec::new()));
    ran.exits(0);
    matrix
}
