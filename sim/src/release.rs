//! The simulated releases, and which of them has which symbol.

/// A DOCA release that the simulator can stand in for, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    V3_0,
    V3_4,
    V3_6,
}

/// A release before all of these, for the faults that mix two.
pub const OLDER_VERSION: &str = "2.10.0087";

/// The first simulated release with evidence of a symbol. Each row is a prefix after
/// `doca_telemetry_`; the first row that matches counts, and any other symbol is in all releases.
const FIRST_SEEN: &[(&str, Release)] = &[
    ("diag_reconfig_sample_period", Release::V3_4),
    ("pcc_cap_rep_", Release::V3_4),
    ("pcc_rep_", Release::V3_4),
    ("pcc_get_max_algo_slots", Release::V3_4),
    ("pcc_get_max_num_counters", Release::V3_4),
    ("pcc_cap_counter_group", Release::V3_6),
    ("pcc_cap_histo", Release::V3_6),
    ("pcc_get_max_", Release::V3_6),
    ("pcc_get_counter_group", Release::V3_6),
    ("pcc_get_and_clear_counter_group", Release::V3_6),
    ("pcc_get_histo", Release::V3_6),
    ("adp_retx_", Release::V3_4),
    ("pci_", Release::V3_4),
    ("phy_cap_pre_fec_ber_samples", Release::V3_6),
    ("phy_get_pre_fec_ber_samples", Release::V3_6),
    ("phy_get_ferc_samples", Release::V3_6),
    ("phy_get_sew_max_samples", Release::V3_6),
    ("phy_get_snr_samples", Release::V3_6),
    ("phy_get_pam4_level_transition_samples", Release::V3_6),
    ("phy_get_laser_monitors_samples", Release::V3_6),
    ("phy_", Release::V3_4),
    ("exporter_schema_set_indexes", Release::V3_6),
    ("exporter_schema_get_indexes", Release::V3_6),
    ("exporter_schema_set_exporter_", Release::V3_6),
    ("exporter_sleep", Release::V3_6),
    ("exporter_metrics_histogram_observe", Release::V3_6),
    ("exporter_metrics_histogram_remove", Release::V3_6),
    ("exporter_metrics_", Release::V3_4),
    (
        "exporter_otlp_logs_add_resource_attribute_double",
        Release::V3_6,
    ),
    (
        "exporter_otlp_logs_add_resource_attribute_bool",
        Release::V3_6,
    ),
    ("exporter_otlp_logs_", Release::V3_4),
];

impl Release {
    pub const ALL: [Self; 3] = [Self::V3_0, Self::V3_4, Self::V3_6];
    pub const NEWEST: Self = Self::V3_6;

    /// The name that a configuration uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::V3_0 => "3.0",
            Self::V3_4 => "3.4",
            Self::V3_6 => "3.6",
        }
    }

    /// What `doca_version_runtime` says. No build number of 3.6 is public.
    pub fn version(self) -> &'static str {
        match self {
            Self::V3_0 => "3.0.0058",
            Self::V3_4 => "3.4.0012",
            Self::V3_6 => "3.6.0000",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::V3_0 => "No adp_retx, pci, phy, metrics or OTLP logs.",
            Self::V3_4 => "All six domains, with the older PHY layouts.",
            Self::V3_6 => "Adds PCC groups and histograms, and the newer PHY layouts. The default.",
        }
    }

    /// Takes `3.4`, `3.4.0` or the full version.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let short = name.strip_suffix(".0");
        Self::ALL.into_iter().find(|release| {
            name == release.name() || short == Some(release.name()) || name == release.version()
        })
    }

    /// Whether this release is without a function that a later one has.
    pub fn lacks(self, symbol: &str) -> bool {
        let first = match symbol.strip_prefix("doca_telemetry_") {
            Some(rest) => FIRST_SEEN
                .iter()
                .find(|row| rest.starts_with(row.0))
                .map(|row| row.1),
            None => (symbol == "doca_devinfo_get_pci_func_type").then_some(Self::V3_6),
        };
        first.is_some_and(|first| self < first)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("doca_telemetry_diag_create", [false, false, false])]
    #[case("doca_telemetry_pcc_get_counters", [false, false, false])]
    #[case("doca_telemetry_pcc_get_max_num_counters", [true, false, false])]
    #[case("doca_telemetry_pcc_get_max_histo_bins", [true, true, false])]
    #[case("doca_telemetry_exporter_metrics_histogram_remove", [true, true, false])]
    #[case("doca_telemetry_exporter_metrics_histogram_flush", [true, false, false])]
    fn symbols_come_with_their_release(#[case] symbol: &str, #[case] lacking: [bool; 3]) {
        assert_eq!(Release::ALL.map(|release| release.lacks(symbol)), lacking);
    }
}
