use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rstest::rstest;

use super::*;

const MARKER: u64 = 0x0123_4567_89AB_CDEF;

fn having_sent(count: u64) -> Ledger {
    let mut ledger = Ledger::new(MARKER, "records");
    ledger.issue_many(count).for_each(drop);
    ledger
}

fn see_all(ledger: &mut Ledger, sequences: impl IntoIterator<Item = u64>) {
    for sequence in sequences {
        ledger.see_intact(ledger.stamp(sequence));
    }
}

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_counts_match_a_plain_model(
        sent in 0..200u64,
        prefix in 0..200u64,
        sightings in prop::collection::vec((0..220u64, 0..8u8), 0..300),
    ) {
        let mut ledger = having_sent(sent);
        let mut seen = BTreeSet::new();
        let [mut intact, mut repeated, mut altered, mut foreign] = [0; 4];
        for (sequence, kind) in (0..prefix).map(|sequence| (sequence, 7)).chain(sightings) {
            let marker = if kind == 0 { !MARKER } else { MARKER };
            ledger.see(Stamp { marker, sequence }, kind == 1, false);
            let is_first = kind != 0 && sequence < sent && seen.insert(sequence);
            *match kind {
                0 => &mut foreign,
                _ if kind == 1 || sequence >= sent => &mut altered,
                _ if is_first => &mut intact,
                _ => &mut repeated,
            } += 1;
        }
        let missing: Vec<u64> = (0..sent).filter(|sequence| !seen.contains(sequence)).collect();
        let balance = ledger.balance();
        prop_assert_eq!(ledger.missing().collect::<Vec<_>>(), missing.clone());
        prop_assert_eq!(ledger.seen(), seen.len() as u64);
        prop_assert_eq!(ledger.is_complete(), missing.is_empty());
        prop_assert_eq!(
            [balance.intact, balance.missing.count, balance.repeated.count, balance.altered.count, balance.foreign.count],
            [intact, missing.len() as u64, repeated, altered, foreign]
        );
    }

    #[test]
    fn any_order_is_even_and_any_one_loss_is_not(order in Just((0..150).collect::<Vec<u64>>()).prop_shuffle()) {
        let mut ledger = having_sent(150);
        see_all(&mut ledger, order[1..].iter().copied());
        prop_assert!(ledger.expect_even().is_err_and(|stop| stop.blames_product()));
        see_all(&mut ledger, [order[0]]);
        prop_assert_eq!(ledger.expect_even(), Ok(()));
    }

    #[test]
    fn a_stamp_reads_back_from_its_text_and_from_no_other(marker: u64, sequence: u64, at: prop::sample::Index, bit in 0..7) {
        let stamp = Stamp { marker, sequence };
        prop_assert_eq!(stamp.to_string().parse(), Ok(stamp));
        let mut text = stamp.to_string().into_bytes();
        *at.get_mut(&mut text) ^= 1u8 << bit;
        prop_assert_ne!(String::from_utf8(text).unwrap().parse(), Ok(stamp));
    }
}

#[test]
fn the_finding_counts_each_kind_and_shows_the_first_examples() {
    let mut ledger = having_sent(20);
    see_all(&mut ledger, [0, 4, 6, 8, 10, 10, 4, 4, 4, 25]);
    ledger.see(ledger.stamp(19), 7, 9);
    ledger.see_foreign("a stray");
    let stop = ledger.expect_even().unwrap_err();
    assert_eq!(
        stop.finding().message,
        "of 20 records sent, 5 arrived intact; 14 missing (first: #1 to #3, #5, #7); \
         4 repeated (first: #10, #4, #4); 2 altered (first: #25 was never sent, #19 has 7 for 9); \
         1 foreign (first: a stray)"
    );
    let observed = stop.finding().observed.as_deref();
    assert_eq!(
        observed,
        Some("5 intact, 14 missing, 4 repeated, 2 altered, 1 foreign")
    );
}

#[rstest]
#[case(having_sent(1), false)]
#[case(having_sent(1).at_shared_receiver().unseen(), true)]
fn a_foreign_record_is_a_fault_only_at_a_private_receiver(
    #[case] mut ledger: Ledger,
    #[case] is_even: bool,
) {
    see_all(&mut ledger, [0]);
    ledger.see_foreign("a stray");
    assert_eq!(ledger.balance().is_even(), is_even);
}

#[test]
fn a_record_that_may_be_lost_may_not_be_repeated() {
    let mut ledger = having_sent(4);
    ledger.allow_loss(1..3);
    let mut ledger = ledger.unseen();
    see_all(&mut ledger, [0, 2]);
    assert!(!ledger.has_seen_last() && !ledger.is_complete());
    see_all(&mut ledger, [3]);
    assert!(ledger.has_seen_last() && ledger.balance().is_even());
    see_all(&mut ledger, [2]);
    assert!(!ledger.balance().is_even());
}

#[test]
fn having_sent_nothing_proves_nothing() {
    let mut ledger = having_sent(0);
    assert!(!ledger.has_seen_last());
    assert!(
        ledger
            .expect_even()
            .is_err_and(|stop| !stop.blames_product())
    );
    ledger.see_foreign("a stray");
    assert!(
        ledger
            .expect_even()
            .is_err_and(|stop| stop.blames_product())
    );
}

#[test]
fn stamps_are_issued_in_order() {
    let mut ledger = having_sent(2);
    assert_eq!(
        ledger.issue(),
        Stamp {
            marker: MARKER,
            sequence: 2
        }
    );
    let sequences: Vec<u64> = ledger.issue_many(2).map(|stamp| stamp.sequence).collect();
    assert_eq!(
        (sequences, ledger.sent(), ledger.marker()),
        (vec![3, 4], 5, MARKER)
    );
}

#[test]
fn every_marker_record_and_lane_has_a_word_of_its_own_with_every_bit_in_use() {
    let stamps = (0..8).flat_map(|marker| (0..32).map(move |sequence| Stamp { marker, sequence }));
    let words: BTreeSet<u64> = stamps
        .flat_map(|stamp| (0..32).map(move |lane| stamp.word(lane)))
        .collect();
    assert_eq!(words.len(), 8 * 32 * 32);
    for bit in 0..64 {
        let set = words.iter().filter(|&word| word >> bit & 1 == 1).count();
        assert!((3800..4400).contains(&set), "bit {bit} is set {set} times");
    }
}

#[test]
fn filled_bytes_are_the_words_of_their_lanes() {
    let (stamp, mut bytes) = (having_sent(0).stamp(3), [0; 11]);
    stamp.fill(5, &mut bytes);
    assert_eq!(
        bytes,
        [stamp.word(5), stamp.word(6)]
            .map(u64::to_le_bytes)
            .as_flattened()[..11]
    );
}

#[test]
fn twice_as_many_records_as_edges_hold_every_edge() {
    let edge = |sequence| having_sent(0).stamp(sequence).edge(1, &['a', 'b', 'c']);
    assert_eq!(
        (0..6).map(edge).collect::<Vec<_>>(),
        [None, Some('b'), None, Some('c'), None, Some('a')]
    );
    assert_eq!(having_sent(0).stamp(0).edge::<u8>(0, &[]), None);
}

#[test]
fn words_are_those_of_splitmix64() {
    let first = Stamp {
        marker: 0,
        sequence: 0,
    };
    // The generator's published outputs for the seed 0.
    let outputs = [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4];
    assert_eq!([first.word(0), first.word(1)], outputs);
}

#[test]
fn no_marker_makes_two_records_alike() {
    let ledger = Ledger::new(u64::MAX, "records");
    let words: BTreeSet<u64> = (0..100).map(|it| ledger.stamp(it).word(0)).collect();
    assert_eq!(words.len(), 100);
}

#[test]
fn an_even_number_of_edges_all_get_their_turn() {
    let ledger = having_sent(8);
    let edges = (0..8).filter_map(|it| ledger.stamp(it).edge(0, &['a', 'b', 'c', 'd']));
    assert_eq!(edges.collect::<String>(), "abcd");
}

#[test]
fn the_first_stamp_reads_back_and_a_padded_one_does_not() {
    let first = having_sent(1).stamp(0);
    assert_eq!(first.to_string().parse(), Ok(first));
    assert_eq!(format!("{first}7").parse::<Stamp>(), Err(NotAStamp));
}
