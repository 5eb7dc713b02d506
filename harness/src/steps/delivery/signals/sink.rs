//! The receiver at the end of a route, whichever kind it is.

use std::time::Duration;

use doca_hil_receivers::otlp::Otlp;
use doca_hil_receivers::prometheus::{RemoteWrite, Scraper};
use doca_hil_receivers::{Attempt, Receiver, Reply, Scripted};

use super::dts::CaseDts;
use super::point::Arrivals;
use crate::case::Patience;
use crate::steps::delivery::{CaseReceiver, Hop};
use crate::{Outcome, Stop};

pub(crate) enum Sink<'d> {
    Scraper(Box<CaseReceiver<'d, Scraper>>),
    RemoteWrite(Box<CaseReceiver<'d, RemoteWrite>>),
    Otlp(Box<CaseReceiver<'d, Otlp>>),
    Dts(Box<CaseDts<'d>>),
}

macro_rules! on_receiver {
    ($sink:expr, $it:ident => $work:expr) => {
        match $sink {
            Sink::Scraper($it) => $work,
            Sink::RemoteWrite($it) => $work,
            Sink::Otlp($it) => $work,
            Sink::Dts($it) => $work,
        }
    };
}

/// Takes what has arrived, on any thread.
pub(super) type Take<'a> = Box<dyn FnMut() -> Outcome<Arrivals> + Send + 'a>;

impl<'d> Sink<'d> {
    pub fn start(&mut self) -> Outcome {
        on_receiver!(self, it => it.start())
    }

    pub fn stop(&mut self) -> Outcome {
        Ok(on_receiver!(self, it => it.stop())?)
    }

    pub fn pause(&mut self) -> Outcome {
        Ok(on_receiver!(self, it => it.pause())?)
    }

    pub fn resume(&mut self) -> Outcome {
        Ok(on_receiver!(self, it => it.resume())?)
    }

    pub fn deadline(&self) -> Duration {
        on_receiver!(self, it => it.deadline())
    }

    pub(super) fn patience(&self) -> Patience<'d> {
        on_receiver!(self, it => it.patience())
    }

    pub(super) fn reader(&mut self) -> Take<'_> {
        on_receiver!(self, it => {
            let receiver = &mut ***it;
            Box::new(move || Ok(receiver.take()?.into()))
        })
    }

    /// Hands `note` what arrives until it says that is enough. False when the deadline passed.
    pub(super) fn gather(
        &mut self,
        mut note: impl FnMut(Arrivals) -> Outcome<bool>,
    ) -> Outcome<bool> {
        on_receiver!(self, it => it.gather(|items| note(items.into())))
    }

    pub fn require_healthy(&mut self) -> Outcome {
        on_receiver!(self, it => it.require_healthy())
    }

    pub fn judge(&mut self, outcome: Outcome, last_seen: Hop) -> Outcome {
        on_receiver!(self, it => it.judge(outcome, last_seen))
    }

    pub fn expect_well_formed(&self) -> Outcome {
        on_receiver!(self, it => it.expect_well_formed())
    }

    pub fn as_dts(&self) -> Option<&CaseDts<'d>> {
        match self {
            Self::Dts(dts) => Some(dts),
            _ => None,
        }
    }

    pub fn as_dts_mut(&mut self) -> Option<&mut CaseDts<'d>> {
        match self {
            Self::Dts(dts) => Some(dts),
            _ => None,
        }
    }

    /// Gives this reply to the next request, and accepts all later ones.
    pub fn answer_next(&mut self, reply: Reply) -> Outcome {
        match self {
            Self::RemoteWrite(it) => Ok(it.script(&[reply], Reply::Accept)?),
            Self::Otlp(it) => Ok(it.script(&[reply], Reply::Accept)?),
            Self::Scraper(_) | Self::Dts(_) => Err(gives_no_replies()),
        }
    }

    pub fn take_attempts(&mut self) -> Outcome<Vec<Attempt>> {
        match self {
            Self::RemoteWrite(it) => Ok(it.take_attempts()?),
            Self::Otlp(it) => Ok(it.take_attempts()?),
            Self::Scraper(_) | Self::Dts(_) => Err(gives_no_replies()),
        }
    }
}

fn gives_no_replies() -> Stop {
    Stop::inconclusive("a scraper gives the exporter no replies")
}
