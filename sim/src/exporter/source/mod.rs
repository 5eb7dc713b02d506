//! A source: its identity, its stream and its two contexts.

mod contexts;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::{Duration, Instant};

use doca_hil_ffi::sys;

use super::faults::{dts, file, lifecycle as fault};
use super::logs::Logs;
use super::metrics::Metrics;
use super::os::Thread;
use super::page::Kind;
use super::schema::{Schema, StartCell, Started};
use super::settings::{Settings, Text};
use super::stream::{MAX_PAGE, Origin, Stream};
use super::{crash_before_3_6, in_order, lock, out_of_order, quirks, valid};
use crate::Fault;
use crate::abi::{Answer, refuse, require};
use crate::catalogue::{crash, hang, leak};
use crate::settings::at_least;

const LEAKED_BYTES: usize = 16 << 10;

/// What the metrics timer shares with the caller's thread.
struct State {
    stream: Stream,
    metrics: Option<Metrics>,
    logs: Option<Logs>,
    has_reported: bool,
}

struct Running {
    /// The sender is dropped first, which ends the thread.
    timer: Option<(mpsc::Sender<()>, Thread)>,
    schema: Arc<Started>,
    state: Arc<Mutex<State>>,
    last_wake: Option<Instant>,
}

pub struct Source {
    pub id: Option<Text>,
    pub tag: Option<Text>,
    schema: StartCell,
    /// Has the types and no output, for a source that starts before its schema does.
    unstarted_schema: Option<Arc<Started>>,
    running: Option<Running>,
}

fn not_started<T>() -> Answer<T> {
    crash_before_3_6();
    refuse(sys::DOCA_ERROR_BAD_STATE, "the source is not started")
}

fn bad_state_unless(wrong_code: &Fault) -> sys::doca_error_t {
    if wrong_code.active() {
        sys::DOCA_ERROR_UNKNOWN
    } else {
        sys::DOCA_ERROR_BAD_STATE
    }
}

/// A mistake in a report for which no code is documented, and on which the real library crashes.
pub fn misuse<T>(why: &'static str) -> Answer<T> {
    if !quirks::MISUSE_REFUSED.active() {
        crash();
    }
    refuse(sys::DOCA_ERROR_INVALID_VALUE, why)
}

impl Source {
    pub fn new(schema: &Schema) -> Answer<Self> {
        let mut unstarted_schema = None;
        if !schema.is_started() {
            const WHY: &str = "the schema is not started";
            let wrong_code = fault::EARLY_SOURCE_WRONG_CODE.active();
            require(!wrong_code, sys::DOCA_ERROR_UNKNOWN, WHY)?;
            out_of_order(WHY)?;
            unstarted_schema = Some(Arc::new(Started {
                description: schema.description.clone(),
                settings: Settings::default(),
                outputs: Arc::default(),
            }));
        }
        Ok(Self {
            id: None,
            tag: None,
            schema: schema.started.clone(),
            unstarted_schema,
            running: None,
        })
    }

    pub fn start(&mut self) -> Answer {
        if self.running.is_some() {
            return out_of_order("the source is started");
        }
        let named = self.id.is_some() && (self.tag.is_some() || quirks::TAG_OPTIONAL.active());
        valid(
            named || fault::NAMELESS_SOURCE_STARTS.active(),
            "the source lacks an id or a tag",
        )?;
        let Some(schema) = self
            .schema
            .get()
            .or(self.unstarted_schema.as_ref())
            .cloned()
        else {
            return refuse(sys::DOCA_ERROR_BAD_STATE, "the schema is not started");
        };
        let text = |text: &Option<Text>| text.as_ref().map(Text::lossy).unwrap_or_default();
        let mut tag = text(&self.tag);
        if file::TAG_CUT_SHORT.active() {
            super::metrics::cut(&mut tag, 63);
        }
        let stream = Stream::open(
            schema.clone(),
            Origin {
                id: text(&self.id),
                tag,
            },
        );
        let state = Arc::new(Mutex::new(State {
            stream,
            metrics: None,
            logs: None,
            has_reported: false,
        }));
        self.running = Some(Running {
            timer: None,
            schema,
            state,
            last_wake: None,
        });
        Ok(())
    }

    fn state(&self) -> Option<MutexGuard<'_, State>> {
        self.running.as_ref().map(|running| lock(&running.state))
    }

    /// `records` gives the caller's bytes once their length is known.
    pub fn report<'a>(
        &self,
        type_index: u8,
        count: i32,
        records: impl FnOnce(usize) -> Answer<&'a [u8]>,
    ) -> Answer {
        let Some(running) = &self.running else {
            return if fault::REPORT_BEFORE_START_ACCEPTED.active() {
                Ok(())
            } else {
                not_started()
            };
        };
        require(
            !fault::REPORT_SOMETIMES_AGAIN.rarely(),
            sys::DOCA_ERROR_AGAIN,
            "the buffer is busy",
        )?;
        let Some(event_type) = running
            .schema
            .description
            .types
            .get(usize::from(type_index))
        else {
            return misuse("there is no such type");
        };
        let Ok(mut count) = usize::try_from(count) else {
            if quirks::UNDOCUMENTED_MISUSE_CRASHES.active() {
                crash();
            }
            return valid(!quirks::MISUSE_REFUSED.active(), "the count is negative");
        };
        let size = event_type.size;
        let State {
            stream,
            has_reported,
            ..
        } = &mut *lock(&running.state);
        let limit = if quirks::FILE_LARGE_RECORD_ACCEPTED.active() {
            MAX_PAGE / 2
        } else {
            stream.max_payload()
        };
        require(
            size <= limit,
            sys::DOCA_ERROR_NO_MEMORY,
            "a record is larger than the buffer",
        )?;
        let records = records(size * count)?;
        if file::REPORT_LEAKS_MEMORY.active() {
            leak(1024);
        }
        if count > 1 && file::BATCH_DROPS_LAST.active() {
            count -= 1;
        }
        if file::BATCH_COUNT_WRAPS.active() {
            count %= 256;
        }
        if file::BATCH_COUNT_WRAPS_AT_16_BITS.active() {
            count %= 1 << 16;
        }
        if type_index > 127 && file::LATE_TYPES_LOST.active() {
            count = 0;
        }
        let stride = if file::BATCH_REPEATS_FIRST.active() {
            0
        } else {
            size
        };
        let kept = size.saturating_sub(usize::from(
            type_index > 0 && file::LATER_TYPES_CUT_SHORT.active(),
        ));
        for position in 0..count {
            let record = &records[position * stride..][..kept];
            let full = !stream.has_room(kept);
            let fills = !full && !stream.has_room(kept + 1);
            if file::DROPS_RARE_RECORD.rarely() || (fills && file::LOSES_EXACT_FIT.active()) {
                continue;
            }
            if full && file::LOSES_RECORD_AT_FULL_BUFFER.active() {
                stream.flush();
                continue;
            }
            let stored = stream.push(Kind::Event(type_index), &[record]);
            event_type.damage(stored);
            if file::LARGE_RECORD_CUT_SHORT.active() {
                stored[kept.min(8192)..].fill(0);
            }
            if !std::mem::replace(has_reported, true) && file::FIRST_RECORD_LOST.active() {
                stored.fill(0);
            }
            if full && file::REPEATS_RECORD_AT_FULL_BUFFER.active() {
                stream.push(Kind::Event(type_index), &[record]);
            }
        }
        Ok(())
    }

    fn require_opaque_events(&self) -> Answer {
        let enabled = self
            .schema
            .get()
            .is_some_and(|schema| schema.settings.opaque_events);
        require(
            enabled || quirks::OPAQUE_ALWAYS_ON.active(),
            bad_state_unless(&fault::OPAQUE_OFF_WRONG_CODE),
            "opaque events are not enabled",
        )
    }

    /// `data` gives the caller's bytes once their length has been accepted.
    pub fn report_opaque<'a>(
        &self,
        app_id: &[u8; 16],
        user: [u64; 2],
        size: usize,
        data: impl FnOnce(usize) -> Answer<&'a [u8]>,
    ) -> Answer {
        let Some(mut state) = self.state() else {
            return if fault::OPAQUE_BEFORE_START_CRASHES.active() {
                crash()
            } else {
                not_started()
            };
        };
        self.require_opaque_events()?;
        let limit = state.stream.max_opaque_size();
        let too_large = if file::OPAQUE_LIMIT_OVERSTATED.active() {
            sys::DOCA_ERROR_INVALID_VALUE
        } else {
            sys::DOCA_ERROR_NO_MEMORY
        };
        require(
            size <= limit,
            too_large,
            "the data is larger than an opaque event",
        )?;
        if file::OPAQUE_REPORT_LEAKS.active() {
            leak(64);
        }
        let mut kept = size;
        if size == limit && file::OPAQUE_CUT_AT_LIMIT.active() {
            kept = size.saturating_sub(1);
        }
        if file::OPAQUE_DROPS_RARE.rarely() {
            return Ok(());
        }
        if size < 8 && file::TINY_OPAQUE_EMPTIED.active() {
            kept = 0;
        }
        if file::OPAQUE_ODD_SIZE_ROUNDED.active() {
            kept -= kept % 4;
        }
        state.stream.push_opaque(app_id, user, data(kept)?);
        Ok(())
    }

    pub fn max_opaque_size(&self) -> Answer<u32> {
        let Some(state) = self.state() else {
            return if fault::LIMIT_BEFORE_START_ACCEPTED.active() {
                Ok(0)
            } else {
                not_started()
            };
        };
        Ok(state.stream.max_opaque_size() as u32
            + u32::from(file::OPAQUE_LIMIT_OVERSTATED.active()))
    }

    pub fn flush(&self) -> Answer {
        let Some(mut state) = self.state() else {
            valid(
                !fault::FLUSH_BEFORE_START_WRONG_CODE.active(),
                "the source is not started",
            )?;
            return not_started();
        };
        if state.stream.is_empty() && file::EMPTY_FLUSH_HANGS.active() {
            hang();
        }
        if !file::FLUSH_DOES_NOTHING.active() {
            state.stream.flush_on_request();
        }
        Ok(())
    }

    pub fn ipc_status(&self) -> Answer<sys::doca_telemetry_exporter_ipc_status_t> {
        let connected = match self.state() {
            Some(mut state) => state.stream.link.as_mut().map(|link| link.is_connected()),
            None if !at_least(3, 6) || fault::STATUS_BEFORE_START_ACCEPTED.active() => None,
            None => return not_started(),
        };
        Ok(match connected {
            None if !dts::STATUS_FAILED_WHEN_DISABLED.active() => {
                sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_DISABLED
            }
            Some(true) if !dts::STATUS_FAILED_WHEN_CONNECTED.active() => {
                sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_CONNECTED
            }
            Some(false) if dts::STATUS_ALWAYS_CONNECTED.active() => {
                sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_CONNECTED
            }
            _ => sys::DOCA_TELEMETRY_EXPORTER_IPC_STATUS_FAILED,
        })
    }

    /// Returns one `period` after the previous return.
    pub fn sleep(&mut self, period: Duration) -> Answer {
        let Some(running) = &mut self.running else {
            return in_order(
                fault::SLEEP_BEFORE_START_ACCEPTED.active(),
                "the source is not started",
            );
        };
        let spent = running
            .last_wake
            .map_or(Duration::ZERO, |wake| wake.elapsed());
        let period =
            period.saturating_mul(1 + u32::from(fault::SLEEP_TAKES_TWICE_AS_LONG.active()));
        if !fault::SLEEP_RETURNS_AT_ONCE.active() {
            std::thread::sleep(period.saturating_sub(spent));
        }
        running.last_wake = Some(Instant::now());
        Ok(())
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        if fault::SOURCE_LEAKS_MEMORY.active() {
            leak(LEAKED_BYTES);
        }
        if let Some(mut state) = self
            .state()
            .filter(|_| file::DESTROY_DISCARDS_BUFFER.active())
        {
            state.stream.discard();
        }
    }
}
