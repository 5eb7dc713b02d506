//! Each card once, with its host side beside its Arm side.

use maud::{Markup, html};

use super::{badge, fact};
use crate::results::{Sides, Sighting};
use crate::{Report, Side, Verdict};

const SIDES: [Side; 2] = [Side::Host, Side::Arm];

/// Nothing for a report that knows of only one side.
pub fn render(report: &Report) -> Option<Markup> {
    let expected = report
        .sites
        .iter()
        .flat_map(|site| &site.runs)
        .flat_map(|run| &run.plan.expected.sides);
    let all = Vec::from_iter(
        report
            .sites
            .iter()
            .map(|site| &site.environment.side)
            .chain(expected),
    );
    if !SIDES.iter().all(|side| all.contains(&side)) {
        return None;
    }
    let sides = Sides::of(&report.sites);
    let cards = sides
        .by_serial
        .values()
        .map(Vec::as_slice)
        .chain(sides.without_serial.chunks(1));
    Some(html! {
        div.scroll { table {
            thead { tr { @for heading in ["Serial", "Host side", "Arm side"] { th { (heading) } } } }
            @for sightings in cards { tr {
                td.tight { code { (fact(&sightings.first().and_then(|it| it.1.identity()))) } }
                @for side in SIDES { td {
                    @let here = Vec::from_iter(sightings.iter().filter(|it| it.0.environment.side == side));
                    @if here.is_empty() { span.unknown { "no run" } }
                    @for &sighting in here { (one_side(sighting, &sides)) }
                } }
            } }
        } }
    })
}

fn one_side((site, card): Sighting, sides: &Sides) -> Markup {
    let of_card = site.outlines().filter(|case| {
        site.card_of(case.key)
            .is_some_and(|it| it.address == card.address)
    });
    let verdicts = Vec::from_iter(of_card.map(|case| case.verdict));
    html! {
        div {
            b { (site.hosts.join(", ")) } " " code { (card.address) }
            span.muted { " DOCA " (fact(&site.environment.doca_version)) ", firmware " (fact(&card.firmware)) }
            @if sides.other_firmware((site, card)).is_some() { " " span.badge.fail { "firmware differs" } }
            br;
            @for verdict in Verdict::ALL {
                @let count = verdicts.iter().filter(|it| **it == verdict).count();
                @if count > 0 { (badge(verdict)) " " (count) " " }
            }
        }
    }
}
