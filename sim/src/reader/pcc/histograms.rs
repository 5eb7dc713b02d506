//! PCC histograms.

use std::ffi::c_char;

use doca_hil_ffi::sys::{DOCA_ERROR_BAD_STATE, DOCA_ERROR_DRIVER, doca_error_t};

use super::{Pcc, describe, faults, image};
use crate::abi::{Answer, Out, exports, refuse, require};
use crate::card::Feature;

const MAX_PER_SLOT: u32 = 4;
const MAX_BINS: u32 = 16;
const TEXT_BYTES: u32 = 64;
const EDGES: [u32; 7] = [0, 1000, 2000, 4000, 8000, 16_000, 32_000];
const BINS: u64 = EDGES.len() as u64 - 1;

impl Pcc {
    fn histogram_limit(&self, limit: u32, out: Out<u32>) -> Answer {
        self.context.port.offers(Feature::PccHistograms)?;
        out.set(limit)
    }

    /// Whether a histogram is enabled. One that does not exist is refused with `unknown`.
    fn histogram(&self, id: u32, unknown: doca_error_t) -> Answer<bool> {
        self.context.port.offers(Feature::PccHistograms)?;
        let mut all = image::algorithms()
            .iter()
            .flat_map(|algorithm| algorithm.histograms);
        all.find(|row| row.0 == id)
            .map_or_else(|| refuse(unknown, "no such histogram"), |row| Ok(row.1))
    }

    fn read_bins(&self, id: u32, clearing: bool, count: Out<u32>, array: Out<u32>) -> Answer {
        self.context.begin_read(Feature::PccHistograms)?;
        require(
            self.histogram(id, DOCA_ERROR_DRIVER)?,
            DOCA_ERROR_DRIVER,
            "the histogram is disabled",
        )?;
        let events = image::with(self.context.port, |image, events| {
            let counted = image.events_in_histogram(id, events);
            if clearing && !faults::HISTOGRAM_CLEAR_IGNORED.active() {
                image.cleared_histograms.insert(id, events);
            }
            counted
        })?;
        let is_lost = clearing && faults::HISTOGRAM_CLEARS_BEFORE_READING.active();
        let events = if is_lost || faults::FROZEN_HISTOGRAM.active() {
            0
        } else {
            events
        };
        let bins: Vec<_> = (0..BINS)
            .map(|bin| events.saturating_sub(bin).div_ceil(BINS) as u32)
            .collect();
        array.set_all(&bins)?;
        count.set(BINS as u32)
    }
}

fn edges() -> &'static [u32] {
    &EDGES[faults::HISTOGRAM_EDGE_MISSING.active().into()..]
}

exports!(
    fn doca_telemetry_pcc_cap_histo_is_supported(pcc: &Pcc) -> Answer {
        pcc.context.port.offers(Feature::PccHistograms)
    }

    fn doca_telemetry_pcc_get_max_histo_per_slot(pcc: &Pcc, count: Out<u32>) -> Answer {
        pcc.histogram_limit(MAX_PER_SLOT, count)
    }

    fn doca_telemetry_pcc_get_max_histo_bins(pcc: &Pcc, count: Out<u32>) -> Answer {
        pcc.histogram_limit(MAX_BINS, count)
    }

    fn doca_telemetry_pcc_get_max_histo_edges(pcc: &Pcc, count: Out<u32>) -> Answer {
        pcc.histogram_limit(MAX_BINS + 1, count)
    }

    fn doca_telemetry_pcc_get_max_histo_desc_len(pcc: &Pcc, bytes: Out<u32>) -> Answer {
        pcc.histogram_limit(TEXT_BYTES, bytes)
    }

    fn doca_telemetry_pcc_get_histo_ids_per_slot(
        pcc: &Pcc,
        slot: u8,
        count: Out<u32>,
        ids: Out<u32>,
    ) -> Answer {
        pcc.context.port.offers(Feature::PccHistograms)?;
        let own: Vec<_> = pcc
            .occupant(slot, DOCA_ERROR_BAD_STATE)?
            .histograms
            .iter()
            .map(|row| row.0)
            .collect();
        ids.set_all(&own)?;
        count.set(own.len() as u32)
    }

    fn doca_telemetry_pcc_get_histo_enable_status(pcc: &Pcc, id: u32, enabled: Out<u8>) -> Answer {
        enabled.set(pcc.histogram(id, DOCA_ERROR_DRIVER)?.into())
    }

    fn doca_telemetry_pcc_get_histo_desc(pcc: &Pcc, id: u32, text: Out<c_char>) -> Answer {
        pcc.histogram(id, DOCA_ERROR_DRIVER)?;
        describe(&text, "Round-trip time in nanoseconds", TEXT_BYTES)
    }

    fn doca_telemetry_pcc_get_histo_edge_info(
        pcc: &Pcc,
        id: u32,
        count: Out<u32>,
        mode: Out<u16>,
    ) -> Answer {
        pcc.histogram(id, DOCA_ERROR_BAD_STATE)?;
        count.set(edges().len() as u32)?;
        mode.set(0)
    }

    fn doca_telemetry_pcc_get_histo_edges(
        pcc: &Pcc,
        id: u32,
        count: Out<u32>,
        array: Out<u32>,
    ) -> Answer {
        pcc.histogram(id, DOCA_ERROR_DRIVER)?;
        array.set_all(edges())?;
        count.set(edges().len() as u32)
    }

    fn doca_telemetry_pcc_get_histo_bins(
        pcc: &Pcc,
        id: u32,
        count: Out<u32>,
        array: Out<u32>,
    ) -> Answer {
        pcc.read_bins(id, false, count, array)
    }

    fn doca_telemetry_pcc_get_and_clear_histo_bins(
        pcc: &Pcc,
        id: u32,
        count: Out<u32>,
        array: Out<u32>,
    ) -> Answer {
        pcc.read_bins(id, true, count, array)
    }
);
