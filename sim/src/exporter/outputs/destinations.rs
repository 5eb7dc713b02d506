//! Which destinations are configured: by environment variable, and since 3.6 by option.

use std::collections::{BTreeMap, BTreeSet};

use crate::abi::Answer;
use crate::exporter::faults::{lifecycle as fault, otlp, prometheus};
use crate::exporter::points::Label;
use crate::exporter::{in_order, quirks, valid};

const PROMETHEUS: &str = "prometheus";
const ENDPOINT_OPTION: &str = "prometheus-endpoint";
const TRANSPORT_OPTION: &str = "open-telemetry-transport";
/// Options that this simulator acts on. The reference says that others are accepted and ignored.
const KNOWN_OPTIONS: [&str; 4] = [
    ENDPOINT_OPTION,
    TRANSPORT_OPTION,
    "open-telemetry-receiver",
    "remote-write-receiver",
];

#[derive(Clone, Debug, PartialEq)]
pub struct OtlpReceiver {
    pub url: String,
    pub grpc: bool,
    pub service_name: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Destinations {
    pub prometheus: Option<String>,
    pub constant_labels: Vec<Label>,
    /// Fields of typed events that keep records apart.
    pub indexes: Vec<String>,
    pub remote_write: Option<String>,
    pub otlp: Option<OtlpReceiver>,
    pub netflow: Option<(String, u16)>,
}

impl Destinations {
    /// The push destinations, whose keys are the same for a schema and for DTS. A key beats its variable.
    pub fn pushed(keys: &BTreeMap<String, String>) -> Self {
        Self::pushed_given(keys, variable)
    }

    fn pushed_given(
        keys: &BTreeMap<String, String>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let setting = |key: &str| {
            let from_key = keys.get(key).cloned();
            let from_environment =
                variable(&format!("CLX_{}", key.to_uppercase().replace('-', "_")));
            let chosen = if otlp::ENVIRONMENT_BEATS_OPTION.active() {
                from_environment.or(from_key)
            } else {
                from_key.or(from_environment)
            };
            chosen.filter(|value| !value.is_empty())
        };
        let otlp = setting("open-telemetry-receiver").map(|url| OtlpReceiver {
            url,
            grpc: setting(TRANSPORT_OPTION).is_some_and(|transport| transport == "grpc"),
            service_name: setting("open-telemetry-service-name")
                .unwrap_or_else(|| "unknown_service".into()),
        });
        Self {
            remote_write: setting("remote-write-receiver"),
            otlp,
            ..Self::default()
        }
    }
}

/// The names in a list with commas.
pub fn names(list: &str) -> Vec<String> {
    list.split(',').map(|name| name.trim().into()).collect()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

#[derive(Default)]
pub struct Options {
    values: BTreeMap<String, String>,
    enabled: BTreeSet<String>,
}

impl Options {
    pub fn set(&mut self, key: String, value: String) -> Answer {
        let well_formed = !key.is_empty()
            && key
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
        valid(
            well_formed || fault::MALFORMED_OPTION_ACCEPTED.active(),
            "the key is malformed",
        )?;
        valid(
            KNOWN_OPTIONS.contains(&key.as_str()) || !fault::UNKNOWN_OPTION_REFUSED.active(),
            "there is no such option",
        )?;
        valid(
            key != TRANSPORT_OPTION || value == "http" || value == "grpc",
            "the transport is neither http nor grpc",
        )?;
        self.values.insert(key, value);
        Ok(())
    }

    pub fn enable(&mut self, name: String) -> Answer {
        let is_list_or_path =
            name.contains(|letter: char| letter == ',' || letter == '/' || letter.is_whitespace());
        let is_bare = !(name.is_empty()
            || is_list_or_path
            || name.starts_with("lib")
            || name.ends_with(".so"));
        valid(
            is_bare || fault::LIBRARY_NAME_ACCEPTED.active(),
            "that is not an exporter's name",
        )?;
        let has_endpoint =
            self.values.contains_key(ENDPOINT_OPTION) || variable("PROMETHEUS_ENDPOINT").is_some();
        in_order(
            name != PROMETHEUS || has_endpoint || fault::PROMETHEUS_WITHOUT_ENDPOINT.active(),
            "Prometheus has no endpoint",
        )?;
        self.enabled.insert(name);
        Ok(())
    }

    pub fn destinations(&self) -> Destinations {
        self.destinations_given(variable)
    }

    fn destinations_given(&self, variable: impl Fn(&str) -> Option<String>) -> Destinations {
        let is_read = |name: &&str| match *name {
            "CLX_REMOTE_WRITE_RECEIVER" => !quirks::REMOTE_WRITE_NEEDS_OPTION.active(),
            "CLX_OPEN_TELEMETRY_TRANSPORT" => !quirks::OTLP_GRPC_NEEDS_OPTION.active(),
            _ => true,
        };
        let pushed = Destinations::pushed_given(&self.values, |name| {
            Some(name).filter(is_read).and_then(&variable)
        });
        let has_manager =
            variable("CLX_API_ENABLE_EXPORT_MANAGER").is_none_or(|value| value != "false");
        let all_plugins = self
            .enabled
            .iter()
            .all(|name| name == PROMETHEUS || name == "fluentbit");
        let loads = |plugin: &str| has_manager && (all_plugins || self.enabled.contains(plugin));
        let from_environment = variable("PROMETHEUS_ENDPOINT");
        let serves = from_environment.is_some() || self.enabled.contains(PROMETHEUS);
        let from_option = self
            .values
            .get(ENDPOINT_OPTION)
            .filter(|_| serves && !prometheus::OPTION_IGNORED.active());
        let pairs = variable("CLX_PROMETHEUS_CONSTANT_LABELS").unwrap_or_default();
        let pairs = pairs.split(',').filter_map(|pair| pair.split_once('='));
        Destinations {
            prometheus: from_option.cloned().or(from_environment),
            constant_labels: pairs
                .map(|(name, value)| Label::new(name.trim(), value.trim()))
                .collect(),
            indexes: variable("PROMETHEUS_FSET_INDEXES").map_or_else(Vec::new, |list| names(&list)),
            remote_write: pushed
                .remote_write
                .filter(|_| loads("remote_write_exporter")),
            otlp: pushed.otlp.filter(|_| loads("open_telemetry_exporter")),
            netflow: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use doca_hil_ffi::sys;
    use rstest::rstest;

    use super::*;

    #[test]
    fn an_option_beats_its_variable_and_naming_a_plugin_drops_the_others() {
        let environment = |name: &str| {
            name.ends_with("_RECEIVER")
                .then(|| "http://variable".to_owned())
        };
        let mut options = Options::default();
        options
            .set("open-telemetry-receiver".into(), "http://option".into())
            .unwrap();
        let all = options.destinations_given(environment);
        assert_eq!(
            (all.otlp.unwrap().url, all.remote_write.unwrap()),
            ("http://option".into(), "http://variable".into())
        );
        options.enable("open_telemetry_exporter".into()).unwrap();
        let one = options.destinations_given(environment);
        assert!(one.otlp.is_some() && one.remote_write.is_none());
    }

    #[rstest]
    fn an_exporter_is_named_bare(
        #[values("", "a,b", "a/b", "a b", "libfoo", "foo.so")] name: &str,
    ) {
        assert_eq!(
            Options::default().enable(name.into()).unwrap_err().code,
            sys::DOCA_ERROR_INVALID_VALUE
        );
    }
}
