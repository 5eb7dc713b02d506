//! What the commands print for a reader who has little time.

use crate::support::Bench;

#[test]
fn a_quiet_run_prints_only_its_summary_and_the_page() {
    let bench = Bench::new();
    let [quiet, loud] = [("quiet", "--quiet"), ("loud", "")].map(|(out, flag)| {
        bench
            .run(out, &format!("--sim {flag} phy::lifecycle"))
            .exits(0)
    });
    let cases = loud.cases("").len();
    assert!(
        quiet.text.lines().count() + cases <= loud.text.lines().count(),
        "{}",
        quiet.text
    );
    quiet.says("Page: quiet/report.html");
}

#[test]
fn a_dry_run_estimates_the_duration() {
    let bench = Bench::new();
    let soak = "run --sim --dry-run --profile qualification --soak 600 file_write::a_long_run";
    bench
        .doca_hil(soak)
        .exits(0)
        .says("Estimated duration: about 10 minutes");
    bench
        .doca_hil(&format!("{soak} --repeat 3"))
        .exits(0)
        .says("about 30 minutes");
    bench.run("earlier", "--sim phy::cap").exits(0);
    bench
        .doca_hil("run --sim --dry-run --like earlier phy::cap")
        .exits(0)
        .says("by the times of run ");
}

#[test]
fn an_error_code_is_explained() {
    let bench = Bench::new();
    bench
        .doca_hil("explain DOCA_ERROR_BAD_STATE")
        .exits(0)
        .says("DOCA_ERROR_BAD_STATE")
        .says("before the start");
    bench.doca_hil("explain DOCA_ERROR_NO_SUCH_THING").exits(2);
}

#[test]
fn a_page_names_its_baseline_and_links_the_evidence() {
    let (bench, cases) = (
        Bench::new(),
        "--sim speed_is_the_ports phy::cadence@03:00.0",
    );
    bench
        .run("old", &format!("{cases} --sim-release 3.4"))
        .exits(0);
    bench.doca_hil("golden accept old --force").exits(0);
    let new = bench
        .run(
            "new",
            &format!("{cases} --baseline golden --fault phy-wrong-speed --sim-drift 300"),
        )
        .exits(1);
    let page = new.file("report.html");
    let top = page.split("id=\"cause-1\"").next().unwrap();
    assert!(
        top.contains("simulated DOCA 3.4") && page.contains("class=\"baseline"),
        "{page}"
    );
    let link = page
        .split("href=\"")
        .filter_map(|it| it.split('"').next())
        .find(|it| it.ends_with("trace.txt"));
    assert!(
        new.out
            .join(link.unwrap().replace("%3A", ":").replace("%40", "@"))
            .is_file()
    );

    let compared = bench.doca_hil("compare old new").exits(1).text;
    let place = |words| compared.find(words).expect(&compared);
    assert!(place("Cause 1") < place("timing moved"));
}
