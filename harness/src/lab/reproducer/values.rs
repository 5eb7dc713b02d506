//! Programs that show a reader's wrong value.

use doca_hil_ffi::{Contents, Library, TraceLog, TracedCall};

use super::calls::Replay;
use super::culprit::output_struct;
use super::demand::Counter;
use super::literal::{array, signed, text};
use super::program::Program;

/// Repeats the calls up to the latest read of `record`, and looks at one field.
pub(super) fn of_a_field(
    calls: &[TracedCall],
    contents: &Contents,
    record: &str,
    path: &str,
    wrong: i64,
) -> Option<Program> {
    let record = format!("struct {record}");
    let last = calls
        .iter()
        .rposition(|call| output_struct(&call.function).as_ref() == Some(&record))?;
    // The path comes from the installed headers, or from a capture of them.
    let is_plain = path
        .chars()
        .all(|it| it.is_ascii_alphanumeric() || "_.[]".contains(it));
    let mut replay = Replay::new(Library::Telemetry, contents);
    let mut body = replay.steps(&calls[..=last], "").filter(|_| is_plain)?;
    // As the harness does, so that an unwritten field has the same value here.
    body.insert(
        body.len().checked_sub(1)?,
        "memset(buffer, FILL, sizeof(buffer));".into(),
    );
    body.extend([
        String::new(),
        format!("expect({});", text(format!("another {path} than {wrong}"))),
        format!("long long value = (({record} *)buffer)->{path};"),
        r#"printf("observed: %lld\n", value);"#.into(),
        format!("int bug = value == {};", signed(wrong)),
    ]);
    Some(replay.into_program(body, &[]))
}

/// Reads one counter before and after traffic. With no `interface`, the simulator is the lab.
pub(super) fn of_traffic(
    trace: &TraceLog,
    counter: &Counter,
    quantity: &str,
    amount: u64,
    interface: Option<&str>,
) -> Option<Program> {
    let (header, reader, opening) = match counter {
        Counter::Diag {
            settings,
            ids,
            index,
        } => {
            let list = array(
                "const uint64_t",
                ids.iter().map(|id| format!("{id:#x}ULL")),
                "0",
            );
            let settings = settings.map(|it| it.to_string()).join(", ");
            let opening = format!("open_counter({settings}, {list}, {}, {index});", ids.len());
            (
                "doca_telemetry_diag",
                include_str!("c/diag_counter.c"),
                opening,
            )
        }
        Counter::Phy => {
            trace
                .called
                .get("doca_telemetry_phy_get_counter_and_ber_info")?;
            let field = format!(
                "offsetof(struct doca_telemetry_phy_counter_and_ber_info, ethernet_counter_info.{quantity})"
            );
            (
                "doca_telemetry_phy",
                include_str!("c/phy_counter.c"),
                format!("open_counter({field});"),
            )
        }
    };
    let (lab, place) = match interface {
        Some(name) => (
            include_str!("c/lab.c"),
            format!("argc > 2 ? argv[2] : {}", text(name)),
        ),
        None => (include_str!("c/simulated_lab.c"), "device_address".into()),
    };
    Some(Program {
        library: Library::Telemetry,
        headers: [header.into()].into(),
        support: vec![reader, lab, include_str!("c/traffic.c")],
        variables: Vec::new(),
        body: vec![
            opening,
            format!(
                "int bug = !follows_traffic({place}, {}, {amount}ULL);",
                text(quantity)
            ),
            "close_counter();".into(),
        ],
    })
}
