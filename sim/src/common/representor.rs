//! Representors: each port of a BlueField has one, for the host's function.

use std::ffi::{CStr, c_char, c_int};
use std::sync::LazyLock;

use doca_hil_ffi::sys;

use super::device::{Device, destroy_list, give_list, give_name, parse_address};
use super::quirks;
use crate::abi::{Answer, Opaque, Out, Owned, exports, refuse, require};
use crate::card::{Address, Feature, Port};

/// The host sees a card's functions this far from where the Arm side does.
const HOST_BUS_OFFSET: u8 = 1;
const FIRST_VHCA_ID: u16 = 16;

pub struct Representor(pub &'static Port);

impl Opaque for Representor {
    type C = sys::doca_devinfo_rep;
}

impl Representor {
    fn address(&self) -> Address {
        Address {
            bus: self.0.address.bus + HOST_BUS_OFFSET,
            ..self.0.address
        }
    }
}

pub struct OpenRepresentor(pub &'static Representor);

impl Opaque for OpenRepresentor {
    type C = sys::doca_dev_rep;
}

static ALL: LazyLock<Vec<Representor>> = LazyLock::new(|| {
    crate::card::all()
        .iter()
        .flat_map(|card| &card.ports)
        .map(Representor)
        .collect()
});

fn has_representors(port: &Port) -> bool {
    port.has(Feature::Representors) && !quirks::NO_REPRESENTORS.active()
}

exports!(
    fn doca_devinfo_rep_cap_is_filter_all_supported(port: &Port, supported: Out<u8>) -> Answer {
        supported.set(has_representors(port).into())
    }

    fn doca_devinfo_rep_cap_is_filter_net_supported(port: &Port, supported: Out<u8>) -> Answer {
        supported.set(has_representors(port).into())
    }

    fn doca_devinfo_rep_cap_is_filter_emulated_supported(
        _port: &Port,
        supported: Out<u8>,
    ) -> Answer {
        supported.set(0)
    }

    fn doca_devinfo_rep_create_list(
        device: &Device,
        filter: c_int,
        list: Out<*mut *mut sys::doca_devinfo_rep>,
        count: Out<u32>,
    ) -> Answer {
        let offered = match filter.cast_unsigned() {
            sys::DOCA_DEVINFO_REP_FILTER_ALL | sys::DOCA_DEVINFO_REP_FILTER_NET => {
                has_representors(device.0)
            }
            sys::DOCA_DEVINFO_REP_FILTER_EMULATED => false,
            _ => return refuse(sys::DOCA_ERROR_INVALID_VALUE, "no such filter"),
        };
        require(
            offered,
            sys::DOCA_ERROR_NOT_SUPPORTED,
            "the device has no such representors",
        )?;
        let own: Vec<_> = ALL
            .iter()
            .filter(|rep| rep.0.address == device.0.address)
            .collect();
        give_list(&own, list, count)
    }

    fn doca_devinfo_rep_destroy_list(list: *mut *mut sys::doca_devinfo_rep) -> Answer {
        destroy_list(list)
    }

    fn doca_dev_rep_open(rep: &'static Representor, open: Out<*mut sys::doca_dev_rep>) -> Answer {
        open.create(OpenRepresentor(rep))
    }

    fn doca_dev_rep_close(open: Owned<OpenRepresentor>) -> Answer {
        open.free();
        Ok(())
    }

    fn doca_dev_rep_as_devinfo(open: &OpenRepresentor) -> *mut sys::doca_devinfo_rep {
        std::ptr::from_ref(open.0).cast_mut().cast()
    }

    fn doca_devinfo_rep_get_pci_addr_str(rep: &Representor, text: Out<c_char>) -> Answer {
        text.set_text(&rep.address().to_string())
    }

    fn doca_devinfo_rep_is_equal_pci_addr(
        rep: &Representor,
        address: &CStr,
        equal: Out<u8>,
    ) -> Answer {
        equal.set((parse_address(address)? == rep.address()).into())
    }

    fn doca_devinfo_rep_get_iface_name(rep: &Representor, name: Out<c_char>, size: u32) -> Answer {
        give_name(
            &format!("simpf{}hpf", rep.0.number()),
            name,
            size,
            sys::DOCA_DEVINFO_IFACE_NAME_SIZE,
        )
    }

    fn doca_devinfo_rep_get_vuid(rep: &Representor, vuid: Out<c_char>, size: u32) -> Answer {
        give_name(
            &format!("{}F{}", rep.0.card().serial(), rep.0.index),
            vuid,
            size,
            sys::DOCA_DEVINFO_VUID_SIZE,
        )
    }

    fn doca_devinfo_rep_get_vhca_id(rep: &Representor, id: Out<u16>) -> Answer {
        id.set(FIRST_VHCA_ID + rep.0.vhca_id())
    }

    fn doca_devinfo_rep_get_pci_func_type(
        _rep: &Representor,
        kind: Out<sys::doca_pci_func_type>,
    ) -> Answer {
        kind.set(sys::DOCA_PCI_FUNC_TYPE_PF)
    }
);
