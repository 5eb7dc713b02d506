//! Tests of sim_install.
