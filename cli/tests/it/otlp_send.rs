//! Tests of otlp_send.
