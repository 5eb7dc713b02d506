//! Tests that use the binary as a user would.

mod bad_input;
mod catalogue;
mod delivery;
mod diag_and_dpa;
mod doctor;
mod exporter;
mod golden;
mod install;
mod interruptions;
mod labs;
mod layouts;
mod limits;
mod nextest;
mod otlp_send;
mod real_load;
mod released;
mod reports;
mod reproducers;
mod selftest;
mod sign_off;
mod sim_install;
mod supervision;
mod support;
mod survey;
mod throughput;
