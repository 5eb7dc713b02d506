//! The install agrees with itself and with our declarations.
