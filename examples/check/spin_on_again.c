/* Mistake: restart gives DOCA_ERROR_AGAIN until the sampling cycle has ended, and is retried without a pause. */
#include <doca_telemetry_diag.h>

#include "reader.h"

int main(int argc, char **argv)
{
	struct doca_dev *device = open_device(argc, argv);
	struct doca_telemetry_diag *diag;
	const uint64_t received_bytes = 0x1020000100000000;
	uint64_t refused;

	MUST(doca_telemetry_diag_cap_is_supported(doca_dev_as_devinfo(device)));
	MUST(doca_telemetry_diag_create(device, 0, &diag));
	MUST(doca_telemetry_diag_set_sample_mode(diag, DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE));
	MUST(doca_telemetry_diag_set_sample_period(diag, 30000000));
	MUST(doca_telemetry_diag_set_log_max_num_samples(diag, 4));
	MUST(doca_telemetry_diag_set_max_num_data_ids(diag, 1));
	MUST(doca_telemetry_diag_apply_config(diag));
	MUST(doca_telemetry_diag_apply_counters_list_by_id(diag, &received_bytes, 1, &refused));
	MUST(doca_telemetry_diag_start(diag));
	while (doca_telemetry_diag_restart(diag) == DOCA_ERROR_AGAIN)
		;
	MUST(doca_telemetry_diag_stop(diag));
	MUST(doca_telemetry_diag_destroy(diag));
	MUST(doca_dev_close(device));
	return 0;
}
