//! What both transports do with a request: decode it, choose the reply, keep what is accepted.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use opentelemetry_proto::tonic::collector::logs::v1::{
    ExportLogsPartialSuccess, ExportLogsServiceResponse,
};
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use prost::Message;

use super::item::{self, Item, Record, Signal};
use super::{log_stream, size};
use crate::findings::Findings;
use crate::inbox::Inbox;
use crate::net::thread_time;
use crate::receiver::nonce;
use crate::script::{Payload, REFUSAL, Script};
use crate::{Encoding, Finding, FindingKind, Reply};

#[derive(Clone)]
pub(super) struct Intake {
    pub inbox: Inbox<Item>,
    pub findings: Findings,
    pub script: Script,
    /// The `service.name` of control records, whose body is their number.
    pub control_name: Arc<str>,
    pub last_control: Arc<AtomicU64>,
    /// The processor time of the threads that decode a stream.
    pub decoding_ns: Arc<AtomicU64>,
}

impl Intake {
    pub(super) fn new() -> Self {
        Self {
            inbox: Inbox::new(),
            findings: Findings::default(),
            script: Script::default(),
            control_name: format!("doca-hil-control-{:016x}", nonce()).into(),
            last_control: Arc::default(),
            decoding_ns: Arc::default(),
        }
    }

    /// Gives the reply, and how many items it rejects.
    pub(super) async fn accept(
        &self,
        signal: Signal,
        payload: &Payload,
    ) -> Result<(Reply, usize), Finding> {
        size::check(payload)?;
        if signal == Signal::Logs
            && payload.encoding != Encoding::HttpJson
            && self.inbox.is_diverted()
        {
            return self
                .stream(payload.bytes.clone())
                .await
                .map(|()| (Reply::Accept, 0));
        }
        let mut items = item::decode(signal, payload)?;
        if let [only] = &items[..]
            && let Some(number) = self.control_number(only)
        {
            self.last_control.fetch_max(number, Ordering::SeqCst);
            return Ok((Reply::Accept, 0));
        }
        let points = items.iter().map(Item::points).sum();
        let reply = self.script.answer(payload, points);
        let rejected = points - reply.keeps(points);
        if !matches!(reply, Reply::Refuse { .. }) {
            item::reject_last(&mut items, rejected);
            self.inbox.push(items, payload.bytes.len());
        }
        if reply == Reply::Withhold {
            std::future::pending::<()>().await;
        }
        Ok((reply, rejected))
    }

    /// Decoding is most of the work, so the requests of several connections take a core each.
    async fn stream(&self, request: Bytes) -> Result<(), Finding> {
        let (inbox, spent) = (self.inbox.clone(), Arc::clone(&self.decoding_ns));
        let decoded = tokio::task::spawn_blocking(move || {
            let began = thread_time();
            let decoded = log_stream::for_each(request, |items| inbox.show(items));
            spent.fetch_add((thread_time() - began).as_nanos() as u64, Ordering::Relaxed);
            decoded.map_err(item::malformed)
        });
        decoded
            .await
            .map_err(|error| FindingKind::Unreadable.because(error.to_string()))?
    }

    fn control_number(&self, item: &Item) -> Option<u64> {
        let Record::Log(log) = &item.record else {
            return None;
        };
        match (
            item::attribute(&item.resource.attributes, "service.name")?,
            log.body.as_ref()?.value.as_ref()?,
        ) {
            (Value::StringValue(name), Value::StringValue(body))
                if **name == *self.control_name =>
            {
                body.parse().ok()
            }
            _ => None,
        }
    }
}

/// An export response. On the wire it is the same for all three signals.
pub(super) fn acknowledgement(rejected: usize) -> Vec<u8> {
    let partial_success = (rejected > 0).then(|| ExportLogsPartialSuccess {
        rejected_log_records: rejected as i64,
        error_message: REFUSAL.into(),
    });
    ExportLogsServiceResponse { partial_success }.encode_to_vec()
}

/// `google.rpc.Status`, the body of a refusal.
#[derive(Message)]
pub(super) struct Refusal {
    #[prost(int32, tag = "1")]
    code: i32,
    #[prost(string, tag = "2")]
    message: String,
    #[prost(message, repeated, tag = "3")]
    details: Vec<Any>,
}

#[derive(Message)]
struct Any {
    #[prost(string, tag = "1")]
    type_url: String,
    #[prost(message, optional, tag = "2")]
    value: Option<RetryInfo>,
}

#[derive(Message)]
struct RetryInfo {
    #[prost(message, optional, tag = "1")]
    retry_delay: Option<Delay>,
}

#[derive(Message)]
struct Delay {
    #[prost(uint64, tag = "1")]
    seconds: u64,
    #[prost(uint32, tag = "2")]
    nanos: u32,
}

pub(super) fn refusal(code: tonic::Code, retry_after: Option<std::time::Duration>) -> Vec<u8> {
    let retry = retry_after.map(|delay| Any {
        type_url: "type.googleapis.com/google.rpc.RetryInfo".into(),
        value: Some(RetryInfo {
            retry_delay: Some(Delay {
                seconds: delay.as_secs(),
                nanos: delay.subsec_nanos(),
            }),
        }),
    });
    Refusal {
        code: code.into(),
        message: REFUSAL.into(),
        details: retry.into_iter().collect(),
    }
    .encode_to_vec()
}
