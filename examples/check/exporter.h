/* What the exporter examples share. */
#pragma once

#include <stdint.h>

#include <doca_telemetry_exporter.h>

#include "must.h"

typedef struct doca_telemetry_exporter_schema schema_t;
typedef struct doca_telemetry_exporter_source source_t;

/* The record of add_type. */
struct port_sample {
	uint8_t port;
	uint64_t bytes;
	double load;
} __attribute__((packed));

static inline schema_t *new_schema(void)
{
	schema_t *schema;

	MUST(doca_telemetry_exporter_schema_init("example", &schema));
	return schema;
}

static inline void write_files(schema_t *schema)
{
	doca_telemetry_exporter_schema_set_buf_data_root(schema, "telemetry-data");
	doca_telemetry_exporter_schema_set_file_write_enabled(schema);
}

static inline void add_field(struct doca_telemetry_exporter_type *type, const char *name, const char *type_name)
{
	struct doca_telemetry_exporter_field *field;

	MUST(doca_telemetry_exporter_field_create(&field));
	doca_telemetry_exporter_field_set_name(field, name);
	doca_telemetry_exporter_field_set_description(field, name);
	doca_telemetry_exporter_field_set_type_name(field, type_name);
	doca_telemetry_exporter_field_set_array_len(field, 1);
	MUST(doca_telemetry_exporter_type_add_field(type, field));
}

static inline doca_telemetry_exporter_type_index_t add_type(schema_t *schema)
{
	struct doca_telemetry_exporter_type *type;
	doca_telemetry_exporter_type_index_t index;

	MUST(doca_telemetry_exporter_type_create(&type));
	add_field(type, "port", DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT8);
	add_field(type, "bytes", DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT64);
	add_field(type, "load", DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_DOUBLE);
	MUST(doca_telemetry_exporter_schema_add_type(schema, "port_sample", type, &index));
	return index;
}

/* It is not started yet. */
static inline source_t *new_source(schema_t *schema, const char *id, const char *tag)
{
	source_t *source;

	MUST(doca_telemetry_exporter_source_create(schema, &source));
	doca_telemetry_exporter_source_set_id(source, id);
	doca_telemetry_exporter_source_set_tag(source, tag);
	return source;
}

static inline source_t *start(schema_t *schema, const char *tag)
{
	MUST(doca_telemetry_exporter_schema_start(schema));
	source_t *source = new_source(schema, "example", tag);

	MUST(doca_telemetry_exporter_source_start(source));
	return source;
}

static inline void destroy(schema_t *schema, source_t *source)
{
	MUST(doca_telemetry_exporter_source_destroy(source));
	MUST(doca_telemetry_exporter_schema_destroy(schema));
}
