/* Mistake: a type without fields is refused, and the program does not look at the result. */
#include "exporter.h"

int main(void)
{
	schema_t *schema = new_schema();
	doca_telemetry_exporter_type_index_t type = add_type(schema);

	struct doca_telemetry_exporter_type *empty;
	doca_telemetry_exporter_type_index_t unused;

	MUST(doca_telemetry_exporter_type_create(&empty));
	doca_telemetry_exporter_schema_add_type(schema, "errors", empty, &unused);
	write_files(schema);
	source_t *source = start(schema, "ports");

	for (int i = 0; i < 100; i++) {
		struct port_sample sample = {.port = 1, .bytes = 1500 * (1 + i % 10), .load = 0.5};

		MUST(doca_telemetry_exporter_source_report(source, type, &sample, 1));
	}
	MUST(doca_telemetry_exporter_source_flush(source));
	destroy(schema, source);
	return 0;
}
