//! Our C declarations as text, for the simulator to install and for the layout probe to compile.

use crate::release::version_numbers;

macro_rules! headers {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../include/", $name)))),*]
    };
}

/// File name and text of each header, for the newest release.
pub const HEADERS: &[(&str, &str)] = headers![
    "doca_argp.h",
    "doca_dev.h",
    "doca_error.h",
    "doca_log.h",
    "doca_telemetry_adp_retx.h",
    "doca_telemetry_diag.h",
    "doca_telemetry_dpa.h",
    "doca_telemetry_exporter.h",
    "doca_telemetry_exporter_netflow.h",
    "doca_telemetry_exporter_netflow_types.h",
    "doca_telemetry_pcc.h",
    "doca_telemetry_pci.h",
    "doca_telemetry_phy.h",
    "doca_types.h",
    "doca_version.h",
    "hil_phy_codes.h",
    "hil_phy_module.h",
    "hil_sim.h",
];

/// [`HEADERS`] with a `doca_version.h` that states `version`, such as `3.4.0012`, and so selects its layouts.
///
/// Text that holds no version leaves the newest release in place.
pub fn headers_for(version: &str) -> Vec<(&'static str, String)> {
    let numbers = version_numbers(version);
    HEADERS
        .iter()
        .map(|&(name, text)| match numbers {
            Some(numbers) if name == "doca_version.h" => (name, with_version(text, numbers)),
            _ => (name, text.to_owned()),
        })
        .collect()
}

fn with_version(header: &str, [major, minor, build]: [u32; 3]) -> String {
    let restate = |line: &str| {
        let (field, _) = line
            .strip_prefix("#define DOCA_VERSION_")?
            .split_once(' ')?;
        let value = match field {
            "MAJOR" => major.to_string(),
            "MINOR" => minor.to_string(),
            "PATCH" => build.to_string(),
            _ => format!("\"{major}.{minor}.{build:04}\""),
        };
        Some(format!("#define DOCA_VERSION_{field} {value}"))
    };
    header
        .lines()
        .map(|line| restate(line).unwrap_or_else(|| line.to_owned()) + "\n")
        .collect()
}
