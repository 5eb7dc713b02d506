//! The simulated hardware: cards, their ports, and the state that processes share.

mod address;
pub mod clock;
mod interface;
mod model;
mod process;
mod store;
pub mod traffic;

use doca_hil_ffi::sys;
use serde::{Deserialize, Serialize};

pub use address::Address;
pub use model::{Feature, MODELS, Model};
pub use process::Process;
pub use store::Shared;

use crate::abi::{Answer, refuse, require};
use crate::common::quirks;
use crate::config::{Config, ConfigError, unknown};
use crate::{conditions, settings};

/// The bus of each card, in the order that the configuration names them.
pub const BUSES: [u8; 8] = [0x03, 0x17, 0x3b, 0x5e, 0x86, 0xaf, 0xca, 0xd8];
const MAX_PORTS: u8 = 2;
const OPENS_BEFORE_VANISHING: u32 = 12;
/// Linux allows no longer name.
const MAX_INTERFACE_NAME: usize = 15;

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

pub fn build(config: &Config) -> Result<Vec<Card>, ConfigError> {
    let models = config.chosen_models()?;
    if models.len() > BUSES.len() {
        return Err(ConfigError::TooManyCards(models.len()));
    }
    let mut cards: Vec<_> = models
        .into_iter()
        .enumerate()
        .map(|(slot, model)| Card::new(slot, model))
        .collect();
    for binding in &config.interfaces {
        bind(&mut cards, binding)?;
    }
    Ok(cards)
}

fn bind(cards: &mut [Card], binding: &str) -> Result<(), ConfigError> {
    let usable = |name: &str| {
        (1..=MAX_INTERFACE_NAME).contains(&name.len()) && !name.contains([',', '/', ':', ' '])
    };
    let (address, name) = binding
        .split_once('=')
        .and_then(|(address, name)| Some((Address::parse(address.trim())?, name.trim())))
        .filter(|(_, name)| usable(name))
        .ok_or_else(|| ConfigError::BadInterface(binding.to_owned()))?;
    let mut ports: Vec<_> = cards.iter_mut().flat_map(|card| &mut card.ports).collect();
    let known: Vec<_> = ports.iter().map(|port| port.address.to_string()).collect();
    let port = ports.iter_mut().find(|port| port.address == address);
    let port = port.ok_or_else(|| {
        unknown(
            "port",
            &address.to_string(),
            known.iter().map(String::as_str),
        )
    })?;
    match port.interface.replace(name.to_owned()) {
        Some(_) => Err(ConfigError::PortBoundTwice(address.to_string())),
        None => Ok(()),
    }
}

/// The physical function at `address`.
pub fn port_at(address: Address) -> Option<&'static Port> {
    settings::cards()
        .iter()
        .flat_map(|card| &card.ports)
        .find(|port| port.address == address)
}

#[derive(Default, Serialize, Deserialize)]
struct Opens(u32);

impl Shared for Opens {
    const NAME: &str = "opens";
}

impl Card {
    fn new(slot: usize, model: &'static Model) -> Self {
        let function = |index| Port {
            slot,
            index,
            address: Address {
                domain: 0,
                bus: BUSES[slot],
                device: 0,
                function: index,
            },
            interface: None,
        };
        Self {
            slot,
            model,
            ports: (0..model.ports).map(function).collect(),
            virtual_function: function(MAX_PORTS),
        }
    }

    pub fn serial(&self) -> String {
        format!("SIM{:09}", self.slot + 1)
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
        &settings::cards()[self.slot]
    }

    pub fn model(&self) -> &'static Model {
        self.card().model
    }

    pub fn is_virtual(&self) -> bool {
        self.index == MAX_PORTS
    }

    /// Unique in the machine.
    pub fn number(&self) -> usize {
        let earlier: usize = settings::cards()[..self.slot]
            .iter()
            .map(|card| card.ports.len())
            .sum();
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
        self.index == 0 || !conditions::QUIET_CARD.active()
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
