//! PCI addresses.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub domain: u16,
    pub bus: u8,
    pub device: u8,
    pub function: u8,
}

impl Address {
    /// Takes `dddd:bb:dd.f` or `bb:dd.f`, in either case.
    pub fn parse(text: &str) -> Option<Self> {
        let (slot, function) = text.split_once('.')?;
        let (domain, bus, device) = match slot.split(':').collect::<Vec<_>>()[..] {
            [bus, device] => ("0000", bus, device),
            [domain, bus, device] => (domain, bus, device),
            _ => return None,
        };
        Some(Self {
            domain: hex(domain, 4)?,
            bus: hex(bus, 2)? as u8,
            device: hex(device, 2)? as u8,
            function: hex(function, 1)? as u8,
        })
    }
}

fn hex(text: &str, digits: usize) -> Option<u16> {
    let well_formed = text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    u16::from_str_radix(text, 16).ok().filter(|_| well_formed)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:04x}:{:02x}:{:02x}.{:x}",
            self.domain, self.bus, self.device, self.function
        )
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("0000:3b:00.1", Some("0000:3b:00.1"))]
    #[case("3B:00.1", Some("0000:3b:00.1"))]
    #[case("3b:00", None)]
    #[case("+b:00.1", None)]
    #[case("0:0000:3b:00.1", None)]
    fn long_and_short_forms_are_read(#[case] text: &str, #[case] expected: Option<&str>) {
        assert_eq!(
            Address::parse(text)
                .map(|address| address.to_string())
                .as_deref(),
            expected
        );
    }
}
