//! The DTS that the exporter talks to.

conditions! {
    DTS_PRIVATE_SHM = "dts-private-shm": "DTS has a /dev/shm of its own, as in a pod: the `telemetry` folder of ours.",
    DTS_TOO_OLD = "dts-too-old": "DTS is of DOCA 3.2.1. It takes typed and opaque events over IPC, and neither metrics nor logs.",
}
