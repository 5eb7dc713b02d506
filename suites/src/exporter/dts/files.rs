//! Typed and opaque events in DTS's data files.

use doca_hil_harness::delivery::receiver::PRIVATE_DTS;
use doca_hil_harness::delivery::signals::DtsFiles;
use doca_hil_harness::exporter::{OpaqueType, RecordType, events};
use doca_hil_harness::prelude::*;

/// One typed event, and then many with edge values in a field of every type, reach DTS's files once
/// and unchanged.
#[case(
    clause = "DTS-FILES-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-rare-entry", "dts-drops-last-entry", "dts-repeats-page", "dts-flips-bit"],
)]
fn typed_events_are_stored(dut: &Dut) -> Outcome {
    let mut dts = DtsFiles::new(dut)?;
    let typed = dts
        .schema
        .register(RecordType::of_every_field_type("every", 2))?;
    let source = dts.launch()?;
    for count in [1, events(dut)] {
        typed.publish(&source, &mut dts.ledger, count)?;
        legal(source.flush())?;
        dts.expect_stored(&typed)?;
    }
    dts.schema.finish([source])
}

/// One opaque event, and then many of several sizes, reach DTS's files once and unchanged.
#[case(
    clause = "DTS-FILES-002",
    standing = Required,
    source = Source::MeaningOfData,
    route_smoke = true,
    needs = [PRIVATE_DTS],
    catches = ["dts-drops-opaque", "dts-drops-rare-entry", "dts-flips-bit"],
)]
fn opaque_events_are_stored(dut: &Dut) -> Outcome {
    let mut dts = DtsFiles::new(dut)?;
    dts.schema.register(RecordType::plain("unused"))?;
    legal(dts.schema.set_opaque_events_enabled())?;
    let (opaque, source) = (
        OpaqueType::new([OpaqueType::SMALLEST, 97, 900]),
        dts.launch()?,
    );
    for count in [1, events(dut)] {
        opaque.publish(&source, &mut dts.ledger, count)?;
        legal(source.flush())?;
        dts.expect_stored(&opaque)?;
    }
    dts.schema.finish([source])
}

/// With no flush, full buffers reach DTS's files, and so does the rest when the source is
/// destroyed.
#[case(
    clause = "DTS-FILES-003",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    needs = [PRIVATE_DTS],
    catches = ["dts-destroy-skips-ipc", "dts-drops-last-entry"],
)]
fn full_buffers_and_the_rest_at_destroy_are_stored(dut: &Dut) -> Outcome {
    let mut dts = DtsFiles::new(dut)?;
    let typed = dts.schema.register(RecordType::plain("plain"))?;
    let source = dts.launch()?;
    typed.publish(&source, &mut dts.ledger, 1000)?;
    dts.schema.finish([source])?;
    dts.expect_stored(&typed)
}
