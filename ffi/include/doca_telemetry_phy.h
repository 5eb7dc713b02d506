/*
 * The PHY reader: link state, bit errors and the cable.
 *
 * A struct that ends in `unknown_tail` is longer in DOCA than it is here, by an amount that no public source gives.
 * Its size is never the size of a buffer for the real library.
 */
#pragma once

#include <stdint.h>

#include <doca_dev.h>
#include <doca_error.h>
#include <doca_version.h>

struct doca_telemetry_phy;

#define HIL_PHY_LAYOUT_3_6 (DOCA_VERSION_MAJOR * 100 + DOCA_VERSION_MINOR >= 306)

#define DOCA_TELEMETRY_PHY_MAX_LANES 8
#define DOCA_TELEMETRY_PHY_FEC_MAX_BINS_RANGE 16
#define DOCA_TELEMETRY_PHY_MAX_PAGES 256
#define DOCA_TELEMETRY_PHY_TS_INFO_STATUS_MSG_STRING_SIZE 237

enum doca_telemetry_phy_protocol {
    DOCA_TELEMETRY_PHY_PROTOCOL_IB = 1,
    DOCA_TELEMETRY_PHY_PROTOCOL_ETH = 4,
};

enum doca_telemetry_phy_mng_state {
    DOCA_TELEMETRY_PHY_STATE_DISABLED = 0,
    DOCA_TELEMETRY_PHY_STATE_OPEN_PORT = 1,
    DOCA_TELEMETRY_PHY_STATE_POLLING = 2,
    DOCA_TELEMETRY_PHY_STATE_ACTIVE = 3,
    DOCA_TELEMETRY_PHY_STATE_CLOSE_PORT = 4,
    DOCA_TELEMETRY_PHY_STATE_PHY_UP = 5,
    DOCA_TELEMETRY_PHY_STATE_SLEEP = 6,
    DOCA_TELEMETRY_PHY_STATE_RX_DISABLE = 7,
    DOCA_TELEMETRY_PHY_STATE_SIGNAL_DETECT = 8,
    DOCA_TELEMETRY_PHY_STATE_RCVR_DETECT = 9,
    DOCA_TELEMETRY_PHY_STATE_SYNC_PEER = 10,
    DOCA_TELEMETRY_PHY_STATE_NEGOTIATION = 11,
    DOCA_TELEMETRY_PHY_STATE_TRAINING = 12,
    DOCA_TELEMETRY_PHY_STATE_SUBFSM_ACTIVE = 13,
    DOCA_TELEMETRY_PHY_STATE_PROTOCOL_DETECT = 14,
    DOCA_TELEMETRY_PHY_STATE_UNKNOWN = 15,
};

enum doca_telemetry_phy_eth_phy_state {
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_ENABLE = 0,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_XMIT_DISABLE = 1,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_ABILITY_DETECT = 2,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_ACK_DETECT = 3,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_COMPLETE_ACK = 4,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_AN_GOOD_CHECK = 5,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_LINK_UP = 6,
    DOCA_TELEMETRY_PHY_ETH_PHY_STATE_NEXT_PAGE_WAIT = 7,
};

enum doca_telemetry_phy_ib_phy_state {
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_DISABLED = 0,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_INITIALIZING = 1,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_RECOVER_CFG = 2,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_CFG_TEST = 3,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_WAIT_REMOTE_TEST = 4,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_WAIT_CFG_ENHANCED = 5,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_CFG_IDLE = 6,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_LINK_UP = 7,
    DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_POLLING = 8,
};

enum doca_telemetry_phy_eth_link_speed {
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_UNKNOWN = 0,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10M = 0x1,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10M_BASE_T = 0x2,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100M = 0x4,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100M_BASE_TX = 0x8,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_1000M_BASE_T = 0x10,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_CX = 0x20,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_KX = 0x40,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_CX4 = 0x80,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_KX4 = 0x100,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_1G = 0x400,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_5G = 0x1000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10G_BASE_T = 0x2000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10G = 0x4000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_25G = 0x8000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_40G = 0x10000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_50G = 0x20000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100G = 0x40000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_200G = 0x80000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_400G = 0x100000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_800G = 0x200000,
    DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_1600G = 0x400000,
};

enum doca_telemetry_phy_ib_link_speed {
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_SDR = 0x1,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_DDR = 0x2,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_QDR = 0x4,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_FDR10 = 0x8,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_FDR = 0x10,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_EDR = 0x20,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_HDR = 0x40,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_NDR = 0x80,
    DOCA_TELEMETRY_PHY_IB_LINK_SPEED_XDR = 0x100,
};

enum doca_telemetry_phy_fec_mode {
    DOCA_TELEMETRY_PHY_NO_FEC = 0,
    DOCA_TELEMETRY_PHY_FIRECODE_FEC = 1,
    DOCA_TELEMETRY_PHY_STANDARD_RS_FEC_528_514 = 2,
    DOCA_TELEMETRY_PHY_STANDARD_LL_RS_FEC_271_257 = 3,
    DOCA_TELEMETRY_PHY_INTERLEAVED_QUAD_RS_FEC_544_514 = 4,
    DOCA_TELEMETRY_PHY_INTERLEAVED_QUAD_RS_FEC_PLR_546_516 = 5,
    DOCA_TELEMETRY_PHY_INTERLEAVED_STANDARD_RS_544_514 = 6,
    DOCA_TELEMETRY_PHY_STANDARD_RS_FEC_544_514 = 7,
    DOCA_TELEMETRY_PHY_INTERLEAVED_OCTET_RS_FEC_PLR_546_516 = 8,
    DOCA_TELEMETRY_PHY_ETH_CONSORTIUM_LL_50G_RS_FEC_272_257_PLUS_1 = 9,
    DOCA_TELEMETRY_PHY_INTERLEAVED_ETH_CONSORTIUM_LL_50G_RS_FEC_272_257_PLUS_1 = 10,
    DOCA_TELEMETRY_PHY_INTERLEAVED_STANDARD_RS_FEC_PLR = 11,
};

enum doca_telemetry_phy_loopback_mode {
    DOCA_TELEMETRY_PHY_NO_LOOPBACK_ACTIVE = 0,
    DOCA_TELEMETRY_PHY_REMOTE_LOOPBACK = 1,
    DOCA_TELEMETRY_PHY_LOCAL_LOOPBACK = 2,
    DOCA_TELEMETRY_PHY_EXTERNAL_LOCAL_LOOPBACK = 4,
};

enum doca_telemetry_phy_auto_negotiation {
    DOCA_TELEMETRY_PHY_AUTO_NEGOTIATION_ON = 0,
    DOCA_TELEMETRY_PHY_AUTO_NEGOTIATION_FORCE = 1,
};

enum doca_telemetry_phy_group_opcode {
    DOCA_TELEMETRY_PHY_FW_GOP = 0,
    DOCA_TELEMETRY_PHY_MNG_FW_GOP = 1,
    DOCA_TELEMETRY_PHY_GOP_NA = 15,
};

struct doca_telemetry_phy_operation_info {
    enum doca_telemetry_phy_protocol active_protocol;
    enum doca_telemetry_phy_mng_state state;
    union {
        enum doca_telemetry_phy_ib_phy_state ib_phy_state;
        enum doca_telemetry_phy_eth_phy_state eth_phy_state;
    } phy_state;
    union {
        enum doca_telemetry_phy_eth_link_speed link_speed_eth;
        enum doca_telemetry_phy_ib_link_speed link_speed_ib;
    } link_speed_active;
    uint8_t link_width;
    enum doca_telemetry_phy_fec_mode fec_mode_active;
    enum doca_telemetry_phy_loopback_mode loopback_mode;
    enum doca_telemetry_phy_auto_negotiation auto_negotiation;
#if HIL_PHY_LAYOUT_3_6
    uint64_t mac_address;
    struct {
        uint32_t major;
        uint32_t minor;
        uint32_t sub_minor;
    } device_fw_version;
#endif
};

struct doca_telemetry_phy_ber {
    uint8_t ber_coef;
    uint8_t ber_magnitude;
};

struct doca_telemetry_phy_symbol_error {
    uint64_t symbol_errors_counter;
    struct doca_telemetry_phy_ber symbol_ber;
};

struct doca_telemetry_phy_effective_error {
    uint64_t effective_errors_counter;
    struct doca_telemetry_phy_ber effective_ber;
};

struct doca_telemetry_phy_raw_error {
    uint64_t raw_errors_per_lane[8];
    struct doca_telemetry_phy_ber raw_ber_per_lane[8];
    struct doca_telemetry_phy_ber raw_ber;
};

#if HIL_PHY_LAYOUT_3_6
struct doca_telemetry_phy_ethernet_counter_info {
    uint64_t tx_packets;
    uint64_t rx_packets;
    uint64_t rx_crc_errors;
    uint64_t tx_bytes;
    uint64_t rx_bytes;
    uint64_t tx_multicast;
    uint64_t rx_multicast;
    uint64_t tx_broadcast;
    uint64_t rx_broadcast;
    uint64_t rx_in_range_len_errors;
    uint8_t unknown_tail[0];
};

/* The link-down counters follow, at an unknown offset. */
struct doca_telemetry_phy_counter_and_ber_info {
    uint8_t number_of_lanes;
    uint64_t time_since_last_clear;
    uint64_t corrected_bits;
    enum doca_telemetry_phy_protocol active_protocol;
    struct doca_telemetry_phy_symbol_error symbol_errors;
    struct doca_telemetry_phy_effective_error effective_errors;
    struct doca_telemetry_phy_raw_error raw_errors;
    struct doca_telemetry_phy_ethernet_counter_info ethernet_counter_info;
    uint8_t unknown_tail[0];
};
#else
struct doca_telemetry_phy_counter_and_ber_info {
    uint8_t number_of_lanes;
    uint32_t link_down_counter;
    uint32_t link_down_recovery_counter;
    uint64_t time_since_last_clear;
    enum doca_telemetry_phy_protocol active_protocol;
    struct doca_telemetry_phy_symbol_error symbol_errors;
    struct doca_telemetry_phy_effective_error effective_errors;
    struct doca_telemetry_phy_raw_error raw_errors;
};
#endif

struct doca_telemetry_phy_bin_range_info {
    uint8_t high_val;
    uint8_t low_val;
};

struct doca_telemetry_phy_fec_histogram_info {
    uint8_t num_of_bins;
#if HIL_PHY_LAYOUT_3_6
    uint8_t fc_zero_hist;
#endif
    struct doca_telemetry_phy_bin_range_info bin_range[16];
    uint64_t bin_errors[16];
};

struct doca_telemetry_phy_supported_info {
    enum doca_telemetry_phy_protocol active_protocol;
    union {
        uint32_t speed_eth;
        uint16_t speed_ib;
    } enabled_link_speed, supported_cable_speed;
};

struct doca_telemetry_phy_troubleshooting_info {
    uint16_t status_opcode_raw;
    uint32_t status_opcode; /* An enum in DOCA. 0 means no issue. */
    enum doca_telemetry_phy_group_opcode group_opcode;
    char status_message[237];
};

struct doca_telemetry_phy_page_info {
    uint8_t page_id;
    uint8_t data_size_lower_offset;
    uint8_t data_size_upper_offset;
    uint8_t page_lower_offset_data[128];
    uint8_t page_upper_offset_data[128];
};

struct doca_telemetry_phy_management_cable_raw_info {
    uint16_t num_of_pages;
    struct doca_telemetry_phy_page_info page_info[256];
};

#if HIL_PHY_LAYOUT_3_6
struct doca_telemetry_phy_module_info {
    uint8_t number_of_lanes;
    float nominal_bit_rate;
    enum doca_telemetry_phy_protocol active_protocol;
    uint8_t unknown_tail[0];
};

struct doca_telemetry_phy_management_cable_ddm_info {
    uint8_t number_of_lanes;
    uint8_t unknown_tail[0];
};
#else
#include <hil_phy_module.h>
#endif

/* No field of these is known. */
struct doca_telemetry_phy_pre_fec_ber_samples_info;
struct doca_telemetry_phy_ferc_samples_info;
struct doca_telemetry_phy_sew_max_samples_info;
struct doca_telemetry_phy_snr_samples_info;
struct doca_telemetry_phy_pam4_level_transition_samples_info;
struct doca_telemetry_phy_laser_monitors_samples_info;

doca_error_t doca_telemetry_phy_cap_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_operation_info_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_module_info_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_counter_and_ber_info_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_supported_info_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_troubleshooting_info_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_fec_histogram_info_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_management_cable_is_supported(const struct doca_devinfo *devinfo);
doca_error_t doca_telemetry_phy_cap_pre_fec_ber_samples_info_is_supported(const struct doca_devinfo *devinfo);

doca_error_t doca_telemetry_phy_create(struct doca_dev *dev, struct doca_telemetry_phy **ctx_out);
doca_error_t doca_telemetry_phy_start(struct doca_telemetry_phy *ctx);
doca_error_t doca_telemetry_phy_stop(struct doca_telemetry_phy *ctx);
doca_error_t doca_telemetry_phy_destroy(struct doca_telemetry_phy *ctx);

doca_error_t doca_telemetry_phy_get_operation_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_operation_info *info);
doca_error_t doca_telemetry_phy_get_module_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_module_info *info);
doca_error_t doca_telemetry_phy_get_counter_and_ber_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_counter_and_ber_info *info);
doca_error_t doca_telemetry_phy_get_supported_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_supported_info *info);
doca_error_t doca_telemetry_phy_get_troubleshooting_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_troubleshooting_info *info);
doca_error_t doca_telemetry_phy_get_fec_histogram_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_fec_histogram_info *info);
doca_error_t doca_telemetry_phy_get_management_cable_single_page_info(
    struct doca_telemetry_phy *ctx, uint8_t page, struct doca_telemetry_phy_management_cable_raw_info *info);
doca_error_t doca_telemetry_phy_get_management_cable_dump_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_management_cable_raw_info *info);
doca_error_t doca_telemetry_phy_get_management_cable_ddm_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_management_cable_ddm_info *info);

doca_error_t doca_telemetry_phy_get_pre_fec_ber_samples_info(
    struct doca_telemetry_phy *ctx, uint8_t read_and_clear, struct doca_telemetry_phy_pre_fec_ber_samples_info *info);
doca_error_t doca_telemetry_phy_get_ferc_samples_info(
    struct doca_telemetry_phy *ctx, uint8_t read_and_clear, struct doca_telemetry_phy_ferc_samples_info *info);
doca_error_t doca_telemetry_phy_get_sew_max_samples_info(
    struct doca_telemetry_phy *ctx, uint8_t read_and_clear, struct doca_telemetry_phy_sew_max_samples_info *info);
doca_error_t doca_telemetry_phy_get_snr_samples_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_snr_samples_info *info);
doca_error_t doca_telemetry_phy_get_pam4_level_transition_samples_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_pam4_level_transition_samples_info *info);
doca_error_t doca_telemetry_phy_get_laser_monitors_samples_info(
    struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_laser_monitors_samples_info *info);
