/* Mistake: a send may take only some of its flows. The simulator's does with `--quirk netflow-short-sends`. */
#include "netflow.h"

int main(void)
{
	const void *records[FLOWS];
	template_t *template = start_netflow(records);

	MUST(doca_telemetry_exporter_netflow_send(template, records, FLOWS, NULL));
	finish_netflow(template);
	return 0;
}
