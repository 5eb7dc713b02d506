//! What the PHY domain supplies to the reader verbs.

mod readings;
mod soak;
mod structs;

use doca_hil_ffi::reader::Fill;
pub use doca_hil_ffi::reader::phy::{Area, Feature, Phy, Samples};
use doca_hil_ffi::{Record, Status};

use super::cap::Questions;
use super::fields::capability;
use crate::lab::rig::Domain;
use crate::{Capability, DocaError, Dut, Lab, Layer, Need, Outcome, Stop, expect, legal};
pub use readings::{Counters, histogram_reading, is_ethernet, is_up, speed_mbps};
pub use soak::expect_to_last;
pub use structs::{
    expect_link_up, expect_rates_in_order, link_structs, module_structs, observe_link_relations,
    observe_module_relations,
};

const DOMAIN: Capability = capability!("phy", Domain);
const HAS_OPERATION: Capability = capability!("phy.operation_info", Operation);
const HAS_MODULE: Capability = capability!("phy.module_info", Module);
const HAS_COUNTERS: Capability = capability!("phy.counter_and_ber_info", Counters);
const HAS_SUPPORTED: Capability = capability!("phy.supported_info", Supported);
const HAS_TROUBLESHOOTING: Capability = capability!("phy.troubleshooting_info", Troubleshooting);
const HAS_FEC_HISTOGRAM: Capability = capability!("phy.fec_histogram_info", FecHistogram);
const HAS_CABLE: Capability = capability!("phy.management_cable", Cable);
const HAS_SAMPLES: Capability = capability!("phy.pre_fec_ber_samples_info", PreFecSamples);

pub const PHY: Need = Need::Capability(DOMAIN);
pub const OPERATION: Need = Need::Capability(HAS_OPERATION);
pub const MODULE: Need = Need::Capability(HAS_MODULE);
pub const COUNTERS: Need = Need::Capability(HAS_COUNTERS);
pub const SUPPORTED: Need = Need::Capability(HAS_SUPPORTED);
pub const TROUBLESHOOTING: Need = Need::Capability(HAS_TROUBLESHOOTING);
pub const FEC_HISTOGRAM: Need = Need::Capability(HAS_FEC_HISTOGRAM);
pub const CABLE: Need = Need::Capability(HAS_CABLE);
pub const SAMPLES: Need = Need::Capability(HAS_SAMPLES);
pub const ETHERNET_COUNTERS: Need = Need::Provided(has_ethernet_counters);

/// Reasons for [`Dut::only_if`].
pub const NO_LINK: &str = "the port's link is down";
pub const NO_ETHERNET: &str = "the port is not an Ethernet port";

pub const QUESTIONS: Questions = Questions {
    domain: Domain::Phy,
    gates: &[DOMAIN],
    features: &[
        HAS_OPERATION,
        HAS_MODULE,
        HAS_COUNTERS,
        HAS_SUPPORTED,
        HAS_TROUBLESHOOTING,
        HAS_FEC_HISTOGRAM,
        HAS_CABLE,
        HAS_SAMPLES,
    ],
    limits: &[],
};

fn has_ethernet_counters(lab: &Lab) -> Result<(), String> {
    match lab.setup.platform.release() {
        Some(release) if (release.major, release.minor) < (3, 6) => {
            Err("the PHY reader has traffic counters only from DOCA 3.6".into())
        }
        _ => Ok(()),
    }
}

/// Whether the device says that it has the area. `None` if this release cannot be asked.
pub fn claims(dut: &Dut, area: Area) -> Outcome<Option<bool>> {
    let capability = match area {
        Area::Operation => HAS_OPERATION,
        Area::Module => HAS_MODULE,
        Area::Counters => HAS_COUNTERS,
        Area::Supported => HAS_SUPPORTED,
        Area::Troubleshooting => HAS_TROUBLESHOOTING,
        Area::FecHistogram => HAS_FEC_HISTOGRAM,
        Area::CablePage(_) | Area::CableDump | Area::CableMonitoring => HAS_CABLE,
    };
    match capability.is_supported(dut) {
        Err(stop) if stop.is_unsupported() => Ok(None),
        answer => answer.map(Some),
    }
}

pub fn create(dut: &Dut) -> Outcome<Phy> {
    legal(Phy::create(dut.device()?))
}

pub fn started(dut: &Dut) -> Outcome<Phy> {
    let phy = create(dut)?;
    legal(phy.start())?;
    Ok(phy)
}

/// The answers that mean a normal state: no cable, no link, no FEC, or a cable that says little.
fn normal_refusals(area: Area) -> &'static [DocaError] {
    match area {
        Area::Module | Area::CableMonitoring => {
            &[DocaError::NOT_CONNECTED, DocaError::NOT_SUPPORTED]
        }
        Area::FecHistogram | Area::CablePage(_) | Area::CableDump => &[DocaError::NOT_CONNECTED],
        _ => &[],
    }
}

fn reads_eeprom(area: Area) -> bool {
    matches!(
        area,
        Area::CablePage(_) | Area::CableDump | Area::CableMonitoring
    )
}

fn reads_module(area: Area) -> bool {
    reads_eeprom(area) || matches!(area, Area::Module)
}

/// A module may clear its latched alarms when they are read, and others may be watching for those.
pub fn may_read(dut: &Dut, area: Area) -> bool {
    !reads_module(area) || dut.lab().allows_destruction().is_ok()
}

/// Expects a read to succeed, or to say that the port has nothing of the kind to read, which counts as no check.
pub fn read_if_present(dut: &Dut, phy: &Phy, area: Area) -> Outcome<Option<Record<'static>>> {
    if !may_read(dut, area) {
        dut.unexercised("the module and its cable (the card is shared)");
        return Ok(None);
    }
    let call = phy.read(area);
    match call.status {
        Status::Returned(code) if normal_refusals(area).contains(&code) => {
            dut.unexercised(format!("{} ({code})", call.function));
            expect(call).code().map(|_| None)
        }
        // Documented for a value that the library does not know, which another maker's module may hold.
        // A library that comes to refuse the same module differs from the baseline.
        Status::Returned(code @ DocaError::INVALID_VALUE) if reads_module(area) => {
            dut.unexercised(format!("{} ({code})", call.function));
            dut.observe_loss(call.function, code);
            expect(call).code().map(|_| None)
        }
        Status::Returned(DocaError::IO_FAILED) if reads_eeprom(area) => Err(Stop::blocked(
            Layer::Device,
            "the module's EEPROM did not answer",
            "reseat the cable, and see whether `mlxlink --cable --dump` can read it",
        )
        .in_call(call.function)),
        _ => expect(call).succeeds().map(Some),
    }
}

/// Ends the case as not tested if the port has nothing of the kind to read.
pub fn read_or_skip(dut: &Dut, phy: &Phy, area: Area) -> Outcome<Record<'static>> {
    read_if_present(dut, phy, area)?.ok_or_else(|| {
        Stop::untested(match area {
            Area::FecHistogram => "the port has no link with FEC",
            _ => "the port has no module or cable that the library can read",
        })
    })
}

/// For [`fields::expect_written`](super::fields::expect_written).
pub fn reader(phy: &Phy, area: Area) -> impl Fn(Fill) -> Outcome<Record<'static>> {
    move |fill| expect(phy.read_over(area, fill)).succeeds()
}
