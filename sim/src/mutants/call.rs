//! Makes a mutant's change to one call. For a survey of reach, it only finds out which would make one.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::sync::{LazyLock, Mutex, PoisonError};

use doca_hil_ffi::sys::{DOCA_ERROR_UNKNOWN, DOCA_SUCCESS, doca_error_t};
use doca_hil_ffi::{FUNCTIONS, Function, Layouts};

use super::derive::{is_output, is_text, mutants_of};
use super::{Change, MUTANT_VARIABLE, Mutant, Output, Rows, Target, named};
use crate::catalogue::{leak, leak_descriptor, reach};
use crate::settings;

const TEXT_CUT_AT: usize = 63;
const FREEZES_AT: u64 = 500;

static CHOSEN: LazyLock<Option<String>> =
    LazyLock::new(|| std::env::var(MUTANT_VARIABLE).ok().or_else(named::active));
static IS_ON: LazyLock<bool> = LazyLock::new(|| CHOSEN.is_some() || reach::is_wanted());
static WATCHED: LazyLock<Mutex<HashMap<&str, Watched>>> = LazyLock::new(Mutex::default);

/// An address, and what was there before.
type Write = (usize, Vec<u8>);

thread_local! {
    /// Those of the call in progress.
    static WRITES: RefCell<Option<Vec<Write>>> = const { RefCell::new(None) };
    /// The format and the size of the samples that it wrote.
    static SAMPLES: Cell<(u32, usize)> = const { Cell::new((0, 1)) };
}

/// The mutants of one function that this process has, or looks out for.
struct Watched {
    calls: u64,
    /// How many calls wrote that many outputs, with samples of that format.
    shapes: HashMap<(usize, u32), u64>,
    mutants: Vec<State>,
}

struct State {
    mutant: Mutant,
    effects: u64,
    /// What it keeps from an earlier call.
    kept: Vec<u8>,
}

/// One output, as far as it was written.
struct Written {
    old: Vec<u8>,
    new: Vec<u8>,
}

/// A call to a function that has a mutant.
pub struct Call {
    function: &'static Function,
    /// From 0.
    number: u64,
    arguments: Vec<Vec<u8>>,
    pub is_dropped: bool,
}

/// # Safety
/// `T` must have no padding, and take whatever is written to its bytes.
pub unsafe fn bytes_of<T>(value: &mut T) -> &mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(std::ptr::from_mut(value).cast(), size_of::<T>()) }
}

/// # Safety
/// The bytes must be the caller's room for an output.
pub unsafe fn will_write(start: *const u8, length: usize) {
    if *IS_ON {
        // SAFETY: the caller's promise.
        let old = || unsafe { std::slice::from_raw_parts(start, length) }.to_vec();
        // An exit handler may call when the thread's storage is gone.
        let _ = WRITES.try_with(|writes| {
            writes
                .borrow_mut()
                .iter_mut()
                .for_each(|it| it.push((start as usize, old())))
        });
    }
}

pub fn wrote_samples(format: u32, bytes_each: usize) {
    SAMPLES.set((format, bytes_each));
}

fn watch(function: &'static Function) -> Watched {
    static LAYOUTS: LazyLock<Layouts> =
        LazyLock::new(|| Layouts::of_simulator(settings::simulated_release().version));
    let mut mutants = mutants_of(function, &LAYOUTS);
    mutants.retain(|it| CHOSEN.as_ref().is_none_or(|name| *name == it.name));
    let state = |mutant| State {
        mutant,
        effects: 0,
        kept: Vec::new(),
    };
    Watched {
        calls: 0,
        shapes: HashMap::new(),
        mutants: mutants.into_iter().map(state).collect(),
    }
}

fn address(argument: &[u8]) -> usize {
    argument.try_into().map_or(0, usize::from_ne_bytes)
}

impl Call {
    /// Changes the arguments in place.
    ///
    /// # Safety
    /// They must be those of a call to the function of this name that keeps to its documentation.
    pub unsafe fn begin(name: &'static str, arguments: &mut [&mut [u8]]) -> Option<Self> {
        let short = IS_ON.then(|| name.strip_prefix("doca_telemetry_"))??;
        if CHOSEN
            .as_ref()
            .is_some_and(|it| it.split('/').next() != Some(short))
        {
            return None;
        }
        let function = FUNCTIONS.iter().find(|it| it.name == name)?;
        let mut all = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
        let watched = all.entry(name).or_insert_with(|| watch(function));
        let mut call = Self {
            function,
            number: watched.calls,
            arguments: arguments.iter().map(|it| it.to_vec()).collect(),
            is_dropped: false,
        };
        watched.calls += 1;
        for state in &mut watched.mutants {
            match (&state.mutant.target, state.mutant.change) {
                (_, Change::Ignored) => call.is_dropped |= state.takes_effect(),
                (_, Change::Drops) if call.number % 100 == 1 => {
                    call.is_dropped |= state.takes_effect()
                }
                (&Target::Input(position, next), change) => {
                    // SAFETY: the caller's promise, passed on.
                    let changed = unsafe { call.changed_arguments(position, next, change) };
                    if changed != call.arguments && state.takes_effect() {
                        arguments
                            .iter_mut()
                            .zip(changed)
                            .for_each(|(own, new)| own.copy_from_slice(&new));
                    }
                }
                _ => {}
            }
        }
        WRITES
            .try_with(|writes| writes.replace(Some(Vec::new())))
            .ok()?;
        Some(call)
    }

    /// # Safety
    /// Each text among the arguments must be NULL or end in NUL.
    unsafe fn changed_arguments(
        &self,
        position: usize,
        next: Option<usize>,
        change: Change,
    ) -> Vec<Vec<u8>> {
        let (mut arguments, parameter) =
            (self.arguments.clone(), &self.function.declared[position]);
        let start = address(&arguments[position]) as *const c_char;
        match (change, next) {
            (Change::Swapped, Some(next)) => arguments.swap(position, next),
            _ if !is_text(parameter) => {
                change.apply(&mut arguments[position], parameter.base == "f64")
            }
            _ if start.is_null() => {}
            _ => {
                // SAFETY: the caller's promise.
                let text = unsafe { CStr::from_ptr(start) }.to_bytes();
                let kept = if change == Change::Zero {
                    0
                } else {
                    TEXT_CUT_AT
                };
                if text.len() > kept {
                    // The library may keep a text, so it is never freed. A survey makes none.
                    let cut = CHOSEN
                        .as_ref()
                        .and_then(|_| CString::new(&text[..kept]).ok());
                    arguments[position] = cut
                        .map_or(0, |it| it.into_raw() as usize)
                        .to_ne_bytes()
                        .into();
                }
            }
        }
        arguments
    }

    /// Changes the result and the outputs in place.
    ///
    /// # Safety
    /// The call's outputs must still be valid.
    pub unsafe fn end(self, result: &mut [u8]) {
        let code = (*result)
            .try_into()
            .map_or(DOCA_SUCCESS, doca_error_t::from_ne_bytes);
        // SAFETY: the caller's promise, passed on.
        let outputs = unsafe { self.outputs() };
        let mut all = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(watched) = all.get_mut(self.function.name) else {
            return;
        };
        let written = outputs.iter().filter(|it| !it.new.is_empty()).count();
        let alike = watched
            .shapes
            .entry((written, SAMPLES.get().0))
            .or_default();
        *alike += 1;
        // A survey that looked at every output of a hot call would change the timing of its case.
        let looks = CHOSEN.is_some() || *alike <= 8 || *alike % 32 == 21;
        for state in &mut watched.mutants {
            let new_code = match (state.mutant.change, code == DOCA_SUCCESS) {
                (Change::Fails, true) | (Change::WrongCode, false) => DOCA_ERROR_UNKNOWN,
                (Change::HidesError, false) => DOCA_SUCCESS,
                (Change::Leaks, true) if state.takes_effect() => {
                    leak_descriptor();
                    leak(4096);
                    code
                }
                _ => code,
            };
            if new_code != code && state.takes_effect() {
                result.copy_from_slice(&new_code.to_ne_bytes());
            }
            let changed = looks.then(|| state.changed_outputs(&outputs, self.number));
            for (position, bytes) in changed.into_iter().flatten() {
                if bytes != outputs[position].new && state.takes_effect() {
                    let start = address(&self.arguments[position]) as *mut u8;
                    // SAFETY: the call itself has just written this far.
                    unsafe { start.copy_from(bytes.as_ptr(), bytes.len()) };
                }
            }
        }
    }

    /// One for each parameter, and empty for those that were not written.
    ///
    /// # Safety
    /// The call's outputs must still be valid.
    unsafe fn outputs(&self) -> Vec<Written> {
        let writes = WRITES.take().unwrap_or_default();
        let parameters = self.function.declared.iter().zip(&self.arguments);
        let starts = Vec::from_iter(
            parameters.map(|(it, argument)| address(argument) * usize::from(is_output(it))),
        );
        let written = |&start: &usize| {
            // Outputs do not overlap, so a write belongs to the nearest one below it.
            let is_own = |at: &usize| starts.iter().filter(|it| *it <= at).max() == Some(&start);
            let own = Vec::from_iter(writes.iter().filter(|(at, _)| start != 0 && is_own(at)));
            let length = own.iter().map(|(at, old)| at - start + old.len()).max();
            // SAFETY: the call itself has just written this far.
            let read =
                |length| unsafe { std::slice::from_raw_parts(start as *const u8, length) }.to_vec();
            let new = length.map(read).unwrap_or_default();
            let mut old = new.clone();
            for (at, bytes) in own.into_iter().rev() {
                old[at - start..][..bytes.len()].copy_from_slice(bytes);
            }
            Written { old, new }
        };
        starts.iter().map(written).collect()
    }
}

impl Output {
    /// For each row, the offsets of its elements. An array of plain numbers is one row.
    fn elements(&self, bytes: usize) -> Vec<Vec<usize>> {
        let stride = match self.rows {
            Rows::One => bytes.max(1),
            Rows::Of(stride) => stride,
            Rows::Samples(format) if format == SAMPLES.get().0 => SAMPLES.get().1,
            Rows::Samples(_) => return Vec::new(),
        };
        let Some(field) = &self.field else {
            return vec![(0..bytes / stride).map(|index| index * stride).collect()];
        };
        let row = |start: usize| {
            let offsets = field.offsets(stride.min(bytes - start));
            offsets.into_iter().map(|offset| start + offset).collect()
        };
        (0..bytes).step_by(stride).map(row).collect()
    }
}

impl State {
    /// Whether the change is to be made. A survey tells of the first, the eighth and so on instead.
    fn takes_effect(&mut self) -> bool {
        self.effects += 1;
        if self.effects == 8_u64.pow(self.effects.ilog(8)) {
            reach::tell(&self.mutant.name);
        }
        CHOSEN.is_some()
    }

    /// Each output that it may change, by its position.
    fn changed_outputs(&mut self, outputs: &[Written], call: u64) -> Vec<(usize, Vec<u8>)> {
        let Target::Output(output, next) = &self.mutant.target else {
            return Vec::new();
        };
        let (Written { old, new }, size) = (&outputs[output.position], output.size);
        let (mut bytes, rows) = (new.clone(), output.elements(new.len()));
        let all = || rows.iter().flatten().map(|&at| at..at + size);
        match (self.mutant.change, next) {
            (Change::Unwritten, _) => {
                all().for_each(|it| bytes[it.clone()].copy_from_slice(&old[it]))
            }
            (Change::HalfWritten, _) => all().for_each(|it| {
                bytes[it.start + 4..it.end].copy_from_slice(&old[it.start + 4..it.end])
            }),
            (Change::Freezes, _) if call < FREEZES_AT => {}
            (Change::Stuck | Change::Freezes, _) => {
                for (index, element) in all().enumerate() {
                    match self.kept.get(index * size..(index + 1) * size) {
                        Some(kept) => bytes[element].copy_from_slice(kept),
                        None => self.kept.extend(&new[element]),
                    }
                }
            }
            (Change::Repeated, _) => rows.iter().for_each(|row| {
                row.iter()
                    .for_each(|&at| bytes.copy_within(row[0]..row[0] + size, at));
            }),
            (Change::CutShort, _) => {
                for row in &rows {
                    let length = row.iter().take_while(|&&at| new[at] != 0).count();
                    row[length / 2..length].iter().for_each(|&at| bytes[at] = 0);
                }
            }
            (Change::Swapped, Some(next)) if next.position != output.position => {
                let other = &outputs[next.position].new;
                if other.len() == new.len() {
                    return vec![(output.position, other.clone()), (next.position, bytes)];
                }
            }
            (Change::Swapped, next) => {
                let pairs = match next {
                    Some(next) => rows
                        .iter()
                        .zip(next.elements(new.len()))
                        .flat_map(|(own, other)| own.iter().copied().zip(other))
                        .collect(),
                    None => Vec::from_iter(rows.concat().chunks_exact(2).map(|it| (it[0], it[1]))),
                };
                for (one, other) in pairs {
                    (0..size).for_each(|byte| bytes.swap(one + byte, other + byte));
                }
            }
            (change, _) => all().for_each(|it| change.apply(&mut bytes[it], output.is_float)),
        }
        vec![(output.position, bytes)]
    }
}
