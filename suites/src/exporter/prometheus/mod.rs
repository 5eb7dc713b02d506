//! The `prometheus` suite.
