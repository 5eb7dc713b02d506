//! The model of a reader context that is either stopped or started.

use doca_hil_ffi::reader::{Context, Kind};

use super::{Model, in_order, walk};
use crate::steps::reader::{adp_retx, dpa, pcc, pci, phy};
use crate::{Dut, Outcome, helper};

helper!(pub PCC_WALK = pcc_walk);
helper!(pub DPA_WALK = dpa_walk);
helper!(pub PHY_WALK = phy_walk);
helper!(pub PCI_WALK = pci_walk);
helper!(
    /// Its start changes the card, so the case needs `Need::Reserved`.
    pub RETX_WALK = retx_walk
);

fn pcc_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk_contexts(sequences, &|| pcc::create(dut))
}

fn dpa_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk_contexts(sequences, &|| dpa::create(dut))
}

fn phy_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk_contexts(sequences, &|| phy::create(dut))
}

fn pci_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk_contexts(sequences, &|| pci::create(dut))
}

fn retx_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    adp_retx::with_histogram(dut, |histogram| {
        walk_contexts(sequences, &|| histogram.ready()).map(drop)
    })?;
    Ok(String::new())
}

/// Gives a context that is ready to start.
type Make<'m, K> = &'m dyn Fn() -> Outcome<Context<K>>;

fn walk_contexts<K: Kind>(sequences: &str, make: Make<K>) -> Outcome<String> {
    walk(sequences, || {
        Ok(Contexts {
            make,
            context: None,
            started: false,
        })
    })
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Create,
    Start,
    Stop,
    Destroy,
}

struct Contexts<'d, K: Kind> {
    make: Make<'d, K>,
    context: Option<Context<K>>,
    started: bool,
}

impl<K: Kind> Model for Contexts<'_, K> {
    type Step = Step;
    const STEPS: &'static [Step] = &[Step::Create, Step::Start, Step::Stop, Step::Destroy];

    fn take(&mut self, step: Step) -> Outcome {
        match (step, &self.context) {
            (Step::Create, None) => self.context = Some((self.make)()?),
            (Step::Start, Some(context)) => {
                in_order(!self.started, context.start())?;
                self.started = true;
            }
            (Step::Stop, Some(context)) => {
                in_order(self.started, context.stop())?;
                self.started = false;
            }
            (Step::Destroy, Some(context)) => {
                in_order(!self.started, context.destroy())?;
                self.context.take_if(|_| !self.started);
            }
            _ => {}
        }
        Ok(())
    }
}
