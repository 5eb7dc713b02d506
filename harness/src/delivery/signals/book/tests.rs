use doca_hil_receivers::prometheus::Value::{Float, Integer};
use rstest::rstest;

use super::super::surface::Surface;
use super::*;

/// A book with one series that got these calls.
fn book_of(format: Format, surface: Surface, calls: &[i128]) -> Book {
    let mut book = Book::new(7, format);
    let labels = vec![("series", token(book.next_stamp())), ("port", "p0".into())];
    let mut series = SeriesEntry::new(surface, surface.name(), labels);
    calls.iter().for_each(|&value| series.apply(Integer(value)));
    book.add(Content::Series(series));
    book
}

fn point(book: &Book, time: i128, value: i128) -> Point {
    let series = book.series().next().unwrap();
    let labels = series
        .labels
        .iter()
        .map(|(name, value)| (name.to_string(), value.clone()));
    Point {
        time_ns: Some(time),
        ..Point::new(&series.name, labels.collect(), Integer(value))
    }
}

fn verdict(mut book: Book, points: Vec<Point>) -> String {
    for point in points {
        book.note(&Arrivals {
            points: vec![point],
            logs: Vec::new(),
        });
    }
    let balance = book.ledger().balance();
    if balance.is_even() {
        "even".into()
    } else {
        balance.to_string()
    }
}

#[rstest]
#[case::merged(Format::Otlp, &[(2, 12)], "even")]
#[case::overtaken(Format::Otlp, &[(2, 12), (1, 5)], "even")]
#[case::exported_again_later(Format::Otlp, &[(2, 12), (3, 12)], "even")]
#[case::sent_twice(Format::Otlp, &[(2, 12), (2, 12)], "1 repeated")]
#[case::scraped_twice(Format::Scrape, &[(2, 12), (2, 12)], "even")]
#[case::falls_back(Format::Scrape, &[(2, 12), (1, 5)], "stays at 5 for 12")]
#[case::not_summed(Format::Scrape, &[(2, 7)], "has 7 for 12")]
#[case::wrong_on_the_way(Format::Scrape, &[(1, 6), (2, 12)], "has 6 for 12")]
#[case::lost(Format::RemoteWrite, &[], "1 missing")]
fn every_value_was_published_and_the_last_arrives(
    #[case] format: Format,
    #[case] seen: &[(i128, i128)],
    #[case] words: &str,
) {
    let book = book_of(format, Surface::Increment, &[5, 7]);
    let points = seen
        .iter()
        .map(|&(time, value)| point(&book, time, value))
        .collect();
    let verdict = verdict(book, points);
    assert!(verdict.contains(words), "{verdict}");
}

#[rstest]
#[case::renamed_over_otlp(Format::Otlp, |it: &mut Point| it.name = "other".into(), "even")]
#[case::renamed_in_a_scrape(Format::Scrape, |it: &mut Point| it.name = "other".into(), "is named")]
#[case::extra_label(Format::Scrape, |it: &mut Point| it.labels.extend([("a".into(), "b".into())]), "even")]
#[case::lost_label(Format::Otlp, |it: &mut Point| it.labels.retain(|name, _| name != "port"), "lacks the label port")]
fn a_series_is_known_by_its_labels(
    #[case] format: Format,
    #[case] change: fn(&mut Point),
    #[case] words: &str,
) {
    let book = book_of(format, Surface::Counter, &[5]);
    let mut point = point(&book, 1, 5);
    change(&mut point);
    let verdict = verdict(book, vec![point]);
    assert!(verdict.contains(words), "{verdict}");
}

#[test]
fn deltas_add_up() {
    let book = book_of(Format::Otlp, Surface::Counter, &[5, 12]);
    let delta = |(time, value)| Point {
        is_delta: true,
        ..point(&book, time, value)
    };
    let points = [(1, 5), (2, 7)].map(delta).into();
    assert_eq!(verdict(book, points), "even");
}

#[rstest]
#[case(Format::Scrape, Float(9007199254740992.0), (1 << 53) + 1, true)]
#[case(Format::Otlp, Float(9007199254740992.0), (1 << 53) + 1, false)]
#[case(Format::Otlp, Integer(1 << 53), (1 << 53) + 1, false)]
#[case(Format::Otlp, Float(u64::MAX as f64), u64::MAX.into(), true)]
#[case(Format::Otlp, Integer(-1), u64::MAX.into(), false)]
fn an_integer_is_rounded_only_where_the_format_forces_it(
    #[case] format: Format,
    #[case] seen: Value,
    #[case] published: i128,
    #[case] carries: bool,
) {
    assert_eq!(format.carries(seen, Integer(published)), carries);
}

#[test]
fn an_excused_series_may_be_lost_but_not_changed() {
    let excused = || {
        let mut book = book_of(Format::Otlp, Surface::Gauge, &[5]);
        book.excuse(0..1);
        book
    };
    assert_eq!(excused().fate(0..1), "lost");
    assert_eq!(verdict(excused(), Vec::new()), "even");
    assert!(verdict(excused(), vec![point(&excused(), 1, 6)]).contains("altered"));
}

#[test]
fn a_wait_that_a_repeat_ended_proves_no_loss() {
    let mut book = book_of(Format::Otlp, Surface::Counter, &[5]);
    book.add(book.entries[0].content.clone());
    let points = vec![point(&book, 1, 5); 2];
    let verdict = verdict(book, points);
    assert!(
        verdict.contains("1 repeated") && !verdict.contains("missing"),
        "{verdict}"
    );
}
