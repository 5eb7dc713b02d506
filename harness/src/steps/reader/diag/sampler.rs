//! A running context, and the ways to read it.

use std::time::{Duration, Instant};

use doca_hil_ffi::reader::diag::{Batch, Decoder};

use doca_hil_reports::Family;

use super::owner::{Claim, is_taken};
use super::stamps::SPACING_TOLERANCE;
use super::{Config, Diag, Mode, Setting, State, Stream};
use crate::case::pause;
use crate::steps::reader::{Cadence, Reading, Turn};
use crate::{Dut, Outcome, Stop, expect_that, legal, read_patiently, wait_until};

/// As many as NVIDIA's sample asks for.
const SAMPLES_PER_QUERY: u16 = 128;
/// How long a sample may take to become readable.
const DELIVERY: Duration = Duration::from_secs(2);
/// How long after the call to `start` the first period may begin.
const SLOWEST_START: Duration = Duration::from_millis(100);
const SHORTEST_WINDOW: Duration = Duration::from_millis(10);
/// A period that is read back as longer than this cannot be waited for.
const LONGEST_PERIOD: Duration = Duration::from_secs(1);

pub struct Sampler<'a> {
    pub diag: &'a Diag,
    pub stream: Stream,
    decoder: Decoder,
}

/// What another program's configuration would change.
#[derive(Debug, PartialEq)]
struct Shape {
    period: Duration,
    sample_size: u32,
}

impl Shape {
    fn of(diag: &Diag) -> Outcome<Self> {
        Ok(Self {
            period: Duration::from_nanos(legal(diag.setting(Setting::Period))?),
            sample_size: legal(diag.get_sample_size())?,
        })
    }
}

/// The decoder for samples without padding.
pub fn decoder(dut: &Dut, config: &Config) -> Outcome<Decoder> {
    Ok(Decoder::new(
        dut.layouts()?,
        config.format,
        config.ids.len(),
    )?)
}

/// Starts a context, lets `measure` read it, then stops and destroys it.
///
/// Ownership is checked only at creation, so afterwards it looks for signs of another program. If
/// there are any, the result is `inconclusive`, whatever `measure` found.
pub fn sample<T>(
    dut: &Dut,
    config: &Config,
    measure: impl FnOnce(&mut Sampler) -> Outcome<T>,
) -> Outcome<T> {
    let (unpadded, _claim) = (decoder(dut, config)?, Claim::new(dut)?);
    let diag = config.context(dut, State::Ready)?;
    let began = Instant::now();
    legal(diag.start())?;
    let shape = Shape::of(&diag)?;
    let stream = Stream::new(config.clone(), shape.period, unpadded.value_bits(), began);
    let decoder = sized(&unpadded, shape.sample_size).map_err(|stop| stop.during(config))?;
    let mut sampler = Sampler {
        diag: &diag,
        stream,
        decoder,
    };
    let result = sampler
        .expect_workable_period()
        .and_then(|()| measure(&mut sampler));

    let (expected, found) = (
        Shape {
            period: sampler.stream.period,
            ..shape
        },
        Shape::of(&diag),
    );
    let ended = legal(diag.stop()).and_then(|()| legal(diag.destroy()));
    let interference = match &found {
        Ok(found) if *found != expected => {
            Some(format!("the sampler went from {expected:?} to {found:?}"))
        }
        _ => (ended.is_ok() && is_taken(dut)?).then(|| "another program took the sampler".into()),
    };
    if let Some(event) = interference {
        return Err(
            Stop::inconclusive(format!("{event} during the measurement")).next_step(
                "stop other users of diag (DTS and Nsight Systems are likely ones), and rerun",
            ),
        );
    }
    let value = result.map_err(|stop| stop.during(config))?;
    found.and(ended).map(|()| value)
}

fn sized(unpadded: &Decoder, size: u32) -> Outcome<Decoder> {
    unpadded.with_size(size as usize).ok_or_else(|| {
        Stop::malfunction("the sample size does not fit the format and the number of IDs")
            .in_call("doca_telemetry_diag_get_sample_size")
            .values(
                format!(
                    "{} bytes, and any padding",
                    unpadded.plausible_sizes().start()
                ),
                size,
            )
    })
}

impl Sampler<'_> {
    fn expect_workable_period(&self) -> Outcome {
        let Stream { config, period, .. } = &self.stream;
        if config.mode == Mode::OnDemand || (config.period / 2..=LONGEST_PERIOD).contains(period) {
            return Ok(());
        }
        Err(
            Stop::malfunction("the period that is read back is far from the one that was set")
                .in_call("doca_telemetry_diag_get_sample_period")
                .values(
                    format!("{:?}, or somewhat more", config.period),
                    format!("{period:?}"),
                ),
        )
    }

    fn window(&self) -> Duration {
        self.stream.period.clamp(SHORTEST_WINDOW, LONGEST_PERIOD)
    }

    /// As in NVIDIA's sample, no query asks for more than the ring holds, or than is left of a cycle.
    fn askable(&self, most: u16) -> u16 {
        let Stream { config, .. } = &self.stream;
        let room = match config.mode {
            Mode::Single => config.capacity().saturating_sub(self.stream.len()).max(1),
            Mode::Repetitive | Mode::OnDemand => config.capacity(),
        };
        most.min(room.try_into().unwrap_or(u16::MAX))
    }

    /// Makes one query for up to `most` samples, and says how many it gave.
    pub fn query(&mut self, most: u16) -> Outcome<usize> {
        let (most, began) = (self.askable(most), Instant::now());
        let batch = read_patiently("sampling", "diag", self.window(), || {
            self.diag.query_counters(&self.decoder, most)
        })?;
        self.take(batch, began)
    }

    fn take(&mut self, batch: Batch, began: Instant) -> Outcome<usize> {
        let count = batch.samples.len();
        self.stream
            .add(batch, began..Instant::now())
            .map(|()| count)
    }

    /// Reads until `done` holds, or `limit` has passed. It says whether `done` held.
    pub fn read_until(&mut self, limit: Duration, done: impl Fn(&Stream) -> bool) -> Outcome<bool> {
        let look = || {
            // The limit ends a device that never runs dry, and the ring's size a reader that came late.
            for _ in 0..=self.stream.config.capacity().min(1 << 12) / 16 {
                if done(&self.stream) || self.query(SAMPLES_PER_QUERY)? < 16 {
                    break;
                }
            }
            Ok(done(&self.stream).then_some(()))
        };
        Ok(wait_until(limit, look)?.is_some())
    }

    /// Keeps up with the device for this long.
    pub fn read_for(&mut self, time: Duration) -> Outcome {
        self.read_until(time, |_| false).map(drop)
    }

    /// Reads until `count` samples have arrived in all, which they must do in good time.
    pub fn expect_samples(&mut self, count: usize) -> Outcome {
        let mut limit = DELIVERY + 4 * self.periods(count.saturating_sub(self.stream.len()));
        // NVIDIA's sample reads a single cycle only once it is over, so no sample is due before that.
        if self.stream.config.mode == Mode::Single {
            limit += self.periods(self.stream.config.capacity());
        }
        let arrived = self.read_until(limit, |stream| stream.len() >= count)?;
        expect_that(arrived, || {
            Stop::broken(format!("samples were still missing after {limit:?}"))
                .of_family(Family::LossOrChange)
                .values(count, self.stream.len())
        })
    }

    /// Gives the position in the stream of a sample that is taken while this call lasts.
    ///
    /// In single mode that sample may not be readable yet, and is left for [`Self::collect`].
    pub(super) fn mark(&mut self) -> Outcome<usize> {
        let Stream { began, period, .. } = self.stream;
        // The first sample is taken no sooner than the start, and each later one a period after it.
        let by_the_clock = || began.elapsed().div_duration_f64(period) as usize + 2;
        let due = match self.stream.config.mode {
            Mode::OnDemand => self.stream.len() + 1,
            Mode::Repetitive => by_the_clock(),
            Mode::Single => return self.wait_for_sample(by_the_clock()),
        };
        let limit = DELIVERY + began.elapsed();
        let arrived = self.read_until(limit, |stream| stream.len() >= due || stream.has_gap())?;
        expect_that(arrived, || {
            Stop::broken("sampling fell behind its period")
                .values(format!("{due} samples"), self.stream.len())
        })?;
        Ok(self.stream.len().saturating_sub(1))
    }

    /// Waits until a single cycle has `due` samples, readable or not, and gives the last one's position.
    fn wait_for_sample(&mut self, due: usize) -> Outcome<usize> {
        let capacity = self.stream.config.capacity();
        if due > capacity {
            self.stream.ran_out = true;
            return Ok(capacity - 1);
        }
        // A sample that can be read has been taken. Otherwise allow for a slow start and a slow clock.
        let latest = self.periods(due).mul_f64(1.0 + SPACING_TOLERANCE) + SLOWEST_START;
        let left = latest.saturating_sub(self.stream.began.elapsed());
        self.read_until(left, |stream| stream.len() >= due)?;
        Ok(due - 1)
    }

    /// Reads nothing for this many periods.
    pub fn stall(&self, periods: usize) {
        // Only an interruption ends it early, and the next call of the case meets that too.
        let _ = pause(self.periods(periods) + SHORTEST_WINDOW);
    }

    pub fn periods(&self, count: usize) -> Duration {
        self.stream
            .period
            .min(LONGEST_PERIOD)
            .saturating_mul(count.try_into().unwrap_or(u32::MAX))
    }

    /// Begins another cycle of single mode, and a new stream. It gives the stream so far.
    pub fn restart(&mut self) -> Outcome<Stream> {
        let began = Instant::now();
        read_patiently(
            "restart after a full cycle",
            "diag.mode.single",
            self.window(),
            || self.diag.restart(),
        )?;
        Ok(self.begin_stream(self.stream.period, began))
    }

    /// Changes the period of the running context, and begins a new stream once old samples are behind.
    pub fn change_period(&mut self, period: Duration) -> Outcome {
        crate::expect(self.diag.reconfig_sample_period(period.as_nanos() as u64)).succeeds()?;
        let (old, new) = (self.stream.period, Shape::of(self.diag)?.period);
        self.stream.period = new;
        self.stream.config.period = period;
        self.expect_workable_period()?;
        self.read_for(2 * old.max(new) + SHORTEST_WINDOW)?;
        self.take_stream();
        Ok(())
    }

    /// Hands over the stream so far, for a comparison with a later one.
    pub fn take_stream(&mut self) -> Stream {
        self.begin_stream(self.stream.period, Instant::now())
    }

    fn begin_stream(&mut self, period: Duration, began: Instant) -> Stream {
        let next = Stream::new(
            self.stream.config.clone(),
            period,
            self.decoder.value_bits(),
            began,
        );
        std::mem::replace(&mut self.stream, next)
    }

    /// The cadence at which one query finds about two samples.
    pub fn cadence(&self, reads: u32) -> Cadence {
        Cadence {
            reads,
            interval: self.periods(2),
            window: self.window(),
            ..Cadence::of("diag")
        }
    }

    /// One read of a cadence. The stream judges the values sample by sample, so the reading is empty.
    pub fn read(&mut self, turn: &Turn) -> Outcome<Reading> {
        let (most, began) = (self.askable(SAMPLES_PER_QUERY), Instant::now());
        let batch = turn.call(|| self.diag.query_counters(&self.decoder, most))?;
        self.take(batch, began).map(|_| Reading::default())
    }
}
