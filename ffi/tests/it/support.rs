//! What the tests share.

use std::path::Path;
use std::{env, fs};

/// Compares a committed file with what it is derived from, or rewrites it on request.
pub fn assert_current(committed: &str, derived: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(committed);
    if env::var_os("DOCA_HIL_REGENERATE").is_some() {
        fs::write(&path, derived).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == derived,
        "ffi/{committed} is out of date: run this test with DOCA_HIL_REGENERATE=1"
    );
}
