//! Other legal readings of the PHY domain.

crate::catalogue::declare_quirks! {
    "reader::phy" {
        UNKNOWN_TAILS_WRITTEN = "phy-unknown-tails-written": "Structs whose end is not public are written well past their known fields.",
        ONLY_VALID_ENTRIES = "phy-only-valid-entries": "Padding, and lanes, bins and pages beyond their count, are left unwritten.",
        NO_CLEAR_TIME = "phy-no-clear-time": "time_since_last_clear is 0, which means unsupported.",
        NO_FEC = "phy-no-fec": "The link runs without FEC, so it has no histogram.",
        NEWER_FEC_MODE = "phy-newer-fec-mode": "On 3.6, the FEC mode is a value that no public source lists.",
        UNKNOWN_CABLE = "phy-unknown-cable": "The cable is of an unknown type and has no monitoring, so module info and DDM are not supported.",
        UNKNOWN_MODULE_VALUE = "phy-unknown-module-value": "The module holds a value that the library does not know, so reading it gives INVALID_VALUE.",
        UNKNOWN_LINK_VALUE = "phy-unknown-link-value": "The link has a state that the library does not know, so operation info gives INVALID_VALUE.",
        BER_FLOOR = "phy-ber-floor": "The effective BER reads 15e-255, the firmware's way of saying none.",
        JUNK_SYMBOL_ERRORS = "phy-junk-symbol-errors": "On Ethernet, the symbol fields hold arbitrary values.",
    }
}
