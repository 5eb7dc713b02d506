/* A program in the manner of NVIDIA's reader samples: flags, log messages and the PHY module's structs. */
#include <doca_argp.h>
#include <doca_buf.h>
#include <doca_dev.h>
#include <doca_log.h>
#include <doca_mmap.h>
#include <doca_telemetry_phy.h>

DOCA_LOG_REGISTER(SAMPLE::MAIN);

#define TRY(call)                                                \
    do {                                                         \
        doca_error_t code = (call);                              \
        if (code != DOCA_SUCCESS) {                              \
            DOCA_LOG_ERR("gave %s", doca_error_get_name(code));  \
            return 1;                                            \
        }                                                        \
    } while (0)

struct config {
    char address[DOCA_DEVINFO_PCI_ADDR_SIZE];
    int sum;
    bool module;
};

static doca_error_t take_address(void *value, void *config)
{
    if (strlen(value) >= DOCA_DEVINFO_PCI_ADDR_SIZE)
        return DOCA_ERROR_TOO_BIG;
    strcpy(((struct config *)config)->address, value);
    return DOCA_SUCCESS;
}

static doca_error_t take_number(void *value, void *config)
{
    ((struct config *)config)->sum += *(int *)value;
    return DOCA_SUCCESS;
}

static doca_error_t take_module(void *value, void *config)
{
    ((struct config *)config)->module = *(bool *)value;
    return DOCA_SUCCESS;
}

static struct doca_argp_param *param(
    const char *short_name, const char *long_name, enum doca_argp_type type, doca_argp_param_cb_t callback)
{
    struct doca_argp_param *created = NULL;

    doca_argp_param_create(&created);
    doca_argp_param_set_short_name(created, short_name);
    doca_argp_param_set_long_name(created, long_name);
    doca_argp_param_set_description(created, "What it does");
    doca_argp_param_set_type(created, type);
    doca_argp_param_set_callback(created, callback);
    return created;
}

static int parse(int argc, char **argv, struct config *config)
{
    TRY(doca_argp_init(NULL, config));
    struct doca_argp_param *address = param("p", "pci-addr", DOCA_ARGP_TYPE_STRING, take_address);
    doca_argp_param_set_arguments(address, "<address>");
    doca_argp_param_set_mandatory(address);
    TRY(doca_argp_register_param(address));
    struct doca_argp_param *number = param("n", "number", DOCA_ARGP_TYPE_INT, take_number);
    doca_argp_param_set_multiplicity(number);
    TRY(doca_argp_register_param(number));
    TRY(doca_argp_register_param(param("mi", "module", DOCA_ARGP_TYPE_BOOLEAN, take_module)));
    TRY(doca_argp_start(argc, argv));
    TRY(doca_argp_destroy());
    return 0;
}

static int print_module(void)
{
    struct doca_devinfo **list;
    uint32_t count;
    struct doca_dev *dev;
    struct doca_telemetry_phy *phy;
    struct doca_telemetry_phy_module_info module;
    struct doca_telemetry_phy_management_cable_ddm_info ddm;

    TRY(doca_devinfo_create_list(&list, &count));
    TRY(doca_dev_open(list[0], &dev));
    TRY(doca_telemetry_phy_create(dev, &phy));
    TRY(doca_telemetry_phy_start(phy));
    TRY(doca_telemetry_phy_get_module_info(phy, &module));
    TRY(doca_telemetry_phy_get_management_cable_ddm_info(phy, &ddm));

    struct doca_telemetry_phy_cable_power_and_temp_info *power = &module.cable_power_and_temp_info;
    printf("%s %s, optical %d, %u nm, active %d\n", module.cable_vendor_info.vendor_name,
        module.cable_vendor_info.vendor_part_number,
        module.cable_general_properties_info.cable_type == DOCA_TELEMETRY_PHY_CABLE_TYPE_OPTICAL_MODULE,
        module.active_cable_info.wavelength, module.status_info.dp_st_per_lane[3] == DOCA_TELEMETRY_PHY_DP_ST_ACTIVATED);
    printf("module: %d C up to %d, %u mV, %.1f mA, rx %.1f from %.1f, tx %.1f\n", power->module_temperature.temperature,
        power->module_temperature.temperature_high, power->module_voltage.voltage,
        power->tx_bias_current.tx_bias_current_per_lane[3], power->rx_power.rx_power_per_lane[3],
        power->rx_power.rx_power_low, power->tx_power.tx_power_per_lane[3]);
    printf("monitoring: %d C up to %d, %u mV, %.1f mA, rx %.1f from %.1f, tx %.1f\n", ddm.module_temperature.temperature,
        ddm.module_temperature.temperature_high_alarm, ddm.module_voltage.voltage, ddm.tx_bias.tx_bias_per_lane[3],
        ddm.rx_power.rx_power_per_lane[3], ddm.rx_power.rx_power_low_alarm, ddm.tx_power.tx_power_per_lane[3]);
    return 0;
}

int main(int argc, char **argv)
{
    struct config config = {0};
    struct doca_log_backend *sdk_log;
    struct doca_mmap *map;

    DOCA_LOG_ERR("before any backend");
    TRY(doca_log_backend_create_standard());
    TRY(doca_log_backend_create_with_file_sdk(stderr, &sdk_log));
    if (parse(argc, argv, &config) != 0)
        return 1;
    DOCA_LOG_INFO("address %s, sum %d, module %d", config.address, config.sum, config.module);
    DOCA_LOG_DBG("a memory map gives %s", doca_error_get_name(doca_mmap_create(&map)));
    return config.module ? print_module() : 0;
}
