//! The model of a reader context that is either stopped or started.

use doca_hil_ffi::reader::{Context, Kind};

use super::{Model, in_order, walk};
use crate::reader::{pci, phy};
use crate::{Dut, Outcome, role};

role!(pub PHY_WALK = phy_walk);
role!(pub PCI_WALK = pci_walk);

fn phy_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk::<Contexts<doca_hil_ffi::sys::doca_telemetry_phy>>(dut, sequences)
}

fn pci_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk::<Contexts<doca_hil_ffi::sys::doca_telemetry_pci>>(dut, sequences)
}

/// A domain that can give a context which is ready to start.
trait Simple: Kind {
    fn ready(dut: &Dut) -> Outcome<Context<Self>>;
}

impl Simple for doca_hil_ffi::sys::doca_telemetry_phy {
    fn ready(dut: &Dut) -> Outcome<Context<Self>> {
        phy::create(dut)
    }
}

impl Simple for doca_hil_ffi::sys::doca_telemetry_pci {
    fn ready(dut: &Dut) -> Outcome<Context<Self>> {
        pci::create(dut)
    }
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Create,
    Start,
    Stop,
    Destroy,
}

struct Contexts<'d, K: Kind> {
    dut: &'d Dut,
    context: Option<Context<K>>,
    started: bool,
}

impl<'d, K: Simple> Model<'d> for Contexts<'d, K> {
    type Step = Step;
    const STEPS: &'static [Step] = &[Step::Create, Step::Start, Step::Stop, Step::Destroy];

    fn new(dut: &'d Dut) -> Outcome<Self> {
        Ok(Self {
            dut,
            context: None,
            started: false,
        })
    }

    fn take(&mut self, step: Step) -> Outcome {
        match (step, &self.context) {
            (Step::Create, None) => self.context = Some(K::ready(self.dut)?),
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
