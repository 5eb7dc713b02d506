//! The run record, and every report derived from it.
