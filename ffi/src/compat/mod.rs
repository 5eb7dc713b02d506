//! The released names of the reader wrappers, which are now named after their C functions.

pub mod adp_retx;
pub mod diag;
pub mod dpa;
pub mod pcc;
mod pci;
