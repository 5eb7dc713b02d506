//! The manual speaks of things that exist. Its Rust examples are compiled as doctests.

use std::fs;
use std::path::{Path, PathBuf};

use doca_hil_harness::Catalogue;

use crate::sources::{files_in, root};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let files = files_in(&root().join("docs"), "md").into_iter();
    files.chain([root().join("README.md")]).map(|file| {
        let text = fs::read_to_string(&file).unwrap();
        (file, text)
    })
}

/// The texts that follow `start`, each up to `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    let rests = text.split(start).skip(1);
    rests.filter_map(move |rest| Some(rest.split_once(end)?.0))
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|heading| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
        title.replace(is_dropped, "").replace(' ', "-") == anchor
    })
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for link in between(&text, "](", ")").filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            if !target.exists() || !(anchor.is_empty() || has_anchor(&target, anchor)) {
                broken.push(format!("{link} in {}", page.display()));
            }
        }
    }
    assert_eq!(broken, [] as [String; 0]);
}

/// A block of the language `rs` quotes the file that its first line names.
#[test]
fn every_quotation_is_in_its_file() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let mut quotations = 0;
    for (_, text) in pages() {
        for block in between(&text, "```rs\n// ", "```") {
            let (file, quotation) = block.split_once('\n').unwrap();
            let code = fs::read_to_string(root().join(file)).unwrap();
            assert!(squeezed(&code).contains(&squeezed(quotation)), "{block}");
            quotations += 1;
        }
    }
    assert!(quotations > 0);
}

#[test]
fn the_examples_take_no_clause_id_of_a_real_case() {
    let page = fs::read_to_string(root().join("docs/extending.md")).unwrap();
    let clauses: Vec<&str> = between(&page, "clause = \"", "\"").collect();
    assert!(!clauses.is_empty());
    // Someone who follows the recipe adds this one.
    let is_the_example = |name: &str| page.contains(&format!("fn {name}("));
    for case in Catalogue::declared().filter(|case| clauses.contains(&case.clause)) {
        assert!(is_the_example(case.name), "{} is taken", case.clause);
    }
}
