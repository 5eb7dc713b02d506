use doca_hil_receivers::prometheus::Value::{Float, Integer};
use rstest::rstest;

use super::super::surface::Surface;
use super::*;

/// An account with one series that got these calls.
fn book_of(format: Format, surface: Surface, calls: &[i128]) -> Published {
    let mut published = Published::new(7, format);
    let labels = vec![
        ("series", token(published.next_stamp())),
        ("port", "p0".into()),
    ];
    let mut series = SeriesEntry::new(surface, surface.name(), labels);
    calls.iter().for_each(|&value| series.apply(Integer(value)));
    published.add(Content::Series(series));
    published
}

fn point(published: &Published, time: i128, value: i128) -> Point {
    let series = published.series().next().unwrap();
    let labels = series
        .labels
        .iter()
        .map(|(name, value)| (name.to_string(), value.clone()));
    Point {
        time_ns: Some(time),
        ..Point::new(&series.name, labels.collect(), Integer(value))
    }
}

fn verdict(mut published: Published, points: Vec<Point>) -> String {
    for point in points {
        published.note(&Arrivals {
            points: vec![point],
            logs: Vec::new(),
        });
    }
    let balance = published.ledger().balance();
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
    let published = book_of(format, Surface::Increment, &[5, 7]);
    let points = seen
        .iter()
        .map(|&(time, value)| point(&published, time, value))
        .collect();
    let verdict = verdict(published, points);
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
    let published = book_of(format, Surface::Counter, &[5]);
    let mut point = point(&published, 1, 5);
    change(&mut point);
    let verdict = verdict(published, vec![point]);
    assert!(verdict.contains(words), "{verdict}");
}

#[test]
fn deltas_add_up() {
    let published = book_of(Format::Otlp, Surface::Counter, &[5, 12]);
    let delta = |(time, value)| Point {
        is_delta: true,
        ..point(&published, time, value)
    };
    let points = [(1, 5), (2, 7)].map(delta).into();
    assert_eq!(verdict(published, points), "even");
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
        let mut published = book_of(Format::Otlp, Surface::Gauge, &[5]);
        published.allow_loss(0..1);
        published
    };
    assert_eq!(excused().what_became_of(0..1), "lost");
    assert_eq!(verdict(excused(), Vec::new()), "even");
    assert!(verdict(excused(), vec![point(&excused(), 1, 6)]).contains("altered"));
}

#[test]
fn a_wait_that_a_repeat_ended_proves_no_loss() {
    let mut published = book_of(Format::Otlp, Surface::Counter, &[5]);
    published.add(published.entries[0].content.clone());
    let points = vec![point(&published, 1, 5); 2];
    let verdict = verdict(published, points);
    assert!(
        verdict.contains("1 repeated") && !verdict.contains("missing"),
        "{verdict}"
    );
}

#[rstest]
#[case(Format::Scrape, 1.23457e10, 12345678901.25, true)]
#[case(Format::Scrape, 1.2345679e10, 12345678901.25, true)]
#[case(Format::Scrape, 1.23456e10, 12345678901.25, false)]
#[case(Format::Scrape, 1e6, 999999.5, true)]
#[case(Format::Scrape, 1e6, 999999.0, false)]
#[case(Format::Scrape, 9999.76, 9999.75, false)]
#[case(Format::Scrape, 1.79769e308, f64::MAX, true)]
#[case(Format::Scrape, f64::INFINITY, f64::MAX, false)]
#[case(Format::Scrape, 2.22507e-308, f64::MIN_POSITIVE, true)]
#[case(Format::Scrape, 0.0, f64::MIN_POSITIVE, false)]
#[case(Format::RemoteWrite, 1.23457e10, 12345678901.25, false)]
#[case(Format::Otlp, 1.23457e10, 12345678901.25, false)]
fn only_a_scrape_may_round_a_double_and_only_to_six_digits(
    #[case] format: Format,
    #[case] seen: f64,
    #[case] published: f64,
    #[case] carries: bool,
) {
    assert_eq!(format.carries(Float(seen), Float(published)), carries);
}

#[test]
fn a_scrape_may_not_round_an_integer_to_six_digits() {
    assert!(!Format::Scrape.carries(Float(1.23457e6), Integer(1_234_567)));
}

/// Three events with the values 10, 11 and 12, and one scrape. A label is a record's number, or
/// else the id of a source.
#[rstest]
#[case::apart(&[("0", 10), ("1", 11), ("2", 12)], "even")]
#[case::apart_with_a_loss(&[("0", 10), ("2", 12)], "1 missing")]
#[case::only_the_latest(&[("2", 12)], "even")]
#[case::only_an_earlier_one(&[("1", 11)], "1 missing")]
#[case::swapped(&[("2", 11)], "has 11 for 12")]
#[case::without_text(&[("hil-0000000000000007", 12)], "even")]
#[case::without_text_and_changed(&[("hil-0000000000000007", 13)], "has 13 for 12")]
#[case::of_another_run(&[("hil-0000000000000008", 12)], "3 missing")]
fn a_route_may_merge_typed_events_but_not_change_them(
    #[case] seen: &[(&str, i128)],
    #[case] words: &str,
) {
    let mut published = Published::new(7, Format::Scrape);
    for value in 10..13 {
        let labels = vec![("record", token(published.next_stamp()))];
        let mut event = SeriesEntry::new(Surface::Counter, "doca_hil_field", labels);
        event.is_event = true;
        event.apply(Integer(value));
        published.add(Content::Series(event));
    }
    let point = |&(label, value): &(&str, i128)| {
        let label = match label.parse() {
            Ok(sequence) => (
                "record".into(),
                token(Stamp {
                    marker: 7,
                    sequence,
                }),
            ),
            Err(_) => ("source".into(), label.into()),
        };
        Point::new("doca_hil_field", [label].into(), Integer(value))
    };
    published.note(&Arrivals {
        points: seen.iter().map(point).collect(),
        logs: Vec::new(),
    });
    let verdict = verdict(published, Vec::new());
    assert!(verdict.contains(words), "{verdict}");
}
