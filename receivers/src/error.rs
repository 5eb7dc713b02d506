use std::fmt::Display;

/// Trouble with a receiver. It is the lab's or ours, never the exporter's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}; {remedy}")]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    /// What the operator can do about it.
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The `[receivers]` table cannot be used as written.
    Settings,
    /// This backend cannot do what was asked; [`Settings::supports`](crate::Settings::supports) says so in advance.
    Unsupported,
    NoDocker,
    NoImage,
    /// Starting would disturb something that is not ours.
    InUse,
    /// The receiver's own control record did not arrive.
    ControlLost,
    /// The receiver did not start, has died, or cannot be read.
    Broken,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Display, remedy: impl Display) -> Self {
        Self {
            kind,
            cause: cause.to_string(),
            remedy: remedy.to_string(),
        }
    }
}

/// An error with its sources, which often hold the only useful words.
pub(crate) fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut text = error.to_string();
    for source in std::iter::successors(error.source(), |error| error.source()) {
        let source = source.to_string();
        if !text.contains(&source) {
            text = format!("{text}: {source}");
        }
    }
    text
}
