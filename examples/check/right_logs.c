/* A right program: it sends log records over OTLP. */
#include <unistd.h>

#include "exporter.h"

int main(void)
{
	const char *keys[] = {"interface", "speed"};
	const doca_telemetry_exporter_otlp_attribute_type_t types[] = {
		DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_STRING,
		DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_INT,
	};
	doca_telemetry_exporter_otlp_logs_resource_id_t resource;
	doca_telemetry_exporter_otlp_logs_scope_id_t scope;

	setenv("CLX_OPEN_TELEMETRY_RECEIVER", "http://127.0.0.1:4318/v1/logs", 0);
	setenv("CLX_OPEN_TELEMETRY_FAST_SERIALIZER", "true", 0);
	schema_t *schema = new_schema();

	doca_telemetry_exporter_schema_set_buf_data_root(schema, "telemetry-data");
	doca_telemetry_exporter_schema_set_opaque_events_enabled(schema);
	source_t *source = start(schema, "");

	MUST(doca_telemetry_exporter_otlp_logs_create_context(source));
	MUST(doca_telemetry_exporter_otlp_logs_add_resource(source, &resource));
	MUST(doca_telemetry_exporter_otlp_logs_add_scope(source, "links", "1", "link_up", "INFO", keys, types, 2, &scope));
	for (int i = 0; i < 20; i++) {
		doca_telemetry_exporter_otlp_attribute_value_t values[] = {{.string_value = "eth0"}, {.int_value = 100 << i % 3}};

		MUST(doca_telemetry_exporter_otlp_logs_write_event(source, resource, scope, values));
	}
	MUST(doca_telemetry_exporter_otlp_logs_flush(source));
	/* The library goes on sending after the flush has returned. */
	sleep(1);
	MUST(doca_telemetry_exporter_otlp_logs_destroy_context(source));
	destroy(schema, source);
	return 0;
}
