//! Records reach the data files, where every byte of each is checked.

mod buffering;
mod layout;
mod opaque;
mod settings;
mod throughput;
mod typed;
