//! Replies that a case chooses, for the receivers that answer their senders.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::StatusCode;
use tonic::Code;

use crate::inbox::lock;
use crate::{Receiver, Result};

const MAX_ATTEMPTS: usize = 10_000;

/// The message in a scripted refusal, which an exporter may be expected to log.
pub const REFUSAL: &str = "refused on purpose by the doca-hil receiver";

/// A receiver with [`Ability::Script`](crate::Ability::Script).
/// Control records and undecodable requests use up no reply, and are no attempts.
pub trait Scripted: Receiver {
    /// Gives `first` to the next requests, one each, and `then` to all later ones.
    fn script(&mut self, first: &[Reply], then: Reply) -> Result<()>;

    /// The first 10,000 requests since the last call, with the reply that each got.
    fn take_attempts(&mut self) -> Result<Vec<Attempt>>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reply {
    #[default]
    Accept,
    /// Keeps all but the last items, and says so: OTLP's partial success, or remote write's 400.
    Partial { rejected: usize },
    /// Keeps nothing.
    Refuse {
        http: StatusCode,
        grpc: Code,
        retry_after: Option<Duration>,
    },
    /// Keeps everything and never answers.
    Withhold,
}

impl Reply {
    pub const TEMPORARY: Self = Self::refusal(StatusCode::SERVICE_UNAVAILABLE, Code::Unavailable);
    pub const PERMANENT: Self = Self::refusal(StatusCode::BAD_REQUEST, Code::InvalidArgument);
    pub const UNAUTHENTICATED: Self =
        Self::refusal(StatusCode::UNAUTHORIZED, Code::Unauthenticated);
    pub const FORBIDDEN: Self = Self::refusal(StatusCode::FORBIDDEN, Code::PermissionDenied);

    pub const fn throttled(retry_after: Duration) -> Self {
        Self::Refuse {
            http: StatusCode::TOO_MANY_REQUESTS,
            grpc: Code::ResourceExhausted,
            retry_after: Some(retry_after),
        }
    }

    const fn refusal(http: StatusCode, grpc: Code) -> Self {
        Self::Refuse {
            http,
            grpc,
            retry_after: None,
        }
    }

    pub(crate) fn keeps(self, items: usize) -> usize {
        match self {
            Self::Accept | Self::Withhold => items,
            Self::Partial { rejected } => items.saturating_sub(rejected),
            Self::Refuse { .. } => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub at: Instant,
    pub encoding: Encoding,
    pub compressed: bool,
    /// Log records, spans, data points or samples.
    pub items: usize,
    /// Equal for two requests with the same body, as a retry has.
    pub digest: u64,
    pub reply: Reply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Grpc,
    HttpProtobuf,
    HttpJson,
}

/// A request's body, inflated, and how it came.
pub(crate) struct Payload {
    pub bytes: bytes::Bytes,
    pub encoding: Encoding,
    pub compressed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Script(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    first: VecDeque<Reply>,
    then: Reply,
    attempts: Vec<Attempt>,
}

impl Script {
    pub(crate) fn set(&self, first: &[Reply], then: Reply) {
        let mut state = lock(&self.0);
        state.first = first.iter().copied().collect();
        state.then = then;
    }

    pub(crate) fn answer(&self, payload: &Payload, items: usize) -> Reply {
        let mut state = lock(&self.0);
        let reply = state.first.pop_front().unwrap_or(state.then);
        if state.attempts.len() < MAX_ATTEMPTS {
            let mut hasher = DefaultHasher::new();
            payload.bytes.hash(&mut hasher);
            state.attempts.push(Attempt {
                at: Instant::now(),
                encoding: payload.encoding,
                compressed: payload.compressed,
                items,
                digest: hasher.finish(),
                reply,
            });
        }
        reply
    }

    pub(crate) fn take_attempts(&self) -> Vec<Attempt> {
        std::mem::take(&mut lock(&self.0).attempts)
    }
}
