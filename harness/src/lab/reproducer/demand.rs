//! What a reproducer must check, where the result of one call does not show the failure.

use serde::{Deserialize, Serialize};

use crate::lab::worker::{COLLECTX_LOG_LEVEL, EXPORTER_VARIABLES};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Demand {
    Arrival(Wanted),
    /// The latest read of this struct must give the field another value.
    Field {
        record: String,
        path: String,
        wrong: i64,
    },
    /// A counter must follow `ethtool -S` over that amount of traffic.
    Traffic {
        counter: Counter,
        quantity: String,
        amount: u64,
        interface: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wanted {
    pub(super) arrival: Arrival,
    /// The data root, or the receiver's address, as the calls and the variables have it.
    pub(super) place: String,
    pub(super) variables: Vec<(String, String)>,
}

/// One record, and where it must come out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Arrival {
    Stored(Vec<u8>),
    Flow(Vec<u8>),
    Scraped {
        labels: Vec<(String, String)>,
        lines: Vec<ScrapedLine>,
    },
    /// Over HTTP, by OTLP or else by remote write.
    Pushed {
        labels: Vec<(String, String)>,
        value: Option<ScrapedLine>,
        is_otlp: bool,
    },
}

/// One number of a series. Doubles are held as bits, since JSON has no infinity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScrapedLine {
    pub name: String,
    pub bound: Option<u64>,
    pub value: u64,
    /// The value again, if it was published as an integer.
    pub integer: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Counter {
    /// The settings are the format, the mode, the clock, the period and the ring's size.
    Diag {
        settings: [u64; 5],
        ids: Vec<u64>,
        index: usize,
    },
    Phy,
}

impl Demand {
    /// It takes the exporter's variables from this process, so the worker must make it.
    pub fn arrival(arrival: Arrival, place: String) -> Self {
        let all = std::env::vars_os();
        let all =
            all.filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let variables = all.filter(|(name, _)| {
            name != COLLECTX_LOG_LEVEL && EXPORTER_VARIABLES.iter().any(|it| name.starts_with(it))
        });
        Self::Arrival(Wanted {
            arrival,
            place,
            variables: variables.collect(),
        })
    }
}
