//! The `pci` domain.
