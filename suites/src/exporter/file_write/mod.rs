//! The `file_write` suite.
