//! Calls in and out of order, with NULL and with duplicates, each beside its legal twin.

mod logs;
mod metrics;
mod netflow;
mod nulls;
mod options;
mod order;
mod program;
mod repetition;
mod sequences;
mod time;
mod types;
mod uncovered;
