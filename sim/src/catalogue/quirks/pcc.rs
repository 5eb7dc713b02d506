//! Other legal readings of the PCC domain.

crate::catalogue::declare_quirks! {
    "reader::pcc" {
        DEPRECATED_LIMITS_ZERO = "pcc-deprecated-limits-zero": "From 3.4 on, the two deprecated limits read 0.",
        EMPTY_SLOT_IS_DRIVER_ERROR = "pcc-empty-slot-is-driver-error": "The status, description and counter count of an empty slot give DRIVER.",
        GAUGE = "pcc-gauge": "The last counter of each slot is a gauge, which rises and falls whatever is cleared.",
        LONGEST_TEXTS = "pcc-longest-texts": "Each description fills its buffer, up to a final NUL.",
        ARRAY_ZERO_FILLED = "pcc-array-zero-filled": "A read zeroes the caller's array beyond the count, up to the maximum.",
    }
}
