//! The results of one machine and of its cards, judged by a policy.

mod case;
pub(crate) mod health;
mod packed;
mod sides;
mod site;
mod unit;

pub(crate) use case::quoted;
pub use case::{CaseResult, Origin};
pub(crate) use packed::{LISTED, Outline, Packer};
pub(crate) use sides::{Sides, Sighting};
pub use site::Site;
pub(crate) use unit::{DistinctSections, Unit};
