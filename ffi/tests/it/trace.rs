//! The call trace.

use std::ffi::CString;
use std::os::unix::process::ExitStatusExt;
use std::{fs, io, ptr, thread};

use doca_hil_ffi::{Doca, DocaError, Library, Out, TraceLog, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::TinyDoca;

const EXPORTER: &str = r#"
    #include <signal.h>
    int doca_telemetry_exporter_schema_init(const char *name, void **out) { *out = (void *)0x1234; return 0; }
    int doca_telemetry_exporter_schema_set_exporter_option(void) { return 6; }
    int doca_telemetry_exporter_netflow_init(unsigned short code) { return code; }
    int doca_telemetry_exporter_netflow_flush(void) { return raise(SIGKILL); }
"#;

fn traced() -> (TinyDoca, &'static Doca) {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.build_common("");
    tiny.build(Library::Exporter, EXPORTER);
    let doca = tiny.open().unwrap();
    (tiny, doca)
}

fn call_returning(doca: &Doca, code: u16) {
    // SAFETY: it takes a number.
    let _ = unsafe { doca.raw().doca_telemetry_exporter_netflow_init(code) };
}

#[test]
fn records_arguments_outputs_and_results() {
    let (tiny, doca) = traced();
    let (raw, mut schema, long) = (
        doca.raw(),
        Out::new(),
        CString::new("x".repeat(500)).unwrap(),
    );
    // SAFETY: the tiny library only writes the output.
    unsafe {
        let _ = raw.doca_telemetry_exporter_schema_init(c"8 bytes\n".as_ptr(), schema.as_mut_ptr());
        let _ = raw.doca_telemetry_exporter_schema_set_exporter_option(
            schema.get(),
            ptr::null(),
            c"on".as_ptr(),
        );
        let _ = raw.doca_telemetry_exporter_metrics_histogram_observe(ptr::null_mut(), 7, 0.5);
        let _ = raw.doca_telemetry_exporter_schema_set_exporter_option(
            schema.get(),
            long.as_ptr(),
            c"on".as_ptr(),
        );
    }
    let log = TraceLog::read(tiny.path("trace")).unwrap();
    let lines: Vec<_> = log
        .calls
        .iter()
        .map(|call| call.to_string().replace("doca_telemetry_exporter_", ""))
        .collect();
    assert_eq!(
        lines[..3],
        [
            r#"#1 schema_init(name="8 bytes\n", *schema_out=0x1234) -> DOCA_SUCCESS"#,
            r#"#2 schema_set_exporter_option(schema=0x1234, key=NULL, value="on") -> DOCA_ERROR_INVALID_VALUE"#,
            "#3 metrics_histogram_observe(source=NULL, histogram=7, value=0.5) -> not called: the symbol is missing",
        ]
    );
    assert!(lines[3].contains(r#"xx…", value="on")"#), "{}", lines[3]);
    assert_eq!((log.in_flight(), log.called.len()), (None, 2));
}

#[test]
fn keeps_the_start_and_end_of_a_long_run_and_every_code() {
    let (tiny, doca) = traced();
    let code_at = |sequence| match sequence {
        5_000 => 5,
        5_001 | 5_002 => 1_000,
        _ => 0,
    };
    (1..=10_000).for_each(|sequence| call_returning(doca, code_at(sequence)));

    let log = TraceLog::read(tiny.path("trace")).unwrap();
    assert_eq!(
        (log.calls[0].sequence, log.calls.last().unwrap().sequence),
        (1, 10_000)
    );
    assert_eq!(log.calls.len() as u64 + log.dropped, 10_000);
    assert!(
        log.calls
            .iter()
            .all(|call| call.argument("source_id") == Some(&Value::Unsigned(0)))
    );
    let codes: Vec<_> = log.returned.iter().map(|(_, code)| *code).collect();
    assert_eq!(
        codes,
        [DocaError::SUCCESS, DocaError::AGAIN, DocaError(1_000)]
    );
}

#[test]
fn threads_do_not_mix_their_calls() {
    let (_tiny, doca) = traced();
    thread::scope(|scope| {
        for code in 0..4 {
            scope.spawn(move || (0..300).for_each(|_| call_returning(doca, code)));
        }
    });
    let log = doca.trace_log();
    assert_eq!((log.calls.len(), log.dropped), (1_200, 0));
    for call in log.calls {
        let Some(&Value::Unsigned(code)) = call.argument("source_id") else {
            panic!("{call}")
        };
        assert!(
            call.to_string()
                .ends_with(&DocaError(code as u32).to_string()),
            "{call}"
        );
    }
}

#[test]
fn names_the_call_in_which_a_process_died() {
    let (tiny, doca) = traced();
    call_returning(doca, 0);
    assert_eq!(TraceLog::peek(tiny.path("trace")).unwrap(), None);

    let mut status = 0;
    // SAFETY: the child takes no lock and allocates nothing before it dies.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            let _ = doca.raw().doca_telemetry_exporter_netflow_flush();
            libc::_exit(0);
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert_eq!(
        std::process::ExitStatus::from_raw(status).signal(),
        Some(libc::SIGKILL)
    );
    let log = TraceLog::read(tiny.path("trace")).unwrap();
    assert_eq!(
        log.in_flight().unwrap().to_string(),
        "#2 doca_telemetry_exporter_netflow_flush() did not return"
    );
    assert_eq!(TraceLog::peek(tiny.path("trace")).unwrap(), Some(2));
}

#[test]
fn a_torn_or_scribbled_trace_is_read_without_a_panic() {
    let (tiny, doca) = traced();
    (0..20).for_each(|code| call_returning(doca, code));
    let (whole, path) = (fs::read(tiny.path("trace")).unwrap(), tiny.path("spoiled"));
    let in_use = whole.iter().rposition(|&byte| byte != 0).unwrap() / 8;
    let word = prop_oneof![0..400u64, any::<u64>(), Just(u64::MAX)];
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    proptest!(config, |(scribbles in prop::collection::vec((1..in_use, word), 0..600), length in 0..in_use * 24)| {
        let mut bytes = whole.clone();
        for (index, word) in scribbles {
            bytes[index * 8..][..8].copy_from_slice(&word.to_ne_bytes());
        }
        fs::write(&path, &bytes[..length]).unwrap();
        let log = TraceLog::read(&path).unwrap();
        prop_assert!(log.calls.iter().all(|call| call.to_string().lines().count() == 1));
        prop_assert_eq!(TraceLog::peek(&path).unwrap(), log.in_flight().map(|call| call.sequence));
    });

    fs::write(&path, "some other file").unwrap();
    assert_eq!(
        TraceLog::read(&path).unwrap_err().kind(),
        io::ErrorKind::InvalidData
    );
}
