//! The PHY structs that describe the cable.

pub(super) mod module;

use std::ops::RangeInclusive;

use doca_hil_ffi::sys::{DOCA_ERROR_IO_FAILED, DOCA_ERROR_NOT_CONNECTED, DOCA_ERROR_NOT_SUPPORTED};

use super::fields::Fields;
use super::link::LANES;
use super::{faults, quirks, structs};
use crate::abi::{Answer, require};
use crate::card::Port;
use module::{MODULE_BYTES, MONITORING_BYTES, optical_module, readings_with_limits};

const LAST_PAGE: u8 = 3;
const HALF_PAGE: usize = 128;
const PAGE_BYTES: usize = 3 + 2 * HALF_PAGE;

fn require_cable(port: &Port) -> Answer {
    require(
        port.has_cable(),
        DOCA_ERROR_NOT_CONNECTED,
        "the port has no cable",
    )
}

fn require_known_cable(port: &Port) -> Answer {
    require_cable(port)?;
    require(
        !quirks::UNKNOWN_CABLE.active(),
        DOCA_ERROR_NOT_SUPPORTED,
        "the cable's type is unknown",
    )
}

pub fn module(port: &Port) -> Answer<Fields> {
    require_known_cable(port)?;
    let gigabits_per_lane = port.speed_mbps() as f32 / 1000.0 / LANES as f32;
    let mut fields = match structs::is_newer_layout() {
        true => Fields::with_unknown_tail(12, MODULE_BYTES),
        false => optical_module(port),
    };
    fields.bytes(0, &[LANES as u8]);
    fields.u32(4, gigabits_per_lane.to_bits());
    fields.u32(8, structs::protocol(port));
    if faults::MODULE_LANES_UNWRITTEN.active() {
        fields.leave_unwritten(0..1);
    }
    Ok(fields)
}

pub fn monitoring(port: &Port) -> Answer<Fields> {
    require_known_cable(port)?;
    let mut fields = match structs::is_newer_layout() {
        true => Fields::with_unknown_tail(1, MONITORING_BYTES),
        false => readings_with_limits(port),
    };
    fields.bytes(0, &[LANES as u8]);
    Ok(fields)
}

pub fn page(port: &Port, page: u8) -> Answer<Fields> {
    require_cable(port)?;
    let page = if faults::PAGE_IGNORED.active() {
        0
    } else {
        page
    };
    require(
        page <= LAST_PAGE,
        DOCA_ERROR_IO_FAILED,
        "the module has no such page",
    )?;
    Ok(pages(port, page..=page))
}

pub fn dump(port: &Port) -> Answer<Fields> {
    require_cable(port)?;
    Ok(pages(port, 0..=LAST_PAGE))
}

/// The lower half belongs to page 0 alone. The content is a pattern that differs by port and page.
fn pages(port: &Port, pages: RangeInclusive<u8>) -> Fields {
    let mut fields = Fields::new(2 + 256 * PAGE_BYTES);
    fields.bytes(0, &(pages.len() as u16).to_ne_bytes());
    for (index, page) in pages.enumerate() {
        let start = 2 + index * PAGE_BYTES;
        let content: Vec<_> = (0..=u8::MAX)
            .map(|byte| byte ^ page << 4 ^ port.index)
            .collect();
        let lower = if page == 0 { HALF_PAGE } else { 0 };
        fields.bytes(start, &[page, lower as u8, HALF_PAGE as u8]);
        fields.bytes(start + 3, &content[..lower]);
        fields.bytes(start + 3 + HALF_PAGE, &content[HALF_PAGE..]);
    }
    fields
}
