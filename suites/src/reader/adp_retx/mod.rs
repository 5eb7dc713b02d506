//! The `adp_retx` domain.
