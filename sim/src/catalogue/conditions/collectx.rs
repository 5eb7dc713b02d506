//! The CollectX that the exporter is built on.

conditions! {
    NO_PLUGINS = "no-collectx-plugins": "CollectX has no plug-ins: every call succeeds, and nothing leaves by NetFlow, OTLP or remote write. An installed simulator goes by the files in its `lib/exporters` instead.",
    READER_FAILS = "collectx-reader-fails": "CollectX's read API opens no data file.",
    READER_CRASHES = "collectx-reader-crashes": "CollectX's read API crashes on any data file.",
    READER_HANGS = "collectx-reader-hangs": "CollectX's read API hangs on any data file.",
}
