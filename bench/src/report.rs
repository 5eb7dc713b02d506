//! `report_memory_at_10x` and `report_page_at_10x`, which `ci/growth` measures in one go.

use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::output;
use crate::ratio::Ratio;
use crate::{Bench, program};

const GROWTH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ci/growth");

/// For 320 cards, and for 32.
fn figures(name: &str) -> Result<(f64, f64)> {
    static MEASURED: OnceLock<Value> = OnceLock::new();
    let measured = match MEASURED.get() {
        Some(measured) => measured,
        None => {
            let mut growth = Command::new(GROWTH);
            growth
                .args(["--json", "--rack-only", "--binary"])
                .arg(program()?);
            let measured = serde_json::from_str(&output(&mut growth)?)?;
            MEASURED.get_or_init(|| measured)
        }
    };
    let of = |cards| measured[cards]["report, machines of two cards"][name].as_f64();
    of("320")
        .zip(of("32"))
        .with_context(|| format!("ci/growth gave no {name}"))
}

pub fn measure_memory(_: &Bench) -> Result<Ratio> {
    let (large, small) = figures("cpu_seconds")?;
    Ok(
        Ratio::new(["320 cards", "32"], "MiB", &[figures("peak_mib")?])
            .noting(format_args!("{large} and {small} s of processor time")),
    )
}

pub fn measure_page(_: &Bench) -> Result<Ratio> {
    let (large, small) = figures("opens_in_seconds")?;
    Ok(
        Ratio::new(["320 cards", "32"], "MiB", &[figures("page_mib")?]).noting(format_args!(
            "they open in {large} and {small} s, and may take 2"
        )),
    )
}
