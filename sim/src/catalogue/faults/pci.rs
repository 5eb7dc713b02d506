//! Bugs of the PCI domain.

use doca_hil_ffi::sys::{
    DOCA_ERROR_BAD_STATE as BAD_STATE, DOCA_ERROR_INVALID_VALUE as INVALID_VALUE,
    DOCA_ERROR_UNKNOWN as UNKNOWN, DOCA_SUCCESS as SUCCESS,
};

use crate::catalogue::recode::Recode;

crate::catalogue::declare_faults! {
    "reader::pci" blames "library" {
        CAP_NULL_CRASHES = "pci-cap-null-crashes": "A capability query crashes on a NULL argument.",
        NULL_ACCEPTED = "pci-null-accepted": "read_perf_counters_1 gives success for a NULL argument.",
        SECOND_START_ACCEPTED = "pci-second-start-accepted": "start succeeds on a started context.",
        STOP_WRONG_CODE = "pci-stop-wrong-code": "stop on a stopped context gives UNKNOWN, not BAD_STATE.",
        DESTROY_ACCEPTED_WHILE_STARTED = "pci-destroy-accepted-while-started": "destroy succeeds on a started context.",
        READ_ALLOWED_BEFORE_START = "pci-read-allowed-before-start": "Reads succeed before start.",
        CAP_FLICKERS = "pci-cap-flickers": "Every second query of the latency histogram's capability is refused.",
        CAP_CLAIMS_COUNTERS = "pci-cap-claims-counters": "The counters are said to be supported, and reading them is refused.",
        UNSUPPORTED_FIELD_SET = "pci-unsupported-field-set": "Power reporting is said to be missing, and its fields are not 0.",
        UNKNOWN_ADDRESS_ACCEPTED = "pci-unknown-address-accepted": "An address that maps to no link is read as the card's own.",
        SHORT_ADDRESS_REFUSED = "pci-short-address-refused": "An address without its domain gives NOT_FOUND.",
        ADDRESS_READS_OTHER_LINK = "pci-address-reads-other-link": "Management info by address describes a narrower link than by triple.",
        WIDTH_OUTSIDE_ENUM = "pci-width-outside-enum": "The active width is 15.",
        SPEED_IN_GIGATRANSFERS = "pci-speed-in-gigatransfers": "Link speeds are in GT/s, not generations.",
        PAYLOAD_IN_REGISTER_CODE = "pci-payload-in-register-code": "max_payload_size is the register's code, not bytes.",
        FLAG_NOT_BOOLEAN = "pci-flag-not-boolean": "aux_power_detected is its bit in the register, not 1.",
        INFO_TAIL_UNWRITTEN = "pci-info-tail-unwritten": "The status flags at the end of the management info are not written.",
        COUNTERS_OVERRUN = "pci-counters-overrun": "Reading the counters writes 8 bytes past the struct.",
        ERRORS_SWAPPED = "pci-errors-swapped": "rx_errors and tx_errors are swapped.",
        FROZEN_ERRORS = "pci-frozen-errors": "The error counters never move.",
        COUNTERS_STEP_BACK = "pci-counters-step-back": "One read in five gives a lower crc_error_tlp.",
        STALL_ABOVE_100 = "pci-stall-above-100": "The stall percentage is in hundredths.",
        BER_SWAPPED = "pci-ber-swapped": "The effective BER's magnitude and coefficient are swapped.",
        HISTOGRAM_OVERRUNS = "pci-histogram-overruns": "The latency histogram has one more bucket than its dimensions say.",
        FROZEN_HISTOGRAM = "pci-frozen-histogram": "The latency histogram never moves.",
        CAP_SUPPORT_FLICKERS = "pci-cap-support-flickers": "Every second query of the management info's support gives NOT_SUPPORTED.",
        CONTEXT_LEAKS = "pci-context-leaks": "Each create leaks a file descriptor.",
        READ_LEAKS_DESCRIPTOR = "pci-read-leaks-descriptor": "Each read of the management info leaks a file descriptor.",
        VALUES_FREEZE = "pci-values-freeze": "The counters stay as they were in the five hundredth read.",
        CAP_LEAKS = "pci-cap-leaks": "Each query of the counters' support leaks a file descriptor.",
        COUNTER_HALF_WRITTEN = "pci-counter-half-written": "The upper four bytes of tx_overflow_buffer_pkt are not written.",
        CRC_ERRORS_SWAPPED = "pci-crc-errors-swapped": "crc_error_dllp and crc_error_tlp are swapped.",
        CRASHES_AT_EXIT = "pci-crashes-at-exit": "Once a context has been created, the library's destructor crashes.",
    }
    "reader::pci" blames "driver" {
        READ_DRIVER_ERROR = "pci-read-driver-error": "One read in twenty gives DRIVER.",
    }
}

pub static RECODES: &[Recode] = &[
    Recode::crash(&CAP_NULL_CRASHES, "pci_cap_", INVALID_VALUE),
    Recode::new(
        &NULL_ACCEPTED,
        "pci_read_perf_counters_1",
        INVALID_VALUE,
        SUCCESS,
    ),
    Recode::new(&SECOND_START_ACCEPTED, "pci_start", BAD_STATE, SUCCESS),
    Recode::new(&STOP_WRONG_CODE, "pci_stop", BAD_STATE, UNKNOWN),
    Recode::new(
        &DESTROY_ACCEPTED_WHILE_STARTED,
        "pci_destroy",
        BAD_STATE,
        SUCCESS,
    ),
];
