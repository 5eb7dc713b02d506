//! One call of the program: its arguments, the real function, and what is said of it.
//!
//! The methods that read what an argument points to rely on our declarations. So a pointer is read
//! only where the library reads it too, and an array only once the call has succeeded.

use std::borrow::Cow;
use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use doca_hil_ffi::{Argument, Declared, DocaError, FUNCTIONS, Function, Status, TracedCall, Value};

use super::{Inside, Process};
use crate::event::{Event, Mistake, MistakeKind, Place};

/// The trace shows this many calls of a process, and then only new results.
const TRACED_CALLS: u64 = 200;
const LONGEST_TRACED_TEXT: usize = 100;

/// The argument registers, and as much of the stack as a call can use.
#[derive(Clone, Copy, Default)]
pub(super) struct Words {
    pub integers: [u64; 10],
    pub floats: [f64; 2],
}

impl Words {
    /// # Safety
    /// They must be valid arguments for the function at `address`.
    #[inline]
    pub unsafe fn pass_to(&self, address: *mut c_void) -> u64 {
        #[rustfmt::skip]
        type Any = unsafe extern "C-unwind" fn(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, f64, f64) -> u64;
        let ([a, b, c, d, e, f, g, h, i, j], [x, y]) = (self.integers, self.floats);
        // SAFETY: on both processors a function ignores the arguments that it does not take.
        unsafe {
            std::mem::transmute::<*mut c_void, Any>(address)(a, b, c, d, e, f, g, h, i, j, x, y)
        }
    }
}

pub(super) struct Call<'a> {
    pub inside: &'a Inside,
    pub place: Place,
    /// The return address.
    pub caller: u64,
    pub words: Words,
    /// An error from it is no mistake, or follows from one that has been reported.
    pub is_explained: bool,
    function: &'static Function,
    real: *mut c_void,
    result: u64,
}

impl<'a> Call<'a> {
    /// # Safety
    /// `words` must be valid arguments for that function, whose address is `real`.
    #[inline]
    pub unsafe fn new(
        inside: &'a Inside,
        function: usize,
        real: *mut c_void,
        caller: u64,
        words: Words,
    ) -> Self {
        Self {
            inside,
            place: Place {
                function: function as u16,
                site: inside.site(caller),
            },
            caller,
            words,
            is_explained: false,
            function: &FUNCTIONS[function],
            real,
            result: 0,
        }
    }

    #[inline]
    pub fn name(&self) -> &'static str {
        self.function.name
    }

    #[inline]
    pub fn process(&self) -> &'static Process {
        self.inside.process
    }

    /// Calls the library, and says whether it succeeded. Each handler does so exactly once.
    pub fn make(&mut self) -> bool {
        let slot = self.inside.slot();
        slot.enter(self.process().id(), self.place);
        // SAFETY: `new` was promised valid arguments.
        let result = unsafe { self.words.pass_to(self.real) };
        slot.leave();
        self.note_result(result)
    }

    pub fn note_result(&mut self, result: u64) -> bool {
        static BEGUN: AtomicU64 = AtomicU64::new(0);
        /// For each function, a bit for each code that it has returned.
        static CODES: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; _];

        self.result = result;
        let code = self.code();
        let (codes, bit) = (
            &CODES[usize::from(self.place.function) % CODES.len()],
            1 << code.0.min(63),
        );
        let is_new = codes.load(Relaxed) & bit == 0;
        if is_new {
            codes.fetch_or(bit, Relaxed);
            let function = self.place.function;
            self.process().send(&Event::Returned { function, code });
        }
        if is_new || BEGUN.load(Relaxed) < TRACED_CALLS {
            self.trace(BEGUN.fetch_add(1, Relaxed) + 1);
        }
        code.has_output()
    }

    /// For a call that changes nothing that is followed.
    pub fn pass_on(&mut self) {
        self.make();
    }

    #[inline]
    pub fn code(&self) -> DocaError {
        DocaError(if self.function.gives_code {
            self.result as u32
        } else {
            0
        })
    }

    #[inline]
    pub fn into_result(self) -> u64 {
        self.result
    }

    /// An argument by its place among those that are not floating-point. Narrow it to its type.
    #[inline]
    pub fn word(&self, at: usize) -> u64 {
        self.words.integers[at]
    }

    pub fn float(&self) -> f64 {
        self.words.floats[0]
    }

    pub fn text(&self, at: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes_at(self.word(at)))
    }

    pub fn path(&self, at: usize) -> OsString {
        OsStr::from_bytes(self.bytes_at(self.word(at))).into()
    }

    /// The C string at an address that is an argument, or an element of one.
    pub fn bytes_at(&self, address: u64) -> &'a [u8] {
        match address {
            0 => &[],
            // SAFETY: the library reads that string too.
            _ => unsafe { CStr::from_ptr(address as *const c_char) }.to_bytes(),
        }
    }

    pub fn texts(&self, at: usize, count: usize) -> impl Iterator<Item = Cow<'a, str>> {
        let addresses = self.array::<u64>(self.word(at), count).iter();
        addresses.map(|address| String::from_utf8_lossy(self.bytes_at(*address)))
    }

    /// The plain numbers at an address that is an argument, or an element of one.
    #[inline]
    pub fn array<T: Copy>(&self, address: u64, count: usize) -> &'a [T] {
        let start = address as *const T;
        match start.is_null() || !start.is_aligned() {
            true => &[],
            // SAFETY: the library has read or written that many.
            false => unsafe { std::slice::from_raw_parts(start, count) },
        }
    }

    /// What an out-parameter has received.
    pub fn received<T: Copy + Default>(&self, at: usize) -> T {
        match self.word(at) {
            0 => T::default(),
            // SAFETY: the library has written a value of that type.
            address => unsafe { (address as *const T).read_unaligned() },
        }
    }

    pub fn mistake(&self, kind: MistakeKind, what: impl Into<String>) -> Mistake {
        Mistake {
            kind,
            place: self.place,
            what: what.into(),
        }
    }

    #[cold]
    pub fn send_mistake(&self, kind: MistakeKind, what: impl Into<String>) {
        self.process()
            .send(&Event::Mistake(self.mistake(kind, what)));
    }

    /// Call it before the library, which may crash on such a call.
    #[cold]
    pub fn out_of_order(&mut self, when: &str) {
        self.is_explained = true;
        self.send_mistake(MistakeKind::Order, format!("was called {when}"));
    }

    pub fn against_the_guide(&self, when: &str) {
        self.send_mistake(MistakeKind::GuideOrder, format!("was called {when}"));
    }

    /// Returns the key that clears it.
    pub fn doubt(&self, kind: MistakeKind, what: impl Into<String>) -> u64 {
        let (key, mistake) = (self.process().new_key(), self.mistake(kind, what));
        self.process().send(&Event::Doubt { key, mistake });
        key
    }

    pub fn clear(&self, doubt: Option<u64>) {
        doubt.inspect(|&key| self.process().send(&Event::Cleared { key }));
    }

    #[cold]
    fn trace(&self, sequence: u64) {
        let is_readable = !self
            .process()
            .sender
            .is_unreadable(self.place.function.into());
        let (mut integers, mut floats) = (
            self.words.integers.into_iter(),
            self.words.floats.into_iter(),
        );
        let argument = |declared: &Declared| {
            let value = match (declared.pointers, declared.base) {
                (0, "f64") => Value::Float(floats.next()?),
                (0, "c_int" | "i32") => Value::Signed((integers.next()? as i32).into()),
                (0, "i64") => Value::Signed(integers.next()? as i64),
                (0, _) => Value::Unsigned(
                    integers.next()? & u64::MAX >> (64 - 8 * declared.size.clamp(1, 8)),
                ),
                (1, "c_char") if declared.is_const && self.code().has_output() => {
                    let text = String::from_utf8_lossy(self.bytes_at(integers.next()?));
                    Value::Text(text.chars().take(LONGEST_TRACED_TEXT).collect())
                }
                _ => Value::Pointer(integers.next()?),
            };
            Some(Argument {
                name: declared.name.into(),
                value,
                received: None,
            })
        };
        let call = TracedCall {
            sequence,
            function: self.name().into(),
            arguments: self
                .function
                .declared
                .iter()
                .filter(|_| is_readable)
                .filter_map(argument)
                .collect(),
            result: Some(Status::Returned(self.code())),
        };
        self.process().send(&Event::Traced {
            place: self.place,
            text: call.to_string(),
        });
    }
}
