//! The `diag` domain.
