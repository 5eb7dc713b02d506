//! The settings that a device accepts, and the steps that take a context to each state.

use std::fmt;
use std::time::Duration;

use super::ids::{self, Id};
use super::{
    Clock, Diag, Format, HAS_DATA_CLEAR, HAS_SYNC_START, LOG_MAX_SAMPLES, MAX_IDS, Mode, Owner,
    Setting, has_clock, has_mode,
};
use crate::{Dut, Outcome, Stop, legal};

/// The ring of NVIDIA's sample.
const USUAL_LOG_SAMPLES: u64 = 10;

/// Every setting is always set, since no default is documented.
#[derive(Clone, Debug)]
pub struct Config {
    pub format: Format,
    pub mode: Mode,
    pub clock: Clock,
    /// On demand there is neither a period nor a ring, so both are set to 0 whatever these say.
    pub period: Duration,
    pub log_samples: u8,
    pub synchronised: bool,
    /// The case needs `Need::Reserved`.
    pub clear: bool,
    pub ids: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Idle,
    Configured,
    Ready,
    Running,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Idle => "before apply_config",
            Self::Configured => "before any ID is applied",
            Self::Ready => "with IDs applied, before start",
            Self::Running => "after start",
        })
    }
}

impl Config {
    /// With those IDs of NVIDIA's sample that the device offers.
    pub fn usual(dut: &Dut) -> Outcome<Self> {
        Self::without_ids(dut)?.with_usual_ids(dut)
    }

    /// Repetitive sampling by the free-running clock, or else what the device has.
    pub fn without_ids(dut: &Dut) -> Outcome<Self> {
        let lacking = |what| Stop::unsupported(format!("the device offers no {what}"));
        Ok(Self {
            format: Format::Wide,
            mode: *Self::modes(dut)?
                .first()
                .ok_or_else(|| lacking("sample mode"))?,
            clock: *Self::clocks(dut)?
                .first()
                .ok_or_else(|| lacking("timestamp source"))?,
            period: Duration::from_micros(250),
            log_samples: limit(dut, Setting::LogSamples)?.min(USUAL_LOG_SAMPLES) as u8,
            synchronised: false,
            clear: false,
            ids: Vec::new(),
        })
    }

    pub fn with_usual_ids(self, dut: &Dut) -> Outcome<Self> {
        match ids::offered(dut, &self, ids::usual())? {
            ids if ids.is_empty() => Err(Stop::unsupported(
                "the device offers none of the data IDs of NVIDIA's sample",
            )),
            ids => Ok(Self { ids, ..self }),
        }
    }

    pub fn modes(dut: &Dut) -> Outcome<Vec<Mode>> {
        supported(Mode::ALL, |mode| has_mode(mode).is_supported(dut))
    }

    pub fn clocks(dut: &Dut) -> Outcome<Vec<Clock>> {
        supported(Clock::ALL, |clock| has_clock(clock).is_supported(dut))
    }

    /// This configuration in each output format.
    pub fn in_each_format(&self) -> [Self; 3] {
        Format::ALL.map(|format| Self {
            format,
            ..self.clone()
        })
    }

    /// With a ring of 2^`log_samples` samples, unless it is smaller already.
    pub fn with_ring(self, log_samples: u8) -> Self {
        Self {
            log_samples: self.log_samples.min(log_samples),
            ..self
        }
    }

    pub fn capacity(&self) -> usize {
        1_usize
            .checked_shl(self.value_of(Setting::LogSamples) as u32)
            .unwrap_or(usize::MAX)
    }

    pub fn value_of(&self, setting: Setting) -> u64 {
        match setting {
            Setting::Period | Setting::LogSamples if self.mode == Mode::OnDemand => 0,
            Setting::Format => self.format as u64,
            Setting::Period => self.period.as_nanos() as u64,
            Setting::LogSamples => self.log_samples.into(),
            Setting::MaxIds => self.ids.len() as u64,
            Setting::SyncMode => self.synchronised.into(),
            Setting::Mode => self.mode as u64,
            Setting::DataClear => self.clear.into(),
            Setting::Clock => self.clock as u64,
        }
    }

    pub fn id_numbers(&self) -> Vec<u64> {
        ids::numbers(&self.ids)
    }

    /// A new context in `state`. Even an idle one has its settings, so that it lacks nothing else.
    pub fn context(&self, dut: &Dut, state: State) -> Outcome<Owner> {
        let diag = Owner::create(dut)?;
        match state {
            State::Idle => self.set_all(&diag, self.ids.len())?,
            later => self.advance(&diag, State::Idle, later)?,
        }
        Ok(diag)
    }

    /// Makes the legal calls that lead from one state to a later one.
    pub fn advance(&self, diag: &Diag, from: State, to: State) -> Outcome {
        let passes = |state| from < state && state <= to;
        if passes(State::Configured) {
            self.configure_for(diag, self.ids.len())?;
        }
        if passes(State::Ready) {
            legal(diag.apply_counters_list_by_id(&self.id_numbers()))?;
        }
        if passes(State::Running) {
            legal(diag.start())?;
        }
        Ok(())
    }

    pub(super) fn configure_for(&self, diag: &Diag, max_ids: usize) -> Outcome {
        self.set_all(diag, max_ids)?;
        legal(diag.apply_config())
    }

    fn set_all(&self, diag: &Diag, max_ids: usize) -> Outcome {
        for setting in Setting::ALL {
            let value = if setting == Setting::MaxIds {
                max_ids as u64
            } else {
                self.value_of(setting)
            };
            legal(diag.set(setting, value))?;
        }
        Ok(())
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.format, self.mode)
    }
}

fn supported<T: Copy>(
    all: impl IntoIterator<Item = T>,
    is_supported: impl Fn(T) -> Outcome<bool>,
) -> Outcome<Vec<T>> {
    let answers = all
        .into_iter()
        .map(|value| Ok(is_supported(value)?.then_some(value)));
    answers.filter_map(Result::transpose).collect()
}

/// The largest value that the device admits for the ring's size, or else for the number of IDs.
pub fn limit(dut: &Dut, setting: Setting) -> Outcome<u64> {
    let limit = if setting == Setting::LogSamples {
        LOG_MAX_SAMPLES
    } else {
        MAX_IDS
    };
    legal(dut.with_device_info(limit.ask)?)
}

/// Each value that has a capability query, with its answer. Data clear is left out on a shared card.
pub fn choices(dut: &Dut) -> Outcome<Vec<(Setting, u64, bool)>> {
    let modes = Mode::ALL.map(|mode| (Setting::Mode, mode as u64, has_mode(mode)));
    let clocks = Clock::ALL.map(|clock| (Setting::Clock, clock as u64, has_clock(clock)));
    let clear = dut
        .lab()
        .allows_destruction()
        .ok()
        .map(|()| (Setting::DataClear, 1, HAS_DATA_CLEAR));
    let all = modes
        .into_iter()
        .chain(clocks)
        .chain([(Setting::SyncMode, 1, HAS_SYNC_START)])
        .chain(clear);
    all.map(|(setting, value, capability)| Ok((setting, value, capability.is_supported(dut)?)))
        .collect()
}
