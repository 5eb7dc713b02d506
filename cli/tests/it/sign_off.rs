//! Tests of sign_off.
