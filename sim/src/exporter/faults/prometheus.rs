//! Faults in the metrics API, the scrape endpoint and remote write.

crate::catalogue::faults! {
    "exporter::prometheus" blames "library" {
        INCREMENT_REPLACES = "prometheus-increment-replaces": "An increment replaces the total.",
        COUNTER_ACCUMULATES = "prometheus-counter-accumulates": "An absolute counter value is added to the one before.",
        DROPS_RARE_INCREMENT = "prometheus-drops-rare-increment": "One increment in a hundred is lost.",
        GAUGE_LOSES_PRECISION = "prometheus-gauge-loses-precision": "A gauge passes through a `float`.",
        GAUGE_KEEPS_FIRST = "prometheus-gauge-keeps-first": "A gauge keeps its first value.",
        LARGE_VALUE_NEGATIVE = "prometheus-large-value-negative": "An integer of 2^63 or more is shown as negative.",
        COUNTER_WRAPS = "prometheus-counter-wraps": "A counter is shown in 32 bits.",
        GAUGE_TYPED_AS_COUNTER = "prometheus-gauge-typed-as-counter": "A gauge is declared a counter.",
        LABEL_UNESCAPED = "prometheus-label-unescaped": "Quotes and backslashes in a label are not escaped.",
        LABEL_CUT_SHORT = "prometheus-label-cut-short": "A label value is cut to 31 characters.",
        LABEL_VALUES_REVERSED = "prometheus-label-values-reversed": "Label values are paired with the names in reverse.",
        CONSTANT_LABEL_DROPPED = "prometheus-constant-label-dropped": "Only the first constant label is kept.",
        TYPE_LINE_REPEATED = "prometheus-type-line-repeated": "Each series has a type line of its own.",
        TIMESTAMP_IN_MICROSECONDS = "prometheus-timestamp-in-microseconds": "Samples are stamped in microseconds.",
        BUCKETS_NOT_CUMULATIVE = "prometheus-buckets-not-cumulative": "Histogram buckets are not cumulative.",
        NO_INFINITE_BUCKET = "prometheus-no-infinite-bucket": "A histogram has no infinite bucket.",
        BOUND_EXCLUSIVE = "prometheus-bound-exclusive": "A value on a bound is counted in the next bucket.",
        HISTOGRAM_DOUBLES = "prometheus-histogram-doubles": "A histogram's counts double at each flush that does not reset it.",
        HISTOGRAM_RESET_IGNORED = "prometheus-histogram-reset-ignored": "A flush that should reset a histogram does not.",
        BASE_HISTOGRAM_IGNORES_LABELS = "prometheus-base-histogram-ignores-labels": "All label values of a base histogram share one histogram.",
        MIN_INTERVAL_IGNORED = "prometheus-min-interval-ignored": "The minimum sample interval has no effect.",
        MIN_INTERVAL_SHARED = "prometheus-min-interval-shared": "The minimum sample interval is kept per name, not per series.",
        FLUSH_DOES_NOTHING = "prometheus-flush-does-nothing": "A metrics flush succeeds and delivers nothing.",
        OPTION_IGNORED = "prometheus-option-ignored": "The endpoint option is accepted and not used.",
        REMOTE_WRITE_DROPS_LABEL = "prometheus-remote-write-drops-label": "Remote write leaves out the last label of a series.",
        REMOTE_WRITE_UNSORTED_LABELS = "prometheus-remote-write-unsorted-labels": "Remote write sends labels in falling order.",
        REMOTE_WRITE_DROPS_LAST_SERIES = "prometheus-remote-write-drops-last-series": "Remote write leaves out the last of several series.",
    }
}
