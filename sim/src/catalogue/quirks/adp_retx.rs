//! Other legal readings of the adaptive-retransmission domain.

crate::catalogue::declare_quirks! {
    "reader::adp_retx" {
        USABLE_DEFAULTS = "adp-retx-usable-defaults": "A new context can be started with no setting changed.",
        START_KEEPS_BINS = "adp-retx-start-keeps-bins": "start does not zero the bins, which begin just below 2^32.",
        READS_ALL_BINS = "adp-retx-reads-all-bins": "A read gives the maximum number of bins, not the configured one.",
        FEW_BINS = "adp-retx-few-bins": "The device has 4 bins.",
    }
}
