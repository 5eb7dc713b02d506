//! Other legal readings of data files, the order of calls and NetFlow.

crate::catalogue::quirks! {
    "exporter::file_write" {
        FILE_SLOW_FLUSH = "file-slow-flush": "A flush takes a fifth of a second.",
        FILE_ASYNCHRONOUS = "file-asynchronous": "Pages reach the disk a while after the flush has returned.",
        FILE_SPLIT_RECORDS = "file-split-records": "Data files are cut into blocks of 4 KiB, with no regard for records.",
        FILE_PADDED_PAGES = "file-padded-pages": "Every page is padded to the size of the buffer.",
        FILE_HASH_FOLDER = "file-hash-folder": "A hash folder lies between the date and the source.",
        FILE_NOT_VERBATIM = "file-not-verbatim": "Records are encoded, so their bytes cannot be found.",
        FILE_EXCEEDS_LIMIT = "file-exceeds-limit": "A data file is closed only after it has passed its size limit.",
        FILE_OPENED_AT_START = "file-opened-at-start": "A source's first data file exists, empty, from its start.",
        FILE_SCHEMA_ELSEWHERE = "file-schema-elsewhere": "The schema lies in the data root itself, under another name.",
        FILE_SCHEMA_LATE = "file-schema-late": "The schema is written when a source starts.",
        FILE_ROOT_NOT_CREATED = "file-root-not-created": "The data root must exist already.",
        FILE_UNWRITABLE_ROOT_ACCEPTED = "file-unwritable-root-accepted": "An unwritable data root does not fail the start.",
        FILE_ROOT_NEEDED_FOR_OPAQUE = "file-root-needed-for-opaque": "Opaque events need a writable data root even with file write off.",
        FILE_SMALL_USABLE_BUFFER = "file-small-usable-buffer": "Metadata takes half of the buffer.",
        FILE_SMALL_OPAQUE_LIMIT = "file-small-opaque-limit": "An opaque event holds at most 1000 bytes.",
        FILE_LARGE_RECORD_ACCEPTED = "file-large-record-accepted": "A record larger than the buffer is delivered alone.",
        FILE_DECIMAL_MEGABYTE = "file-decimal-megabyte": "The default size limit is 1000000 bytes.",
        STRINGS_NOT_COPIED = "exporter-strings-not-copied": "Setters keep the caller's pointer and read it later.",
    }
    "exporter::lifecycle" {
        EARLY_SOURCE_ACCEPTED = "exporter-early-source-accepted": "A source can be made before its schema is started.",
        LATE_TYPE_ACCEPTED = "exporter-late-type-accepted": "Adding a type to a started schema succeeds.",
        SECOND_START_ACCEPTED = "exporter-second-start-accepted": "Starting a schema or a source again succeeds.",
        OPAQUE_ALWAYS_ON = "exporter-opaque-always-on": "Opaque events and logs work without being enabled.",
        UNDOCUMENTED_MISUSE_CRASHES = "exporter-undocumented-misuse-crashes": "A report crashes on an unknown type, NULL records or a negative count.",
        TAG_OPTIONAL = "exporter-tag-optional": "A source with an id starts without a tag.",
        FEW_TYPES = "exporter-few-types": "A schema holds 64 types.",
        UNKNOWN_INDEX_REFUSED = "exporter-unknown-index-refused": "An index that names no field is refused.",
        METRICS_MISUSE_BAD_STATE = "exporter-metrics-misuse-bad-state": "A metrics call without a context gives BAD_STATE.",
        ONE_METRICS_CONTEXT = "exporter-one-metrics-context": "A process has one metrics context at a time.",
        COARSE_CLOCK = "exporter-coarse-clock": "The timestamp advances in whole milliseconds.",
        NETFLOW_SEND_BEFORE_START_ACCEPTED = "netflow-send-before-start-accepted": "A send between init and start succeeds, and sends nothing.",
    }
    "exporter::netflow" {
        NETFLOW_SHORT_SENDS = "netflow-short-sends": "A send takes at most 17 records.",
        NETFLOW_UNPADDED = "netflow-unpadded": "Flowsets are not padded.",
        NETFLOW_TEMPLATE_ALONE = "netflow-template-alone": "Templates travel in packets of their own.",
        NETFLOW_TEMPLATE_IN_EVERY_PACKET = "netflow-template-in-every-packet": "Every packet repeats its template.",
        NETFLOW_TEMPLATE_SELDOM = "netflow-template-seldom": "A template is repeated only after 100 packets.",
        NETFLOW_HIGH_TEMPLATE_IDS = "netflow-high-template-ids": "Template ids start at 1024.",
        NETFLOW_SEQUENCE_NEAR_WRAP = "netflow-sequence-near-wrap": "The first sequence number is just below 2^32.",
        NETFLOW_UPTIME_FROM_BOOT = "netflow-uptime-from-boot": "The uptime is that of the machine.",
        NETFLOW_SMALL_PACKETS = "netflow-small-packets": "Packets hold at most 1400 bytes unless told otherwise.",
        NETFLOW_UNBUFFERED = "netflow-unbuffered": "Packets leave at once, with no flush.",
    }
}
