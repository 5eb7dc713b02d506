//! NVIDIA's `mlxlink`, or `mstlink`, which is the same program as mstflint builds it.

use serde_json::Value;

use super::outside::Outside;
use super::rig::PciAddress;

pub(crate) const OPERATION: &str = "Operational Info";
pub(crate) const COUNTERS: &str = "Physical Counters and BER Info";
pub(crate) const REMEDY: &str = "install mlxlink (MFT) or mstlink (mstflint), and run as root";

/// The port's report with its counters, or else the tool's complaint. Reading a module may clear its latched alarms.
pub(crate) fn report(
    outside: &Outside,
    port: PciAddress,
    with_module: bool,
) -> Result<Value, String> {
    let port = port.to_string();
    let mut arguments = vec!["-d", &port, "--show_counters", "--json"];
    arguments.extend(with_module.then_some("--show_module"));
    let has_output = |report: &Value| report["result"]["output"].is_object();
    outside.json_of(&["mlxlink", "mstlink"], &arguments, has_output)
}

/// The number at the start of a labelled value, such as the 4 of `4x`. Of lanes, it is their sum.
pub(crate) fn number(report: &Value, section: &str, label: &str) -> Option<u64> {
    let value = &report["result"]["output"][section][label];
    // Newer releases give lanes as a list, and older ones with commas.
    let lanes: Vec<&str> = match value["values"].as_array() {
        Some(lanes) => lanes.iter().map(Value::as_str).collect::<Option<_>>()?,
        None => value.as_str()?.split(',').collect(),
    };
    let leading = |text: &str| {
        let digits = text.trim().split(|it: char| !it.is_ascii_digit()).next();
        digits?.parse::<u64>().ok()
    };
    let counts = lanes.into_iter().map(leading);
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
