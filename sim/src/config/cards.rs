//! The cards that a configuration names, and the interfaces that their ports are bound to.

use std::collections::BTreeMap;

use super::{Address, Config, ConfigError, MODELS, Model, unknown};

/// The bus of each card, in the order that the configuration names them.
pub const BUSES: [u8; 8] = [0x03, 0x17, 0x3b, 0x5e, 0x86, 0xaf, 0xca, 0xd8];
/// Linux allows no longer name.
const MAX_INTERFACE_NAME: usize = 15;

pub struct ChosenCard {
    pub slot: usize,
    pub model: &'static Model,
    /// By the index of the port.
    pub interfaces: BTreeMap<u8, String>,
}

impl ChosenCard {
    pub fn address(&self, function: u8) -> Address {
        Address {
            domain: 0,
            bus: BUSES[self.slot],
            device: 0,
            function,
        }
    }

    fn ports(&self) -> impl Iterator<Item = Address> {
        (0..self.model.ports).map(|index| self.address(index))
    }
}

impl Config {
    pub(crate) fn chosen_cards(&self) -> Result<Vec<ChosenCard>, ConfigError> {
        let models = self.chosen_models()?;
        if models.len() > BUSES.len() {
            return Err(ConfigError::TooManyCards(models.len()));
        }
        let unbound = |(slot, model)| ChosenCard {
            slot,
            model,
            interfaces: BTreeMap::new(),
        };
        let mut cards: Vec<_> = models.into_iter().enumerate().map(unbound).collect();
        for binding in &self.interfaces {
            bind(&mut cards, binding)?;
        }
        Ok(cards)
    }

    fn chosen_models(&self) -> Result<Vec<&'static Model>, ConfigError> {
        if self.cards.is_empty() {
            return Ok(vec![&MODELS[0]]);
        }
        let named = |name: &String| {
            let found = MODELS.iter().find(|model| model.name == name);
            found.ok_or_else(|| unknown("card", name, MODELS.iter().map(|model| model.name)))
        };
        self.cards.iter().map(named).collect()
    }
}

fn bind(cards: &mut [ChosenCard], binding: &str) -> Result<(), ConfigError> {
    let usable = |name: &str| {
        (1..=MAX_INTERFACE_NAME).contains(&name.len()) && !name.contains([',', '/', ':', ' '])
    };
    let (address, name) = binding
        .split_once('=')
        .and_then(|(address, name)| Some((Address::parse(address.trim())?, name.trim())))
        .filter(|(_, name)| usable(name))
        .ok_or_else(|| ConfigError::BadInterface(binding.to_owned()))?;
    let ports = cards.iter().flat_map(ChosenCard::ports);
    let known: Vec<String> = ports.map(|port| port.to_string()).collect();
    let card = cards
        .iter_mut()
        .find(|card| card.ports().any(|port| port == address));
    let known = known.iter().map(String::as_str);
    let card = card.ok_or_else(|| unknown("port", &address.to_string(), known))?;
    match card.interfaces.insert(address.function, name.to_owned()) {
        Some(_) => Err(ConfigError::PortBoundTwice(address.to_string())),
        None => Ok(()),
    }
}
