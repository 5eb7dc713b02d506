//! The receiver at the end of a route, whichever kind it is.

use std::time::Duration;

use doca_hil_receivers::otlp::Otlp;
use doca_hil_receivers::prometheus::{RemoteWrite, Scraper};
use doca_hil_receivers::{Attempt, Receiver, Reply, Scripted};

use super::dts::DtsStage;
use super::point::Arrivals;
use crate::steps::delivery::{Hop, Stage};
use crate::{Outcome, Stop};

pub(crate) enum Sink<'d> {
    Scraper(Box<Stage<'d, Scraper>>),
    RemoteWrite(Box<Stage<'d, RemoteWrite>>),
    Otlp(Box<Stage<'d, Otlp>>),
    Dts(Box<DtsStage<'d>>),
}

macro_rules! on_stage {
    ($sink:expr, $stage:ident => $work:expr) => {
        match $sink {
            Sink::Scraper($stage) => $work,
            Sink::RemoteWrite($stage) => $work,
            Sink::Otlp($stage) => $work,
            Sink::Dts($stage) => $work,
        }
    };
}

/// Takes what has arrived, on any thread.
pub(super) type Reader<'a> = Box<dyn FnMut() -> Outcome<Arrivals> + Send + 'a>;

impl<'d> Sink<'d> {
    pub fn start(&mut self) -> Outcome {
        on_stage!(self, stage => stage.start())
    }

    pub fn stop(&mut self) -> Outcome {
        Ok(on_stage!(self, stage => stage.stop())?)
    }

    pub fn pause(&mut self) -> Outcome {
        Ok(on_stage!(self, stage => stage.pause())?)
    }

    pub fn resume(&mut self) -> Outcome {
        Ok(on_stage!(self, stage => stage.resume())?)
    }

    pub fn deadline(&self) -> Duration {
        on_stage!(self, stage => stage.deadline())
    }

    pub(super) fn reader(&mut self) -> Reader<'_> {
        on_stage!(self, stage => {
            let receiver = &mut ***stage;
            Box::new(move || Ok(receiver.take()?.into()))
        })
    }

    /// Hands `note` what arrives until it says that is enough. False when the deadline passed.
    pub(super) fn gather(
        &mut self,
        mut note: impl FnMut(Arrivals) -> Outcome<bool>,
    ) -> Outcome<bool> {
        on_stage!(self, stage => stage.gather(|items| note(items.into())))
    }

    pub fn vouch(&mut self) -> Outcome {
        on_stage!(self, stage => stage.vouch())
    }

    pub fn judge(&mut self, outcome: Outcome, last_seen: Hop) -> Outcome {
        on_stage!(self, stage => stage.judge(outcome, last_seen))
    }

    pub fn expect_well_formed(&self) -> Outcome {
        on_stage!(self, stage => stage.expect_well_formed())
    }

    pub fn as_dts(&self) -> Option<&DtsStage<'d>> {
        match self {
            Self::Dts(dts) => Some(dts),
            _ => None,
        }
    }

    pub fn as_dts_mut(&mut self) -> Option<&mut DtsStage<'d>> {
        match self {
            Self::Dts(dts) => Some(dts),
            _ => None,
        }
    }

    /// Gives this reply to the next request, and accepts all later ones.
    pub fn answer_next(&mut self, reply: Reply) -> Outcome {
        match self {
            Self::RemoteWrite(stage) => Ok(stage.script(&[reply], Reply::Accept)?),
            Self::Otlp(stage) => Ok(stage.script(&[reply], Reply::Accept)?),
            Self::Scraper(_) | Self::Dts(_) => Err(gives_no_replies()),
        }
    }

    pub fn take_attempts(&mut self) -> Outcome<Vec<Attempt>> {
        match self {
            Self::RemoteWrite(stage) => Ok(stage.take_attempts()?),
            Self::Otlp(stage) => Ok(stage.take_attempts()?),
            Self::Scraper(_) | Self::Dts(_) => Err(gives_no_replies()),
        }
    }
}

fn gives_no_replies() -> Stop {
    Stop::inconclusive("a scraper gives the exporter no replies")
}
