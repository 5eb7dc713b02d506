//! Other legal readings of the PCI domain.

crate::catalogue::declare_quirks! {
    "reader::pci" {
        BAD_LINK_IS_INVALID_VALUE = "pci-bad-link-is-invalid-value": "A triple that names no link gives INVALID_VALUE, not DRIVER.",
        LINK_BEHIND_SWITCH = "pci-link-behind-switch": "The card's link is at depth 3, and the triple 0, 0, 0 names none.",
        IDLE_SWITCH_PORT = "pci-idle-switch-port": "The card's link is at depth 3, and the triple 0, 0, 0 names a port of its switch that is down.",
        ANOTHER_LINK = "pci-another-link": "No address maps to a link, and the one that answers is narrower than the port's and carries none of its traffic.",
        HISTOGRAM_CLEARS = "pci-histogram-clears": "Reading the latency histogram clears it.",
        DEGRADED_LINK = "pci-degraded-link": "The link runs narrower and slower than it could, with its lanes reversed.",
        POWER_UNKNOWN = "pci-power-unknown": "Power reporting is supported, and has no value.",
        RECOVERING_LINK = "pci-recovering-link": "The link recovers from an error ten times a second.",
    }
}
