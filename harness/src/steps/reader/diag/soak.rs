//! Sampling for a long time, in bounded memory.

use std::time::{Duration, Instant};

use super::drift::{DRIFT, HOSTS_PACE};
use super::{Clock, Sampler};
use crate::steps::leaks::expect_no_leak;
use crate::steps::reader::Reading;
use crate::steps::reader::soak::{Mover, expect_reads_to_last};
use crate::steps::soak::Soak;
use crate::{Dut, Outcome};

/// Samples are judged and forgotten this often.
const SLICE: Duration = Duration::from_millis(100);
/// How late even the promptest sample of a slice may be read.
const READ_LAG: Duration = Duration::from_millis(100);

impl Sampler<'_> {
    /// Soaks the query, and expects the traffic counters to move as well after it as before.
    pub fn expect_to_last(&mut self, soak: Soak) -> Outcome {
        self.expect_samples(1)?;
        expect_reads_to_last(soak, "diag", &[("rx_bytes", Mover::Traffic)], |turn| {
            self.read(turn)?;
            self.stream.expect_sequence()?;
            self.stream.expect_lawful_counters()?;
            self.stream.forget();
            let mut reading = Reading::default();
            for &id in &self.stream.config.ids {
                let value = self.stream.values_of(id).last().unwrap_or_default();
                // The stream has judged its rise.
                reading.counter(id, value, 64, f64::INFINITY);
            }
            Ok(reading)
        })
    }

    /// Reads for the run's soak time. It expects an unbroken, lawful stream and a process that
    /// stops growing, and records a clock that does not keep time.
    pub fn expect_to_survive_a_soak(&mut self, dut: &Dut) -> Outcome {
        let (length, started) = (dut.options().soak(), Instant::now());
        let (mut samples, mut leads) = (0, None);
        let (footprints, _) = Soak::long(dut).rounds(Duration::ZERO, || {
            let minute = started.elapsed().as_secs() / 60 + 1;
            let (new, lead) = self
                .judge_a_slice()
                .map_err(|stop| stop.during(format!("minute {minute}")))?;
            samples += new;
            leads.get_or_insert((lead, lead)).1 = lead;
            Ok(())
        })?;
        dut.note(format!(
            "{samples} samples in {length:?}, with {} answers of SKIPPED",
            self.stream.skips()
        ));
        // The first quarter is a warm-up.
        let quarters = Vec::from_iter(footprints.into_iter().skip(1).step_by(2));
        expect_no_leak(&quarters, "the quarters of the soak")?;
        // The real-time clock may be set meanwhile.
        let Some((first, last)) = leads.filter(|_| self.stream.config.clock == Clock::FreeRunning)
        else {
            return Ok(());
        };
        let most = started.elapsed().mul_f64(DRIFT) + READ_LAG;
        if (last - first).abs() > most.as_secs_f64() {
            dut.observe_loss(HOSTS_PACE, "no");
        }
        Ok(())
    }

    /// Says how many new samples the slice had, and by how many seconds the stamps lead the host's clock.
    fn judge_a_slice(&mut self) -> Outcome<(usize, f64)> {
        let kept = self.stream.len();
        self.read_for(SLICE)?;
        self.expect_samples(kept + 1)?;
        self.stream.expect_sequence()?;
        self.stream.expect_skips_justified()?;
        self.stream.expect_lawful_counters()?;
        let stream = &self.stream;
        let leads = stream.taken.iter().map(|it| {
            stream.time_of(it).as_secs_f64() - (it.query.end - stream.began).as_secs_f64()
        });
        let outcome = (stream.len() - kept, leads.fold(f64::MIN, f64::max));
        self.stream.forget();
        Ok(outcome)
    }
}
