//! Replaces what identifies a lab, with one stand-in for each thing wherever it appears.
//!
//! PCI and loopback addresses stay: they tell nothing of a lab, and a reproducer needs them.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::Site;

/// A name this long is replaced even inside other text, as in a packet. A shorter one must stand alone.
const DISTINCTIVE: usize = 8;
const MAC_LEN: usize = "00:00:00:00:00:00".len();
/// Where clauses cite their sources.
const PUBLIC: [&str; 6] = [
    ".nvidia.com",
    ".github.com",
    ".rfc-editor.org",
    ".ietf.org",
    ".opentelemetry.io",
    ".prometheus.io",
];
const LONGEST_NAME: usize = 253;

#[derive(Default)]
pub struct Redactor {
    /// Names and their stand-ins, longest first.
    names: Vec<(String, String)>,
    hosts: usize,
    /// Versions, which may look like IPv4 addresses.
    versions: String,
    /// The stand-in of each address, both in network order.
    addresses: HashMap<Vec<u8>, Vec<u8>>,
}

impl Redactor {
    pub fn new(site: &Site, also: &[String]) -> Self {
        let environment = &site.environment;
        let mut redactor = Self::default();
        site.hosts.iter().for_each(|host| redactor.add_host(host));
        let expected = site
            .runs
            .iter()
            .flat_map(|run| &run.plan.expected.cards)
            .map(|card| &card.serial);
        for (n, serial) in environment
            .cards
            .iter()
            .map(|card| &card.serial)
            .chain(expected)
            .flatten()
            .enumerate()
        {
            redactor.add_name(serial, format!("serial-{}", n + 1));
        }
        for (n, word) in also.iter().enumerate() {
            redactor.add_name(word, format!("redacted-{}", n + 1));
        }
        let of_cards = environment
            .cards
            .iter()
            .flat_map(|card| [&card.firmware, &card.driver]);
        let versions = environment
            .version_sources
            .values()
            .chain([&environment.doca_version, &environment.kernel])
            .chain(of_cards);
        redactor.versions = Vec::from_iter(versions.flatten().cloned()).join(" ");
        redactor
    }

    fn add_name(&mut self, name: &str, stand_in: String) {
        if !name.is_empty() && self.stand_in_of(name).is_none() {
            let place = self
                .names
                .partition_point(|(known, _)| known.len() >= name.len());
            self.names.insert(place, (name.into(), stand_in));
        }
    }

    fn stand_in_of(&self, name: &str) -> Option<&String> {
        self.names
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, stand_in)| stand_in)
    }

    /// The ticket of a merged report names the other machines on which its cause shows.
    pub fn add_neighbours(&mut self, own: &Site, sites: &[Site]) {
        let others = || sites.iter().filter(|site| !std::ptr::eq(*site, own));
        others()
            .flat_map(|site| &site.hosts)
            .for_each(|host| self.add_host(host));
        let serials = others()
            .flat_map(|site| &site.environment.cards)
            .filter_map(|card| card.serial.as_ref());
        for (n, serial) in serials.enumerate() {
            self.add_name(serial, format!("other-serial-{}", n + 1));
        }
    }

    fn add_host(&mut self, host: &str) {
        let short = host.split('.').next().unwrap_or(host);
        if short == "localhost" || !short.contains(|c: char| c.is_ascii_alphabetic()) {
            return;
        }
        let stand_in = self.stand_in_of(short).cloned().unwrap_or_else(|| {
            self.hosts += 1;
            format!("host-{}", self.hosts)
        });
        self.add_name(host, stand_in.clone());
        self.add_name(short, stand_in);
    }

    pub fn apply(mut self, files: &mut [(String, Vec<u8>)]) {
        for (_, bytes) in files.iter().filter(|(_, bytes)| !is_binary(bytes)) {
            self.learn_hosts(&String::from_utf8_lossy(bytes));
        }
        for (name, bytes) in files.iter_mut() {
            *name = String::from_utf8_lossy(&self.replace(name.as_bytes(), false)).into();
            *bytes = self.replace(bytes, is_binary(bytes));
        }
        // Only now are all the addresses known that a packet may hold as plain bytes.
        for (_, bytes) in files.iter_mut().filter(|(_, bytes)| is_binary(bytes)) {
            self.replace_raw_addresses(bytes);
        }
    }

    /// Peers and receivers show up in URLs, and our own host with its domain.
    fn learn_hosts(&mut self, text: &str) {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '.';
        let in_urls = text.split("://").skip(1).filter_map(|rest| {
            let authority = rest
                .split(|c: char| !in_name(c) && !"@:_".contains(c))
                .next()?;
            authority.rsplit('@').next()?.split(':').next()
        });
        let public = |host: &str| PUBLIC.iter().any(|site| format!(".{host}").ends_with(site));
        let is_ours = |word: &&str| {
            word.split_once('.').is_some_and(|(short, domain)| {
                domain.contains('.') && self.stand_in_of(short).is_some()
            })
        };
        let qualified: Vec<_> = text
            .split(|c| !in_name(c))
            .map(|word| word.trim_end_matches('.'))
            .filter(is_ours)
            .collect();
        for host in in_urls
            .map(|host| host.trim_end_matches('.'))
            .chain(qualified)
        {
            if !public(host) && host.len() <= LONGEST_NAME {
                self.add_host(host);
            }
        }
    }

    fn replace(&mut self, bytes: &[u8], keep_length: bool) -> Vec<u8> {
        let mut out = Vec::with_capacity(bytes.len());
        let mut at = 0;
        while at < bytes.len() {
            let starts_word = starts_word(&bytes[..at]);
            let rest = &bytes[at..];
            let address = if starts_word {
                self.address_at(rest, &bytes[..at])
            } else {
                None
            };
            let Some((length, stand_in)) = address.or_else(|| self.name_at(rest, starts_word))
            else {
                out.push(bytes[at]);
                at += 1;
                continue;
            };
            out.extend_from_slice(stand_in.as_bytes());
            at += length;
            if keep_length {
                out.resize(at, b'_');
            }
        }
        out
    }

    fn name_at(&self, rest: &[u8], starts_word: bool) -> Option<(usize, String)> {
        let (name, stand_in) = self.names.iter().find(|(name, _)| {
            rest.get(..name.len())
                .is_some_and(|text| text.eq_ignore_ascii_case(name.as_bytes()))
                && (name.len() >= DISTINCTIVE || (starts_word && ends_word(rest, name.len())))
        })?;
        Some((name.len(), stand_in.clone()))
    }

    fn address_at(&mut self, rest: &[u8], before: &[u8]) -> Option<(usize, String)> {
        let token = |allowed: fn(&u8) -> bool| {
            let length = rest
                .iter()
                .take(64)
                .take_while(|byte| allowed(byte))
                .count();
            str::from_utf8(&rest[..length])
                .unwrap_or_default()
                .trim_end_matches('.')
        };
        let wide = token(|byte| byte.is_ascii_hexdigit() || b":.".contains(byte));
        if let Some(mac) = mac_at(rest) {
            let octets: Vec<_> = self
                .stand_in(&mac, &[2, 0, 0, 0, 0, 0])
                .iter()
                .map(|octet| format!("{octet:02x}"))
                .collect();
            return Some((MAC_LEN, octets.join(":")));
        }
        let v6 = [wide, wide.strip_suffix(':').unwrap_or(wide)]
            .into_iter()
            .find(|text| text.parse::<Ipv6Addr>().is_ok());
        let v6 = v6.filter(|text| text.contains(|c: char| c.is_ascii_digit()));
        let text = v6.unwrap_or_else(|| token(|byte| byte.is_ascii_digit() || *byte == b'.'));
        let address: IpAddr = text.parse().ok()?;
        let inside_number = matches!(before, [.., digit, b'.'] if digit.is_ascii_digit());
        if inside_number
            || !ends_word(rest, text.len())
            || address.is_loopback()
            || address.is_unspecified()
            || self.versions.contains(text)
        {
            return None;
        }
        // The ranges that are set aside for benchmarks and for documents.
        let stand_in = match address {
            IpAddr::V4(v4) => {
                IpAddr::from(self.stand_in(&v4.octets(), &Ipv4Addr::new(198, 18, 0, 0).octets()))
            }
            IpAddr::V6(v6) => IpAddr::from(self.stand_in(
                &v6.octets(),
                &Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 0).octets(),
            )),
        };
        Some((text.len(), stand_in.to_string()))
    }

    fn stand_in<const N: usize>(&mut self, address: &[u8; N], base: &[u8; N]) -> [u8; N] {
        let mut next = *base;
        let serial = (self.addresses.len() + 1).to_le_bytes();
        for (octet, step) in next.iter_mut().rev().zip(&serial[..3]) {
            *octet = octet.wrapping_add(*step);
        }
        let known = self
            .addresses
            .entry(address.to_vec())
            .or_insert_with(|| next.to_vec());
        known.as_slice().try_into().unwrap_or(next)
    }

    fn replace_raw_addresses(&self, bytes: &mut [u8]) {
        let mut may_start = [false; 256];
        self.addresses
            .keys()
            .for_each(|address| may_start[usize::from(address[0])] = true);
        let mut at = 0;
        while at < bytes.len() {
            let lengths: &[usize] = if may_start[usize::from(bytes[at])] {
                &[16, 6, 4]
            } else {
                &[]
            };
            match lengths
                .iter()
                .find_map(|length| self.addresses.get(bytes.get(at..at + length)?))
            {
                Some(stand_in) => {
                    bytes[at..at + stand_in.len()].copy_from_slice(stand_in);
                    at += stand_in.len();
                }
                None => at += 1,
            }
        }
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0)
}

/// The `n` of an escaped line break is not part of the word that follows it.
fn starts_word(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', _]) || !before.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn ends_word(bytes: &[u8], at: usize) -> bool {
    !bytes.get(at).is_some_and(u8::is_ascii_alphanumeric)
}

fn mac_at(rest: &[u8]) -> Option<[u8; 6]> {
    let text = rest.get(..MAC_LEN)?;
    let separated = |separator: &u8| (2..MAC_LEN).step_by(3).all(|at| text[at] == *separator);
    if !b":-".iter().any(separated) || !ends_word(rest, MAC_LEN) {
        return None;
    }
    let digits: Vec<u8> = text.chunks(3).flat_map(|pair| [pair[0], pair[1]]).collect();
    let mac: [u8; 6] = hex::decode(digits).ok()?.try_into().ok()?;
    // These two name nobody, and would match half of any binary file.
    (mac != [0; 6] && mac != [0xff; 6]).then_some(mac)
}

/// Any file, as text and as binary. No serial is left in it, and a binary one keeps its length.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    const SERIAL: &str = "MT2334X00ABC";
    let mut redactor = Redactor::default();
    redactor.add_host("lab7.corp.example");
    redactor.add_name(SERIAL, "serial-1".into());
    let text = [data, SERIAL.as_bytes(), data].concat();
    let binary = [&text[..], b"\0"].concat();
    let length = binary.len();
    let mut files = [text, binary].map(|bytes| (String::new(), bytes));
    redactor.apply(&mut files);
    assert_eq!(files[1].1.len(), length);
    for (_, bytes) in files {
        assert!(!String::from_utf8_lossy(&bytes).contains(SERIAL));
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn redactor() -> Redactor {
        let mut redactor = Redactor {
            versions: "24.10.1.1".into(),
            ..Redactor::default()
        };
        redactor.add_host("lab7");
        redactor.add_name("MT2334X00ABC", "serial-1".into());
        redactor
    }

    #[rstest]
    #[case(
        "LAB7 lab7.corp.example lab7_data lab70",
        "host-1 host-1 host-1_data lab70"
    )]
    #[case(r"a\nlab7 snMT2334X00ABC", r"a\nhost-1 snserial-1")]
    #[case(
        "10.1.2.3:9995, 10.1.2.4 and 10.1.2.3.",
        "198.18.0.1:9995, 198.18.0.2 and 198.18.0.1."
    )]
    #[case(
        "[fe80::1c2:3]:4317 B8:3F:D2:01:02:03",
        "[2001:db8::1]:4317 02:00:00:00:00:02"
    )]
    #[case(
        "http://me@otel.corp.example:4318 is otel",
        "http://me@host-2:4318 is host-2"
    )]
    fn what_names_a_lab_is_replaced(#[case] text: &str, #[case] redacted: &str) {
        let mut files = [(String::new(), text.into())];
        redactor().apply(&mut files);
        assert_eq!(String::from_utf8_lossy(&files[0].1), redacted);
    }

    #[test]
    fn what_a_vendor_needs_stays() {
        let text = "exporter::dts::a@0000:03:00.0 127.0.0.1 ::1 3.6.0071 24.10.1.1 12:30:01 https://docs.nvidia.com/doca";
        let mut files = [(String::new(), text.into())];
        redactor().apply(&mut files);
        assert_eq!(String::from_utf8_lossy(&files[0].1), text);
    }

    #[test]
    fn a_packet_keeps_its_length_and_agrees_with_the_log() {
        let mut files = [
            (
                "lab7.bin".into(),
                b"\0MT2334X00ABC\0\x0a\x01\x02\x03".to_vec(),
            ),
            ("log".into(), b"10.1.2.3".to_vec()),
        ];
        redactor().apply(&mut files);
        assert_eq!(
            files[0],
            (
                "host-1.bin".into(),
                b"\0serial-1____\0\xc6\x12\x00\x01".to_vec()
            )
        );
        assert_eq!(files[1].1, b"198.18.0.1");
    }
}
