//! A simulated DOCA behind the same C ABI, with faults and quirks.
