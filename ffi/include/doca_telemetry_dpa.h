/* The DPA reader: processes, threads and their performance counters. */
#pragma once

#include <stdint.h>

#include <doca_dev.h>
#include <doca_error.h>

struct doca_telemetry_dpa;

#define DOCA_TELEMETRY_DPA_PROCESS_NAME_SIZE 17
#define DOCA_TELEMETRY_DPA_THREAD_NAME_SIZE 17

enum doca_telemetry_dpa_counter_state {
    DOCA_TELEMETRY_DPA_COUNTER_STATE_ACTIVE = 1,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_INACTIVE = 2,
    DOCA_TELEMETRY_DPA_COUNTER_STATE_RESET = 3,
};

enum doca_telemetry_dpa_counter_type {
    DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT = 0,
    DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER = 1,
};

enum doca_telemetry_dpa_event_sample_type {
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_EMPTY_SAMPLE = 0,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_IN = 1,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT = 2,
    DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL = 0xff,
};

typedef struct doca_telemetry_dpa_process_info {
    uint32_t dpa_process_id;
    uint32_t num_of_threads;
    char process_name[DOCA_TELEMETRY_DPA_PROCESS_NAME_SIZE];
} doca_telemetry_dpa_process_info_t;

typedef struct doca_telemetry_dpa_thread_info {
    uint32_t dpa_process_id;
    uint32_t dpa_thread_id;
    char thread_name[DOCA_TELEMETRY_DPA_THREAD_NAME_SIZE];
} doca_telemetry_dpa_thread_info_t;

typedef struct doca_telemetry_dpa_cumul_info {
    uint32_t dpa_process_id;
    uint32_t dpa_thread_id;
    uint64_t time;
    uint64_t cycles;
    uint64_t instructions;
    uint64_t num_executions;
} doca_telemetry_dpa_cumul_info_t;

typedef struct doca_telemetry_dpa_event_sample {
    uint64_t timestamp;
    uint64_t cycles;
    uint32_t instructions;
    uint32_t dpa_thread_id;
    uint16_t eu_id;
    uint16_t sample_id_in_eu;
    enum doca_telemetry_dpa_event_sample_type type;
} doca_telemetry_dpa_event_sample_t;

doca_error_t doca_telemetry_dpa_cap_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_dpa_get_all_process_id(const struct doca_devinfo *devinfo, uint32_t *process_id_out);
doca_error_t doca_telemetry_dpa_get_all_thread_id(const struct doca_devinfo *devinfo, uint32_t *thread_id_out);

doca_error_t doca_telemetry_dpa_create(struct doca_dev *dev, struct doca_telemetry_dpa **ctx_out);
doca_error_t doca_telemetry_dpa_start(struct doca_telemetry_dpa *ctx);
doca_error_t doca_telemetry_dpa_stop(struct doca_telemetry_dpa *ctx);
doca_error_t doca_telemetry_dpa_destroy(struct doca_telemetry_dpa *ctx);

doca_error_t doca_telemetry_dpa_set_max_perf_event_samples(struct doca_telemetry_dpa *ctx, uint32_t count);
doca_error_t doca_telemetry_dpa_get_max_perf_event_samples(struct doca_telemetry_dpa *ctx, uint32_t *count_out);
doca_error_t doca_telemetry_dpa_get_perf_event_samples_size(struct doca_telemetry_dpa *ctx, uint32_t *bytes_out);
doca_error_t doca_telemetry_dpa_get_process_list_size(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t *bytes_out);
doca_error_t doca_telemetry_dpa_get_thread_list_size(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t thread_id, uint32_t *bytes_out);
doca_error_t doca_telemetry_dpa_get_cumul_samples_size(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t thread_id, uint32_t *bytes_out);
doca_error_t doca_telemetry_dpa_get_dpa_timer_freq(struct doca_telemetry_dpa *ctx, uint32_t *kilohertz_out);

doca_error_t doca_telemetry_dpa_get_counter_state(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, enum doca_telemetry_dpa_counter_state *state_out);
doca_error_t doca_telemetry_dpa_get_counter_type(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, enum doca_telemetry_dpa_counter_type *type_out);
doca_error_t doca_telemetry_dpa_counter_start(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, enum doca_telemetry_dpa_counter_type counter_type);
doca_error_t doca_telemetry_dpa_counter_stop(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, enum doca_telemetry_dpa_counter_type counter_type);
doca_error_t doca_telemetry_dpa_counter_restart(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, enum doca_telemetry_dpa_counter_type counter_type);

doca_error_t doca_telemetry_dpa_read_processes_list(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t *count_out,
    doca_telemetry_dpa_process_info_t *processes);
doca_error_t doca_telemetry_dpa_read_thread_list(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t thread_id, uint32_t *count_out,
    doca_telemetry_dpa_thread_info_t *threads);
doca_error_t doca_telemetry_dpa_read_cumul_info_list(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t thread_id, uint32_t *count_out,
    doca_telemetry_dpa_cumul_info_t *totals);
doca_error_t doca_telemetry_dpa_read_perf_event_list(
    struct doca_telemetry_dpa *ctx, uint32_t process_id, uint32_t thread_id, uint32_t *count_out,
    doca_telemetry_dpa_event_sample_t *events);
