//! Reads a rig file, and points at the line when something in it is wrong.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use doca_hil_base::text_of;
use doca_hil_ffi::Release;
use doca_hil_receivers::open_input;
use doca_hil_reports::abridged;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use toml::de::{DeTable, DeValue, Deserializer};

use super::rules::Rules;
use super::{FORMAT, Rig};
use crate::lab::Platform;

const SIZE_LIMIT: u64 = 1 << 20;
/// A problem may quote a value, and a value may fill the file.
const LONGEST_PROBLEM: usize = 2000;

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct RigError {
    path: PathBuf,
    line: Option<usize>,
    problem: String,
}

#[derive(Clone, Debug)]
pub struct RigFile {
    pub path: PathBuf,
    pub rig: Rig,
    pub(crate) rules: Rules,
    text: String,
}

impl RigFile {
    pub fn read(path: &Path) -> Result<Self, RigError> {
        let whole_file = |problem| RigError {
            path: path.into(),
            line: None,
            problem,
        };
        let mut bytes = Vec::new();
        open_input(path)
            .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes))
            .map_err(|error| whole_file(format!("{error}; `doca-hil init` writes a rig file")))?;
        if bytes.len() as u64 > SIZE_LIMIT {
            return Err(whole_file(
                "a rig file may have at most 1 MiB; check that it is the right file".into(),
            ));
        }
        let text = text_of(&bytes).ok_or_else(|| whole_file("save this file as UTF-8".into()))?;
        Self::parse(path, &text)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, RigError> {
        let mut file = Self {
            path: path.into(),
            rig: Rig::default(),
            rules: Rules::default(),
            text: text_of(text.as_bytes())
                .unwrap_or_default()
                .replace("\r\n", "\n"),
        };
        file.check_format()?;
        (file.rules, file.rig) = file.decode()?;
        file.check_meaning()?;
        file.settle_rules()?;
        if let (Some(layouts), Some(folder)) = (&mut file.rig.layouts, path.parent()) {
            *layouts = std::path::absolute(folder.join(&*layouts)).unwrap_or(layouts.clone());
        }
        Ok(file)
    }

    fn decode(&self) -> Result<(Rules, Rig), RigError> {
        let located = |error: toml::de::Error| {
            let offset = error.span().map(|span| span.start);
            self.error_at_offset(offset, with_suggestion(error.message()))
        };
        let mut table = DeTable::parse(&self.text).map_err(located)?;
        // A copy that failed leaves such a file, and it would hold a run to nothing.
        if table.get_ref().is_empty() {
            let problem = "this file sets nothing; `doca-hil init -` prints a rig for this machine";
            return Err(self.error_at_offset(None, problem.into()));
        }
        let rules = Rules::deserialize(Deserializer::from(table.clone())).map_err(located)?;
        Rules::remove_from(table.get_mut());
        let rig = Rig::deserialize(Deserializer::from(table)).map_err(located)?;
        Ok((rules, rig))
    }

    /// The same for a copy that differs only in encoding or line ends.
    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.text))
    }

    /// Comes first, since a newer format would otherwise show up as unknown keys.
    fn check_format(&self) -> Result<(), RigError> {
        let table: toml::Table = toml::from_str(&self.text).unwrap_or_default();
        match table.get("format").and_then(toml::Value::as_integer) {
            Some(format) if format != i64::from(FORMAT) => Err(self.error(
                "format",
                format!("this doca-hil reads rig format {FORMAT}, not {format}; use a newer one"),
            )),
            _ => Ok(()),
        }
    }

    fn check_meaning(&self) -> Result<(), RigError> {
        if let Some(release) = &self.rig.expect.doca_release {
            let padded = format!("{release}.0");
            if Release::parse(&padded).is_none() {
                let problem = format!("{release:?} is not a release; write it like \"3.6\"");
                return Err(self.error("expect.doca_release", problem));
            }
        }
        let receivers = self.rig.receivers.validate();
        receivers.map_err(|problem| self.error("receivers", problem.to_string()))?;
        let mut addresses = HashSet::new();
        for (index, card) in self.rig.cards.iter().enumerate() {
            if !addresses.insert(card.pci) {
                let problem = format!(
                    "card {} is named twice; name it once, with a [[card.port]] for each port",
                    card.pci
                );
                return Err(self.error(&format!("card.{index}.pci"), problem));
            }

            for (number, port) in card.ports.iter().enumerate() {
                let at = |key| format!("card.{index}.port.{number}.{key}");
                if port.pci.card() != card.pci {
                    let problem = format!(
                        "{} is no port of card {}; did you mean \"{1}.{}\"?",
                        port.pci,
                        card.pci,
                        port.pci.function()
                    );
                    return Err(self.error(&at("pci"), problem));
                }
                if card.ports[..number]
                    .iter()
                    .any(|other| other.pci == port.pci)
                {
                    let problem = format!("port {} is named twice; keep one", port.pci);
                    return Err(self.error(&at("pci"), problem));
                }
                port.check(card.reserved == Some(true))
                    .map_err(|(key, problem)| self.error(&at(key), problem))?;
            }
        }
        Ok(())
    }

    /// Each card and port must be on this machine, and be the one that the serial names.
    pub fn check_cards(&self, platform: &Platform) -> Result<(), RigError> {
        if !platform.listed {
            return Ok(());
        }
        let found: Vec<String> = platform.ports.keys().map(ToString::to_string).collect();
        let absent = |key: String, address: String| {
            let problem = match &found[..] {
                [] => format!("{address} is absent: DOCA lists no device; check lspci and mlx5_ib"),
                all => format!("{address} is absent: DOCA lists {}", all.join(", ")),
            };
            self.error(&key, suggest(problem, nearest(&address, found.clone())))
        };
        for (index, card) in self.rig.cards.iter().enumerate() {
            let Some(facts) = platform.card_facts(card.pci) else {
                return Err(absent(format!("card.{index}.pci"), card.pci.to_string()));
            };
            if let (Some(named), Some(real)) = (&card.serial, &facts.serial)
                && !named.trim().eq_ignore_ascii_case(real)
            {
                let problem = format!(
                    "the card at {} has serial {real:?}, not {named:?}",
                    card.pci
                );
                return Err(self.error(&format!("card.{index}.serial"), problem));
            }
            for (number, port) in card.ports.iter().enumerate() {
                if !platform.ports.contains_key(&port.pci) {
                    let key = format!("card.{index}.port.{number}.pci");
                    return Err(absent(key, port.pci.to_string()));
                }
            }
        }
        let mut named = self.ports_in_rules();
        match named.find(|(_, port)| !platform.ports.contains_key(port)) {
            Some((key, port)) => Err(absent(key, port.to_string())),
            None => self.check_models(platform),
        }
    }

    /// `keys` is a dotted path such as `card.0.pci`. The line is that of the deepest key present.
    pub(crate) fn error(&self, keys: &str, problem: String) -> RigError {
        let offset = DeTable::parse(&self.text).ok().and_then(|table| {
            let mut value = &DeValue::Table(table.into_inner());
            let mut offset = None;
            for key in keys.split('.') {
                let inner = match key.parse::<usize>() {
                    Ok(index) => value.get(index),
                    Err(_) => value.get(key),
                };
                let Some(inner) = inner else { break };
                (value, offset) = (inner.get_ref(), Some(inner.span().start));
            }
            offset
        });
        self.error_at_offset(offset, problem)
    }

    fn error_at_offset(&self, offset: Option<usize>, problem: String) -> RigError {
        let before = offset.and_then(|offset| self.text.get(..offset));
        RigError {
            path: self.path.clone(),
            line: before.map(|before| before.matches('\n').count() + 1),
            problem: abridged(&problem, LONGEST_PROBLEM).into(),
        }
    }
}

/// serde quotes an unknown name in backticks, and then each valid one.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let wrong = quoted.next().filter(|_| message.starts_with("unknown "));
    let choice = wrong.and_then(|wrong| nearest(wrong, quoted.map(String::from)));
    suggest(message.into(), choice)
}

pub(crate) fn suggest(problem: String, choice: Option<String>) -> String {
    match choice {
        Some(choice) => format!("{problem}; did you mean \"{choice}\"?"),
        None => problem,
    }
}

/// The valid choice that is most like a wrong one.
pub fn nearest(wrong: &str, choices: impl IntoIterator<Item = String>) -> Option<String> {
    // The distance takes time and memory in the product of the lengths.
    let wrong = format!("{wrong:.200}").to_lowercase();
    let choices = choices.into_iter();
    choices.min_by_key(|choice| strsim::damerau_levenshtein(&wrong, choice))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    const CLEAN: &str = "format = 1\n[[card]]\npci = \"0000:3b:00\"\nreserved = true\n";

    #[rstest]
    #[case(
        "[[card]]\npci = \"03:00\"\nreservd = true",
        "line 3",
        "did you mean \"reserved\""
    )]
    #[case(
        "[[card]]\npci = \"03:00\"\nreserved = \"yes\"",
        "line 3",
        "expected a boolean"
    )]
    #[case(
        "[[card]]\npci = \"03:00\"\ndomains = [\"PHY\"]",
        "line 3",
        "did you mean \"phy\""
    )]
    #[case("[[card]]\npci = \"mlx5_0\"", "line 2", "not a PCI address")]
    #[case(
        "[[card]]\npci = \"3B:00.0\"\n[[card]]\npci = \"0000:3b:00.1\"",
        "line 4",
        "named twice"
    )]
    #[case(
        "[[card]]\npci = \"03:00\"\n[[card.port]]\npci = \"04:00.1\"",
        "line 4",
        "\"0000:03:00.1\"?"
    )]
    #[case("new_key = 1\nformat = 2", "line 2", "use a newer one")]
    #[case("[expect]\ndoca_release = \"latest\"", "line 2", "not a release")]
    #[case("[deadlines]\ncase_seconds = 0", "line 2", "nonzero")]
    #[case("\n\n[[card", "line 3", "")]
    fn an_error_names_the_line_and_the_remedy(
        #[case] text: &str,
        #[case] line: &str,
        #[case] remedy: &str,
    ) {
        let error = RigFile::parse(Path::new("rig.toml"), text)
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(&format!("rig.toml, {line}: ")), "{error}");
        assert!(error.contains(remedy), "{error}");
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let clean = RigFile::parse(Path::new("rig.toml"), CLEAN).unwrap();
        for bytes in [windows.clone().into_bytes(), utf16] {
            let file = RigFile::parse(Path::new("rig.toml"), &text_of(&bytes).unwrap()).unwrap();
            assert_eq!(file.sha256(), clean.sha256());
            assert_eq!(file.rig.cards[0].reserved, Some(true));
        }
    }
}
