//! Publishing records through the exporter library.
