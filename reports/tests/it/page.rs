//! `report.html`, in headless Chromium.

use std::fs;
use std::process::Command;

use doca_hil_reports::*;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::lab::*;
use crate::outputs::hostile;

/// What a reader does, through the page's own controls, and what the browser then shows.
const ACTIONS: &str = "
const $ = (selector) => document.querySelector(selector);
const set = (selector, value) => { $(selector).value = value; $(selector).dispatchEvent(new Event('input', { bubbles: true })); };
const cases = () => [...document.querySelectorAll('.case')].filter((node) => node.checkVisibility()).map((node) => node.id);
";

/// Opens the page, and gives the value of a function body that runs in it.
fn in_browser(report: &Report, script: &str) -> Value {
    let dir = tempdir().unwrap();
    let page = dir.path().join("page.html");
    let driver = format!(
        "<script>{{ {ACTIONS} document.body.textContent = JSON.stringify((() => {{ {script} }})()); }}</script></body>"
    );
    fs::write(
        &page,
        output(report, "report.html").replace("</body>", &driver),
    )
    .unwrap();
    let browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        // Chromium refuses its sandbox to root, which is who CI runs as.
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
        ])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"])
        .arg(format!(
            "--user-data-dir={}",
            dir.path().join("profile").display()
        ))
        .arg(format!("file://{}", page.display()))
        .output()
        .expect("install Chromium, or name it in CHROMIUM");
    let dom = String::from_utf8_lossy(&browser.stdout);
    let answer = dom
        .split_once("<body>")
        .and_then(|(_, rest)| rest.split_once("</body>"));
    answer
        .and_then(|(answer, _)| serde_json::from_str(answer).ok())
        .unwrap_or_else(|| {
            panic!(
                "the script gave no answer: {}",
                String::from_utf8_lossy(&browser.stderr)
            )
        })
}

fn fleet(cards: usize) -> Report {
    let domains = ["pcc", "dpa", "diag", "adp_retx", "phy", "pci"].into_iter();
    let verbs = domains.flat_map(|domain| {
        ["cap", "lifecycle", "read", "cadence", "load"]
            .map(|verb| format!("reader::{domain}::{verb}"))
    });
    let ids: Vec<_> = verbs
        .flat_map(|verb| (0..7).map(move |n| format!("{verb}::case_{n}")))
        .chain([READ.into()])
        .collect();
    let ids: Vec<_> = ids.iter().map(String::as_str).collect();
    report((0..cards / 4).map(|host| {
        let run = lab(&format!("lab-{host}"), 4, &ids);
        if host == 1 {
            run.with(READ, Verdict::Fail, "the counter is frozen")
        } else {
            run
        }
    }))
}

#[test]
fn the_page_loads_nothing_and_grows_far_less_than_the_cards() {
    let [small, large] = [8, 48].map(|cards| output(&fleet(cards), "report.html"));
    assert!(
        large.len() < 2 * small.len(),
        "{} and {} bytes",
        small.len(),
        large.len()
    );
    assert!(
        !["src=", "<link", "url(", "@import"]
            .iter()
            .any(|fetch| small.contains(fetch))
    );
}

#[test]
#[ignore = "needs Chromium"]
fn browser_filter_and_search_narrow_the_cases() {
    let run = lab("lab-1", 2, &[VERSIONS, FLOWS, CAP, READ])
        .with(READ, Verdict::Fail, "the counter is frozen")
        .with(FLOWS, Verdict::Blocked, "no receiver");
    let seen = in_browser(
        &report([run]),
        "const seen = { all: cases().length };
         set('#search', 'FROZEN diag'); seen.search = [cases(), $('#shown').value];
         set('#search', 'no such thing'); seen.nothing = cases();
         $('#filter button').click(); seen.cleared = cases().length;
         set('#verdict', 'blocked'); seen.verdict = cases();
         set('#verdict', 'fail'); set('#place', '2'); seen.otherCard = cases();
         $('.matrix td.fail a').click(); seen.cell = [cases(), $('.result[data-verdict=fail] dd .copy').checkVisibility()];
         $('.tally .blocked').click(); seen.tally = cases();
         return seen;",
    );
    let expected = json!({
        "all": 4, "search": [[READ], "1 of 10 results"], "nothing": [], "cleared": 4,
        "verdict": [FLOWS], "otherCard": [], "cell": [[READ], true], "tally": [FLOWS],
    });
    assert_eq!(seen, expected);
}

#[test]
#[ignore = "needs Chromium"]
fn browser_finds_one_failure_among_32_cards() {
    let seen = in_browser(
        &fleet(32),
        "set('#search', 'rise lab-7'); const late = $('#shown').value;
         set('#search', 'frozen'); return [late, cases(), $('#shown').value, $('.odd').closest('th').textContent];",
    );
    assert_eq!(
        seen,
        json!([
            "8 of 13504 results",
            [READ],
            "1 of 13504 results",
            "0000:03:00 ≠lab-1 (host side)"
        ])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn browser_runs_nothing_that_a_device_wrote() {
    let seen = in_browser(
        &report([hostile()]),
        "return [document.title, document.scripts.length, $('#problems').textContent.includes('document.title')];",
    );
    assert_eq!(seen, json!(["DOCA telemetry: rejected", 2, true]));
}
