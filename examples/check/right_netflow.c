/* A right program: it sends flows until the library has taken them all. */
#include "netflow.h"

int main(void)
{
	const void *records[FLOWS];
	template_t *template = start_netflow(records);

	for (size_t done = 0, sent; done < FLOWS; done += sent)
		MUST(doca_telemetry_exporter_netflow_send(template, records + done, FLOWS - done, &sent));
	finish_netflow(template);
	return 0;
}
