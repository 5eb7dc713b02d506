/* The diag reader: sampled device counters. */
#pragma once

#include <stdint.h>

#include <doca_dev.h>
#include <doca_error.h>

struct doca_telemetry_diag;

enum doca_telemetry_diag_sync_mode {
    DOCA_TELEMETRY_DIAG_SYNC_MODE_NO_SYNC = 0,
    DOCA_TELEMETRY_DIAG_SYNC_MODE_SYNC_START = 1,
};

enum doca_telemetry_diag_sample_mode {
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE = 0,
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_REPETITIVE = 1,
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND = 2,
};

enum doca_telemetry_diag_timestamp_source {
    DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_FRC = 0,
    DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_RTC = 1,
};

enum doca_telemetry_diag_output_format {
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0 = 0,
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1 = 1,
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_2 = 2,
};

typedef struct doca_telemetry_diag_data_sample_format_0_value {
    uint64_t data_id;
    uint32_t timestamp_h;
    uint32_t timestamp_l;
    uint64_t data_value;
} doca_telemetry_diag_data_sample_format_0_value;

typedef struct doca_telemetry_diag_data_sample_format_0 {
    uint32_t sample_id;
    uint32_t reserved;
    struct doca_telemetry_diag_data_sample_format_0_value value[];
} doca_telemetry_diag_data_sample_format_0;

typedef struct doca_telemetry_diag_data_sample_format_1 {
    uint32_t sample_id;
    uint32_t earliest_data_timestamp_h;
    uint32_t earliest_data_timestamp_l;
    uint32_t latest_data_timestamp_l;
    uint64_t data_value[];
} doca_telemetry_diag_data_sample_format_1;

typedef struct doca_telemetry_diag_data_sample_format_2 {
    uint32_t sample_id;
    uint32_t earliest_data_timestamp_h;
    uint32_t earliest_data_timestamp_l;
    uint32_t latest_data_timestamp_l;
    uint32_t data_value[];
} doca_telemetry_diag_data_sample_format_2;

doca_error_t doca_telemetry_diag_cap_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_diag_cap_get_max_num_data_ids(const struct doca_devinfo *devinfo, uint32_t *count_out);
doca_error_t doca_telemetry_diag_cap_get_log_max_num_samples(
    const struct doca_devinfo *devinfo, uint8_t *log_samples_out);
doca_error_t doca_telemetry_diag_cap_is_data_clear_supported(
    const struct doca_devinfo *devinfo, uint8_t *supported_out);
doca_error_t doca_telemetry_diag_cap_is_sync_start_supported(
    const struct doca_devinfo *devinfo, uint8_t *supported_out);
doca_error_t doca_telemetry_diag_cap_is_sample_mode_supported(
    const struct doca_devinfo *devinfo, enum doca_telemetry_diag_sample_mode mode, uint8_t *supported_out);
doca_error_t doca_telemetry_diag_cap_is_data_timestamp_source_supported(
    const struct doca_devinfo *devinfo, enum doca_telemetry_diag_timestamp_source source, uint8_t *supported_out);

doca_error_t doca_telemetry_diag_create(
    struct doca_dev *dev, uint8_t force_ownership, struct doca_telemetry_diag **ctx_out);
doca_error_t doca_telemetry_diag_destroy(struct doca_telemetry_diag *ctx);

doca_error_t doca_telemetry_diag_set_output_format(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_output_format format);
doca_error_t doca_telemetry_diag_get_output_format(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_output_format *format_out);
doca_error_t doca_telemetry_diag_set_sample_period(struct doca_telemetry_diag *ctx, uint64_t nanoseconds);
doca_error_t doca_telemetry_diag_get_sample_period(struct doca_telemetry_diag *ctx, uint64_t *nanoseconds_out);
doca_error_t doca_telemetry_diag_set_log_max_num_samples(struct doca_telemetry_diag *ctx, uint8_t log_samples);
doca_error_t doca_telemetry_diag_get_log_max_num_samples(struct doca_telemetry_diag *ctx, uint8_t *log_samples_out);
doca_error_t doca_telemetry_diag_set_max_num_data_ids(struct doca_telemetry_diag *ctx, uint32_t count);
doca_error_t doca_telemetry_diag_get_max_num_data_ids(struct doca_telemetry_diag *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_diag_set_sync_mode(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_sync_mode mode);
doca_error_t doca_telemetry_diag_get_sync_mode(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_sync_mode *mode_out);
doca_error_t doca_telemetry_diag_set_sample_mode(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_sample_mode mode);
doca_error_t doca_telemetry_diag_get_sample_mode(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_sample_mode *mode_out);
doca_error_t doca_telemetry_diag_set_data_clear(struct doca_telemetry_diag *ctx, uint8_t clear);
doca_error_t doca_telemetry_diag_get_data_clear(struct doca_telemetry_diag *ctx, uint8_t *clear_out);
doca_error_t doca_telemetry_diag_set_data_timestamp_source(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_timestamp_source source);
doca_error_t doca_telemetry_diag_get_data_timestamp_source(
    struct doca_telemetry_diag *ctx, enum doca_telemetry_diag_timestamp_source *source_out);

doca_error_t doca_telemetry_diag_apply_config(struct doca_telemetry_diag *ctx);
doca_error_t doca_telemetry_diag_check_data_id(struct doca_telemetry_diag *ctx, uint64_t data_id);
doca_error_t doca_telemetry_diag_apply_counters_list_by_id(
    struct doca_telemetry_diag *ctx, const uint64_t *data_ids, uint32_t count, uint64_t *failed_id_out);
doca_error_t doca_telemetry_diag_get_num_applied_counters(struct doca_telemetry_diag *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_diag_get_applied_counters_list_by_id(
    struct doca_telemetry_diag *ctx, uint32_t capacity, uint64_t *data_ids);
doca_error_t doca_telemetry_diag_start(struct doca_telemetry_diag *ctx);
doca_error_t doca_telemetry_diag_get_sample_size(struct doca_telemetry_diag *ctx, uint32_t *bytes_out);
doca_error_t doca_telemetry_diag_query_counters(
    struct doca_telemetry_diag *ctx, void *samples, uint32_t max_samples, uint32_t *count_out);
doca_error_t doca_telemetry_diag_restart(struct doca_telemetry_diag *ctx);
doca_error_t doca_telemetry_diag_reconfig_sample_period(struct doca_telemetry_diag *ctx, uint64_t nanoseconds);
doca_error_t doca_telemetry_diag_stop(struct doca_telemetry_diag *ctx);
