//! A lab's `rigs.txt`.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use doca_hil_base::text_of;

const NAME_RULE: &str = "up to 40 lower-case letters, digits and hyphens";

pub struct Row {
    pub rig: String,
    /// Rigs with one card never run at once.
    pub card: Option<String>,
    pub shards: u8,
    /// `auto`, `sim` or a folder.
    pub doca: String,
    pub arguments: Vec<String>,
}

impl Row {
    pub fn is_simulated(&self) -> bool {
        self.doca == "sim"
    }

    pub fn is_a_qualification(&self) -> bool {
        self.arguments.join("=").contains("--profile=qualification")
    }
}

pub fn read(lab: &Path) -> anyhow::Result<Vec<Row>> {
    let path = lab.join("rigs.txt");
    let table = path.display();
    ensure!(
        path.is_file(),
        "{table} is missing; examples/lab shows what a lab's folder holds"
    );
    let bytes = fs_err::read(&path)?;
    let text = text_of(&bytes).with_context(|| format!("{table} is not text; save it as UTF-8"))?;
    let mut rows = Vec::new();
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let words = Vec::from_iter(
            line.split('#')
                .next()
                .unwrap_or_default()
                .split_whitespace(),
        );
        if !words.is_empty() {
            rows.push(
                row(lab, &words, &rows)
                    .map_err(|problem| anyhow!("{table}:{number}: {problem}"))?,
            );
        }
    }
    ensure!(
        !rows.is_empty(),
        "{table} names no rig; add a line for each"
    );
    Ok(rows)
}

fn is_a_name(word: &str) -> bool {
    word.len() <= 40
        && !word.starts_with('-')
        && word
            .bytes()
            .all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn row(lab: &Path, words: &[&str], earlier: &[Row]) -> anyhow::Result<Row> {
    let (&[rig, card, shards, doca], arguments) = words
        .split_first_chunk()
        .context("a line needs RIG CARD SHARDS DOCA, and then any arguments")?;
    ensure!(is_a_name(rig), "a rig's name is {NAME_RULE}");
    ensure!(
        earlier.iter().all(|it| it.rig != rig),
        "{rig} is named twice; give each rig one line"
    );
    let file = lab.join(format!("rigs/{rig}.toml"));
    ensure!(
        file.is_file(),
        "{} is missing; 'doca-hil init' on that machine writes one",
        file.display()
    );
    ensure!(
        card == "-" || is_a_name(card),
        "a card's name is {NAME_RULE}, or - for none"
    );
    let shards = shards
        .parse()
        .ok()
        .filter(|it| (1..100).contains(it))
        .context("the number of shards is from 1 to 99")?;
    ensure!(
        doca == "auto" || doca == "sim" || doca.starts_with('/'),
        "DOCA is auto, sim or an absolute path"
    );
    ensure!(
        !arguments.iter().any(|it| it.contains(['\'', '"', '\\'])),
        "arguments are split at blanks, and take no quotes or backslashes"
    );
    Ok(Row {
        rig: rig.into(),
        card: (card != "-").then(|| card.into()),
        shards,
        doca: doca.into(),
        arguments: arguments.iter().map(|it| it.to_string()).collect(),
    })
}
