//! Ports, listener threads and plain HTTP, shared by the receivers.

pub(crate) mod client;
pub(crate) mod http;
mod port;
mod server;

pub(crate) use port::{Claim, Port};
pub(crate) use server::Server;
