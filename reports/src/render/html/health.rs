//! Each port's health. Ports are rows, so that the table grows down the page.

use std::collections::HashMap;

use maud::{Markup, html};

use crate::compare::Ailment;
use crate::{Gauge, Reading, Report, Site};

type Ailments<'a> = HashMap<(&'a str, &'a str, Gauge), &'a Ailment>;

pub fn render(report: &Report) -> Option<Markup> {
    let mut sites = report.sites.iter();
    sites.find(|site| !site.health.is_empty())?;
    let ailments = report.ailments.iter();
    let ailments = Ailments::from_iter(ailments.map(|it| ((&*it.site, &*it.port, it.gauge), it)));
    let gauges = Gauge::OF_A_LOOK.into_iter().chain([Gauge::ReadLatencyUs]);
    Some(html! {
        div.scroll { table.health {
            thead { tr { th { "port" } @for gauge in gauges { th { (gauge.label()) } } } }
            @for site in &report.sites { (rows(site, &ailments)) }
        } }
        p.muted {
            "A cell has the worst lane of the worst look, and the latency is that of the slowest domain. "
            "Point at a marked or an empty one for the reason."
        }
    })
}

fn rows(site: &Site, ailments: &Ailments) -> Markup {
    let (name, latencies) = (site.name(), site.latencies());
    let ports = site.environment.cards.iter().flat_map(|card| &card.ports);
    let ports = ports.filter(|port| site.health.iter().any(|look| look.port == **port));
    html! {
        @for port in ports {
            @let cell = |gauge, reading| cell(gauge, reading, ailments.get(&(&name, port, gauge)).copied());
            @let slowest = latencies.get(port.as_str()).into_iter().flatten().map(|(_, it)| *it).reduce(f64::max);
            @let slowest = slowest.map(Reading::number);
            tr {
                td.tight { code { (port) } small.muted { (name) } }
                @for gauge in Gauge::OF_A_LOOK { (cell(gauge, site.worst_reading(port, gauge))) }
                (cell(Gauge::ReadLatencyUs, slowest.as_ref()))
            }
        }
    }
}

fn cell(gauge: Gauge, reading: Option<&Reading>, ailment: Option<&Ailment>) -> Markup {
    let shown = reading.map_or("not read".into(), |reading| reading.show(gauge));
    html! {
        @match (ailment, reading) {
            (Some(it), _) => td title=(it.text) { span.badge.wraps.fail[it.allowed.is_none()].waived[it.allowed.is_some()] { "! " (shown) } },
            (_, Some(Reading::Absent(why) | Reading::Unread(why))) => td.unknown title=(why) { (shown) },
            _ => td.unknown[reading.is_none()] { (shown) },
        }
    }
}
