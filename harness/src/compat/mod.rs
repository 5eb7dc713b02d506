//! Released names and scenarios that have moved. They are deprecated, and nothing of ours uses them.
//!
//! A type, a module or a plain function that only has a new name is re-exported where it stands.

pub(crate) mod delivery;
pub(crate) mod lifecycle;
mod methods;
pub(crate) mod stimuli;
