/* Mistake: the second argument of create takes the card's diagnostics from whoever has them. Run it on the simulator only. */
#include <doca_telemetry_diag.h>

#include "reader.h"

int main(int argc, char **argv)
{
	struct doca_dev *device = open_device(argc, argv);
	struct doca_telemetry_diag *diag;

	MUST(doca_telemetry_diag_cap_is_supported(doca_dev_as_devinfo(device)));
	MUST(doca_telemetry_diag_create(device, 1, &diag));
	MUST(doca_telemetry_diag_destroy(diag));
	MUST(doca_dev_close(device));
	return 0;
}
