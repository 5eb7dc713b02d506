//! Other legal readings that several reader domains share.

crate::catalogue::declare_quirks! {
    "reader" {
        CREATE_IGNORES_SUPPORT = "reader-create-ignores-support": "Outside diag, create succeeds on a device that lacks the domain; its reads are refused.",
        SLOW_READS = "reader-slow-reads": "Outside diag, each read takes 2 ms, as a firmware command may.",
        SLOW_UNDER_LOAD = "reader-slow-under-load": "Outside diag, a read takes 30 ms while the port sends.",
        REFRESHED_EACH_SECOND = "reader-refreshed-each-second": "The firmware refreshes the PHY and PCIe counters once a second.",
    }
}
