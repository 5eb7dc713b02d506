
#include <doca_dev.h>

struct doca_dev *device;
const char *device_address;

void open_device(const char *address)
{
    struct doca_devinfo **list;
    uint32_t count;
    device_address = address;
    STEP(doca_devinfo_create_list(&list, &count));
    for (uint32_t i = 0; i < count; i++) {
        uint8_t equal = 0;
        if (doca_devinfo_is_equal_pci_addr(list[i], address, &equal) == DOCA_SUCCESS && equal &&
            doca_dev_open(list[i], &device) == DOCA_SUCCESS)
            return;
    }
    printf("cannot open %s; give a PCI address as the argument\n", address);
    exit(2);
}
