//! The OTLP probe: a small, strict client that sends one export and reports what the receiver said.
//!
//! An [`Export`] is checked in full before anything is sent. [`send`] delivers one and blocks;
//! a [`Client`] delivers many. Neither ever retries, so one export is at most one request.

mod client;
mod connection;
mod endpoint;
mod export;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod grpc;
mod http_protobuf;
mod options;
mod outcome;
mod reply;
#[cfg(test)]
mod tests;
mod tls;

use std::io::{self, Read};

use tokio::signal::unix::{SignalKind, signal};

pub use client::{CancelHandle, Client};
pub use export::{Export, Signal};
pub use options::{Options, TlsOptions, Transport};
/// The released name of [`SendReport`].
pub use outcome::SendReport as Outcome;
pub use outcome::{Acknowledgement, Failure, SendReport};

use outcome::Answer;

const MIB: usize = 1 << 20;

/// A wrong export or option. Nothing was sent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct InputError {
    /// The option, or the path of the field in the export, such as `spans[2].trace_id`.
    pub field: String,
    pub problem: String,
}

impl InputError {
    fn new(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self {
            field: field.into(),
            problem: problem.into(),
        }
    }
}

/// Sends one export and waits for the outcome. A receiver that is down is an outcome, not an error.
pub fn send(options: &Options, export: &Export) -> Result<SendReport, InputError> {
    let client = Client::new(options)?;
    Ok(block_on(&client, export, async {
        Ok(client.export(export).await)
    }))
}

/// Like [`send`], but SIGINT and SIGTERM cancel the export.
///
/// The handlers stay for the life of the process, so this suits a command that exits afterwards.
pub fn send_until_interrupted(
    options: &Options,
    export: &Export,
) -> Result<SendReport, InputError> {
    Ok(Client::new(options)?.send_until_interrupted(export))
}

impl Client {
    /// As [`send_until_interrupted`], for a client that the caller has set up.
    pub fn send_until_interrupted(&self, export: &Export) -> SendReport {
        block_on(self, export, async {
            for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
                let mut arrivals = signal(kind)?;
                let handle = self.cancel_handle();
                tokio::spawn(async move {
                    arrivals.recv().await;
                    handle.cancel();
                });
            }
            Ok(self.export(export).await)
        })
    }
}

/// Runs `work` on a thread of its own, since the caller may already be inside a runtime.
fn block_on(
    client: &Client,
    export: &Export,
    work: impl Future<Output = io::Result<SendReport>> + Send,
) -> SendReport {
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(work);
        // A name lookup cannot be interrupted, and must not hold us past the deadline.
        runtime.shutdown_background();
        outcome
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, run)?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
    .unwrap_or_else(|error| {
        let fault = Failure::Connect.because(format!("the probe could not start: {error}"));
        client.outcome(export, Answer::from(fault), Default::default())
    })
}

/// Everything in `source`, or `None` if that is more than `limit` bytes.
fn read_at_most(source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Cuts text that someone else wrote to `limit` bytes, marking the cut.
fn shorten(text: &str, limit: usize) -> String {
    const MARK: &str = "...";
    if text.len() <= limit {
        return text.to_owned();
    }
    let end = text.floor_char_boundary(limit - MARK.len());
    format!("{}{MARK}", &text[..end])
}
