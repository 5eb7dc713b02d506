//! Bugs of the PCC domain.

use doca_hil_ffi::sys::{
    DOCA_ERROR_BAD_STATE as BAD_STATE, DOCA_ERROR_INVALID_VALUE as INVALID_VALUE,
    DOCA_ERROR_NOT_FOUND as NOT_FOUND, DOCA_ERROR_UNKNOWN as UNKNOWN, DOCA_SUCCESS as SUCCESS,
};

use crate::catalogue::recode::Recode;

crate::catalogue::declare_faults! {
    "reader::pcc" blames "library" {
        CAP_NULL_CRASHES = "pcc-cap-null-crashes": "A capability query crashes on a NULL argument.",
        NULL_ACCEPTED = "pcc-null-accepted": "get_algo_id gives success for a NULL argument.",
        SECOND_START_ACCEPTED = "pcc-second-start-accepted": "start succeeds on a started context.",
        STOP_WRONG_CODE = "pcc-stop-wrong-code": "stop on a stopped context gives UNKNOWN, not BAD_STATE.",
        DESTROY_ACCEPTED_WHILE_STARTED = "pcc-destroy-accepted-while-started": "destroy succeeds on a started context.",
        READ_ALLOWED_BEFORE_START = "pcc-read-allowed-before-start": "Reads succeed before start.",
        CAP_FLICKERS = "pcc-cap-flickers": "Every second query of a description's length gives a different answer.",
        EMPTY_SLOT_WRONG_CODE = "pcc-empty-slot-wrong-code": "get_algo_id gives NOT_FOUND for an empty slot, not BAD_STATE.",
        SLOT_LIMIT_OFF_BY_ONE = "pcc-slot-limit-off-by-one": "The slot one past the last is taken for slot 0.",
        DISABLED_COUNTERS_READ = "pcc-disabled-counters-read": "get_counters succeeds on a slot whose counters are off.",
        FLAG_NOT_BOOLEAN = "pcc-flag-not-boolean": "An enabled algorithm is flagged 0xff, not 1.",
        INFO_UNTERMINATED = "pcc-info-unterminated": "An algorithm's description fills its buffer, with no NUL.",
        COUNTER_INFO_OVERRUNS = "pcc-counter-info-overruns": "A counter's description is padded one byte past its buffer.",
        COUNT_ABOVE_MAXIMUM = "pcc-count-above-maximum": "The fullest slot has one more counter than the stated maximum, and writes it.",
        LAST_COUNTER_UNWRITTEN = "pcc-last-counter-unwritten": "A read leaves the last counter unwritten.",
        FROZEN_COUNTERS = "pcc-frozen-counters": "Counters never move.",
        CLEAR_IGNORED = "pcc-clear-ignored": "get_and_clear_counters does not clear.",
        CLEAR_NEEDS_ARRAY = "pcc-clear-needs-array": "get_and_clear_counters does not clear when the array is NULL.",
        CLEARS_BEFORE_READING = "pcc-clears-before-reading": "get_and_clear_counters clears first, and so loses the counts.",
        READ_CLEARS = "pcc-read-clears": "get_counters clears the counters too.",
        GROUP_CLEAR_IGNORED = "pcc-group-clear-ignored": "get_and_clear_counter_group does not clear.",
        GROUP_LIST_UNWRITTEN = "pcc-group-list-unwritten": "The list of counter groups is counted and not written.",
        HISTOGRAM_EDGE_MISSING = "pcc-histogram-edge-missing": "A histogram has as many edges as bins.",
        REPRESENTOR_REFUSED = "pcc-representor-refused": "rep_create refuses a representor that the capability accepts.",
        READ_CRASHES = "pcc-read-crashes": "One read in a hundred crashes.",
        SLOT_COUNT_FLICKERS = "pcc-slot-count-flickers": "One query in a hundred of a context's slots gives half of them.",
        CAP_DENIES_GROUPS = "pcc-cap-denies-groups": "A context denies having the counter groups that it then gives.",
        FROZEN_HISTOGRAM = "pcc-frozen-histogram": "The bins of a histogram never move.",
        HISTOGRAM_CLEAR_IGNORED = "pcc-histogram-clear-ignored": "get_and_clear_histo_bins does not clear.",
        HISTOGRAM_CLEARS_BEFORE_READING = "pcc-histogram-clears-before-reading": "get_and_clear_histo_bins clears first, and so loses the counts.",
        DESTROY_BREAKS_DPA = "pcc-destroy-breaks-dpa": "Destroying a PCC context breaks the DPA contexts of the process.",
        CAP_SUPPORT_FLICKERS = "pcc-cap-support-flickers": "Every second query of the domain's support gives NOT_SUPPORTED.",
        CONTEXT_LEAKS = "pcc-context-leaks": "Each create leaks a file descriptor.",
        READ_LEAKS_DESCRIPTOR = "pcc-read-leaks-descriptor": "Each read of the counters leaks a file descriptor.",
        VALUES_FREEZE = "pcc-values-freeze": "The counters stay as they were in the five hundredth read.",
        CAP_LEAKS = "pcc-cap-leaks": "Each query of the domain's support leaks a file descriptor.",
        CLEARING_READ_LEAKS = "pcc-clearing-read-leaks": "Each clearing read leaks a file descriptor.",
        CRASHES_AT_EXIT = "pcc-crashes-at-exit": "Once a context has been created, the library's destructor crashes.",
    }
    "reader::pcc" blames "driver" {
        READ_DRIVER_ERROR = "pcc-read-driver-error": "One read in twenty gives DRIVER.",
    }
}

pub static RECODES: &[Recode] = &[
    Recode::crash(&CAP_NULL_CRASHES, "pcc_cap_", INVALID_VALUE),
    Recode::new(&NULL_ACCEPTED, "pcc_get_algo_id", INVALID_VALUE, SUCCESS),
    Recode::new(&SECOND_START_ACCEPTED, "pcc_start", BAD_STATE, SUCCESS),
    Recode::new(&STOP_WRONG_CODE, "pcc_stop", BAD_STATE, UNKNOWN),
    Recode::new(
        &DESTROY_ACCEPTED_WHILE_STARTED,
        "pcc_destroy",
        BAD_STATE,
        SUCCESS,
    ),
    Recode::new(
        &EMPTY_SLOT_WRONG_CODE,
        "pcc_get_algo_id",
        BAD_STATE,
        NOT_FOUND,
    ),
];
