//! The PCC domain: algorithm slots and their counters.

pub mod groups;
pub mod histograms;
pub mod image;

use std::ffi::c_char;

use doca_hil_ffi::sys::{self, DOCA_ERROR_BAD_STATE, DOCA_ERROR_DRIVER, DOCA_ERROR_INVALID_VALUE};

use super::context::{Context, Domain};
use crate::abi::{Answer, Opaque, Out, Owned, exports, refuse, require};
use crate::card::{Feature, Port};
use crate::catalogue::faults::pcc as faults;
use crate::catalogue::quirks::pcc as quirks;
use crate::catalogue::{conditions, crash};
use crate::common::device::Device;
use crate::common::representor::{OpenRepresentor, Representor};
use crate::settings;
use image::{Algorithm, DEFAULT_GROUP, MAX_COUNTERS, SLOTS};

const ALGORITHM_TEXT_BYTES: u32 = 128;
const COUNTER_TEXT_BYTES: u32 = 64;

static DOMAIN: Domain = Domain {
    name: "pcc",
    feature: Some(Feature::Pcc),
    early_read: &faults::READ_ALLOWED_BEFORE_START,
    driver_error: &faults::READ_DRIVER_ERROR,
    flickers: &faults::CAP_SUPPORT_FLICKERS,
    leaks: &faults::CONTEXT_LEAKS,
    crashes_at_exit: &faults::CRASHES_AT_EXIT,
};

pub struct Pcc {
    context: Context,
    /// The image at creation: a context does not follow changes.
    generation: u32,
}

impl Opaque for Pcc {
    type C = sys::doca_telemetry_pcc;
}

/// What a read does to the counters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Clearing {
    Never,
    AfterReading,
    BeforeReading,
}

impl Clearing {
    fn after_reading_if(clears: bool) -> Self {
        if clears {
            Self::AfterReading
        } else {
            Self::Never
        }
    }
}

impl Pcc {
    fn create(port: &'static Port) -> Answer<Self> {
        let context = Context::create(port, &DOMAIN)?;
        let has_image = !conditions::NO_PCC_IMAGE.active();
        require(has_image, DOCA_ERROR_DRIVER, "no PCC image is running")?;
        Ok(Self {
            context,
            generation: image::with(port, |image, _| image.generation)?,
        })
    }

    /// What a slot holds. A slot that does not exist is refused with `out_of_range`.
    fn slot(
        &self,
        slot: u8,
        out_of_range: sys::doca_error_t,
    ) -> Answer<Option<&'static Algorithm>> {
        self.context.port.offers(Feature::Pcc)?;
        let wraps = u32::from(slot) == SLOTS && faults::SLOT_LIMIT_OFF_BY_ONE.active();
        let slot = if wraps { 0 } else { slot };
        require(u32::from(slot) < SLOTS, out_of_range, "no such slot")?;
        Ok(image::algorithms()
            .iter()
            .find(|algorithm| algorithm.slot == slot))
    }

    fn occupant(&self, slot: u8, out_of_range: sys::doca_error_t) -> Answer<&'static Algorithm> {
        self.slot(slot, out_of_range)?
            .map_or_else(|| refuse(DOCA_ERROR_BAD_STATE, "the slot is empty"), Ok)
    }

    /// For the reads that document no code for an empty slot.
    fn ask_firmware(&self, slot: u8) -> Answer<Option<&'static Algorithm>> {
        let algorithm = self.slot(slot, DOCA_ERROR_DRIVER)?;
        let answered = algorithm.is_some() || !quirks::EMPTY_SLOT_IS_DRIVER_ERROR.active();
        require(answered, DOCA_ERROR_DRIVER, "the slot is empty")?;
        Ok(algorithm)
    }

    fn read_group(
        &self,
        algorithm: &Algorithm,
        group: u32,
        clearing: Clearing,
        count: Out<u32>,
        array: Option<Out<u32>>,
    ) -> Answer {
        if faults::READ_CRASHES.rarely() {
            crash();
        }
        let readable = algorithm.counting || faults::DISABLED_COUNTERS_READ.active();
        require(
            readable,
            DOCA_ERROR_BAD_STATE,
            "the algorithm or its counters are disabled",
        )?;
        let size = group_size(algorithm, group)?;
        let mut counters = image::with(self.context.port, |image, events| {
            if clearing == Clearing::BeforeReading {
                image.clear(algorithm.slot, group, events);
            }
            let counters = image.counters(algorithm.slot, group, size, events);
            if clearing == Clearing::AfterReading {
                image.clear(algorithm.slot, group, events);
            }
            counters
        })?;
        if faults::LAST_COUNTER_UNWRITTEN.active() {
            counters.pop();
        } else if quirks::ARRAY_ZERO_FILLED.active() {
            counters.resize(size.max(MAX_COUNTERS) as usize, 0);
        }
        array.map_or(Ok(()), |array| array.set_all(&counters))?;
        count.set(size)
    }
}

fn group_size(algorithm: &Algorithm, group: u32) -> Answer<u32> {
    match algorithm.groups.iter().find(|row| row.0 == group) {
        Some(&(_, size)) => {
            Ok(size + u32::from(size == MAX_COUNTERS && faults::COUNT_ABOVE_MAXIMUM.active()))
        }
        None => refuse(DOCA_ERROR_DRIVER, "no such counter group"),
    }
}

/// Writes a description into a buffer of `capacity` bytes.
fn describe(buffer: &Out<c_char>, text: &str, capacity: u32) -> Answer {
    let width = if quirks::LONGEST_TEXTS.active() {
        capacity as usize - 1
    } else {
        0
    };
    buffer.set_text(&format!("{text:.<width$}"))
}

fn deprecated_limit(port: &Port, limit: u32, out: Out<u32>) -> Answer {
    port.offers(Feature::Pcc)?;
    let void = settings::at_least(3, 4) && quirks::DEPRECATED_LIMITS_ZERO.active();
    out.set(if void { 0 } else { limit })
}

exports!(
    fn doca_telemetry_pcc_cap_is_supported(port: &Port) -> Answer {
        DOMAIN.support(port, Feature::Pcc)
    }

    fn doca_telemetry_pcc_cap_rep_is_supported(rep: &Representor) -> Answer {
        rep.0.offers(Feature::Pcc)
    }

    fn doca_telemetry_pcc_cap_get_max_algo_slots(port: &Port, count: Out<u32>) -> Answer {
        deprecated_limit(port, SLOTS, count)
    }

    fn doca_telemetry_pcc_cap_get_max_num_counters(port: &Port, count: Out<u32>) -> Answer {
        deprecated_limit(port, MAX_COUNTERS, count)
    }

    fn doca_telemetry_pcc_cap_get_max_algo_info_len(port: &Port, bytes: Out<u32>) -> Answer {
        port.offers(Feature::Pcc)?;
        bytes.set(ALGORITHM_TEXT_BYTES << u32::from(faults::CAP_FLICKERS.one_in(2)))
    }

    fn doca_telemetry_pcc_cap_get_max_counter_info_len(port: &Port, bytes: Out<u32>) -> Answer {
        port.offers(Feature::Pcc)?;
        bytes.set(COUNTER_TEXT_BYTES)
    }

    fn doca_telemetry_pcc_create(
        device: &Device,
        created: Out<*mut sys::doca_telemetry_pcc>,
    ) -> Answer {
        created.create(Pcc::create(device.0)?)
    }

    fn doca_telemetry_pcc_rep_create(
        open: &OpenRepresentor,
        created: Out<*mut sys::doca_telemetry_pcc>,
    ) -> Answer {
        require(
            !faults::REPRESENTOR_REFUSED.active(),
            DOCA_ERROR_INVALID_VALUE,
            "this is not a device",
        )?;
        created.create(Pcc::create(open.0.0)?)
    }

    fn doca_telemetry_pcc_start(pcc: &mut Pcc) -> Answer {
        pcc.context.start()
    }

    fn doca_telemetry_pcc_stop(pcc: &mut Pcc) -> Answer {
        pcc.context.stop()
    }

    fn doca_telemetry_pcc_destroy(pcc: Owned<Pcc>) -> Answer {
        pcc.context.destroy()?;
        pcc.free();
        if faults::DESTROY_BREAKS_DPA.active() {
            super::dpa::break_contexts();
        }
        Ok(())
    }

    fn doca_telemetry_pcc_get_max_algo_slots(pcc: &Pcc, count: Out<u32>) -> Answer {
        pcc.context.port.offers(Feature::Pcc)?;
        count.set(SLOTS >> u32::from(faults::SLOT_COUNT_FLICKERS.rarely()))
    }

    fn doca_telemetry_pcc_get_max_num_counters(pcc: &Pcc, count: Out<u32>) -> Answer {
        pcc.context.port.offers(Feature::Pcc)?;
        count.set(MAX_COUNTERS)
    }

    fn doca_telemetry_pcc_get_algo_id(pcc: &Pcc, slot: u8, id: Out<u32>) -> Answer {
        id.set(pcc.occupant(slot, DOCA_ERROR_INVALID_VALUE)?.id)
    }

    fn doca_telemetry_pcc_get_algo_major_version(pcc: &Pcc, slot: u8, version: Out<u32>) -> Answer {
        version.set(u32::from(pcc.occupant(slot, DOCA_ERROR_INVALID_VALUE)?.slot) + 1)
    }

    fn doca_telemetry_pcc_get_algo_minor_version(pcc: &Pcc, slot: u8, version: Out<u32>) -> Answer {
        pcc.occupant(slot, DOCA_ERROR_INVALID_VALUE)?;
        version.set(pcc.generation)
    }

    fn doca_telemetry_pcc_get_algo_enable_status(
        pcc: &Pcc,
        slot: u8,
        enabled: Out<u8>,
        counting: Out<u8>,
    ) -> Answer {
        pcc.context.begin_read(Feature::Pcc)?;
        let algorithm = pcc.ask_firmware(slot)?;
        let on = if faults::FLAG_NOT_BOOLEAN.active() {
            0xff
        } else {
            1
        };
        enabled.set(on * u8::from(algorithm.is_some_and(|algorithm| algorithm.enabled)))?;
        counting.set(algorithm.is_some_and(|algorithm| algorithm.counting).into())
    }

    fn doca_telemetry_pcc_get_algo_info(pcc: &Pcc, slot: u8, text: Out<c_char>) -> Answer {
        let name = pcc
            .ask_firmware(slot)?
            .map_or("", |algorithm| algorithm.name);
        if faults::INFO_UNTERMINATED.active() {
            return text
                .bytes()
                .set_all(format!("{name:0$}", ALGORITHM_TEXT_BYTES as usize).as_bytes());
        }
        describe(&text, name, ALGORITHM_TEXT_BYTES)
    }

    fn doca_telemetry_pcc_get_num_counters(pcc: &Pcc, slot: u8, count: Out<u32>) -> Answer {
        count.set(
            pcc.ask_firmware(slot)?
                .map_or(Ok(0), |algorithm| group_size(algorithm, DEFAULT_GROUP))?,
        )
    }

    fn doca_telemetry_pcc_get_counter_info(
        pcc: &Pcc,
        slot: u8,
        counter: u8,
        text: Out<c_char>,
    ) -> Answer {
        let size = pcc
            .ask_firmware(slot)?
            .map_or(Ok(0), |algorithm| group_size(algorithm, DEFAULT_GROUP))?;
        require(
            u32::from(counter) < size,
            DOCA_ERROR_DRIVER,
            "no such counter",
        )?;
        if faults::COUNTER_INFO_OVERRUNS.active() {
            text.set_all(&[0; COUNTER_TEXT_BYTES as usize + 1])?;
        }
        describe(
            &text,
            &format!("Congestion events times {}", counter + 1),
            COUNTER_TEXT_BYTES,
        )
    }

    fn doca_telemetry_pcc_get_counters(
        pcc: &Pcc,
        slot: u8,
        count: Out<u32>,
        array: Out<u32>,
    ) -> Answer {
        pcc.context.begin_read(Feature::Pcc)?;
        let clearing = Clearing::after_reading_if(faults::READ_CLEARS.active());
        pcc.read_group(
            pcc.occupant(slot, DOCA_ERROR_DRIVER)?,
            DEFAULT_GROUP,
            clearing,
            count,
            Some(array),
        )
    }

    fn doca_telemetry_pcc_get_and_clear_counters(
        pcc: &Pcc,
        slot: u8,
        count: Out<u32>,
        array: Option<Out<u32>>,
    ) -> Answer {
        pcc.context.begin_read(Feature::Pcc)?;
        let out_of_range = if settings::at_least(3, 6) {
            DOCA_ERROR_INVALID_VALUE
        } else {
            DOCA_ERROR_DRIVER
        };
        let ignored = faults::CLEAR_IGNORED.active()
            || (array.is_none() && faults::CLEAR_NEEDS_ARRAY.active());
        let clearing = if faults::CLEARS_BEFORE_READING.active() {
            Clearing::BeforeReading
        } else {
            Clearing::after_reading_if(!ignored)
        };
        pcc.read_group(
            pcc.occupant(slot, out_of_range)?,
            DEFAULT_GROUP,
            clearing,
            count,
            array,
        )
    }
);
