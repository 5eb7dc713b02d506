//! Bugs of the adaptive-retransmission domain.

use doca_hil_ffi::sys::{
    DOCA_ERROR_BAD_STATE as BAD_STATE, DOCA_ERROR_INVALID_VALUE as INVALID_VALUE,
    DOCA_ERROR_NOT_SUPPORTED as NOT_SUPPORTED, DOCA_ERROR_UNKNOWN as UNKNOWN,
    DOCA_SUCCESS as SUCCESS,
};

use crate::catalogue::recode::Recode;

crate::catalogue::declare_faults! {
    "reader::adp_retx" blames "library" {
        CAP_NULL_CRASHES = "adp-retx-cap-null-crashes": "A capability query crashes on a NULL argument.",
        NULL_ACCEPTED = "adp-retx-null-accepted": "read_hist_bins gives success for a NULL argument.",
        SECOND_START_ACCEPTED = "adp-retx-second-start-accepted": "start succeeds on a started context.",
        STOP_WRONG_CODE = "adp-retx-stop-wrong-code": "stop on a stopped context gives UNKNOWN, not BAD_STATE.",
        DESTROY_ACCEPTED_WHILE_STARTED = "adp-retx-destroy-accepted-while-started": "destroy succeeds on a started context.",
        READ_ALLOWED_BEFORE_START = "adp-retx-read-allowed-before-start": "Reads succeed before start.",
        CAP_CLAIMS_UNIT = "adp-retx-cap-claims-unit": "Microseconds are in the mask of time units, and their setter refuses them.",
        SETTER_ACCEPTED_WHILE_STARTED = "adp-retx-setter-accepted-while-started": "set_hist_num_bins succeeds on a started context.",
        LIMIT_OFF_BY_ONE = "adp-retx-limit-off-by-one": "set_hist_num_bins accepts one more than the maximum.",
        ZERO_WIDTH_ACCEPTED = "adp-retx-zero-width-accepted": "set_hist_bin1_width accepts 0.",
        BAD_UNIT_WRONG_CODE = "adp-retx-bad-unit-wrong-code": "An unsupported time unit gives NOT_SUPPORTED, not INVALID_VALUE.",
        GETTER_SWAPPED = "adp-retx-getter-swapped": "get_hist_bin1_width gives the width of bin 0.",
        UNSET_IGNORED = "adp-retx-unset-ignored": "unset_hist_vhca_id leaves the id set.",
        READ_OVERRUNS = "adp-retx-read-overruns": "A read writes one bin past the maximum.",
        LAST_BIN_UNWRITTEN = "adp-retx-last-bin-unwritten": "A read leaves the last bin unwritten.",
        FROZEN_BINS = "adp-retx-frozen-bins": "The bins never move.",
        OVERFLOW_LOST = "adp-retx-overflow-lost": "A timeout beyond the last edge is not counted.",
        WIDTH_MODE_IGNORED = "adp-retx-width-mode-ignored": "The bins have a fixed width in both modes.",
        COUNTS_WHEN_DISABLED = "adp-retx-counts-when-disabled": "The histogram records with count_enable at 0.",
        CLEAR_IGNORED = "adp-retx-clear-ignored": "Clear-on-read does not clear.",
        ALWAYS_CLEARS = "adp-retx-always-clears": "Every read clears the bins.",
        CLEAR_LOSES_COUNTS = "adp-retx-clear-loses-counts": "A clearing read loses one count of each bin.",
        CHANGE_UNDETECTED = "adp-retx-change-undetected": "detect_hist_conf_change never sees a change.",
        CHANGE_NOT_COPIED = "adp-retx-change-not-copied": "A change is detected, and the getters keep the old settings.",
        CAP_FLICKERS = "adp-retx-cap-flickers": "One query in a hundred of the maximum gives half the bins.",
        VHCA_IGNORED = "adp-retx-vhca-ignored": "The histogram counts every function, whichever is set.",
        CAP_SUPPORT_FLICKERS = "adp-retx-cap-support-flickers": "Every second query of the domain's support gives NOT_SUPPORTED.",
        CONTEXT_LEAKS = "adp-retx-context-leaks": "Each create leaks a file descriptor.",
        READ_LEAKS_DESCRIPTOR = "adp-retx-read-leaks-descriptor": "Each read of the bins leaks a file descriptor.",
        VALUES_FREEZE = "adp-retx-values-freeze": "The bins stay as they were in the five hundredth read.",
        CAP_LEAKS = "adp-retx-cap-leaks": "Each query of the domain's support leaks a file descriptor.",
        WIDTH_BYTE_SWAPPED = "adp-retx-width-byte-swapped": "The width of bin 0 has its bytes swapped.",
        CRASHES_AT_EXIT = "adp-retx-crashes-at-exit": "Once a context has been created, the library's destructor crashes.",
    }
    "reader::adp_retx" blames "driver" {
        READ_DRIVER_ERROR = "adp-retx-read-driver-error": "One read in twenty gives DRIVER.",
    }
}

pub static RECODES: &[Recode] = &[
    Recode::crash(&CAP_NULL_CRASHES, "adp_retx_cap_", INVALID_VALUE),
    Recode::new(
        &NULL_ACCEPTED,
        "adp_retx_read_hist_bins",
        INVALID_VALUE,
        SUCCESS,
    ),
    Recode::new(&SECOND_START_ACCEPTED, "adp_retx_start", BAD_STATE, SUCCESS),
    Recode::new(&STOP_WRONG_CODE, "adp_retx_stop", BAD_STATE, UNKNOWN),
    Recode::new(
        &DESTROY_ACCEPTED_WHILE_STARTED,
        "adp_retx_destroy",
        BAD_STATE,
        SUCCESS,
    ),
    Recode::new(
        &SETTER_ACCEPTED_WHILE_STARTED,
        "adp_retx_set_hist_num_bins",
        BAD_STATE,
        SUCCESS,
    ),
    Recode::new(
        &ZERO_WIDTH_ACCEPTED,
        "adp_retx_set_hist_bin1_width",
        INVALID_VALUE,
        SUCCESS,
    ),
    Recode::new(
        &BAD_UNIT_WRONG_CODE,
        "adp_retx_set_hist_time_unit",
        INVALID_VALUE,
        NOT_SUPPORTED,
    ),
];
