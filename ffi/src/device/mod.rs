//! Devices and their representors.

mod function;
mod representor;

use std::ffi::{CString, c_char};
use std::ptr::NonNull;
use std::slice;

pub use function::{Device, DeviceInfo, DeviceList};
pub use representor::{Representor, RepresentorFilter, RepresentorInfo, RepresentorList};
use serde::{Deserialize, Serialize};

use crate::{Call, Guarded, Out, Scalar, sys};

/// Far more than the functions of any machine; a larger count is not believed.
const MOST_DEVICES: u32 = 1 << 16;

/// An `enum doca_pci_func_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionType(pub u32);

impl FunctionType {
    pub const PF: Self = Self(sys::DOCA_PCI_FUNC_TYPE_PF);
    pub const VF: Self = Self(sys::DOCA_PCI_FUNC_TYPE_VF);
    pub const SF: Self = Self(sys::DOCA_PCI_FUNC_TYPE_SF);
}

/// An array of handles that DOCA allocated.
struct Handles<H> {
    array: *mut *mut H,
    entries: Vec<NonNull<H>>,
}

impl<H> Handles<H> {
    /// # Safety
    /// On success, `create` must have stored an array and its length.
    unsafe fn create(create: impl FnOnce(*mut *mut *mut H, *mut u32) -> Call<()>) -> Call<Self> {
        let (mut array, mut count) = (Out::new(), Out::new());
        let call = create(array.as_mut_ptr(), count.as_mut_ptr());
        call.out(&count)
            .with_defect(array.overrun())
            .try_map(|count| {
                if count == 0 {
                    // Nothing says that an empty list has an array.
                    return Ok(Self {
                        array: array.written().unwrap_or_default(),
                        entries: Vec::new(),
                    });
                }
                let array = array.written()?;
                if array.is_null() || count > MOST_DEVICES {
                    return Err(format!("it gave a list of {count} entries at {array:?}"));
                }
                // SAFETY: the caller guarantees the array and its length.
                let entries = unsafe { slice::from_raw_parts(array, count as usize) };
                let entries = entries
                    .iter()
                    .map(|&entry| NonNull::new(entry))
                    .collect::<Option<_>>();
                Ok(Self {
                    array,
                    entries: entries.ok_or("its list holds a NULL entry")?,
                })
            })
    }
}

fn scalar<S: Scalar>(get: impl FnOnce(*mut S) -> Call<()>) -> Call<S> {
    let mut out = Out::new();
    get(out.as_mut_ptr()).out(&out)
}

fn flag(get: impl FnOnce(*mut u8) -> Call<()>) -> Call<bool> {
    scalar(get).map(|answer| answer != 0)
}

fn text(size: u32, get: impl FnOnce(*mut c_char, u32) -> Call<()>) -> Call<String> {
    let mut buffer = Guarded::new(size as usize);
    get(buffer.as_mut_ptr(), size).text(&buffer)
}

/// An address with a NUL in it becomes the empty one, which no device has.
fn c_address(address: &str) -> CString {
    CString::new(address).unwrap_or_default()
}
