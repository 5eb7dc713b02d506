//! The reports, from records that the tests make up.

mod bundles;
mod comparing;
mod journal;
mod lab;
mod merging;
mod outcomes;
mod outputs;
mod page;
mod waivers;
