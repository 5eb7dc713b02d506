//! The `otlp` suite.
