//! The `netflow` suite.
