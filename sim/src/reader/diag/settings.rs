//! What a device can do, and the settings of a context.

use doca_hil_ffi::sys::{
    DOCA_ERROR_BAD_STATE, DOCA_ERROR_INVALID_VALUE, DOCA_ERROR_NOT_SUPPORTED,
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0, DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1,
    DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_2, DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND as ON_DEMAND,
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_REPETITIVE as REPETITIVE,
    DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE as SINGLE,
    DOCA_TELEMETRY_DIAG_SYNC_MODE_NO_SYNC as NO_SYNC,
    DOCA_TELEMETRY_DIAG_SYNC_MODE_SYNC_START as SYNC_START,
    DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_FRC as FRC,
    DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_RTC as RTC,
};

use super::{Diag, State, faults, quirks, undefined_if};
use crate::abi::{Answer, Out, exports, refuse, require};
use crate::card::clock::MICROSECOND;
use crate::card::{Feature, Port};

#[derive(Clone, Copy)]
pub struct Settings {
    pub format: u32,
    pub period: u64,
    pub log_samples: u8,
    pub max_ids: u32,
    pub sync_mode: u32,
    pub sample_mode: u32,
    pub clear: bool,
    pub clock: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let usual = Self {
            format: DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1,
            period: 100 * MICROSECOND,
            log_samples: 8,
            max_ids: if quirks::ARGUMENTS_BEFORE_STATE.active() {
                0
            } else {
                8
            },
            sync_mode: NO_SYNC,
            sample_mode: REPETITIVE,
            clear: false,
            clock: FRC,
        };
        if !quirks::OTHER_DEFAULTS.active() {
            return usual;
        }
        let format = DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0;
        Self {
            format,
            period: 0,
            log_samples: 0,
            max_ids: 1,
            sample_mode: ON_DEMAND,
            ..usual
        }
    }
}

impl Settings {
    /// On demand there is no period and no ring. The real code of the refusal is not known.
    pub fn require_consistent(&self) -> Answer {
        require(
            self.sample_mode != ON_DEMAND || (self.period == 0 && self.log_samples == 0),
            DOCA_ERROR_INVALID_VALUE,
            "on demand, the period and the log of the ring's size must be 0",
        )
    }

    fn hide_period_and_ring(&self) -> bool {
        self.sample_mode == ON_DEMAND && quirks::ON_DEMAND_READS_ZERO.active()
    }

    pub fn is_synchronised(&self) -> bool {
        self.sync_mode == SYNC_START
    }

    pub fn is_real_time(&self) -> bool {
        self.clock == RTC
    }
}

/// The period that the device manages with so many counters.
pub fn real_period(requested: u64, counters: usize) -> u64 {
    let period = requested.max((2 + counters as u64) * MICROSECOND);
    if quirks::LONGER_PERIOD.active() {
        period.saturating_add(period / 2).max(250 * MICROSECOND)
    } else {
        period
    }
}

fn max_ids() -> u32 {
    if quirks::SMALL_LIMITS.active() { 8 } else { 64 }
}

fn max_log_samples() -> u8 {
    if quirks::SMALL_LIMITS.active() {
        10
    } else {
        16
    }
}

fn has_sample_mode(port: &Port, mode: u32) -> Answer<bool> {
    match mode {
        SINGLE => Ok(port.has(Feature::DiagSingleMode)),
        REPETITIVE | ON_DEMAND => Ok(true),
        _ => refuse(DOCA_ERROR_INVALID_VALUE, "no such sample mode"),
    }
}

fn has_clock(port: &Port, clock: u32) -> Answer<bool> {
    match clock {
        FRC => Ok(true),
        RTC => Ok(port.has(Feature::DiagRealTimeClock)),
        _ => refuse(DOCA_ERROR_INVALID_VALUE, "no such timestamp source"),
    }
}

impl Diag {
    /// The settings, if they may still change and the device `supports` the new value.
    fn settable(&mut self, supports: bool) -> Answer<&mut Settings> {
        require(
            matches!(self.state, State::Idle),
            DOCA_ERROR_BAD_STATE,
            "the configuration is applied",
        )?;
        require(
            supports,
            DOCA_ERROR_NOT_SUPPORTED,
            "the value is beyond the device",
        )?;
        Ok(&mut self.settings)
    }
}

exports!(
    fn doca_telemetry_diag_cap_is_supported(port: &Port) -> Answer {
        require(
            !faults::CAP_SUPPORT_FLICKERS.rarely(),
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the domain",
        )?;
        port.offers(Feature::Diag)
    }

    fn doca_telemetry_diag_cap_get_max_num_data_ids(port: &Port, count: Out<u32>) -> Answer {
        port.offers(Feature::Diag)?;
        count.set(max_ids() >> u32::from(faults::CAP_FLICKERS.one_in(2)))
    }

    fn doca_telemetry_diag_cap_get_log_max_num_samples(port: &Port, log: Out<u8>) -> Answer {
        port.offers(Feature::Diag)?;
        log.set(max_log_samples() + u8::from(faults::CAP_OVERSTATES_RING.active()))
    }

    fn doca_telemetry_diag_cap_is_data_clear_supported(port: &Port, supported: Out<u8>) -> Answer {
        port.offers(Feature::Diag)?;
        supported.set(port.has(Feature::DiagDataClear).into())
    }

    fn doca_telemetry_diag_cap_is_sync_start_supported(port: &Port, supported: Out<u8>) -> Answer {
        port.offers(Feature::Diag)?;
        if faults::CAP_FLAG_UNWRITTEN.active() {
            return Ok(());
        }
        supported.set(port.has(Feature::DiagSyncStart).into())
    }

    fn doca_telemetry_diag_cap_is_sample_mode_supported(
        port: &Port,
        mode: u32,
        supported: Out<u8>,
    ) -> Answer {
        port.offers(Feature::Diag)?;
        supported.set(has_sample_mode(port, mode)?.into())
    }

    fn doca_telemetry_diag_cap_is_data_timestamp_source_supported(
        port: &Port,
        clock: u32,
        supported: Out<u8>,
    ) -> Answer {
        port.offers(Feature::Diag)?;
        supported.set(has_clock(port, clock)?.into())
    }

    fn doca_telemetry_diag_set_output_format(diag: &mut Diag, format: u32) -> Answer {
        undefined_if(format > DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_2);
        require(
            format <= DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_2,
            DOCA_ERROR_INVALID_VALUE,
            "no such format",
        )?;
        diag.settable(true)?.format = format;
        Ok(())
    }

    fn doca_telemetry_diag_set_sample_period(diag: &mut Diag, nanoseconds: u64) -> Answer {
        diag.settable(true)?.period = nanoseconds;
        Ok(())
    }

    fn doca_telemetry_diag_set_log_max_num_samples(diag: &mut Diag, log: u8) -> Answer {
        diag.settable(log <= max_log_samples())?.log_samples = log;
        Ok(())
    }

    fn doca_telemetry_diag_set_max_num_data_ids(diag: &mut Diag, count: u32) -> Answer {
        let limit = max_ids() + u32::from(faults::LIMIT_OFF_BY_ONE.active());
        diag.settable(count <= limit)?.max_ids = count;
        Ok(())
    }

    fn doca_telemetry_diag_set_sync_mode(diag: &mut Diag, mode: u32) -> Answer {
        require(
            mode <= SYNC_START,
            DOCA_ERROR_INVALID_VALUE,
            "no such sync mode",
        )?;
        diag.settable(mode == NO_SYNC || diag.port.has(Feature::DiagSyncStart))?
            .sync_mode = mode;
        Ok(())
    }

    fn doca_telemetry_diag_set_sample_mode(diag: &mut Diag, mode: u32) -> Answer {
        let withheld = mode == SINGLE && faults::CAP_CLAIMS_SINGLE.active();
        diag.settable(has_sample_mode(diag.port, mode)? && !withheld)?
            .sample_mode = mode;
        Ok(())
    }

    fn doca_telemetry_diag_set_data_clear(diag: &mut Diag, clear: u8) -> Answer {
        diag.settable(clear == 0 || diag.port.has(Feature::DiagDataClear))?
            .clear = clear != 0;
        Ok(())
    }

    fn doca_telemetry_diag_set_data_timestamp_source(diag: &mut Diag, clock: u32) -> Answer {
        diag.settable(has_clock(diag.port, clock)?)?.clock = clock;
        Ok(())
    }

    fn doca_telemetry_diag_get_output_format(diag: &Diag, format: Out<u32>) -> Answer {
        let stale = faults::GETTER_STALE.active();
        format.set(if stale {
            DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1
        } else {
            diag.settings.format
        })
    }

    fn doca_telemetry_diag_get_sample_period(diag: &Diag, nanoseconds: Out<u64>) -> Answer {
        nanoseconds.set(match diag.counters.len() {
            _ if diag.settings.hide_period_and_ring() => 0,
            _ if diag.settings.sample_mode == ON_DEMAND => diag.settings.period,
            0 => diag.settings.period,
            counters => real_period(diag.settings.period, counters),
        })
    }

    fn doca_telemetry_diag_get_log_max_num_samples(diag: &Diag, log: Out<u8>) -> Answer {
        let hidden = diag.settings.hide_period_and_ring();
        log.set(if hidden { 0 } else { diag.settings.log_samples })
    }

    fn doca_telemetry_diag_get_max_num_data_ids(diag: &Diag, count: Out<u32>) -> Answer {
        count.set(diag.settings.max_ids)
    }

    fn doca_telemetry_diag_get_sync_mode(diag: &Diag, mode: Out<u32>) -> Answer {
        mode.set(diag.settings.sync_mode)
    }

    fn doca_telemetry_diag_get_sample_mode(diag: &Diag, mode: Out<u32>) -> Answer {
        mode.set(diag.settings.sample_mode)
    }

    fn doca_telemetry_diag_get_data_clear(diag: &Diag, clear: Out<u8>) -> Answer {
        clear.set(diag.settings.clear.into())
    }

    fn doca_telemetry_diag_get_data_timestamp_source(diag: &Diag, clock: Out<u32>) -> Answer {
        clock.set(diag.settings.clock)
    }
);
