//! NVIDIA's `mlxlink`, or `mstlink`, which is the same program as mstflint builds it.

use serde_json::Value;

use super::outside::Outside;
use super::rig::PciAddress;

pub(crate) const OPERATION: &str = "Operational Info";
pub(crate) const COUNTERS: &str = "Physical Counters and BER Info";
pub(crate) const MODULE: &str = "Module Info";
pub(crate) const PCIE_COUNTERS: &str = "Management PCIe Performance Counters Info";
pub(crate) const REMEDY: &str = "install mlxlink (MFT) or mstlink (mstflint), and run as root";

/// The port's report with its counters, or else the tool's complaint. Reading a module may clear its latched alarms.
pub(crate) fn report(
    outside: &Outside,
    port: PciAddress,
    with_module: bool,
) -> Result<Value, String> {
    run(
        outside,
        port,
        with_module.then_some("--show_module").as_slice(),
    )
}

/// The counters of the card's PCIe link at this depth, index and node.
pub(crate) fn pcie_report(
    outside: &Outside,
    port: PciAddress,
    link: [u8; 3],
) -> Result<Value, String> {
    let [depth, index, node] = link.map(|it| it.to_string());
    run(
        outside,
        port,
        &[
            "--port_type",
            "PCIE",
            "--depth",
            &depth,
            "--pcie_index",
            &index,
            "--node",
            &node,
        ],
    )
}

fn run(outside: &Outside, port: PciAddress, more: &[&str]) -> Result<Value, String> {
    let port = port.to_string();
    let arguments = [&["-d", &port, "--show_counters", "--json"], more].concat();
    let has_output = |report: &Value| report["result"]["output"].is_object();
    outside.json_of(&["mlxlink", "mstlink"], &arguments, has_output)
}

/// A labelled value, with commas between its lanes. `N/A` is none.
pub(crate) fn text(report: &Value, section: &str, label: &str) -> Option<String> {
    let value = &report["result"]["output"][section][label];
    // Newer releases give lanes as a list, and older ones with commas.
    let lanes: Vec<&str> = match value["values"].as_array() {
        Some(lanes) => lanes.iter().map(Value::as_str).collect::<Option<_>>()?,
        None => vec![value.as_str()?],
    };
    Some(lanes.join(",").trim().to_owned()).filter(|it| !it.starts_with("N/A"))
}

/// The number at the start of a labelled value, such as the 4 of `4x`. Of lanes, it is their sum.
pub(crate) fn number(report: &Value, section: &str, label: &str) -> Option<u64> {
    let lanes = text(report, section, label)?;
    let leading = |text: &str| {
        let digits = text.trim().split(|it: char| !it.is_ascii_digit()).next();
        digits?.parse::<u64>().ok()
    };
    let counts = lanes.split(',').map(leading);
    counts.reduce(|sum, count| Some(sum?.wrapping_add(count?)))?
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    #[rstest]
    #[case(json!("4x"), Some(4))]
    #[case(json!("1,20,300"), Some(321))]
    #[case(json!({ "values": ["1", "20"] }), Some(21))]
    #[case(json!({ "values": [] }), None)]
    #[case(json!({ "values": ["1", "N/A"] }), None)]
    #[case(json!("N/A"), None)]
    #[case(json!(null), None)]
    fn what_it_does_not_give_is_absent_and_not_zero(
        #[case] value: Value,
        #[case] expected: Option<u64>,
    ) {
        let report = json!({ "result": { "output": { "section": { "label": value } } } });
        assert_eq!(number(&report, "section", "label"), expected);
    }
}
