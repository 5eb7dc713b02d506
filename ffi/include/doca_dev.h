/* Devices and their representors. */
#pragma once

#include <stdint.h>

#include <doca_error.h>
#include <doca_types.h>

struct doca_devinfo;
struct doca_dev;
struct doca_devinfo_rep;
struct doca_dev_rep;

/* The size of a text buffer includes its NUL. */
#define DOCA_DEVINFO_PCI_ADDR_SIZE 13
#define DOCA_DEVINFO_PCI_BDF_SIZE 8
#define DOCA_DEVINFO_REP_PCI_ADDR_SIZE 13
#define DOCA_DEVINFO_REP_PCI_BDF_SIZE 8
#define DOCA_DEVINFO_IBDEV_NAME_SIZE 64
#define DOCA_DEVINFO_IFACE_NAME_SIZE 256
#define DOCA_DEVINFO_MAC_ADDR_SIZE 6
#define DOCA_DEVINFO_VUID_SIZE 128
#define DOCA_DEVINFO_REP_VUID_SIZE 128

enum doca_devinfo_rep_filter {
    DOCA_DEVINFO_REP_FILTER_ALL = 0,
    DOCA_DEVINFO_REP_FILTER_NET = 2,
    DOCA_DEVINFO_REP_FILTER_EMULATED = 4,
};

doca_error_t doca_devinfo_create_list(struct doca_devinfo ***list_out, uint32_t *count_out);
doca_error_t doca_devinfo_destroy_list(struct doca_devinfo **list);
doca_error_t doca_dev_open(struct doca_devinfo *devinfo, struct doca_dev **dev_out);
doca_error_t doca_dev_close(struct doca_dev *dev);
struct doca_devinfo *doca_dev_as_devinfo(const struct doca_dev *dev);

doca_error_t doca_devinfo_get_pci_addr_str(const struct doca_devinfo *devinfo, char *address);
doca_error_t doca_devinfo_is_equal_pci_addr(
    const struct doca_devinfo *devinfo, const char *address, uint8_t *equal_out);
doca_error_t doca_devinfo_get_ibdev_name(const struct doca_devinfo *devinfo, char *name, uint32_t size);
doca_error_t doca_devinfo_get_iface_name(const struct doca_devinfo *devinfo, char *name, uint32_t size);
doca_error_t doca_devinfo_get_mac_addr(const struct doca_devinfo *devinfo, uint8_t *address, uint32_t size);
doca_error_t doca_devinfo_get_vhca_id(const struct doca_devinfo *devinfo, uint16_t *id_out);
doca_error_t doca_devinfo_get_active_rate(const struct doca_devinfo *devinfo, uint64_t *rate_out);
doca_error_t doca_devinfo_get_pci_func_type(const struct doca_devinfo *devinfo, enum doca_pci_func_type *type_out);

doca_error_t doca_devinfo_rep_cap_is_filter_all_supported(const struct doca_devinfo *devinfo, uint8_t *supported_out);
doca_error_t doca_devinfo_rep_cap_is_filter_net_supported(const struct doca_devinfo *devinfo, uint8_t *supported_out);
doca_error_t doca_devinfo_rep_cap_is_filter_emulated_supported(
    const struct doca_devinfo *devinfo, uint8_t *supported_out);
doca_error_t doca_devinfo_rep_create_list(
    struct doca_dev *dev, int filter, struct doca_devinfo_rep ***list_out, uint32_t *count_out);
doca_error_t doca_devinfo_rep_destroy_list(struct doca_devinfo_rep **list);
doca_error_t doca_dev_rep_open(struct doca_devinfo_rep *rep_info, struct doca_dev_rep **rep_out);
doca_error_t doca_dev_rep_close(struct doca_dev_rep *rep);
struct doca_devinfo_rep *doca_dev_rep_as_devinfo(struct doca_dev_rep *rep);

doca_error_t doca_devinfo_rep_get_pci_addr_str(const struct doca_devinfo_rep *rep_info, char *address);
doca_error_t doca_devinfo_rep_is_equal_pci_addr(
    const struct doca_devinfo_rep *rep_info, const char *address, uint8_t *equal_out);
doca_error_t doca_devinfo_rep_get_iface_name(const struct doca_devinfo_rep *rep_info, char *name, uint32_t size);
doca_error_t doca_devinfo_rep_get_vuid(const struct doca_devinfo_rep *rep_info, char *vuid, uint32_t size);
doca_error_t doca_devinfo_rep_get_vhca_id(const struct doca_devinfo_rep *rep_info, uint16_t *id_out);
doca_error_t doca_devinfo_rep_get_pci_func_type(
    const struct doca_devinfo_rep *rep_info, enum doca_pci_func_type *type_out);
