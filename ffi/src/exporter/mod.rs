//! Thin wrappers over the exporter library.
