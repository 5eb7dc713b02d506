//! The `dpa` domain.
