//! The adaptive-retransmission domain: a histogram of timeouts.

pub mod histogram;

use doca_hil_ffi::sys::{
    self, DOCA_ERROR_INVALID_VALUE, DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_DOUBLE as DOUBLE,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_MSEC as MSEC,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_NSEC as NSEC,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC as USEC,
    DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC_100 as USEC_100,
};

use super::context::{Context, Domain};
use crate::abi::{Answer, Opaque, Out, Owned, exports, require};
use crate::card::{Feature, Port};
use crate::catalogue::conditions;
use crate::catalogue::faults::adp_retx as faults;
use crate::catalogue::quirks::adp_retx as quirks;
use crate::common::device::Device;
use histogram::{FOREIGN, Histogram, Settings, max_bins};

static DOMAIN: Domain = Domain {
    name: "adp_retx",
    feature: Some(Feature::Retx),
    early_read: &faults::READ_ALLOWED_BEFORE_START,
    driver_error: &faults::READ_DRIVER_ERROR,
    flickers: &faults::CAP_SUPPORT_FLICKERS,
    leaks: &faults::CONTEXT_LEAKS,
    crashes_at_exit: &faults::CRASHES_AT_EXIT,
};

pub struct Retx {
    context: Context,
    settings: Settings,
}

impl Opaque for Retx {
    type C = sys::doca_telemetry_adp_retx;
}

impl Retx {
    /// The settings, if they may change and the device `supports` the new value.
    fn settable(&mut self, supports: bool) -> Answer<&mut Settings> {
        self.context.require_stopped()?;
        let supports = supports && self.context.port.has(Feature::RetxHistogram);
        require(
            supports,
            DOCA_ERROR_INVALID_VALUE,
            "the device does not support the value",
        )?;
        Ok(&mut self.settings)
    }
}

fn default_settings() -> Settings {
    let unset = Settings {
        bin1_width: 1,
        ..Settings::default()
    };
    if quirks::USABLE_DEFAULTS.active() {
        Settings {
            bins: max_bins(),
            bin0_width: 1,
            time_unit: MSEC,
            ..unset
        }
    } else {
        unset
    }
}

fn time_units(port: &Port) -> u32 {
    USEC | USEC_100
        | MSEC
        | if port.has(Feature::RetxNanoseconds) {
            NSEC
        } else {
            0
        }
}

exports!(
    fn doca_telemetry_adp_retx_cap_is_supported(port: &Port) -> Answer {
        DOMAIN.support(port, Feature::Retx)
    }

    fn doca_telemetry_adp_retx_cap_histogram_is_supported(port: &Port) -> Answer {
        port.offers(Feature::RetxHistogram)
    }

    fn doca_telemetry_adp_retx_cap_get_hist_max_bins(port: &Port, count: Out<u32>) -> Answer {
        port.offers(Feature::RetxHistogram)?;
        count.set(max_bins() >> u32::from(faults::CAP_FLICKERS.rarely()))
    }

    fn doca_telemetry_adp_retx_cap_get_hist_time_units(port: &Port, mask: Out<u32>) -> Answer {
        port.offers(Feature::RetxHistogram)?;
        mask.set(time_units(port))
    }

    fn doca_telemetry_adp_retx_create(
        device: &Device,
        created: Out<*mut sys::doca_telemetry_adp_retx>,
    ) -> Answer {
        created.create(Retx {
            context: Context::create(device.0, &DOMAIN)?,
            settings: default_settings(),
        })
    }

    fn doca_telemetry_adp_retx_start(retx: &mut Retx) -> Answer {
        retx.context.require_stopped()?;
        let port = retx.context.port;
        port.reach()?;
        if port.has(Feature::RetxHistogram) {
            require(
                retx.settings.is_complete(),
                DOCA_ERROR_INVALID_VALUE,
                "bins, a width and a time unit must be set",
            )?;
            let overwritten = conditions::FOREIGN_RETX_WRITER.active();
            histogram::with(port, |device| {
                device.configure(if overwritten { FOREIGN } else { retx.settings })
            })?;
        }
        retx.context.start()
    }

    fn doca_telemetry_adp_retx_stop(retx: &mut Retx) -> Answer {
        retx.context.stop()?;
        histogram::with(retx.context.port, |device| device.recording = false)
    }

    fn doca_telemetry_adp_retx_destroy(retx: Owned<Retx>) -> Answer {
        retx.context.destroy()?;
        retx.free();
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_num_bins(retx: &mut Retx, count: u32) -> Answer {
        let limit = max_bins() + u32::from(faults::LIMIT_OFF_BY_ONE.active());
        retx.settable((1..=limit).contains(&count))?.bins = count;
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_time_unit(retx: &mut Retx, unit: u32) -> Answer {
        let withheld = if faults::CAP_CLAIMS_UNIT.active() {
            USEC
        } else {
            0
        };
        let offered = time_units(retx.context.port) & !withheld;
        retx.settable(unit.is_power_of_two() && unit & offered != 0)?
            .time_unit = unit;
        Ok(())
    }

    fn doca_telemetry_adp_retx_unset_hist_vhca_id(retx: &mut Retx) -> Answer {
        retx.settable(true)?
            .vhca_id
            .take_if(|_| !faults::UNSET_IGNORED.active());
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_bin0_width(retx: &mut Retx, width: u16) -> Answer {
        retx.settable(width > 0)?.bin0_width = width;
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_bin1_width(retx: &mut Retx, width: u16) -> Answer {
        retx.settable(width > 0)?.bin1_width = width;
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_bin_width_mode(retx: &mut Retx, mode: u32) -> Answer {
        retx.settable(mode <= DOUBLE)?.width_mode = mode;
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_vhca_id(retx: &mut Retx, id: u16) -> Answer {
        retx.settable(true)?.vhca_id = Some(id);
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_clear_on_read(retx: &mut Retx, clear: u8) -> Answer {
        retx.settable(true)?.clear_on_read = clear != 0;
        Ok(())
    }

    fn doca_telemetry_adp_retx_set_hist_count_enable(retx: &mut Retx, enable: u8) -> Answer {
        retx.settable(true)?.counting = enable != 0;
        Ok(())
    }

    fn doca_telemetry_adp_retx_get_hist_num_bins(retx: &Retx, count: Out<u32>) -> Answer {
        count.set(retx.settings.bins)
    }

    fn doca_telemetry_adp_retx_get_hist_bin0_width(retx: &Retx, width: Out<u16>) -> Answer {
        width.set(retx.settings.bin0_width)
    }

    fn doca_telemetry_adp_retx_get_hist_bin1_width(retx: &Retx, width: Out<u16>) -> Answer {
        width.set(if faults::GETTER_SWAPPED.active() {
            retx.settings.bin0_width
        } else {
            retx.settings.bin1_width
        })
    }

    fn doca_telemetry_adp_retx_get_hist_bin_width_mode(retx: &Retx, mode: Out<u32>) -> Answer {
        mode.set(retx.settings.width_mode)
    }

    fn doca_telemetry_adp_retx_get_hist_time_unit(retx: &Retx, unit: Out<u32>) -> Answer {
        unit.set(retx.settings.time_unit)
    }

    fn doca_telemetry_adp_retx_get_hist_clear_on_read(retx: &Retx, clear: Out<u8>) -> Answer {
        clear.set(retx.settings.clear_on_read.into())
    }

    fn doca_telemetry_adp_retx_get_hist_count_enable(retx: &Retx, enable: Out<u8>) -> Answer {
        enable.set(retx.settings.counting.into())
    }

    fn doca_telemetry_adp_retx_get_hist_vhca_id(
        retx: &Retx,
        is_set: Out<u8>,
        id: Out<u16>,
    ) -> Answer {
        is_set.set(retx.settings.vhca_id.is_some().into())?;
        retx.settings.vhca_id.map_or(Ok(()), |value| id.set(value))
    }

    fn doca_telemetry_adp_retx_detect_hist_conf_change(
        retx: &mut Retx,
        changed: Out<u8>,
    ) -> Answer {
        retx.context.begin_read(Feature::RetxHistogram)?;
        let device = histogram::with(retx.context.port, |device| device.settings)?;
        let differs = device != retx.settings && !faults::CHANGE_UNDETECTED.active();
        if differs && !faults::CHANGE_NOT_COPIED.active() {
            retx.settings = device;
        }
        changed.set(differs.into())
    }

    fn doca_telemetry_adp_retx_read_hist_bins(
        retx: &Retx,
        count: Out<u32>,
        array: Out<u64>,
    ) -> Answer {
        retx.context.begin_read(Feature::RetxHistogram)?;
        let mut bins = histogram::with(retx.context.port, Histogram::read)?;
        if quirks::READS_ALL_BINS.active() {
            bins.resize(max_bins() as usize, 0);
        }
        count.set(bins.len() as u32)?;
        if faults::READ_OVERRUNS.active() {
            bins.resize(max_bins() as usize + 1, 0);
        }
        if faults::LAST_BIN_UNWRITTEN.active() {
            bins.pop();
        }
        array.set_all(&bins)
    }
);
