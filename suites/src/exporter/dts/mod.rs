//! The `dts` suite.
