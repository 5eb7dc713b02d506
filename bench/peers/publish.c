/* The peer of `publish_rate`: builds the harness's plain records and reports them, and no more.
 * Usage: publish DATA_ROOT MARKER RECORDS BATCH. It prints the seconds that the loop took. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <doca_telemetry_exporter.h>

#define MUST(call) \
	do { \
		if ((call) != DOCA_SUCCESS) { \
			fprintf(stderr, "%s failed\n", #call); \
			exit(1); \
		} \
	} while (0)

struct record {
	uint64_t marker, sequence, check;
	uint64_t total;
	double level;
	unsigned char label[16];
	uint64_t end_marker, end_sequence, end_check;
};

static const struct {
	const char *name, *type;
	uint16_t elements;
} FIELDS[] = {
	{"marker", "uint64_t", 1},     {"sequence", "uint64_t", 1},     {"check", "uint64_t", 1},
	{"total", "uint64_t", 1},      {"level", "double", 1},          {"label", "char", 16},
	{"end_marker", "uint64_t", 1}, {"end_sequence", "uint64_t", 1}, {"end_check", "uint64_t", 1},
};

static inline uint64_t mix(uint64_t word)
{
	word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
	word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
	return word ^ (word >> 31);
}

static inline uint64_t lane(uint64_t seed, uint64_t number)
{
	uint64_t key = mix(number + 0x9E3779B97F4A7C15) | 1, product = (seed ^ key) * key;

	return product ^ (product >> 32);
}

/* The benchmark has the harness verify these files, which shows that the records are the same. */
static void build(struct record *record, uint64_t marker, uint64_t sequence)
{
	uint64_t seed = mix((marker << 32 | marker >> 32) ^ sequence);
	uint64_t text[2] = {lane(seed, 10), lane(seed, 11)};

	record->marker = marker;
	record->end_marker = ~marker;
	record->sequence = record->end_sequence = sequence;
	record->check = lane(seed, 0);
	record->end_check = lane(seed, 1);
	record->total = lane(seed, 8);
	record->level = (double)(int64_t)lane(seed, 9) / (double)(1ULL << 44);
	for (int half = 0; half < 2; half++)
		text[half] = (text[half] & 0x0f0f0f0f0f0f0f0f) + 0x6161616161616161;
	memcpy(record->label, text, sizeof(text));
	record->label[15] = 0;
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	struct doca_telemetry_exporter_schema *schema;
	struct doca_telemetry_exporter_type *type;
	struct doca_telemetry_exporter_source *source;
	doca_telemetry_exporter_type_index_t index;

	if (argc != 5)
		return 2;
	uint64_t marker = strtoull(argv[2], NULL, 10), records = strtoull(argv[3], NULL, 10);
	int batch = atoi(argv[4]);
	struct record *buffer = calloc((size_t)batch, sizeof(*buffer));

	if (buffer == NULL)
		return 1;
	MUST(doca_telemetry_exporter_schema_init("doca_hil", &schema));
	doca_telemetry_exporter_schema_set_buf_data_root(schema, argv[1]);
	doca_telemetry_exporter_schema_set_file_write_enabled(schema);
	MUST(doca_telemetry_exporter_type_create(&type));
	for (size_t i = 0; i < sizeof(FIELDS) / sizeof(*FIELDS); i++) {
		struct doca_telemetry_exporter_field *field;

		MUST(doca_telemetry_exporter_field_create(&field));
		doca_telemetry_exporter_field_set_name(field, FIELDS[i].name);
		doca_telemetry_exporter_field_set_description(field, "a test value");
		doca_telemetry_exporter_field_set_type_name(field, FIELDS[i].type);
		doca_telemetry_exporter_field_set_array_len(field, FIELDS[i].elements);
		MUST(doca_telemetry_exporter_type_add_field(type, field));
	}
	MUST(doca_telemetry_exporter_schema_add_type(schema, "sample", type, &index));
	MUST(doca_telemetry_exporter_schema_start(schema));
	MUST(doca_telemetry_exporter_source_create(schema, &source));
	doca_telemetry_exporter_source_set_id(source, "bench");
	doca_telemetry_exporter_source_set_tag(source, "hil");
	MUST(doca_telemetry_exporter_source_start(source));

	double began = seconds();

	for (uint64_t sequence = 0; sequence < records;) {
		for (int i = 0; i < batch; i++)
			build(&buffer[i], marker, sequence++);
		MUST(doca_telemetry_exporter_source_report(source, index, buffer, batch));
	}
	MUST(doca_telemetry_exporter_source_flush(source));
	printf("%f\n", seconds() - began);

	MUST(doca_telemetry_exporter_source_destroy(source));
	MUST(doca_telemetry_exporter_schema_destroy(schema));
	free(buffer);
	return 0;
}
