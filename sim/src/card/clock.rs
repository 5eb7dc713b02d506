//! The time on a card, in nanoseconds. Every process of the machine reads the same.

pub const MICROSECOND: u64 = 1_000;
pub const MILLISECOND: u64 = 1_000_000;
pub const SECOND: u64 = 1_000_000_000;

/// Since the machine started.
pub fn now() -> u64 {
    read(libc::CLOCK_MONOTONIC)
}

/// What to add to [`now`] to get the time since 1970.
pub fn epoch_offset() -> u64 {
    // A thread can be held up between two readings; the largest difference was held up least.
    (0..3)
        .map(|_| read(libc::CLOCK_REALTIME).saturating_sub(now()))
        .max()
        .unwrap_or_default()
}

/// How many events a steady rate gives in `nanoseconds`.
pub fn events(per_second: u64, nanoseconds: u64) -> u64 {
    (u128::from(per_second) * u128::from(nanoseconds) / u128::from(SECOND)) as u64
}

fn read(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a valid place for the result.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * SECOND + time.tv_nsec as u64
}
