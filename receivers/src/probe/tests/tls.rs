//! TLS and mutual TLS.

use std::sync::Arc;

use rstest::rstest;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use super::example;
use super::pki::{Authority, Identity, SERVER_NAME};
use super::server::{Script, Server};
use crate::probe::Transport::{Grpc, Http};
use crate::probe::tls::crypto;
use crate::probe::{Client, Failure, MIB, Options, TlsOptions, Transport};

async fn serve(transport: Transport, identity: Identity, client_ca: Option<&Authority>) -> Server {
    let der = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let verifier = client_ca.map_or_else(WebPkiClientVerifier::no_client_auth, |authority| {
        let mut roots = RootCertStore::empty();
        roots.add(der(&authority.pem())).unwrap();
        WebPkiClientVerifier::builder_with_provider(roots.into(), crypto())
            .build()
            .unwrap()
    });
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    let config = ServerConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![der(&identity.cert)], key)
        .unwrap();
    let script = Script::success(transport, b"");
    Server::start_with(transport, script, Some(Arc::new(config).into())).await
}

async fn assert_refused(server: &Server, cause: &str) {
    let outcome = server.export(&example("logs")).await;
    assert_eq!(
        (outcome.failure, outcome.retryable),
        (Some(Failure::Tls), false),
        "{outcome:?}"
    );
    assert!(outcome.message.contains(cause), "{outcome:?}");
    assert!(server.seen().requests.is_empty());
}

#[rstest]
#[case::by_override(SERVER_NAME, Some(SERVER_NAME))]
#[case::by_host("127.0.0.1", None)]
#[tokio::test]
async fn a_trusted_receiver_is_verified(
    #[values(Http, Grpc)] transport: Transport,
    #[case] certified: &str,
    #[case] server_name: Option<&str>,
) {
    let lab = Authority::new("lab");
    let mut server = serve(transport, lab.issue(certified), None).await;
    server.options.tls = lab.options(None);
    server.options.tls.server_name = server_name.map(str::to_owned);
    let outcome = server.export(&example("logs")).await;
    assert!(outcome.is_accepted() && outcome.tls_verified, "{outcome:?}");
    assert_eq!(outcome.server_name.as_deref(), Some(certified));
}

#[rstest]
#[case::other_issuer(|_: &Authority| Authority::new("other").issue(SERVER_NAME), "pass the CA certificate")]
#[case::other_name(|lab: &Authority| lab.issue("other.test"), "set the server name")]
#[case::the_ca_itself(Authority::own_identity, "CA:FALSE")]
#[case::expired(|lab: &Authority| lab.issue_until(SERVER_NAME, 2001), "expired")]
#[tokio::test]
async fn an_untrusted_receiver_gets_nothing(
    #[values(Http, Grpc)] transport: Transport,
    #[case] identity: fn(&Authority) -> Identity,
    #[case] cause: &str,
) {
    let lab = Authority::new("lab");
    let mut server = serve(transport, identity(&lab), None).await;
    server.options.tls = lab.options(None);
    assert_refused(&server, cause).await;
}

#[rstest]
#[tokio::test]
async fn mutual_tls_needs_a_trusted_certificate(#[values(Http, Grpc)] transport: Transport) {
    let lab = Authority::new("lab");
    let mut server = serve(transport, lab.issue(SERVER_NAME), Some(&lab)).await;
    for untrusted in [None, Some(Authority::new("other").issue("probe.test"))] {
        server.options.tls = lab.options(untrusted);
        assert_refused(&server, "pass a client certificate").await;
    }
    server.options.tls = lab.options(Some(lab.issue("probe.test")));
    assert!(server.export(&example("logs")).await.is_accepted());
}

#[rstest]
#[tokio::test]
async fn https_never_falls_back_to_cleartext(#[values(Http, Grpc)] transport: Transport) {
    let mut server = Server::start(transport, Script::success(transport, b"")).await;
    server.options.endpoint = format!("https://{}", server.address);
    let outcome = server.export(&example("logs")).await;
    assert!(!outcome.is_accepted() && !outcome.tls_verified);
    assert!(
        outcome.message.contains("needs an http:// endpoint"),
        "{outcome:?}"
    );
    assert!(server.seen().requests.is_empty());
}

#[test]
fn wrong_tls_options_are_named() {
    let lab = Authority::new("lab");
    let good = lab.options(Some(lab.issue("probe.test")));
    let check = |endpoint: &str, tls| {
        Client::new(&Options {
            tls,
            ..Options::new(endpoint, Grpc)
        })
        .map(drop)
    };
    let with_ca = |name, content: &str| TlsOptions {
        ca_cert: Some(lab.write(name, content)),
        ..good.clone()
    };
    let with_key = |client_key| TlsOptions {
        client_key,
        ..good.clone()
    };
    let padded = |size: usize| lab.pem() + &"\n".repeat(size - lab.pem().len());

    let saved_on_windows = format!("\u{feff}{}", lab.pem().replace('\n', "\r\n"));
    for tls in [
        with_ca("full.pem", &padded(MIB)),
        with_ca("windows.pem", &saved_on_windows),
    ] {
        assert_eq!(check("https://127.0.0.1", tls), Ok(()));
    }
    for (tls, problem) in [
        (
            with_ca("big.pem", &padded(MIB + 1)),
            "big.pem: is over the limit of 1 MiB",
        ),
        (
            with_ca("text.pem", "hello"),
            "text.pem: holds no PEM certificate",
        ),
        (with_key(None), "client certificate: needs its key"),
        (
            with_key(good.client_cert.clone()),
            "holds no unencrypted PEM private key",
        ),
        (
            with_key(Some(lab.write("other.key", &lab.issue("a.test").key))),
            "does not fit",
        ),
        (
            with_key(Some(lab.write("gone", "").with_extension("key"))),
            "gone.key: cannot be read",
        ),
        (
            TlsOptions {
                server_name: Some("a b".into()),
                ..good.clone()
            },
            "server name:",
        ),
    ] {
        let error = check("https://127.0.0.1", tls).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
    assert!(
        check("http://127.0.0.1", good)
            .unwrap_err()
            .problem
            .contains("cleartext")
    );
}
