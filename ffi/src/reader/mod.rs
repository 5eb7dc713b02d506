//! Thin wrappers over the six reader domains.
