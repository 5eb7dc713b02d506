//! What is installed on this machine.
