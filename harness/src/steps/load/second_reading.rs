//! What other tools say of a port, and stimuli other than traffic.

use serde_json::Value;

use super::witness::{output_of, statistics};
use crate::lab::sysfs_text;
use crate::{Dut, Need, Outcome};

const COUNTERS: &str = "Physical Counters and BER Info";

/// The case is left out unless [`stimulate`] works, which so far it does only on the simulator.
pub const STIMULI: Need = Need::Provided(|lab| match lab.setup.platform.is_simulated() {
    true => Ok(()),
    false => Err("this lab has no way to provoke the events that it counts".into()),
});

/// Provokes what a counter counts, such as DPA work. False where the lab has no way to.
pub fn stimulate(dut: &Dut, stimulus: &str, amount: u64) -> Outcome<bool> {
    let port = dut.port()?.to_string();
    let simulator = dut.doca()?.simulator();
    Ok(simulator.is_some_and(|simulator| simulator.stimulate(&port, stimulus, amount).is_ok()))
}

/// A quantity of the port under test, from a tool other than DOCA. None where there is no tool.
///
/// The names are those of the simulator's witnesses. One that is not listed here has no tool.
pub fn second_reading(dut: &Dut, quantity: &str) -> Outcome<Option<u64>> {
    let port = dut.port()?;
    if let Some(simulator) = dut.doca()?.simulator() {
        return Ok(simulator.witness(&port.to_string(), quantity).ok());
    }
    let lab = dut.lab();
    let found = lab.setup.platform.ports.get(&port);
    let number = |text: Option<String>| text?.parse().ok();
    let net = |file| sysfs_text(format!("/sys/class/net/{}/{file}", lab.interface()?));
    let tool = |words: &[&str]| {
        output_of(&words.iter().map(|word| (*word).into()).collect::<Vec<_>>()).ok()
    };
    let mlxlink = |section, label| {
        let report = tool(&[
            "mlxlink",
            "-d",
            &port.to_string(),
            "--show_counters",
            "--json",
        ])?;
        mlxlink_number(&report, section, label)
    };
    let ethtool = |name| {
        statistics(&tool(&["ethtool", "-S", lab.interface()?])?)
            .get(name)
            .copied()
    };
    let rdma = |name| {
        let device = found?.rdma_device.as_ref()?;
        number(sysfs_text(format!(
            "/sys/class/infiniband/{device}/ports/1/hw_counters/{name}"
        )))
    };
    let pci = |file| sysfs_text(port.sysfs().join(file));
    Ok(match quantity {
        "link_up" => number(net("carrier")),
        "link_speed_mbps" => number(net("speed")),
        "link_lanes" => mlxlink("Operational Info", "Width"),
        "phy_link_down" => mlxlink(COUNTERS, "Link Down Counter"),
        "phy_effective_errors" => mlxlink(COUNTERS, "Effective Physical Errors"),
        "pci_link_width" => number(pci("current_link_width")),
        "pci_max_link_width" => number(pci("max_link_width")),
        "pci_link_generation" => pci("current_link_speed").as_deref().and_then(generation),
        "pci_max_link_generation" => pci("max_link_speed").as_deref().and_then(generation),
        "pci_rx_errors" => ethtool("rx_pci_signal_integrity"),
        "pci_tx_errors" => ethtool("tx_pci_signal_integrity"),
        "retransmissions" => rdma("roce_adp_retrans"),
        _ => None,
    })
}

/// From sysfs's `16.0 GT/s PCIe`.
pub(crate) fn generation(speed: &str) -> Option<u64> {
    let rate: f64 = speed.split_whitespace().next()?.parse().ok()?;
    let rates = [2.5, 5.0, 8.0, 16.0, 32.0, 64.0];
    (1..)
        .zip(rates)
        .find_map(|(generation, known)| (known == rate).then_some(generation))
}

/// The number at the start of a labelled value, such as the 4 of `4x`.
pub(crate) fn mlxlink_number(report: &str, section: &str, label: &str) -> Option<u64> {
    let report: Value = serde_json::from_str(report).ok()?;
    let text = report["result"]["output"][section][label].as_str()?;
    text.split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_rates_become_generations() {
        let speeds = ["2.5 GT/s PCIe", "16 GT/s", "32.0 GT/s PCIe", "Unknown"];
        assert_eq!(speeds.map(generation), [Some(1), Some(4), Some(5), None]);
    }

    #[test]
    fn what_mlxlink_does_not_give_is_absent_and_not_zero() {
        let report = r#"{"result":{"output":{"Operational Info":{"Width":"4x","FEC":"N/A"}}}}"#;
        let read = |label| mlxlink_number(report, "Operational Info", label);
        assert_eq!(["Width", "FEC", "Speed"].map(read), [Some(4), None, None]);
        assert_eq!(
            mlxlink_number("-E- no device", "Operational Info", "Width"),
            None
        );
    }
}
