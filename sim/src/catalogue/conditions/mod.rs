//! States of the lab that are nobody's bug.

macro_rules! conditions {
    ($($id:ident = $name:literal: $description:literal,)*) => {
        $(pub static $id: $crate::Condition = $crate::Condition {
            name: $name,
            description: $description,
            switch: $crate::catalogue::Switch::new(),
        };)*
        pub(super) static ALL: &[&$crate::Condition] = &[$(&$id),*];
    };
}

mod access;
mod card;
pub mod collectx;
pub mod dts;

pub use access::*;
pub use card::*;

static LISTS: &[&[&crate::Condition]] = &[access::ALL, card::ALL, collectx::ALL, dts::ALL];

/// Every state of the lab that the simulator can be put in.
pub fn conditions() -> impl Iterator<Item = &'static crate::Condition> {
    LISTS.iter().copied().flatten().copied()
}
