/* Mistake: the first report comes before the source has started, and its result is ignored. */
#include "exporter.h"

int main(void)
{
	schema_t *schema = new_schema();
	doca_telemetry_exporter_type_index_t type = add_type(schema);

	write_files(schema);
	MUST(doca_telemetry_exporter_schema_start(schema));
	source_t *source = new_source(schema, "example", "ports");
	struct port_sample first = {.port = 1};

	doca_telemetry_exporter_source_report(source, type, &first, 1);
	MUST(doca_telemetry_exporter_source_start(source));

	for (int i = 0; i < 100; i++) {
		struct port_sample sample = {.port = 1, .bytes = 1500 * (1 + i % 10), .load = 0.5};

		MUST(doca_telemetry_exporter_source_report(source, type, &sample, 1));
	}
	MUST(doca_telemetry_exporter_source_flush(source));
	destroy(schema, source);
	return 0;
}
