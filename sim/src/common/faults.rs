//! Broken installs. Those of files take effect when the install is written.

crate::catalogue::faults! {
    "install" blames "install" {
        RUNTIME_OLDER = "install-runtime-older": "The library that loads is from an older release than the files around it.",
        RUNTIME_OTHER_UPDATE = "install-runtime-other-update": "The library that loads is from a later update of the same release.",
        STALE_VERSION_FILE = "install-stale-version-file": "applications/VERSION was left by an older release.",
        STALE_CAPS = "install-stale-doca-caps": "doca_caps reports an older release.",
        STALE_COMMON_MODULE = "install-stale-common-module": "doca-common.pc names an older release.",
        STALE_TELEMETRY_MODULE = "install-stale-telemetry-module": "doca-telemetry.pc alone names an older release.",
        STALE_EXPORTER_MODULE = "install-stale-exporter-module": "doca-telemetry-exporter.pc alone names an older release.",
    }
}
