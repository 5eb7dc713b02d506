//! Ownership of a card's sampler.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use doca_hil_ffi::Status;

use super::Diag;
use crate::{Armed, DocaError, Dut, Lab, Need, Outcome, helper, legal};

/// The case is left out unless the run may use a second port of the card.
pub const SIBLING: Need = Need::Provided(|lab: &Lab| {
    let is_sibling = |other| {
        lab.port
            .is_some_and(|port| port != other && port.card() == other.card())
    };
    match lab.setup.ports().into_iter().any(is_sibling) {
        true => Ok(()),
        false => Err("the run has no second port of the card".into()),
    }
});

/// While one lives, a reserved card's record says that diag may have to be taken back from a dead case.
///
/// A shared card has no such record, since taking it back needs force.
pub struct Claim {
    armed: Option<Armed>,
}

impl Claim {
    /// All claims of a process share one record.
    pub fn new(dut: &Dut) -> Outcome<Rc<Self>> {
        thread_local!(static CURRENT: RefCell<Weak<Claim>> = RefCell::default());
        if let Some(claim) = CURRENT.with_borrow(Weak::upgrade) {
            return Ok(claim);
        }
        // Named, so that a helper which ends leaves the record of its case in place.
        let claimant = format!("process {}", std::process::id());
        let may_force = dut.lab().allows_destruction().is_ok();
        let claim = Rc::new(Self {
            armed: may_force
                .then(|| dut.about_to_arm(&RECLAIM_DIAG, &claimant))
                .transpose()?,
        });
        CURRENT.set(Rc::downgrade(&claim));
        Ok(claim)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // A record that stays costs only a needless undo.
        let _ = self.armed.take().map(Armed::undone);
    }
}

/// A context that owns the sampler.
pub struct Owner {
    diag: Diag,
    _claim: Rc<Claim>,
}

impl Owner {
    /// Never by force: where another program is the owner, the case is `blocked`.
    pub fn create(dut: &Dut) -> Outcome<Self> {
        let _claim = Claim::new(dut)?;
        Ok(Self {
            diag: legal(Diag::create(dut.device()?))?,
            _claim,
        })
    }
}

impl Deref for Owner {
    type Target = Diag;

    fn deref(&self) -> &Diag {
        &self.diag
    }
}

/// Whether somebody else owns the sampler, now that our own context is gone.
pub(super) fn is_taken(dut: &Dut) -> Outcome<bool> {
    Ok(Diag::create(dut.device()?).status == Status::Returned(DocaError::IN_USE))
}

helper!(RECLAIM_DIAG = reclaim);

fn reclaim(dut: &Dut, _: &str) -> Outcome<String> {
    if is_taken(dut)? {
        legal(Diag::create_by_force(dut.device()?))?;
    }
    Ok(String::new())
}
