//! The output of `doca-env --json`, which counts only if each specified field has its type.

use std::io;

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize)]
pub(crate) struct Versions {
    pub pkg_config: Option<String>,
    pub applications_version: Option<String>,
    pub doca_caps: Option<String>,
    pub bfb: Option<String>,
}

type IsOfType = fn(&Value) -> bool;

const TEXT: IsOfType = Value::is_string;
const TEXT_OR_NULL: IsOfType = |value| value.is_string() || value.is_null();
const FLAG: IsOfType = Value::is_boolean;
const NUMBER: IsOfType = Value::is_number;

/// A `*` stands for each element of an array.
const SCHEMA: [(&str, IsOfType); 24] = [
    ("version/pkg_config", TEXT_OR_NULL),
    ("version/applications_version", TEXT_OR_NULL),
    ("version/doca_caps", TEXT_OR_NULL),
    ("version/bfb", TEXT_OR_NULL),
    ("version/consistent", FLAG),
    ("devices/*/pcie_address", TEXT),
    ("devices/*/kind", TEXT),
    ("devices/*/name", TEXT),
    ("devices/*/representor_of", TEXT_OR_NULL),
    ("devices/*/state", TEXT),
    ("devices/*/mtu", NUMBER),
    ("libraries/*/pkg_config_name", TEXT),
    ("libraries/*/installed", FLAG),
    ("libraries/*/pc_path", TEXT_OR_NULL),
    ("sample_paths/*/library", TEXT),
    ("sample_paths/*/path", TEXT),
    ("drivers/mlx5_core_loaded", FLAG),
    ("drivers/mlx5_ib_loaded", FLAG),
    ("drivers/kernel_version", TEXT),
    ("hugepages/available_2m", NUMBER),
    ("hugepages/available_1g", NUMBER),
    ("hugepages/mount_point", TEXT_OR_NULL),
    ("host_kind", TEXT),
    ("bf_mode", TEXT_OR_NULL),
];

pub(crate) fn parse(output: &str) -> io::Result<Versions> {
    let report: Value = serde_json::from_str(output)?;
    match SCHEMA
        .iter()
        .find(|(path, is_of_type)| !holds(&report, path, *is_of_type))
    {
        Some((path, _)) => Err(io::Error::other(format!(
            "{path} is absent or of another type"
        ))),
        None => Ok(Versions::deserialize(&report["version"])?),
    }
}

fn holds(value: &Value, path: &str, is_of_type: IsOfType) -> bool {
    match path.split_once('/') {
        None => value.get(path).is_some_and(is_of_type),
        Some(("*", rest)) => value
            .as_array()
            .is_some_and(|all| all.iter().all(|each| holds(each, rest, is_of_type))),
        Some((key, rest)) => holds(&value[key], rest, is_of_type),
    }
}
