//! Reads a port's health from the kernel, `mlxlink` and `devlink`.
//!
//! None of it comes from the DOCA under test, so a library's bug cannot make a card look sick, or well.

use std::collections::BTreeMap;
use std::io;

use doca_hil_reports::{Gauge, Reading, Side};
use serde_json::Value;

use super::load::read_elsewhere;
use crate::lab::mlxlink::{self, COUNTERS, MODULE, OPERATION};
use crate::{Dut, Layer, Outcome, Stop, helper};

/// IEEE 802.3's objective for a link, after its error correction.
const WORST_EFFECTIVE_BER: f64 = 1e-12;
const OF_THE_LINK: [(Gauge, &str, &str); 3] = [
    (Gauge::Fec, OPERATION, "FEC"),
    (Gauge::RawBer, COUNTERS, "Raw Physical BER"),
    (Gauge::EffectiveBer, COUNTERS, "Effective Physical BER"),
];
const OF_THE_MODULE: [(Gauge, &str, &str); 3] = [
    (Gauge::ModuleCelsius, MODULE, "Temperature [C]"),
    (Gauge::RxPowerDbm, MODULE, "Rx Power Current [dBm]"),
    (Gauge::TxPowerDbm, MODULE, "Tx Power Current [dBm]"),
];

helper!(pub(crate) READ_HEALTH = read_health);

fn read_health(dut: &Dut, _: &str) -> Outcome<String> {
    let link = link(dut)?;
    let is_down = link == Reading::Text(Reading::DOWN.into());
    let mut readings = BTreeMap::from([
        (Gauge::Link, link),
        (Gauge::FirmwareState, firmware_state(dut)),
    ]);
    for (gauge, name) in [
        (Gauge::PcieWidth, "link_width"),
        (Gauge::PcieGeneration, "link_generation"),
    ] {
        readings.insert(gauge, pcie(dut, name)?);
    }
    if is_down {
        for gauge in Gauge::OF_A_LOOK {
            readings
                .entry(gauge)
                .or_insert(Reading::Absent("the link is down".into()));
        }
    } else {
        let speed = read_elsewhere(dut, "link_speed_mbps")?.ok();
        readings.insert(Gauge::SpeedMbps, from_kernel(speed, None));
        readings.extend(from_mlxlink(dut)?);
    }
    Ok(serde_json::to_string(&readings).map_err(io::Error::from)?)
}

fn link(dut: &Dut) -> Outcome<Reading> {
    let port = dut.port()?;
    let from_rdma = || {
        let mut card = dut.setup.platform.card_facts(port.card())?;
        Some(Reading::of_link(&card.links.remove(&port.to_string())??))
    };
    Ok(match read_elsewhere(dut, "link_up")?.ok() {
        Some(0) => Reading::Text(Reading::DOWN.into()),
        Some(_) => Reading::Text(Reading::UP.into()),
        // An interface that is switched off has no carrier to read.
        None => from_rdma().unwrap_or(from_kernel(None, None)),
    })
}

fn pcie(dut: &Dut, name: &str) -> Outcome<Reading> {
    if dut.setup.platform.side() == Side::Arm {
        return Ok(Reading::Absent(
            "the Arm side reaches its ports inside the card".into(),
        ));
    }
    let most = read_elsewhere(dut, &format!("pci_max_{name}"))?.ok();
    Ok(from_kernel(
        read_elsewhere(dut, &format!("pci_{name}"))?.ok(),
        most,
    ))
}

fn from_kernel(value: Option<u64>, rated: Option<u64>) -> Reading {
    match value {
        Some(value) => Reading::rated(vec![value as f64], rated.map(|it| it as f64), None),
        None => Reading::Unread("sysfs does not give it".into()),
    }
}

fn from_mlxlink(dut: &Dut) -> Outcome<Vec<(Gauge, Reading)>> {
    // A module may clear its latched alarms when they are read.
    let may_read_module = dut.lab().allows_destruction().is_ok();
    let report = mlxlink::report(&dut.outside()?, dut.port()?, may_read_module);
    let read = |row @ (gauge, ..): (Gauge, &str, &str)| match &report {
        _ if !may_read_module && OF_THE_MODULE.contains(&row) => {
            let why = "a module is read only on a reserved card, with --allow-destructive";
            (gauge, Reading::Unread(why.into()))
        }
        Ok(report) => (gauge, in_mlxlink(report, row)),
        Err(why) => (gauge, Reading::Unread(why.clone())),
    };
    Ok(OF_THE_LINK
        .into_iter()
        .chain(OF_THE_MODULE)
        .map(read)
        .collect())
}

/// A value is `N/A`, a number, or lanes with their alarm limits, as in `-1.5,-1.2 [-11..6]`.
fn in_mlxlink(report: &Value, (gauge, section, label): (Gauge, &str, &str)) -> Reading {
    let Some(text) = report["result"]["output"][section][label].as_str() else {
        let said = report["status"]["message"].as_str().unwrap_or("no reason");
        return Reading::Unread(format!("mlxlink does not show it, and gives {said:.200}"));
    };
    let (lanes, limits) = text.split_once('[').unwrap_or((text, ""));
    let number = |text: &str| text.trim().trim_end_matches(']').parse::<f64>().ok();
    let limits = limits
        .split_once("..")
        .and_then(|(low, high)| number(low).zip(number(high)));
    match (gauge, lanes.split(',').map(number).collect(), limits) {
        _ if text.starts_with("N/A") => Reading::Absent("mlxlink shows N/A".into()),
        (Gauge::Fec, ..) => Reading::Text(text.trim().into()),
        (_, None, _) => Reading::Unread(format!("mlxlink shows {text:.80}")),
        (_, _, Some((low, high))) if low >= high => {
            Reading::Absent("the cable does not monitor it".into())
        }
        (_, Some(values), Some((low, high))) => Reading::rated(values, Some(low), Some(high)),
        (_, Some(values), None) => Reading::rated(
            values,
            None,
            (gauge == Gauge::EffectiveBer).then_some(WORST_EFFECTIVE_BER),
        ),
    }
}

/// Lays a failure at the device's door if the kernel has seen its firmware go wrong, and firmware can cause it.
pub(crate) fn blame(dut: &Dut, id: &str, failure: Stop) -> Stop {
    let finding = failure.finding();
    let comes_from_the_card = match finding.observed.as_deref() {
        Some(code) if code.starts_with("DOCA_") => code.starts_with("DOCA_ERROR_DRIVER"),
        _ => ["::read::", "::cadence::", "::load::"]
            .iter()
            .any(|verb| id.contains(verb)),
    };
    let is_in_doubt =
        comes_from_the_card && matches!(finding.layer, Some(Layer::Library | Layer::Driver));
    match is_in_doubt.then(|| firmware_state(dut)) {
        Some(Reading::Text(state)) if state != Reading::HEALTHY => failure.at(Layer::Device).next_step(format!(
            "the kernel gives the firmware's state as {state}; read `devlink health show`, recover the card, and rerun"
        )),
        _ => failure,
    }
}

/// `healthy`, or else the state of the kernel's reporter that has seen the firmware go wrong.
fn firmware_state(dut: &Dut) -> Reading {
    let Some(port) = dut.port else {
        return Reading::Unread("there is no port".into());
    };
    let (programs, arguments) = (["devlink", "/usr/sbin/devlink"], ["-j", "health", "show"]);
    match dut
        .outside_of(port)
        .json_of(&programs, &arguments, |_| true)
    {
        Ok(report) => in_devlink(&report, &port.to_string()),
        Err(why) => Reading::Unread(why),
    }
}

fn in_devlink(report: &Value, port: &str) -> Reading {
    let reporters = report["health"][format!("pci/{port}")].as_array();
    let of_firmware = |it: &&Value| matches!(it["reporter"].as_str(), Some("fw" | "fw_fatal"));
    let states = reporters.into_iter().flatten().filter(of_firmware);
    let states = states.filter_map(|it| it["state"].as_str());
    match states.max_by_key(|state| *state != Reading::HEALTHY) {
        Some(state) => Reading::Text(state.into()),
        None => Reading::Unread("devlink lists no firmware reporter for the port".into()),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case(Gauge::RxPowerDbm, "-1.5,0,2 [-11..6]", Some(Reading::rated(vec![-1.5, 0.0, 2.0], Some(-11.0), Some(6.0))))]
    #[case(Gauge::ModuleCelsius, "45 [-5..75]", Some(Reading::rated(vec![45.0], Some(-5.0), Some(75.0))))]
    #[case(Gauge::RawBer, "2E-9", Some(Reading::number(2e-9)))]
    #[case(Gauge::EffectiveBer, "15E-255", Some(Reading::rated(vec![15e-255], None, Some(1e-12))))]
    #[case(Gauge::Fec, "Standard_RS-FEC - (544,514)", Some(Reading::Text("Standard_RS-FEC - (544,514)".into())))]
    #[case(Gauge::ModuleCelsius, "N/A", None)]
    #[case(Gauge::ModuleCelsius, "0 [0..0]", None)]
    fn mlxlink_gives_a_reading_or_says_that_there_is_none(
        #[case] gauge: Gauge,
        #[case] text: &str,
        #[case] expected: Option<Reading>,
    ) {
        let report = json!({ "result": { "output": { "section": { "label": text } } } });
        let found = in_mlxlink(&report, (gauge, "section", "label"));
        assert_eq!(
            Some(found).filter(|it| !matches!(it, Reading::Absent(_))),
            expected
        );
    }

    #[rstest]
    fn what_is_no_number_is_unread(#[values("", "hot", "inf", "NaN [0..1]", "1,,2")] text: &str) {
        let report = json!({ "result": { "output": { "section": { "label": text } } } });
        let found = in_mlxlink(&report, (Gauge::RawBer, "section", "label"));
        assert!(matches!(found, Reading::Unread(_)), "{found:?}");
    }

    #[test]
    fn only_the_firmwares_reporters_of_this_port_count() {
        let report = json!({ "health": {
            "pci/0000:03:00.0": [{ "reporter": "fw", "state": "error" }, { "reporter": "fw_fatal", "state": "healthy" }],
            "pci/0000:03:00.1": [{ "reporter": "fw", "state": "healthy" }, { "reporter": "tx", "state": "error" }],
        } });
        assert_eq!(
            in_devlink(&report, "0000:03:00.0"),
            Reading::Text("error".into())
        );
        assert_eq!(
            in_devlink(&report, "0000:03:00.1"),
            Reading::Text("healthy".into())
        );
        assert!(matches!(
            in_devlink(&report, "0000:17:00.0"),
            Reading::Unread(_)
        ));
    }
}
