//! The PCI domain: link state, error counters and read latency.

pub mod link;
mod structs;

use std::ffi::CStr;
use std::mem::offset_of;

use doca_hil_ffi::sys::{self, DOCA_ERROR_NOT_SUPPORTED};

use super::context::{Cached, Context, Domain};
use crate::abi::{Answer, Opaque, Out, Owned, exports, require};
use crate::card::{Feature, Port};
use crate::catalogue::faults::pci as faults;
use crate::catalogue::quirks::pci as quirks;
use crate::common::device::{Device, parse_address};
pub use structs::true_counters;
use structs::{Counters, Info};

type Dpn = sys::doca_telemetry_pci_dpn;

static DOMAIN: Domain = Domain {
    name: "pci",
    feature: None,
    early_read: &faults::READ_ALLOWED_BEFORE_START,
    driver_error: &faults::READ_DRIVER_ERROR,
    flickers: &faults::CAP_SUPPORT_FLICKERS,
    leaks: &faults::CONTEXT_LEAKS,
    crashes_at_exit: &faults::CRASHES_AT_EXIT,
};

pub struct Pci {
    context: Context,
    counters: Cached<Counters>,
}

impl Opaque for Pci {
    type C = sys::doca_telemetry_pci;
}

/// The two ways to name a link.
#[derive(Clone, Copy)]
enum Name<'a> {
    Triple(Dpn),
    Address(&'a CStr),
}

impl Name<'_> {
    fn is_idle_port(self) -> bool {
        let is_first = |dpn: Dpn| (dpn.depth, dpn.pci_index, dpn.node) == (0, 0, 0);
        quirks::IDLE_SWITCH_PORT.active() && matches!(self, Self::Triple(dpn) if is_first(dpn))
    }
}

impl Pci {
    /// Checks that `name` is the card's one link, and gives the port to read it through.
    fn begin_read(&self, feature: Feature, name: Name) -> Answer<&'static Port> {
        self.context.begin_read(feature)?;
        let port = self.context.port;
        match name {
            Name::Triple(dpn) => {
                let depth =
                    if quirks::LINK_BEHIND_SWITCH.active() || quirks::IDLE_SWITCH_PORT.active() {
                        3
                    } else {
                        0
                    };
                let code = if quirks::BAD_LINK_IS_INVALID_VALUE.active() {
                    sys::DOCA_ERROR_INVALID_VALUE
                } else {
                    sys::DOCA_ERROR_DRIVER
                };
                require(
                    (dpn.depth, dpn.pci_index, dpn.node) == (depth, 0, 0) || name.is_idle_port(),
                    code,
                    "the triple names no link",
                )?;
            }
            Name::Address(text) => {
                let address = parse_address(text)?;
                let is_short = text.count_bytes() < sys::DOCA_DEVINFO_PCI_BDF_SIZE as usize;
                let own = port.card().ports.iter().any(|port| port.address == address)
                    && !quirks::ANOTHER_LINK.active()
                    && !(is_short && faults::SHORT_ADDRESS_REFUSED.active());
                require(
                    own || faults::UNKNOWN_ADDRESS_ACCEPTED.active(),
                    sys::DOCA_ERROR_NOT_FOUND,
                    "the address maps to no link",
                )?;
            }
        }
        Ok(port)
    }

    fn read_info(&self, name: Name, out: Out<Info>) -> Answer {
        let mut info = structs::info(self.begin_read(Feature::PciManagement, name)?);
        let is_misread =
            matches!(name, Name::Address(_)) && faults::ADDRESS_READS_OTHER_LINK.active();
        if is_misread || quirks::ANOTHER_LINK.active() {
            info.link_width_active /= 4;
        }
        if name.is_idle_port() {
            (info.link_width_active, info.link_speed_active) = (0, 0);
        }
        if faults::INFO_TAIL_UNWRITTEN.active() {
            return out.set_start(info, offset_of!(Info, correctable_error_detected));
        }
        out.set(info)
    }

    fn read_counters(&self, name: Name, out: Out<Counters>) -> Answer {
        let port = self.begin_read(Feature::PciCounters, name)?;
        require(
            !faults::CAP_CLAIMS_COUNTERS.active(),
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the feature",
        )?;
        if faults::COUNTERS_OVERRUN.active() {
            out.bytes().set_at(size_of::<Counters>(), &[0; 8])?;
        }
        out.set(self.counters.read(|| structs::counters(port))?)
    }

    fn read_dimensions(&self, name: Name, count: Out<u32>, width_ns: Out<u32>) -> Answer {
        self.begin_read(Feature::PciLatency, name)?;
        count.set(link::BUCKETS as u32 - u32::from(faults::HISTOGRAM_OVERRUNS.active()))?;
        width_ns.set(link::BUCKET_NS)
    }

    fn read_histogram(&self, name: Name, buckets: Out<u64>) -> Answer {
        let port = self.begin_read(Feature::PciLatency, name)?;
        let reads = if faults::FROZEN_HISTOGRAM.active()
            || quirks::ANOTHER_LINK.active()
            || name.is_idle_port()
        {
            link::READS_AT_BOOT
        } else {
            link::reads(port)?
        };
        buckets.set_all(&link::latency_histogram(port, reads)?)
    }
}

exports!(
    fn doca_telemetry_pci_cap_management_info_is_supported(port: &Port) -> Answer {
        DOMAIN.support(port, Feature::PciManagement)
    }

    fn doca_telemetry_pci_cap_management_info_power_reporting_is_supported(port: &Port) -> Answer {
        require(
            !faults::UNSUPPORTED_FIELD_SET.active(),
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the feature",
        )?;
        port.offers(Feature::PciPower)
    }

    fn doca_telemetry_pci_cap_management_info_link_peer_max_speed_is_supported(
        port: &Port,
    ) -> Answer {
        port.offers(Feature::PciPeerSpeed)
    }

    fn doca_telemetry_pci_cap_perf_counters_1_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PciCounters)
    }

    fn doca_telemetry_pci_cap_perf_counters_1_tx_overflow_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PciTxOverflow)
    }

    fn doca_telemetry_pci_cap_perf_counters_1_outbound_stalled_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PciStalls)
    }

    fn doca_telemetry_pci_cap_perf_counters_1_fec_error_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PciFec)
    }

    fn doca_telemetry_pci_cap_perf_counters_1_fber_is_supported(port: &Port) -> Answer {
        port.offers(Feature::PciFirstBer)
    }

    fn doca_telemetry_pci_cap_latency_histogram_is_supported(port: &Port) -> Answer {
        require(
            !faults::CAP_FLICKERS.one_in(2),
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the feature",
        )?;
        port.offers(Feature::PciLatency)
    }

    fn doca_telemetry_pci_create(
        device: &Device,
        created: Out<*mut sys::doca_telemetry_pci>,
    ) -> Answer {
        created.create(Pci {
            context: Context::create(device.0, &DOMAIN)?,
            counters: Cached::new(),
        })
    }

    fn doca_telemetry_pci_start(pci: &mut Pci) -> Answer {
        pci.context.start()
    }

    fn doca_telemetry_pci_stop(pci: &mut Pci) -> Answer {
        pci.context.stop()
    }

    fn doca_telemetry_pci_destroy(pci: Owned<Pci>) -> Answer {
        pci.context.destroy()?;
        pci.free();
        Ok(())
    }

    fn doca_telemetry_pci_read_management_info(pci: &Pci, dpn: Dpn, info: Out<Info>) -> Answer {
        pci.read_info(Name::Triple(dpn), info)
    }

    fn doca_telemetry_pci_read_management_info_by_pci_addr(
        pci: &Pci,
        address: &CStr,
        info: Out<Info>,
    ) -> Answer {
        pci.read_info(Name::Address(address), info)
    }

    fn doca_telemetry_pci_read_perf_counters_1(
        pci: &Pci,
        dpn: Dpn,
        counters: Out<Counters>,
    ) -> Answer {
        pci.read_counters(Name::Triple(dpn), counters)
    }

    fn doca_telemetry_pci_read_perf_counters_1_by_pci_addr(
        pci: &Pci,
        address: &CStr,
        counters: Out<Counters>,
    ) -> Answer {
        pci.read_counters(Name::Address(address), counters)
    }

    fn doca_telemetry_pci_get_latency_histogram_dimensions(
        pci: &Pci,
        dpn: Dpn,
        count: Out<u32>,
        width_ns: Out<u32>,
    ) -> Answer {
        pci.read_dimensions(Name::Triple(dpn), count, width_ns)
    }

    fn doca_telemetry_pci_get_latency_histogram_dimensions_by_pci_addr(
        pci: &Pci,
        address: &CStr,
        count: Out<u32>,
        width_ns: Out<u32>,
    ) -> Answer {
        pci.read_dimensions(Name::Address(address), count, width_ns)
    }

    fn doca_telemetry_pci_read_latency_histogram(pci: &Pci, dpn: Dpn, buckets: Out<u64>) -> Answer {
        pci.read_histogram(Name::Triple(dpn), buckets)
    }

    fn doca_telemetry_pci_read_latency_histogram_by_pci_addr(
        pci: &Pci,
        address: &CStr,
        buckets: Out<u64>,
    ) -> Answer {
        pci.read_histogram(Name::Address(address), buckets)
    }
);
