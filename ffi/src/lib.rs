//! DOCA's C declarations, the run-time loader, the call trace and thin wrappers.
