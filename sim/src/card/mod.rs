//! The simulated hardware: cards, their ports, and the state that processes share.

pub mod clock;
mod interface;
mod process;
mod store;
pub mod traffic;

use std::sync::LazyLock;

use doca_hil_ffi::sys;
use serde::{Deserialize, Serialize};

pub use crate::config::{Address, Feature, Model};
pub use process::Process;
pub use store::Shared;

use crate::abi::{Answer, refuse, require};
use crate::catalogue::conditions;
use crate::catalogue::quirks::common as quirks;
use crate::config::{BUSES, ChosenCard};
use crate::settings;

const MAX_PORTS: u8 = 2;
const OPENS_BEFORE_VANISHING: u32 = 12;

pub struct Card {
    pub slot: usize,
    pub model: &'static Model,
    pub ports: Vec<Port>,
    pub virtual_function: Port,
}

/// A PCI function, and the network port behind it.
pub struct Port {
    slot: usize,
    pub index: u8,
    pub address: Address,
    /// The Linux interface whose traffic this port counts.
    pub interface: Option<String>,
}

pub fn build(chosen: &[ChosenCard]) -> Vec<Card> {
    chosen.iter().map(Card::new).collect()
}

/// The cards of this process.
pub fn all() -> &'static [Card] {
    static CARDS: LazyLock<Vec<Card>> = LazyLock::new(|| build(settings::chosen_cards()));
    &CARDS
}

/// The physical function at `address`.
pub fn port_at(address: Address) -> Option<&'static Port> {
    all()
        .iter()
        .flat_map(|card| &card.ports)
        .find(|port| port.address == address)
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Opens(u32);

impl Shared for Opens {
    const NAME: &str = "opens";
}

impl Card {
    fn new(chosen: &ChosenCard) -> Self {
        let ChosenCard { slot, model, .. } = *chosen;
        let function = |index| Port {
            slot,
            index,
            address: chosen.address(index),
            interface: chosen.interfaces.get(&index).cloned(),
        };
        Self {
            slot,
            model,
            ports: (0..model.ports).map(function).collect(),
            virtual_function: function(MAX_PORTS),
        }
    }

    pub fn serial(&self) -> String {
        let given = crate::settings::identity().serials.get(self.slot);
        given
            .cloned()
            .unwrap_or_else(|| format!("SIM{:09}", self.slot + 1))
    }

    pub(crate) fn firmware(&self) -> crate::config::Firmware {
        let given = crate::settings::identity().firmware_numbers();
        given.unwrap_or(crate::config::Firmware(self.model.firmware))
    }

    /// Reads and changes state that belongs to the whole card. `change` also gets the time.
    pub fn shared<T: Shared, R>(&self, change: impl FnOnce(&mut T, u64) -> Answer<R>) -> Answer<R> {
        store::with(&format!("card{}", self.slot), change)
    }

    fn may_vanish(&self) -> bool {
        self.slot == 0 && conditions::CARD_VANISHES.active()
    }

    pub fn is_gone(&self) -> bool {
        self.may_vanish()
            && self
                .shared(|opens: &mut Opens, _| Ok(opens.0 >= OPENS_BEFORE_VANISHING))
                .unwrap_or(true)
    }

    pub fn open(&self) -> Answer {
        require(
            !self.is_gone(),
            sys::DOCA_ERROR_NOT_CONNECTED,
            "the card has left the bus",
        )?;
        if self.may_vanish() {
            self.shared(|opens: &mut Opens, _| {
                opens.0 += 1;
                Ok(())
            })?;
        }
        Ok(())
    }
}

impl Port {
    pub fn card(&self) -> &'static Card {
        &all()[self.slot]
    }

    pub fn model(&self) -> &'static Model {
        self.card().model
    }

    pub fn is_virtual(&self) -> bool {
        self.index == MAX_PORTS
    }

    /// Unique in the machine.
    pub fn number(&self) -> usize {
        let earlier: usize = all()[..self.slot].iter().map(|card| card.ports.len()).sum();
        if self.is_virtual() {
            BUSES.len() * usize::from(MAX_PORTS) + self.slot
        } else {
            earlier + usize::from(self.index)
        }
    }

    pub fn vhca_id(&self) -> u16 {
        self.index.into()
    }

    /// Locally administered, so that it is no real card's.
    pub fn mac_address(&self) -> u64 {
        0x0253_494d_0000 | u64::from(self.address.bus) << 8 | u64::from(self.index)
    }

    pub fn interface_name(&self) -> String {
        self.interface
            .clone()
            .unwrap_or_else(|| format!("sim{}", self.number()))
    }

    pub fn has_cable(&self) -> bool {
        (self.index == 0 || !conditions::QUIET_CARD.active())
            && !self.suffers(&conditions::CABLE_PULLED)
    }

    /// Only the first port of all falls sick, so that its neighbours show what is usual.
    pub fn suffers(&self, condition: &crate::Condition) -> bool {
        condition.active() && self.number() == 0
    }

    pub fn speed_mbps(&self) -> u64 {
        if self.has_cable() {
            self.model().speed_mbps
        } else {
            0
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        !self.is_virtual() && (self.model().has)(feature)
    }

    /// Refuses as the driver does when the firmware cannot be asked.
    pub fn reach(&self) -> Answer {
        if conditions::NO_FWCTL.active() {
            let other = quirks::NO_FWCTL_IS_OS_ERROR.active();
            let code = if other {
                sys::DOCA_ERROR_OPERATING_SYSTEM
            } else {
                sys::DOCA_ERROR_NOT_FOUND
            };
            return refuse(code, "the device has no fwctl node");
        }
        let permitted = !conditions::NO_PRIVILEGE.active();
        require(
            permitted,
            sys::DOCA_ERROR_OPERATING_SYSTEM,
            "opening the fwctl node: permission denied",
        )?;
        require(
            !self.card().is_gone(),
            sys::DOCA_ERROR_DRIVER,
            "the card has left the bus",
        )
    }

    /// Answers a capability query.
    pub fn offers(&self, feature: Feature) -> Answer {
        self.reach()?;
        if self.has(feature) {
            return Ok(());
        }
        refuse(
            sys::DOCA_ERROR_NOT_SUPPORTED,
            format!("{} lacks {feature:?}", self.address),
        )
    }

    /// Reads and changes state that belongs to this port. `change` also gets the time.
    pub fn shared<T: Shared, R>(&self, change: impl FnOnce(&mut T, u64) -> Answer<R>) -> Answer<R> {
        store::with(&format!("card{}-port{}", self.slot, self.index), change)
    }
}
