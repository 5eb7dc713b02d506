//! The receivers, from outside: real sockets, and with `docker_` the real programs.

mod containers;
mod dts;
mod netflow;
mod otlp;
mod remote_write;
mod scraper;
mod settings;
mod support;
