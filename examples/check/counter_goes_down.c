/* Mistake: add_counter takes the total so far, and is given each change. */
#include "metrics.h"

int main(void)
{
	struct metrics metrics = start_metrics();
	source_t *source = metrics.source;
	const char *port[] = {"p0"};
	const double bounds[] = {64, 512, 1500};
	const uint64_t sizes[] = {1500, 64, 700, 9000};
	doca_telemetry_exporter_histogram_id_t histogram;

	MUST(doca_telemetry_exporter_metrics_add_histogram(source, now(), "packet_size", bounds, 3, metrics.labels, port, &histogram));
	for (int i = 0; i < 4; i++) {
		MUST(doca_telemetry_exporter_metrics_add_counter(source, now(), "bytes_total", sizes[i], metrics.labels, port));
		MUST(doca_telemetry_exporter_metrics_add_gauge(source, now(), "load", i / 3.0, metrics.labels, port));
		MUST(doca_telemetry_exporter_metrics_histogram_observe(source, histogram, sizes[i]));
	}
	MUST(doca_telemetry_exporter_metrics_histogram_flush(source, histogram, now(), false));
	finish_metrics(metrics);
	return 0;
}
