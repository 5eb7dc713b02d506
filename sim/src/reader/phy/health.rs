//! What `mlxlink --json` and `devlink -j health show` would print of a port.

use serde_json::{Value, json};

use super::cable::module;
use super::{faults, link};
use crate::abi::Answer;
use crate::card::Port;

pub fn mlxlink(port: &Port) -> Answer<Value> {
    let errors = link::errors(port)?;
    let ber = |errors: u64, [coefficient, magnitude]: [u8; 2]| match errors {
        // The firmware's floor.
        0 => "15E-255".to_owned(),
        _ => format!("{coefficient}E-{magnitude}"),
    };
    let fec = match link::fec_mode(port) {
        0 => "No FEC",
        _ => "Standard_RS-FEC - (544,514)",
    };
    let when_up = |text: String| if port.has_cable() { text } else { "N/A".into() };
    let [raw, effective] = link::error_rates(port);
    let lanes = |values: Vec<String>| match port.has_cable() {
        true => json!({ "values": values }),
        false => json!({ "values": ["N/A"] }),
    };
    let lane_rates = (1..)
        .zip(errors.raw)
        .map(|(lane, count)| ber(count, [lane, raw[1]]));
    let when_infiniband = |text| {
        if port.model().infiniband {
            when_up(text)
        } else {
            "N/A".into()
        }
    };
    let [name, part, serial, revision] = module::texts(port);
    let minutes = errors.age as f64 / 60e9;
    Ok(json!({ "result": { "output": {
        "Operational Info": { "FEC": fec, "Width": when_up(format!("{}x", link::width(port))) },
        "Physical Counters and BER Info": {
            "Effective Physical Errors": when_up(errors.effective.to_string()),
            "Link Down Counter": when_up(errors.link_downs.to_string()),
            "Link Error Recovery Counter": when_up((errors.link_downs / 2).to_string()),
            "Time Since Last Clear [Min]": when_up(format!("{minutes:.1}")),
            "Symbol Errors": when_infiniband(errors.effective.to_string()),
            "Symbol BER": when_infiniband(ber(errors.effective, effective)),
            "Raw Physical Errors Per Lane": lanes(errors.raw.map(|count| count.to_string()).into()),
            "Raw Physical BER Per Lane": lanes(lane_rates.collect()),
            "Raw Physical BER": ber(errors.corrected(), raw),
            "Effective Physical BER": ber(errors.effective, effective),
        },
        "Module Info": {
            "Vendor Name": name,
            "Vendor Part Number": part,
            "Vendor Serial Number": serial,
            "Rev": revision,
            "Wavelength [nm]": module::WAVELENGTH_NM.to_string(),
            "Transfer Distance [m]": module::LENGTH_M.to_string(),
            "Voltage [mV]": module::MILLIVOLTS.text(1),
            "Bias Current [mA]": module::BIAS_MILLIAMPS.text(link::LANES),
            "Temperature [C]": module::celsius(port).text(1),
            "Rx Power Current [dBm]": module::rx_dbm(port).text(link::LANES),
            "Tx Power Current [dBm]": module::TX_DBM.text(link::LANES),
        },
    } } }))
}

pub fn devlink(port: &Port) -> Value {
    let is_sick = faults::FIRMWARE_COMMANDS_FAIL.active() || faults::FIRMWARE_LOSES_COUNTS.active();
    let state = if is_sick { "error" } else { "healthy" };
    json!({ "health": { format!("pci/{}", port.address): [{ "reporter": "fw", "state": state }] } })
}
