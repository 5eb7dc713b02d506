//! Each read fills what it promises, with values that can be true.

mod fields;

use doca_hil_harness::ffi::reader::Fill;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::fields::{
    expect_as_witnessed, expect_at_most, expect_enumerator, expect_written, require_some_witness,
};
use doca_hil_harness::reader::pci::{
    self, BY_ADDRESS, COUNTERS, FLAGS, HOST_SIDE, LATENCY, Link, MANAGEMENT, PCI, PciReader,
};
use doca_hil_harness::reader::{allowing_for_refresh, rounds};

/// Each enum of the management info has a listed value, and the link is no better than it may be.
#[case(
    clause = "PCI-READ-001",
    standing = Required,
    source = Source::Struct("doca_telemetry_pci_management_info"),
    profile = Smoke,
    needs = [MANAGEMENT],
    catches = ["pci-width-outside-enum", "pci-speed-in-gigatransfers", "pci-payload-in-register-code"],
)]
fn link_is_plausible(dut: &Dut) -> Outcome {
    const ENUMS: [(&str, &str); 8] = [
        ("link_width_enabled", "link_width"),
        ("link_width_active", "link_width"),
        ("link_speed_enabled", "link_speed"),
        ("link_speed_active", "link_speed"),
        ("max_read_request_size", "data_size"),
        ("max_payload_size", "data_size"),
        ("port_type", "port_type"),
        ("lane_reversal", "lane_reversal_mode"),
    ];
    let reader = PciReader::start(dut)?;
    rounds(300)
        .zip(reader.links.iter().cycle())
        .try_for_each(|(_, link)| {
            let info = expect(reader.pci.read_management_info(link, Fill::Usual)).succeeds()?;
            for (path, name) in ENUMS {
                expect_enumerator(dut, &info, path, &format!("doca_telemetry_pci_{name}"))?;
            }
            expect_at_most(&info, "link_width_active", info.get("link_width_enabled")?)?;
            expect_at_most(&info, "link_speed_active", info.get("link_speed_enabled")?).map(drop)
        })
}

/// The management info is filled to its end, and each of its flags is 0 or 1.
#[case(
    clause = "PCI-READ-002",
    standing = Required,
    source = Source::Struct("doca_telemetry_pci_management_info"),
    needs = [MANAGEMENT],
    catches = ["pci-info-tail-unwritten", "pci-flag-not-boolean"],
)]
fn management_info_is_whole(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let numbers = [
        "num_of_pfs",
        "num_of_vfs",
        "bdf0",
        "pci_power",
        "lane0_physical_position",
    ];
    reader.links.iter().try_for_each(|link| {
        let read = |fill| expect(reader.pci.read_management_info(link, fill)).succeeds();
        expect_written(&[&numbers[..], &FLAGS].concat(), read)?;
        let info = read(Fill::Usual)?;
        FLAGS
            .iter()
            .try_for_each(|flag| expect_at_most(&info, flag, 1).map(drop))
    })
}

/// The counters are filled in whole, no share exceeds 100%, and no bit error rate exceeds 1.
#[case(
    clause = "PCI-READ-003",
    standing = Required,
    source = Source::Struct("doca_telemetry_pci_perf_counters_1"),
    needs = [COUNTERS],
    catches = ["pci-counters-overrun", "pci-counter-half-written", "pci-stall-above-100", "pci-ber-swapped"],
)]
fn counters_are_plausible(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    reader.links.iter().try_for_each(|link| {
        let read = |fill| expect(reader.pci.read_perf_counters_1(link, fill)).succeeds();
        expect_written(&pci::counter_fields(), read)?;
        let reading = pci::counters_reading(&reader, &read(Fill::Usual)?)?;
        reading.expect_plausible()?;
        reading.expect_reachable()
    })
}

/// The latency histogram fills exactly the buckets that its dimensions announce.
#[case(
    clause = "PCI-READ-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_read_latency_histogram"),
    needs = [LATENCY],
    catches = ["pci-histogram-overruns"],
)]
fn histogram_has_its_dimensions(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    rounds(300)
        .zip(reader.links.iter().cycle())
        .try_for_each(|(_, link)| {
            expect(
                reader
                    .pci
                    .read_latency_histogram(link, pci::buckets(&reader, link)?),
            )
            .succeeds()
            .map(drop)
        })
}

/// An address names the same link with or without its domain, and a foreign one gives `NOT_FOUND`.
#[case(
    clause = "PCI-READ-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pci_read_management_info_by_pci_addr"),
    needs = [MANAGEMENT, BY_ADDRESS],
    catches = ["pci-short-address-refused", "pci-unknown-address-accepted"],
)]
fn addresses_name_links(dut: &Dut) -> Outcome {
    let (reader, long) = (PciReader::start(dut)?, dut.port()?.to_string());
    let read = |address: &str| {
        expect(
            reader
                .pci
                .read_management_info(&Link::at(address), Fill::Usual),
        )
    };
    let own = read(&long).returns_one_of(&[DocaError::SUCCESS, DocaError::NOT_FOUND])?;
    if let Some(short) = long.strip_prefix("0000:") {
        read(short)
            .called("without the domain")
            .returns_one_of(&[own])?;
    }
    read("0ffe:fe:1e.6")
        .called("for an address with no device")
        .fails_with(DocaError::NOT_FOUND)
}

/// Read by the port's address, the link and its errors are those that the kernel reports.
///
/// Only advised: behind a card's own PCIe switch, the kernel may describe another link.
#[case(
    clause = "PCI-READ-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [MANAGEMENT, COUNTERS, HOST_SIDE],
    catches = ["pci-address-reads-other-link", "pci-errors-swapped"],
)]
fn values_agree_with_the_kernel(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let link = reader.links.last().unwrap_or(reader.link());
    let compare = |read: fn(&_, &_, _) -> Call<_>, path, quantity| {
        let compared = allowing_for_refresh(dut, |refresh| {
            expect_as_witnessed(dut, path, quantity, || {
                refresh.wait()?;
                let record: doca_hil_harness::ffi::Record =
                    legal(read(&reader.pci, link, Fill::Usual))?;
                Ok(record.get(path)?)
            })
        });
        reader.if_link_is_the_ports(dut, compared)
    };
    require_some_witness([
        compare(
            pci::Pci::read_management_info,
            "link_width_active",
            "pci_link_width",
        )?,
        compare(
            pci::Pci::read_management_info,
            "link_speed_active",
            "pci_link_generation",
        )?,
        compare(pci::Pci::read_perf_counters_1, "rx_errors", "pci_rx_errors")?,
        compare(pci::Pci::read_perf_counters_1, "tx_errors", "pci_tx_errors")?,
    ])
}

/// What a read answers for a triple that names no link.
#[case(clause = "PCI-READ-007", standing = Unspecified, source = Source::Silent, needs = [PCI])]
fn unknown_triple(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let nowhere = Link::Triple {
        depth: 60,
        index: 200,
        node: 200,
    };
    dut.leave_contract();
    dut.observe_call("read", reader.any_read(&reader.pci, &nowhere))
        .map(drop)
}
