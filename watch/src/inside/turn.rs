//! A lock that a right program never has to wait for.
//!
//! A mutex needs a second atomic operation to learn whom to wake, which would double the watcher's
//! cost for a report. Here whoever waits looks again after a pause.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

const PAUSE: Duration = Duration::from_micros(50);

#[derive(Default)]
pub(super) struct Turns<T> {
    is_taken: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: only the holder of the one `Turn` reaches the value.
unsafe impl<T: Send> Sync for Turns<T> {}

pub(super) struct Turn<'a, T>(&'a Turns<T>);

impl<T> Turns<T> {
    #[inline]
    pub fn try_take(&self) -> Option<Turn<'_, T>> {
        (!self.is_taken.swap(true, Acquire)).then(|| Turn(self))
    }

    pub fn take(&self) -> Turn<'_, T> {
        loop {
            match self.try_take() {
                Some(turn) => return turn,
                None => std::thread::sleep(PAUSE),
            }
        }
    }
}

impl<T> Deref for Turn<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this is the one turn.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Turn<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the one turn, and it is borrowed exclusively.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Turn<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.is_taken.store(false, Release);
    }
}
