//! The counters while traffic flows.

use doca_hil_harness::load::{Quantity, TRAFFIC};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::phy::{self, COUNTERS, Counters, ETHERNET_COUNTERS, PHY};

const CADENCE: Cadence = Cadence {
    reads: 200,
    ..Cadence::of("phy.counter_and_ber_info")
};

/// Under load every read of the counters succeeds and gives lawful values.
#[case(
    clause = "PHY-LOAD-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, COUNTERS, TRAFFIC, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn cadence_holds(dut: &Dut) -> Outcome {
    let (phy, mut counters) = (phy::started(dut)?, Counters::default());
    CADENCE.expect_consistent_reads_under_load(dut, |turn| {
        counters.reading(dut, &turn.call(|| phy.get_counter_and_ber_info())?)
    })
}

/// Each Ethernet counter moves by the traffic of its own port and direction.
#[case(
    clause = "PHY-LOAD-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, COUNTERS, ETHERNET_COUNTERS, TRAFFIC],
    catches = ["phy-swapped-directions", "phy-first-port-counters"],
)]
fn ethernet_counters_follow_the_traffic(dut: &Dut) -> Outcome {
    let (phy, mut counters) = (phy::started(dut)?, Counters::default());
    let first = expect(phy.get_counter_and_ber_info()).succeeds()?;
    dut.only_if(phy::is_ethernet(dut, &first)?, phy::NO_ETHERNET)?;
    for quantity in Quantity::ALL {
        first.get(&format!("ethernet_counter_info.{quantity}"))?;
    }
    CADENCE.expect_to_follow_the_traffic(dut, |turn| {
        counters.reading(dut, &turn.call(|| phy.get_counter_and_ber_info())?)
    })
}
