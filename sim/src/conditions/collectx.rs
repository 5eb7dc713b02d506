//! The CollectX that the exporter is built on.

conditions! {}
