/* What the metrics examples share. */
#pragma once

#include "exporter.h"

struct metrics {
	schema_t *schema;
	source_t *source;
	/* It has the one label "port". */
	doca_telemetry_exporter_label_set_id_t labels;
};

static inline uint64_t now(void)
{
	doca_telemetry_exporter_timestamp_t time;

	MUST(doca_telemetry_exporter_get_timestamp(&time));
	return time;
}

static inline struct metrics start_metrics(void)
{
	const char *names[] = {"port"};
	struct metrics metrics;

	setenv("PROMETHEUS_ENDPOINT", "http://127.0.0.1:9464", 0);
	metrics.schema = new_schema();
	add_type(metrics.schema);
	metrics.source = start(metrics.schema, "");
	MUST(doca_telemetry_exporter_metrics_create_context(metrics.source));
	MUST(doca_telemetry_exporter_metrics_add_label_names(metrics.source, names, 1, &metrics.labels));
	return metrics;
}

static inline void finish_metrics(struct metrics metrics)
{
	MUST(doca_telemetry_exporter_metrics_flush(metrics.source));
	MUST(doca_telemetry_exporter_metrics_destroy_context(metrics.source));
	destroy(metrics.schema, metrics.source);
}
