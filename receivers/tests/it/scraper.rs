use std::cell::RefCell;

use doca_hil_receivers::prometheus::{Lint, Sample, Scraper, Value};
use doca_hil_receivers::{ErrorKind, FindingKind, Receiver, Settings};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const PAGE: &str = "# HELP sent_total Sent.\n# TYPE sent_total counter\nsent_total{job=\"mine\",text=\"\\\"a\\\\\\n\"} 9007199254740993\n";

fn scrape_page(scraper: &mut Scraper) -> Sample {
    assert!(scraper.take().unwrap().is_empty() && scraper.last_scrape().is_err());
    let _exporter = FakeServer::page(scraper.address(), PAGE);
    let mut samples =
        eventually(|| Some(scraper.take().unwrap()).filter(|found| !found.is_empty()));
    assert_eq!((samples.len(), scraper.findings()), (1, vec![]));
    assert_eq!(
        samples[0].labels,
        [
            ("job".into(), "mine".into()),
            ("text".into(), "\"a\\\n".into())
        ]
        .into()
    );
    samples.remove(0)
}

#[test]
fn a_scrape_is_exact() {
    let mut scraper = started(Scraper::bind(&Settings::default()));
    assert_eq!(
        scrape_page(&mut scraper).value,
        Value::Integer((1 << 53) + 1)
    );
    assert_eq!(
        scraper.lint(PAGE.as_bytes()).unwrap_err().kind,
        ErrorKind::Unsupported
    );
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_prometheus_scrapes_and_promtool_judges() {
    let mut scraper = started(Scraper::bind(&local_containers()));
    assert_eq!(scrape_page(&mut scraper).value.as_integer(), Some(1 << 53));
    assert_eq!(scraper.lint(PAGE.as_bytes()).unwrap(), Lint::Clean);
    assert!(matches!(
        scraper.lint(b"# TYPE a counter\na 1\n").unwrap(),
        Lint::Advice(_)
    ));
    assert!(matches!(
        scraper.lint(b"a{x=\"\"\"} 1\n").unwrap(),
        Lint::Unparsable(_)
    ));
}

#[test]
fn the_control_follows_the_state() {
    control_follows_the_state(Scraper::bind(&Settings::default()).unwrap());
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_prometheus_control_follows_the_state() {
    control_follows_the_state(Scraper::bind(&local_containers()).unwrap());
}

#[test]
fn a_service_is_read_through_its_query_api() {
    let lab = FakeServer::start(any_port(), |line| {
        let series = match line {
            _ if !line.starts_with("GET /lab/api/v1/query?") || !line.contains("card-1") => {
                json!([])
            }
            _ if line.contains("%22up%22") => {
                json!([{ "metric": { "__name__": "up" }, "value": [1.0, "1"] }])
            }
            _ => {
                json!([{ "metric": { "__name__": "a", "instance": "card-1" }, "value": [1.0, "+Inf"] }])
            }
        };
        ok(&json!({ "data": { "result": series } }).to_string())
    });
    let exporter = FakeServer::page(any_port(), "");
    let bind = |scheme: &str, instance: &str| {
        let url = format!("{scheme}://{}/lab/", lab.address);
        let table = json!({ "mode": "service", "url": url, "target": exporter.address, "instance": instance });
        Scraper::bind(&serde_json::from_value(json!({ "prometheus": table })).unwrap())
    };
    assert_eq!(
        bind("http", "unknown").unwrap().start().unwrap_err().kind,
        ErrorKind::Settings
    );
    assert_eq!(
        bind("https", "card-1").unwrap().start().unwrap_err().kind,
        ErrorKind::Broken
    );
    let mut scraper = started(bind("http", "card-1"));
    assert_eq!(take_after_a_control(&mut scraper)[0].to_string(), "a{} inf");
    assert_eq!(scraper.stop().unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn a_cut_scrape_is_a_finding_and_gives_no_value() {
    let mut scraper = started(Scraper::bind(&Settings::default()));
    let _exporter = FakeServer::start(scraper.address(), |_| {
        ok("a 1234\n").split_last_chunk::<3>().unwrap().0.into()
    });
    assert_eq!(
        (scraper.take().unwrap(), finding_kinds(&scraper)),
        (vec![], vec![FindingKind::Truncated])
    );
}

#[test]
fn no_answer_stops_it() {
    let scraper = RefCell::new(started(Scraper::bind(&Settings::default())));
    let check = |(place, byte): (prop::sample::Index, u8)| {
        let (scraper, mut bytes) = (&mut *scraper.borrow_mut(), ok(PAGE));
        *place.get_mut(&mut bytes) = byte;
        let _exporter = FakeServer::start(scraper.address(), move |_| bytes.clone());
        prop_assert!(scraper.take().is_ok());
        Ok(())
    };
    seeded(200)
        .run(&any::<(prop::sample::Index, u8)>(), check)
        .unwrap();
}
