//! Ports, listener threads and plain HTTP, shared by the receivers.

pub(crate) mod client;
pub(crate) mod http;
mod port;
mod server;

pub use port::UDP_BUFFER;
pub(crate) use port::{Claim, Port};
pub(crate) use server::{Server, thread_time};
