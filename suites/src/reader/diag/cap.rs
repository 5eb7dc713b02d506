//! What the device says that it supports, and whether it then does.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::cap;
use doca_hil_harness::reader::diag::ids::{DOCUMENTED, Id, MADE_UP};
use doca_hil_harness::reader::diag::{
    self, Claim, Config, DIAG, Owner, QUESTIONS, SYNC_START, State,
};

/// The device says whether it supports diag, and it does if the rig lists diag for its card.
#[case(
    clause = "DIAG-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_cap_is_supported"),
    profile = Smoke,
    catches = ["diag-cap-support-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each diag capability query writes an answer, and the same one every time.
#[case(
    clause = "DIAG-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_cap_get_max_num_data_ids"),
    profile = Smoke,
    needs = [DIAG],
    catches = ["diag-cap-flickers", "diag-cap-flag-unwritten"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of diag, where they exist.
#[case(clause = "DIAG-CAP-003", standing = Unspecified, source = Source::Silent, needs = [DIAG])]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// A setter accepts each mode that the device claims, and gives `NOT_SUPPORTED` for the others.
#[case(
    clause = "DIAG-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_set_sample_mode"),
    needs = [DIAG],
    catches = ["diag-cap-claims-single-mode"],
)]
fn setters_agree_with_the_answers(dut: &Dut) -> Outcome {
    let diag = Owner::create(dut)?;
    diag::choices(dut)?
        .into_iter()
        .try_for_each(|(setting, value, supported)| {
            let set = expect(diag.set(setting, value));
            match supported {
                true => set
                    .called(format!("with {value}, which the device claims,"))
                    .succeeds(),
                false => set
                    .called(format!("with {value}, which the device lacks,"))
                    .fails_with(DocaError::NOT_SUPPORTED),
            }
        })
}

/// Checking a data ID and applying it agree on whether the device has it.
///
/// Each documented ID is probed alone and recorded, so that one which a release loses is a regression.
#[case(
    clause = "DIAG-CAP-005",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_check_data_id"),
    needs = [DIAG],
    catches = ["diag-unknown-id-passes-check"],
)]
fn each_data_id_is_offered_or_refused(dut: &Dut) -> Outcome {
    let (_claim, config) = (Claim::new(dut)?, Config::without_ids(dut)?);
    for (name, id) in DOCUMENTED {
        let offered = probe(dut, &config, id, &[DocaError::NOT_SUPPORTED])?;
        dut.capability(
            format!("diag.id.{name}"),
            if offered { "yes" } else { "no" },
        );
    }
    let offered = probe(dut, &config, MADE_UP, &[DocaError::NOT_SUPPORTED])?;
    expect_eq(
        format!("whether the made-up ID {MADE_UP} is offered"),
        offered,
        false,
    )
}

/// Under a synchronised start, checking a data ID and applying it agree on whether it can take part.
#[case(
    clause = "DIAG-CAP-006",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_apply_counters_list_by_id"),
    needs = [DIAG, SYNC_START],
    catches = ["diag-unsyncable-id-passes-check"],
)]
fn each_data_id_can_sync_or_is_refused(dut: &Dut) -> Outcome {
    let (_claim, config) = (
        Claim::new(dut)?,
        Config {
            synchronised: true,
            ..Config::without_ids(dut)?
        },
    );
    DOCUMENTED.into_iter().try_for_each(|(name, id)| {
        let offered = probe(
            dut,
            &config,
            id,
            &[DocaError::NOT_SUPPORTED, DocaError::BAD_CONFIG],
        )?;
        dut.capability(
            format!("diag.sync_id.{name}"),
            if offered { "yes" } else { "no" },
        );
        Ok(())
    })
}

/// Whether the device offers `id`. A failed probe stops the case, and is never taken for a no.
fn probe(dut: &Dut, config: &Config, id: Id, refusals: &[DocaError]) -> Outcome<bool> {
    let diag = Config {
        ids: vec![id],
        ..config.clone()
    }
    .context(dut, State::Configured)?;
    let answers = [&[DocaError::SUCCESS], refusals].concat();
    let checked = match expect(diag.check_id(id.0))
        .called(format!("for {id}"))
        .returns_one_of(&answers)
    {
        Err(stop) if stop.is_unsupported() => None,
        checked => Some(checked?),
    };
    let allowed = match checked {
        // The check promises no resources.
        Some(DocaError::SUCCESS) => vec![DocaError::SUCCESS, DocaError::NO_MEMORY],
        Some(refusal) => vec![refusal],
        None => answers,
    };
    let applied = expect(diag.apply_ids(&[id.0]))
        .called(format!("for {id}, after its check,"))
        .returns_one_of(&allowed)?;
    Ok(!refusals.contains(&applied))
}
