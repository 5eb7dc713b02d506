/* PHY's two structs about the module in full, as 3.4 has them. doca_telemetry_phy.h includes this before 3.6. */
#pragma once

#include <stdint.h>

#include <hil_phy_codes.h>

#define DOCA_TELEMETRY_PHY_MODULE_INFO_ASCII_STRING_SIZE 17

/* The maker */

struct doca_telemetry_phy_date {
    uint8_t year, month, day;
};

struct doca_telemetry_phy_manufacturing_date {
    struct doca_telemetry_phy_date date;
    char lot[2];
};

struct doca_telemetry_phy_cable_vendor_info {
    enum doca_telemetry_phy_cable_vendor cable_vendor;
    char vendor_name[DOCA_TELEMETRY_PHY_MODULE_INFO_ASCII_STRING_SIZE];
    char vendor_part_number[DOCA_TELEMETRY_PHY_MODULE_INFO_ASCII_STRING_SIZE];
    char vendor_serial_number[DOCA_TELEMETRY_PHY_MODULE_INFO_ASCII_STRING_SIZE];
    char vendor_rev_number[DOCA_TELEMETRY_PHY_MODULE_INFO_ASCII_STRING_SIZE];
    struct doca_telemetry_phy_manufacturing_date manufacturing_date;
};

/* The kind of module. Its identifier and its type select the members of the unions. */

struct doca_telemetry_phy_firmware_version {
    uint8_t chip_id, major;
    uint16_t minor;
};

union doca_telemetry_phy_cable_technology {
    enum doca_telemetry_phy_QSFP_CMIS_cable_technology QSFP_CMIS_cable_technology;
    enum doca_telemetry_phy_SFP_cable_technology SFP_cable_technology;
};

union doca_telemetry_phy_CMIS_specific {
    enum doca_telemetry_phy_CMIS_copper copper_cc;
    enum doca_telemetry_phy_CMIS_optical_sm sm_cc;
    enum doca_telemetry_phy_CMIS_optical_mm mm_cc;
};

struct doca_telemetry_phy_CMIS {
    enum doca_telemetry_phy_CMIS_common_cc common_cc;
    union doca_telemetry_phy_CMIS_specific specific_cc;
};

union doca_telemetry_phy_QSFP_SFP_specific {
    uint8_t qsfp_cc, sfp_cc;
};

struct doca_telemetry_phy_QSFP_SFP {
    enum doca_telemetry_phy_QSFP_SFP_common_cc common_cc;
    union doca_telemetry_phy_QSFP_SFP_specific specific_cc;
};

union doca_telemetry_phy_compliance_code {
    struct doca_telemetry_phy_CMIS cmis_cc;
    struct doca_telemetry_phy_QSFP_SFP qsfp_sfp_cc;
};

struct doca_telemetry_phy_QSFP_cable_breakout {
    enum doca_telemetry_phy_QSFP_far_end far_end;
    enum doca_telemetry_phy_QSFP_near_end near_end;
};

union doca_telemetry_phy_cable_breakout {
    enum doca_telemetry_phy_CMIS_cable_breakout cmis_cable_breakout;
    struct doca_telemetry_phy_QSFP_cable_breakout qsfp_cable_breakout;
};

struct doca_telemetry_phy_cable_general_properties_info {
    uint8_t memory_map_rev, ib_cable_width, linear_direct_drive;
    struct doca_telemetry_phy_firmware_version firmware_version;
    union doca_telemetry_phy_cable_technology cable_technology;
    enum doca_telemetry_phy_cable_identifier cable_identifier;
    enum doca_telemetry_phy_cable_type cable_type;
    float transfer_distance;
    union doca_telemetry_phy_compliance_code compliance_code;
    union doca_telemetry_phy_cable_breakout cable_breakout;
    uint32_t smf_length;
    enum doca_telemetry_phy_CMIS_common_cc active_set_host_compliance_code;
    union doca_telemetry_phy_CMIS_specific active_set_media_compliance_code;
};

/* Readings and their alarm limits, in degrees Celsius, mV, mA and dBm */

struct doca_telemetry_phy_temperature {
    int16_t temperature, temperature_low, temperature_high;
};

struct doca_telemetry_phy_voltage {
    uint16_t voltage, voltage_low, voltage_high;
};

struct doca_telemetry_phy_tx_bias_current {
    float tx_bias_current_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float tx_bias_current_low, tx_bias_current_high;
};

struct doca_telemetry_phy_rx_power {
    float rx_power_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float rx_power_low, rx_power_high;
};

struct doca_telemetry_phy_tx_power {
    float tx_power_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float tx_power_low, tx_power_high;
};

union doca_telemetry_phy_power_class {
    enum doca_telemetry_phy_sfp_qsfp sfp_qsfp;
    enum doca_telemetry_phy_sfpdd sfpdd;
    enum doca_telemetry_phy_qsfpdd_osfp qsfpdd_osfp;
};

struct doca_telemetry_phy_cable_power_and_temp_info {
    uint8_t ddm_supported;
    struct doca_telemetry_phy_temperature module_temperature;
    struct doca_telemetry_phy_voltage module_voltage;
    enum doca_telemetry_phy_rx_power_type rx_power_type;
    float max_power;
    struct doca_telemetry_phy_tx_bias_current tx_bias_current;
    struct doca_telemetry_phy_rx_power rx_power;
    struct doca_telemetry_phy_tx_power tx_power;
    union doca_telemetry_phy_power_class power_class;
};

/* The signal */

struct doca_telemetry_phy_cable_attenuation {
    uint8_t ca_5g, ca_7g, ca_12g, ca_25g, ca_53g;
};

struct doca_telemetry_phy_active_cable_info {
    uint8_t cable_rx_amp, cable_rx_emphasis, cable_rx_post_emphasis, cable_tx_equalization;
    uint16_t wavelength;
    float wavelength_tolerance;
    struct doca_telemetry_phy_cable_attenuation cable_attenuation;
    float snr_media_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float snr_host_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
};

struct doca_telemetry_phy_latency_info {
    uint16_t intra_asic_latency, module_datapath_latency;
    float round_trip_latency;
};

/* Flags and states */

struct doca_telemetry_phy_error_counter_info {
    uint8_t tx_fault, tx_los, tx_cdr_lol, rx_los, rx_cdr_lol, tx_ad_eq_fault;
};

struct doca_telemetry_phy_cdr_info {
    enum doca_telemetry_phy_cdr_cap rx_cdr_cap, tx_cdr_cap;
    uint8_t rx_cdr_state, tx_cdr_state;
};

struct doca_telemetry_phy_module_state {
    uint8_t is_cpo;
    union {
        enum doca_telemetry_phy_cmis_state cmis_state;
        enum doca_telemetry_phy_cpo_state cpo_state;
    } state;
};

struct doca_telemetry_phy_status_info {
    struct doca_telemetry_phy_cdr_info cdr_info;
    struct doca_telemetry_phy_module_state module_state;
    enum doca_telemetry_phy_data_path_state dp_st_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    uint8_t rx_output_valid, module_fw_fault, datapath_fw_fault;
};

struct doca_telemetry_phy_module_info {
    uint8_t number_of_lanes;
    float nominal_bit_rate;
    enum doca_telemetry_phy_protocol active_protocol;
    enum doca_telemetry_phy_error_code error_code;
    struct doca_telemetry_phy_cable_vendor_info cable_vendor_info;
    struct doca_telemetry_phy_cable_general_properties_info cable_general_properties_info;
    struct doca_telemetry_phy_cable_power_and_temp_info cable_power_and_temp_info;
    struct doca_telemetry_phy_active_cable_info active_cable_info;
    struct doca_telemetry_phy_error_counter_info error_counter_info;
    struct doca_telemetry_phy_status_info status_info;
    struct doca_telemetry_phy_latency_info latency_info;
};

/* Digital diagnostic monitoring: each reading, its four limits, and a flag for each limit */

struct doca_telemetry_phy_ddm_temperature {
    int16_t temperature;
    int16_t temperature_high_warning;
    int16_t temperature_low_warning;
    int16_t temperature_high_alarm;
    int16_t temperature_low_alarm;
    int8_t temperature_high_warning_flag;
    int8_t temperature_low_warning_flag;
    int8_t temperature_high_alarm_flag;
    int8_t temperature_low_alarm_flag;
};

struct doca_telemetry_phy_ddm_voltage {
    uint16_t voltage;
    uint16_t voltage_high_warning;
    uint16_t voltage_low_warning;
    uint16_t voltage_high_alarm;
    uint16_t voltage_low_alarm;
    int8_t voltage_high_warning_flag;
    int8_t voltage_low_warning_flag;
    int8_t voltage_high_alarm_flag;
    int8_t voltage_low_alarm_flag;
};

struct doca_telemetry_phy_ddm_rx_power {
    float rx_power_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float rx_power_high_warning;
    float rx_power_low_warning;
    float rx_power_high_alarm;
    float rx_power_low_alarm;
    int8_t rx_power_high_warning_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t rx_power_low_warning_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t rx_power_high_alarm_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t rx_power_low_alarm_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
};

struct doca_telemetry_phy_ddm_tx_power {
    float tx_power_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float tx_power_high_warning;
    float tx_power_low_warning;
    float tx_power_high_alarm;
    float tx_power_low_alarm;
    int8_t tx_power_high_warning_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t tx_power_low_warning_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t tx_power_high_alarm_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t tx_power_low_alarm_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
};

struct doca_telemetry_phy_ddm_tx_bias {
    float tx_bias_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    float tx_bias_high_warning;
    float tx_bias_low_warning;
    float tx_bias_high_alarm;
    float tx_bias_low_alarm;
    int8_t tx_bias_high_warning_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t tx_bias_low_warning_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t tx_bias_high_alarm_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
    int8_t tx_bias_low_alarm_flag_per_lane[DOCA_TELEMETRY_PHY_MAX_LANES];
};

struct doca_telemetry_phy_management_cable_ddm_info {
    uint8_t number_of_lanes;
    struct doca_telemetry_phy_ddm_temperature module_temperature;
    struct doca_telemetry_phy_ddm_voltage module_voltage;
    struct doca_telemetry_phy_ddm_rx_power rx_power;
    struct doca_telemetry_phy_ddm_tx_power tx_power;
    struct doca_telemetry_phy_ddm_tx_bias tx_bias;
};
