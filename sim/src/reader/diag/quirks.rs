//! Other legal readings of the diag domain.

crate::catalogue::quirks! {
    "reader::diag" {
        SMALL_LIMITS = "diag-small-limits": "The device takes 8 IDs and 2^10 samples.",
        OTHER_DEFAULTS = "diag-other-defaults": "A new context has other defaults.",
        LONGER_PERIOD = "diag-longer-period": "The real period is 1.5 times the one asked for, and at least 250 µs.",
        PADDED_SAMPLES = "diag-padded-samples": "Each sample is padded with zeros to a multiple of 64 bytes.",
        SHORT_READS = "diag-short-reads": "A query gives at most half of what it is asked for.",
        EMPTY_READS = "diag-empty-reads": "One query in three finds nothing new, and its samples come with the next.",
        LATE_SAMPLES = "diag-late-samples": "Samples become readable 5 ms after they are taken.",
        SLOW_CALLS = "diag-slow-calls": "Starting takes 20 ms, and a query 1 ms.",
        IDS_WRAP_AT_32_BITS = "diag-sample-ids-wrap-at-32-bits": "Sample IDs start just below 2^32, and wrap there.",
        IDS_WRAP_AT_16_BITS = "diag-sample-ids-wrap-at-16-bits": "Sample IDs start just below 2^16, and wrap there.",
        IDS_START_OVER = "diag-sample-ids-start-over": "Sample IDs start again after restart.",
        COUNTERS_FROM_ZERO = "diag-counters-from-zero": "Counters are zero at each start.",
        COUNTERS_RUN_ON = "diag-counters-run-on": "Counters keep one zero point across contexts.",
        BYTES_WITHOUT_CHECKSUM = "diag-bytes-without-checksum": "Byte counters leave out each frame's 4-byte checksum.",
        BYTES_WITH_PREAMBLE = "diag-bytes-with-preamble": "Byte counters include 20 bytes of preamble and gap for each frame.",
        PORTS_SWAPPED = "diag-ports-swapped": "Port 0 of an ID is the card's last port.",
        OWN_PORT_ONLY = "diag-own-port-only": "Port 0 of an ID is the opened function's port, and no other is offered.",
        FEWER_IDS = "diag-fewer-ids": "Only port bytes and packets, and the ICMC counters, are offered.",
        PORT_IDS_SYNC = "diag-port-ids-can-sync": "Port counters work with a synchronised start too.",
        CLOCK_UNSET = "diag-real-time-clock-unset": "Nobody has set the real-time clock, so it counts from power-on.",
        OWNER_PER_PORT = "diag-owner-per-port": "Each port has an owner of its own.",
        OWNER_IS_PROCESS = "diag-owner-is-a-process": "The owning process may create a second context.",
        OWNER_OUTLIVES_PROCESS = "diag-owner-outlives-process": "A process that dies owning diag stays the owner until another uses force.",
        LENIENT_ORDER = "diag-lenient-order": "A repeated apply_config or start, and check_data_id after the IDs are applied, succeed.",
        IDS_APPENDED = "diag-ids-appended": "A second list of IDs is added to the first instead of replacing it.",
        SIZE_WHEN_READY = "diag-size-known-when-ready": "get_sample_size answers once the IDs are applied.",
        DESTROY_WHEN_CONFIGURED = "diag-destroy-when-configured": "destroy accepts a context that is configured and not running.",
    }
}
