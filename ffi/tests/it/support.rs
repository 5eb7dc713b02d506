//! What the tests share.

use std::path::{Path, PathBuf};
use std::{env, fs};

use doca_hil_ffi::{
    Doca, Install, Layouts, Library, LoadError, Origin, Trace, c_compiler, headers_for,
};
use tempfile::TempDir;

/// The build includes these snapshots, so each is of insta's binary kind: `NAME.snap.EXTENSION` has
/// the bare text.
pub fn assert_current(folder: &str, name: &str, derived: &str) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_binary_snapshot!(name, derived.as_bytes().to_vec()));
}

pub fn headers_of(version: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_headers(folder.path(), version);
    folder
}

fn write_headers(folder: &Path, version: &str) {
    for (name, text) in headers_for(version) {
        fs::write(folder.join(name), text).unwrap();
    }
}

/// A DOCA install whose libraries are a few lines of C.
pub struct TinyDoca(TempDir);

impl TinyDoca {
    /// With our headers for `version`, and no library yet.
    pub fn new(version: &str) -> Self {
        let tiny = Self(
            tempfile::Builder::new()
                .prefix("tiny doca ")
                .tempdir()
                .unwrap(),
        );
        for folder in ["lib", "include"] {
            fs::create_dir(tiny.path(folder)).unwrap();
        }
        write_headers(&tiny.path("include"), version);
        tiny
    }

    /// With all three libraries, each of one function.
    pub fn complete(version: &str) -> Self {
        let tiny = Self::new(version);
        tiny.build_common("");
        tiny.build(
            Library::Telemetry,
            "int doca_telemetry_diag_start(void) { return 0; }",
        );
        tiny.build(
            Library::Exporter,
            "int doca_telemetry_exporter_netflow_start(void) { return 18; }",
        );
        tiny
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn library(&self, library: Library) -> PathBuf {
        self.path(&format!("lib/{library}.so.2"))
    }

    pub fn edit_header(&self, name: &str, old: &str, new: &str) {
        let path = self.path("include").join(name);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{name} does not hold {old:?}");
        fs::write(path, text.replace(old, new)).unwrap();
    }

    /// Its version is that of the headers.
    pub fn build_common(&self, source: &str) {
        let version = "#include <doca_version.h>\nconst char *doca_version_runtime(void) { return doca_version(); }";
        self.build(Library::Common, &format!("{version}\n{source}"));
    }

    pub fn build(&self, library: Library, source: &str) {
        self.compile(&self.library(library), source, &[]);
    }

    pub fn compile(&self, output: &Path, source: &str, flags: &[&str]) {
        fs::write(self.path("source.c"), source).unwrap();
        let mut compiler = c_compiler();
        compiler
            .current_dir(self.0.path())
            .args(["-shared", "-fPIC", "-Iinclude", "source.c", "-o"])
            .arg(output);
        let ran = compiler.args(flags).output().unwrap();
        assert!(
            ran.status.success(),
            "{}",
            String::from_utf8_lossy(&ran.stderr)
        );
    }

    pub fn install(&self) -> Install {
        Install::at(self.0.path()).unwrap()
    }

    pub fn open(&self) -> Result<&'static Doca, LoadError> {
        Doca::open(&self.install(), Trace::create(self.path("trace")).unwrap())
    }
}

pub fn probed(version: &str) -> Layouts {
    let mut layouts = Layouts::from_include_dir(headers_of(version).path()).unwrap();
    layouts.origin = Origin::Simulator;
    layouts
}

pub fn open_with_headers(tiny: &TinyDoca) -> &'static Doca {
    let doca = tiny.open().unwrap();
    doca.choose_layouts(vec![Layouts::from_headers(&tiny.install()).unwrap()])
        .unwrap();
    doca
}
