//! Compares two receivers, and checks that the sender was not the limit.

use crate::cores;
use crate::ratio::Ratio;
use crate::traffic::Sent;

/// One sending to one receiver.
#[derive(Clone, Copy)]
pub struct Trial {
    pub records: f64,
    pub sent: Sent,
    /// The receiver's, in seconds.
    pub processor_time: f64,
    pub is_whole: bool,
}

impl Trial {
    pub fn rate(&self) -> f64 {
        self.records / self.sent.time
    }
}

/// The ratio of the rates. If the sender needs a part of the cores that either receiver could have
/// used, the ratio of records per second of processor time stands instead.
pub fn compare(peer: &'static str, trials: &[(Trial, Trial)]) -> Ratio {
    let ratio = |unit, figure: fn(&Trial) -> f64| {
        let pairs = Vec::from_iter(
            trials
                .iter()
                .map(|(ours, peer)| (figure(ours), figure(peer))),
        );
        Ratio::new(["ours", peer], unit, &pairs)
    };
    let by_clock = ratio("million records/s", |it| it.rate() / 1e6);
    let by_effort = ratio("million records per processor second", |it| {
        it.records / it.processor_time / 1e6
    });
    let sender = ratio("the sender's million records per processor second", |it| {
        it.records / it.sent.processor_time / 1e6
    });
    let busy = ratio("cores in use, the sender's included", |it| {
        (it.processor_time + it.sent.processor_time) / it.sent.time
    });
    let is_sender_bound = by_clock.ours.median() > 0.8 * sender.ours.median()
        || by_clock.peer.median() > 0.8 * sender.peer.median()
        || busy.ours.median().max(busy.peer.median()) > 0.8 * cores() as f64;
    let ratio = if is_sender_bound {
        let other = format!("by the clock it is {:.2}; {by_clock}", by_clock.value());
        by_effort
            .noting("the sender is in the way on this machine, so this compares processor time")
            .noting(other)
    } else {
        by_clock.noting(format_args!(
            "by processor time it is {:.2}; {by_effort}",
            by_effort.value()
        ))
    };
    ratio.noting(sender).noting(busy)
}
