//! Setters and getters, at and past their limits.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{self, Config, DIAG, Format, Owner, Setting, State, limit};

/// Each getter gives what its setter was last given.
#[case(
    clause = "DIAG-LIFECYCLE-030",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_get_output_format"),
    needs = [DIAG, Need::Symbol("doca_telemetry_diag_get_output_format")],
    catches = ["diag-getter-stale"],
)]
fn settings_are_read_back(dut: &Dut) -> Outcome {
    let mut values = Format::ALL
        .map(|format| (Setting::Format, format as u64))
        .to_vec();
    values.extend(
        diag::choices(dut)?
            .into_iter()
            .filter_map(|(setting, value, supported)| supported.then_some((setting, value))),
    );
    // Back to the usual mode, since on demand there is no ring and no period to set.
    let mode = Config::without_ids(dut)?.value_of(Setting::Mode);
    values.extend([
        (Setting::SyncMode, 0),
        (Setting::DataClear, 0),
        (Setting::Mode, mode),
    ]);
    for setting in [Setting::LogSamples, Setting::MaxIds] {
        let most = limit(dut, setting)?;
        values.extend([(setting, most.div_ceil(2)), (setting, most)]);
    }
    let diag = Owner::create(dut)?;
    for (setting, value) in values {
        legal(diag.set(setting, value))?;
        expect_eq(
            format!("{setting}, read back,"),
            legal(diag.setting(setting))?,
            value,
        )?;
    }
    // A device may lengthen a period, but hardly one this long. The last needs over 32 bits.
    [10_000_000, 100_000_000, 5_000_000_000]
        .into_iter()
        .try_for_each(|period| {
            legal(diag.set(Setting::Period, period))?;
            let read = legal(diag.setting(Setting::Period))?;
            expect_that((period / 100 * 99..=2 * period).contains(&read), || {
                Stop::broken("sample_period, read back, is wrong").values(period, read)
            })
        })
}

/// Once the configuration is applied, each setter gives `BAD_STATE` and changes nothing.
#[case(
    clause = "DIAG-LIFECYCLE-031",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_set_sample_period"),
    needs = [DIAG],
    catches = ["diag-setter-accepted-after-apply"],
)]
fn settings_are_fixed_once_applied(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    let other = Config {
        format: Format::Narrow,
        period: 64 * config.period,
        ..config.clone()
    }
    .with_ring(4);
    for state in [State::Configured, State::Ready, State::Running] {
        let diag = config.context(dut, state)?;
        for setting in Setting::ALL {
            let before = diag.setting(setting).value;
            expect(diag.set(setting, other.value_of(setting)))
                .called(state)
                .fails_with(DocaError::BAD_STATE)?;
            expect_eq(
                format!("{setting}, after a refused change,"),
                diag.setting(setting).value,
                before,
            )?;
        }
    }
    Ok(())
}

/// The ring and the number of IDs can be set to the device's limits, and one more gives `NOT_SUPPORTED`.
///
/// The workflow guide names `INVALID_VALUE` here. The API reference outranks it.
#[case(
    clause = "DIAG-LIFECYCLE-032",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_set_log_max_num_samples"),
    needs = [DIAG],
    catches = ["diag-cap-overstates-ring", "diag-limit-off-by-one", "diag-limit-wrong-code"],
)]
fn limits_are_those_of_the_device(dut: &Dut) -> Outcome {
    let diag = Owner::create(dut)?;
    for (setting, largest) in [
        (Setting::LogSamples, u8::MAX.into()),
        (Setting::MaxIds, u32::MAX.into()),
    ] {
        let most = limit(dut, setting)?;
        expect(diag.set(setting, most))
            .called(format!("with the limit, {most},"))
            .succeeds()?;
        for value in [most + 1, largest].into_iter().filter(|_| most < largest) {
            expect(diag.set(setting, value))
                .called(format!("with {value}, past the limit,"))
                .fails_with(DocaError::NOT_SUPPORTED)?;
        }
    }
    Ok(())
}

/// The defaults of a new context, and what its setters give for zero and for values outside their enums.
#[case(clause = "DIAG-LIFECYCLE-033", standing = Unspecified, source = Source::Silent, needs = [DIAG, Need::Reserved])]
fn defaults_and_odd_values(dut: &Dut) -> Outcome {
    let diag = Owner::create(dut)?;
    for setting in Setting::ALL {
        let default = diag.setting(setting);
        dut.observe(
            format!("default {setting}"),
            default
                .value
                .map_or(default.status.to_string(), |value| value.to_string()),
        );
    }
    dut.leave_contract();
    let zeros = [Setting::Period, Setting::LogSamples, Setting::MaxIds].map(|setting| (setting, 0));
    let strangers = [
        Setting::Format,
        Setting::SyncMode,
        Setting::Mode,
        Setting::Clock,
    ]
    .map(|setting| (setting, 99));
    for (setting, value) in zeros.into_iter().chain(strangers) {
        dut.observe_call(
            format!("{setting} set to {value}"),
            diag.set(setting, value),
        )?;
    }
    Ok(())
}
