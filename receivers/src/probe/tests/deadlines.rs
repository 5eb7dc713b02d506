//! Deadlines, cancellation, the limit on concurrent exports, and the life of a connection.

use std::sync::Arc;
use std::time::Duration;

use rstest::rstest;
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinSet;

use super::example;
use super::server::{Manner, Script, Server};
use crate::probe::Transport::{Grpc, Http};
use crate::probe::{Acknowledgement, Client, Failure, Options, SendReport, Transport};

const SECOND: Duration = Duration::from_secs(1);

async fn server(transport: Transport, manner: Manner) -> Server {
    Server::start(transport, Script::success(transport, b"").manner(manner)).await
}

fn start_exports(client: &Arc<Client>, count: usize) -> JoinSet<SendReport> {
    let export = |client: Arc<Client>| async move { client.export(&example("logs")).await };
    std::iter::repeat_n(client.clone(), count)
        .map(export)
        .collect()
}

#[track_caller]
fn assert_transient(outcome: &SendReport, failure: Failure) {
    assert_eq!(outcome.failure, Some(failure), "{outcome:?}");
    assert_eq!(
        (outcome.result, outcome.retryable),
        (Acknowledgement::Rejected, true)
    );
}

#[rstest]
#[case(Http, None)]
#[case(Grpc, Some(14))]
#[tokio::test]
async fn a_receiver_that_is_down(#[case] transport: Transport, #[case] code: Option<i32>) {
    // Bound but not listening, so the port refuses and nobody else can take it.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let options = Options::new(
        format!("http://{}", socket.local_addr().unwrap()),
        transport,
    );
    let outcome = Client::new(&options)
        .unwrap()
        .export(&example("logs"))
        .await;
    assert_transient(&outcome, Failure::Connect);
    assert_eq!((outcome.grpc_code, outcome.http_status), (code, None));
}

#[rstest]
#[tokio::test]
async fn the_connect_deadline_covers_tls(#[values(Http, Grpc)] transport: Transport) {
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut options = Options::new(format!("https://{}", mute.local_addr().unwrap()), transport);
    options.connect_timeout = SECOND;
    let outcome = Client::new(&options)
        .unwrap()
        .export(&example("logs"))
        .await;
    assert_transient(&outcome, Failure::ConnectDeadline);
    assert!(!outcome.tls_verified);
}

#[rstest]
#[case::export(|options: &mut Options| options.export_timeout = SECOND, Failure::ExportDeadline)]
#[case::idle(|options: &mut Options| options.idle_timeout = SECOND, Failure::IdleDeadline)]
#[tokio::test]
async fn a_silent_receiver_meets_a_deadline(
    #[values(Http, Grpc)] transport: Transport,
    #[values(Manner::Held, Manner::Stalled)] manner: Manner,
    #[case] shorten: fn(&mut Options),
    #[case] failure: Failure,
) {
    let mut server = server(transport, manner).await;
    shorten(&mut server.options);
    let client = server.client();
    assert_transient(&client.export(&example("logs")).await, failure);
    server.until(|seen| seen.closed == 1).await;
}

#[rstest]
#[tokio::test]
async fn a_connection_is_reused(#[values(Http, Grpc)] transport: Transport) {
    let server = server(transport, Manner::Prompt).await;
    let client = server.client();
    for name in ["logs", "traces", "gauge"] {
        assert!(client.export(&example(name)).await.is_accepted());
    }
    assert_eq!(server.seen().opened, 1);
    drop(client);
    server.until(|seen| seen.closed == 1).await;
}

#[rstest]
#[tokio::test]
async fn an_unused_connection_idles_out(#[values(Http, Grpc)] transport: Transport) {
    let mut server = server(transport, Manner::Prompt).await;
    server.options.idle_timeout = 3 * SECOND;
    let client = server.client();
    assert!(client.export(&example("logs")).await.is_accepted());
    server.until(|seen| seen.closed == 1).await;
    assert!(client.export(&example("logs")).await.is_accepted());
    assert_eq!(server.seen().opened, 2);
}

#[tokio::test]
async fn a_connection_that_the_receiver_closed_is_replaced() {
    let script = Script::success(Http, b"").header("connection", "close");
    let server = Server::start(Http, script).await;
    let client = server.client();
    for _ in 0..2 {
        assert!(client.export(&example("logs")).await.is_accepted());
    }
    assert_eq!((server.seen().opened, server.seen().requests.len()), (2, 2));
}

#[rstest]
#[tokio::test]
async fn sixteen_exports_run_and_the_rest_wait(#[values(Http, Grpc)] transport: Transport) {
    let server = server(transport, Manner::Held).await;
    let exports = start_exports(&Arc::new(server.client()), 40);
    server.until(|seen| seen.requests.len() >= 16).await;
    server.release();
    assert!(exports.join_all().await.iter().all(SendReport::is_accepted));
    // Each running export has a connection to itself.
    assert_eq!(
        (server.seen().opened, server.seen().requests.len()),
        (16, 40)
    );
}

#[rstest]
#[tokio::test]
async fn cancelling_ends_running_waiting_and_later_exports(
    #[values(Http, Grpc)] transport: Transport,
) {
    let server = server(transport, Manner::Held).await;
    let client = Arc::new(server.client());
    let exports = start_exports(&client, 20);
    server.until(|seen| seen.requests.len() == 16).await;
    client.cancel_handle().cancel();
    for outcome in exports.join_all().await {
        assert_transient(&outcome, Failure::Cancelled);
    }
    assert_transient(&client.export(&example("logs")).await, Failure::Cancelled);
    server.until(|seen| seen.closed == 16).await;
    assert_eq!(
        (server.seen().opened, server.seen().requests.len()),
        (16, 16)
    );
}

#[tokio::test]
async fn cancelling_closes_an_unused_connection() {
    let server = server(Grpc, Manner::Prompt).await;
    let client = server.client();
    assert!(client.export(&example("logs")).await.is_accepted());
    client.cancel_handle().cancel();
    server.until(|seen| seen.closed == 1).await;
}
