//! The DTS that the exporter talks to.

conditions! {}
