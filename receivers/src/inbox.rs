use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Inspector;

/// The most input, in bytes as sent, that waits to be taken.
const INBOX_LIMIT: usize = 128 << 20;

/// What a listener's thread leaves for the case. Overflow is counted, never hidden.
pub(crate) struct Inbox<T>(Arc<Mutex<Contents<T>>>);

struct Contents<T> {
    items: Vec<T>,
    bytes: usize,
    dropped: u64,
    inspect: Option<Inspector<T>>,
}

impl<T> Inbox<T> {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Mutex::new(Contents {
            items: Vec::new(),
            bytes: 0,
            dropped: 0,
            inspect: None,
        })))
    }

    /// While there is an inspector, it gets the items and the inbox stays empty.
    pub(crate) fn divert(&self, inspect: Option<Inspector<T>>) {
        lock(&self.0).inspect = inspect;
    }

    pub(crate) fn is_diverted(&self) -> bool {
        lock(&self.0).inspect.is_some()
    }

    /// Shows the items to the inspector. Those that come just after it has left are not kept.
    pub(crate) fn show(&self, items: &[T]) {
        if let Some(inspect) = &mut lock(&self.0).inspect {
            inspect(items);
        }
    }

    pub(crate) fn push(&self, items: impl IntoIterator<Item = T> + AsRef<[T]>, bytes: usize) {
        let mut contents = lock(&self.0);
        if let Some(inspect) = &mut contents.inspect {
            inspect(items.as_ref());
        } else if contents.bytes + bytes > INBOX_LIMIT {
            contents.dropped += 1;
        } else {
            let before = contents.items.len();
            contents.items.extend(items);
            contents.bytes += bytes + (contents.items.len() - before) * size_of::<T>();
        }
    }

    pub(crate) fn take(&self) -> Vec<T> {
        let mut contents = lock(&self.0);
        contents.bytes = 0;
        std::mem::take(&mut contents.items)
    }

    pub(crate) fn dropped(&self) -> u64 {
        lock(&self.0).dropped
    }
}

impl<T> Clone for Inbox<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Our lists stay valid whatever happened to an earlier holder.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_is_counted_and_taking_makes_room() {
        let inbox = Inbox::new();
        inbox.push([1], INBOX_LIMIT);
        inbox.push([2], 1);
        assert_eq!((inbox.take(), inbox.dropped()), (vec![1], 1));
        inbox.push([3], 1);
        assert_eq!(inbox.take(), [3]);
    }
}
