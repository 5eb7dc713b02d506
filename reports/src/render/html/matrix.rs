//! Suites and verbs by card. Cards are rows, so that the table grows down the page.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ptr;

use maud::{Markup, html};

use crate::{CaseKey, Report, Site, Verdict};

/// The order in which a case's life goes; anything else follows by name.
const ORDER: [&str; 12] = [
    "install",
    "exporter",
    "file_write",
    "cap",
    "lifecycle",
    "read",
    "cadence",
    "load",
    "dts",
    "otlp",
    "prometheus",
    "netflow",
];

/// A cell shows the first of these that it holds, by a sign as well as by colour.
pub const WORST_FIRST: [(Verdict, &str); 9] = [
    (Verdict::Fail, "✕"),
    (Verdict::Blocked, "!"),
    (Verdict::NotRun, "…"),
    (Verdict::Inconclusive, "?"),
    (Verdict::Waived, "w"),
    (Verdict::Deviation, "d"),
    (Verdict::Pass, "✓"),
    (Verdict::Observed, "o"),
    (Verdict::Unsupported, "–"),
];

pub fn severity(verdict: Verdict) -> usize {
    WORST_FIRST
        .iter()
        .position(|(known, _)| *known == verdict)
        .unwrap_or_default()
}

/// Numbers each machine and each card, for the filter.
pub struct Places<'a> {
    pub names: Vec<String>,
    machines: HashMap<*const Site, (usize, HashMap<&'a str, usize>)>,
}

impl<'a> Places<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut places = Self {
            names: Vec::new(),
            machines: HashMap::new(),
        };
        for site in &report.sites {
            let (machine, mut ports) = (places.names.len(), HashMap::new());
            places.names.push(format!("{}, no card", site.name()));
            for card in &site.environment.cards {
                ports.extend(
                    card.ports
                        .iter()
                        .map(|port| (port.as_str(), places.names.len())),
                );
                places
                    .names
                    .push(format!("{}, {}", site.name(), card.address));
            }
            places.machines.insert(site, (machine, ports));
        }
        places
    }

    /// The number of the card that a case ran on, or else of its machine.
    pub fn of(&self, site: &Site, device: Option<&str>) -> usize {
        let machine = self.machines.get(&ptr::from_ref(site));
        machine.map_or(0, |(machine, ports)| {
            *device
                .and_then(|device| ports.get(device))
                .unwrap_or(machine)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Column<'a> {
    group: &'a str,
    name: &'a str,
    /// What the ids of its cases start with.
    prefix: &'a str,
}

impl<'a> Column<'a> {
    fn of(key: &'a CaseKey) -> Self {
        let parts: Vec<_> = key.id.splitn(4, "::").collect();
        let (group, name, used) = match parts[..] {
            ["reader", domain, verb, _] => (domain, verb, 3),
            [group, suite, _, ..] => (group, suite, 2),
            _ => ("", parts[0], 1),
        };
        let length: usize = parts[..used]
            .iter()
            .map(|part| part.len() + "::".len())
            .sum();
        Self {
            group,
            name,
            prefix: key.id.get(..length).unwrap_or(&key.id),
        }
    }

    fn locate(key: &'a CaseKey, site: &Site, places: &Places) -> (usize, Self) {
        (places.of(site, key.device.as_deref()), Self::of(key))
    }

    fn order(&self) -> impl Ord + use<'a> {
        let rank = |word| {
            ORDER
                .iter()
                .position(|known| *known == word)
                .unwrap_or(ORDER.len())
        };
        (
            !self.group.is_empty(),
            rank(self.group),
            self.group,
            rank(self.name),
            self.name,
        )
    }
}

#[derive(Default)]
struct Cell {
    /// By severity.
    counts: BTreeMap<usize, usize>,
    untested: usize,
    regressed: bool,
}

/// The site and the address of each card that differs from its neighbours.
type Odd<'a> = HashSet<(&'a str, &'a str)>;

pub fn render(report: &Report, places: &Places) -> Markup {
    let mut cells: HashMap<(usize, Column), Cell> = HashMap::new();
    let mut regressions: HashMap<&str, Vec<&CaseKey>> = HashMap::new();
    for change in report.changes().filter(|change| change.regression) {
        regressions
            .entry(&change.site)
            .or_default()
            .push(&change.key);
    }
    let odd: Odd = report
        .outliers
        .iter()
        .map(|outlier| (outlier.site.as_str(), outlier.card.as_str()))
        .collect();
    for site in &report.sites {
        let at = |key| Column::locate(key, site, places);
        for case in site.outlines() {
            *cells
                .entry(at(case.key))
                .or_default()
                .counts
                .entry(severity(case.verdict))
                .or_default() += 1;
        }
        for key in regressions.get(site.name().as_str()).into_iter().flatten() {
            cells.entry(at(key)).or_default().regressed = true;
        }
        for case in &site.untested {
            cells.entry(at(&case.key)).or_default().untested += 1;
        }
    }
    let mut columns = Vec::from_iter(
        cells
            .keys()
            .map(|(_, column)| *column)
            .collect::<HashSet<_>>(),
    );
    columns.sort_by_key(Column::order);
    let shown: BTreeSet<_> = cells
        .values()
        .filter_map(|cell| cell.counts.keys().next().copied())
        .collect();
    html! {
        div.scroll { table.matrix {
            thead {
                tr.groups { th {} @for group in columns.chunk_by(|a, b| a.group == b.group) { th colspan=(group.len()) { @if !group[0].group.is_empty() { span { (group[0].group) } } } } }
                tr.verbs { th {} @for column in &columns { th { span { (column.name) } } } }
            }
            @for site in &report.sites { tbody { (rows(&odd, site, places, &columns, &cells)) } }
        } }
        p.legend {
            @for (verdict, sign) in shown.iter().map(|&severity| WORST_FIRST[severity]) { span { i class=(verdict) { (sign) } (verdict) } }
            @if cells.values().any(|cell| cell.counts.is_empty()) { span { i.untested { "·" } "not tested" } }
            @if !regressions.is_empty() { span { i.regressed { "\u{a0}" } "worse than the baseline" } }
            span.muted { "A cell shows its worst verdict, and how many cases had it." }
        }
    }
}

fn rows<'a>(
    odd: &Odd,
    site: &Site,
    places: &Places,
    columns: &[Column<'a>],
    cells: &HashMap<(usize, Column<'a>), Cell>,
) -> Markup {
    let machine = places.of(site, None);
    let cards = &site.environment.cards;
    let cell = |place: usize, column: &Column<'a>| cells.get(&(place, *column));
    let on_cards =
        |column: &Column<'a>| (1..=cards.len()).any(|card| cell(machine + card, column).is_some());
    let spans: Vec<bool> = columns.iter().map(|column| !on_cards(column)).collect();
    // The machine's own results span its cards' rows, unless a suite has both kinds.
    let own_row = cards.is_empty()
        || columns
            .iter()
            .zip(&spans)
            .any(|(column, spans)| !spans && cell(machine, column).is_some());
    let name = site.name();
    let is_odd = |address: &str| odd.contains(&(&name, address));
    html! {
        @if own_row {
            tr { th { (name) } @for column in columns { (draw(cell(machine, column), machine, column, 1)) } }
        }
        @for (index, card) in cards.iter().enumerate() {
            @let place = machine + 1 + index;
            tr {
                th {
                    code { (card.address) }
                    @if is_odd(&card.address) { " " a.odd href="#neighbours" title="Differs from its like neighbours" { "≠" } }
                    @if index == 0 && !own_row { small { (name) } }
                }
                @for (column, &spans) in columns.iter().zip(&spans) {
                    @if own_row || !spans { (draw(cell(place, column), place, column, 1)) }
                    @else if index == 0 { (draw(cell(machine, column), machine, column, cards.len())) }
                }
            }
        }
    }
}

fn draw(cell: Option<&Cell>, place: usize, column: &Column, rows: usize) -> Markup {
    let rowspan = (rows > 1).then_some(rows);
    let Some(cell) = cell else {
        return html! { td rowspan=[rowspan] {} };
    };
    let counts = cell
        .counts
        .iter()
        .map(|(&severity, n)| format!("{n} {}", WORST_FIRST[severity].0));
    let title = Vec::from_iter(
        counts.chain((cell.untested > 0).then(|| format!("{} not tested", cell.untested))),
    )
    .join(", ");
    html! {
        @match cell.counts.first_key_value() {
            Some((&severity, n)) => {
                @let (verdict, sign) = WORST_FIRST[severity];
                td.(verdict).regressed[cell.regressed] rowspan=[rowspan] title=(title) {
                    a href="#cases" data-search=(column.prefix) data-place=(place) { (sign) small { (n) } }
                }
            }
            None => td.untested.regressed[cell.regressed] rowspan=[rowspan] title=(title) { a href="#untested" { "·" } },
        }
    }
}
