use proptest::prelude::*;
use rstest::rstest;

use super::*;

const CLEAN: &str = "# HELP h Any \\\\ text.\n# TYPE h histogram\nh_bucket{le=\"1e+06\",} 1 17\n\
        h_bucket { le = \"+Inf\" } 2\n\n  h_sum -0\nh_count 2.000\n# note\n\
        # TYPE a:b counter\na:b{x=\"x,y=z\"} 18446744073709551615\nn NaN -1\n";

#[test]
fn legal_spellings_are_read_exactly() {
    let (samples, findings) = parse(CLEAN.as_bytes());
    assert_eq!(findings, []);
    assert_eq!(
        (samples[0].bound(), samples[0].timestamp_ms),
        (Some(1e6), Some(17))
    );
    assert_eq!(samples[1].bound(), Some(f64::INFINITY));
    assert!(samples[2].value.as_f64().is_sign_negative());
    assert_eq!(
        (samples[3].value, samples[3].declared_type),
        (Value::Integer(2), Some(MetricType::Histogram))
    );
    assert_eq!(
        (samples[4].label("x"), samples[4].value),
        (Some("x,y=z"), Value::Integer(u64::MAX.into()))
    );
    assert!(samples[5].value.as_f64().is_nan() && samples[5].declared_type.is_none());
}

#[rstest]
#[case(b"a 12", "no line feed")]
#[case(b"a{x=\"\xff\"} 1\n", "not UTF-8")]
#[case(b"a{x=\"say \"hi\"\"} 1\n", "closing quote")]
#[case(b"a{x=\"c:\\dir\"} 1\n", "unknown escape")]
#[case(b"a{x=\"open} 1\n", "not closed")]
#[case(b"a{x=1} 1\n", "no quotes")]
#[case(b"a{x=\"1\",x=\"2\"} 1\n", "repeated label")]
#[case(b"a{x-y=\"1\"} 1\n", "label name")]
#[case(b"a.b 1\n", "metric name")]
#[case(b"1a 1\n", "metric name")]
#[case(b"a\n", "not a number")]
#[case(b"a -nan\n", "not a number")]
#[case(b"a 1e999\n", "not a number")]
#[case(b"a 1 1.5\n", "timestamp")]
#[case(b"a 1 2 3\n", "after the timestamp")]
#[case(b"a{x=\"1\",y=\"2\"} 1\na{y=\"2\",x=\"1\"} 2\n", "repeated series")]
#[case(
    b"h_bucket{le=\"1e3\"} 1\nh_bucket{le=\"1000\"} 1\n",
    "repeated series"
)]
#[case(b"# TYPE a gauge\n# TYPE a gauge\n", "second TYPE")]
#[case(b"# HELP a x\n# HELP a x\n", "second HELP")]
#[case(b"h_sum 1\n# TYPE h histogram\n", "after its samples")]
#[case(b"# TYPE h histogram\nh_bucket 1\n", "no numeric bound")]
#[case(b"# TYPE a meter\n", "unknown type")]
#[case(b"# HELP a in c:\\dir\n", "escape in a HELP")]
#[case(b"# HELP a ends in \\\n", "escape in a HELP")]
#[case(b"# TYPE s summary\ns{quantile=\"high\"} 1\n", "quantile")]
#[case(b"a{x=\"1\"} 1\nb 1\na{x=\"2\"} 1\na{x=\"3\"} 1\n", "stand together")]
#[case(b"# TYPE h histogram\nh_sum 1\nb 1\nh_count 1\n", "stand together")]
#[case(b"# TYPE a gauge\nb 1\na 1\n", "stand together")]
#[case(b"{x=\"1\"} 1\n", "metric name")]
#[case(b"a{\"b\"} 1\n", "label name")]
fn a_broken_rule_is_one_finding(#[case] text: &[u8], #[case] problem: &str) {
    let (_, findings) = parse(text);
    assert!(
        matches!(&findings[..], [only] if only.detail.contains(problem)),
        "{findings:?}"
    );
}

#[rstest]
#[case::untyped_histograms("h_sum{x=\"1\"} 1\nh_count{x=\"1\"} 1\nh_sum 1\nh_count 1\n")]
#[case::unrelated_stems("a_count 1\nb 1\na 1\n")]
#[case::summary("# TYPE s summary\ns{quantile=\"0.5\"} 1\ns_sum 1\n")]
#[case::any_other_quantile("g{quantile=\"high\"} 1\n")]
fn what_only_looks_wrong_is_no_finding(#[case] text: &str) {
    assert_eq!(parse(text.as_bytes()).1, []);
}

#[test]
fn quoted_names_may_hold_any_text() {
    let text =
        "# HELP \"größe.a b\" x\n# TYPE \"größe.a b\" gauge\n{\"größe.a b\", \"x.y\"=\"1\"} 2\n";
    let (samples, findings) = parse(text.as_bytes());
    assert_eq!(findings, []);
    let [sample] = &samples[..] else {
        panic!("{samples:?}")
    };
    assert_eq!(
        (&*sample.name, sample.label("x.y"), sample.declared_type),
        ("größe.a b", Some("1"), Some(MetricType::Gauge))
    );
}

#[test]
fn a_scrape_of_too_many_samples_is_past_our_limit_and_no_fault_of_its_sender() {
    let scrape = "a{b=\"c\"} 1\n".repeat(MOST_PARTS / 2 + 1);
    assert_eq!(parse(scrape.as_bytes()), (vec![], vec![too_many_parts()]));
    assert!(!too_many_parts().kind.blames_sender());
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_label_and_integer_survive(text in "(?s)[\\\\\"\n,{}= #n]{0,6}.{0,6}", number: u64) {
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let (samples, findings) = parse(format!("a{{x=\"{escaped}\"}} {number}\n").as_bytes());
        prop_assert_eq!(findings, []);
        prop_assert_eq!(samples[0].label("x"), Some(text.as_str()));
        prop_assert_eq!(samples[0].value.as_integer(), Some(number.into()));
    }

    #[test]
    fn no_line_of_a_damaged_scrape_is_dropped_in_silence(
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..8),
        length in 0..=CLEAN.len(),
    ) {
        let mut text = CLEAN.as_bytes().to_vec();
        for (place, byte) in damage {
            *place.get_mut(&mut text) = byte;
        }
        text.truncate(length);
        let (samples, findings) = parse(&text);
        let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let expected = lines.filter(|line| line.first().is_some_and(|&first| first != b'#')).count();
        let reported: u64 = findings.iter().map(|finding| finding.count).sum();
        prop_assert!(samples.len() + reported as usize >= expected);
    }
}
