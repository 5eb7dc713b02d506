//! Wrappers for the `pcc` reader: counters of programmable congestion control.
