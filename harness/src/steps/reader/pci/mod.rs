//! What the PCI domain supplies to the reader verbs.

mod links;
mod readings;
mod structs;

use doca_hil_ffi::Status;
use doca_hil_ffi::reader::Fill;
pub use doca_hil_ffi::reader::pci::{Feature, Link, Pci};

use super::cap::Questions;
use super::fields::capability;
use crate::lab::rig::Domain;
use crate::{Call, Capability, DocaError, Dut, Need, Outcome, legal};
pub use links::HOST_SIDE;
pub use readings::{FLAGS, GATED_FIELDS, buckets, counter_fields, counters_reading};

const HAS_MANAGEMENT: Capability = capability!("pci.management_info", Management);
const HAS_COUNTERS: Capability = capability!("pci.perf_counters_1", Counters);
const HAS_LATENCY: Capability = capability!("pci.latency_histogram", Latency);

pub const MANAGEMENT: Need = Need::Capability(HAS_MANAGEMENT);
pub const COUNTERS: Need = Need::Capability(HAS_COUNTERS);
pub const LATENCY: Need = Need::Capability(HAS_LATENCY);
pub const BY_ADDRESS: Need = Need::Symbol("doca_telemetry_pci_read_management_info_by_pci_addr");
/// The domain has no query of its own, so a device has it if it has any of the three reads.
pub const PCI: Need = Need::Capability(Capability {
    name: "pci",
    ask: |info| {
        let refused = |call: &Call<bool>| call.status == Status::Returned(DocaError::NOT_SUPPORTED);
        let mut others = [Feature::Counters, Feature::Latency].into_iter();
        let mut answer = Feature::Management.ask(info);
        while let Some(feature) = others.next().filter(|_| refused(&answer)) {
            answer = feature.ask(info);
        }
        answer
    },
});

pub const QUESTIONS: Questions = Questions {
    domain: Domain::Pci,
    gates: &[HAS_MANAGEMENT, HAS_COUNTERS, HAS_LATENCY],
    features: &[
        capability!("pci.power_reporting", Power),
        capability!("pci.link_peer_max_speed", PeerSpeed),
        capability!("pci.tx_overflow", TxOverflow),
        capability!("pci.outbound_stalled", Stalls),
        capability!("pci.fec_error", FecErrors),
        capability!("pci.fber", FirstBer),
    ],
    limits: &[],
};

/// A started context, with what the device supports and the names under which its links answer.
pub struct PciReader {
    pub pci: Pci,
    pub features: Vec<Feature>,
    /// Never empty.
    pub links: Vec<Link>,
}

pub fn create(dut: &Dut) -> Outcome<Pci> {
    legal(Pci::create(dut.device()?))
}

impl PciReader {
    pub fn start(dut: &Dut) -> Outcome<Self> {
        let mut features = Vec::new();
        for feature in Feature::ALL {
            let answer = dut.with_device_info(|info| feature.ask(info))?;
            if answer.status != Status::Returned(DocaError::NOT_SUPPORTED) && legal(answer)? {
                features.push(feature);
            }
        }
        let mut reader = Self {
            pci: create(dut)?,
            features,
            links: Vec::new(),
        };
        legal(reader.pci.start())?;
        reader.links = reader.find_links(dut)?;
        Ok(reader)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// The link that a case uses if one is enough.
    pub fn link(&self) -> &Link {
        &self.links[0]
    }

    /// One read of the given feature on `pci`, which need not be this reader's context.
    pub fn read(pci: &Pci, feature: Feature, link: &Link) -> Call<()> {
        match feature {
            Feature::Management => pci.read_management_info(link, Fill::Usual).map(drop),
            Feature::Counters => pci.read_perf_counters_1(link, Fill::Usual).map(drop),
            _ => pci.get_latency_histogram_dimensions(link).map(drop),
        }
    }

    /// The same, for the first of the three reads that the device has.
    pub fn any_read(&self, pci: &Pci, link: &Link) -> Call<()> {
        let mut reads = [Feature::Management, Feature::Counters].into_iter();
        Self::read(
            pci,
            reads
                .find(|read| self.has(*read))
                .unwrap_or(Feature::Latency),
            link,
        )
    }
}

/// The released name of [`PciReader`].
pub use self::PciReader as Reader;
