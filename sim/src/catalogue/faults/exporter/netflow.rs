//! Faults in NetFlow export.

crate::catalogue::declare_faults! {
    "exporter::netflow" blames "library" {
        WRONG_VERSION = "netflow-wrong-version": "The header says version 10.",
        COUNT_HOLDS_SETS = "netflow-count-holds-sets": "The header counts flowsets, not records.",
        SEQUENCE_COUNTS_RECORDS = "netflow-sequence-counts-records": "The sequence number advances by the records in a packet.",
        SEQUENCE_RESTARTS_ON_FLUSH = "netflow-sequence-restarts-on-flush": "The sequence number returns to zero after each flush.",
        SOURCE_ID_SWAPPED = "netflow-source-id-swapped": "The source id has its bytes swapped.",
        SECONDS_HOLD_UPTIME = "netflow-seconds-hold-uptime": "The header's wall clock holds the uptime.",
        UPTIME_IN_SECONDS = "netflow-uptime-in-seconds": "The header's uptime counts seconds.",
        SPARE_BYTES_IN_SET = "netflow-spare-bytes-in-set": "A data flowset ends with 24 spare bytes.",
        ZEROS_AFTER_LAST_SET = "netflow-zeros-after-last-set": "A datagram is filled with zeros to a multiple of 512 bytes.",
        SET_LENGTH_OMITS_HEADER = "netflow-set-length-omits-header": "A data flowset's length leaves out its own header.",
        SWAPS_WORDS = "netflow-swaps-words": "Fields of four bytes are byte-swapped once more.",
        TEMPLATE_WIDENS_FIELD = "netflow-template-widens-field": "The template announces two-byte fields as four bytes wide.",
        TEMPLATE_NEVER_SENT = "netflow-template-never-sent": "No template is sent.",
        TEMPLATE_ID_RESERVED = "netflow-template-id-reserved": "Template ids start at 2, in the reserved range.",
        SECOND_LAYOUT_UNANNOUNCED = "netflow-second-layout-unannounced": "A second layout is sent under the first one's template.",
        OVERFULL_PACKETS = "netflow-overfull-packets": "A packet holds up to 31 data records.",
        MAX_PACKET_SIZE_IGNORED = "netflow-max-packet-size-ignored": "The packet size limit has no effect.",
        DROPS_RECORD_AT_SPLIT = "netflow-drops-record-at-split": "The first record of each further packet of a batch is lost.",
        REPEATS_RARE_RECORD = "netflow-repeats-rare-record": "One record in a hundred is replaced by the first of its batch.",
        DROPS_RARE_PACKET = "netflow-drops-rare-packet": "One packet in six is never sent.",
        SENT_COUNTS_PACKETS = "netflow-sent-counts-packets": "The count of records sent holds packets.",
        SENT_UNWRITTEN = "netflow-sent-unwritten": "The count of records sent is not written.",
        NULL_SENT_CRASHES = "netflow-null-sent-crashes": "A send crashes when the optional count is NULL.",
        FLUSH_DOES_NOTHING = "netflow-flush-does-nothing": "A flush succeeds and sends nothing.",
        DESTROY_DISCARDS_BUFFER = "netflow-destroy-discards-buffer": "What is still buffered at destroy is lost.",
        FILE_WRITE_IGNORED = "netflow-file-write-ignored": "NetFlow writes no files, though file write was enabled after init.",
        BUFFER_SIZE_IGNORED = "netflow-buffer-size-ignored": "A buffer size that is set after init reads back, and has no effect.",
        BUFFER_SIZE_READS_BACK_DEFAULT = "netflow-buffer-size-reads-back-default": "The buffer size always reads back as its default.",
    }
}
