//! The order of calls, NULL arguments, and slots that cannot be read.

mod program;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::pcc::{self, Feature, List, Number, PCC, PccReader, on_steady_image};
use doca_hil_harness::sequences::{PCC_WALK, expect_the_model_to_hold};

use crate::reader::lifecycle;

const IDENTITY: [Number; 3] = [Number::Id, Number::Major, Number::Minor];

fn occupied_slot(dut: &Dut) -> Outcome<Option<u8>> {
    let reader = PccReader::start(dut, pcc::create(dut)?)?;
    Ok(reader.algorithms.first().map(|algorithm| algorithm.slot))
}

/// A PCC context can be created, started, stopped and destroyed many times, and leaks nothing.
#[case(
    clause = "PCC-LIFECYCLE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_create"),
    profile = Smoke,
    needs = [PCC],
    catches = ["pcc-context-leaks"],
)]
fn runs_through(dut: &Dut) -> Outcome {
    lifecycle::expect_to_run_through(|| pcc::create(dut))
}

/// A started PCC context refuses a second start.
#[case(
    clause = "PCC-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_start"),
    needs = [PCC],
    catches = ["pcc-second-start-accepted"],
)]
fn second_start_is_refused(dut: &Dut) -> Outcome {
    lifecycle::expect_second_start_refused(|| pcc::create(dut))
}

/// A PCC context that is not started refuses to stop.
#[case(
    clause = "PCC-LIFECYCLE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_stop"),
    needs = [PCC],
    catches = ["pcc-stop-wrong-code"],
)]
fn stop_needs_a_start(dut: &Dut) -> Outcome {
    lifecycle::expect_stop_to_need_a_start(|| pcc::create(dut))
}

/// A started PCC context refuses to be destroyed.
#[case(
    clause = "PCC-LIFECYCLE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_destroy"),
    needs = [PCC],
    catches = ["pcc-destroy-accepted-while-started"],
)]
fn destroy_needs_a_stop(dut: &Dut) -> Outcome {
    lifecycle::expect_destroy_to_need_a_stop(|| pcc::create(dut))
}

/// Each PCC query and read refuses a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "PCC-LIFECYCLE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_create"),
    needs = [PCC],
    catches = ["pcc-null-accepted", "pcc-cap-null-crashes"],
)]
fn null_arguments_are_refused(dut: &Dut) -> Outcome {
    let (mut features, mut lists) = (Vec::new(), Vec::new());
    let reader = PccReader::start(dut, pcc::create(dut)?)?;
    let bank = reader.banks().first().copied();
    lists.extend(bank.map(List::Counters));
    if reader.has(Feature::Groups)? {
        features.push(Feature::Groups);
        lists.extend(bank.map(|bank| List::Groups { slot: bank.slot }));
        lists.extend(reader.groups()?.first().copied().map(List::Counters));
    }
    if reader.has(Feature::Histograms)? {
        features.push(Feature::Histograms);
        lists.extend(bank.map(|bank| List::Histograms { slot: bank.slot }));
        if let Some(&(id, _)) = reader.histograms()?.iter().find(|(_, flag)| *flag != 0) {
            lists.extend([List::Edges { id }, List::Bins { id }]);
        }
    }
    drop(reader);
    let device = dut.device()?;
    lifecycle::expect_null_arguments_refused(
        dut,
        || pcc::create(dut),
        |pcc| {
            let mut calls = pcc.null_queries(&device.info(), &features);
            calls.extend(pcc.null_reads(bank.map_or(0, |bank| bank.slot), bank.is_some()));
            calls.extend(lists.into_iter().flat_map(|list| pcc.null_lists(list)));
            calls
        },
    )
}

/// A PCC context refuses to read a slot's status until it has been started.
#[case(
    clause = "PCC-LIFECYCLE-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [PCC],
    catches = ["pcc-read-allowed-before-start"],
)]
fn read_needs_a_start(dut: &Dut) -> Outcome {
    let slot = occupied_slot(dut)?.ok_or_else(|| Stop::untested("every PCC slot is empty"))?;
    lifecycle::expect_read_to_need_a_start(
        dut,
        || pcc::create(dut),
        |pcc| pcc.get_algo_enable_status(slot),
    )
}

/// What a read and another start do after stop.
#[case(
    clause = "PCC-LIFECYCLE-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
)]
fn use_after_stop(dut: &Dut) -> Outcome {
    let slot = occupied_slot(dut)?.unwrap_or(0);
    lifecycle::observe_use_after_stop(
        dut,
        || pcc::create(dut),
        |pcc| pcc.get_algo_enable_status(slot),
    )
}

/// The id and the versions of a slot beyond the last give `INVALID_VALUE`.
#[case(
    clause = "PCC-LIFECYCLE-008",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_algo_id"),
    needs = [PCC],
    catches = ["pcc-slot-limit-off-by-one"],
)]
fn a_slot_out_of_range_is_refused(dut: &Dut) -> Outcome {
    let reader = PccReader::start(dut, pcc::create(dut)?)?;
    let beyond = u8::try_from(reader.slots())
        .into_iter()
        .flat_map(|first| [first, u8::MAX]);
    for slot in beyond {
        for number in IDENTITY {
            expect(reader.pcc.number(slot, number))
                .called(format!("for slot {slot}"))
                .fails_with(DocaError::INVALID_VALUE)?;
        }
    }
    Ok(())
}

/// The id and the versions of an empty slot give `BAD_STATE`.
#[case(
    clause = "PCC-LIFECYCLE-009",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_algo_id"),
    needs = [PCC],
    catches = ["pcc-empty-slot-wrong-code"],
)]
fn an_empty_slot_says_so(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        dut.only_if(!reader.empty_slots.is_empty(), "no PCC slot is empty")?;
        for &slot in &reader.empty_slots {
            for number in IDENTITY {
                expect(reader.pcc.number(slot, number))
                    .called(format!("for empty slot {slot}"))
                    .fails_with(DocaError::BAD_STATE)?;
            }
        }
        Ok(())
    })
}

/// A slot's counters can be read if it and they are enabled, and else give `BAD_STATE`.
#[case(
    clause = "PCC-LIFECYCLE-010",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_counters"),
    needs = [PCC],
    catches = ["pcc-disabled-counters-read"],
)]
fn disabled_counters_are_refused(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.algorithms.iter().try_for_each(|algorithm| {
            let read = expect(reader.counters(algorithm.bank()));
            match algorithm.is_counting() {
                true => read.succeeds().map(drop),
                false => read
                    .called("for a disabled slot")
                    .fails_with(DocaError::BAD_STATE),
            }
        })?;
        let is_disabled = reader.algorithms.iter().any(|it| !it.is_counting());
        dut.only_if(is_disabled, "no PCC slot is disabled")
    })
}

/// Contexts of all supported domains work in one process, and go on working as they are torn down in reverse order.
#[case(
    clause = "PCC-LIFECYCLE-011",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_destroy"),
    needs = [PCC],
    catches = ["pcc-destroy-breaks-dpa"],
)]
fn all_domains_share_a_process(dut: &Dut) -> Outcome {
    pcc::expect_domains_to_coexist(dut)
}

/// In any order of create, start, stop and destroy, a PCC context answers as its state says.
#[case(
    clause = "PCC-LIFECYCLE-020",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_start"),
    needs = [PCC],
    catches = ["pcc-stop-wrong-code"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &PCC_WALK)
}
