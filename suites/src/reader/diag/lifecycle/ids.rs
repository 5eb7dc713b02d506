//! Lists of data IDs.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::ids::MADE_UP;
use doca_hil_harness::reader::diag::{Config, DIAG, State};

const APPLY: Source = Source::Function("doca_telemetry_diag_apply_counters_list_by_id");

/// The applied data IDs, and their number, are read back.
#[case(
    clause = "DIAG-LIFECYCLE-040",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_get_applied_counters_list_by_id"),
    needs = [DIAG],
    catches = ["diag-applied-list-short", "diag-stop-hangs", "diag-config-driver-error"],
)]
fn applied_ids_are_read_back(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    let (count, mut applied) = (config.ids.len() as u16, config.id_numbers());
    applied.sort_unstable();
    expect_eq(
        "the number of IDs before any is applied",
        legal(
            config
                .context(dut, State::Configured)?
                .get_num_applied_counters(),
        )?,
        0,
    )?;
    for (state, spare) in [(State::Ready, 0), (State::Running, 3)] {
        let diag = config.context(dut, state)?;
        expect_eq(
            "the number of applied IDs",
            legal(diag.get_num_applied_counters())?,
            count.into(),
        )?;
        let mut listed = expect(diag.get_applied_counters_list_by_id(count, spare))
            .called(state)
            .succeeds()?;
        listed.sort_unstable();
        expect_eq(
            "the list of applied IDs",
            format!("{listed:x?}"),
            format!("{applied:x?}"),
        )?;
    }
    Ok(())
}

/// More data IDs than the set maximum give `FULL`.
#[case(
    clause = "DIAG-LIFECYCLE-041",
    standing = Required,
    source = APPLY,
    needs = [DIAG],
    catches = ["diag-too-many-ids-wrong-code"],
)]
fn too_many_ids_are_refused(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    let fewer = &config.ids[1..];
    if fewer.is_empty() {
        return Err(Stop::unsupported(
            "the device offers only one of the data IDs of NVIDIA's sample",
        ));
    }
    let smaller = Config {
        ids: fewer.to_vec(),
        ..config.clone()
    };
    expect(
        smaller
            .context(dut, State::Configured)?
            .apply_counters_list_by_id(&smaller.id_numbers()),
    )
    .called("with as many IDs as were set")
    .succeeds()?;
    expect(
        smaller
            .context(dut, State::Configured)?
            .apply_counters_list_by_id(&config.id_numbers()),
    )
    .called("with one ID too many")
    .fails_with(DocaError::FULL)
}

/// A list with an ID that the device lacks gives `NOT_SUPPORTED`, and names that ID.
#[case(
    clause = "DIAG-LIFECYCLE-042",
    standing = Required,
    source = APPLY,
    needs = [DIAG],
    catches = ["diag-wrong-id-blamed"],
)]
fn a_refused_list_names_the_id_at_fault(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    [0, config.ids.len() / 2, config.ids.len() - 1]
        .into_iter()
        .try_for_each(|position| {
            let mut ids = config.id_numbers();
            ids[position] = MADE_UP.0;
            let (applied, blamed) = config
                .context(dut, State::Configured)?
                .apply_counters_list_by_id_with_blame(&ids);
            expect(applied)
                .called(format!("with a made-up ID at position {position}"))
                .fails_with(DocaError::NOT_SUPPORTED)?;
            let blamed = blamed.map_or("nothing written".into(), |id| format!("{id:#018x}"));
            expect_eq("the ID that is blamed", blamed, MADE_UP.to_string())
        })
}
