//! The reports, from records that the tests make up.

mod acceptance;
mod bundles;
mod causes;
mod comparing;
mod evidence;
mod health;
mod history;
mod journal;
mod lab;
mod large;
mod merging;
mod outcomes;
mod outputs;
mod page;
mod waivers;
