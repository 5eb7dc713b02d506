//! PCI addresses, read the same however they are spelt.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A card: a PCI address without its function. Its ports share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CardAddress {
    domain: u32,
    bus: u8,
    device: u8,
}

/// A port of a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PciAddress {
    card: CardAddress,
    function: u8,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a PCI address; write it as lspci does, like \"0000:03:00.0\" or \"03:00.0\"")]
pub struct BadAddress(String);

impl PciAddress {
    pub fn card(self) -> CardAddress {
        self.card
    }

    pub fn function(self) -> u8 {
        self.function
    }

    pub fn sysfs(self) -> PathBuf {
        PathBuf::from(format!("/sys/bus/pci/devices/{self}"))
    }
}

fn parse(text: &str) -> Option<(CardAddress, Option<u8>)> {
    let hex = |digits: &str, most: u32| {
        let plain = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let number = u32::from_str_radix(digits, 16).ok()?;
        (plain && number <= most).then_some(number)
    };
    let (card, function) = match text.trim().split_once('.') {
        Some((card, function)) => (card, Some(hex(function, 7)? as u8)),
        None => (text.trim(), None),
    };
    let (domain, bus, device) = match card.split(':').collect::<Vec<_>>()[..] {
        [bus, device] => ("0", bus, device),
        [domain, bus, device] => (domain, bus, device),
        _ => return None,
    };
    let card = CardAddress {
        domain: hex(domain, u32::MAX)?,
        bus: hex(bus, 0xff)? as u8,
        device: hex(device, 0x1f)? as u8,
    };
    Some((card, function))
}

impl FromStr for PciAddress {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        match parse(text) {
            Some((card, Some(function))) => Ok(Self { card, function }),
            _ => Err(BadAddress(text.into())),
        }
    }
}

/// The address of any port names its card too.
impl FromStr for CardAddress {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        Ok(parse(text).ok_or_else(|| BadAddress(text.into()))?.0)
    }
}

impl fmt::Display for CardAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:04x}:{:02x}:{:02x}",
            self.domain, self.bus, self.device
        )
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.card, self.function)
    }
}

macro_rules! stored_as_text {
    ($($address:ty),*) => {$(
        impl TryFrom<String> for $address {
            type Error = BadAddress;

            fn try_from(text: String) -> Result<Self, BadAddress> {
                text.parse()
            }
        }

        impl From<$address> for String {
            fn from(address: $address) -> Self {
                address.to_string()
            }
        }
    )*};
}
stored_as_text!(CardAddress, PciAddress);

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("0000:3b:00.1")]
    #[case("0000:3B:00.1")]
    #[case("3b:00.1")]
    #[case(" 3B:0.1 ")]
    #[case("00000000:3b:00.1")]
    fn every_spelling_reads_the_same(#[case] text: &str) {
        assert_eq!(
            text.parse::<PciAddress>().unwrap().to_string(),
            "0000:3b:00.1"
        );
        assert_eq!(
            text.parse::<CardAddress>().unwrap().to_string(),
            "0000:3b:00"
        );
    }

    #[rstest]
    fn anything_else_is_refused(
        #[values(
            "",
            "mlx5_0",
            "3b:00",
            "3b:00.8",
            "3b:20.0",
            "100:00.0",
            "+3:00.0",
            "0:0:0:0.0"
        )]
        text: &str,
    ) {
        assert_eq!(text.parse::<PciAddress>(), Err(BadAddress(text.into())));
    }
}
