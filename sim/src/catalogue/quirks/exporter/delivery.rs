//! Other legal readings of delivery to Prometheus, OTLP and DTS.

crate::catalogue::declare_quirks! {
    "exporter::prometheus" {
        PROMETHEUS_LATE_LISTENER = "prometheus-late-listener": "The endpoint listens only a second after the start.",
        PROMETHEUS_LAGGING_VALUES = "prometheus-lagging-values": "Values appear a second after their flush.",
        PROMETHEUS_EXTRA_LABELS = "prometheus-extra-labels": "Every series also has the source's id and tag as labels.",
        PROMETHEUS_TOTAL_SUFFIX = "prometheus-total-suffix": "Counters get the suffix `_total` when they lack it.",
        PROMETHEUS_UNTYPED = "prometheus-untyped": "There are no type or help lines.",
        PROMETHEUS_EXPONENT_FORM = "prometheus-exponent-form": "Values and bounds are doubles in exponent form.",
        PROMETHEUS_NO_TIMESTAMPS = "prometheus-no-timestamps": "Scraped samples have no timestamp.",
        PROMETHEUS_BUSY_PORT_REFUSED = "prometheus-busy-port-refused": "The schema does not start when the endpoint's port is taken.",
        METRICS_FLUSH_COVERS_HISTOGRAMS = "metrics-flush-covers-histograms": "The metrics flush also publishes histograms.",
        METRICS_DEFAULT_INTERVAL = "metrics-default-interval": "Metrics are flushed every 100 ms unless told otherwise.",
        METRICS_NO_TIMER = "metrics-no-timer": "Flush intervals are only checked when a sample is added.",
        METRICS_INTERVAL_BY_OWN_CLOCK = "metrics-interval-by-own-clock": "The minimum sample interval goes by the library's clock, not by the samples' stamps.",
        EVENTS_BY_FIELD_NAME = "exporter-events-by-field-name": "A typed event's series are named after the field alone. This is the default.",
        EVENTS_BY_TYPE_NAME = "exporter-events-by-type-name": "A typed event's series are named after the type and the field.",
        EVENTS_WITHOUT_TEXT = "exporter-events-without-text": "A typed event's text is a label only if its field is an index.",
        PROMETHEUS_INDEXES_IGNORED = "prometheus-indexes-ignored": "No variable or key makes a field an index, so a scrape has only the latest event of each type.",
        PROMETHEUS_EXACT_DOUBLES = "prometheus-exact-doubles": "A scrape has every digit of a double, and not only six.",
        REMOTE_WRITE_NEEDS_OPTION = "prometheus-remote-write-needs-option": "No variable names the library's remote-write receiver.",
        REMOTE_WRITE_GIVES_UP = "prometheus-remote-write-gives-up": "Nothing more is written once a request has failed for a passing reason.",
        EVENTS_NOT_EXPORTED = "exporter-events-not-exported": "Typed events do not become series, except in the scrape of a release that has no metrics API.",
        NUMBERS_FOLLOW_THE_LOCALE = "prometheus-numbers-follow-the-locale": "A scrape has the decimal sign of the program's locale.",
    }
    "exporter::otlp" {
        OTLP_JSON = "otlp-json": "HTTP bodies are JSON.",
        OTLP_GZIP = "otlp-gzip": "Requests are compressed with gzip.",
        OTLP_SLOW = "otlp-slow": "Each request leaves after a delay of 300 ms.",
        OTLP_SMALL_REQUESTS = "otlp-small-requests": "A request holds at most seven items.",
        OTLP_NEVER_RETRIES = "otlp-never-retries": "A request is tried once, over remote write too.",
        OTLP_GIVES_UP = "otlp-gives-up": "Nothing more is sent once a request has failed for a passing reason.",
        OTLP_GRPC_NEEDS_OPTION = "otlp-grpc-needs-option": "The transport variable is ignored, so only the option selects gRPC.",
        OTLP_COUNTERS_AS_GAUGES = "otlp-counters-as-gauges": "Counters are sent as gauges.",
        OTLP_DELTA_SUMS = "otlp-delta-sums": "Sums have delta temporality.",
        OTLP_EXTRA_ATTRIBUTES = "otlp-extra-attributes": "Resources, points and log records have attributes of the library's own.",
        OTLP_ONE_SIGNAL = "otlp-one-signal": "Only the signal that the receiver's URL names is sent.",
        OTLP_EVENT_NAME_IN_BODY = "otlp-event-name-in-body": "The event name is the log's body, and there is no severity number.",
        OTLP_OBSERVED_TIME_ONLY = "otlp-observed-time-only": "A log record has only an observed time.",
    }
    "exporter::dts" {
        DTS_SLOW_ATTACH = "dts-slow-attach": "The link to DTS comes up only 300 ms after the start.",
        DTS_STALE_STATUS = "dts-stale-status": "The status stays CONNECTED until a page fails to go.",
        DTS_KEEPS_UNSENT_PAGES = "dts-keeps-unsent-pages": "Pages that DTS missed are sent when it returns.",
    }
}
