//! Broken installs. Those of files take effect when the install is written.

crate::catalogue::declare_faults! {
    "reader" blames "driver" {
        FAILS_UNDER_LOAD = "reader-fails-under-load": "A read gives DRIVER while the port sends.",
    }
    "install" blames "install" {
        RUNTIME_OLDER = "install-runtime-older": "The library that loads is from an older release than the files around it.",
        RUNTIME_OTHER_UPDATE = "install-runtime-other-update": "The library that loads is from a later update of the same release.",
        STALE_VERSION_FILE = "install-stale-version-file": "applications/VERSION was left by an older release.",
        STALE_CAPS = "install-stale-doca-caps": "doca_caps reports an older release.",
        STALE_COMMON_MODULE = "install-stale-common-module": "doca-common.pc names an older release.",
        STALE_TELEMETRY_MODULE = "install-stale-telemetry-module": "doca-telemetry.pc alone names an older release.",
        STALE_EXPORTER_MODULE = "install-stale-exporter-module": "doca-telemetry-exporter.pc alone names an older release.",
        CHANGED_PROTOTYPE = "install-changed-prototype": "The headers give a diag function a wider output.",
        CHANGED_ENUMERATOR = "install-changed-enumerator": "The headers give a diag enumerator another value.",
        FUNCTIONS_MISSING = "install-functions-missing": "The libraries lack source_report and diag_query_counters, which their headers declare.",
        UNLINKABLE_COMMON_MODULE = "install-unlinkable-common-module": "doca-common.pc names a library that does not exist. Only with `sim install`.",
        UNLINKABLE_TELEMETRY_MODULE = "install-unlinkable-telemetry-module": "doca-telemetry.pc names a library that does not exist. Only with `sim install`.",
        UNLINKABLE_EXPORTER_MODULE = "install-unlinkable-exporter-module": "doca-telemetry-exporter.pc names a library that does not exist. Only with `sim install`.",
        SAMPLE_DOES_NOT_BUILD = "install-sample-does-not-build": "The exporter sample needs a header that is not installed. Only with `sim install`.",
        EXPORTER_SAMPLE_FAILS = "install-exporter-sample-fails": "The exporter sample enables no destination. Only with `sim install`.",
        READER_SAMPLE_FAILS = "install-reader-sample-fails": "The PHY sample destroys a context that it has not stopped. Only with `sim install`.",
        DAMAGED_READER_LIBRARY = "install-damaged-reader-library": "libdoca_telemetry does not load. Only with `sim install`.",
        DAMAGED_EXPORTER_LIBRARY = "install-damaged-exporter-library": "libdoca_telemetry_exporter does not load. Only with `sim install`.",
    }
}
