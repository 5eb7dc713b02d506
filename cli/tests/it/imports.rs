//! Within a crate, imports point one way.

use std::collections::BTreeMap;
use std::fs;

use rstest::rstest;

use crate::sources::{files_in, root, words};

/// Each module may use those after it, and none before it.
#[rstest]
#[case("harness", "compat fuzzing runner check steps case lab")]
#[case(
    "reports",
    "compat fuzzing bundle render history report compare results store policy snapshot record files error group text"
)]
#[case(
    "sim",
    "compat install dts control lab exporter reader common card abi mutants logger settings catalogue config release"
)]
fn imports_point_down(#[case] name: &str, #[case] order: &str) {
    let source = root().join(name).join("src");
    let order: Vec<&str> = order.split(' ').collect();
    let rank = |module: &str| order.iter().position(|it| *it == module);
    let homes = homes_of_reexports(&fs::read_to_string(source.join("lib.rs")).unwrap());
    let mut upward = Vec::new();
    for file in files_in(&source, "rs") {
        let path = file.strip_prefix(&source).unwrap().with_extension("");
        let parts: Vec<&str> = path.iter().map(|part| part.to_str().unwrap()).collect();
        if parts == ["lib"] {
            continue;
        }
        let own = rank(parts[0]).unwrap_or_else(|| panic!("give {} its place here", parts[0]));
        let depth = parts.iter().filter(|part| **part != "mod").count();
        let code = without_comments_and_tests(&fs::read_to_string(&file).unwrap());
        for root in ["crate::".to_owned(), "super::".repeat(depth)] {
            for used in names_after(&code, &root) {
                let home = homes.get(used).map_or(used, String::as_str);
                if rank(home).is_some_and(|other| other < own) {
                    upward.push(format!("{} uses {used} of {home}", path.display()));
                }
            }
        }
    }
    assert_eq!(upward, [] as [String; 0]);
}

fn without_comments_and_tests(source: &str) -> String {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    // A released name must stay at its path, though its code has moved up into `compat`.
    let is_exempt =
        |line: &str| line.starts_with("//") || line.starts_with("pub use crate::compat");
    let code = lines.filter(|line| !is_exempt(line.trim_start()));
    code.collect::<Vec<_>>().join("\n")
}

/// The module behind each name that the crate's root re-exports.
fn homes_of_reexports(lib: &str) -> BTreeMap<String, String> {
    let mut homes = BTreeMap::new();
    for statement in lib.split("\npub use ").skip(1) {
        let (path, _) = statement.split_once(';').unwrap();
        let home = words(path).next().unwrap();
        homes.extend(words(path).map(|name| (name.to_owned(), home.to_owned())));
    }
    homes
}

/// The next segment of each path that begins with `root`. After `root{a, b::c}`, those are `a` and `b`.
fn names_after<'a>(code: &'a str, root: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(root).skip(1) {
        names.extend(words(rest).next());
        let mut depth = 0;
        for (at, symbol) in rest.char_indices() {
            depth += i32::from(symbol == '{') - i32::from(symbol == '}');
            match (symbol, depth) {
                (_, 0) => break,
                (',', 1) if !rest[at + 1..].trim_start().starts_with('}') => {
                    names.extend(words(&rest[at..]).next());
                }
                _ => {}
            }
        }
    }
    names
}

#[test]
fn every_name_of_a_group_is_found() {
    let code = "use crate::{a, b::{c, d},\n e,\n};\nlet x = crate::f::g(h, i);";
    assert_eq!(names_after(code, "crate::"), ["a", "b", "e", "f"]);
}
