//! Reconciles what was sent against what was seen.
