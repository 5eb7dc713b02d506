//! The PHY structs with their rules, and what must hold between their fields.

use doca_hil_ffi::Record;

use super::readings::is;
use super::{Area, Phy, claims, is_ethernet, is_up, read_if_present, reader};
use crate::steps::reader::fields::{Struct, error_rate, numbers, optional, rules, text};
use crate::{Dut, Outcome, Stop, expect_that};

/// The area, if the device claims it and the port has it.
pub(super) fn present(dut: &Dut, phy: &Phy, area: Area) -> Outcome<Option<Record<'static>>> {
    match claims(dut, area)? {
        Some(true) => read_if_present(dut, phy, area),
        _ => Ok(None),
    }
}

/// Each struct about the link that the port has.
pub fn link_structs<'a>(dut: &Dut, phy: &'a Phy) -> Outcome<Vec<Struct<'a>>> {
    let mut structs = Vec::new();
    for (name, area, rules) in [
        ("operation", Area::Operation, &rules::PHY_OPERATION),
        ("supported", Area::Supported, &rules::PHY_SUPPORTED),
        (
            "troubleshooting",
            Area::Troubleshooting,
            &rules::PHY_TROUBLESHOOTING,
        ),
        ("counters", Area::Counters, &rules::PHY_COUNTERS),
        ("FEC", Area::FecHistogram, &rules::PHY_FEC),
    ] {
        let Some(record) = present(dut, phy, area)? else {
            continue;
        };
        let mut one = Struct::new(name, rules, reader(phy, area));
        if optional(&record, "active_protocol")?.is_some() {
            let of_the_other: &[&str] = match is_ethernet(dut, &record)? {
                true => &[".symbol_errors.", ".ib_phy_state", "_ib$"],
                false => &[".ethernet_counter_info.", ".eth_phy_state", "_eth$"],
            };
            one.meaningless
                .extend(of_the_other.iter().map(|it| it.to_string()));
        }
        if let Some(opcode) = optional(&record, "status_opcode_raw")? {
            (one.name, one.is_identified) = (format!("{name} at opcode {opcode}:"), true);
        }
        structs.push(one);
    }
    Ok(structs)
}

/// Each struct about the module that the port has. The case needs `Need::Reserved`.
pub fn module_structs<'a>(dut: &Dut, phy: &'a Phy) -> Outcome<Vec<Struct<'a>>> {
    let module = present(dut, phy, Area::Module)?;
    let vendors = |path| text(module.as_ref()?, &format!("cable_vendor_info.{path}"));
    let part = vendors("vendor_part_number").zip(vendors("vendor_rev_number"));
    let mut structs = Vec::new();
    for (name, area, rules) in [
        ("module", Area::Module, &rules::PHY_MODULE),
        ("monitoring", Area::CableMonitoring, &rules::PHY_MONITORING),
        ("dump", Area::CableDump, &rules::PHY_PAGES),
        ("page 0", Area::CablePage(0), &rules::PHY_PAGES),
    ] {
        if present(dut, phy, area)?.is_some() {
            let mut one = Struct::new(name, rules, reader(phy, area));
            if let Some((number, revision)) = &part {
                (one.name, one.is_identified) = (format!("{name} of {number} {revision}:"), true);
            }
            structs.push(one);
        }
    }
    dut.only_if(
        !structs.is_empty(),
        "the port has no module or cable that the library can read",
    )?;
    Ok(structs)
}

/// Expects an active link to have its own protocol's state for that, one speed and some lanes.
pub fn expect_link_up(dut: &Dut, operation: &Record) -> Outcome {
    let (state, up, speed) = match is_ethernet(dut, operation)? {
        true => ("eth_phy_state", "ETH_PHY_STATE_LINK_UP", "link_speed_eth"),
        false => (
            "ib_phy_state",
            "IB_PHY_STATE_AN_FSM_LINK_UP",
            "link_speed_ib",
        ),
    };
    let (state, speed) = (
        format!("phy_state.{state}"),
        operation.get(&format!("link_speed_active.{speed}"))?,
    );
    let found = operation.get(&state)?;
    expect_that(is(dut, operation, &state, up)?, || {
        Stop::broken(format!("the link is active, but its {state} is not")).values(up, found)
    })?;
    // A speed that the library does not know is 0.
    expect_that(speed.count_ones() <= 1, || {
        Stop::broken("the link has several speeds at once").values("one bit", format!("{speed:#x}"))
    })?;
    expect_that(operation.get("link_width")? > 0, || {
        Stop::broken("the link is active, and has no lanes")
    })
}

/// Expects no more errors after correction than before it, give or take what a wrong correction adds.
pub fn expect_rates_in_order(counters: &Record) -> Outcome {
    let rate = |path: &str| -> Outcome<f64> {
        let part = |part| counters.get(&format!("{path}.{part}"));
        Ok(error_rate(part("ber_coef")?, part("ber_magnitude")?))
    };
    let (raw, effective) = (
        rate("raw_errors.raw_ber")?,
        rate("effective_errors.effective_ber")?,
    );
    // 0 and the firmware's floor both say that there is no rate.
    expect_that(raw < 1e-250 || effective <= 10.0 * raw, || {
        Stop::broken("the effective BER is far above the raw one").values(
            format!("at most about {raw:.0e}"),
            format!("{effective:.0e}"),
        )
    })
}

/// Records whether the fields of the link fit each other and the port, where no source says that they must.
pub fn observe_link_relations(dut: &Dut, phy: &Phy) -> Outcome {
    let Some(operation) = present(dut, phy, Area::Operation)? else {
        return Ok(());
    };
    if let Some(own) = optional(&operation, "mac_address")? {
        let port = dut
            .with_device_info(|info| info.mac_address())?
            .value
            .unwrap_or_default();
        let port = port
            .into_iter()
            .fold(0, |all: u64, byte| all << 8 | u64::from(byte));
        // A card has a block of addresses, and no source says which of them this is.
        dut.observe_whether("mac_address is of the port's card", own >> 24 == port >> 24);
    }
    let parts = ["major", "minor", "sub_minor"]
        .map(|it| operation.get(&format!("device_fw_version.{it}")).ok());
    let kernels = dut
        .setup
        .platform
        .card_facts(dut.port()?.card())
        .and_then(|it| it.firmware);
    if let Some(kernels) =
        kernels.filter(|_| operation.layout().locate("device_fw_version.major").is_ok())
    {
        dut.observe_whether(
            "device_fw_version is the kernel's",
            kernels.split('.').map(|it| it.parse().ok()).eq(parts),
        );
    }
    if !is_up(dut, &operation)? {
        return Ok(());
    }
    let protocol = if is_ethernet(dut, &operation)? {
        "eth"
    } else {
        "ib"
    };
    let speed = operation.get(&format!("link_speed_active.link_speed_{protocol}"))?;
    if let Some(supported) = present(dut, phy, Area::Supported)? {
        for mask in ["enabled_link_speed", "supported_cable_speed"] {
            let speeds = supported.get(&format!("{mask}.speed_{protocol}"))?;
            dut.observe_whether(
                format_args!("the active speed is in {mask}"),
                speeds & speed != 0,
            );
        }
    }
    if let Some(counters) = present(dut, phy, Area::Counters)? {
        let lanes = counters.get("number_of_lanes")?;
        dut.observe_whether(
            "the counters have the link's lanes",
            lanes == operation.get("link_width")?,
        );
    }
    let Some(histogram) = present(dut, phy, Area::FecHistogram)? else {
        return Ok(());
    };
    let bins = numbers(&histogram, "bin_errors[]").unwrap_or_default();
    let [first, others @ ..] = &bins[..] else {
        return Ok(());
    };
    dut.observe_whether(
        "most codewords are in the first FEC bin",
        *first > others.iter().sum(),
    );
    if let Some(zero_from) = optional(&histogram, "fc_zero_hist")? {
        let used = bins
            .iter()
            .rposition(|it| *it > 0.0)
            .map_or(0, |last| last + 1);
        dut.observe_whether(
            "fc_zero_hist follows the last FEC bin that has a count",
            zero_from == used as u64,
        );
    }
    Ok(())
}

/// Records whether the reads of the module agree with each other.
pub fn observe_module_relations(dut: &Dut, phy: &Phy) -> Outcome {
    let [module, monitoring, dump] =
        [Area::Module, Area::CableMonitoring, Area::CableDump].map(|area| present(dut, phy, area));
    if let Some((module, monitoring)) = module?.zip(monitoring?) {
        let lanes = [&module, &monitoring].map(|it| it.get("number_of_lanes").ok());
        dut.observe_whether(
            "the module and its monitoring have the same lanes",
            lanes[0] == lanes[1],
        );
        for path in [
            "rx_power.rx_power_per_lane[]",
            "tx_power.tx_power_per_lane[]",
        ] {
            let in_dbm =
                numbers(&module, &format!("cable_power_and_temp_info.{path}")).unwrap_or_default();
            if let Some(own) =
                numbers(&monitoring, path).filter(|it| !it.is_empty() && !in_dbm.is_empty())
            {
                let agrees = own
                    .iter()
                    .zip(in_dbm)
                    .all(|(own, other)| (own - other).abs() <= 1.0);
                dut.observe_whether(
                    format_args!("monitoring's {} is the module's", path.replace("[]", "")),
                    agrees,
                );
            }
        }
    }
    let Some(dump) = dump? else { return Ok(()) };
    // A module answers slowly, so a few pages stand for all.
    for index in 0..dump.get("num_of_pages")?.min(4) {
        let id = dump.get(&format!("page_info[{index}].page_id"))?;
        let Some(page) = present(dut, phy, Area::CablePage(id as u8))? else {
            continue;
        };
        for half in ["lower", "upper"] {
            let bytes = |record: &Record, index| -> Outcome<Vec<u64>> {
                let size = record
                    .get(&format!("page_info[{index}].data_size_{half}_offset"))?
                    .min(128);
                Ok(record.view().array(
                    &format!("page_info[{index}].page_{half}_offset_data[]"),
                    size as usize,
                )?)
            };
            let (own, dumped) = (bytes(&page, 0)?, bytes(&dump, index)?);
            // Readings and flags take up to a third of a page.
            let differing = own.iter().zip(&dumped).filter(|(a, b)| a != b).count();
            dut.observe_whether(
                format_args!("page {id} has the {half} half that the dump has"),
                own.len() == dumped.len() && 3 * differing <= own.len(),
            );
        }
    }
    Ok(())
}
