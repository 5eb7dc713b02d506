//! The public documents that clauses rest on.

use std::fmt;

const API: &str = "https://docs.nvidia.com/doca/api";

#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// A function's page in the API reference, by its full C name.
    Function(&'static str),
    /// A struct's page in the API reference.
    Struct(&'static str),
    /// A programming guide, by the last part of its address, such as `doca-telemetry-diag`.
    Guide(&'static str),
    /// One of NVIDIA's workflow guides, such as `doca-telemetry-exporter`.
    Workflow(&'static str),
    /// An RFC and its section.
    Rfc(u32, &'static str),
    /// Any other standard or public page.
    Url(&'static str),
    /// What was published arrives unchanged, and a counter follows what it counts.
    MeaningOfData,
    /// No source covers it.
    Silent,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(name) => write!(f, "{API}/functions/{}", name.replace('_', "-")),
            Self::Struct(name) => write!(f, "{API}/structs/{}", name.replace('_', "-")),
            Self::Guide(name) => write!(f, "https://networking-docs.nvidia.com/doca/sdk/{name}"),
            Self::Workflow(name) => {
                write!(
                    f,
                    "https://github.com/NVIDIA/skills/tree/main/skills/{name}"
                )
            }
            Self::Rfc(number, section) => {
                write!(
                    f,
                    "https://www.rfc-editor.org/rfc/rfc{number}#section-{section}"
                )
            }
            Self::Url(address) => f.write_str(address),
            Self::MeaningOfData => f.write_str("the meaning of the data"),
            Self::Silent => f.write_str("none: the sources are silent"),
        }
    }
}
