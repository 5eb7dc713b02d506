//! What became of an export.

use std::net::SocketAddr;

use serde::Serialize;
use tonic::Code;

use super::{Signal, Transport};

/// Receivers choose their own messages, so ours cut them to this many bytes.
pub(super) const MAX_MESSAGE_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Acknowledgement {
    Accepted,
    PartialSuccess,
    /// The receiver refused the export, or never acknowledged it.
    #[default]
    Rejected,
}

/// Why there is no valid OTLP answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    Connect,
    Tls,
    ConnectDeadline,
    ExportDeadline,
    IdleDeadline,
    Cancelled,
    ConnectionLost,
    BadResponse,
    ResponseTooLarge,
}

impl Failure {
    pub(super) fn because(self, cause: impl Into<String>) -> Fault {
        Fault {
            failure: self,
            cause: cause.into(),
        }
    }

    /// Whether the same export could succeed later with nothing reconfigured.
    fn is_transient(self) -> bool {
        !matches!(self, Self::Tls | Self::BadResponse | Self::ResponseTooLarge)
    }

    /// The status that gRPC libraries give to such a failure.
    pub(super) fn grpc_code(self) -> Code {
        match self {
            Self::Connect | Self::Tls | Self::ConnectDeadline | Self::ConnectionLost => {
                Code::Unavailable
            }
            Self::ExportDeadline | Self::IdleDeadline => Code::DeadlineExceeded,
            Self::Cancelled => Code::Cancelled,
            Self::BadResponse => Code::Internal,
            Self::ResponseTooLarge => Code::ResourceExhausted,
        }
    }
}

/// The report on one export. Its JSON form is what `doca-hil otlp send` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SendReport {
    pub result: Acknowledgement,
    /// The receiver's count after a partial success; every item when the result is `Rejected`.
    pub rejected: u64,
    /// Whether the caller may send the export again. The probe never does.
    pub retryable: bool,
    /// The delay that the receiver asked for, rounded up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_secs: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grpc_code: Option<i32>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    pub signal: Signal,
    pub transport: Transport,
    pub service_name: String,
    pub items: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote_addr: Option<SocketAddr>,
    pub tls_verified: bool,
    /// The name that the receiver's certificate was verified for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_name: Option<String>,
}

impl SendReport {
    pub fn is_accepted(&self) -> bool {
        self.result == Acknowledgement::Accepted
    }
}

/// A failure with its cause in words.
pub(super) struct Fault {
    pub failure: Failure,
    pub cause: String,
}

/// How far an export came, which is worth reporting even if it then fails.
#[derive(Default)]
pub(super) struct Progress {
    pub remote_addr: Option<SocketAddr>,
    pub verified_name: Option<String>,
    pub http_status: Option<u16>,
}

/// The part of an [`SendReport`] that the response, or its absence, decides. The default is a final rejection.
#[derive(Default)]
pub(super) struct Answer {
    pub result: Acknowledgement,
    pub partly_rejected: u64,
    pub retryable: bool,
    pub retry_after_secs: Option<u64>,
    pub grpc_code: Option<Code>,
    pub message: String,
    pub failure: Option<Failure>,
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        Self {
            retryable: fault.failure.is_transient(),
            message: fault.cause,
            failure: Some(fault.failure),
            ..Self::default()
        }
    }
}
