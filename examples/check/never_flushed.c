/* Mistake: the records are still in the library's buffer when the program ends. */
#include "exporter.h"

int main(void)
{
	schema_t *schema = new_schema();
	doca_telemetry_exporter_type_index_t type = add_type(schema);

	write_files(schema);
	source_t *source = start(schema, "ports");

	for (int i = 0; i < 100; i++) {
		struct port_sample sample = {.port = 1, .bytes = 1500 * (1 + i % 10), .load = 0.5};

		MUST(doca_telemetry_exporter_source_report(source, type, &sample, 1));
	}
	return 0;
}
