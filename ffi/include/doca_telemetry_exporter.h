/* The exporter: schemas, sources, metrics and OTLP logs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <doca_error.h>

struct doca_telemetry_exporter_schema;
struct doca_telemetry_exporter_source;
struct doca_telemetry_exporter_type;
struct doca_telemetry_exporter_field;

#define DOCA_GUID_SIZE 16
typedef uint8_t doca_guid_t[DOCA_GUID_SIZE];

typedef uint8_t doca_telemetry_exporter_type_index_t;
typedef uint64_t doca_telemetry_exporter_timestamp_t;
typedef size_t doca_telemetry_exporter_label_set_id_t;
typedef size_t doca_telemetry_exporter_histogram_id_t;
typedef size_t doca_telemetry_exporter_base_histogram_id_t;
typedef size_t doca_telemetry_exporter_otlp_logs_resource_id_t;
typedef size_t doca_telemetry_exporter_otlp_logs_scope_id_t;

typedef enum {
    DOCA_TELEMETRY_EXPORTER_IPC_STATUS_FAILED = -1,
    DOCA_TELEMETRY_EXPORTER_IPC_STATUS_CONNECTED = 0,
    DOCA_TELEMETRY_EXPORTER_IPC_STATUS_DISABLED = 1,
} doca_telemetry_exporter_ipc_status_t;

typedef enum {
    DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_UNDEFINED = 0,
    DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_STRING = 1,
    DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_INT = 2,
    DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_DOUBLE = 3,
    DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_BOOL = 4,
} doca_telemetry_exporter_otlp_attribute_type_t;

/* Inferred from NVIDIA's sample. No public source gives this layout, so only installed headers confirm it. */
typedef union {
    const char *string_value;
    int64_t int_value;
    double double_value;
    bool bool_value;
} doca_telemetry_exporter_otlp_attribute_value_t;

#define DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_UPDATE 0
#define DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_NO_CHANGE SIZE_MAX
#define DOCA_TELEMETRY_EXPORTER_OTLP_LOGS_INVALID_ID SIZE_MAX

#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_BOOL "bool"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_CHAR "char"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_SHORT "short"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT "int"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_LONG "long"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_LONGLONG "long long"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UCHAR "unsigned char"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_USHORT "unsigned short"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT "unsigned int"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_ULONG "unsigned long"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_ULONGLONG "unsigned long long"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_FLOAT "float"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_DOUBLE "double"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT8 "int8_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT16 "int16_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT32 "int32_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT64 "int64_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT8 "uint8_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT16 "uint16_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT32 "uint32_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT64 "uint64_t"
#define DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_TIMESTAMP "uint64_t"

/* Schemas */
doca_error_t doca_telemetry_exporter_schema_init(const char *name, struct doca_telemetry_exporter_schema **schema_out);
doca_error_t doca_telemetry_exporter_schema_add_type(
    struct doca_telemetry_exporter_schema *schema, const char *name, struct doca_telemetry_exporter_type *event_type,
    doca_telemetry_exporter_type_index_t *type_index_out);
doca_error_t doca_telemetry_exporter_schema_start(struct doca_telemetry_exporter_schema *schema);
doca_error_t doca_telemetry_exporter_schema_destroy(struct doca_telemetry_exporter_schema *schema);
void doca_telemetry_exporter_schema_set_buf_size(struct doca_telemetry_exporter_schema *schema, uint64_t bytes);
doca_error_t doca_telemetry_exporter_schema_get_buf_size(
    struct doca_telemetry_exporter_schema *schema, uint64_t *bytes_out);
void doca_telemetry_exporter_schema_set_buf_data_root(struct doca_telemetry_exporter_schema *schema, const char *path);
doca_error_t doca_telemetry_exporter_schema_get_buf_data_root(
    struct doca_telemetry_exporter_schema *schema, const char **path_out);
void doca_telemetry_exporter_schema_set_file_write_enabled(struct doca_telemetry_exporter_schema *schema);
void doca_telemetry_exporter_schema_set_file_write_max_size(
    struct doca_telemetry_exporter_schema *schema, size_t bytes);
doca_error_t doca_telemetry_exporter_schema_get_file_write_max_size(
    struct doca_telemetry_exporter_schema *schema, size_t *bytes_out);
void doca_telemetry_exporter_schema_set_file_write_max_age(
    struct doca_telemetry_exporter_schema *schema, doca_telemetry_exporter_timestamp_t microseconds);
doca_error_t doca_telemetry_exporter_schema_get_file_write_max_age(
    struct doca_telemetry_exporter_schema *schema, doca_telemetry_exporter_timestamp_t *microseconds_out);
void doca_telemetry_exporter_schema_set_ipc_enabled(struct doca_telemetry_exporter_schema *schema);
void doca_telemetry_exporter_schema_set_ipc_sockets_dir(
    struct doca_telemetry_exporter_schema *schema, const char *path);
doca_error_t doca_telemetry_exporter_schema_get_ipc_sockets_dir(
    struct doca_telemetry_exporter_schema *schema, const char **path_out);
void doca_telemetry_exporter_schema_set_ipc_reconnect_time(
    struct doca_telemetry_exporter_schema *schema, uint32_t milliseconds);
doca_error_t doca_telemetry_exporter_schema_get_ipc_reconnect_time(
    struct doca_telemetry_exporter_schema *schema, uint32_t *milliseconds_out);
void doca_telemetry_exporter_schema_set_ipc_reconnect_tries(
    struct doca_telemetry_exporter_schema *schema, uint8_t tries);
doca_error_t doca_telemetry_exporter_schema_get_ipc_reconnect_tries(
    struct doca_telemetry_exporter_schema *schema, uint8_t *tries_out);
void doca_telemetry_exporter_schema_set_ipc_socket_timeout(
    struct doca_telemetry_exporter_schema *schema, uint32_t milliseconds);
doca_error_t doca_telemetry_exporter_schema_get_ipc_socket_timeout(
    struct doca_telemetry_exporter_schema *schema, uint32_t *milliseconds_out);
void doca_telemetry_exporter_schema_set_opaque_events_enabled(struct doca_telemetry_exporter_schema *schema);
doca_error_t doca_telemetry_exporter_schema_set_indexes(
    struct doca_telemetry_exporter_schema *schema, doca_telemetry_exporter_type_index_t type_index,
    const char **field_names, size_t count);
doca_error_t doca_telemetry_exporter_schema_get_indexes(
    struct doca_telemetry_exporter_schema *schema, doca_telemetry_exporter_type_index_t type_index,
    const char ***field_names_out, size_t *count_out);
doca_error_t doca_telemetry_exporter_schema_set_exporter_option(
    struct doca_telemetry_exporter_schema *schema, const char *key, const char *value);
doca_error_t doca_telemetry_exporter_schema_set_exporter_enabled(
    struct doca_telemetry_exporter_schema *schema, const char *name);

/* Types and fields */
doca_error_t doca_telemetry_exporter_type_create(struct doca_telemetry_exporter_type **type_out);
doca_error_t doca_telemetry_exporter_type_add_field(
    struct doca_telemetry_exporter_type *event_type, struct doca_telemetry_exporter_field *field);
doca_error_t doca_telemetry_exporter_type_destroy(struct doca_telemetry_exporter_type *event_type);
doca_error_t doca_telemetry_exporter_field_create(struct doca_telemetry_exporter_field **field_out);
doca_error_t doca_telemetry_exporter_field_destroy(struct doca_telemetry_exporter_field *field);
void doca_telemetry_exporter_field_set_name(struct doca_telemetry_exporter_field *field, const char *name);
void doca_telemetry_exporter_field_set_description(
    struct doca_telemetry_exporter_field *field, const char *description);
void doca_telemetry_exporter_field_set_type_name(struct doca_telemetry_exporter_field *field, const char *type_name);
void doca_telemetry_exporter_field_set_array_len(struct doca_telemetry_exporter_field *field, uint16_t elements);

/* Sources */
doca_error_t doca_telemetry_exporter_source_create(
    struct doca_telemetry_exporter_schema *schema, struct doca_telemetry_exporter_source **source_out);
void doca_telemetry_exporter_source_set_id(struct doca_telemetry_exporter_source *source, const char *id);
void doca_telemetry_exporter_source_set_tag(struct doca_telemetry_exporter_source *source, const char *tag);
doca_error_t doca_telemetry_exporter_source_start(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_source_report(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_type_index_t type_index, const void *records,
    int count);
doca_error_t doca_telemetry_exporter_source_opaque_report(
    struct doca_telemetry_exporter_source *source, const doca_guid_t app_id, uint64_t user1, uint64_t user2,
    const void *data, uint32_t size);
doca_error_t doca_telemetry_exporter_source_get_opaque_report_max_data_size(
    struct doca_telemetry_exporter_source *source, uint32_t *size_out);
doca_error_t doca_telemetry_exporter_source_flush(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_source_destroy(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_check_ipc_status(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_ipc_status_t *status_out);
doca_error_t doca_telemetry_exporter_get_timestamp(doca_telemetry_exporter_timestamp_t *timestamp_out);
doca_error_t doca_telemetry_exporter_sleep(struct doca_telemetry_exporter_source *source, uint64_t period_us);

/* Metrics */
doca_error_t doca_telemetry_exporter_metrics_create_context(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_metrics_destroy_context(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_metrics_add_constant_label(
    struct doca_telemetry_exporter_source *source, const char *name, const char *value);
doca_error_t doca_telemetry_exporter_metrics_add_label_names(
    struct doca_telemetry_exporter_source *source, const char **names, size_t count,
    doca_telemetry_exporter_label_set_id_t *label_set_out);
doca_error_t doca_telemetry_exporter_metrics_add_counter(
    struct doca_telemetry_exporter_source *source, uint64_t timestamp, const char *name, uint64_t value,
    doca_telemetry_exporter_label_set_id_t label_set, const char **label_values);
doca_error_t doca_telemetry_exporter_metrics_add_counter_increment(
    struct doca_telemetry_exporter_source *source, uint64_t timestamp, const char *name, uint64_t delta,
    doca_telemetry_exporter_label_set_id_t label_set, const char **label_values);
doca_error_t doca_telemetry_exporter_metrics_add_gauge(
    struct doca_telemetry_exporter_source *source, uint64_t timestamp, const char *name, double value,
    doca_telemetry_exporter_label_set_id_t label_set, const char **label_values);
doca_error_t doca_telemetry_exporter_metrics_add_gauge_uint64(
    struct doca_telemetry_exporter_source *source, uint64_t timestamp, const char *name, uint64_t value,
    doca_telemetry_exporter_label_set_id_t label_set, const char **label_values);
doca_error_t doca_telemetry_exporter_metrics_add_histogram(
    struct doca_telemetry_exporter_source *source, uint64_t timestamp, const char *name, const double *bounds,
    size_t count, doca_telemetry_exporter_label_set_id_t label_set, const char **label_values,
    doca_telemetry_exporter_histogram_id_t *histogram_out);
doca_error_t doca_telemetry_exporter_metrics_add_base_histogram(
    struct doca_telemetry_exporter_source *source, const char *name, const double *bounds, size_t count,
    doca_telemetry_exporter_label_set_id_t label_set, uint64_t flush_ms,
    doca_telemetry_exporter_base_histogram_id_t *base_out);
doca_error_t doca_telemetry_exporter_metrics_histogram_observe(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_histogram_id_t histogram, double value);
doca_error_t doca_telemetry_exporter_metrics_base_histogram_observe(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_base_histogram_id_t base,
    const char **label_values, double value, doca_telemetry_exporter_histogram_id_t *histogram_out);
doca_error_t doca_telemetry_exporter_metrics_histogram_flush(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_histogram_id_t histogram, uint64_t timestamp,
    bool reset);
doca_error_t doca_telemetry_exporter_metrics_histogram_remove(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_histogram_id_t histogram);
doca_error_t doca_telemetry_exporter_metrics_set_histogram_flush_interval_target(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_histogram_id_t histogram,
    uint64_t milliseconds);
doca_error_t doca_telemetry_exporter_metrics_set_flush_interval_ms(
    struct doca_telemetry_exporter_source *source, uint64_t milliseconds);
doca_error_t doca_telemetry_exporter_metrics_set_min_sample_interval_us(
    struct doca_telemetry_exporter_source *source, uint64_t microseconds);
doca_error_t doca_telemetry_exporter_metrics_flush(struct doca_telemetry_exporter_source *source);

/* OTLP logs */
doca_error_t doca_telemetry_exporter_otlp_logs_create_context(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_otlp_logs_destroy_context(struct doca_telemetry_exporter_source *source);
doca_error_t doca_telemetry_exporter_otlp_logs_add_resource(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t *resource_out);
doca_error_t doca_telemetry_exporter_otlp_logs_add_resource_attribute_string(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t resource,
    const char *key, const char *value);
doca_error_t doca_telemetry_exporter_otlp_logs_add_resource_attribute_int(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t resource,
    const char *key, int64_t value);
doca_error_t doca_telemetry_exporter_otlp_logs_add_resource_attribute_double(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t resource,
    const char *key, double value);
doca_error_t doca_telemetry_exporter_otlp_logs_add_resource_attribute_bool(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t resource,
    const char *key, bool value);
doca_error_t doca_telemetry_exporter_otlp_logs_add_scope(
    struct doca_telemetry_exporter_source *source, const char *scope_name, const char *scope_version,
    const char *event_name, const char *default_severity, const char **keys,
    const doca_telemetry_exporter_otlp_attribute_type_t *types, size_t count,
    doca_telemetry_exporter_otlp_logs_scope_id_t *scope_out);
doca_error_t doca_telemetry_exporter_otlp_logs_write_event(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t resource,
    doca_telemetry_exporter_otlp_logs_scope_id_t scope, const doca_telemetry_exporter_otlp_attribute_value_t *values);
doca_error_t doca_telemetry_exporter_otlp_logs_write_event_with_severity(
    struct doca_telemetry_exporter_source *source, doca_telemetry_exporter_otlp_logs_resource_id_t resource,
    doca_telemetry_exporter_otlp_logs_scope_id_t scope, const doca_telemetry_exporter_otlp_attribute_value_t *values,
    const char *severity);
doca_error_t doca_telemetry_exporter_otlp_logs_flush(struct doca_telemetry_exporter_source *source);
