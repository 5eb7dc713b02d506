/* What the reader examples share. */
#pragma once

#include <string.h>

#include <doca_dev.h>

#include "must.h"

/* Opens the device that `--pci-addr ADDRESS` names, or else the first. */
static inline struct doca_dev *open_device(int argc, char **argv)
{
	const char *address = argc > 2 && strcmp(argv[1], "--pci-addr") == 0 ? argv[2] : NULL;
	struct doca_devinfo **list;
	struct doca_dev *device = NULL;
	uint32_t count;

	MUST(doca_devinfo_create_list(&list, &count));
	for (uint32_t i = 0; i < count && device == NULL; i++) {
		uint8_t is_wanted = 1;

		if (address != NULL)
			MUST(doca_devinfo_is_equal_pci_addr(list[i], address, &is_wanted));
		if (is_wanted)
			MUST(doca_dev_open(list[i], &device));
	}
	MUST(doca_devinfo_destroy_list(list));
	MUST(device == NULL ? DOCA_ERROR_NOT_FOUND : DOCA_SUCCESS);
	return device;
}
