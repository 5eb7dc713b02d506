//! The soak of a reader: its values stay lawful, the process stops growing, and what moved before still does.

use std::time::Duration;

use super::cadence::{Cadence, Turn, timed};
use super::reading::{History, Reading};
use super::refresh::STALENESS;
use crate::case::pause;
use crate::steps::load::{Stimulus, TRAFFIC, Traffic};
use crate::steps::soak::Soak;
use crate::{Dut, Need, Outcome, Stop, expect_that, wait_until};

/// Far longer than the values took to move before the soak.
const PATIENCE: Duration = STALENESS.saturating_mul(4);

/// What makes values move.
#[derive(Clone, Copy)]
pub(super) enum Mover<'a> {
    /// They do so by themselves, as long as nobody changes the link.
    Time,
    Traffic,
    Stimulus(Stimulus),
    /// Something of the domain's own, which says whether it is sure to have worked.
    Own(&'a dyn Fn() -> Outcome<bool>),
}

impl Mover<'_> {
    /// Whether the lab could.
    fn provoke(self, dut: &Dut) -> Outcome<bool> {
        let has_traffic = matches!(TRAFFIC, Need::Provided(has) if has(&dut.lab()).is_ok());
        match self {
            Self::Traffic if has_traffic => {
                let traffic = Traffic::start(dut)?;
                pause(Duration::from_millis(10))?;
                traffic.stop().map(|_| true)
            }
            Self::Stimulus(it) if it.is_offered(dut) => it.provoke(dut).map(|()| true),
            Self::Own(provoke) => provoke(),
            _ => Ok(false),
        }
    }
}

/// Soaks `read`, which makes each hot call of a domain once. A family is the values whose names
/// begin alike, and each that moves before the soak must do so after it.
pub(super) fn expect_reads_to_last(
    soak: Soak,
    capability: &'static str,
    families: &[(&str, Mover)],
    mut read: impl FnMut(&Turn) -> Outcome<Reading>,
) -> Outcome {
    let (dut, turn) = (soak.dut, Cadence::of(capability).turn());
    let mut moving = Vec::new();
    for &(family, mover) in families {
        let mut probe = || moves(dut, family, mover, STALENESS, &mut || read(&turn));
        // What nobody provoked may have moved by chance, but hardly twice.
        match probe()? {
            Some(true) => moving.push((family, mover, true)),
            Some(false) if probe()?.is_some() => moving.push((family, mover, false)),
            _ => dut.unexercised(format!("{family} at the end of the soak")),
        }
    }
    let mut readings = Vec::new();
    soak.expect_level("reads", |turns| {
        readings.drain(..readings.len().saturating_sub(1));
        for _ in 0..turns {
            readings.push(timed(&turn, &mut read)?);
        }
        History(&readings).expect_evolution(!dut.lab().is_reserved())
    })?;
    for (family, mover, was_provoked) in moving {
        dut.extend_deadline(PATIENCE);
        let has_moved = moves(dut, family, mover, PATIENCE, &mut || read(&turn))?.is_some();
        let message = format!("{family} moved before the soak, and stands still after it");
        expect_that(has_moved, || {
            match was_provoked || dut.lab().is_reserved() {
                true => Stop::broken(message),
                false => Stop::inconclusive(message).next_step("rerun, or reserve the card"),
            }
        })?;
    }
    Ok(())
}

/// `None` if the family did not move, and otherwise whether it was provoked.
fn moves(
    dut: &Dut,
    family: &str,
    mover: Mover,
    limit: Duration,
    read: &mut dyn FnMut() -> Outcome<Reading>,
) -> Outcome<Option<bool>> {
    let before = read()?;
    if !before.has(family) {
        return Ok(None);
    }
    let was_provoked = mover.provoke(dut)?;
    wait_until(limit, || {
        Ok(before.has_moved(&read()?, family).then_some(was_provoked))
    })
}
