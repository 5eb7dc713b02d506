/* A right program: it reads the state of a port's link. */
#include <doca_telemetry_phy.h>

#include "reader.h"

int main(int argc, char **argv)
{
	struct doca_dev *device = open_device(argc, argv);
	struct doca_telemetry_phy *phy;
	struct doca_telemetry_phy_operation_info info;

	MUST(doca_telemetry_phy_cap_is_supported(doca_dev_as_devinfo(device)));
	MUST(doca_telemetry_phy_cap_operation_info_is_supported(doca_dev_as_devinfo(device)));
	MUST(doca_telemetry_phy_create(device, &phy));
	MUST(doca_telemetry_phy_start(phy));
	MUST(doca_telemetry_phy_get_operation_info(phy, &info));
	MUST(doca_telemetry_phy_stop(phy));
	MUST(doca_telemetry_phy_destroy(phy));
	MUST(doca_dev_close(device));
	return 0;
}
