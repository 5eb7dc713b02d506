//! What the contexts and capability queries of all domains have in common.

use std::any::Any;
use std::cell::Cell;
use std::ptr::{null, null_mut};
use std::rc::Rc;

use crate::sys::{doca_dev, doca_devinfo};
use crate::{Call, Device, DeviceInfo, Doca, Out, Raw, Scalar};

/// A `cap_*_is_supported` function that answers with its result code.
pub type Support = unsafe fn(&Raw, *const doca_devinfo) -> Call<()>;
/// A capability function with one scalar output.
pub type Query<S> = unsafe fn(&Raw, *const doca_devinfo, *mut S) -> Call<()>;
/// A domain's `create`.
pub type Create<K> = unsafe fn(&Raw, *mut doca_dev, *mut *mut K) -> Call<()>;
/// A function that takes a context alone.
pub type Step<K> = unsafe fn(&Raw, *mut K) -> Call<()>;
/// A function of a context with one scalar output.
pub type Getter<K, S> = unsafe fn(&Raw, *mut K, *mut S) -> Call<()>;

/// The opaque C type of a domain's context.
///
/// # Safety
/// The constants must be that domain's functions of the same names.
pub unsafe trait Kind: Sized {
    const CREATE: Create<Self>;
    const START: Step<Self>;
    const STOP: Step<Self>;
    const DESTROY: Step<Self>;
}

/// Success means yes; `NOT_SUPPORTED` stays in the call's status.
///
/// # Safety
/// `function` must do no more with its argument than DOCA's capability queries do.
pub unsafe fn is_supported(info: &DeviceInfo, function: Support) -> Call<bool> {
    // SAFETY: the handle is live.
    unsafe { function(info.doca().raw(), info.as_ptr()) }.map(|()| true)
}

/// # Safety
/// `function` must write at most one `S`.
pub unsafe fn ask<S: Scalar>(info: &DeviceInfo, function: Query<S>) -> Call<S> {
    let mut out = Out::new();
    // SAFETY: the handle is live, and the output outlives the call.
    unsafe { function(info.doca().raw(), info.as_ptr(), out.as_mut_ptr()) }.out(&out)
}

/// A call that was given NULL for an argument whose check is documented.
#[derive(Debug)]
pub struct NullCall {
    /// As in "context" or "output".
    pub argument: &'static str,
    pub call: Call<()>,
}

impl NullCall {
    pub fn new(argument: &'static str, call: Call<()>) -> Self {
        Self { argument, call }
    }

    /// # Safety
    /// `function` must document a NULL check.
    pub unsafe fn of_support(doca: &Doca, function: Support) -> Self {
        // SAFETY: the caller guarantees the check.
        Self::new("device info", unsafe { function(doca.raw(), null()) })
    }

    /// # Safety
    /// `function` must document NULL checks, and write at most one `S`.
    pub unsafe fn of_query<S: Scalar>(info: &DeviceInfo, function: Query<S>) -> [Self; 2] {
        let (raw, mut out) = (info.doca().raw(), Out::new());
        // SAFETY: the caller guarantees the checks, and the other pointer of each call is valid.
        unsafe {
            [
                Self::new("device info", function(raw, null(), out.as_mut_ptr())),
                Self::new("output", function(raw, info.as_ptr(), null_mut())),
            ]
        }
    }
}

/// A context, in whatever state its calls have left it. Dropping it stops and destroys it.
///
/// Once it is destroyed, its methods pass NULL and never the freed handle.
pub struct Context<K: Kind> {
    doca: &'static Doca,
    handle: Cell<*mut K>,
    needs_stop: Cell<bool>,
    /// The open device or representor, which is closed after the context is gone.
    _owner: Box<dyn Any>,
}

impl<K: Kind> Context<K> {
    pub fn create(device: impl Into<Rc<Device>>) -> Call<Self> {
        let device = device.into();
        let (doca, handle) = (device.doca(), device.as_ptr());
        // SAFETY: the device is open, and stays so for as long as the context lives.
        unsafe { Self::adopt(doca, device, |out| K::CREATE(doca.raw(), handle, out)) }
    }

    /// Makes a context with another function than the domain's plain `create`.
    ///
    /// # Safety
    /// On success `create` must store a new context, which needs nothing but `owner` to stay valid.
    pub unsafe fn adopt(
        doca: &'static Doca,
        owner: impl Any,
        create: impl FnOnce(*mut *mut K) -> Call<()>,
    ) -> Call<Self> {
        let mut out = Out::new();
        create(out.as_mut_ptr()).handle(&out).map(|handle| Self {
            doca,
            handle: Cell::new(handle.as_ptr()),
            needs_stop: Cell::new(false),
            _owner: Box::new(owner),
        })
    }

    /// Each method of this context passes NULL for it.
    pub fn null(doca: &'static Doca) -> Self {
        Self {
            doca,
            handle: Cell::new(null_mut()),
            needs_stop: Cell::new(false),
            _owner: Box::new(()),
        }
    }

    pub fn doca(&self) -> &'static Doca {
        self.doca
    }

    pub fn raw(&self) -> &'static Raw {
        self.doca.raw()
    }

    /// A live context, or NULL.
    pub fn as_ptr(&self) -> *mut K {
        self.handle.get()
    }

    pub fn start(&self) -> Call<()> {
        // SAFETY: the handle is live or NULL.
        self.stop_later(unsafe { K::START(self.raw(), self.as_ptr()) })
    }

    pub fn stop(&self) -> Call<()> {
        // SAFETY: the handle is live or NULL.
        let call = unsafe { K::STOP(self.raw(), self.as_ptr()) };
        self.needs_stop
            .set(self.needs_stop.get() && !call.succeeded());
        call
    }

    pub fn destroy(&self) -> Call<()> {
        // SAFETY: the handle is live or NULL, and is forgotten once it is freed.
        let call = unsafe { K::DESTROY(self.raw(), self.as_ptr()) };
        if call.succeeded() {
            self.handle.set(null_mut());
        }
        call
    }

    /// Remembers that a successful `call` has to be undone by `stop`.
    pub(super) fn stop_later(&self, call: Call<()>) -> Call<()> {
        self.needs_stop
            .set(self.needs_stop.get() || call.succeeded());
        call
    }

    /// # Safety
    /// `function` must check for a NULL context, and write at most one `S`.
    pub unsafe fn get<S: Scalar>(&self, function: Getter<K, S>) -> Call<S> {
        let mut out = Out::new();
        // SAFETY: the handle is live or NULL, and the output outlives the call.
        unsafe { function(self.raw(), self.as_ptr(), out.as_mut_ptr()) }.out(&out)
    }

    /// Calls a getter with a NULL context, and then with a NULL output.
    ///
    /// # Safety
    /// `function` must document NULL checks, and write at most one `S`.
    pub unsafe fn null_calls_of<S: Scalar>(&self, function: Getter<K, S>) -> [NullCall; 2] {
        let mut out = Out::new();
        // SAFETY: the caller guarantees the checks, and the other pointer of each call is valid.
        unsafe {
            [
                NullCall::new(
                    "context",
                    function(self.raw(), null_mut(), out.as_mut_ptr()),
                ),
                NullCall::new("output", function(self.raw(), self.as_ptr(), null_mut())),
            ]
        }
    }

    /// Calls `create`, `start`, `stop` and `destroy` with each of their pointers NULL in turn.
    pub fn lifecycle_null_calls(device: &Device) -> Vec<NullCall> {
        let (raw, null, mut out) = (device.doca().raw(), Self::null(device.doca()), Out::new());
        // SAFETY: every domain documents these checks, and the other pointer of each call is valid.
        let creations = unsafe {
            [
                NullCall::new("device", K::CREATE(raw, null_mut(), out.as_mut_ptr())),
                NullCall::new("output", K::CREATE(raw, device.as_ptr(), null_mut())),
            ]
        };
        let others =
            [null.start(), null.stop(), null.destroy()].map(|call| NullCall::new("context", call));
        creations.into_iter().chain(others).collect()
    }
}

impl<K: Kind> Drop for Context<K> {
    fn drop(&mut self) {
        if self.as_ptr().is_null() {
            return;
        }
        if self.needs_stop.get() {
            let _ = self.stop();
        }
        let _ = self.destroy();
    }
}
