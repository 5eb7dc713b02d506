//! The `phy` domain.
