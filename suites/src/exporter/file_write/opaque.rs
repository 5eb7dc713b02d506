//! Opaque events arrive once and unchanged.

use doca_hil_harness::exporter::{EventSource, Opaque, OpaqueType, Recording, Records, events};
use doca_hil_harness::ledger::Stamp;
use doca_hil_harness::prelude::*;

fn launch(dut: &Dut) -> Outcome<(Recording<'_>, EventSource)> {
    let recording = Recording::new(dut)?.with_opaque_events()?;
    let source = recording.schema.launch()?;
    Ok((recording, source))
}

/// The data of a single opaque event reaches a data file unchanged.
#[case(
    clause = "FILE-009",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    route_smoke = true,
    catches = ["file-opaque-odd-size-rounded", "file-nothing-written"],
)]
fn one_opaque_event_is_stored(dut: &Dut) -> Outcome {
    let (mut recording, source) = launch(dut)?;
    let opaque = OpaqueType::new([101]);
    opaque.publish(&source, &mut recording.ledger, 1)?;
    recording.expect_all_stored([source], &opaque).map(drop)
}

/// Each of many opaque events reaches a data file once and unchanged, across several buffers.
#[case(
    clause = "FILE-010",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-opaque-drops-rare"],
)]
fn many_opaque_events_are_stored(dut: &Dut) -> Outcome {
    let (mut recording, source) = launch(dut)?;
    let opaque = OpaqueType::new(OpaqueType::SMALLEST..=520);
    opaque.publish(&source, &mut recording.ledger, events(dut).max(1000))?;
    recording.expect_all_stored([source], &opaque).map(drop)
}

/// An opaque event of any size up to the limit that the source reports is stored whole.
#[case(
    clause = "FILE-011",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_source_get_opaque_report_max_data_size"),
    catches = ["file-opaque-cut-at-limit", "file-opaque-limit-overstated"],
)]
fn opaque_events_up_to_the_limit_are_stored(dut: &Dut) -> Outcome {
    // A larger limit is tried up to this size, to spare the disk.
    const MOST: usize = 16 << 20;
    let (mut recording, source) = launch(dut)?;
    let limit = legal(source.opaque_max_data_size())? as usize;
    dut.capability("opaque.max_data_size", limit);
    expect_that(limit >= OpaqueType::SMALLEST, || {
        Stop::broken("a buffer of the default size has next to no room for an opaque event")
            .values(format!("at least {} bytes", OpaqueType::SMALLEST), limit)
    })?;
    let largest = limit.min(MOST);
    let around_powers = (6..24).flat_map(|power| (1 << power) - 1..=(1 << power) + 1);
    let smaller = around_powers.filter(|size| *size < largest);
    let sizes = smaller.chain([largest / 2, largest - 8, largest - 1, largest, largest, 64]);
    let sizes: Vec<usize> = sizes
        .filter(|size| (OpaqueType::SMALLEST..=largest).contains(size))
        .collect();
    let opaque = OpaqueType::new(sizes.clone());
    for size in sizes {
        let report = opaque.report(&source, recording.ledger.issue());
        expect(report)
            .called(format!("with {size} of at most {limit} bytes"))
            .succeeds()?;
    }
    recording.expect_all_stored([source], &opaque).map(drop)
}

/// An opaque event of as little as one byte is stored.
///
/// Such data cannot identify itself, so each goes between two records that can. It could also be
/// there by chance, so each size is sent many times, into one buffer that holds no old bytes.
#[case(
    clause = "FILE-012",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-tiny-opaque-emptied"],
)]
fn tiny_opaque_events_are_stored(dut: &Dut) -> Outcome {
    let mut recording = Recording::new(dut)?
        .with_buffer_size(256 << 10)?
        .with_opaque_events()?;
    let source = recording.schema.launch()?;
    let ordinary = OpaqueType::new([64]);
    let mut payloads: Vec<(Stamp, Vec<u8>)> = Vec::new();
    for size in (1..OpaqueType::SMALLEST).flat_map(|size| [size; 8]) {
        let stamp = recording.ledger.issue();
        legal(ordinary.report(&source, stamp))?;
        let mut data = vec![0; size];
        stamp.fill(1000, &mut data);
        let app_id = OpaqueType::app_id(stamp.marker);
        expect(source.opaque_report(Opaque {
            app_id,
            user1: 0,
            user2: 0,
            data: &data,
        }))
        .called(format!("with {size} bytes"))
        .succeeds()?;
        payloads.push((stamp, data));
    }
    ordinary.publish(&source, &mut recording.ledger, 1)?;
    recording.expect_all_stored([source], &ordinary)?;
    let held = recording.files().hold_or_give_after(dut, &payloads)?;
    if held.iter().all(Option::is_none) {
        return Err(Stop::inconclusive(
            "the data files do not show the bytes of any record",
        ));
    }
    let lost = payloads
        .iter()
        .zip(held)
        .filter(|(_, held)| *held == Some(false));
    let mut sizes: Vec<usize> = lost.map(|((_, data), _)| data.len()).collect();
    sizes.dedup();
    expect_eq(
        "the list of sizes whose data was lost or changed",
        sizes,
        Vec::new(),
    )
}

/// Typed and opaque events that one source reports in turns are all stored.
#[case(
    clause = "FILE-013",
    standing = Required,
    source = Source::MeaningOfData,
    catches = ["file-drops-rare-record"],
)]
fn typed_and_opaque_events_share_a_source(dut: &Dut) -> Outcome {
    let (mut recording, typed, source) =
        Recording::new(dut)?.with_opaque_events()?.launch_plain()?;
    let opaque = OpaqueType::new([49, 130, 67]);
    for _ in 0..500 {
        typed.publish(&source, &mut recording.ledger, 1)?;
        opaque.publish(&source, &mut recording.ledger, 1)?;
    }
    let in_turns: Vec<&dyn Records> = vec![&typed, &opaque];
    recording.expect_all_stored([source], &in_turns).map(drop)
}

/// Whether the data files show the application id and the two user values of an opaque event.
#[case(
    clause = "FILE-014",
    standing = Unspecified,
    source = Source::Silent,
)]
fn opaque_app_id_and_user_values(dut: &Dut) -> Outcome {
    let (mut recording, source) = launch(dut)?;
    let opaque = OpaqueType::new([64]);
    let stamps = recording.ledger.issue_many(8);
    stamps
        .clone()
        .try_for_each(|stamp| legal(opaque.report(&source, stamp)))?;
    legal(source.flush())?;
    recording.schema.finish([source])?;

    let files = recording.files();
    let observe = |what: &str, bytes: &dyn Fn(Stamp) -> Vec<u8>| -> Outcome {
        let counts: Vec<usize> = stamps
            .clone()
            .map(|stamp| files.count(&bytes(stamp)))
            .collect::<Outcome<_>>()?;
        let found = match counts.iter().filter(|&&count| count > 0).count() {
            0 => "not found",
            found if found == counts.len() => "stored as given",
            _ => "found for some events",
        };
        dut.observe_ranked(what, found, &["stored as given", "found for some events"]);
        Ok(())
    };
    let user = |stamp| OpaqueType::user_values(stamp).map(u64::to_ne_bytes);
    observe("application id", &|stamp| {
        OpaqueType::app_id(stamp.marker).to_vec()
    })?;
    observe("first user value", &|stamp| user(stamp)[0].to_vec())?;
    observe("second user value", &|stamp| user(stamp)[1].to_vec())?;
    observe("both user values in order", &|stamp| user(stamp).concat())
}
