//! Faults in the library's link to DTS.

crate::catalogue::declare_faults! {
    "exporter::dts" blames "library" {
        STATUS_ALWAYS_CONNECTED = "dts-status-always-connected": "The status is CONNECTED with no DTS.",
        STATUS_FAILED_WHEN_DISABLED = "dts-status-failed-when-disabled": "The status is FAILED when IPC was never enabled.",
        STATUS_FAILED_WHEN_CONNECTED = "dts-status-failed-when-connected": "The status is FAILED while data flows.",
        STATUS_UNWRITTEN = "dts-status-unwritten": "The status call succeeds and writes nothing.",
        DROPS_FIRST_PAGE = "dts-drops-first-page": "The first page on a connection is lost.",
        DROPS_EVERYTHING = "dts-drops-everything": "Every page reaches DTS empty.",
        DROPS_RARE_ENTRY = "dts-drops-rare-entry": "One entry in a hundred is lost on the way to DTS.",
        DROPS_LAST_ENTRY = "dts-drops-last-entry": "The last of several entries in a page is lost.",
        REPEATS_PAGE = "dts-repeats-page": "Every page reaches DTS twice.",
        FLIPS_BIT = "dts-flips-bit": "Records and opaque events reach DTS with a bit flipped.",
        DROPS_OPAQUE = "dts-drops-opaque": "Opaque events and NetFlow never reach DTS.",
        DROPS_LOGS = "dts-drops-logs": "Log records never reach DTS.",
        DROPS_LABELS = "dts-drops-labels": "Samples reach DTS without their last label.",
        COUNTER_WRAPS = "dts-counter-wraps": "Counters reach DTS in 32 bits.",
        DESTROY_SKIPS_IPC = "dts-destroy-skips-ipc": "The page that is delivered at destroy does not go to DTS.",
        NEVER_RECONNECTS = "dts-never-reconnects": "A lost connection is never made again.",
        TIMEOUT_IGNORED = "dts-timeout-ignored": "A flush waits for ever on a DTS that does not answer.",
        CRASHES_WHEN_GONE = "dts-crashes-when-gone": "A flush crashes once DTS has gone.",
        ABSENCE_BLOCKS_FILES = "dts-absence-blocks-files": "While DTS is absent, no other output gets data.",
        FLUSH_RAISES_SIGPIPE = "dts-flush-raises-sigpipe": "A flush writes to the socket of a DTS that has gone, and so raises SIGPIPE.",
        LABEL_CUT_AT_LINE_BREAK = "dts-label-cut-at-line-break": "A label reaches DTS only up to its first line break.",
    }
}
