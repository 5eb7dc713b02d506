//! The PCI reader: link state, error counters and read latency.

use std::ffi::{CString, c_void};
use std::fmt;
use std::ptr::{null, null_mut};

use super::{Context, Create, Fill, Kind, NullCall, Step, Support, is_supported};
use crate::sys::{doca_telemetry_pci, doca_telemetry_pci_dpn};
use crate::{Call, DeviceInfo, Guarded, Out, Raw, Record};

/// Room for any output of a call that is to be refused.
const SPARE_BYTES: usize = 1 << 16;

pub type Pci = Context<doca_telemetry_pci>;

// SAFETY: these are the domain's functions of the same names.
unsafe impl Kind for doca_telemetry_pci {
    const CREATE: Create<Self> = Raw::doca_telemetry_pci_create;
    const START: Step<Self> = Raw::doca_telemetry_pci_start;
    const STOP: Step<Self> = Raw::doca_telemetry_pci_stop;
    const DESTROY: Step<Self> = Raw::doca_telemetry_pci_destroy;
}

/// What a capability query asks about. The domain as a whole has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Management,
    Power,
    PeerSpeed,
    Counters,
    TxOverflow,
    Stalls,
    FecErrors,
    FirstBer,
    Latency,
}

impl Feature {
    pub const ALL: [Self; 9] = [
        Self::Management,
        Self::Power,
        Self::PeerSpeed,
        Self::Counters,
        Self::TxOverflow,
        Self::Stalls,
        Self::FecErrors,
        Self::FirstBer,
        Self::Latency,
    ];

    fn query(self) -> Support {
        match self {
            Self::Management => Raw::doca_telemetry_pci_cap_management_info_is_supported,
            Self::Power => Raw::doca_telemetry_pci_cap_management_info_power_reporting_is_supported,
            Self::PeerSpeed => {
                Raw::doca_telemetry_pci_cap_management_info_link_peer_max_speed_is_supported
            }
            Self::Counters => Raw::doca_telemetry_pci_cap_perf_counters_1_is_supported,
            Self::TxOverflow => {
                Raw::doca_telemetry_pci_cap_perf_counters_1_tx_overflow_is_supported
            }
            Self::Stalls => {
                Raw::doca_telemetry_pci_cap_perf_counters_1_outbound_stalled_is_supported
            }
            Self::FecErrors => Raw::doca_telemetry_pci_cap_perf_counters_1_fec_error_is_supported,
            Self::FirstBer => Raw::doca_telemetry_pci_cap_perf_counters_1_fber_is_supported,
            Self::Latency => Raw::doca_telemetry_pci_cap_latency_histogram_is_supported,
        }
    }

    pub fn ask(self, info: &DeviceInfo) -> Call<bool> {
        // SAFETY: each is a capability query.
        unsafe { is_supported(info, self.query()) }
    }
}

/// The two ways to name a PCIe link. Each has its own functions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Triple {
        depth: u8,
        index: u8,
        node: u8,
    },
    /// `None` passes NULL.
    Address(Option<CString>),
}

impl Link {
    pub fn at(address: impl fmt::Display) -> Self {
        Self::Address(CString::new(address.to_string()).ok())
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Triple { depth, index, node } => {
                write!(f, "depth {depth}, index {index}, node {node}")
            }
            Self::Address(Some(address)) => f.write_str(&address.to_string_lossy()),
            Self::Address(None) => f.write_str("NULL"),
        }
    }
}

/// Calls the function for the link's kind, with the context, the link and then the outputs.
macro_rules! on_link {
    ($pci:expr, $link:expr, $by_triple:ident, $by_address:ident, $($out:expr),+) => {
        match $link {
            &Link::Triple { depth, index: pci_index, node } => {
                let dpn = doca_telemetry_pci_dpn { depth, pci_index, node };
                $pci.raw().$by_triple($pci.as_ptr(), dpn, $($out.cast()),+)
            }
            Link::Address(address) => {
                let address = address.as_ref().map_or(null(), |address| address.as_ptr());
                $pci.raw().$by_address($pci.as_ptr(), address, $($out.cast()),+)
            }
        }
    };
}

#[derive(Clone, Copy)]
enum Read {
    Management,
    Counters,
    /// With the second output, the width of a bucket.
    Dimensions(*mut u32),
    Histogram,
}

impl Pci {
    pub fn read_management_info(&self, link: &Link, fill: Fill) -> Call<Record<'static>> {
        // SAFETY: the buffer has room for this release's struct.
        let read = |out| unsafe { self.fill(Read::Management, link, out) };
        let function = "doca_telemetry_pci_read_management_info";
        self.read_record(function, "doca_telemetry_pci_management_info", fill, read)
    }

    pub fn read_perf_counters_1(&self, link: &Link, fill: Fill) -> Call<Record<'static>> {
        // SAFETY: the buffer has room for this release's struct.
        let read = |out| unsafe { self.fill(Read::Counters, link, out) };
        let function = "doca_telemetry_pci_read_perf_counters_1";
        self.read_record(function, "doca_telemetry_pci_perf_counters_1", fill, read)
    }

    /// The number of buckets, and their width in nanoseconds.
    pub fn get_latency_histogram_dimensions(&self, link: &Link) -> Call<(u32, u32)> {
        let (mut count, mut width) = (Out::<u32>::new(), Out::new());
        // SAFETY: both outputs outlive the call.
        let call = unsafe {
            self.fill(
                Read::Dimensions(width.as_mut_ptr()),
                link,
                count.as_mut_ptr().cast(),
            )
        };
        call.out(&count).and_out(&width)
    }

    /// `buckets` is the number that the dimensions gave.
    pub fn read_latency_histogram(&self, link: &Link, buckets: u16) -> Call<Vec<u64>> {
        let mut buffer = Guarded::new(usize::from(buckets) * size_of::<u64>());
        // SAFETY: the buffer has room for the buckets, and is guarded.
        let call = unsafe { self.fill(Read::Histogram, link, buffer.as_mut_ptr()) };
        call.with_defect(buffer.overrun())
            .try_map(|()| buffer.items(buckets.into()))
    }

    /// Each query, and each read of a `supported` feature, with each of its pointers NULL in turn.
    pub fn null_calls(&self, links: &[Link], supported: &[Feature]) -> Vec<NullCall> {
        let (null, mut spare, mut width) = (
            Self::null(self.doca()),
            Guarded::new(SPARE_BYTES),
            Out::new(),
        );
        let reads = [
            (Feature::Management, Read::Management),
            (Feature::Counters, Read::Counters),
            (Feature::Latency, Read::Dimensions(width.as_mut_ptr())),
            (Feature::Latency, Read::Histogram),
        ];
        let (mut calls, out) = (Vec::new(), spare.as_mut_ptr());
        // SAFETY: all of them document the check, and the other pointers of each call are valid.
        unsafe {
            calls.extend(
                Feature::ALL.map(|feature| NullCall::of_support(self.doca(), feature.query())),
            );
            for (_, read) in reads
                .into_iter()
                .filter(|(feature, _)| supported.contains(feature))
            {
                calls.push(NullCall::new(
                    "address",
                    self.fill(read, &Link::Address(None), out),
                ));
                for link in links {
                    calls.push(NullCall::new("context", null.fill(read, link, out)));
                    calls.push(NullCall::new("output", self.fill(read, link, null_mut())));
                    if let Read::Dimensions(_) = read {
                        calls.push(NullCall::new(
                            "width",
                            self.fill(Read::Dimensions(null_mut()), link, out),
                        ));
                    }
                }
            }
        }
        calls
    }

    /// # Safety
    /// Each output must be NULL, or have room for what the read writes.
    unsafe fn fill(&self, read: Read, link: &Link, out: *mut c_void) -> Call<()> {
        // SAFETY: the context is live or NULL, and the caller guarantees the outputs.
        unsafe {
            match read {
                Read::Management => on_link!(
                    self,
                    link,
                    doca_telemetry_pci_read_management_info,
                    doca_telemetry_pci_read_management_info_by_pci_addr,
                    out
                ),
                Read::Counters => on_link!(
                    self,
                    link,
                    doca_telemetry_pci_read_perf_counters_1,
                    doca_telemetry_pci_read_perf_counters_1_by_pci_addr,
                    out
                ),
                Read::Dimensions(width) => on_link!(
                    self,
                    link,
                    doca_telemetry_pci_get_latency_histogram_dimensions,
                    doca_telemetry_pci_get_latency_histogram_dimensions_by_pci_addr,
                    out,
                    width
                ),
                Read::Histogram => on_link!(
                    self,
                    link,
                    doca_telemetry_pci_read_latency_histogram,
                    doca_telemetry_pci_read_latency_histogram_by_pci_addr,
                    out
                ),
            }
        }
    }
}
