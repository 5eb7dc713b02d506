//! The order of calls, and NULL arguments.

mod program;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::pci::{self, PCI, PciReader};
use doca_hil_harness::sequences::{PCI_WALK, expect_the_model_to_hold};

use crate::reader::lifecycle;

/// A PCI context can be created, started, stopped and destroyed many times, and leaks nothing.
#[case(
    clause = "PCI-LIFECYCLE-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_create"),
    profile = Smoke,
    needs = [PCI],
    catches = ["pci-context-leaks"],
)]
fn runs_through(dut: &Dut) -> Outcome {
    lifecycle::expect_to_run_through(|| pci::create(dut))
}

/// A started PCI context refuses a second start.
#[case(
    clause = "PCI-LIFECYCLE-002",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_start"),
    needs = [PCI],
    catches = ["pci-second-start-accepted"],
)]
fn second_start_is_refused(dut: &Dut) -> Outcome {
    lifecycle::expect_second_start_refused(|| pci::create(dut))
}

/// A PCI context that is not started refuses to stop.
#[case(
    clause = "PCI-LIFECYCLE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_stop"),
    needs = [PCI],
    catches = ["pci-stop-wrong-code"],
)]
fn stop_needs_a_start(dut: &Dut) -> Outcome {
    lifecycle::expect_stop_to_need_a_start(|| pci::create(dut))
}

/// A started PCI context refuses to be destroyed.
#[case(
    clause = "PCI-LIFECYCLE-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_destroy"),
    needs = [PCI],
    catches = ["pci-destroy-accepted-while-started"],
)]
fn destroy_needs_a_stop(dut: &Dut) -> Outcome {
    lifecycle::expect_destroy_to_need_a_stop(|| pci::create(dut))
}

/// Each PCI function refuses a NULL argument with `INVALID_VALUE`.
#[case(
    clause = "PCI-LIFECYCLE-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_create"),
    needs = [PCI],
    catches = ["pci-null-accepted", "pci-cap-null-crashes"],
)]
fn null_arguments_are_refused(dut: &Dut) -> Outcome {
    let PciReader {
        links, features, ..
    } = PciReader::start(dut)?;
    lifecycle::expect_null_arguments_refused(
        dut,
        || pci::create(dut),
        |pci| pci.null_calls(&links, &features),
    )
}

/// A PCI context refuses a read until it has been started.
#[case(
    clause = "PCI-LIFECYCLE-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [PCI],
    catches = ["pci-read-allowed-before-start"],
)]
fn read_needs_a_start(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    lifecycle::expect_read_to_need_a_start(
        dut,
        || pci::create(dut),
        |pci| reader.any_read(pci, reader.link()),
    )
}

/// What a read and another start do after stop.
#[case(
    clause = "PCI-LIFECYCLE-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCI],
)]
fn use_after_stop(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    lifecycle::observe_use_after_stop(
        dut,
        || pci::create(dut),
        |pci| reader.any_read(pci, reader.link()),
    )
}

/// In any order of create, start, stop and destroy, a PCI context answers as its state says.
#[case(
    clause = "PCI-LIFECYCLE-008",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_start"),
    needs = [PCI],
    catches = ["pci-stop-wrong-code"],
)]
fn generated_sequences(dut: &Dut) -> Outcome {
    expect_the_model_to_hold(dut, &PCI_WALK)
}
