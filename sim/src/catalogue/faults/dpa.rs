//! Bugs of the DPA domain.

use doca_hil_ffi::sys::{
    DOCA_ERROR_BAD_STATE as BAD_STATE, DOCA_ERROR_INVALID_VALUE as INVALID_VALUE,
    DOCA_ERROR_UNKNOWN as UNKNOWN, DOCA_SUCCESS as SUCCESS,
};

use crate::catalogue::recode::Recode;

crate::catalogue::declare_faults! {
    "reader::dpa" blames "library" {
        CAP_NULL_CRASHES = "dpa-cap-null-crashes": "A capability query crashes on a NULL argument.",
        NULL_ACCEPTED = "dpa-null-accepted": "get_dpa_timer_freq gives success for a NULL argument.",
        SECOND_START_ACCEPTED = "dpa-second-start-accepted": "start succeeds on a started context.",
        STOP_WRONG_CODE = "dpa-stop-wrong-code": "stop on a stopped context gives UNKNOWN, not BAD_STATE.",
        DESTROY_ACCEPTED_WHILE_STARTED = "dpa-destroy-accepted-while-started": "destroy succeeds on a started context.",
        READ_ALLOWED_BEFORE_START = "dpa-read-allowed-before-start": "Reads succeed before start.",
        WILDCARD_FLICKERS = "dpa-wildcard-flickers": "Every second query of the wildcard process id gives a different answer.",
        SETTER_ACCEPTED_WHILE_STARTED = "dpa-setter-accepted-while-started": "set_max_perf_event_samples succeeds on a started context.",
        SECOND_COUNTER_START_ACCEPTED = "dpa-second-counter-start-accepted": "counter_start succeeds on counters that are active.",
        SIZE_IN_ELEMENTS = "dpa-size-in-elements": "get_thread_list_size counts elements, not bytes.",
        COUNT_IN_BYTES = "dpa-count-in-bytes": "read_processes_list counts bytes, not elements.",
        NAME_UNTERMINATED = "dpa-name-unterminated": "A long thread name has no NUL.",
        PROCESS_FILTER_IGNORED = "dpa-process-filter-ignored": "read_thread_list gives the threads of every process.",
        THREAD_MISSING = "dpa-thread-missing": "The thread list leaves out the last thread of a process that has several.",
        TIMER_FREQUENCY_ZERO = "dpa-timer-frequency-zero": "The timer's frequency reads 0.",
        TIME_IN_WRONG_UNIT = "dpa-time-in-wrong-unit": "Cumulative time is a million times the ticks.",
        STATE_STALE = "dpa-state-stale": "get_counter_state never says ACTIVE.",
        STOP_IGNORED = "dpa-stop-ignored": "counter_stop succeeds, and the counters stay active.",
        FROZEN_COUNTERS = "dpa-frozen-counters": "Cumulative counters stay at zero.",
        COUNTERS_STEP_BACK = "dpa-counters-step-back": "One cumulative read in five gives half the counts.",
        EVENT_LIMIT_IGNORED = "dpa-event-limit-ignored": "The event list is twice as long as the set maximum allows.",
        EVENTS_UNTYPED = "dpa-events-untyped": "Every event has the empty type, and its unit is a byte-swapped running number.",
        EVENT_TYPE_UNWRITTEN = "dpa-event-type-unwritten": "An event's type is never filled in.",
        EVENT_UNIT_COUNTS = "dpa-event-unit-is-a-counter": "An event's eu_id is a byte-swapped count of the executions.",
        EVENT_PAIRS_BROKEN = "dpa-event-pairs-broken": "A schedule-out does not share the sample id of its schedule-in.",
        READ_HANGS = "dpa-read-hangs": "read_perf_event_list never returns.",
        EVENT_MAXIMUM_TRUNCATED = "dpa-event-maximum-truncated": "The maximum of events is kept in 16 bits.",
        CONTROL_NULL_ACCEPTED = "dpa-control-null-accepted": "counter_restart gives success for a NULL context.",
        CAP_SUPPORT_FLICKERS = "dpa-cap-support-flickers": "Every second query of the domain's support gives NOT_SUPPORTED.",
        CONTEXT_LEAKS = "dpa-context-leaks": "Each create leaks a file descriptor.",
        READ_LEAKS_DESCRIPTOR = "dpa-read-leaks-descriptor": "Each read of the thread list leaks a file descriptor.",
        VALUES_FREEZE = "dpa-values-freeze": "The totals stay as they were in the five hundredth read.",
        CAP_LEAKS = "dpa-cap-leaks": "Each query of the domain's support leaks a file descriptor.",
        COUNTER_START_LEAKS = "dpa-counter-start-leaks": "Each start of the counters leaks a file descriptor.",
        CRASHES_AT_EXIT = "dpa-crashes-at-exit": "Once a context has been created, the library's destructor crashes.",
    }
    "reader::dpa" blames "driver" {
        READ_DRIVER_ERROR = "dpa-read-driver-error": "One read in twenty gives DRIVER.",
    }
}

pub static RECODES: &[Recode] = &[
    Recode::crash(&CAP_NULL_CRASHES, "dpa_cap_", INVALID_VALUE),
    Recode::new(
        &NULL_ACCEPTED,
        "dpa_get_dpa_timer_freq",
        INVALID_VALUE,
        SUCCESS,
    ),
    Recode::new(
        &CONTROL_NULL_ACCEPTED,
        "dpa_counter_restart",
        INVALID_VALUE,
        SUCCESS,
    ),
    Recode::new(&SECOND_START_ACCEPTED, "dpa_start", BAD_STATE, SUCCESS),
    Recode::new(&STOP_WRONG_CODE, "dpa_stop", BAD_STATE, UNKNOWN),
    Recode::new(
        &DESTROY_ACCEPTED_WHILE_STARTED,
        "dpa_destroy",
        BAD_STATE,
        SUCCESS,
    ),
    Recode::new(
        &SETTER_ACCEPTED_WHILE_STARTED,
        "dpa_set_",
        BAD_STATE,
        SUCCESS,
    ),
    Recode::new(
        &SECOND_COUNTER_START_ACCEPTED,
        "dpa_counter_start",
        BAD_STATE,
        SUCCESS,
    ),
];
