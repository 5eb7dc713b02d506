//! Other legal readings of the DPA domain.

crate::catalogue::quirks! {
    "reader::dpa" {
        WILDCARDS_ARE_ZERO = "dpa-wildcards-are-zero": "The wildcard ids are 0.",
        WORST_CASE_SIZES = "dpa-worst-case-sizes": "Sizes fit 64 rows, however few there are.",
        STARTS_INACTIVE = "dpa-starts-inactive": "Counters that nobody has used are INACTIVE, not RESET.",
        ZERO_ROWS = "dpa-zero-rows": "Counters that have not run give rows of zeros, not NOT_FOUND.",
        READ_DRAINS = "dpa-read-drains": "Reading the events empties the trace.",
        EVENTS_BY_UNIT = "dpa-events-by-unit": "Events come unit by unit, not in the order of time.",
        EMPTY_EVENTS = "dpa-empty-events": "The event list is filled up with empty samples.",
        RESTART_KEEPS_COUNTS = "dpa-restart-keeps-counts": "counter_restart sets RESET and keeps the cumulative counts.",
        NO_TRACER = "dpa-no-tracer": "The event tracer is not supported.",
    }
}
