//! The text of a snapshot: a line for each case, with what it saw indented below it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{Entry, Section, Slot, Snapshot, Timing};
use crate::{Profile, RecordError, Side, Verdict};

const FORMAT: u32 = 1;
const HEADER: &str = "doca-hil snapshot, format ";
const SECTION: &str = "[platform]";
/// Shows that a file was not cut short, which would hide every regression after the cut.
const END: &str = "[end]";
const UNTESTED: &str = "untested";
const MOST_PORTS: usize = 64;

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}{FORMAT}")?;
        for section in &self.sections {
            write!(f, "\n{section}")?;
        }
        writeln!(f, "\n{END}")
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let platform = &self.platform;
        writeln!(f, "{SECTION}")?;
        writeln!(
            f,
            "target = {}",
            if platform.simulated {
                "simulated"
            } else {
                "real"
            }
        )?;
        writeln!(f, "doca = {}\ncard = {}", platform.doca, platform.card)?;
        writeln!(
            f,
            "firmware = {}\nside = {}",
            platform.firmware, platform.side
        )?;
        writeln!(f, "profile = {}", self.profile)?;
        if let Some(accepted) = self.accepted {
            writeln!(f, "accepted = {}", accepted.to_rfc3339())?;
        }
        if !self.cards.is_empty() {
            writeln!(
                f,
                "cards = {}",
                Vec::from_iter(self.cards.iter().cloned()).join(" ")
            )?;
        }
        write_facts(f, "with", &self.environment)?;
        write_facts(f, "with health of", &self.health)?;
        writeln!(f)?;
        let entries: Vec<_> = self
            .entries
            .iter()
            .map(|(slot, entry)| (slot, &**entry))
            .collect();
        let alike = |(a, x): &(&Slot, &Entry), (b, y): &(&Slot, &Entry)| {
            a.id == b.id && a.port.is_some() && x == y
        };
        for group in entries.chunk_by(alike) {
            let (slot, entry) = group[0];
            write!(
                f,
                "{:<12} {}",
                entry.verdict.map_or(UNTESTED, Verdict::name),
                slot.id
            )?;
            let ports: Vec<_> = group
                .iter()
                .filter_map(|(slot, _)| Some(slot.port?.to_string()))
                .collect();
            if !ports.is_empty() {
                write!(f, " @{}", ports.join(","))?;
            }
            writeln!(f)?;
            write_facts(f, "    can", &entry.capabilities)?;
            write_facts(f, "    saw", &entry.observations)?;
            for (name, Timing { value, noise, unit }) in &entry.timings {
                writeln!(f, "    measured {name} = {value} ± {noise} {unit}")?;
            }
        }
        Ok(())
    }
}

fn write_facts(
    f: &mut fmt::Formatter<'_>,
    word: &str,
    facts: &BTreeMap<String, String>,
) -> fmt::Result {
    facts.iter().try_for_each(|(name, value)| {
        writeln!(f, "{}", format!("{word} {name} = {value}").trim_end())
    })
}

/// What a baseline, with all its files, may still hold. A line counts once for each port that it names.
pub struct Room {
    sections: usize,
    lines: usize,
    bytes: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            sections: 4096,
            lines: 2_000_000,
            bytes: 256 << 20,
        }
    }
}

impl Room {
    fn take(&mut self, line: &str, ports: usize) -> Option<()> {
        self.sections = self.sections.checked_sub((line == SECTION).into())?;
        self.lines = self.lines.checked_sub(ports)?;
        self.bytes = self.bytes.checked_sub(ports * line.len())?;
        Some(())
    }

    fn refusal(path: &Path) -> RecordError {
        let Self {
            sections,
            lines,
            bytes,
        } = Self::default();
        let problem = format!(
            "a baseline may have {sections} platforms, {lines} lines and {} MiB, counting each port; \
             remove the platforms that you no longer test",
            bytes >> 20
        );
        RecordError::malformed(path, problem)
    }
}

pub fn parse(path: &Path, text: &str, room: &mut Room) -> Result<Snapshot, RecordError> {
    let malformed = |problem: &str| {
        RecordError::malformed(
            path,
            format!("{problem}; restore the file, or write it again with `doca-hil golden accept`"),
        )
    };
    let mut lines = text
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty());
    let format = lines
        .next()
        .and_then(|(line, _)| line.strip_prefix(HEADER)?.parse().ok());
    RecordError::check_format(
        path,
        format.ok_or_else(|| malformed("this is not a snapshot"))?,
        FORMAT,
    )?;
    let mut reader = Parser::default();
    let mut ended = false;
    for (line, number) in lines {
        room.take(line, reader.ports_of(line))
            .ok_or_else(|| Room::refusal(path))?;
        if line == END && !ended {
            ended = true;
        } else if ended || reader.read(line).is_none() {
            return Err(malformed(&format!(
                "line {number} is not part of a snapshot"
            )));
        }
    }
    if !ended {
        return Err(malformed("the snapshot is cut short"));
    }
    let whole = |Section { platform: p, .. }: &Section| !(p.doca.is_empty() || p.card.is_empty());
    if !reader.sections.iter().all(whole) {
        return Err(malformed("a platform lacks its `doca` or `card` line"));
    }
    Ok(Snapshot {
        sections: reader.sections.into_iter().map(Arc::new).collect(),
    })
}

#[derive(Default)]
struct Parser {
    sections: Vec<Section>,
    /// The slots of the last case line, which the lines below it describe.
    slots: Vec<Slot>,
}

impl Parser {
    /// How many copies of this line reading it may make.
    fn ports_of(&self, line: &str) -> usize {
        match line.split_once(" @") {
            Some((_, ports)) if !line.contains(" =") => ports.splitn(MOST_PORTS, ',').count(),
            None if !line.contains(" =") => 1,
            _ => self.slots.len().max(1),
        }
    }

    fn read(&mut self, line: &str) -> Option<()> {
        if line == SECTION {
            self.sections.push(Section::default());
            self.slots.clear();
            return Some(());
        }
        let (word, rest) = line.split_once(' ')?;
        let Some((name, value)) = line[word.len()..].split_once(" =") else {
            return self.read_case(word, rest.trim());
        };
        let (name, value) = (name.trim(), value.trim());
        let section = self.sections.last_mut()?;
        match word {
            "target" => {
                section.platform.simulated =
                    ["real", "simulated"].iter().position(|&v| v == value)? == 1
            }
            "doca" => section.platform.doca = value.into(),
            "card" => section.platform.card = value.into(),
            "firmware" => section.platform.firmware = value.into(),
            "side" => {
                section.platform.side = [Side::Host, Side::Arm]
                    .into_iter()
                    .find(|s| s.name() == value)?
            }
            "profile" => section.profile = Profile::ALL.into_iter().find(|p| p.name() == value)?,
            "accepted" => section.accepted = Some(value.parse().ok()?),
            "cards" => section.cards = value.split(' ').map(String::from).collect(),
            "with" => drop(match name.strip_prefix("health of ") {
                Some(name) => section.health.insert(name.into(), value.into()),
                None => section.environment.insert(name.into(), value.into()),
            }),
            _ => {
                self.slots.first()?;
                for slot in &self.slots {
                    read_fact(
                        Arc::make_mut(section.entries.get_mut(slot)?),
                        word,
                        name,
                        value,
                    )?;
                }
            }
        }
        Some(())
    }

    fn read_case(&mut self, word: &str, rest: &str) -> Option<()> {
        let verdict = match word {
            UNTESTED => None,
            _ => Some(
                Verdict::ALL
                    .into_iter()
                    .find(|verdict| verdict.name() == word)?,
            ),
        };
        self.slots = match rest.split_once(" @") {
            None => vec![Slot {
                id: rest.into(),
                port: None,
            }],
            Some((id, ports)) => {
                let slot = |port: &str| {
                    Some(Slot {
                        id: id.into(),
                        port: Some(port.parse().ok()?),
                    })
                };
                ports
                    .splitn(MOST_PORTS, ',')
                    .map(slot)
                    .collect::<Option<_>>()?
            }
        };
        let entries = self.slots.iter().map(|slot| {
            (
                slot.clone(),
                Arc::new(Entry {
                    verdict,
                    ..Entry::default()
                }),
            )
        });
        self.sections.last_mut()?.entries.extend(entries);
        Some(())
    }
}

fn read_fact(entry: &mut Entry, word: &str, name: &str, value: &str) -> Option<()> {
    match word {
        "can" => drop(entry.capabilities.insert(name.into(), value.into())),
        "saw" => drop(entry.observations.insert(name.into(), value.into())),
        "measured" => {
            let (value, rest) = value.split_once(" ± ")?;
            let (noise, unit) = rest.split_once(' ').unwrap_or((rest, ""));
            let timing = Timing {
                value: value.parse().ok()?,
                noise: noise.parse().ok()?,
                unit: unit.into(),
            };
            entry.timings.insert(name.into(), timing);
        }
        _ => return None,
    }
    Some(())
}
