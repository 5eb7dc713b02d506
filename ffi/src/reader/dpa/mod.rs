//! Wrappers for the `dpa` reader: processes, threads and counters of the datapath accelerator.
