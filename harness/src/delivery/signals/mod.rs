//! Following metrics, events and logs to OTLP, Prometheus and DTS.
