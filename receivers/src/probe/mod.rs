//! The OTLP client: the control for OTLP receivers, and `doca-hil otlp send`.
