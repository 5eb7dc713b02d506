//! Where each field of a struct lies.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{LayoutError, RecordView};
use crate::Guarded;

/// A struct or union, flattened to its scalar fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordLayout {
    pub name: String,
    /// `None` if the struct goes on past the fields that are known.
    pub size: Option<usize>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// With empty brackets for each array, as in `bin_range[].low_val`.
    pub path: String,
    /// Of the first element.
    pub offset: usize,
    pub size: usize,
    pub kind: FieldKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) dimensions: Vec<Dimension>,
    /// It lies in a union, past its start, so a library may rightly leave it unwritten.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Unsigned,
    Signed,
    /// Plain `char`, whose sign depends on the processor.
    Char,
    Float,
    Pointer,
    Enum(String),
    /// A bit field, or a type that we do not decode.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Dimension {
    /// 0 for a flexible array, which only the buffer bounds.
    pub length: usize,
    pub stride: usize,
}

/// One scalar within a struct. Look it up once to read many structs quickly.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub field: &'a Field,
    pub offset: usize,
}

impl RecordLayout {
    /// The struct that starts at byte `start` of a buffer which holds several.
    pub fn view<'a>(&'a self, buffer: &'a Guarded, start: usize) -> RecordView<'a> {
        RecordView {
            layout: self,
            buffer,
            start,
        }
    }

    /// The size, for stepping through an array of these.
    pub fn stride(&self) -> Result<usize, LayoutError> {
        self.size
            .filter(|&size| size > 0)
            .ok_or_else(|| self.unsuitable("the end", "is not known"))
    }

    /// Finds a path such as `raw_errors.raw_ber_per_lane[3].ber_coef`.
    pub fn locate(&self, path: &str) -> Result<Place<'_>, LayoutError> {
        let missing = || LayoutError::NoField {
            record: self.name.clone(),
            path: path.to_owned(),
        };
        let (pattern, indexes) = split_indexes(path).ok_or_else(missing)?;
        let field = self
            .fields
            .iter()
            .find(|field| field.path == pattern)
            .ok_or_else(missing)?;
        let mut steps = field.dimensions.iter().zip(indexes);
        let offset = steps.try_fold(field.offset, |offset, (dimension, index)| {
            let is_inside = dimension.length == 0 || index < dimension.length;
            offset.checked_add(index.checked_mul(dimension.stride).filter(|_| is_inside)?)
        });
        Ok(Place {
            field,
            offset: offset.ok_or_else(missing)?,
        })
    }

    /// The number of elements in an array such as `bin_range`; 0 if it is flexible.
    pub fn array_len(&self, path: &str) -> Result<usize, LayoutError> {
        let length = split_indexes(path).and_then(|(pattern, indexes)| {
            let prefix = format!("{pattern}[]");
            let field = self
                .fields
                .iter()
                .find(|field| field.path.starts_with(&prefix))?;
            Some(field.dimensions.get(indexes.len())?.length)
        });
        length.ok_or_else(|| LayoutError::NoField {
            record: self.name.clone(),
            path: format!("{path}[]"),
        })
    }

    pub(super) fn unsuitable(&self, path: &str, problem: impl Into<String>) -> LayoutError {
        LayoutError::Unsuitable {
            record: self.name.clone(),
            path: path.to_owned(),
            problem: problem.into(),
        }
    }

    /// Whether every field lies within the struct, as a capture from elsewhere must show.
    pub(super) fn is_consistent(&self) -> bool {
        const LARGEST_STRUCT: usize = 64 << 20;
        let size = self.size.unwrap_or(LARGEST_STRUCT);
        let fits = |field: &Field| {
            let has_its_dimensions = field.path.matches("[]").count() == field.dimensions.len();
            has_its_dimensions
                && (field.is_flexible() || field.extent().is_some_and(|extent| extent.end <= size))
        };
        size <= LARGEST_STRUCT && self.fields.iter().all(fits)
    }
}

impl Field {
    /// The offset of each of its elements that lies within the first `bytes` of its struct.
    pub fn offsets(&self, bytes: usize) -> Vec<usize> {
        let fits = |offset: &usize| offset + self.size <= bytes;
        let first = Vec::from_iter(Some(self.offset).filter(fits));
        self.dimensions.iter().fold(first, |starts, dimension| {
            let length = Some(dimension.length).filter(|it| *it > 0);
            let elements = |start: usize| {
                let indexes = 0..length.unwrap_or(bytes);
                (indexes.map(move |index| start + index * dimension.stride)).take_while(fits)
            };
            starts.into_iter().flat_map(elements).collect()
        })
    }

    pub(super) fn is_flexible(&self) -> bool {
        self.dimensions
            .iter()
            .any(|dimension| dimension.length == 0)
    }

    /// From the start of the first element to the end of the last. `None` for a flexible array.
    pub(super) fn extent(&self) -> Option<Range<usize>> {
        let last = self
            .dimensions
            .iter()
            .try_fold(self.offset, |offset, dimension| {
                offset.checked_add(
                    dimension
                        .length
                        .checked_sub(1)?
                        .checked_mul(dimension.stride)?,
                )
            })?;
        Some(self.offset..last.checked_add(self.size)?)
    }
}

impl Place<'_> {
    pub(super) fn range(&self, start: usize) -> Range<usize> {
        let first = start.saturating_add(self.offset);
        first..first.saturating_add(self.field.size)
    }

    /// The field's bits, zero-extended, from the bytes of one struct. `None` if they are too few, or it is no scalar.
    pub fn bits(&self, record: &[u8]) -> Option<u64> {
        let bytes = record
            .get(self.range(0))
            .filter(|_| self.field.kind != FieldKind::Other)?;
        let mut word = [0; 8];
        word.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(u64::from_le_bytes(word))
    }
}

/// `a[1].b[2]` gives `a[].b[]` and the indexes 1 and 2.
fn split_indexes(path: &str) -> Option<(String, Vec<usize>)> {
    let mut parts = path.split('[');
    let (mut pattern, mut indexes) = (parts.next()?.to_owned(), Vec::new());
    for part in parts {
        let (index, rest) = part.split_once(']')?;
        indexes.push(index.parse().ok()?);
        pattern.extend(["[]", rest]);
    }
    Some((pattern, indexes))
}
