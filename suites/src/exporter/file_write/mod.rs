//! Records reach the data files, where every byte of each is checked.

mod buffering;
mod layout;
mod opaque;
mod settings;
mod sizes;
mod throughput;
mod typed;
