//! What each read gives. A slot that is empty or disabled is no failure, and tests nothing.

use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::lifecycle;
use doca_hil_harness::reader::pcc::{
    DeviceSize, Feature, GROUPS, HISTOGRAMS, List, PCC, Size, Text, on_steady_image,
};

fn expect_flag(name: String, flag: u8) -> Outcome {
    expect_that(flag <= 1, || {
        Stop::broken(format!("{name} is no flag")).values("0 or 1", flag)
    })
}

/// Each algorithm has an id, a version, two flags of 0 or 1, and a description within its stated length.
#[case(
    clause = "PCC-READ-001",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_algo_info"),
    profile = Smoke,
    needs = [PCC],
    catches = ["pcc-flag-not-boolean", "pcc-info-unterminated"],
)]
fn each_algorithm_is_described(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        let bytes = reader.device_size(DeviceSize::AlgorithmText)?;
        dut.only_if(!reader.algorithms.is_empty(), "every PCC slot is empty")?;
        for algorithm in &reader.algorithms {
            let (slot, (enabled, counting)) = (algorithm.slot, algorithm.flags);
            expect_flag(format!("the status of slot {slot}"), enabled)?;
            expect_flag(format!("the counter status of slot {slot}"), counting)?;
            let text = expect(reader.pcc.get_algo_info(slot, bytes)).succeeds()?;
            dut.note(format!("slot {slot}: {text}"));
        }
        Ok(())
    })
}

/// A read writes as many counters as it says and no more than the maximum, and each has a description within its stated length.
#[case(
    clause = "PCC-READ-002",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_counters"),
    needs = [PCC],
    catches = [
        "pcc-count-above-maximum",
        "pcc-last-counter-unwritten",
        "pcc-counter-info-overruns",
    ],
)]
fn counters_are_filled_and_described(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        let bytes = reader.device_size(DeviceSize::CounterText)?;
        for bank in reader.counting_banks()? {
            let counters = expect(reader.counters(bank)).succeeds()?;
            let stated = expect(reader.pcc.get_num_counters(bank.slot)).succeeds()?;
            for index in (0..=u8::MAX).take(counters.len().min(stated as usize)) {
                expect(reader.pcc.text(
                    Text::Counter {
                        slot: bank.slot,
                        index,
                    },
                    bytes,
                ))
                .succeeds()?;
            }
        }
        Ok(())
    })
}

/// Each slot that counts lists its counter groups, and each of them can be read.
#[case(
    clause = "PCC-READ-003",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_counter_groups_per_slot"),
    needs = [PCC, GROUPS],
    catches = ["pcc-group-list-unwritten"],
)]
fn listed_groups_can_be_read(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.require(Feature::Groups)?;
        reader.counting_banks()?;
        reader
            .groups()?
            .into_iter()
            .try_for_each(|bank| expect(reader.counters(bank)).succeeds().map(drop))
    })
}

/// Each enabled histogram has a description, as many edges as it states, and one bin fewer.
#[case(
    clause = "PCC-READ-004",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_histo_edges"),
    needs = [PCC, HISTOGRAMS],
    catches = ["pcc-histogram-edge-missing"],
)]
fn histograms_have_one_edge_more_than_bins(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        reader.require(Feature::Histograms)?;
        let pcc = &reader.pcc;
        for (id, enabled) in reader.histograms()? {
            expect_flag(format!("the status of histogram {id}"), enabled)?;
            if enabled == 0 {
                dut.unexercised(format!("histogram {id} (disabled)"));
                continue;
            }
            expect(pcc.get_histo_desc(id, reader.size(Size::HistogramText)?)).succeeds()?;
            let (stated, _mode) = expect(pcc.get_histo_edge_info(id)).succeeds()?;
            let edges = expect(pcc.get_histo_edges(id, reader.size(Size::Edges)?)).succeeds()?;
            let bins = expect(pcc.get_histo_bins(id, reader.size(Size::Bins)?)).succeeds()?;
            let what = format!("the number of edges of histogram {id}");
            expect_eq(&what, edges.len(), stated as usize)?;
            expect_eq(&what, edges.len(), bins.len() + 1)?;
        }
        reader.enabled_histograms().map(drop)
    })
}

/// A clearing read gives as many counters as a plain one, and refuses a NULL context or count.
#[case(
    clause = "PCC-READ-005",
    standing = Required,
    source = Source::Function("doca_telemetry_pcc_get_and_clear_counters"),
    needs = [PCC, Need::Reserved],
    catches = ["pcc-last-counter-unwritten"],
)]
fn clearing_reads_are_filled(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        let mut banks = reader.counting_banks()?;
        if reader.has(Feature::Groups)? {
            banks.extend(reader.groups()?);
        }
        banks.into_iter().try_for_each(|bank| {
            let taken = reader.take_counters(bank)?;
            expect_eq(
                "the number of cleared counters",
                taken.len(),
                legal(reader.counters(bank))?.len(),
            )?;
            lifecycle::expect_null_refused(reader.pcc.null_lists(List::ClearedCounters(bank)))
        })
    })
}

/// What the slots hold, whether a read gives the stated number of counters, and what an empty slot's status is.
#[case(
    clause = "PCC-READ-006",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
)]
fn slots(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        dut.observe("occupied slots", reader.algorithms.len());
        for algorithm in &reader.algorithms {
            let (slot, (major, minor)) = (algorithm.slot, algorithm.version);
            let mut text = format!("algorithm {:#x} {major}.{minor}", algorithm.id);
            if algorithm.is_counting() {
                let stated = legal(reader.pcc.get_num_counters(slot))?;
                let read = legal(reader.counters(algorithm.bank()))?.len();
                text += &format!(", {read} counters read of {stated}");
            }
            dut.observe(format!("slot {slot}"), text);
        }
        if let Some(&slot) = reader.empty_slots.first() {
            dut.observe_call(
                "status of an empty slot",
                reader.pcc.get_algo_enable_status(slot),
            )?;
        }
        Ok(())
    })
}

/// The descriptions, groups and histograms of each algorithm, which its id and version fix.
#[case(
    clause = "PCC-READ-007",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
)]
fn algorithms(dut: &Dut) -> Outcome {
    on_steady_image(dut, |reader| {
        let (pcc, counter_bytes) = (&reader.pcc, reader.device_size(DeviceSize::CounterText)?);
        for algorithm in &reader.algorithms {
            let (slot, (major, minor)) = (algorithm.slot, algorithm.version);
            let observe = |what: &str, value: String| {
                dut.observe_constant(
                    format_args!("algorithm {:#x} {major}.{minor}: {what}", algorithm.id),
                    value,
                )
            };
            let description =
                legal(pcc.get_algo_info(slot, reader.device_size(DeviceSize::AlgorithmText)?))?;
            // The other way round too, since a wrong id would only give new lines.
            dut.observe_constant(
                format_args!("slot {slot} with {description:?}: id"),
                format_args!("{:#x}", algorithm.id),
            );
            dut.observe_whether(
                format_args!("slot {slot} has a version"),
                (major, minor) != (0, 0) && major.max(minor) < 1 << 16,
            );
            observe("description", description);
            if !algorithm.is_counting() {
                continue;
            }
            let counters = (0..=u8::MAX).take(legal(pcc.get_num_counters(slot))? as usize);
            let texts =
                counters.map(|index| legal(pcc.text(Text::Counter { slot, index }, counter_bytes)));
            observe("counters", texts.collect::<Outcome<Vec<_>>>()?.join("; "));
            observe(
                "counters read",
                legal(reader.counters(algorithm.bank()))?.len().to_string(),
            );
            if reader.has(Feature::Groups)? {
                let banks = reader.groups()?.into_iter().filter(|it| it.slot == slot);
                let sizes = banks.map(|it| {
                    Ok(format!(
                        "{} of {}",
                        it.group.unwrap_or_default(),
                        legal(reader.counters(it))?.len()
                    ))
                });
                observe("groups", sizes.collect::<Outcome<Vec<_>>>()?.join(", "));
            }
            if reader.has(Feature::Histograms)? {
                let ids = legal(pcc.get_histo_ids_per_slot(slot, reader.size(Size::Histograms)?))?;
                observe("histograms", format!("{ids:?}"));
                for (id, _) in reader
                    .histograms()?
                    .into_iter()
                    .filter(|it| it.1 != 0 && ids.contains(&it.0))
                {
                    let text = legal(pcc.get_histo_desc(id, reader.size(Size::HistogramText)?))?;
                    let (_, mode) = legal(pcc.get_histo_edge_info(id))?;
                    let edges = legal(pcc.get_histo_edges(id, reader.size(Size::Edges)?))?;
                    // Edges can be set while the image runs.
                    dut.observe(
                        format_args!("histogram {id}: mode and edges"),
                        format_args!("{mode}, {edges:?}"),
                    );
                    dut.observe_whether(
                        format_args!("histogram {id}: its edges rise"),
                        edges.is_sorted_by(|a, b| a < b),
                    );
                    observe(&format!("histogram {id}"), text);
                }
            }
        }
        Ok(())
    })
}
