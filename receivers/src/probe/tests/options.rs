//! Endpoints, headers and the ranges of the deadlines. Nothing here connects.

use std::time::Duration;

use rstest::rstest;

use crate::probe::Transport::{Grpc, Http};
use crate::probe::endpoint::Endpoint;
use crate::probe::{Client, Options, Signal, Transport};

#[rstest]
#[case("http://127.0.0.1:4318", "/v1/logs")]
#[case("http://127.0.0.1:4318/", "/v1/logs")]
#[case("http://127.0.0.1:4318/otlp/", "/otlp/v1/logs")]
#[case("http://127.0.0.1:4318/v1/logs", "/v1/logs")]
#[case(
    "http://127.0.0.1:4318/otlp/v1/traces?tenant=a",
    "/otlp/v1/logs?tenant=a"
)]
fn a_base_url_gets_the_path_of_the_signal(#[case] url: &str, #[case] target: &str) {
    assert_eq!(
        Endpoint::parse(url, Http).unwrap().target(Signal::Logs),
        target
    );
}

#[test]
fn ipv6_keeps_its_brackets_only_in_the_authority() {
    let endpoint = Endpoint::parse("https://[::1]", Grpc).unwrap();
    assert_eq!((endpoint.host.as_str(), endpoint.port), ("::1", 443));
    assert_eq!(endpoint.authority, "[::1]");
}

#[rstest]
#[case("localhost:4317", Grpc, "write https://HOST:PORT")]
#[case("127.0.0.1:4317", Grpc, "write https://HOST:PORT")]
#[case("grpc://127.0.0.1:4317", Grpc, "unknown scheme")]
#[case("http://127.0.0.1:70000", Http, "invalid port")]
#[case("http://127.0.0.1:0", Http, "1 to 65535")]
#[case("http://user:secret@127.0.0.1", Http, "authorization header")]
#[case("http://127.0.0.1:4317/v1/logs", Grpc, "gRPC does not use")]
fn a_wrong_endpoint_is_explained(
    #[case] url: &str,
    #[case] transport: Transport,
    #[case] problem: &str,
) {
    let error = Client::new(&Options::new(url, transport)).err().unwrap();
    assert_eq!(error.field, "endpoint");
    assert!(error.problem.contains(problem), "{error}");
}

#[rstest]
#[case("connect timeout", 60, |options: &mut Options, limit| options.connect_timeout = limit)]
#[case("export timeout", 300, |options: &mut Options, limit| options.export_timeout = limit)]
#[case("idle timeout", 3600, |options: &mut Options, limit| options.idle_timeout = limit)]
fn a_deadline_has_a_range(
    #[case] name: &str,
    #[case] most: u64,
    #[case] set: fn(&mut Options, Duration),
) {
    for (seconds, legal) in [(0, false), (1, true), (most, true), (most + 1, false)] {
        let mut options = Options::new("http://127.0.0.1", Http);
        set(&mut options, Duration::from_secs(seconds));
        let expected = format!(
            "{name}: is {:?}; the limit is 1 to {most} seconds",
            Duration::from_secs(seconds)
        );
        let error = Client::new(&options).err().map(|error| error.to_string());
        assert_eq!(error, (!legal).then_some(expected));
    }
}

#[rstest]
#[case("Content-Length", "0", "is set by the probe")]
#[case("two words", "x", "is not a header name")]
#[case("x-note", "one\r\ntwo", "control character")]
fn a_wrong_header_is_explained(#[case] name: &str, #[case] value: &str, #[case] problem: &str) {
    let mut options = Options::new("http://127.0.0.1", Http);
    options.headers = vec![(name.into(), value.into())];
    let error = Client::new(&options).err().unwrap();
    assert!(
        error.field.contains(name) && error.problem.contains(problem),
        "{error}"
    );
}
