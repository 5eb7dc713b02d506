//! Other legal readings of the DPA domain.

crate::catalogue::declare_quirks! {
    "reader::dpa" {
        WILDCARDS_ARE_ZERO = "dpa-wildcards-are-zero": "The wildcard ids are 0.",
        WORST_CASE_SIZES = "dpa-worst-case-sizes": "The size of each list fits 65536 rows, however few there are, and a read clears them all.",
        EXACT_SIZES = "dpa-exact-sizes": "The size of the list of all threads fits only those that exist.",
        STARTS_INACTIVE = "dpa-starts-inactive": "Counters that nobody has used are INACTIVE, not RESET.",
        ZERO_ROWS = "dpa-zero-rows": "Counters that have not run give rows of zeros, not NOT_FOUND.",
        READ_DRAINS = "dpa-read-drains": "Reading the events empties the trace.",
        EVENTS_BY_UNIT = "dpa-events-by-unit": "Events come unit by unit, not in the order of time.",
        EMPTY_EVENTS = "dpa-empty-events": "The event list is filled up with empty samples.",
        RESTART_KEEPS_COUNTS = "dpa-restart-keeps-counts": "counter_restart sets RESET and keeps the cumulative counts.",
        NO_TRACER = "dpa-no-tracer": "The event tracer is not supported.",
        START_KEEPS_EVENTS = "dpa-start-keeps-events": "counter_start after counter_stop adds to the trace, instead of emptying it.",
        OLD_EMPTY_EVENTS = "dpa-empty-events-hold-old-bytes": "The event list ends with empty samples that hold the thread and time of events long past.",
        ROAMING_THREADS = "dpa-threads-roam": "Each execution runs on the next of 256 execution units.",
        SMALL_EVENT_MAXIMUM = "dpa-small-event-maximum": "A maximum of over 4096 events gives NO_MEMORY.",
        SLOW_REFRESH = "dpa-counters-refresh-each-second": "Cumulative counters are brought up to date once a second.",
    }
}
