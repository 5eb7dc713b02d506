//! Other legal readings of the PCI domain.

crate::catalogue::quirks! {
    "reader::pci" {
        BAD_LINK_IS_INVALID_VALUE = "pci-bad-link-is-invalid-value": "A triple that names no link gives INVALID_VALUE, not DRIVER.",
        LINK_BEHIND_SWITCH = "pci-link-behind-switch": "The card's link is at depth 3, and the triple 0, 0, 0 names none.",
        HISTOGRAM_CLEARS = "pci-histogram-clears": "Reading the latency histogram clears it.",
        DEGRADED_LINK = "pci-degraded-link": "The link runs narrower and slower than it could, with its lanes reversed.",
        POWER_UNKNOWN = "pci-power-unknown": "Power reporting is supported, and has no value.",
        RECOVERING_LINK = "pci-recovering-link": "The link recovers from an error ten times a second.",
    }
}
