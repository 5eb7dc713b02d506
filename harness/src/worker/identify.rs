//! Asks the loaded DOCA what it is and which ports it sees.

use std::collections::BTreeMap;

use doca_hil_ffi::{DeviceInfo, DeviceList, Doca, DocaError, Status};

use super::{Event, emit};
use crate::rig::PciAddress;
use crate::runner::{FoundPort, Platform};
use crate::{Dut, Outcome, legal};

const CARD_FACTS: [&str; 6] = ["part", "serial", "mode", "firmware", "driver", "link"];

/// Reports in steps, so that a crash while listing devices still leaves the version.
pub(super) fn identify(dut: &Dut) -> Outcome {
    let doca = dut.doca()?;
    let mut platform = Platform {
        simulator: doca.simulator().map(|simulator| simulator.description()),
        libraries: doca.library_paths(),
        ..Platform::default()
    };
    let report = |platform: &Platform| emit(&Event::Identified(Box::new(platform.clone())));
    report(&platform);
    platform.doca_version = doca.runtime_version();
    report(&platform);
    let devices = list_devices(doca)?;
    for info in devices.iter().flat_map(|list| list.iter()) {
        if let Some(address) = physical_function(&info) {
            let port = || describe(doca, &info, address);
            platform.ports.entry(address).or_insert_with(port);
        }
    }
    platform.listed = true;
    report(&platform);
    Ok(())
}

fn describe(doca: &'static Doca, info: &DeviceInfo, address: PciAddress) -> FoundPort {
    let simulated_fact = |key: &str| {
        let fact = doca.simulator()?.card_fact(&address.to_string(), key)?;
        Some((key.to_owned(), fact))
    };
    FoundPort {
        interface: info.iface_name().value,
        rdma_device: info.ibdev_name().value,
        simulated_facts: BTreeMap::from_iter(CARD_FACTS.into_iter().filter_map(simulated_fact)),
    }
}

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
                std::fs::read_link(format!("/sys/class/infiniband/{name}/device")).ok()
            });
            let sub_function = parent.is_some_and(|path| path.to_string_lossy().contains(".sf."));
            let simulated = super::loaded_doca().is_some_and(|doca| doca.simulator().is_some());
            simulated || !(virtual_function || sub_function)
        }
    };
    physical.then_some(address)
}
