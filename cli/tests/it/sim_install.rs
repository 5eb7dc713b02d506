//! `doca-hil sim`, and the installed simulator as a C program sees it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rstest::rstest;

use crate::support::{Bench, Ran};

const PREFIX: &str = "my doca's #1";

/// An install, and a C program built against it with nothing but pkg-config's flags.
struct Installed(Bench);

impl Installed {
    fn new(options: &str) -> Self {
        Self::with_program(options, include_str!("sim_install.c"))
    }

    fn with_program(options: &str, source: &str) -> Self {
        let bench = Bench::new();
        bench
            .doca_hil(&format!("sim install \"{PREFIX}\" {options}"))
            .exits(0);
        let mut pkg_config = bench.program("pkg-config");
        pkg_config.env("PKG_CONFIG_PATH", bench.path(PREFIX).join("lib/pkgconfig"));
        pkg_config.args([
            "--cflags",
            "--libs",
            "doca-telemetry",
            "doca-telemetry-exporter",
            "doca-argp",
        ]);
        let flags = bench
            .finished(pkg_config.output().unwrap(), "")
            .exits(0)
            .text;
        bench.write("program.c", source);
        let mut cc = bench.program("cc");
        cc.args(["-Wall", "-Werror", "-o", "program", "program.c"])
            .args(shlex::split(&flags).unwrap());
        bench.finished(cc.output().unwrap(), "").exits(0);
        Self(bench)
    }

    fn command(&self, arguments: &str, variables: &[(&str, &str)]) -> Command {
        let mut command = self.0.program(self.0.path("program"));
        command
            .args(arguments.split_whitespace())
            .env_remove("LD_LIBRARY_PATH")
            .envs(variables.iter().copied());
        command
    }

    fn run(&self, arguments: &str, variables: &[(&str, &str)]) -> Ran {
        self.0
            .finished(self.command(arguments, variables).output().unwrap(), "")
    }
}

#[rstest]
#[case("--release 3.3", "headers 3.3.0109, library 3.3.0109, 2 devices")]
#[case("--release 3.0", "headers 3.0.0058, library 3.0.0058, 2 devices")]
#[case(
    "--release 3.4 --card bluefield3 --card partial",
    "headers 3.4.0012, library 3.4.0012, 3 devices"
)]
#[case("", "headers 3.6.0000, library 3.6.0000, 2 devices")]
fn a_c_program_reads_every_domain(#[case] options: &str, #[case] found: &str) {
    Installed::new(options)
        .run("tour", &[])
        .exits(0)
        .says(found)
        .says("diag on 0000:03:00.0: started")
        .says("doca_telemetry_diag_destroy: DOCA_ERROR_BAD_STATE: the context is not stopped");
}

fn sample() -> Installed {
    Installed::with_program("--release 3.4", include_str!("sim_install_sample.c"))
}

#[test]
fn the_argument_parser_gives_each_value_to_its_callback_or_says_what_is_wrong() {
    let sample = sample();
    for (arguments, code, words) in [
        ("-p 03:00.0", 0, "address 03:00.0, sum 0, module 0"),
        (
            "-n 0x10 --pci-addr a --number -3 -mi",
            0,
            "address a, sum 13, module 1",
        ),
        ("--help", 0, "-p, --pci-addr <address>"),
        ("-v", 0, "DOCA Version: 3.4.0012"),
        ("", 1, "-p, --pci-addr is missing"),
        ("-p", 1, "-p needs a value"),
        ("-p a -p b", 1, "may be given only once"),
        ("-p a -m", 1, "gave DOCA_ERROR_NOT_SUPPORTED"),
        ("-p a -n 1x", 1, "not `1x`"),
        ("-p a -n 4294967296", 1, "a number of 32 bits"),
        ("-p a -l 5", 1, "no such log level"),
        ("-p 0000:0000:03:00.0", 1, "gave DOCA_ERROR_TOO_BIG"),
    ] {
        sample.run(arguments, &[]).exits(code).says(words);
    }
}

#[test]
fn a_programs_messages_reach_its_backends_at_the_chosen_level() {
    let sample = sample();
    let usual = sample
        .run("-p a", &[])
        .says("[INF][SAMPLE::MAIN] address a");
    assert_eq!(usual.text.lines().count(), 1, "{}", usual.text);
    sample
        .run("-p a --log-level 60", &[])
        .says("[DBG][SAMPLE::MAIN] a memory map gives DOCA_ERROR_NOT_SUPPORTED");
    assert_eq!(sample.run("-p a -l 40", &[]).exits(0).text, "");
}

#[test]
fn the_module_is_where_the_headers_of_3_4_say() {
    let readings = "45 C up to 75, 3300 mV, 6.8 mA, rx -2.2 from -11.0, tx -0.2";
    sample()
        .run("-p a --module", &[])
        .exits(0)
        .says("doca-hil SIM-OPTIC, optical 1, 850 nm, active 1")
        .says(&format!("module: {readings}"))
        .says(&format!("monitoring: {readings}"));
}

#[test]
fn the_environment_configures_an_installed_library() {
    let installed = Installed::new("--release 3.4");
    for (variable, value, words) in [
        (
            "DOCA_SIM_RELEASE",
            "3.6",
            "headers 3.4.0012, library 3.6.0000",
        ),
        (
            "DOCA_SIM_CARDS",
            "unsupported",
            "create: DOCA_ERROR_NOT_SUPPORTED",
        ),
        (
            "DOCA_SIM_CONDITIONS",
            "no-privilege",
            "create: DOCA_ERROR_OPERATING_SYSTEM",
        ),
        (
            "DOCA_SIM_CONDITIONS",
            "no-fwctl",
            "create: DOCA_ERROR_NOT_FOUND",
        ),
        (
            "DOCA_SIM_CONDITIONS",
            "foreign-diag-owner",
            "create: DOCA_ERROR_IN_USE",
        ),
    ] {
        installed
            .run("own", &[(variable, value)])
            .exits(0)
            .says(words);
    }
    for (fault, code, words) in [
        (
            "diag-bytes-in-words",
            1,
            "broken: after - before == witness",
        ),
        (
            "phy-histogram-in-other-layout",
            1,
            "broken: histogram->bin_range",
        ),
        (
            "diag-bytes-in-wrds",
            2,
            "the nearest is `diag-bytes-in-words`",
        ),
    ] {
        installed
            .run("tour", &[("DOCA_SIM_FAULTS", fault)])
            .exits(code)
            .says(words);
    }
}

#[test]
fn processes_share_a_card_and_ownership_dies_with_its_process() {
    let installed = Installed::new("");
    let shared = [("DOCA_SIM_STATE", "state")];
    let mut owner = installed.command("own", &shared);
    let mut owner = owner
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let first = BufReader::new(owner.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "create: DOCA_SUCCESS");

    installed
        .run("own", &shared)
        .says("create: DOCA_ERROR_IN_USE");
    installed.run("own", &[]).says("create: DOCA_SUCCESS");
    owner.kill().unwrap();
    owner.wait().unwrap();
    installed.run("own", &shared).says("create: DOCA_SUCCESS");
}

#[test]
fn a_vanishing_card_fails_a_call_and_then_leaves_the_list() {
    let installed = Installed::new("--card bluefield3,partial");
    let lab = [
        ("DOCA_SIM_STATE", "state"),
        ("DOCA_SIM_CONDITIONS", "card-vanishes"),
    ];
    for _ in 1..12 {
        installed
            .run("own", &lab)
            .says("3 devices")
            .says("create: DOCA_SUCCESS");
    }
    installed.run("own", &lab).says("create: DOCA_ERROR_DRIVER");
    installed
        .run("own", &lab)
        .says("1 devices")
        .says("create: DOCA_SUCCESS");
}

#[test]
fn every_library_name_is_one_file_and_a_second_install_replaces_the_first() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    bench.doca_hil("sim install doca --release 3.4").exits(0);
    let real = |name: &str| bench.path("doca/lib").join(name).canonicalize().unwrap();
    for name in [
        "libdoca_telemetry.so.2",
        "libdoca_telemetry_exporter.so.2",
        "libdoca_common.so",
    ] {
        assert_eq!(real(name), real("libdoca_common.so.2"));
    }
    let caps = bench
        .program(bench.path("doca/tools/doca_caps"))
        .arg("--version")
        .output();
    bench.finished(caps.unwrap(), "").exits(0).says("3.4.0012");
}

#[rstest]
#[case("real", "is not the simulator's")]
#[case("real/include/doca_dev.h", "cannot write")]
#[case("new --release 3.5", "no release `3.5`")]
#[case("new --card bluefield", "the nearest is `bluefield3`")]
#[case("new,2", "choose a UTF-8 path without")]
fn a_refused_install_writes_nothing(#[case] arguments: &str, #[case] words: &str) {
    let bench = Bench::new();
    let header = bench.write("real/include/doca_dev.h", "theirs");
    bench
        .doca_hil(&format!("sim install {arguments}"))
        .exits(2)
        .says(words);
    assert_eq!(fs::read(header).unwrap(), b"theirs");
    for folder in ["", "real", "real/include"] {
        assert_eq!(fs::read_dir(bench.path(folder)).unwrap().count(), 1);
    }
}

#[test]
fn the_list_names_everything_or_one_topic() {
    let bench = Bench::new();
    let all = bench
        .doca_hil("sim list")
        .exits(0)
        .says("quiet-card")
        .says("partial")
        .text;
    assert!(doca_hil_sim::faults().all(|fault| all.contains(fault.name)));
    assert!(doca_hil_sim::quirks().all(|quirk| all.contains(quirk.name)));
    assert_eq!(
        bench
            .doca_hil("sim list releases")
            .exits(0)
            .text
            .lines()
            .count(),
        6
    );
}
