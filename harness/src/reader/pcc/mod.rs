//! What the `pcc` cases may say: counters of programmable congestion control.
