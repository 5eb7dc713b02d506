//! Tests that use the binary as a user would.

mod bad_input;
mod doctor;
mod install;
mod layouts;
mod otlp_send;
mod reports;
mod sign_off;
mod sim_install;
mod support;
