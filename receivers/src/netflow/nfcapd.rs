//! The real nfcapd, read back with nfdump.

use std::fs;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

use super::{Field, Flow, Template};
use crate::Result;
use crate::containers::{Container, Spec};
use crate::net::Port;
use crate::scratch::{no_scratch, open_folder, scratch_in};

/// nfcapd shows flows only when it closes a file, and allows no shorter interval.
pub(super) const ROTATION: Duration = Duration::from_secs(2);
const FOLDER: &str = "/flows";

/// nfdump's name for each field that it keeps whatever else is in the record, and our width for it.
/// VLANs and times are left out: it merges fields 58 and 59, and field 148 makes it lose the times.
const KEPT: [(&str, u16, u16); 24] = [
    ("in_bytes", 1, 8),
    ("in_packets", 2, 8),
    ("proto", 4, 1),
    ("src_tos", 5, 1),
    ("tcp_flags", 6, 1),
    ("src_port", 7, 2),
    ("src4_addr", 8, 4),
    ("src_mask", 9, 1),
    ("input_snmp", 10, 4),
    ("dst_port", 11, 2),
    ("dst4_addr", 12, 4),
    ("dst_mask", 13, 1),
    ("output_snmp", 14, 4),
    ("ip4_next_hop", 15, 4),
    ("src_as", 16, 4),
    ("dst_as", 17, 4),
    ("src6_addr", 27, 16),
    ("dst6_addr", 28, 16),
    ("in_src_mac", 56, 6),
    ("out_dst_mac", 57, 6),
    ("direction", 61, 1),
    ("ip6_next_hop", 62, 16),
    ("in_dst_mac", 80, 6),
    ("out_src_mac", 81, 6),
];

pub(super) fn keeps(field: u16) -> bool {
    KEPT.iter().any(|&(_, id, _)| id == field)
}

pub(super) struct Nfcapd {
    pub container: Container,
    pub port: Port,
    files: PathBuf,
    _scratch: TempDir,
}

impl Nfcapd {
    pub(super) fn start(image: String) -> Result<Self> {
        let (port, scratch) = (Port::reserve()?, scratch_in(&std::env::temp_dir())?);
        let files = open_folder(&scratch, "flows")?;
        let args = format!(
            "-b 127.0.0.1 -p {} -w {FOLDER} -t {} -B 4194304",
            port.address.port(),
            ROTATION.as_secs()
        );
        let container = Container::start(Spec {
            image,
            entrypoint: Some("nfcapd"),
            args: args.split(' ').map(String::from).collect(),
            mounts: vec![(files.clone(), FOLDER)],
            ..Spec::default()
        })?;
        container.wait_until(|| Ok(port.udp_drops()?.is_some()))?;
        Ok(Self {
            container,
            port,
            files,
            _scratch: scratch,
        })
    }

    /// Reads the files that nfcapd has closed, and deletes them.
    pub(super) fn take(&self) -> Result<Vec<Flow>> {
        let mut closed = Vec::new();
        for entry in fs::read_dir(&self.files).map_err(|error| no_scratch(&error))? {
            let name = entry.map_err(|error| no_scratch(&error))?.file_name();
            closed.extend(name.into_string().ok().filter(|name| is_closed(name)));
        }
        closed.sort();
        let mut flows = Vec::new();
        for name in closed {
            let path = format!("{FOLDER}/{name}");
            let output = self
                .container
                .run(&["nfdump", "-r", &path, "-o", "json"], &[])?;
            if output.code != 0 {
                let said = format!("{}{}", output.stderr, output.stdout);
                return Err(self
                    .container
                    .broken(&format!("cannot run nfdump ({said:.300})")));
            }
            flows.extend(parse(&output.stdout));
            fs::remove_file(self.files.join(name)).map_err(|error| no_scratch(&error))?;
        }
        Ok(flows)
    }
}

fn is_closed(name: &str) -> bool {
    name.strip_prefix("nfcapd.")
        .is_some_and(|time| time.bytes().all(|byte| byte.is_ascii_digit()))
}

/// nfdump prints a member a line and escapes no string, so its JSON can only be read by line.
pub(super) fn parse(json: &str) -> Vec<Flow> {
    let mut flows = Vec::new();
    let (mut fields, mut bytes) = (Vec::new(), Vec::new());
    for line in json.lines().map(|line| line.trim().trim_end_matches(',')) {
        if let Some((field, number)) = kept_member(line) {
            fields.push(field);
            bytes.extend(&number.to_be_bytes()[16 - usize::from(field.length)..]);
        } else if line == "}" && !fields.is_empty() {
            let fields = std::mem::take(&mut fields);
            flows.push(Flow {
                source_id: None,
                template: Arc::new(Template {
                    id: 0,
                    fields,
                    scope_fields: None,
                }),
                bytes: std::mem::take(&mut bytes).into(),
            });
        }
    }
    flows
}

fn kept_member(line: &str) -> Option<(Field, u128)> {
    let (name, value) = line.split_once(':')?;
    let (name, value) = (
        name.trim().trim_matches('"'),
        value.trim().trim_matches('"'),
    );
    let &(_, id, length) = KEPT.iter().find(|(kept, ..)| *kept == name)?;
    let number = match value.parse() {
        Ok(IpAddr::V4(address)) => address.to_bits().into(),
        Ok(IpAddr::V6(address)) => address.to_bits(),
        _ if name.ends_with("_mac") => u128::from_str_radix(&value.replace(':', ""), 16).ok()?,
        _ if name == "tcp_flags" => value
            .bytes()
            .fold(0, |bits, flag| bits << 1 | u128::from(flag != b'.')),
        _ => value.parse().ok()?,
    };
    Some((Field { id, length }, number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unescaped_string_spoils_no_other_field() {
        let flows = parse(
            "[\n {\n  \"tcp_flags\" : \"C..AP.SF\",\n  \"user_name\" : \"a\n\"\\\",\n  \
             \"in_src_mac\" : \"01:02:03:04:05:56\",\n  \"src6_addr\" : \"2001:db8::1b\"\n },\n \
             {\n  \"in_bytes\" : 18446744073709551613\n }\n]",
        );
        assert_eq!(flows.len(), 2);
        assert_eq!(flows[0].number(6), Some(0x9b));
        assert_eq!(flows[0].field(56), Some(&[1, 2, 3, 4, 5, 0x56][..]));
        assert_eq!(flows[0].number(27), Some(0x2001_0db8 << 96 | 0x1b));
        assert_eq!(flows[1].number(1), Some(u128::from(u64::MAX - 2)));
        assert!(parse("[\nNo matching flows\n\n]").is_empty());
    }
}
