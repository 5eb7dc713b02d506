//! What the device says that it supports, and whether it then does.

use doca_hil_harness::ffi::reader::Fill;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::cap;
use doca_hil_harness::reader::pci::{Feature, GATED_FIELDS, PCI, PciReader, QUESTIONS};

/// The device says whether it supports pci, and it does if the rig lists pci for its card.
#[case(
    clause = "PCI-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_cap_perf_counters_1_is_supported"),
    profile = Smoke,
    catches = ["pci-cap-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each PCI capability query gives the same answer every time.
#[case(
    clause = "PCI-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_cap_perf_counters_1_is_supported"),
    needs = [PCI],
    catches = ["pci-cap-flickers"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of pci, where they exist.
#[case(clause = "PCI-CAP-003", standing = Unspecified, source = Source::Silent, needs = [PCI])]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// Each read that the device claims works, and each other gives `NOT_SUPPORTED`.
#[case(
    clause = "PCI-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_read_perf_counters_1"),
    needs = [PCI],
    catches = ["pci-cap-claims-counters"],
)]
fn reads_agree_with_the_answers(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    for link in &reader.links {
        for feature in [Feature::Management, Feature::Counters, Feature::Latency] {
            let read = expect(PciReader::read(&reader.pci, feature, link));
            match reader.has(feature) {
                true => read.called("which the device claims").succeeds()?,
                false => read
                    .called("which the device lacks")
                    .fails_with(DocaError::NOT_SUPPORTED)?,
            }
        }
    }
    Ok(())
}

/// A field whose sub-capability is missing reads 0.
#[case(
    clause = "PCI-CAP-005",
    standing = Required,
    source = Source::Struct("doca_telemetry_pci_management_info"),
    needs = [PCI],
    catches = ["pci-unsupported-field-set"],
)]
fn unsupported_fields_read_zero(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let lacking = GATED_FIELDS.into_iter();
    let lacking = Vec::from_iter(
        lacking.filter(|&(read, feature, _)| reader.has(read) && !reader.has(feature)),
    );
    dut.only_if(
        !lacking.is_empty(),
        "the device supports every PCI field that it can read",
    )?;
    for (read, _, paths) in lacking {
        let record = legal(match read {
            Feature::Management => reader.pci.read_management_info(reader.link(), Fill::Usual),
            _ => reader.pci.read_perf_counters_1(reader.link(), Fill::Usual),
        })?;
        for path in paths {
            expect_eq(
                format!("{path}, which the device does not support,"),
                record.get(path)?,
                0,
            )?;
        }
    }
    Ok(())
}
