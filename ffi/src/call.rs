//! What came of one call into DOCA.

use std::fmt;
use std::ptr::NonNull;

use serde::{Deserialize, Serialize};

use crate::{DocaError, Guarded, Out, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A function with no result code counts as `SUCCESS`.
    Returned(DocaError),
    /// The loaded release lacks the function, or its library did not load.
    Missing,
    /// Not called, because the release declares the function or its types otherwise than we do.
    /// The call's `defect` says how; that is no fault of the library.
    Incompatible,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(code) => code.fmt(f),
            Self::Missing => f.write_str("not called: the symbol is missing"),
            Self::Incompatible => f.write_str("not called: its declaration differs from ours"),
        }
    }
}

#[must_use]
#[derive(Clone, Debug, PartialEq)]
pub struct Call<T> {
    pub function: &'static str,
    pub status: Status,
    /// Present on `SUCCESS` and `SKIPPED`, unless `defect` says why there is nothing to read.
    pub value: Option<T>,
    /// A breach that the wrapper saw, such as a write past a buffer or an output left unwritten.
    pub defect: Option<String>,
}

impl<T> Call<T> {
    /// A call that was not made, since this release's declarations do not allow it.
    pub fn incompatible(function: &'static str, reason: impl fmt::Display) -> Self {
        Self {
            function,
            status: Status::Incompatible,
            value: None,
            defect: Some(reason.to_string()),
        }
    }

    pub fn succeeded(&self) -> bool {
        self.status == Status::Returned(DocaError::SUCCESS)
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Call<U> {
        self.try_map(|value| Ok(convert(value)))
    }

    /// Converts the value, or replaces it with the defect that prevents this.
    pub fn try_map<U>(self, convert: impl FnOnce(T) -> Result<U, String>) -> Call<U> {
        let (value, defect) = match self.value.map(convert).transpose() {
            Ok(value) => (value, None),
            Err(defect) => (None, Some(defect)),
        };
        Call {
            function: self.function,
            status: self.status,
            value,
            defect: self.defect,
        }
        .with_defect(defect)
    }

    /// Adds a defect to those already seen.
    pub fn with_defect(mut self, defect: Option<String>) -> Self {
        self.defect = match (self.defect, defect) {
            (Some(first), Some(second)) => Some(format!("{first}; {second}")),
            (first, second) => first.or(second),
        };
        self
    }

    /// Pairs the value with what a further out-parameter received.
    pub fn and_out<S: Scalar>(self, out: &Out<S>) -> Call<(T, S)> {
        self.with_defect(out.overrun())
            .try_map(|value| Ok((value, out.written()?)))
    }
}

impl Call<()> {
    /// Takes the value from a scalar out-parameter.
    pub fn out<S: Scalar>(self, out: &Out<S>) -> Call<S> {
        self.and_out(out).map(|((), value)| value)
    }

    /// Takes the value from an out-parameter that must receive a handle.
    pub fn handle<H>(self, out: &Out<*mut H>) -> Call<NonNull<H>> {
        self.out(out).try_map(|handle| {
            NonNull::new(handle).ok_or_else(|| "it gave a NULL handle".to_owned())
        })
    }

    /// Takes the value from a buffer that must receive NUL-terminated text.
    pub fn text(self, buffer: &Guarded) -> Call<String> {
        self.with_defect(buffer.overrun())
            .try_map(|()| buffer.text())
    }
}
