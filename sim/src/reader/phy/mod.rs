//! The PHY domain: link state, bit errors and the cable.

mod cable;
mod fields;
pub mod health;
pub mod link;
mod structs;

use std::borrow::Borrow;
use std::rc::Rc;

use doca_hil_ffi::sys::{self, DOCA_ERROR_INVALID_VALUE, DOCA_ERROR_NOT_SUPPORTED};

use super::context::{Cached, Context, Domain};
use crate::abi::{Answer, Opaque, Out, Owned, exports, require};
use crate::card::{Feature, Port};
use crate::catalogue::crash;
use crate::catalogue::faults::phy as faults;
use crate::catalogue::quirks::phy as quirks;
use crate::common::device::Device;
use fields::Fields;

static DOMAIN: Domain = Domain {
    name: "phy",
    feature: Some(Feature::Phy),
    early_read: &faults::READ_ALLOWED_BEFORE_START,
    driver_error: &faults::READ_DRIVER_ERROR,
    flickers: &faults::CAP_SUPPORT_FLICKERS,
    leaks: &faults::CONTEXT_LEAKS,
    crashes_at_exit: &faults::CRASHES_AT_EXIT,
};

pub struct Phy {
    context: Context,
    counters: Cached<Rc<Fields>>,
}

impl Opaque for Phy {
    type C = sys::doca_telemetry_phy;
}

impl Phy {
    fn read<F: Borrow<Fields>>(
        &self,
        feature: Feature,
        out: Out<u8>,
        fill: impl FnOnce(&Port) -> Answer<F>,
    ) -> Answer {
        self.context.begin_read(feature)?;
        let fails = faults::FIRMWARE_COMMANDS_FAIL.one_in(20);
        require(
            !fails,
            sys::DOCA_ERROR_DRIVER,
            "the firmware command failed",
        )?;
        if faults::READ_CRASHES.rarely() {
            crash();
        }
        let withheld = feature == Feature::PhyCounters && faults::CAP_CLAIMS_COUNTERS.active();
        require(
            !withheld,
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the feature",
        )?;
        let is_of_the_module = matches!(feature, Feature::PhyModule | Feature::PhyCable);
        let is_unknown = match is_of_the_module {
            true => quirks::UNKNOWN_MODULE_VALUE.active() && self.context.port.has_cable(),
            false => feature == Feature::PhyOperation && quirks::UNKNOWN_LINK_VALUE.active(),
        };
        require(
            !is_unknown,
            DOCA_ERROR_INVALID_VALUE,
            "the device gave an unknown value",
        )?;
        fill(self.context.port)?.borrow().write(&out)
    }
}

exports!(
    fn doca_telemetry_phy_cap_is_supported(port: &Port) -> Answer {
        DOMAIN.support(port, Feature::Phy)
    }

    fn doca_telemetry_phy_cap_operation_info_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhyOperation)
    }

    fn doca_telemetry_phy_cap_module_info_is_supported(port: &Port) -> Answer {
        require(
            !faults::CAP_FLICKERS.one_in(2),
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the feature",
        )?;
        port.offers(Feature::PhyModule)
    }

    fn doca_telemetry_phy_cap_counter_and_ber_info_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhyCounters)
    }

    fn doca_telemetry_phy_cap_supported_info_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhySupported)
    }

    fn doca_telemetry_phy_cap_troubleshooting_info_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhyTroubleshooting)
    }

    fn doca_telemetry_phy_cap_fec_histogram_info_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhyFecHistogram)
    }

    fn doca_telemetry_phy_cap_management_cable_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhyCable)
    }

    fn doca_telemetry_phy_cap_pre_fec_ber_samples_info_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PhySamples)
    }

    fn doca_telemetry_phy_create(
        device: &Device,
        created: Out<*mut sys::doca_telemetry_phy>,
    ) -> Answer {
        created.create(Phy {
            context: Context::create(device.0, &DOMAIN)?,
            counters: Cached::new(),
        })
    }

    fn doca_telemetry_phy_start(phy: &mut Phy) -> Answer {
        phy.context.start()
    }

    fn doca_telemetry_phy_stop(phy: &mut Phy) -> Answer {
        phy.context.stop()
    }

    fn doca_telemetry_phy_destroy(phy: Owned<Phy>) -> Answer {
        phy.context.destroy()?;
        phy.free();
        Ok(())
    }

    fn doca_telemetry_phy_get_operation_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_operation_info>,
    ) -> Answer {
        phy.read(Feature::PhyOperation, info.bytes(), structs::operation)
    }

    fn doca_telemetry_phy_get_module_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_module_info>,
    ) -> Answer {
        phy.read(Feature::PhyModule, info.bytes(), cable::module)
    }

    fn doca_telemetry_phy_get_counter_and_ber_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_counter_and_ber_info>,
    ) -> Answer {
        phy.read(Feature::PhyCounters, info.bytes(), |port| {
            phy.counters.read(|| structs::counters(port).map(Rc::new))
        })
    }

    fn doca_telemetry_phy_get_supported_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_supported_info>,
    ) -> Answer {
        phy.read(Feature::PhySupported, info.bytes(), structs::supported)
    }

    fn doca_telemetry_phy_get_troubleshooting_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_troubleshooting_info>,
    ) -> Answer {
        phy.read(
            Feature::PhyTroubleshooting,
            info.bytes(),
            structs::troubleshooting,
        )
    }

    fn doca_telemetry_phy_get_fec_histogram_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_fec_histogram_info>,
    ) -> Answer {
        phy.read(
            Feature::PhyFecHistogram,
            info.bytes(),
            structs::fec_histogram,
        )
    }

    fn doca_telemetry_phy_get_management_cable_single_page_info(
        phy: &Phy,
        page: u8,
        info: Out<sys::doca_telemetry_phy_management_cable_raw_info>,
    ) -> Answer {
        phy.read(Feature::PhyCable, info.bytes(), |port| {
            cable::page(port, page)
        })
    }

    fn doca_telemetry_phy_get_management_cable_dump_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_management_cable_raw_info>,
    ) -> Answer {
        phy.read(Feature::PhyCable, info.bytes(), cable::dump)
    }

    fn doca_telemetry_phy_get_management_cable_ddm_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_management_cable_ddm_info>,
    ) -> Answer {
        phy.read(Feature::PhyCable, info.bytes(), cable::monitoring)
    }

    fn doca_telemetry_phy_get_pre_fec_ber_samples_info(
        phy: &Phy,
        _clear: u8,
        info: Out<sys::doca_telemetry_phy_pre_fec_ber_samples_info>,
    ) -> Answer {
        phy.read(Feature::PhySamples, info.bytes(), structs::samples)
    }

    fn doca_telemetry_phy_get_ferc_samples_info(
        phy: &Phy,
        _clear: u8,
        info: Out<sys::doca_telemetry_phy_ferc_samples_info>,
    ) -> Answer {
        phy.read(Feature::PhySamples, info.bytes(), structs::samples)
    }

    fn doca_telemetry_phy_get_sew_max_samples_info(
        phy: &Phy,
        _clear: u8,
        info: Out<sys::doca_telemetry_phy_sew_max_samples_info>,
    ) -> Answer {
        phy.read(Feature::PhySamples, info.bytes(), structs::samples)
    }

    fn doca_telemetry_phy_get_snr_samples_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_snr_samples_info>,
    ) -> Answer {
        phy.read(Feature::PhySamples, info.bytes(), structs::samples)
    }

    fn doca_telemetry_phy_get_pam4_level_transition_samples_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_pam4_level_transition_samples_info>,
    ) -> Answer {
        phy.read(Feature::PhySamples, info.bytes(), structs::samples)
    }

    fn doca_telemetry_phy_get_laser_monitors_samples_info(
        phy: &Phy,
        info: Out<sys::doca_telemetry_phy_laser_monitors_samples_info>,
    ) -> Answer {
        phy.read(Feature::PhySamples, info.bytes(), structs::samples)
    }
);
