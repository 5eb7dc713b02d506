//! What the `dpa` cases may say: processes, threads and counters of the datapath accelerator.
