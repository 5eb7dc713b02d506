//! Counters against real traffic: idle, load, idle.

use doca_hil_harness::load::{Quantity, TRAFFIC};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::TrafficLength::{Brief, PastTheWrap};
use doca_hil_harness::reader::diag::ids::{self, Id, PORT_EVENTS, PRIORITIES};
use doca_hil_harness::reader::diag::{
    Config, DATA_CLEAR, DIAG, Format, Mode, ON_DEMAND, REPETITIVE, SIBLING, SINGLE, measure_load,
    sample,
};

fn traffic_counters(dut: &Dut, mode: Mode) -> Outcome<Config> {
    Config {
        mode,
        ..Config::without_ids(dut)?
    }
    .with_traffic_ids(dut)
}

fn expect_follows(dut: &Dut, config: &Config) -> Outcome {
    measure_load(dut, config, &[], Brief)?.expect_port_follows(dut)
}

/// In every format, each byte and packet counter moves by the traffic in its own direction, and rests with it.
#[case(
    clause = "DIAG-LOAD-001",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Smoke,
    needs = [DIAG, REPETITIVE, TRAFFIC],
    catches = [
        "diag-frozen-rx",
        "diag-swapped-directions",
        "diag-bytes-in-words",
        "diag-bytes-in-bits",
        "diag-packets-undercounted",
        "diag-values-reversed",
        "diag-wraps-at-32-bits",
        "diag-format-2-high-word",
        "diag-format-2-saturates",
    ],
)]
fn counters_follow_their_own_direction(dut: &Dut) -> Outcome {
    let mut numbers = Vec::new();
    for config in traffic_counters(dut, Mode::Repetitive)?.in_each_format() {
        let loaded = measure_load(dut, &config, &[], Brief)?;
        if config.format == Format::Wide {
            loaded.plot(dut);
        }
        loaded.expect_port_follows(dut)?;
        numbers.push(loaded.port_number());
    }
    expect_eq(
        "the port's number in each format",
        &numbers,
        &vec![numbers[0]; numbers.len()],
    )?;
    dut.observe("the port's number in a data ID", numbers[0]);
    Ok(())
}

/// Samples that are taken on demand follow the traffic.
#[case(
    clause = "DIAG-LOAD-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, ON_DEMAND, TRAFFIC],
    catches = ["diag-on-demand-stale"],
)]
fn on_demand_samples_follow_the_traffic(dut: &Dut) -> Outcome {
    expect_follows(dut, &traffic_counters(dut, Mode::OnDemand)?)
}

/// The samples of single mode follow the traffic.
#[case(
    clause = "DIAG-LOAD-003",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, SINGLE, TRAFFIC],
    catches = ["diag-frozen-rx"],
)]
fn single_mode_samples_follow_the_traffic(dut: &Dut) -> Outcome {
    expect_follows(dut, &traffic_counters(dut, Mode::Single)?)
}

/// Traffic through one port does not move the counters of the card's other ports.
#[case(
    clause = "DIAG-LOAD-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, TRAFFIC, SIBLING],
    catches = ["diag-ports-summed"],
)]
fn other_ports_do_not_count_it(dut: &Dut) -> Outcome {
    let config = Config::without_ids(dut)?.with_traffic_ids(dut)?;
    measure_load(dut, &config, &dut.sibling_ports(), Brief)?.expect_other_ports_apart(dut)
}

/// Finds the port's number by stimulus, for the counters that cannot show it themselves.
fn port_number(dut: &Dut, config: &Config) -> Outcome<u8> {
    Ok(measure_load(dut, &config.clone().with_traffic_ids(dut)?, &[], Brief)?.port_number())
}

/// The counters of the eight priorities add up to the traffic of their port.
#[case(
    clause = "DIAG-LOAD-005",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, TRAFFIC],
    catches = ["diag-packets-undercounted"],
)]
fn priorities_add_up_to_the_port(dut: &Dut) -> Outcome {
    let config = Config::without_ids(dut)?;
    let number = port_number(dut, &config)?;
    let priorities = |quantity| {
        (0..PRIORITIES).map(move |priority| Id::priority_traffic(quantity, number, priority))
    };
    let mut waiting = Quantity::ALL.to_vec();
    // A device may take too few IDs for all quantities at once.
    while let Some(&first) = waiting.first() {
        let ids = ids::offered(
            dut,
            &config,
            waiting.iter().flat_map(|quantity| priorities(*quantity)),
        )?;
        let whole: Vec<_> = waiting
            .extract_if(.., |quantity| {
                priorities(*quantity).all(|id| ids.contains(&id))
            })
            .collect();
        if whole.is_empty() {
            return Err(Stop::unsupported(format!(
                "the device does not offer {first} for all priorities at once"
            )));
        }
        let loaded = measure_load(
            dut,
            &Config {
                ids,
                ..config.clone()
            },
            &[],
            Brief,
        )?;
        for quantity in whole {
            loaded.expect_sum_follows(
                dut,
                &format!("{quantity} of all priorities"),
                &Vec::from_iter(priorities(quantity)),
                quantity,
            )?;
        }
    }
    Ok(())
}

/// The counters of pauses, discards and congestion signals do not count plain traffic.
#[case(
    clause = "DIAG-LOAD-006",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, TRAFFIC],
    catches = ["diag-idle-counters-creep"],
)]
fn event_counters_do_not_count_traffic(dut: &Dut) -> Outcome {
    let config = Config::without_ids(dut)?;
    let number = port_number(dut, &config)?;
    // The packet counter beside them shows whether the samples have caught up with the traffic.
    let packets = Id::traffic(Quantity::RxPackets, number);
    let wanted = PORT_EVENTS.map(|id| id.on_port(number));
    let ids = ids::offered(dut, &config, wanted.into_iter().chain([packets]))?;
    let events: Vec<Id> = ids.iter().copied().filter(|id| *id != packets).collect();
    if events.is_empty() {
        return Err(Stop::unsupported(
            "the device offers no counter of pauses, discards or congestion",
        ));
    }
    let loaded = measure_load(dut, &Config { ids, ..config }, &[], Brief)?;
    events
        .into_iter()
        .try_for_each(|id| loaded.expect_unlike_traffic(dut, id))
}

/// With data clear, the values of successive samples add up to the traffic.
#[case(
    clause = "DIAG-LOAD-007",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_set_data_clear"),
    needs = [DIAG, REPETITIVE, DATA_CLEAR, TRAFFIC, Need::Reserved],
    catches = ["diag-clear-ignored", "diag-clear-loses-counts"],
)]
fn cleared_pieces_add_up(dut: &Dut) -> Outcome {
    let config = Config {
        clear: true,
        ..Config::without_ids(dut)?
    }
    .with_traffic_ids(dut)?;
    [Format::Wide, Format::Narrow]
        .into_iter()
        .try_for_each(|format| {
            expect_follows(
                dut,
                &Config {
                    format,
                    ..config.clone()
                },
            )
        })
}

/// Under load, every query succeeds, and samples are lost only by a reader that fell a ring behind.
#[case(
    clause = "DIAG-LOAD-008",
    standing = Required,
    source = super::GUIDE,
    needs = [DIAG, REPETITIVE, TRAFFIC, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn cadence_holds_under_load(dut: &Dut) -> Outcome {
    sample(dut, &Config::usual(dut)?, |sampler| {
        sampler
            .cadence(200)
            .expect_consistent_reads_under_load(dut, |turn| sampler.read(turn))?;
        sampler.stream.expect_sequence()?;
        sampler.stream.expect_skips_justified()?;
        sampler.stream.expect_spacing().map(drop)
    })
}

/// In every format, byte counters follow the traffic past 2^32 bytes.
#[case(
    clause = "DIAG-LOAD-009",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [DIAG, REPETITIVE, TRAFFIC],
    catches = ["diag-wraps-at-32-bits", "diag-format-2-saturates"],
)]
fn byte_counters_pass_32_bits(dut: &Dut) -> Outcome {
    let mut wrapped = true;
    for config in traffic_counters(dut, Mode::Repetitive)?.in_each_format() {
        let loaded = measure_load(dut, &config, &[], PastTheWrap)?;
        loaded.expect_port_follows(dut)?;
        wrapped &= loaded.passed_the_wrap();
    }
    dut.only_if(wrapped, "the traffic was too slow to pass 2^32 bytes")
}
