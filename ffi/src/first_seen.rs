//! Which release has which function.

use crate::Release;

/// The first release with evidence of a function. Each pattern is a prefix after `doca_telemetry_`
/// or `doca_`, or with `*` a suffix. The first row that matches counts, and any other function is
/// in all releases.
const FIRST_SEEN: &[(Release, &[&str])] = &[
    (
        Release::new(3, 6, 0),
        &[
            "pcc_cap_counter_group",
            "pcc_cap_histo",
            "pcc_get_max_counter_groups",
            "pcc_get_max_histo",
            "pcc_get_counter_group",
            "pcc_get_and_clear_counter_group",
            "pcc_get_and_clear_histo",
            "pcc_get_histo",
            "*_samples_info",
            "*_samples_info_is_supported",
            "exporter_schema_set_indexes",
            "exporter_schema_get_indexes",
            "exporter_schema_set_exporter_",
            "exporter_sleep",
            "exporter_metrics_histogram_observe",
            "exporter_metrics_histogram_remove",
            "exporter_otlp_logs_add_resource_attribute_double",
            "exporter_otlp_logs_add_resource_attribute_bool",
        ],
    ),
    (
        Release::new(3, 4, 0),
        &[
            "pcc_cap_rep_",
            "pcc_rep_",
            "pcc_get_max_",
            "adp_retx_get_",
            "adp_retx_unset_",
            "adp_retx_detect_",
            "*_by_pci_addr",
            "phy_cap_supported_",
            "phy_get_supported_",
            "phy_cap_troubleshooting_",
            "phy_get_troubleshooting_",
            "phy_cap_fec_",
            "phy_get_fec_",
            "phy_cap_management_",
            "phy_get_management_",
        ],
    ),
    // 3.1 and 3.2.0 have a PHY reader with other structs. Nothing shows one in 3.2.1.
    (
        Release::new(3, 3, 0),
        &[
            "phy_",
            "exporter_metrics_base_histogram_observe",
            "exporter_otlp_logs_",
        ],
    ),
    (Release::new(3, 2, 1), &["exporter_metrics_"]),
    (Release::new(3, 2, 0), &["adp_retx_", "pci_"]),
    (
        Release::new(3, 1, 0),
        &["diag_reconfig_sample_period", "devinfo_get_pci_func_type"],
    ),
    (
        Release::new(3, 0, 0),
        &[
            "dpa_",
            "pcc_get_num_counters",
            "pcc_get_and_clear_counters",
            "diag_get_output_format",
            "diag_get_log_max_num_samples",
            "diag_get_max_num_data_ids",
            "diag_get_sync_mode",
            "diag_get_sample_mode",
            "diag_get_data_",
            "diag_get_num_applied_counters",
            "diag_get_applied_counters",
            "diag_check_data_id",
            "diag_restart",
        ],
    ),
    (Release::new(2, 10, 0), &["pcc_"]),
];

impl Release {
    /// Whether the sources show a function only in later releases.
    pub fn lacks(self, function: &str) -> bool {
        let name = function.trim_start_matches("doca_");
        let name = name.trim_start_matches("telemetry_");
        let matches = |pattern: &&str| match pattern.strip_prefix('*') {
            Some(suffix) => name.ends_with(suffix),
            None => name.starts_with(pattern),
        };
        FIRST_SEEN
            .iter()
            .find(|(_, patterns)| patterns.iter().any(matches))
            .is_some_and(|(first, _)| self < *first)
    }
}
