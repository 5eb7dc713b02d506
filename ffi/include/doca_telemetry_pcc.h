/* The PCC reader: congestion-control algorithms and their counters. */
#pragma once

#include <stdint.h>

#include <doca_dev.h>
#include <doca_error.h>

struct doca_telemetry_pcc;

doca_error_t doca_telemetry_pcc_cap_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_pcc_cap_rep_is_supported(const struct doca_devinfo_rep *rep_info);
doca_error_t doca_telemetry_pcc_cap_get_max_algo_slots(const struct doca_devinfo *devinfo, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_cap_get_max_num_counters(const struct doca_devinfo *devinfo, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_cap_get_max_algo_info_len(const struct doca_devinfo *devinfo, uint32_t *bytes_out);
doca_error_t doca_telemetry_pcc_cap_get_max_counter_info_len(const struct doca_devinfo *devinfo, uint32_t *bytes_out);

doca_error_t doca_telemetry_pcc_rep_create(struct doca_dev_rep *rep, struct doca_telemetry_pcc **ctx_out);
doca_error_t doca_telemetry_pcc_create(struct doca_dev *dev, struct doca_telemetry_pcc **ctx_out);
doca_error_t doca_telemetry_pcc_start(struct doca_telemetry_pcc *ctx);
doca_error_t doca_telemetry_pcc_stop(struct doca_telemetry_pcc *ctx);
doca_error_t doca_telemetry_pcc_destroy(struct doca_telemetry_pcc *ctx);

doca_error_t doca_telemetry_pcc_get_max_algo_slots(struct doca_telemetry_pcc *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_max_num_counters(struct doca_telemetry_pcc *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_algo_id(struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *id_out);
doca_error_t doca_telemetry_pcc_get_algo_major_version(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *version_out);
doca_error_t doca_telemetry_pcc_get_algo_minor_version(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *version_out);
doca_error_t doca_telemetry_pcc_get_algo_enable_status(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint8_t *algo_enabled_out, uint8_t *counters_enabled_out);
doca_error_t doca_telemetry_pcc_get_algo_info(struct doca_telemetry_pcc *ctx, uint8_t slot, char *text);
doca_error_t doca_telemetry_pcc_get_num_counters(struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_counter_info(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint8_t counter, char *text);
doca_error_t doca_telemetry_pcc_get_counters(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *count_out, uint32_t *counters);
doca_error_t doca_telemetry_pcc_get_and_clear_counters(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *count_out, uint32_t *counters);

/* Counter groups */
doca_error_t doca_telemetry_pcc_cap_counter_group_is_supported(struct doca_telemetry_pcc *ctx);
doca_error_t doca_telemetry_pcc_get_max_counter_groups_per_slot(struct doca_telemetry_pcc *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_counter_groups_per_slot(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *count_out, uint32_t *groups);
doca_error_t doca_telemetry_pcc_get_counter_group(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t group, uint32_t *count_out, uint32_t *counters);
doca_error_t doca_telemetry_pcc_get_and_clear_counter_group(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t group, uint32_t *count_out, uint32_t *counters);

/* Histograms */
doca_error_t doca_telemetry_pcc_cap_histo_is_supported(struct doca_telemetry_pcc *ctx);
doca_error_t doca_telemetry_pcc_get_max_histo_per_slot(struct doca_telemetry_pcc *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_max_histo_bins(struct doca_telemetry_pcc *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_max_histo_edges(struct doca_telemetry_pcc *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_pcc_get_max_histo_desc_len(struct doca_telemetry_pcc *ctx, uint32_t *bytes_out);
doca_error_t doca_telemetry_pcc_get_histo_ids_per_slot(
    struct doca_telemetry_pcc *ctx, uint8_t slot, uint32_t *count_out, uint32_t *histogram_ids);
doca_error_t doca_telemetry_pcc_get_histo_enable_status(
    struct doca_telemetry_pcc *ctx, uint32_t histogram_id, uint8_t *enabled_out);
doca_error_t doca_telemetry_pcc_get_histo_desc(struct doca_telemetry_pcc *ctx, uint32_t histogram_id, char *text);
doca_error_t doca_telemetry_pcc_get_histo_edge_info(
    struct doca_telemetry_pcc *ctx, uint32_t histogram_id, uint32_t *count_out, uint16_t *mode_out);
doca_error_t doca_telemetry_pcc_get_histo_edges(
    struct doca_telemetry_pcc *ctx, uint32_t histogram_id, uint32_t *count_out, uint32_t *edges);
doca_error_t doca_telemetry_pcc_get_histo_bins(
    struct doca_telemetry_pcc *ctx, uint32_t histogram_id, uint32_t *count_out, uint32_t *bins);

/* The reference names this function and no source gives its parameters. The harness calls it only where a release's own headers have these. */
doca_error_t doca_telemetry_pcc_get_and_clear_histo_bins(
    struct doca_telemetry_pcc *ctx, uint32_t histogram_id, uint32_t *count_out, uint32_t *bins);
