#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use doca_hil_receivers::probe::Export;

static OTLP_SEEDS: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("DOCA_HIL_OTLP_SEEDS").map(PathBuf::from));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    doca_hil_receivers::fuzzing::probe(data);
    if let Some(folder) = &*OTLP_SEEDS
        && let Ok(export) = Export::read(data)
    {
        std::fs::write(folder.join(data.len().to_string()), export.protobuf()).unwrap();
    }
});
