use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rstest::rstest;

use super::*;
use crate::steps::exporter::{OpaqueType, RecordType};

const MARKER: u64 = 0x9F3B_71C4_0D52_E6A8;
const COUNT: u64 = 12;

fn sent() -> Ledger {
    let mut ledger = Ledger::new(MARKER, "records");
    ledger.issue_many(COUNT).for_each(drop);
    ledger
}

fn each(records: &dyn Records) -> Vec<Vec<u8>> {
    (0..COUNT)
        .map(|sequence| records.bytes(sent().stamp(sequence)))
        .collect()
}

/// Puts a header with a clock in it before each record.
fn stream(records: &[Vec<u8>], header: usize) -> Vec<u8> {
    let mut clock = fastrand::Rng::with_seed(1);
    let framed = records.iter().map(|record| {
        let header = (0..header).map(|_| clock.u8(..)).collect::<Vec<_>>();
        [header, record.clone()].concat()
    });
    framed.collect::<Vec<_>>().concat()
}

/// Cuts a stream into pages with no regard for records. The first has `first` bytes.
fn pages(stream: &[u8], first: usize, size: usize) -> Vec<Vec<u8>> {
    let (first, rest) = stream.split_at(first.min(stream.len()));
    let parts = [first].into_iter().chain(rest.chunks(size));
    parts
        .map(|part| [b"PAGE\x01\0\0\0\0\0\0\0", part].concat())
        .collect()
}

fn scan(files: &[Vec<u8>], records: &dyn Records) -> Scanned {
    let mut scan = Scan::new(&sent(), records);
    files.iter().for_each(|file| drop(scan.feed(file)));
    scan.finish()
}

fn is_clean(scanned: &Scanned) -> bool {
    scanned.is_clean() && scanned.has_last
}

#[rstest]
fn a_split_at_any_byte_is_legal(
    #[values(0, 16)] header: usize,
    #[values(false, true)] ends_the_file: bool,
) {
    let opaque = OpaqueType::new([60]);
    let stream = stream(&each(&opaque), header);
    // The first page is never too short for a whole record.
    for first in 60 + header..stream.len() {
        let pages = pages(&stream, first, usize::MAX);
        let files = if ends_the_file {
            pages
        } else {
            vec![pages.concat()]
        };
        let scanned = scan(&files, &opaque);
        assert!(
            is_clean(&scanned),
            "split at {first}: {}",
            scanned.ledger.balance()
        );
    }
}

#[rstest]
fn a_change_or_a_cut_at_any_byte_is_an_alteration(
    #[values(0, 16)] header: usize,
    #[values(0, 5, 11)] victim: usize,
) {
    let opaque = OpaqueType::new([60]);
    let damages: [fn(&mut Vec<u8>, usize); 3] = [
        |record, byte| record[byte] ^= 0x10,
        |record, byte| _ = record.remove(byte),
        |record, byte| record.truncate(byte.max(SEAL)),
    ];
    for (kind, damage) in damages.into_iter().enumerate() {
        for byte in 0..60 {
            let mut records = each(&opaque);
            damage(&mut records[victim], byte);
            let balance = scan(&[stream(&records, header)], &opaque).ledger.balance();
            let counts = (balance.intact, balance.altered.count, balance.missing.count);
            assert_eq!(
                counts,
                (COUNT - 1, 1, 0),
                "damage {kind} at {byte}: {balance}"
            );
        }
    }
}

#[test]
fn a_flipped_last_byte_is_caught_even_if_the_right_one_follows_by_chance() {
    let opaque = OpaqueType::new([60]);
    let mut records = each(&opaque);
    let right = records[5][59];
    records[5][59] ^= 1;
    let mut stream = stream(&records, 16);
    stream[6 * 76 + 9] = right;
    let balance = scan(&[stream], &opaque).ledger.balance();
    assert_eq!(
        balance.altered.examples,
        ["#5 is cut or changed at one end"]
    );
}

#[test]
fn a_change_that_collectx_has_shown_is_never_taken_for_a_split() {
    let opaque = OpaqueType::new([60]);
    let mut records = each(&opaque);
    records[5].splice(59..59, [0xAA; 9]);
    let file = stream(&records, 16);
    assert!(is_clean(&scan(std::slice::from_ref(&file), &opaque)));
    let mut scan = Scan::new(&sent(), &opaque).knowing_changed(&[5]);
    scan.feed(&file);
    assert_eq!(Vec::from_iter(scan.finish().damaged), [5]);
}

#[test]
fn a_sliver_that_nothing_confirms_is_doubtful() {
    let opaque = OpaqueType::new([60]);
    let mut stream = stream(&each(&opaque), 16);
    let last = stream.pop().unwrap();
    stream.extend([!last, !last, !last, !last, last, !last, 1]);
    assert_eq!(scan(&[stream], &opaque).doubtful, [COUNT - 1]);
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn pages_hide_no_damage_and_invent_none(
        first in 400..900usize,
        size in 700..2000usize,
        victim in 0..COUNT as usize,
        byte: prop::sample::Index,
        bit in 0..8,
    ) {
        let every = RecordType::of_every_field_type("every", 3);
        let scan_of = |records: &[Vec<u8>]| scan(&[pages(&stream(records, 8), first, size).concat()], &every);
        let records = each(&every);
        prop_assert!(is_clean(&scan_of(&records)));

        let mut flipped = records.clone();
        *byte.get_mut(&mut flipped[victim]) ^= 1u8 << bit;
        prop_assert!(!scan_of(&flipped).ledger.balance().is_even());

        let mut repeated = records.clone();
        repeated.insert(victim, records[victim].clone());
        prop_assert_eq!(scan_of(&repeated).ledger.balance().repeated.count, 1);

        let mut lost = records;
        lost.remove(victim);
        prop_assert_eq!(scan_of(&lost).ledger.missing().collect::<Vec<_>>(), [victim as u64]);
    }

    #[test]
    fn no_mixture_of_our_own_parts_crashes_the_scan(parts in prop::collection::vec((0..700usize, 0..90usize), 0..30)) {
        let opaque = OpaqueType::new([60]);
        let stream = stream(&each(&opaque), 8);
        let file: Vec<&[u8]> = parts.iter().map(|&(start, length)| &stream[start..start + length]).collect();
        prop_assert!(scan(&[file.concat()], &opaque).ledger.seen() <= COUNT);
    }
}

#[test]
fn every_record_may_span_several_pages() {
    let opaque = OpaqueType::new([1500]);
    let stream = stream(&each(&opaque), 8);
    // One record's end, and the next one's start, move across a boundary.
    for first in 220..290 {
        let scanned = scan(&[pages(&stream, first, 701).concat()], &opaque);
        assert!(is_clean(&scanned), "first page of {first}");
    }
}

/// Writes each list of records over the start of one buffer, and stores all of it each time.
fn through_a_reused_buffer(fills: &[Range<usize>], opaque: &OpaqueType) -> DataFiles {
    const PAGE: usize = 700;
    let (mut buffer, mut file) = ([0; PAGE], Vec::new());
    for (number, fill) in fills.iter().enumerate() {
        let page = [vec![number as u8; 8], each(opaque)[fill.clone()].concat()].concat();
        buffer[..page.len()].copy_from_slice(&page);
        file.extend(buffer);
    }
    let root = tempfile::tempdir().unwrap().keep();
    fs::write(root.join("0.bin"), file).unwrap();
    // As with CollectX, a page is a little smaller than the buffer.
    DataFiles::at(&root).with_buffer_size(PAGE as u64 + 464)
}

#[rstest]
#[case::stale_padding(&[0..8, 8..11, 11..12], true)]
#[case::page_twice(&[0..8, 0..8, 8..12], false)]
#[case::buffer_not_emptied(&[0..4, 0..8, 8..12], false)]
fn old_records_in_the_padding_are_no_repeats(
    #[case] fills: &[Range<usize>],
    #[case] is_even: bool,
) {
    let opaque = OpaqueType::new([60, 49, 75]);
    let files = through_a_reused_buffer(fills, &opaque);
    let (scanned, _) = files.scan(&sent(), &opaque).unwrap();
    fs::remove_dir_all(&files.root).unwrap();
    assert_eq!(
        (scanned.is_clean(), scanned.has_sure_repeat),
        (is_even, !is_even)
    );
}

/// Scans opaque events in slots, on pages of no telling size. `damage` may change the list of them.
fn in_slots(damage: fn(&mut Vec<Vec<u8>>)) -> Scanned {
    let (opaque, mut sent) = (OpaqueType::new(48..=520), Ledger::new(MARKER, "records"));
    let mut events = Vec::from_iter(sent.issue_many(1000).map(|stamp| opaque.bytes(stamp)));
    damage(&mut events);
    let (mut page, mut used, mut file) = (vec![0; 20_000], 0, Vec::new());
    for event in events {
        let room = 48 + event.len().next_power_of_two();
        if used + room > page.len() {
            file.extend(&page[..std::mem::take(&mut used)]);
        }
        page[used..][..48].fill(1);
        page[used + 48..][..event.len()].copy_from_slice(&event);
        used += room;
    }
    file.extend(&page[..used]);
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("0.bin"), file).unwrap();
    DataFiles::at(root.path()).scan(&sent, &opaque).unwrap().0
}

#[rstest]
#[case::healthy(|_: &mut Vec<Vec<u8>>| (), [0, 0, 0])]
#[case::lost(|events: &mut Vec<Vec<u8>>| drop(events.remove(700)), [1, 0, 0])]
#[case::twice(|events: &mut Vec<Vec<u8>>| events.insert(700, events[700].clone()), [0, 1, 0])]
#[case::again_later(|events: &mut Vec<Vec<u8>>| events.insert(700, events[3].clone()), [0, 1, 0])]
#[case::flipped(|events: &mut Vec<Vec<u8>>| events[700][100] ^= 1, [0, 0, 1])]
fn old_bytes_in_slots_hide_no_damage_and_invent_none(
    #[case] damage: fn(&mut Vec<Vec<u8>>),
    #[case] expected: [u64; 3],
) {
    let scanned = in_slots(damage);
    let balance = scanned.ledger.balance();
    let counts = [&balance.missing, &balance.repeated, &balance.altered].map(|it| it.count);
    assert_eq!(
        (counts, scanned.has_partial_copy),
        (expected, false),
        "{balance}"
    );
}

#[test]
fn an_event_may_end_in_the_first_byte_of_the_marker_that_it_overwrote() {
    let (opaque, mut sent) = (OpaqueType::new([49]), Ledger::new(MARKER, "records"));
    let events = Vec::from_iter(sent.issue_many(2000).map(|stamp| opaque.bytes(stamp)));
    let old = &events[0][..16];
    assert!(events[1..].iter().any(|event| event[48] == old[0]));
    let slots = events
        .iter()
        .flat_map(|event| [&[1; 48], &event[..], &old[1..]].concat());
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("0.bin"), Vec::from_iter(slots)).unwrap();
    let (scanned, _) = DataFiles::at(root.path()).scan(&sent, &opaque).unwrap();
    assert!(scanned.is_clean(), "{}", scanned.ledger.balance());
}

#[rstest]
#[case::straight_after_itself(5, 60, true)]
#[case::behind_a_newer_one(2, 60, false)]
#[case::in_part(5, 40, false)]
fn a_copy_is_sure_to_be_a_repeat_only_where_old_bytes_cannot_lie(
    #[case] copied: usize,
    #[case] length: usize,
    #[case] is_sure: bool,
) {
    let opaque = OpaqueType::new([60]);
    let mut records = each(&opaque);
    records.insert(6, records[copied][..length].to_vec());
    let scanned = scan(&[stream(&records, 16)], &opaque);
    assert_eq!(
        (scanned.is_clean(), scanned.has_sure_repeat),
        (false, is_sure)
    );
}

/// The files hold every record, and a copy of one that may be old bytes.
#[rstest]
#[case::each_once(Vec::from_iter(0..12), Some(true))]
#[case::one_twice(Vec::from_iter((0..12).chain([2])), Some(false))]
#[case::stops_early(Vec::from_iter(0..7), None)]
#[case::nothing(Vec::new(), None)]
fn the_reader_settles_a_doubt_unless_the_bytes_contradict_it(
    #[case] given: Vec<usize>,
    #[case] is_even: Option<bool>,
) {
    let opaque = OpaqueType::new([60]);
    let records = each(&opaque);
    let scanned = scan(&[stream(&records, 16), records[2].clone()], &opaque);
    let event = |place: usize| read_api::Event::Opaque(records[place].clone());
    let events = Vec::from_iter(given.into_iter().map(event));
    let opinion = verdict::weigh(reading::Reading::of(&events, &sent(), &opaque), &scanned);
    assert_eq!(
        opinion.ok().map(|it| it.ledger.balance().is_even()),
        is_even
    );
}

#[test]
fn a_record_of_which_a_part_is_stored_is_not_called_missing() {
    let (root, opaque) = (tempfile::tempdir().unwrap(), OpaqueType::new([200]));
    let files = DataFiles::at(root.path());
    for (kept, shows_parts) in [(10..190, true), (0..0, false)] {
        let mut records = each(&opaque);
        records[4] = records[4][kept].to_vec();
        fs::write(root.path().join("0.bin"), stream(&records, 8)).unwrap();
        let found = files.scan(&sent(), &opaque).unwrap().0.ledger;
        assert_eq!(found.missing().collect::<Vec<_>>(), [4]);
        assert_eq!(
            files.show_parts_of_the_missing(&found, &opaque),
            Ok(shows_parts)
        );
    }
}

#[test]
fn data_files_come_in_order_without_schemas_and_empty_files() {
    let root = tempfile::tempdir().unwrap();
    for name in [
        "b/t10.bin",
        "b/t9.bin",
        "a/t11.bin",
        "schema/s",
        "s.json",
        "a/empty.bin",
    ] {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if name.contains("empty") { "" } else { "x" }).unwrap();
    }
    let expected = ["a/t11.bin", "b/t9.bin", "b/t10.bin"].map(|name| root.path().join(name));
    assert_eq!(DataFiles::at(root.path()).data().unwrap(), expected);
}
