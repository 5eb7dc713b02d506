//! Headers, framing and sizes, judged on the raw datagrams.

use std::time::{Duration, UNIX_EPOCH};

use doca_hil_harness::delivery::netflow::{
    FLOWS_PER_PACKET, FlowRun, Layout, expect_consecutive, flowsets, headers, headers_apart,
    names_source, survey,
};
use doca_hil_harness::prelude::*;

/// Every datagram starts with a version 9 header.
#[case(
    clause = "NETFLOW-PACKET-001",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    catches = ["netflow-later-version-wrong"],
)]
fn version_is_nine(dut: &Dut) -> Outcome {
    survey(dut)?.iter().try_for_each(|datagram| {
        expect_eq(
            "the version",
            datagram.header.map(|header| header.version),
            Some(9),
        )
    })
}

/// A header's count is the number of template and data records in its datagram.
#[case(
    clause = "NETFLOW-PACKET-002",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    catches = ["netflow-count-holds-sets"],
)]
fn header_counts_records(dut: &Dut) -> Outcome {
    for datagram in survey(dut)? {
        if let Some((header, records)) = datagram.header.zip(datagram.record_count()) {
            expect_eq("the header's count", header.count.into(), records)?;
        }
    }
    Ok(())
}

/// The sequence number rises by one with each datagram, whatever that holds.
#[case(
    clause = "NETFLOW-PACKET-003",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    profile = Smoke,
    catches = ["netflow-sequence-counts-records", "netflow-sequence-restarts-on-flush"],
)]
fn sequence_counts_datagrams(dut: &Dut) -> Outcome {
    expect_consecutive(headers(&survey(dut)?))
}

/// Every header carries the source id that NetFlow was last initialised with.
#[case(
    clause = "NETFLOW-PACKET-004",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_init"),
    catches = ["netflow-source-id-swapped"],
)]
fn header_carries_the_source_id(dut: &Dut) -> Outcome {
    let (mut run, mut known) = (FlowRun::direct(dut)?, 0);
    for id in [FlowRun::SOURCE_ID, 0x9a35, 1, u16::MAX] {
        if known > 0 {
            run.init(id)?;
        }
        run.start()?;
        run.send(&Layout::sample(), 61)?;
        run.destroy()?;
        let datagrams = run.datagrams()?;
        for header in headers(&datagrams[known..]) {
            expect_that(names_source(header, id), || {
                Stop::broken("a header has another source id").values(id, header.source_id)
            })?;
        }
        known = datagrams.len();
    }
    Ok(())
}

/// A header's UNIX time is the time at which its datagram was made.
#[case(
    clause = "NETFLOW-PACKET-005",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    catches = ["netflow-seconds-hold-uptime"],
)]
fn header_carries_the_wall_clock(dut: &Dut) -> Outcome {
    // Far enough apart to show a clock that was read only once.
    for timed in headers_apart(dut, Duration::from_millis(2100))? {
        let [from, to] = timed.wall_clock.map(|time| {
            time.duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_secs()
        });
        // The kernel's coarse clock may still show the second before.
        let (window, seconds) = (from.saturating_sub(1)..=to + 1, timed.header.unix_secs);
        expect_that(window.contains(&seconds.into()), || {
            Stop::broken("the header's time is not that of the send")
                .values(format!("{window:?}"), seconds)
        })?;
    }
    Ok(())
}

/// A header's uptime advances in milliseconds.
#[case(
    clause = "NETFLOW-PACKET-006",
    standing = Required,
    source = Source::Rfc(3954, "5.1"),
    catches = ["netflow-uptime-in-seconds"],
)]
fn uptime_counts_milliseconds(dut: &Dut) -> Outcome {
    // An exporter may read its uptime in whole seconds.
    const GRAIN: Duration = Duration::from_millis(1020);
    let [first, second] = headers_apart(dut, GRAIN + Duration::from_millis(200))?;
    let least = (second.not_before - first.not_after).saturating_sub(GRAIN);
    let most = second.not_after - first.not_before + GRAIN;
    let step = Duration::from_millis(
        second
            .header
            .sys_up_time
            .wrapping_sub(first.header.sys_up_time)
            .into(),
    );
    expect_that((least..=most).contains(&step), || {
        Stop::broken("the uptime did not follow the clock")
            .values(format!("{least:.0?} to {most:.0?}"), format!("{step:?}"))
    })
}

/// The header and the flowsets' lengths add up to the datagram, with nothing left over.
#[case(
    clause = "NETFLOW-PACKET-007",
    standing = Required,
    source = Source::Rfc(3954, "5.3"),
    catches = ["netflow-zeros-after-last-set"],
)]
fn flowsets_fill_the_datagram(dut: &Dut) -> Outcome {
    survey(dut)?.iter().try_for_each(|datagram| {
        expect_eq(
            "the number of bytes after the last flowset",
            datagram.trailing.len(),
            0,
        )
    })
}

/// Fewer than four bytes follow the last record of a flowset.
#[case(
    clause = "NETFLOW-PACKET-008",
    standing = Required,
    source = Source::Rfc(3954, "5.3"),
    catches = ["netflow-spare-bytes-in-set"],
)]
fn flowsets_have_no_spare_bytes(dut: &Dut) -> Outcome {
    flowsets(&survey(dut)?).try_for_each(|flowset| {
        expect_that(flowset.padding.len() < 4, || {
            Stop::broken(format!("flowset {} has spare bytes", flowset.id))
                .values("at most 3", flowset.padding.len())
        })
    })
}

/// RFC 3954 only recommends that flowsets be padded to four bytes, with zeros.
#[case(clause = "NETFLOW-PACKET-009", standing = Unspecified, source = Source::Rfc(3954, "5.3"))]
fn flowset_padding(dut: &Dut) -> Outcome {
    let datagrams = survey(dut)?;
    dut.observe_whether(
        "aligned to four bytes",
        flowsets(&datagrams).all(|flowset| flowset.length % 4 == 0),
    );
    let mut padding = flowsets(&datagrams).flat_map(|flowset| flowset.padding.iter());
    dut.observe_whether("padded only with zeros", padding.all(|&byte| byte == 0));
    Ok(())
}

/// A datagram holds at most 30 flows.
#[case(
    clause = "NETFLOW-PACKET-010",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_send"),
    catches = ["netflow-overfull-packets"],
)]
fn packets_hold_at_most_thirty_flows(dut: &Dut) -> Outcome {
    survey(dut)?
        .iter()
        .map(|datagram| datagram.flows().count())
        .try_for_each(|flows| {
            expect_that(flows <= FLOWS_PER_PACKET, || {
                Stop::broken("a datagram holds too many flows")
                    .values(format!("at most {FLOWS_PER_PACKET}"), flows)
            })
        })
}

/// No datagram exceeds the largest packet size that was set, and every flow still arrives.
#[case(
    clause = "NETFLOW-PACKET-011",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_max_packet_size"),
    catches = ["netflow-max-packet-size-ignored"],
)]
fn packets_respect_the_size_limit(dut: &Dut) -> Outcome {
    let (mut run, mut known) = (FlowRun::direct(dut)?, 0);
    // The first is one byte short of a header, a flowset's header and three flows.
    for limit in [518, 1400] {
        if known > 0 {
            run.init(FlowRun::SOURCE_ID)?;
        }
        legal(run.library.set_max_packet_size(limit))?;
        run.start()?;
        for layout in Layout::assortment() {
            run.send(&layout, 40)?;
        }
        run.destroy()?;
        let datagrams = run.datagrams()?;
        for length in datagrams[known..]
            .iter()
            .map(|datagram| datagram.bytes.len())
        {
            expect_that(length <= limit.into(), || {
                Stop::broken("a datagram is too long")
                    .values(format!("at most {limit} bytes"), length)
            })?;
        }
        let is_used = datagrams[known..]
            .iter()
            .any(|it| it.bytes.len() > usize::from(limit / 2));
        dut.observe_whether(
            format_args!("some datagram has over half of {limit} bytes"),
            is_used,
        );
        known = datagrams.len();
    }
    run.expect_delivery()
}
