//! What the device says that it supports, and whether it then does.

use doca_hil_harness::ffi::Status;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::cap;
use doca_hil_harness::reader::pcc::{
    self, DeviceSize, Feature, PCC, Pcc, PccReader, QUESTIONS, REPRESENTORS, Size,
};

/// The device says whether it supports pcc, and it does if the rig lists pcc for its card.
#[case(
    clause = "PCC-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_cap_is_supported"),
    profile = Smoke,
    catches = ["pcc-cap-support-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each pcc capability query gives the same answer every time.
#[case(
    clause = "PCC-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_cap_is_supported"),
    needs = [PCC],
    catches = ["pcc-cap-flickers"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of pcc, where they exist.
#[case(
    clause = "PCC-CAP-003",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
)]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// The numbers of slots and of counters are the same every time.
#[case(
    clause = "PCC-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_max_num_counters"),
    needs = [PCC],
    catches = ["pcc-slot-count-flickers"],
)]
fn sizes_are_stable(dut: &Dut) -> Outcome {
    let pcc = pcc::create(dut)?;
    for (size, older) in [
        (Size::Slots, DeviceSize::Slots),
        (Size::Counters, DeviceSize::Counters),
    ] {
        let name = pcc::size_name(size);
        if pcc.size(size).status == Status::Missing {
            dut.with_device_info(|info| cap::expect_stable(dut, name, || older.ask(info)))??;
        } else {
            cap::expect_stable(dut, name, || pcc.size(size))?;
        }
    }
    Ok(())
}

/// A context gives the sizes of counter groups and of histograms if it claims them, and else `NOT_SUPPORTED`.
#[case(
    clause = "PCC-CAP-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_cap_counter_group_is_supported"),
    needs = [PCC, pcc::GROUPS],
    catches = ["pcc-cap-denies-groups"],
)]
fn features_agree_with_their_sizes(dut: &Dut) -> Outcome {
    let pcc = pcc::create(dut)?;
    legal(pcc.start())?;
    for feature in Feature::ALL {
        let claim = || pcc.supports(feature).map(|_| "yes");
        let claimed = cap::expect_stable(dut, pcc::feature_name(feature), claim)?.is_some();
        for &size in feature.sizes() {
            if claimed {
                expect(pcc.size(size))
                    .called("which the context claims")
                    .succeeds()?;
                cap::expect_stable(dut, pcc::size_name(size), || pcc.size(size))?;
            } else {
                expect(pcc.size(size))
                    .called("which the context lacks")
                    .fails_with(DocaError::NOT_SUPPORTED)?;
            }
        }
    }
    Ok(())
}

/// A representor that claims PCC gives a context whose slots can be read.
#[case(
    clause = "PCC-CAP-006",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_rep_create"),
    needs = [PCC, REPRESENTORS],
    catches = ["pcc-representor-refused"],
)]
fn a_representor_gives_a_context(dut: &Dut) -> Outcome {
    let representor = pcc::representor(dut)?;
    dut.capability(
        "pcc.representor",
        if representor.is_some() { "yes" } else { "no" },
    );
    let representor =
        representor.ok_or_else(|| Stop::unsupported("no representor of the port supports pcc"))?;
    let reader = PccReader::start(dut, expect(Pcc::rep_create(representor)).succeeds()?)?;
    expect(reader.pcc.stop()).succeeds()?;
    expect(reader.pcc.destroy()).succeeds()
}

/// What the two sizes that 3.4 deprecates are, when asked of the device.
#[case(
    clause = "PCC-CAP-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
)]
fn deprecated_sizes(dut: &Dut) -> Outcome {
    for (name, size) in [
        ("slots", DeviceSize::Slots),
        ("counters", DeviceSize::Counters),
    ] {
        let call = dut.with_device_info(|info| size.ask(info))?;
        match call.value {
            Some(value) => dut.observe_amount(name, value.into()),
            None => {
                let code = dut.observe_call(name, call)?;
                dut.observe_constant(name, code)
            }
        }
    }
    Ok(())
}
