#![expect(unsafe_code, reason = "the tests call C functions directly")]

mod bindings;
mod built_in;
mod choice;
mod differences;
mod layouts;
mod loader;
mod support;
mod trace;
mod wrappers;
