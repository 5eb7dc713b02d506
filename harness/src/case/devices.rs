//! The devices that DOCA lists.

use doca_hil_ffi::{DeviceInfo, DeviceList, Doca, DocaError, Status};

use super::{Outcome, legal};
use crate::lab::rig::PciAddress;
use crate::lab::worker::loaded_doca;

/// A machine with no RDMA device may answer `NOT_FOUND` in place of an empty list.
pub(crate) fn list_devices(doca: &'static Doca) -> Outcome<Option<DeviceList>> {
    let devices = doca.devices();
    if devices.status == Status::Returned(DocaError::NOT_FOUND) {
        return Ok(None);
    }
    legal(devices).map(Some)
}

/// The entry's address, unless it is a virtual function or a sub-function.
pub(crate) fn physical_function(info: &DeviceInfo) -> Option<PciAddress> {
    let address: PciAddress = info.pci_address().value?.parse().ok()?;
    let physical = match info.function_type().value {
        Some(kind) => kind == doca_hil_ffi::FunctionType::PF,
        // Older releases cannot say, but sysfs can. A sub-function shares its parent's address.
        None => {
            let virtual_function = address.sysfs().join("physfn").exists();
            let parent = info.ibdev_name().value.and_then(|name| {
                fs_err::read_link(format!("/sys/class/infiniband/{name}/device")).ok()
            });
            let sub_function = parent.is_some_and(|path| path.to_string_lossy().contains(".sf."));
            let simulated = loaded_doca().is_some_and(|doca| doca.simulator().is_some());
            simulated || !(virtual_function || sub_function)
        }
    };
    physical.then_some(address)
}
