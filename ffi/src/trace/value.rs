//! Arguments on their way into the trace, as words, and out of it, as values.

use std::ffi::c_char;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::sys::doca_telemetry_pci_dpn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Unsigned,
    Signed,
    Float,
    Pointer,
    Text,
    List,
    PciLink,
}

/// A C argument that fits a word.
pub(crate) trait Word: Copy {
    const KIND: Kind;
    fn word(self) -> u64;
}

macro_rules! words {
    ($kind:ident: $($ty:ty $([$generic:ident])?),* => |$value:ident| $word:expr) => {$(
        impl$(<$generic>)? Word for $ty {
            const KIND: Kind = Kind::$kind;

            fn word(self) -> u64 {
                let $value = self;
                $word
            }
        }
    )*};
}

words!(Unsigned: bool, u8, u16, u32, u64, usize => |number| number as u64);
words!(Signed: i32, i64 => |number| number as u64);
words!(Float: f64 => |number| number.to_bits());
words!(Pointer: *const T [T], *mut T [T] => |pointer| pointer.addr() as u64);
words!(Pointer: Option<unsafe extern "C" fn(*mut c_char)> => |callback| callback.map_or(0, |code| code as usize as u64));
words!(PciLink: doca_telemetry_pci_dpn => |link| u64::from_le_bytes([link.depth, link.pci_index, link.node, 0, 0, 0, 0, 0]));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Pointer(u64),
    /// A long text is cut, and then ends in an ellipsis.
    Text(String),
    /// Of a long list, the start.
    List(Vec<u64>),
    PciLink {
        depth: u8,
        pci_index: u8,
        node: u8,
    },
}

impl Value {
    pub(super) fn from_word(kind: Kind, word: u64) -> Self {
        let [depth, pci_index, node, ..] = word.to_le_bytes();
        match kind {
            Kind::Unsigned => Self::Unsigned(word),
            Kind::Signed => Self::Signed(word as i64),
            Kind::Float => Self::Float(f64::from_bits(word)),
            Kind::Pointer | Kind::Text | Kind::List => Self::Pointer(word),
            Kind::PciLink => Self::PciLink {
                depth,
                pci_index,
                node,
            },
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // A number this large is a data id or a mask.
            Self::Unsigned(number) if number >> 56 != 0 => write!(f, "{number:#x}"),
            Self::Unsigned(number) => write!(f, "{number}"),
            Self::Signed(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Pointer(0) => f.write_str("NULL"),
            Self::Pointer(address) => write!(f, "{address:#x}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(numbers) => {
                let numbers: Vec<String> = numbers
                    .iter()
                    .map(|number| format!("{number:#x}"))
                    .collect();
                write!(f, "{{{}}}", numbers.join(", "))
            }
            Self::PciLink {
                depth,
                pci_index,
                node,
            } => write!(f, "{{{depth}, {pci_index}, {node}}}"),
        }
    }
}
