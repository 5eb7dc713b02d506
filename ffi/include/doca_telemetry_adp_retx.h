/* The adaptive-retransmission reader: a histogram of timeouts. */
#pragma once

#include <stdint.h>

#include <doca_dev.h>
#include <doca_error.h>

struct doca_telemetry_adp_retx;

enum doca_telemetry_adp_retx_hist_time_unit {
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_NSEC = 1,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC = 2,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC_100 = 4,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_MSEC = 8,
};

enum doca_telemetry_adp_retx_hist_bin_width_mode {
    DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_FIXED = 0,
    DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_DOUBLE = 1,
};

doca_error_t doca_telemetry_adp_retx_cap_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_adp_retx_cap_histogram_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_adp_retx_cap_get_hist_max_bins(const struct doca_devinfo *devinfo, uint32_t *count_out);
doca_error_t doca_telemetry_adp_retx_cap_get_hist_time_units(const struct doca_devinfo *devinfo, uint32_t *mask_out);

doca_error_t doca_telemetry_adp_retx_create(struct doca_dev *dev, struct doca_telemetry_adp_retx **ctx_out);
doca_error_t doca_telemetry_adp_retx_start(struct doca_telemetry_adp_retx *ctx);
doca_error_t doca_telemetry_adp_retx_stop(struct doca_telemetry_adp_retx *ctx);
doca_error_t doca_telemetry_adp_retx_destroy(struct doca_telemetry_adp_retx *ctx);

doca_error_t doca_telemetry_adp_retx_set_hist_num_bins(struct doca_telemetry_adp_retx *ctx, uint32_t count);
doca_error_t doca_telemetry_adp_retx_get_hist_num_bins(struct doca_telemetry_adp_retx *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_adp_retx_set_hist_bin0_width(struct doca_telemetry_adp_retx *ctx, uint16_t width);
doca_error_t doca_telemetry_adp_retx_get_hist_bin0_width(struct doca_telemetry_adp_retx *ctx, uint16_t *width_out);
doca_error_t doca_telemetry_adp_retx_set_hist_bin1_width(struct doca_telemetry_adp_retx *ctx, uint16_t width);
doca_error_t doca_telemetry_adp_retx_get_hist_bin1_width(struct doca_telemetry_adp_retx *ctx, uint16_t *width_out);
doca_error_t doca_telemetry_adp_retx_set_hist_bin_width_mode(
    struct doca_telemetry_adp_retx *ctx, enum doca_telemetry_adp_retx_hist_bin_width_mode mode);
doca_error_t doca_telemetry_adp_retx_get_hist_bin_width_mode(
    struct doca_telemetry_adp_retx *ctx, enum doca_telemetry_adp_retx_hist_bin_width_mode *mode_out);
doca_error_t doca_telemetry_adp_retx_set_hist_time_unit(
    struct doca_telemetry_adp_retx *ctx, enum doca_telemetry_adp_retx_hist_time_unit unit);
doca_error_t doca_telemetry_adp_retx_get_hist_time_unit(
    struct doca_telemetry_adp_retx *ctx, enum doca_telemetry_adp_retx_hist_time_unit *unit_out);
doca_error_t doca_telemetry_adp_retx_set_hist_clear_on_read(struct doca_telemetry_adp_retx *ctx, uint8_t clear);
doca_error_t doca_telemetry_adp_retx_get_hist_clear_on_read(struct doca_telemetry_adp_retx *ctx, uint8_t *clear_out);
doca_error_t doca_telemetry_adp_retx_set_hist_count_enable(struct doca_telemetry_adp_retx *ctx, uint8_t enable);
doca_error_t doca_telemetry_adp_retx_get_hist_count_enable(struct doca_telemetry_adp_retx *ctx, uint8_t *enable_out);
doca_error_t doca_telemetry_adp_retx_set_hist_vhca_id(struct doca_telemetry_adp_retx *ctx, uint16_t id);
doca_error_t doca_telemetry_adp_retx_unset_hist_vhca_id(struct doca_telemetry_adp_retx *ctx);
doca_error_t doca_telemetry_adp_retx_get_hist_vhca_id(
    struct doca_telemetry_adp_retx *ctx, uint8_t *is_set_out, uint16_t *id_out);

doca_error_t doca_telemetry_adp_retx_detect_hist_conf_change(struct doca_telemetry_adp_retx *ctx, uint8_t *changed_out);
doca_error_t doca_telemetry_adp_retx_read_hist_bins(
    struct doca_telemetry_adp_retx *ctx, uint32_t *count_out, uint64_t *bins);
