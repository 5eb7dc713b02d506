//! The `pcc` domain.
