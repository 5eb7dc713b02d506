//! The manual's page on the fields, from the rules and the built-in layouts.

use std::collections::BTreeSet;

use doca_hil_ffi::{Layouts, Release};

use super::rules::{ALL, Compare, Rule, Rules, Source};

/// The structs of the domains that have one table of rules for several.
const RECORDS: [&str; 7] = [
    "diag_data_sample_format_0",
    "diag_data_sample_format_1",
    "diag_data_sample_format_2",
    "dpa_process_info",
    "dpa_thread_info",
    "dpa_cumul_info",
    "dpa_event_sample",
];

/// Each struct of the rules, with the fields that any known release gives it.
fn fields_of(rules: &Rules) -> Vec<(&'static str, Vec<String>)> {
    let releases = [4, 6].map(|minor| Layouts::built_in(Release::new(3, minor, 0)));
    let names = RECORDS
        .into_iter()
        .chain([rules.records])
        .filter(|it| it.starts_with(rules.records));
    let paths = |name: &'static str| {
        let layouts = releases
            .iter()
            .flatten()
            .filter_map(|it| it.layout(&format!("doca_telemetry_{name}")).ok());
        let mut seen = BTreeSet::new();
        let paths = layouts
            .flat_map(|it| &it.fields)
            .map(|it| it.path.replace("[]", ""));
        (
            name,
            Vec::from_iter(paths.filter(|it| seen.insert(it.clone()))),
        )
    };
    names.map(paths).filter(|it| !it.1.is_empty()).collect()
}

fn describe(rule: Rule) -> String {
    match rule {
        Rule::Case(clause) => clause.into(),
        Rule::Within(low, high, unit) => format!("{low} to {high} {unit}").trim_end().into(),
        Rule::AtMost(_, other) => format!("at most its `{}`", other.trim_start_matches('_')),
        Rule::Line(_) => "line".into(),
        Rule::Constant(_) => "constant".into(),
        Rule::Tool(Source::Mlxlink(_, label), Compare::Low | Compare::High) => {
            format!("mlxlink's limit of \"{label}\"")
        }
        Rule::Tool(Source::Mlxlink(_, label) | Source::Pcie(label), _) => {
            format!("mlxlink's \"{label}\"")
        }
        Rule::Tool(Source::Ethtool(name), _) => format!("ethtool's `{name}`"),
        Rule::Tool(Source::Kernel(_), _) => "sysfs".into(),
    }
}

/// The fields that nothing judges, and then a table for each struct, as Markdown.
#[doc(hidden)]
pub fn fields_page() -> String {
    let (mut unjudged, mut tables, mut total) = (Vec::new(), String::new(), 0);
    for rules in ALL {
        for (record, paths) in fields_of(rules) {
            tables += &format!("\n## `{record}`\n\n| Field | Judged by |\n| --- | --- |\n");
            total += paths.len();
            for path in paths {
                match Vec::from_iter(rules.of(&path).map(describe)).join("; ") {
                    how if how.is_empty() => unjudged.push(format!("- `{record}`: `{path}`\n")),
                    how => tables += &format!("| `{path}` | {how} |\n"),
                }
            }
        }
    }
    format!(
        "## Fields that nothing judges\n\nThese are {} of the {total} published fields.\n\n{}{tables}",
        unjudged.len(),
        unjudged.concat()
    )
}

#[cfg(test)]
mod tests {
    use super::super::rules::names;
    use super::*;

    #[test]
    fn each_rule_names_a_field() {
        for rules in ALL {
            let paths = Vec::from_iter(fields_of(rules).into_iter().flat_map(|it| it.1));
            for (key, _) in rules.rows {
                assert!(
                    paths.iter().any(|path| names(key, path)),
                    "{key} of {}",
                    rules.records
                );
            }
        }
    }
}
