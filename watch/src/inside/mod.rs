//! What runs inside the watched program. Nothing here may panic, or print.

mod call;
mod logs;
mod metrics;
mod netflow;
mod process;
mod reader;
mod schema;
mod source;
mod symbols;
mod turn;

use std::sync::{Mutex, MutexGuard, PoisonError};

use call::{Call, Words};
pub use process::open_channel;
use process::{Inside, Process};
pub use symbols::choose_dlsym;

use doca_hil_ffi::DocaError;

use crate::event::MistakeKind;

type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;

/// The one call that is so quick that the watcher's own cost shows.
const REPORT: usize = {
    macro_rules! find {
        ($($index:literal $name:ident)*) => {
            $(if matches!(stringify!($name).as_bytes(), b"doca_telemetry_exporter_source_report") { $index } else)* { usize::MAX }
        };
    }
    doca_hil_ffi::with_telemetry_functions! { find }
};

const fn map<K, V>() -> Map<K, V> {
    Map::with_hasher(foldhash::fast::FixedState::with_seed(0))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where every stub jumps. It takes more arguments than any DOCA function has, and passes all on.
///
/// # Safety
/// `function` must hold the bits of a place in `FUNCTIONS`, and the arguments must be valid for that function.
#[rustfmt::skip]
pub unsafe extern "C-unwind" fn enter(
    w0: u64, w1: u64, w2: u64, w3: u64, w4: u64, w5: u64, w6: u64, w7: u64, w8: u64, w9: u64,
    f0: f64, f1: f64, _: f64, _: f64, _: f64, _: f64, function: f64, caller: f64,
) -> u64 {
    let (function, caller) = (function.to_bits() as usize, caller.to_bits());
    let real = symbols::real(function);
    // A library may call its own public functions, and those calls are not the program's.
    let inside = Process::get().and_then(Inside::enter);
    let mut result = None;
    if function == REPORT && let Some(inside) = &inside {
        // SAFETY: the caller guarantees the arguments.
        result = unsafe { source::count_report(inside, real, caller, [w0, w1, w2, w3]) };
    }
    if let Some(success @ 0) = result {
        return success;
    }
    let words = Words { integers: [w0, w1, w2, w3, w4, w5, w6, w7, w8, w9], floats: [f0, f1] };
    match &inside {
        // SAFETY: as above.
        Some(inside) => watch(unsafe { Call::new(inside, function, real, caller, words) }, result),
        // SAFETY: as above.
        None => unsafe { words.pass_to(real) },
    }
}

/// `result` is that of a call that has been made already.
#[inline(never)]
fn watch(mut call: Call, result: Option<u64>) -> u64 {
    match (result, call.name().strip_prefix("doca_telemetry_exporter_")) {
        (Some(result), _) => _ = call.note_result(result),
        _ if call
            .process()
            .sender
            .is_unreadable(call.place.function.into()) =>
        {
            call.pass_on()
        }
        (_, Some(action)) => exporter(&mut call, action),
        (_, None) => reader::watch(&mut call),
    }
    call.finish()
}

fn exporter(call: &mut Call, action: &'static str) {
    match action.split_once('_') {
        Some(("metrics", action)) => metrics::watch(call, action),
        Some(("otlp", action)) => logs::watch(call, action),
        Some(("netflow", action)) => netflow::watch(call, action),
        Some(("source", action)) => source::watch(call, action),
        Some(("schema" | "type" | "field", _)) => schema::watch(call, action),
        _ => call.pass_on(),
    }
}

impl Call<'_> {
    /// Reports an error that no mistake explains, and gives the program its result.
    #[inline]
    fn finish(self) -> u64 {
        let code = self.code();
        if !code.has_output() && !self.is_explained {
            self.report_error(code);
        }
        self.into_result()
    }

    #[cold]
    fn report_error(&self, code: DocaError) {
        let kind = match code {
            DocaError::BAD_STATE => MistakeKind::Order,
            _ => MistakeKind::Error(code.0),
        };
        self.send_mistake(kind, format!("returned {code}"));
    }
}
