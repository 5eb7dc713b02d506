//! The probe against the real OpenTelemetry Collector, read back from what it forwards.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use rstest::rstest;
use serde_json::json;
use tokio::runtime::Runtime;

use super::pki::{Authority, SERVER_NAME};
use super::replies::retry_info_header;
use super::server::{Script, Server};
use super::{EXAMPLES, example};
use crate::containers::{Container, Spec};
use crate::net::Port;
use crate::probe::Transport::{Grpc, Http};
use crate::probe::grpc::PREFIX_BYTES;
use crate::probe::{Acknowledgement, Failure, Options, Signal, Transport, send};
use crate::{Kind, Settings};

#[derive(Clone, Copy, PartialEq)]
enum Security {
    Cleartext,
    Tls,
    MutualTls,
}

/// A Collector that forwards to `sink`. It has no queue, so it answers only after the sink has.
struct Collector {
    _container: Container,
    grpc: Port,
    http: Port,
    security: Security,
    authority: Authority,
    sink: Server,
    _runtime: Runtime,
}

impl Collector {
    fn start(security: Security, sink_reply: Script) -> Self {
        let runtime = Runtime::new().unwrap();
        let sink = runtime.block_on(Server::start(Grpc, sink_reply));
        let (grpc, http) = (Port::reserve().unwrap(), Port::reserve().unwrap());
        let authority = Authority::new("lab");
        let identity = authority.issue(SERVER_NAME);
        let protocol = |port: &Port| {
            let mut settings = json!({ "endpoint": port.address });
            if security != Security::Cleartext {
                settings["tls"] = json!({ "cert_pem": identity.cert, "key_pem": identity.key });
            }
            if security == Security::MutualTls {
                settings["tls"]["client_ca_file"] = json!("/ca.pem");
            }
            settings
        };
        let pipeline = json!({ "receivers": ["otlp"], "exporters": ["otlp"] });
        let config = json!({
            "receivers": { "otlp": { "protocols": { "grpc": protocol(&grpc), "http": protocol(&http) } } },
            "exporters": { "otlp": {
                "endpoint": sink.address,
                "tls": { "insecure": true },
                "compression": "none",
                "sending_queue": { "enabled": false },
                "retry_on_failure": { "enabled": false },
            } },
            "service": {
                "telemetry": { "metrics": { "level": "none" } },
                "pipelines": { "traces": pipeline, "logs": pipeline, "metrics": pipeline },
            },
        });
        let container = Container::start(Spec {
            image: Settings::default().image(Kind::Otlp).unwrap(),
            args: vec!["--config".into(), "file:/probe.yaml".into()],
            files: vec![
                ("/probe.yaml", config.to_string()),
                ("/ca.pem", authority.pem()),
            ],
            ..Spec::default()
        })
        .unwrap();
        container
            .wait_until(|| Ok(grpc.accepts() && http.accepts()))
            .unwrap();
        Self {
            _container: container,
            grpc,
            http,
            security,
            authority,
            sink,
            _runtime: runtime,
        }
    }

    fn options(&self, transport: Transport) -> Options {
        let address = match transport {
            Grpc => self.grpc.address,
            Http => self.http.address,
        };
        if self.security == Security::Cleartext {
            return Options::new(format!("http://{address}"), transport);
        }
        let client =
            (self.security == Security::MutualTls).then(|| self.authority.issue("probe.test"));
        Options {
            tls: self.authority.options(client),
            ..Options::new(format!("https://{address}"), transport)
        }
    }
}

/// The Collector encodes a request anew, so only the decoded forms can be compared.
fn assert_same<M: Message + Default + PartialEq + std::fmt::Debug>(forwarded: &[u8], sent: &[u8]) {
    assert_eq!(M::decode(forwarded).unwrap(), M::decode(sent).unwrap());
}

#[rstest]
#[case::cleartext(Security::Cleartext)]
#[case::tls(Security::Tls)]
#[case::mutual_tls(Security::MutualTls)]
#[ignore = "needs Docker and the Collector's image"]
fn docker_every_example_arrives_unchanged(#[case] security: Security) {
    let collector = Collector::start(security, Script::success(Grpc, b""));
    let mut sent = 0;
    for (transport, gzip) in [(Grpc, false), (Grpc, true), (Http, false), (Http, true)] {
        let options = Options {
            gzip,
            ..collector.options(transport)
        };
        for export in EXAMPLES.map(|(name, _)| example(name)) {
            let outcome = send(&options, &export).unwrap();
            assert!(outcome.is_accepted(), "gzip {gzip}: {outcome:?}");
            assert_eq!(outcome.tls_verified, security != Security::Cleartext);

            sent += 1;
            let seen = collector.sink.seen();
            assert_eq!(seen.requests.len(), sent);
            let compare = match export.signal() {
                Signal::Traces => assert_same::<ExportTraceServiceRequest>,
                Signal::Logs => assert_same::<ExportLogsServiceRequest>,
                Signal::Metrics => assert_same::<ExportMetricsServiceRequest>,
            };
            compare(
                &seen.requests[sent - 1].body()[PREFIX_BYTES..],
                export.protobuf(),
            );
        }
    }
}

#[test]
#[ignore = "needs Docker and the Collector's image"]
fn docker_a_missing_client_certificate_is_a_tls_failure() {
    let collector = Collector::start(Security::MutualTls, Script::success(Grpc, b""));
    for transport in [Grpc, Http] {
        let options = Options {
            tls: collector.authority.options(None),
            ..collector.options(transport)
        };
        let outcome = send(&options, &example("logs")).unwrap();
        assert_eq!(
            (outcome.failure, outcome.retryable),
            (Some(Failure::Tls), false),
            "{outcome:?}"
        );
    }
    assert!(collector.sink.seen().requests.is_empty());
}

#[rstest]
#[case::throttled(Script::grpc_status(14).header("grpc-status-details-bin", &retry_info_header(7, 0)), Some(7))]
#[case::refused(Script::grpc_status(3), None)]
#[ignore = "needs Docker and the Collector's image"]
fn docker_a_rejection_is_understood(#[case] sink_reply: Script, #[case] delay: Option<u64>) {
    let collector = Collector::start(
        Security::Cleartext,
        sink_reply.header("grpc-message", "slow down"),
    );
    for transport in [Grpc, Http] {
        let outcome = send(&collector.options(transport), &example("logs")).unwrap();
        assert_eq!(
            (outcome.result, outcome.failure),
            (Acknowledgement::Rejected, None)
        );
        assert_eq!(
            (outcome.retryable, outcome.retry_after_secs),
            (delay.is_some(), delay),
            "{outcome:?}"
        );
        assert!(outcome.message.contains("slow down"), "{outcome:?}");
    }
    assert_eq!(collector.sink.seen().requests.len(), 2);
}
