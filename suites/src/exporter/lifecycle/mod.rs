//! The `lifecycle` suite.
