//! A source's metrics and logs contexts.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use doca_hil_ffi::sys;

use super::{LEAKED_BYTES, Source, State};
use crate::abi::{Answer, refuse, require};
use crate::catalogue::leak;
use crate::exporter::faults::{lifecycle as fault, otlp, prometheus};
use crate::exporter::logs::Logs;
use crate::exporter::metrics::Metrics;
use crate::exporter::os::Thread;
use crate::exporter::stream::Stream;
use crate::exporter::{in_order, known, lock, quirks, warn};

const TIMER_TICK: Duration = Duration::from_millis(10);

impl Source {
    pub fn create_metrics(&self) -> Answer {
        let Some(mut state) = self.state() else {
            return if fault::METRICS_NO_CONTEXT_ACCEPTED.active() {
                Ok(())
            } else {
                no_metrics("the source is not started")
            };
        };
        in_order(state.metrics.is_none(), "the source has a metrics context")?;
        state.metrics = Some(Metrics::new()?);
        Ok(())
    }

    pub fn destroy_metrics(&self) -> Answer {
        self.metrics(close)?;
        if let Some(mut state) = self.state() {
            state.metrics = None;
        }
        Ok(())
    }

    /// Runs a metrics call, then whatever flush has fallen due.
    pub fn metrics<T>(
        &self,
        call: impl FnOnce(&mut Metrics, &mut Stream) -> Answer<T>,
    ) -> Answer<T> {
        let mut state = self.state();
        let Some(State {
            stream,
            metrics: Some(metrics),
            ..
        }) = state.as_deref_mut()
        else {
            return no_metrics("the source has no metrics context");
        };
        let result = call(metrics, stream);
        metrics.flush_if_due(stream);
        result
    }

    pub fn flush_metrics(&self) -> Answer {
        self.metrics(|metrics, stream| {
            if quirks::METRICS_FLUSH_COVERS_HISTOGRAMS.active() {
                metrics.publish_histograms(stream, |_| true);
            }
            if !prometheus::FLUSH_DOES_NOTHING.active() {
                stream.flush_on_request();
            }
            Ok(())
        })
    }

    /// Keeps flush intervals while the caller is idle. Files alone get no thread for that.
    pub fn start_timer(&mut self) {
        let Some(running) = &mut self.running else {
            return;
        };
        if running.timer.is_some()
            || quirks::METRICS_NO_TIMER.active()
            || !lock(&running.state).stream.is_networked()
        {
            return;
        }
        let (stop, stopped) = mpsc::channel();
        let state = running.state.clone();
        let thread = Thread::spawn("sim-metrics", move || {
            while stopped.recv_timeout(TIMER_TICK) == Err(RecvTimeoutError::Timeout) {
                if let State {
                    stream,
                    metrics: Some(metrics),
                    ..
                } = &mut *lock(&state)
                {
                    metrics.flush_if_due(stream);
                }
            }
        });
        running.timer = thread.map(|thread| (stop, thread)).map_err(warn).ok();
    }

    pub fn create_logs(&self) -> Answer {
        let Some(mut state) = self.state() else {
            return in_order(
                fault::LOGS_BEFORE_START_ACCEPTED.active(),
                "the source is not started",
            );
        };
        self.require_opaque_events()?;
        in_order(
            state.logs.is_none() || fault::LOGS_SECOND_CONTEXT_ACCEPTED.active(),
            "the source has a logs context",
        )?;
        state.logs = Some(Logs::default());
        Ok(())
    }

    pub fn destroy_logs(&self) -> Answer {
        self.logs(close)?;
        if let Some(mut state) = self
            .state()
            .filter(|_| !fault::LOGS_CONTEXT_SURVIVES_DESTROY.active())
        {
            state.logs = None;
        }
        Ok(())
    }

    pub fn logs<T>(&self, call: impl FnOnce(&mut Logs, &mut Stream) -> Answer<T>) -> Answer<T> {
        const WHY: &str = "the source has no logs context";
        match self.state().as_deref_mut() {
            Some(State {
                stream,
                logs: Some(logs),
                ..
            }) => call(logs, stream),
            _ if fault::LOGS_NO_CONTEXT_WRONG_CODE.active() => known(None, WHY),
            _ => refuse(sys::DOCA_ERROR_BAD_STATE, WHY),
        }
    }

    pub fn flush_logs(&self) -> Answer {
        self.logs(|_, stream| {
            if !otlp::LOGS_FLUSH_DOES_NOTHING.active() {
                stream.flush_on_request();
            }
            Ok(())
        })
    }
}

fn no_metrics<T>(why: &'static str) -> Answer<T> {
    require(
        !fault::METRICS_NO_CONTEXT_ACCEPTED.active(),
        sys::DOCA_ERROR_UNKNOWN,
        why,
    )?;
    in_order(!quirks::METRICS_MISUSE_BAD_STATE.active(), why)?;
    known(None, why)
}

/// Delivers what a context has buffered.
fn close<Context>(_: &mut Context, stream: &mut Stream) -> Answer {
    if fault::CONTEXTS_LEAK_MEMORY.active() {
        leak(LEAKED_BYTES);
    }
    stream.flush();
    Ok(())
}
