//! The conformance cases, and nothing else. The folders are the index: a case's id is its path.

mod exporter;
mod install;
mod reader;
