//! A night on many CI runners: its table of rigs, its jobs, and the merge of what they deliver.

pub mod jobs;
pub mod merge;
pub mod table;
