//! Contexts of every domain in one process.

use std::rc::Rc;

use doca_hil_ffi::reader::{Context, Kind};

use crate::steps::reader::{adp_retx, diag, dpa, pcc, pci, phy};
use crate::{Dut, Outcome, expect, legal};

/// One live context.
struct Member<'a> {
    domain: &'static str,
    read: Box<dyn Fn() -> Outcome + 'a>,
    close: Box<dyn Fn() -> Outcome + 'a>,
}

impl<'a> Member<'a> {
    fn new<T: 'a>(
        domain: &'static str,
        state: T,
        read: fn(&T) -> Outcome,
        close: fn(&T) -> Outcome,
    ) -> Self {
        let state = Rc::new(state);
        let shared = Rc::clone(&state);
        Self {
            domain,
            read: Box::new(move || read(&shared)),
            close: Box::new(move || close(&state)),
        }
    }
}

fn close<K: Kind>(context: &Context<K>) -> Outcome {
    expect(context.stop()).succeeds()?;
    expect(context.destroy()).succeeds()
}

/// Makes a context of each supported domain, and expects the rest to work as each is torn down, the last first.
///
/// Nothing is armed: the retransmission context is never started, and diag is never taken by force.
pub fn expect_domains_to_coexist(dut: &Dut) -> Outcome {
    if !diag::QUESTIONS.is_supported(dut)? {
        return tear_down(members(dut)?);
    }
    if let Err(stop) = diag::Owner::create(dut) {
        if stop.blames_product() {
            return Err(stop);
        }
        dut.unexercised(format!(
            "diag beside the others ({})",
            stop.finding().message
        ));
        return tear_down(members(dut)?);
    }
    diag::sample(dut, &diag::Config::usual(dut)?, |sampler| {
        tear_down(members(dut)?)?;
        sampler.expect_samples(2)
    })
}

fn members(dut: &Dut) -> Outcome<Vec<Member<'_>>> {
    let mut members = Vec::new();
    if phy::QUESTIONS.is_supported(dut)? {
        let readable = phy::claims(dut, phy::Area::Operation)? == Some(true);
        members.push(Member::new(
            "phy",
            (phy::started(dut)?, readable),
            |(phy, readable)| match readable {
                true => expect(phy.get_operation_info()).succeeds().map(drop),
                false => Ok(()),
            },
            |(phy, _)| close(phy),
        ));
    }
    if pci::QUESTIONS.is_supported(dut)? {
        members.push(Member::new(
            "pci",
            pci::PciReader::start(dut)?,
            |reader| expect(reader.any_read(&reader.pci, reader.link())).succeeds(),
            |reader| close(&reader.pci),
        ));
    }
    if adp_retx::QUESTIONS.is_supported(dut)? {
        members.push(Member::new(
            "adp_retx",
            adp_retx::create(dut)?,
            |_| Ok(()),
            |retx| expect(retx.destroy()).succeeds(),
        ));
    }
    if dpa::QUESTIONS.is_supported(dut)? {
        members.push(Member::new(
            "dpa",
            dpa::DpaReader::start(dut)?,
            |reader| reader.processes(reader.all).map(drop),
            |reader| close(&reader.dpa),
        ));
    }
    members.push(Member::new(
        "pcc",
        pcc::PccReader::start(dut, pcc::create(dut)?)?,
        |reader| {
            let mut slots = reader.algorithms.iter().map(|algorithm| algorithm.slot);
            slots.try_for_each(|slot| legal(reader.pcc.get_algo_enable_status(slot)).map(drop))
        },
        |reader| close(&reader.pcc),
    ));
    Ok(members)
}

fn tear_down(mut members: Vec<Member>) -> Outcome {
    let mut situation = "beside all other domains".to_owned();
    loop {
        for member in &members {
            (member.read)()
                .map_err(|stop| stop.during(format!("{} {situation}", member.domain)))?;
        }
        let Some(last) = members.pop() else {
            return Ok(());
        };
        (last.close)()?;
        situation = format!("after {} was torn down", last.domain);
    }
}
