/* Mistake: the compiler pads this struct, and DOCA reads the padding as data. */
#include "exporter.h"

struct padded_sample {
	uint8_t port;
	uint64_t bytes;
	double load;
};

int main(void)
{
	schema_t *schema = new_schema();
	doca_telemetry_exporter_type_index_t type = add_type(schema);

	write_files(schema);
	source_t *source = start(schema, "ports");

	for (int i = 0; i < 100; i++) {
		struct padded_sample sample = {.port = 1, .bytes = 1500 * (1 + i % 10), .load = 0.5};

		MUST(doca_telemetry_exporter_source_report(source, type, &sample, 1));
	}
	MUST(doca_telemetry_exporter_source_flush(source));
	destroy(schema, source);
	return 0;
}
