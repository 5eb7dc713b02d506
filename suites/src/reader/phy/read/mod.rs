//! Each read fills what it promises, with values that can be true.

mod fields;

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::fields::{
    about_field, expect_as_witnessed, expect_at_most, expect_enumerator, expect_written,
    require_some_witness,
};
use doca_hil_harness::reader::phy::{
    self, Area, CABLE, COUNTERS, Counters, FEC_HISTOGRAM, MODULE, NO_ETHERNET, NO_LINK, OPERATION,
    PHY, SAMPLES, SUPPORTED, Samples, TROUBLESHOOTING,
};
use doca_hil_harness::reader::{allowing_for_refresh, rounds};

const PROTOCOL: &str = "doca_telemetry_phy_protocol";

/// The operation info is filled in whole, and names a known protocol and state.
#[case(
    clause = "PHY-READ-001",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_operation_info"),
    profile = Smoke,
    needs = [PHY, OPERATION],
    catches = [
        "phy-operation-info-overruns",
        "phy-operation-info-half-written",
        "phy-protocol-outside-enum",
        "phy-read-crashes",
    ],
)]
fn operation_info_is_whole(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    let fields = [
        "link_width",
        "fec_mode_active",
        "loopback_mode",
        "auto_negotiation",
    ];
    expect_written(&fields, phy::reader(&phy, Area::Operation))?;
    rounds(300).try_for_each(|_| {
        let operation = expect(phy.get_operation_info()).succeeds()?;
        expect_enumerator(dut, &operation, "active_protocol", PROTOCOL)?;
        expect_enumerator(dut, &operation, "state", "doca_telemetry_phy_mng_state")
    })
}

/// An Ethernet link that is up has the speed that the kernel reports for its port.
#[case(
    clause = "PHY-READ-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, OPERATION],
    catches = ["phy-wrong-speed"],
)]
fn speed_is_the_ports(dut: &Dut) -> Outcome {
    let operation = expect(phy::started(dut)?.get_operation_info()).succeeds()?;
    dut.only_if(phy::is_up(dut, &operation)?, NO_LINK)?;
    dut.only_if(phy::is_ethernet(dut, &operation)?, NO_ETHERNET)?;
    let speed = phy::speed_mbps(dut, &operation)?;
    let speed = speed.ok_or_else(|| Stop::untested("the speed's name does not give its rate"))?;
    let compared = expect_as_witnessed(dut, "the link's speed", "link_speed_mbps", || Ok(speed))
        .map_err(|stop| about_field(&operation, "link_speed_active.link_speed_eth", stop))?;
    dut.only_if(compared, "the kernel gives no speed for the port")
}

/// The width and the effective errors are those that `mlxlink` reports.
#[case(
    clause = "PHY-READ-003",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [PHY, OPERATION, COUNTERS],
    catches = ["phy-wrong-lanes"],
)]
fn values_agree_with_mlxlink(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    let compare = |area, path, quantity| {
        allowing_for_refresh(dut, |refresh| {
            expect_as_witnessed(dut, path, quantity, || {
                refresh.wait()?;
                Ok(legal(phy.read(area))?.get(path)?)
            })
        })
    };
    require_some_witness([
        compare(Area::Operation, "link_width", "link_lanes")?,
        compare(
            Area::Counters,
            "effective_errors.effective_errors_counter",
            "phy_effective_errors",
        )?,
    ])
}

/// The counters cover at most eight lanes, and no bit error rate exceeds 1.
#[case(
    clause = "PHY-READ-004",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_counter_and_ber_info"),
    needs = [PHY, COUNTERS],
    catches = ["phy-too-many-lanes", "phy-ber-swapped"],
)]
fn counters_are_plausible(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    let fields = [
        "number_of_lanes",
        "raw_errors.raw_ber.ber_coef",
        "raw_errors.raw_ber.ber_magnitude",
    ];
    expect_written(&fields, phy::reader(&phy, Area::Counters))?;
    let counters = expect(phy.get_counter_and_ber_info()).succeeds()?;
    expect_enumerator(dut, &counters, "active_protocol", PROTOCOL)?;
    Counters::default()
        .reading(dut, &counters)?
        .expect_plausible()
}

/// The FEC histogram has at most 16 bins, and no bin's range ends before it starts.
#[case(
    clause = "PHY-READ-005",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_fec_histogram_info"),
    needs = [PHY, FEC_HISTOGRAM],
    catches = ["phy-too-many-bins", "phy-histogram-in-other-layout"],
)]
fn fec_histogram_is_well_formed(dut: &Dut) -> Outcome {
    let histogram = phy::read_or_skip(dut, &phy::started(dut)?, Area::FecHistogram)?;
    phy::histogram_reading(&histogram)?.expect_plausible()
}

/// The supported info names the port's protocol, and a link that is up has some speed enabled.
#[case(
    clause = "PHY-READ-006",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_supported_info"),
    needs = [PHY, OPERATION, SUPPORTED],
    catches = ["phy-supported-mask-empty"],
)]
fn supported_info_fits_the_link(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    let operation = legal(phy.get_operation_info())?;
    let supported = expect(phy.get_supported_info()).succeeds()?;
    let protocol = operation.get("active_protocol")?;
    expect_eq(
        "the protocol of the supported info",
        supported.get("active_protocol")?,
        protocol,
    )?;
    let mask = if phy::is_ethernet(dut, &supported)? {
        "speed_eth"
    } else {
        "speed_ib"
    };
    let enabled = supported.get(&format!("enabled_link_speed.{mask}"))?;
    dut.only_if(phy::is_up(dut, &operation)?, NO_LINK)?;
    expect_that(enabled != 0, || {
        Stop::broken("the link is up, yet no speed is enabled")
    })
}

/// The troubleshooting info is filled, and its message ends within its field.
#[case(
    clause = "PHY-READ-007",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_troubleshooting_info"),
    needs = [PHY, TROUBLESHOOTING],
    catches = ["phy-message-unterminated"],
)]
fn troubleshooting_message_is_text(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    let fields = ["status_opcode_raw", "status_opcode", "group_opcode"];
    expect_written(&fields, phy::reader(&phy, Area::Troubleshooting))?;
    let info = expect(phy.get_troubleshooting_info()).succeeds()?;
    expect_that(info.view().text("status_message")?.is_some(), || {
        Stop::broken("status_message has no NUL")
    })
}

/// Where there is a module, its info names a known protocol and at most eight lanes.
#[case(
    clause = "PHY-READ-008",
    standing = Required,
    source = Source::Struct("doca_telemetry_phy_module_info"),
    needs = [PHY, MODULE, Need::Reserved],
    catches = ["phy-module-lanes-unwritten"],
)]
fn module_info_is_plausible(dut: &Dut) -> Outcome {
    let module = phy::read_or_skip(dut, &phy::started(dut)?, Area::Module)?;
    expect_at_most(&module, "number_of_lanes", 8)?;
    expect_enumerator(dut, &module, "active_protocol", PROTOCOL)
}

/// Where there is a cable, reading one page of its dump gives that page.
#[case(
    clause = "PHY-READ-009",
    standing = Required,
    source = Source::Function("doca_telemetry_phy_get_management_cable_single_page_info"),
    needs = [PHY, CABLE, Need::Reserved],
    catches = ["phy-page-ignored"],
)]
fn cable_pages_are_the_ones_asked_for(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    if let Some(monitoring) = phy::read_if_present(dut, &phy, Area::CableMonitoring)? {
        expect_at_most(&monitoring, "number_of_lanes", 8)?;
    }
    let dump = phy::read_or_skip(dut, &phy, Area::CableDump)?;
    let pages = expect_at_most(&dump, "num_of_pages", 256)?;
    let mut compared = false;
    // A module answers slowly, so a few pages stand for all.
    for page in dump
        .view()
        .array("page_info[].page_id", pages.min(4) as usize)?
    {
        if let Some(single) = phy::read_if_present(dut, &phy, Area::CablePage(page as u8))? {
            expect_eq(
                format!("the id of page {page}"),
                single.get("page_info[0].page_id")?,
                page,
            )?;
            compared = true;
        }
    }
    dut.only_if(compared, "the cable gives no single page")
}

/// What each of the sample reads answers. No source gives their structs.
#[case(clause = "PHY-READ-010", standing = Unspecified, source = Source::Silent, needs = [PHY, SAMPLES])]
fn sample_reads(dut: &Dut) -> Outcome {
    let phy = phy::started(dut)?;
    Samples::ALL.into_iter().try_for_each(|samples| {
        let call = phy.read_samples(samples);
        if let Some(bytes) = call.value {
            dut.note(format!("{} wrote {bytes} bytes", call.function));
        }
        let again = phy.read_samples(samples);
        dut.observe_whether(
            format_args!("{} writes each time", call.function),
            [call.value, again.value].iter().all(|it| *it != Some(0)),
        );
        dut.observe_call(call.function, call).map(drop)
    })
}
