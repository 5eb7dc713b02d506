//! What a case needs before it can ask its question.

use doca_hil_ffi::{Call, DeviceInfo, DocaError, Status};

use crate::lab::Setup;
use crate::lab::rig::{Card, PciAddress, Port, Rig};
use crate::{Dut, Outcome, Stop, legal};

#[derive(Clone, Copy)]
pub enum Need {
    /// A function that some releases lack. Without it the case is `unsupported`.
    Symbol(&'static str),
    /// A feature of the port. Without it the case is `unsupported`.
    Capability(Capability),
    /// The case changes state that others on the card could see. On a shared card it is left out.
    Reserved,
    /// The case measures time, so no other case of the run may be running.
    Alone,
    /// Something that the lab must provide. The error is the reason for leaving the case out.
    Provided(fn(&Lab) -> Result<(), String>),
}

#[derive(Clone, Copy)]
pub struct Capability {
    /// As the snapshot names it, such as `phy.module_info`.
    pub name: &'static str,
    /// `NOT_SUPPORTED` and `false` both mean no.
    pub ask: fn(&DeviceInfo) -> Call<bool>,
}

impl Capability {
    /// Any other error says nothing of the device's features, and stops the case.
    pub fn is_supported(&self, dut: &Dut) -> Outcome<bool> {
        let call = dut.with_device_info(self.ask)?;
        if call.status == Status::Returned(DocaError::NOT_SUPPORTED) {
            return Ok(false);
        }
        legal(call)
    }
}

/// What the lab offers to one case.
#[derive(Clone, Copy)]
pub struct Lab<'a> {
    pub setup: &'a Setup,
    pub port: Option<PciAddress>,
}

impl<'a> Lab<'a> {
    pub fn rig(&self) -> &'a Rig {
        &self.setup.options.rig
    }

    /// The rig's entry for the card under test.
    pub fn card(&self) -> Option<&'a Card> {
        self.rig().card(self.port?.card())
    }

    /// The rig's entry for the port under test.
    pub fn rig_port(&self) -> Option<&'a Port> {
        let ports = &self.card()?.ports;
        ports.iter().find(|port| Some(port.pci) == self.port)
    }

    /// The port's network interface: the rig's choice, or else the one that DOCA names.
    pub fn interface(&self) -> Option<&'a str> {
        let named = self.rig_port().and_then(|port| port.interface.as_deref());
        named.or_else(|| {
            self.setup
                .platform
                .ports
                .get(&self.port?)?
                .interface
                .as_deref()
        })
    }

    pub fn is_reserved(&self) -> bool {
        let marked = self.card().and_then(|card| card.reserved);
        marked.unwrap_or(self.setup.platform.is_simulated())
    }

    /// The reason, if the state of the card may not be changed.
    pub fn allows_destruction(&self) -> Result<(), String> {
        if !self.is_reserved() {
            Err("it changes the card's state, and the rig does not mark the card reserved".into())
        } else if self.setup.options.allow_destructive || self.setup.platform.is_simulated() {
            Ok(())
        } else {
            Err("it changes the card's state, and the run lacks --allow-destructive".into())
        }
    }

    /// The same for a command of the rig. That acts on the real lab even if the card is simulated,
    /// so nothing is taken as granted.
    pub(crate) fn allows_disturbance(&self) -> Result<(), String> {
        let lacking = if self.card().and_then(|card| card.reserved) != Some(true) {
            "the rig does not mark the card reserved"
        } else if !self.setup.options.allow_destructive {
            "the run lacks --allow-destructive"
        } else {
            return Ok(());
        };
        Err(format!("its command may disturb others, and {lacking}"))
    }
}

impl Need {
    /// The reason, if a case with this need is left out of the plan.
    pub(crate) fn planned_in(&self, lab: &Lab) -> Result<(), String> {
        match self {
            Self::Reserved => lab.allows_destruction(),
            Self::Provided(provided) => provided(lab),
            Self::Symbol(_) | Self::Capability(_) | Self::Alone => Ok(()),
        }
    }

    /// Asks the library and the device.
    pub(crate) fn met_by(&self, dut: &Dut) -> Outcome {
        match self {
            Self::Symbol(function) if !dut.doca()?.has(function) => Err(Stop::lacking(function)),
            Self::Capability(capability) if !capability.is_supported(dut)? => Err(
                Stop::unsupported(format!("the device does not support {}", capability.name)),
            ),
            _ => Ok(()),
        }
    }
}
