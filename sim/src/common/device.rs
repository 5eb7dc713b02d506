//! Finding, opening and describing devices.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::{Mutex, PoisonError};

use doca_hil_ffi::sys::{self, DOCA_ERROR_INVALID_VALUE};

use super::quirks;
use crate::abi::{Answer, Opaque, Out, Owned, exports, refuse, require};
use crate::card::{Address, Port};
use crate::catalogue::conditions;
use crate::logger;

impl Opaque for Port {
    type C = sys::doca_devinfo;
}

/// An open device.
pub struct Device(pub &'static Port);

impl Opaque for Device {
    type C = sys::doca_dev;
}

/// The arrays that C holds, by their address.
static LISTS: Mutex<BTreeMap<usize, Vec<usize>>> = Mutex::new(BTreeMap::new());

/// Gives C an array of handles to `entries`, which ends in NULL so that it is never empty.
pub fn give_list<T: Opaque>(
    entries: &[&'static T],
    list: Out<*mut *mut T::C>,
    count: Out<u32>,
) -> Answer {
    let handles = entries
        .iter()
        .map(|&entry| std::ptr::from_ref(entry).expose_provenance());
    let mut handles: Vec<usize> = handles.chain([0]).collect();
    let start = handles.as_mut_ptr();
    LISTS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(start.addr(), handles);
    list.set(start.cast())?;
    count.set(entries.len() as u32)
}

pub fn destroy_list<C>(list: *mut *mut C) -> Answer {
    let known = LISTS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .remove(&list.addr());
    require(
        known.is_some(),
        DOCA_ERROR_INVALID_VALUE,
        "this is not a live list",
    )
}

/// Writes a name into a buffer that must have the documented size, however short the name is.
pub fn give_name(name: &str, buffer: Out<c_char>, size: u32, least: u32) -> Answer {
    require(
        size >= least,
        DOCA_ERROR_INVALID_VALUE,
        "the buffer is too small",
    )?;
    buffer.set_text(name)
}

pub fn parse_address(text: &CStr) -> Answer<Address> {
    match text.to_str().ok().and_then(Address::parse) {
        Some(address) => Ok(address),
        None => refuse(
            DOCA_ERROR_INVALID_VALUE,
            format!("{text:?} is no PCI address"),
        ),
    }
}

fn listed() -> Vec<&'static Port> {
    if conditions::NO_DEVICES.active() {
        return Vec::new();
    }
    let cards = crate::card::all().iter().filter(|card| !card.is_gone());
    let mut ports = Vec::new();
    for card in cards {
        ports.extend(&card.ports);
        if quirks::LISTED_TWICE.active() {
            ports.extend(&card.ports);
        }
        if quirks::LISTS_VIRTUAL_FUNCTION.active() {
            ports.push(&card.virtual_function);
        }
    }
    if quirks::LIST_REVERSED.active() {
        ports.reverse();
    }
    ports
}

exports!(
    fn doca_devinfo_create_list(list: Out<*mut *mut sys::doca_devinfo>, count: Out<u32>) -> Answer {
        let ports = listed();
        let refused = ports.is_empty() && quirks::EMPTY_IS_NOT_FOUND.active();
        require(
            !refused,
            sys::DOCA_ERROR_NOT_FOUND,
            "there is no RDMA device",
        )?;
        give_list(&ports, list, count)
    }

    fn doca_devinfo_destroy_list(list: *mut *mut sys::doca_devinfo) -> Answer {
        destroy_list(list)
    }

    fn doca_dev_open(port: &'static Port, device: Out<*mut sys::doca_dev>) -> Answer {
        port.card().open()?;
        logger::debug(format_args!("opened device {}", port.address));
        device.create(Device(port))
    }

    fn doca_dev_close(device: Owned<Device>) -> Answer {
        logger::debug(format_args!("closed device {}", device.free().0.address));
        Ok(())
    }

    fn doca_dev_as_devinfo(device: &Device) -> *mut sys::doca_devinfo {
        std::ptr::from_ref(device.0).cast_mut().cast()
    }

    fn doca_devinfo_get_pci_addr_str(port: &Port, text: Out<c_char>) -> Answer {
        text.set_text(&port.address.to_string())
    }

    fn doca_devinfo_is_equal_pci_addr(port: &Port, address: &CStr, equal: Out<u8>) -> Answer {
        equal.set((parse_address(address)? == port.address).into())
    }

    fn doca_devinfo_get_ibdev_name(port: &Port, name: Out<c_char>, size: u32) -> Answer {
        give_name(
            &format!("mlx5_{}", port.number()),
            name,
            size,
            sys::DOCA_DEVINFO_IBDEV_NAME_SIZE,
        )
    }

    fn doca_devinfo_get_iface_name(port: &Port, name: Out<c_char>, size: u32) -> Answer {
        give_name(
            &port.interface_name(),
            name,
            size,
            sys::DOCA_DEVINFO_IFACE_NAME_SIZE,
        )
    }

    fn doca_devinfo_get_mac_addr(port: &Port, address: Out<u8>, size: u32) -> Answer {
        require(
            size >= sys::DOCA_DEVINFO_MAC_ADDR_SIZE,
            DOCA_ERROR_INVALID_VALUE,
            "the buffer is too small",
        )?;
        require(
            !port.model().infiniband,
            sys::DOCA_ERROR_NOT_SUPPORTED,
            "the link layer is InfiniBand",
        )?;
        address.set_all(&port.mac_address().to_be_bytes()[2..])
    }

    fn doca_devinfo_get_vhca_id(port: &Port, id: Out<u16>) -> Answer {
        id.set(port.vhca_id())
    }

    fn doca_devinfo_get_active_rate(port: &Port, bits_per_s: Out<u64>) -> Answer {
        bits_per_s.set(port.speed_mbps() * 1_000_000)
    }

    fn doca_devinfo_get_pci_func_type(port: &Port, kind: Out<sys::doca_pci_func_type>) -> Answer {
        kind.set(if port.is_virtual() {
            sys::DOCA_PCI_FUNC_TYPE_VF
        } else {
            sys::DOCA_PCI_FUNC_TYPE_PF
        })
    }
);
