/* What the NetFlow examples share. */
#pragma once

#include <arpa/inet.h>

#include <doca_telemetry_exporter_netflow.h>

#include "must.h"

#define FLOWS 100

typedef struct doca_telemetry_exporter_netflow_template template_t;

struct flow {
	uint32_t packets;
	uint32_t bytes;
};

/* Fills `records` with FLOWS flows, of which many are alike. */
static inline template_t *start_netflow(const void **records)
{
	static struct flow flows[FLOWS];
	const uint16_t ids[] = {DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_PKTS, DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_BYTES};
	template_t *template;

	MUST(doca_telemetry_exporter_netflow_template_create(&template));
	for (int i = 0; i < 2; i++) {
		struct doca_telemetry_exporter_netflow_flowset_field *field;

		MUST(doca_telemetry_exporter_netflow_field_create(&field));
		doca_telemetry_exporter_netflow_field_set_type(field, ids[i]);
		doca_telemetry_exporter_netflow_field_set_len(field, sizeof(uint32_t));
		MUST(doca_telemetry_exporter_netflow_template_add_field(template, field));
	}
	for (int i = 0; i < FLOWS; i++) {
		flows[i] = (struct flow){htonl(1 + i % 40), htonl(1500 * (1 + i % 40))};
		records[i] = &flows[i];
	}
	MUST(doca_telemetry_exporter_netflow_init(1));
	doca_telemetry_exporter_netflow_set_collector_addr("127.0.0.1");
	doca_telemetry_exporter_netflow_set_collector_port(DOCA_NETFLOW_DEFAULT_PORT);
	doca_telemetry_exporter_netflow_source_set_id("example");
	doca_telemetry_exporter_netflow_source_set_tag("flows");
	MUST(doca_telemetry_exporter_netflow_start());
	return template;
}

static inline void finish_netflow(template_t *template)
{
	MUST(doca_telemetry_exporter_netflow_flush());
	MUST(doca_telemetry_exporter_netflow_destroy());
	MUST(doca_telemetry_exporter_netflow_template_destroy(template));
}
