//! Faults in OTLP metrics and logs.

crate::catalogue::declare_faults! {
    "exporter::otlp" blames "library" {
        DROPS_RARE_POINT = "otlp-drops-rare-point": "One data point in a hundred is lost.",
        DROPS_RARE_LOG = "otlp-drops-rare-log": "One log record in a hundred is lost.",
        SENDS_TWICE = "otlp-sends-twice": "An accepted request is sent again.",
        GRPC_DROPS_LAST = "otlp-grpc-drops-last": "Over gRPC, the last item of each request is lost.",
        INTEGER_THROUGH_DOUBLE = "otlp-integer-through-double": "Integers are rounded through a `double`.",
        TIME_IN_MICROSECONDS = "otlp-time-in-microseconds": "Points are stamped in microseconds.",
        TIME_MISSING = "otlp-time-missing": "Points have no time.",
        LOG_TIME_FROM_BOOT = "otlp-log-time-from-boot": "Log records are stamped with a clock that starts at boot.",
        START_AFTER_TIME = "otlp-start-after-time": "A cumulative point starts after its own time.",
        DROPS_LABEL = "otlp-drops-label": "A point loses its last attribute.",
        BUCKETS_CUMULATIVE = "otlp-buckets-cumulative": "Histogram buckets are cumulative.",
        NO_OVERFLOW_BUCKET = "otlp-no-overflow-bucket": "A histogram has no overflow bucket.",
        INFINITE_BOUND = "otlp-infinite-bound": "Infinity is sent as an explicit bound.",
        SEVERITY_IGNORED = "otlp-severity-ignored": "An event's own severity gives way to the scope's default.",
        RESOURCE_MIXED_UP = "otlp-resource-mixed-up": "Every log record carries the first resource.",
        SCOPE_MIXED_UP = "otlp-scope-mixed-up": "Log records are filed under the first scope of their request.",
        LOG_INTEGER_TRUNCATED = "otlp-log-integer-truncated": "An integer attribute is kept in 32 bits.",
        LOG_TEXT_CUT_SHORT = "otlp-log-text-cut-short": "A text attribute is cut to 63 characters.",
        LOGS_FLUSH_DOES_NOTHING = "otlp-logs-flush-does-nothing": "A logs flush succeeds and delivers nothing.",
        RETRIES_PERMANENT_ERROR = "otlp-retries-permanent-error": "A request that was refused for good is sent again.",
        RESENDS_PARTIAL_SUCCESS = "otlp-resends-partial-success": "A request that was partly accepted is sent again.",
        STOPS_AFTER_REFUSAL = "otlp-stops-after-refusal": "Nothing more is sent once a request was refused or partly accepted.",
        ENVIRONMENT_BEATS_OPTION = "otlp-environment-beats-option": "The receiver option gives way to the environment variable.",
        DESTROY_HANGS_WITHOUT_RECEIVER = "otlp-destroy-hangs-without-receiver": "Teardown never returns while a request cannot be delivered.",
    }
}
