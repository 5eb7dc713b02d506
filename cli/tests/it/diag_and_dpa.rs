//! The diag and dpa cases, on cards that behave as real ones are reported to.
