//! Representors: the functions that a device stands in for.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{FunctionType, Handles, c_address, flag, scalar, text};
use crate::{Call, Device, DeviceInfo, Doca, Out, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum RepresentorFilter {
    All = sys::DOCA_DEVINFO_REP_FILTER_ALL as i32,
    Net = sys::DOCA_DEVINFO_REP_FILTER_NET as i32,
    Emulated = sys::DOCA_DEVINFO_REP_FILTER_EMULATED as i32,
}

impl DeviceInfo<'_> {
    pub fn supports_representor_filter(&self, filter: RepresentorFilter) -> Call<bool> {
        let (raw, info) = (self.doca().raw(), self.as_ptr());
        // SAFETY: the handle is live, and the output outlives the call.
        flag(|answer| unsafe {
            match filter {
                RepresentorFilter::All => {
                    raw.doca_devinfo_rep_cap_is_filter_all_supported(info, answer)
                }
                RepresentorFilter::Net => {
                    raw.doca_devinfo_rep_cap_is_filter_net_supported(info, answer)
                }
                RepresentorFilter::Emulated => {
                    raw.doca_devinfo_rep_cap_is_filter_emulated_supported(info, answer)
                }
            }
        })
    }
}

impl Device {
    pub fn representors(&self, filter: RepresentorFilter) -> Call<RepresentorList<'_>> {
        let doca = self.doca();
        // SAFETY: the device is open, and the function stores an array and its length.
        let handles = unsafe {
            Handles::create(|list, count| {
                doca.raw()
                    .doca_devinfo_rep_create_list(self.as_ptr(), filter as i32, list, count)
            })
        };
        handles.map(|handles| RepresentorList {
            device: self,
            handles,
        })
    }
}

pub struct RepresentorList<'a> {
    device: &'a Device,
    handles: Handles<sys::doca_devinfo_rep>,
}

impl RepresentorList<'_> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = RepresentorInfo<'_>> {
        let doca = self.device.doca();
        self.handles
            .entries
            .iter()
            .map(move |&handle| RepresentorInfo {
                doca,
                handle,
                owner: PhantomData,
            })
    }
}

impl Drop for RepresentorList<'_> {
    fn drop(&mut self) {
        if !self.handles.array.is_null() {
            // SAFETY: the list came from DOCA, and no `RepresentorInfo` outlives it.
            let _ = unsafe {
                self.device
                    .doca()
                    .raw()
                    .doca_devinfo_rep_destroy_list(self.handles.array)
            };
        }
    }
}

/// Describes a representor, for as long as the list or the open representor that it came from lives.
#[derive(Clone, Copy)]
pub struct RepresentorInfo<'a> {
    doca: &'static Doca,
    handle: NonNull<sys::doca_devinfo_rep>,
    owner: PhantomData<&'a ()>,
}

impl RepresentorInfo<'_> {
    pub fn doca(&self) -> &'static Doca {
        self.doca
    }

    pub fn as_ptr(&self) -> *mut sys::doca_devinfo_rep {
        self.handle.as_ptr()
    }

    pub fn pci_address(&self) -> Call<String> {
        text(sys::DOCA_DEVINFO_REP_PCI_ADDR_SIZE, |address, _| {
            // SAFETY: the handle is live, and the buffer has the documented size.
            unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_rep_get_pci_addr_str(self.as_ptr(), address)
            }
        })
    }

    pub fn has_pci_address(&self, address: &str) -> Call<bool> {
        let address = c_address(address);
        // SAFETY: the handle is live, and the other pointers outlive the call.
        flag(|equal| unsafe {
            self.doca.raw().doca_devinfo_rep_is_equal_pci_addr(
                self.as_ptr(),
                address.as_ptr(),
                equal,
            )
        })
    }

    pub fn iface_name(&self) -> Call<String> {
        text(sys::DOCA_DEVINFO_IFACE_NAME_SIZE, |name, size| {
            // SAFETY: the handle is live, and the buffer has the stated size.
            unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_rep_get_iface_name(self.as_ptr(), name, size)
            }
        })
    }

    pub fn vuid(&self) -> Call<String> {
        text(sys::DOCA_DEVINFO_VUID_SIZE, |vuid, size| {
            // SAFETY: the handle is live, and the buffer has the stated size.
            unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_rep_get_vuid(self.as_ptr(), vuid, size)
            }
        })
    }

    pub fn vhca_id(&self) -> Call<u16> {
        // SAFETY: the handle is live, and the output outlives the call.
        scalar(|id| unsafe {
            self.doca
                .raw()
                .doca_devinfo_rep_get_vhca_id(self.as_ptr(), id)
        })
    }

    pub fn function_type(&self) -> Call<FunctionType> {
        // SAFETY: the handle is live, and the output outlives the call.
        scalar(|kind| unsafe {
            self.doca
                .raw()
                .doca_devinfo_rep_get_pci_func_type(self.as_ptr(), kind)
        })
        .map(FunctionType)
    }

    /// The representor outlives the list.
    pub fn open(&self) -> Call<Representor> {
        let (doca, mut out) = (self.doca, Out::new());
        // SAFETY: the handle is live, and the output outlives the call.
        let opened = unsafe {
            doca.raw()
                .doca_dev_rep_open(self.as_ptr(), out.as_mut_ptr())
        };
        opened.handle(&out).try_map(|handle| {
            let mut representor = Representor {
                doca,
                handle,
                info: self.handle,
            };
            // SAFETY: the representor is open.
            let info = unsafe { doca.raw().doca_dev_rep_as_devinfo(handle.as_ptr()) };
            representor.info = info
                .value
                .and_then(NonNull::new)
                .ok_or("doca_dev_rep_as_devinfo gave nothing for the opened representor")?;
            Ok(representor)
        })
    }
}

/// An open representor. Dropping it closes it.
pub struct Representor {
    doca: &'static Doca,
    handle: NonNull<sys::doca_dev_rep>,
    info: NonNull<sys::doca_devinfo_rep>,
}

impl Representor {
    pub fn doca(&self) -> &'static Doca {
        self.doca
    }

    pub fn as_ptr(&self) -> *mut sys::doca_dev_rep {
        self.handle.as_ptr()
    }

    pub fn info(&self) -> RepresentorInfo<'_> {
        RepresentorInfo {
            doca: self.doca,
            handle: self.info,
            owner: PhantomData,
        }
    }
}

impl Drop for Representor {
    fn drop(&mut self) {
        // SAFETY: the representor is open, and will not be closed again.
        let _ = unsafe { self.doca.raw().doca_dev_rep_close(self.as_ptr()) };
    }
}
