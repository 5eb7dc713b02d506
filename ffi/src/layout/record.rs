//! Reading and filling a struct by field name.

use super::{Field, FieldKind, LayoutError, Place, RecordLayout};
use crate::{Call, Guarded};

/// Room for a struct whose end is not known: four times the largest that is.
const OPEN_ENDED_BYTES: usize = 256 << 10;

/// One struct in a guarded buffer.
#[derive(Clone, Debug)]
pub struct Record<'l> {
    layout: &'l RecordLayout,
    buffer: Guarded,
    is_unconfirmed: bool,
}

impl<'l> Record<'l> {
    pub(super) fn new(layout: &'l RecordLayout, is_unconfirmed: bool) -> Self {
        let buffer = match layout.size {
            // Without the headers, nothing bounds how much the struct may have grown.
            Some(size) if is_unconfirmed => Guarded::with_spare(size, OPEN_ENDED_BYTES),
            Some(size) => Guarded::new(size),
            None => Guarded::new(OPEN_ENDED_BYTES),
        };
        Self {
            layout,
            buffer,
            is_unconfirmed,
        }
    }

    pub fn layout(&self) -> &'l RecordLayout {
        self.layout
    }

    pub fn buffer(&self) -> &Guarded {
        &self.buffer
    }

    pub fn buffer_mut(&mut self) -> &mut Guarded {
        &mut self.buffer
    }

    pub fn as_mut_ptr<T>(&mut self) -> *mut T {
        self.buffer.as_mut_ptr()
    }

    /// The other ways to read it.
    pub fn view(&self) -> RecordView<'_> {
        self.layout.view(&self.buffer, 0)
    }

    /// See [`RecordView::get`].
    pub fn get(&self, path: &str) -> Result<u64, LayoutError> {
        self.view().get(path)
    }

    /// Stores a number in an integer or enum field that is wide enough for it.
    pub fn set(&mut self, path: &str, value: u64) -> Result<(), LayoutError> {
        let place = self.view().integer_place(path)?;
        let (range, size) = (place.range(0), place.field.size);
        let value_bits = size * 8 - usize::from(place.field.kind == FieldKind::Signed);
        match self.buffer.bytes_mut().get_mut(range) {
            Some(bytes) if u128::from(value) >> value_bits == 0 => {
                bytes.copy_from_slice(&value.to_le_bytes()[..size])
            }
            _ => return Err(self.layout.unsuitable(path, format!("cannot hold {value}"))),
        }
        Ok(())
    }
}

impl Call<()> {
    /// Takes the value from a struct that the call was to fill.
    ///
    /// A write past its end is a defect if the release's own headers gave the size. Under a built-in
    /// layout it shows that the layout is wrong, and the call counts as incompatible.
    pub fn record(self, record: Record<'_>) -> Call<Record<'_>> {
        match record.buffer.overrun() {
            Some(overrun) if record.is_unconfirmed => {
                let reason = format!(
                    "the built-in layout of {} does not fit this library: {overrun}",
                    record.layout.name
                );
                Call::incompatible(self.function, reason)
            }
            overrun => self.with_defect(overrun).map(|()| record),
        }
    }
}

/// One struct within a buffer.
#[derive(Clone, Copy, Debug)]
pub struct RecordView<'a> {
    pub(super) layout: &'a RecordLayout,
    pub(super) buffer: &'a Guarded,
    pub(super) start: usize,
}

impl<'a> RecordView<'a> {
    /// An integer or enum of any width.
    ///
    /// A field of four or more bytes that still holds the fill gives [`LayoutError::Unwritten`], as does
    /// one of eight whose upper half does. A shorter one may hold it by chance; see [`Self::unwritten`].
    pub fn get(&self, path: &str) -> Result<u64, LayoutError> {
        u64::try_from(self.integer(path)?)
            .map_err(|_| self.layout.unsuitable(path, "is signed, and negative"))
    }

    pub fn signed(&self, path: &str) -> Result<i64, LayoutError> {
        i64::try_from(self.integer(path)?)
            .map_err(|_| self.layout.unsuitable(path, "is unsigned, and too large"))
    }

    /// A floating-point field, or an integer one.
    pub fn float(&self, path: &str) -> Result<f64, LayoutError> {
        let place = self.layout.locate(path)?;
        match (&place.field.kind, place.field.size) {
            (FieldKind::Float, 4) => Ok(f32::from_bits(self.bits(path, place)? as u32).into()),
            (FieldKind::Float, 8) => Ok(f64::from_bits(self.bits(path, place)?)),
            _ => Ok(self.integer(path)? as f64),
        }
    }

    /// The first `count` values of a path with one pair of empty brackets, such as `bin_range[].low_val`.
    pub fn array(&self, path: &str, count: usize) -> Result<Vec<u64>, LayoutError> {
        (0..count)
            .map(|index| self.get(&path.replacen("[]", &format!("[{index}]"), 1)))
            .collect()
    }

    /// A `char` array up to its NUL, or `None` if it has none.
    pub fn text(&self, path: &str) -> Result<Option<String>, LayoutError> {
        let first = self.layout.locate(&format!("{path}[0]"))?;
        let start = first.range(self.start).start;
        let range = start..start.saturating_add(self.layout.array_len(path)?);
        let bytes = self
            .buffer
            .bytes()
            .get(range.clone())
            .filter(|bytes| first.field.size == 1 && !bytes.is_empty());
        let bytes = bytes.ok_or_else(|| {
            self.layout
                .unsuitable(path, "is not a text within the buffer")
        })?;
        if self.buffer.is_unwritten(range) {
            return Err(self.left_unwritten(path));
        }
        let end = bytes.iter().position(|&byte| byte == 0);
        Ok(end.map(|end| String::from_utf8_lossy(&bytes[..end]).into_owned()))
    }

    /// Whether one scalar still holds the fill.
    pub fn is_unwritten(&self, path: &str) -> Result<bool, LayoutError> {
        Ok(self
            .buffer
            .is_unwritten(self.layout.locate(path)?.range(self.start)))
    }

    /// The fields that still hold the fill; for an array, in its first element.
    ///
    /// One of one or two bytes may do so by chance. It is unwritten only if it is listed again after
    /// [`Guarded::invert_fill`] and a second call.
    pub fn unwritten(&self) -> Vec<&'a Field> {
        let holds_fill = |field: &Field| {
            self.buffer.is_unwritten(
                Place {
                    field,
                    offset: field.offset,
                }
                .range(self.start),
            )
        };
        self.layout
            .fields
            .iter()
            .filter(|field| !field.optional && !field.is_flexible() && holds_fill(field))
            .collect()
    }

    fn integer_place(&self, path: &str) -> Result<Place<'a>, LayoutError> {
        let place = self.layout.locate(path)?;
        let is_integer = !matches!(place.field.kind, FieldKind::Float | FieldKind::Other);
        if !is_integer || !(1..=8).contains(&place.field.size) {
            return Err(self
                .layout
                .unsuitable(path, "is not a whole integer of up to 64 bits"));
        }
        Ok(place)
    }

    fn integer(&self, path: &str) -> Result<i128, LayoutError> {
        let place = self.integer_place(path)?;
        let bits = i128::from(self.bits(path, place)?);
        let unused = 128 - place.field.size * 8;
        Ok(if place.field.kind == FieldKind::Signed {
            bits << unused >> unused
        } else {
            bits
        })
    }

    fn bits(&self, path: &str, place: Place<'_>) -> Result<u64, LayoutError> {
        if place.field.size >= 4 && self.buffer.is_unwritten(place.range(self.start)) {
            return Err(self.left_unwritten(path));
        }
        if self.buffer.is_half_written(place.range(self.start)) {
            return Err(self.left_unwritten(&format!("the upper half of {path}")));
        }
        let bits = self
            .buffer
            .bytes()
            .get(self.start..)
            .and_then(|record| place.bits(record));
        bits.ok_or_else(|| {
            self.layout
                .unsuitable(path, "lies past the end of the buffer")
        })
    }

    fn left_unwritten(&self, path: &str) -> LayoutError {
        LayoutError::Unwritten {
            record: self.layout.name.clone(),
            path: path.to_owned(),
        }
    }
}
