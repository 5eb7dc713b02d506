//! Bugs of the PHY domain.

use doca_hil_ffi::sys::{
    DOCA_ERROR_BAD_STATE as BAD_STATE, DOCA_ERROR_INVALID_VALUE as INVALID_VALUE,
    DOCA_ERROR_UNKNOWN as UNKNOWN, DOCA_SUCCESS as SUCCESS,
};

use crate::catalogue::recode::Recode;

crate::catalogue::declare_faults! {
    "reader::phy" blames "library" {
        CAP_NULL_CRASHES = "phy-cap-null-crashes": "A capability query crashes on a NULL argument.",
        NULL_ACCEPTED = "phy-null-accepted": "get_operation_info gives success for a NULL argument.",
        SECOND_START_ACCEPTED = "phy-second-start-accepted": "start succeeds on a started context.",
        STOP_WRONG_CODE = "phy-stop-wrong-code": "stop on a stopped context gives UNKNOWN, not BAD_STATE.",
        DESTROY_ACCEPTED_WHILE_STARTED = "phy-destroy-accepted-while-started": "destroy succeeds on a started context.",
        READ_ALLOWED_BEFORE_START = "phy-read-allowed-before-start": "Reads succeed before start.",
        CAP_FLICKERS = "phy-cap-flickers": "Every second query of the module capability is refused.",
        CAP_CLAIMS_COUNTERS = "phy-cap-claims-counters": "Counter-and-BER is said to be supported, and reading it is refused.",
        OPERATION_INFO_OVERRUNS = "phy-operation-info-overruns": "get_operation_info writes 8 bytes past the struct.",
        OPERATION_INFO_HALF_WRITTEN = "phy-operation-info-half-written": "get_operation_info writes nothing after the link's width.",
        PROTOCOL_OUTSIDE_ENUM = "phy-protocol-outside-enum": "The active protocol is 0.",
        WRONG_SPEED = "phy-wrong-speed": "The second port reports 25G, whatever its speed.",
        TOO_MANY_LANES = "phy-too-many-lanes": "Counter-and-BER reports 16 lanes.",
        TOO_MANY_BINS = "phy-too-many-bins": "The FEC histogram reports 17 bins.",
        HISTOGRAM_IN_OTHER_LAYOUT = "phy-histogram-in-other-layout": "The FEC histogram has the layout of the other release.",
        BER_SWAPPED = "phy-ber-swapped": "Each BER's magnitude and coefficient are swapped.",
        FROZEN_ERRORS = "phy-frozen-errors": "Raw error counters never move.",
        COUNTERS_STEP_BACK = "phy-counters-step-back": "One read in five gives half the raw errors.",
        CLEAR_TIME_IN_SECONDS = "phy-clear-time-in-seconds": "time_since_last_clear is in seconds, not milliseconds.",
        SWAPPED_DIRECTIONS = "phy-swapped-directions": "The Ethernet counters of receive and transmit are swapped.",
        FIRST_PORT_COUNTERS = "phy-first-port-counters": "Every port shows the first port's Ethernet counters.",
        MESSAGE_UNTERMINATED = "phy-message-unterminated": "The troubleshooting message has no NUL.",
        PAGE_IGNORED = "phy-page-ignored": "A single-page read always gives page 0.",
        READ_CRASHES = "phy-read-crashes": "One read in a hundred crashes.",
        CAP_SUPPORT_FLICKERS = "phy-cap-support-flickers": "Every second query of the domain's support gives NOT_SUPPORTED.",
        CONTEXT_LEAKS = "phy-context-leaks": "Each create leaks a file descriptor.",
        MODULE_LANES_UNWRITTEN = "phy-module-lanes-unwritten": "get_module_info does not write the number of lanes.",
        WRONG_LANES = "phy-wrong-lanes": "Operation info gives half the link's width.",
        SUPPORTED_MASK_EMPTY = "phy-supported-mask-empty": "The mask of enabled speeds is 0 on a link that is up.",
        READ_LEAKS_DESCRIPTOR = "phy-read-leaks-descriptor": "Each read of the counters leaks a file descriptor.",
        VALUES_FREEZE = "phy-values-freeze": "The counters stay as they were in the five hundredth read.",
        CAP_LEAKS = "phy-cap-leaks": "Each query of the domain's support leaks a file descriptor.",
        MODULE_READ_LEAKS = "phy-module-read-leaks": "Each read of the module leaks a file descriptor.",
        EVERY_LANE_IS_LANE_0 = "phy-every-lane-is-lane-0": "Each lane shows the raw errors of lane 0.",
        LINK_STATE_ZERO = "phy-link-state-zero": "The state of the link's own state machine is 0 on a link that is up.",
        EFFECTIVE_ERRORS_IN_BITS = "phy-effective-errors-in-bits": "The effective errors are eight times too many.",
        CORRECTED_BITS_BYTE_SWAPPED = "phy-corrected-bits-byte-swapped": "corrected_bits is in network byte order.",
        CRASHES_AT_EXIT = "phy-crashes-at-exit": "Once a context has been created, the library's destructor crashes.",
        RATES_SWAPPED = "phy-raw-and-effective-ber-swapped": "The raw and the effective BER are swapped.",
        NO_DATA_MARKER = "phy-count-near-2-to-the-63": "The effective errors are a constant just under 2^63.",
    }
    "reader::phy" blames "driver" {
        READ_DRIVER_ERROR = "phy-read-driver-error": "One read in twenty gives DRIVER.",
    }
    "reader::phy" blames "device" {
        FIRMWARE_COMMANDS_FAIL = "phy-firmware-commands-fail": "The firmware is in its error state, and fails one read in twenty.",
        FIRMWARE_LOSES_COUNTS = "phy-firmware-loses-counts": "The firmware is in its error state, and gives half the raw errors in one read of five.",
    }
}

pub static RECODES: &[Recode] = &[
    Recode::crash(&CAP_NULL_CRASHES, "phy_cap_", INVALID_VALUE),
    Recode::new(
        &NULL_ACCEPTED,
        "phy_get_operation_info",
        INVALID_VALUE,
        SUCCESS,
    ),
    Recode::new(&SECOND_START_ACCEPTED, "phy_start", BAD_STATE, SUCCESS),
    Recode::new(&STOP_WRONG_CODE, "phy_stop", BAD_STATE, UNKNOWN),
    Recode::new(
        &DESTROY_ACCEPTED_WHILE_STARTED,
        "phy_destroy",
        BAD_STATE,
        SUCCESS,
    ),
];
