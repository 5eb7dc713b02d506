//! The counter readers, one folder per domain and in it one module per verb.

mod adp_retx;
mod diag;
mod dpa;
mod lifecycle;
mod pcc;
mod pci;
mod phy;
