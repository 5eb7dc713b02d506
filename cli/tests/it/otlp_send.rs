//! `doca-hil otlp send`: what it prints and how it exits. The probe's own tests cover the protocol.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

const LOGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/otlp/logs.json");
const PATIENCE: Duration = Duration::from_secs(60);

/// The command, sending over HTTP to a socket that the test answers by hand.
struct Sending {
    child: Child,
    listener: TcpListener,
}

impl Sending {
    fn start(args: &[&str], stdin: &str) -> Self {
        let flags = ["--endpoint", "{url}", "--transport", "http"];
        Self::with_variables(&[&flags, args].concat(), &[], stdin)
    }

    /// `{url}` stands for the socket's URL, in arguments and in values.
    fn with_variables(args: &[&str], variables: &[(&str, &str)], stdin: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let fill = |text: &str| text.replace("{url}", &url);
        let variables = variables.iter();
        let mut child = Command::new(env!("CARGO_BIN_EXE_doca-hil"))
            .args(["otlp", "send"])
            .args(args.iter().map(|arg| fill(arg)))
            .env_clear()
            .envs(variables.map(|(name, it)| (format!("OTEL_EXPORTER_OTLP_{name}"), fill(it))))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(stdin.as_bytes())
            .unwrap();
        Self { child, listener }
    }

    /// Reads one whole request, and returns its head.
    fn request(&self) -> (String, TcpStream) {
        let (listener, (accepted, arrival)) = (self.listener.try_clone().unwrap(), mpsc::channel());
        std::thread::spawn(move || accepted.send(listener.accept().unwrap().0));
        let stream = arrival.recv_timeout(PATIENCE).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: "));
        reader
            .read_exact(&mut vec![0; length.unwrap().parse().unwrap()])
            .unwrap();
        (head.join("\n"), reader.into_inner())
    }

    fn answer(&self, status_and_headers: &str, body: &str) -> String {
        let (head, mut stream) = self.request();
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status_and_headers}\r\ncontent-length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        head
    }

    fn outcome(self) -> (Option<i32>, Value) {
        let output = self.child.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        (
            output.status.code(),
            serde_json::from_slice(&output.stdout).unwrap(),
        )
    }
}

#[test]
fn an_accepted_export_exits_0() {
    let sending = Sending::start(
        &["--gzip", "--header", "authorization=Basic YQ==", LOGS],
        "",
    );
    let head = sending.answer("200 OK\r\ncontent-type: application/x-protobuf", "");
    for line in [
        "POST /v1/logs HTTP/1.1",
        "content-encoding: gzip",
        "authorization: Basic YQ==",
    ] {
        assert!(head.contains(line), "{head}");
    }
    let expected = json!({
        "result": "accepted", "rejected": 0, "retryable": false, "http_status": 200, "message": "",
        "signal": "logs", "transport": "http", "service_name": "lab-check", "items": 2,
        "remote_addr": sending.listener.local_addr().unwrap(), "tls_verified": false,
    });
    assert_eq!(sending.outcome(), (Some(0), expected));
}

#[rstest]
#[case::partial("200 OK", "\x0a\x07\x08\x01\x12\x03old", json!({"result": "partial_success", "rejected": 1, "retryable": false, "message": "old"}))]
#[case::throttled("429 Too Many Requests\r\nretry-after: 7", "\x12\x04busy", json!({"result": "rejected", "retryable": true, "retry_after_secs": 7, "http_status": 429, "message": "busy"}))]
#[case::no_content("204 No Content", "", json!({"result": "rejected", "retryable": false, "http_status": 204}))]
#[case::not_http("banana", "", json!({"result": "rejected", "retryable": false, "failure": "bad_response"}))]
fn anything_less_exits_1(#[case] status: &str, #[case] body: &str, #[case] expected: Value) {
    let sending = Sending::start(&["-"], &std::fs::read_to_string(LOGS).unwrap());
    sending.answer(status, body);
    let (code, outcome) = sending.outcome();
    assert_eq!(code, Some(1));
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&outcome[key], value, "{key} in {outcome}");
    }
}

#[rstest]
#[case("--export-timeout", "export_deadline")]
#[case("--idle-timeout", "idle_deadline")]
fn a_deadline_still_prints_json(#[case] flag: &str, #[case] failure: &str) {
    let (code, outcome) = Sending::start(&[flag, "1", LOGS], "").outcome();
    assert_eq!((code, &outcome["failure"]), (Some(1), &json!(failure)));
    assert_eq!(outcome["retryable"], true);
}

#[rstest]
fn a_signal_cancels_the_export(#[values(Signal::INT, Signal::TERM)] signal: Signal) {
    let sending = Sending::start(&[LOGS], "");
    let _unanswered = sending.request();
    kill_process(Pid::from_child(&sending.child), signal).unwrap();
    let (code, outcome) = sending.outcome();
    assert_eq!((code, &outcome["failure"]), (Some(1), &json!("cancelled")));
}

#[rstest]
#[case(&["-"], r#"{"service_name": "s", "logs": [{"body": ""}]}"#, "standard input: logs[0].body: has 0 bytes; the limit is 1 to 4096")]
#[case(&["no-such-export.json"], "", "cannot open no-such-export.json")]
#[case(&["--connect-timeout", "61", LOGS], "", "the limit is 1 to 60 seconds")]
#[case(&["--server-name", "collector.test", LOGS], "", "use https://")]
#[case(&["--client-cert", "probe.pem", LOGS], "", "--client-key")]
fn wrong_input_exits_2_and_sends_nothing(
    #[case] args: &[&str],
    #[case] stdin: &str,
    #[case] problem: &str,
) {
    let Sending { child, listener } = Sending::start(args, stdin);
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains(problem), "{stderr}");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[rstest]
#[case::base(&[], &[("ENDPOINT", "{url}/otlp")], &["POST /otlp/v1/logs "])]
#[case::own_url(&[], &[("ENDPOINT", "{url}/a"), ("LOGS_ENDPOINT", "{url}/b?c")], &["POST /b?c "])]
#[case::other_signal(&[], &[("ENDPOINT", "{url}"), ("TRACES_ENDPOINT", "{url}/b")], &["POST /v1/logs "])]
#[case::empty_is_unset(&[], &[("ENDPOINT", "{url}"), ("LOGS_ENDPOINT", "")], &["POST /v1/logs "])]
#[case::flag_wins(&["--endpoint", "{url}/a"], &[("LOGS_ENDPOINT", "{url}/b")], &["POST /a/v1/logs "])]
#[case::own_url_as_a_flag(&["--signal-endpoint", "{url}/v1/traces"], &[], &["POST /v1/traces "])]
#[case::cleartext(&["--endpoint", "{url}"], &[("CERTIFICATE", "absent.pem")], &["POST /v1/logs "])]
#[case::token(
    &["--endpoint", "{url}", "--header", "Team=b"],
    &[("HEADERS", "authorization=Basic%20YQ==, team=a,"), ("COMPRESSION", "gzip")],
    &["authorization: Basic YQ==", "team: b", "content-encoding: gzip"]
)]
fn variables_stand_in_for_flags(
    #[case] args: &[&str],
    #[case] variables: &[(&str, &str)],
    #[case] lines: &[&str],
) {
    let variables = [variables, &[("PROTOCOL", "http/protobuf")]].concat();
    let sending = Sending::with_variables(&[args, &[LOGS]].concat(), &variables, "");
    let head = sending.answer("200 OK", "");
    assert!(lines.iter().all(|line| head.contains(line)), "{head}");
    assert!(!head.contains("team: a"), "{head}");
    assert_eq!(sending.outcome().0, Some(0));
}

#[rstest]
#[case(
    "HEADERS",
    "Bearer secret",
    "OTEL_EXPORTER_OTLP_HEADERS must be NAME=VALUE"
)]
#[case(
    "LOGS_PROTOCOL",
    "http/json",
    "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL must be grpc or"
)]
#[case("TIMEOUT", "10s", "milliseconds")]
#[case("ENDPOINT", "", "give --endpoint")]
fn a_wrong_variable_is_named_and_not_quoted(
    #[case] name: &str,
    #[case] value: &str,
    #[case] problem: &str,
) {
    let sending = Sending::with_variables(&[LOGS], &[("ENDPOINT", "{url}"), (name, value)], "");
    let output = sending.child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        stderr.contains(problem) && !stderr.contains("secret"),
        "{stderr}"
    );
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_flood_of_tiny_objects_is_refused_while_it_is_read() {
    let flood = format!("{{\"logs\":[{}{{}}]}}", "{\"a\":1},".repeat(2_000_000));
    let output = Sending::start(&["-"], &flood).child.wait_with_output();
    let stderr = String::from_utf8(output.unwrap().stderr).unwrap();
    assert!(
        stderr.contains("limit of 100000 keys and values"),
        "{stderr}"
    );
}
