//! A stand-in for the DOCA Telemetry Service.
