/* The NetFlow v9 exporter. It has no handle: its state belongs to the process. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <doca_error.h>
#include <doca_telemetry_exporter.h>
#include <doca_telemetry_exporter_netflow_types.h>

struct doca_telemetry_exporter_netflow_template;
struct doca_telemetry_exporter_netflow_flowset_field;

#define DOCA_NETFLOW_DEFAULT_PORT 2055
#define DOCA_NETFLOW_APP_ID \
    {0x99, 0x10, 0xc1, 0x28, 0x39, 0x61, 0x47, 0xe6, 0xbe, 0x6c, 0x71, 0x5a, 0x0f, 0x03, 0xad, 0xd6}

doca_error_t doca_telemetry_exporter_netflow_init(uint16_t source_id);
doca_error_t doca_telemetry_exporter_netflow_start(void);
doca_error_t doca_telemetry_exporter_netflow_send(
    const struct doca_telemetry_exporter_netflow_template *flow_template, const void **records, size_t count,
    size_t *sent_out);
doca_error_t doca_telemetry_exporter_netflow_flush(void);
doca_error_t doca_telemetry_exporter_netflow_destroy(void);

void doca_telemetry_exporter_netflow_set_collector_addr(const char *address);
void doca_telemetry_exporter_netflow_set_collector_port(uint16_t port);
void doca_telemetry_exporter_netflow_set_max_packet_size(uint16_t bytes);
void doca_telemetry_exporter_netflow_source_set_id(const char *id);
void doca_telemetry_exporter_netflow_source_set_tag(const char *tag);
void doca_telemetry_exporter_netflow_set_buf_size(uint64_t bytes);
doca_error_t doca_telemetry_exporter_netflow_get_buf_size(uint64_t *bytes_out);
void doca_telemetry_exporter_netflow_set_buf_data_root(const char *path);
doca_error_t doca_telemetry_exporter_netflow_get_buf_data_root(const char **path_out);
void doca_telemetry_exporter_netflow_set_file_write_enabled(void);
void doca_telemetry_exporter_netflow_set_file_write_max_size(size_t bytes);
doca_error_t doca_telemetry_exporter_netflow_get_file_write_max_size(size_t *bytes_out);
void doca_telemetry_exporter_netflow_set_file_write_max_age(doca_telemetry_exporter_timestamp_t microseconds);
doca_error_t doca_telemetry_exporter_netflow_get_file_write_max_age(
    doca_telemetry_exporter_timestamp_t *microseconds_out);
void doca_telemetry_exporter_netflow_set_ipc_enabled(void);
void doca_telemetry_exporter_netflow_set_ipc_sockets_dir(const char *path);
doca_error_t doca_telemetry_exporter_netflow_get_ipc_sockets_dir(const char **path_out);

doca_error_t doca_telemetry_exporter_netflow_field_create(
    struct doca_telemetry_exporter_netflow_flowset_field **field_out);
void doca_telemetry_exporter_netflow_field_set_type(
    struct doca_telemetry_exporter_netflow_flowset_field *field, uint16_t id);
void doca_telemetry_exporter_netflow_field_set_len(
    struct doca_telemetry_exporter_netflow_flowset_field *field, uint16_t bytes);
doca_error_t doca_telemetry_exporter_netflow_field_destroy(struct doca_telemetry_exporter_netflow_flowset_field *field);
doca_error_t doca_telemetry_exporter_netflow_template_create(
    struct doca_telemetry_exporter_netflow_template **template_out);
doca_error_t doca_telemetry_exporter_netflow_template_add_field(
    struct doca_telemetry_exporter_netflow_template *flow_template,
    struct doca_telemetry_exporter_netflow_flowset_field *field);
doca_error_t doca_telemetry_exporter_netflow_template_destroy(
    struct doca_telemetry_exporter_netflow_template *flow_template);
