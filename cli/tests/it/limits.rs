//! Input past a limit is refused, and what a library writes is bounded. Each command runs under a cap on memory and time.

use std::fs::{self, File};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use rstest::rstest;
use rustix::fs::{CWD, Mode, mkfifoat};

use crate::install::{assert_mentions, installed, only_case, script};
use crate::support::{BINARY, Bench, Ran};

const MIB: usize = 1 << 20;
const SNAPSHOT: &str = "doca-hil snapshot, format 1\n[platform]\ndoca = 3.6\ncard = a\n";

/// The caps are far above what a refusal takes, and far below what reading these inputs would.
fn capped_command(bench: &Bench, arguments: &str) -> Command {
    let mut command = bench.program("prlimit");
    command
        .args([
            "--data=1073741824",
            "--cpu=60",
            "timeout",
            "-s",
            "KILL",
            "300",
        ])
        .arg(BINARY)
        .args(shlex::split(arguments).unwrap());
    command
}

fn capped(bench: &Bench, arguments: &str) -> Ran {
    bench.finished(capped_command(bench, arguments).output().unwrap(), "out")
}

#[track_caller]
fn assert_refused(bench: &Bench, arguments: &str, words: &str) {
    let ran = capped(bench, arguments).exits(2).says(words);
    assert!(ran.text.len() < 8 << 10, "{} bytes", ran.text.len());
    assert!(!ran.out.exists());
}

#[derive(Clone, Copy, Debug)]
enum Input {
    Endless,
    Huge,
    IdlePipe,
}

impl Input {
    fn put_at(self, path: &Path) {
        let _ = fs::remove_file(path);
        match self {
            Self::Endless => symlink("/dev/zero", path).unwrap(),
            Self::Huge => File::create(path).unwrap().set_len(64 << 30).unwrap(),
            Self::IdlePipe => mkfifoat(CWD, path, Mode::RWXU).unwrap(),
        }
    }
}

fn with_run() -> Bench {
    let bench = Bench::new();
    bench.run("run", "--sim reader::phy::cap@03:00.0").exits(0);
    bench
}

/// `otlp send`, to a listener of ours that nothing must reach.
fn assert_send_refused(bench: &Bench, scheme: &str, arguments: &str, words: &str) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("{scheme}://{}", listener.local_addr().unwrap());
    let send = format!("otlp send --endpoint {endpoint} --transport http {arguments}");
    assert_refused(bench, &send, words);
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[rstest]
fn a_file_that_never_ends_or_never_comes_is_refused(
    #[values(Input::Endless, Input::Huge, Input::IdlePipe)] input: Input,
) {
    let bench = Bench::new();
    input.put_at(&bench.path("input"));
    bench.write("rig.toml", "layouts = \"input\"");
    let run = |flags| format!("run --sim install {flags} --out out");
    let of_stream = |limit| match input {
        Input::IdlePipe => "a pipe that nothing writes to",
        _ => limit,
    };
    let of_file = |limit| match input {
        Input::Huge => limit,
        _ => "not a regular file",
    };
    assert_refused(&bench, &run("--rig input"), of_stream("at most 1 MiB"));
    assert_refused(&bench, &run("--rig rig.toml"), "at most 16 MiB");
    assert_refused(&bench, &run("--waivers input"), of_file("limit of 4 MiB"));
    assert_refused(&bench, &run("--baseline input"), of_file("limit of 64 MiB"));
    assert_refused(
        &bench,
        "report --plan input --out out",
        of_file("limit of 128 MiB"),
    );
    assert_send_refused(&bench, "http", "input", of_stream("limit of 16 MiB"));
    let logs = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/otlp/logs.json");
    fs::copy(logs, bench.path("logs.json")).unwrap();
    assert_send_refused(
        &bench,
        "https",
        "--ca-cert input logs.json",
        of_stream("limit of 1 MiB"),
    );

    fs::create_dir_all(bench.path("doca/lib")).unwrap();
    for library in ["common", "telemetry", "telemetry_exporter"] {
        input.put_at(&bench.path(&format!("doca/lib/libdoca_{library}.so.2")));
    }
    assert_refused(
        &bench,
        "run --doca-prefix doca --out out",
        of_file("larger than 2 GiB"),
    );
}

#[rstest]
fn a_record_that_never_ends_or_never_comes_is_refused(
    #[values(Input::Endless, Input::Huge, Input::IdlePipe)] input: Input,
    #[values("plan.json", "journal.jsonl")] file: &str,
) {
    let bench = with_run();
    input.put_at(&bench.path("run").join(file));
    for command in ["report run --out out", "compare run run"] {
        assert_refused(&bench, command, file);
    }
}

#[rstest]
fn a_run_whose_settings_never_end_or_never_come_is_not_resumed(
    #[values(Input::Endless, Input::Huge, Input::IdlePipe)] input: Input,
) {
    let bench = with_run();
    input.put_at(&bench.path("run/runner/setup.json"));
    let cause = match input {
        Input::Huge => "longer than 16 MiB",
        _ => "not a regular file",
    };
    assert_refused(&bench, "run --resume --out run", cause);
}

#[test]
fn a_rig_may_come_through_a_pipe_whose_writer_is_silent_at_first() {
    let bench = Bench::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut list = capped_command(&bench, "list --sim --rig /dev/stdin");
    let list = list
        .stdin(reader)
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let list = list.spawn().unwrap();
    // Longer than a pipe without a writer is waited for.
    std::thread::sleep(std::time::Duration::from_secs(3));
    let rig = "[[exclude]]\ncase = \"reader::diag\"\nreason = \"it came late\"";
    writer.write_all(rig.as_bytes()).unwrap();
    drop(writer);
    let ran = bench.finished(list.wait_with_output().unwrap(), "");
    ran.exits(0).says("it came late");
}

#[rstest]
#[case::arrays(format!("a = {}", "[".repeat(500_000)))]
#[case::tables(format!("a = {}", "{a=".repeat(200_000)))]
#[case::keys(format!("{}a = 1", "a.".repeat(400_000)))]
#[case::one_long_key(format!("format = 1\n{} = 1", "a".repeat(900_000)))]
#[case::one_long_value(format!("format = 1\n[[exclude]]\nreason = 'x'\ncase = '{}'", "a".repeat(900_000)))]
fn toml_that_is_deep_or_one_huge_line_gets_a_short_refusal(#[case] text: String) {
    let bench = Bench::new();
    bench.write("input.toml", text);
    for flag in ["--rig", "--waivers"] {
        let run = format!("run --sim install {flag} input.toml --out out");
        assert_refused(&bench, &run, "input.toml");
    }
}

#[test]
fn deep_json_is_refused() {
    let bench = Bench::new();
    let deep = "[".repeat(8 * MIB);
    bench.write(
        "input",
        format!(r#"{{"format": 1, "cases": [{{"a": {deep}"#),
    );
    bench.write("rig.toml", "layouts = \"input\"");
    assert_refused(&bench, "report --plan input --out out", "not a whole plan");
    assert_refused(
        &bench,
        "run --sim --rig rig.toml --out out",
        "layout capture",
    );
    assert_send_refused(&bench, "http", "input", "recursion limit");
}

#[rstest]
#[case::platforms("[platform]\n".repeat(5000))]
#[case::lines("pass a\n".repeat(2_000_000))]
#[case::a_line_for_many_ports(format!("pass {} @{}1\n", "a".repeat(32 * MIB), "1,".repeat(63)))]
#[case::a_fact_for_many_ports(format!("pass a @{}1\nsaw a = {}\n", "1,".repeat(63), "a".repeat(32 * MIB)))]
fn a_baseline_that_would_swell_in_memory_is_refused(#[case] body: String) {
    let bench = Bench::new();
    bench.write("baseline.txt", format!("{SNAPSHOT}{body}[end]\n"));
    let run = "run --sim install --baseline baseline.txt --out out";
    assert_refused(&bench, run, "a baseline may have 4096 platforms");
}

#[test]
fn one_huge_line_of_a_journal_costs_only_itself() {
    let bench = with_run();
    let path = bench.path("run/journal.jsonl");
    let records = fs::read(&path).unwrap();
    File::create(&path).unwrap().set_len(1000 << 20).unwrap();
    let mut journal = File::options().append(true).open(path).unwrap();
    journal.write_all(&[b"\n", &records[..]].concat()).unwrap();
    let ran = capped(&bench, "report run --out out").exits(3);
    let ran = ran.says("line 1: this record is corrupt");
    assert!(!ran.with_verdict("pass").is_empty() && ran.with_verdict("not-run").is_empty());
}

#[rstest]
#[case::deep(100, "a", "nest more than 64 deep")]
#[case::doubling(40, "a, b", "more than 250000 members")]
fn headers_whose_structs_would_swell_in_memory_are_refused(
    #[case] levels: usize,
    #[case] members: &str,
    #[case] words: &str,
) {
    let bench = installed("");
    let header = bench.path("doca/include/doca_version.h");
    let mut text = fs::read_to_string(&header).unwrap();
    text += "#ifndef SWOLLEN\n#define SWOLLEN\nstruct doca_0 { char a; };\n";
    for inner in 0..levels {
        text += &format!(
            "struct doca_{} {{ struct doca_{inner} {members}; }};\n",
            inner + 1
        );
    }
    fs::write(header, text + "#endif\n").unwrap();
    assert_refused(&bench, "layouts out --doca-prefix doca", words);
}

#[test]
fn a_tool_that_floods_its_output_is_unreadable() {
    let bench = installed("");
    script(&bench, "doca/tools/doca_caps", "exec yes");
    let ran = capped(
        &bench,
        "run version_sources_agree --doca-prefix doca --out out",
    );
    let [case] = ran.cases("version_sources_agree").try_into().unwrap();
    assert_mentions(&case, "unreadable (its text is longer than 16 MiB)");
}

/// Floods each log, waits until its room on the disk is given back, and crashes.
const CHATTY_LIBRARY: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void flood(FILE *log) {
    static char line[1 << 20];
    struct stat file;
    memset(line, 'x', sizeof line - 1);
    line[sizeof line - 1] = '\n';
    fputs("first words\n", log);
    for (int count = 0; count < 64; count++) fwrite(line, 1, sizeof line, log);
    fflush(log);
    while (fstat(fileno(log), &file) == 0 && file.st_blocks * 512 > 17 << 20) usleep(1000);
    fputs("last words\n", log);
    fflush(log);
}

static FILE *library_log;

int doca_log_backend_create_with_file_sdk(FILE *file, void **backend) {
    library_log = file;
    return 1;
}

int doca_telemetry_phy_cap_is_supported(const void *device) {
    flood(library_log);
    flood(stdout);
    abort();
}
"#;

#[test]
fn the_logs_of_a_chatty_library_are_bounded_while_it_runs_and_outlive_its_crash() {
    let bench = installed("");
    // In the simulator's place, with the simulator behind it for every other function.
    let simulator = fs::canonicalize(bench.path("doca/lib/libdoca_common.so.2")).unwrap();
    let simulator_copy = bench.path("simulator.so");
    fs::copy(simulator, &simulator_copy).unwrap();
    let mut compiler = bench.program("cc");
    compiler
        .args(["-shared", "-fPIC", "-o", "chatty.so", "-Wl,--no-as-needed"])
        .args([bench.write("chatty.c", CHATTY_LIBRARY), simulator_copy]);
    bench.finished(compiler.output().unwrap(), "").exits(0);
    for library in ["common", "telemetry", "telemetry_exporter"] {
        let path = bench.path(&format!("doca/lib/libdoca_{library}.so.2"));
        fs::remove_file(&path).unwrap();
        symlink(bench.path("chatty.so"), path).unwrap();
    }

    let case = "reader::phy::read::counters_are_plausible";
    let run = format!("run {case}@03:00.0 --doca-prefix doca --out out");
    let ran = capped(&bench, &run).exits(1).says("crashed");
    let case = only_case(&ran, case, "fail");
    for log in ["library.log", "output.log"] {
        let mut files = case["evidence"]["files"].as_array().unwrap().iter();
        let name = files.find_map(|file| file.as_str().filter(|name| name.ends_with(log)));
        let text = ran.file(name.unwrap());
        assert!(text.starts_with("first words\n") && text.ends_with("last words\n"));
        assert!(text.contains(&format!("\n[{} bytes dropped]\n", 63 * MIB + 23)));
        assert!(text.len() < 2 * MIB && !text.contains('\0'));
    }
}
