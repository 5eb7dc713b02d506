//! PCI functions: listed, described and opened.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{FunctionType, Handles, c_address, flag, scalar, text};
use crate::{Call, Doca, Guarded, Out, sys};

impl Doca {
    pub fn devices(&'static self) -> Call<DeviceList> {
        // SAFETY: the function stores an array and its length.
        let handles = unsafe {
            Handles::create(|list, count| self.raw().doca_devinfo_create_list(list, count))
        };
        handles.map(|handles| DeviceList {
            doca: self,
            handles,
        })
    }
}

pub struct DeviceList {
    doca: &'static Doca,
    handles: Handles<sys::doca_devinfo>,
}

impl DeviceList {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = DeviceInfo<'_>> {
        self.handles.entries.iter().map(|&handle| DeviceInfo {
            doca: self.doca,
            handle,
            owner: PhantomData,
        })
    }
}

impl Drop for DeviceList {
    fn drop(&mut self) {
        if !self.handles.array.is_null() {
            // SAFETY: the list came from DOCA, and no `DeviceInfo` outlives it.
            let _ = unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_destroy_list(self.handles.array)
            };
        }
    }
}

/// Describes a device, for as long as the list or the open device that it came from lives.
#[derive(Clone, Copy)]
pub struct DeviceInfo<'a> {
    doca: &'static Doca,
    handle: NonNull<sys::doca_devinfo>,
    owner: PhantomData<&'a ()>,
}

impl DeviceInfo<'_> {
    pub fn doca(&self) -> &'static Doca {
        self.doca
    }

    pub fn as_ptr(&self) -> *mut sys::doca_devinfo {
        self.handle.as_ptr()
    }

    pub fn pci_address(&self) -> Call<String> {
        text(sys::DOCA_DEVINFO_PCI_ADDR_SIZE, |address, _| {
            // SAFETY: the handle is live, and the buffer has the documented size.
            unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_get_pci_addr_str(self.as_ptr(), address)
            }
        })
    }

    /// Takes the long or the short form.
    pub fn has_pci_address(&self, address: &str) -> Call<bool> {
        let address = c_address(address);
        // SAFETY: the handle is live, and the other pointers outlive the call.
        flag(|equal| unsafe {
            self.doca
                .raw()
                .doca_devinfo_is_equal_pci_addr(self.as_ptr(), address.as_ptr(), equal)
        })
    }

    pub fn ibdev_name(&self) -> Call<String> {
        text(sys::DOCA_DEVINFO_IBDEV_NAME_SIZE, |name, size| {
            // SAFETY: the handle is live, and the buffer has the stated size.
            unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_get_ibdev_name(self.as_ptr(), name, size)
            }
        })
    }

    pub fn iface_name(&self) -> Call<String> {
        text(sys::DOCA_DEVINFO_IFACE_NAME_SIZE, |name, size| {
            // SAFETY: the handle is live, and the buffer has the stated size.
            unsafe {
                self.doca
                    .raw()
                    .doca_devinfo_get_iface_name(self.as_ptr(), name, size)
            }
        })
    }

    pub fn mac_address(&self) -> Call<Vec<u8>> {
        let size = sys::DOCA_DEVINFO_MAC_ADDR_SIZE;
        let mut address = Guarded::new(size as usize);
        // SAFETY: the handle is live, and the buffer has the stated size.
        let call = unsafe {
            self.doca
                .raw()
                .doca_devinfo_get_mac_addr(self.as_ptr(), address.as_mut_ptr(), size)
        };
        call.with_defect(address.overrun())
            .try_map(|()| match address.written_len() {
                0 => Err("it left its output unwritten".to_owned()),
                _ => Ok(address.bytes().to_vec()),
            })
    }

    pub fn vhca_id(&self) -> Call<u16> {
        // SAFETY: the handle is live, and the output outlives the call.
        scalar(|id| unsafe { self.doca.raw().doca_devinfo_get_vhca_id(self.as_ptr(), id) })
    }

    pub fn active_rate(&self) -> Call<u64> {
        // SAFETY: the handle is live, and the output outlives the call.
        scalar(|rate| unsafe {
            self.doca
                .raw()
                .doca_devinfo_get_active_rate(self.as_ptr(), rate)
        })
    }

    /// Missing in DOCA 3.0.
    pub fn function_type(&self) -> Call<FunctionType> {
        // SAFETY: the handle is live, and the output outlives the call.
        scalar(|kind| unsafe {
            self.doca
                .raw()
                .doca_devinfo_get_pci_func_type(self.as_ptr(), kind)
        })
        .map(FunctionType)
    }

    /// The device outlives the list.
    pub fn open(&self) -> Call<Device> {
        let (doca, mut out) = (self.doca, Out::new());
        // SAFETY: the handle is live, and the output outlives the call.
        let opened = unsafe { doca.raw().doca_dev_open(self.as_ptr(), out.as_mut_ptr()) };
        opened.handle(&out).try_map(|handle| {
            // Until its own info is known, the device borrows ours, so that it is closed on failure too.
            let mut device = Device {
                doca,
                handle,
                info: self.handle,
            };
            // SAFETY: the device is open.
            let info = unsafe { doca.raw().doca_dev_as_devinfo(handle.as_ptr()) };
            device.info = info
                .value
                .and_then(NonNull::new)
                .ok_or("doca_dev_as_devinfo gave nothing for the opened device")?;
            Ok(device)
        })
    }
}

/// An open device. Dropping it closes it, so destroy its contexts first.
pub struct Device {
    doca: &'static Doca,
    handle: NonNull<sys::doca_dev>,
    info: NonNull<sys::doca_devinfo>,
}

impl Device {
    pub fn doca(&self) -> &'static Doca {
        self.doca
    }

    pub fn as_ptr(&self) -> *mut sys::doca_dev {
        self.handle.as_ptr()
    }

    pub fn info(&self) -> DeviceInfo<'_> {
        DeviceInfo {
            doca: self.doca,
            handle: self.info,
            owner: PhantomData,
        }
    }

    /// Closes the device as dropping it does, but gives the result.
    pub fn close(self) -> Call<()> {
        let device = std::mem::ManuallyDrop::new(self);
        // SAFETY: the device is open, and will not be closed again.
        unsafe { device.doca.raw().doca_dev_close(device.as_ptr()) }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the device is open, and will not be closed again.
        let _ = unsafe { self.doca.raw().doca_dev_close(self.as_ptr()) };
    }
}
