//! The PCC image that runs on a port, as one context sees it.

use doca_hil_ffi::Status;

use super::{Bank, DeviceSize, Feature, List, Pcc, Size, ask_size, create, feature_name, says_yes};
use crate::steps::reader::{Reading, Turn};
use crate::{Call, DocaError, Dut, Layer, Outcome, Stop, expect, expect_that, legal};

/// No list or text of this domain comes near it.
const LARGEST_SIZE: u32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Algorithm {
    pub slot: u8,
    pub id: u32,
    pub version: (u32, u32),
    /// Whether the algorithm, and whether its counters, are enabled.
    pub flags: (u8, u8),
}

impl Algorithm {
    pub fn is_counting(&self) -> bool {
        self.flags.0 != 0 && self.flags.1 != 0
    }

    pub fn bank(&self) -> Bank {
        Bank {
            slot: self.slot,
            group: None,
        }
    }
}

/// A started context, with what its slots held at the start.
pub struct PccReader<'a> {
    pub pcc: Pcc,
    pub algorithms: Vec<Algorithm>,
    pub empty_slots: Vec<u8>,
    pub(crate) dut: &'a Dut,
    most_counters: usize,
}

/// Runs `measure`, and voids its result if the image changed meanwhile.
///
/// A context is not told of such a change, so a fresh one looks afterwards.
pub fn on_steady_image<T>(dut: &Dut, measure: impl FnOnce(&PccReader) -> Outcome<T>) -> Outcome<T> {
    let reader = PccReader::start(dut, create(dut)?)?;
    let (outcome, before) = (measure(&reader), reader.algorithms.clone());
    drop(reader);
    match create(dut).and_then(|pcc| PccReader::start(dut, pcc)) {
        Ok(after) if after.algorithms != before => Err(Stop::inconclusive(
            "another program changed the PCC image during the measurement",
        )
        .next_step("rerun when nobody else is changing the card")),
        Ok(_) => outcome,
        Err(stop) => outcome.and(Err(stop)),
    }
}

/// The lab's problem, if the port refuses even to say what its slots hold.
///
/// The library reports only on an image that is running, and no source says what it answers
/// without one. So any lasting refusal that the card could have caused is taken for that.
pub(crate) fn missing_image(dut: &Dut) -> Option<Stop> {
    const FROM_THE_CARD: [DocaError; 4] = [
        DocaError::DRIVER,
        DocaError::NOT_SUPPORTED,
        DocaError::NOT_FOUND,
        DocaError::BAD_STATE,
    ];
    let refusal = || {
        let pcc = create(dut).and_then(|pcc| {
            let slots = legal(ask_size(dut, &pcc, Size::Slots)?)?;
            // An empty slot has an answer of its own.
            let first = (slots > 0).then(|| pcc.get_algo_id(0));
            let first = first.filter(|call| call.status == Status::Returned(DocaError::DRIVER));
            first.map(legal).transpose()
        });
        let finding = pcc.err().filter(Stop::blames_product)?.finding;
        let code = finding.observed?;
        let is_from_the_card = FROM_THE_CARD.iter().any(|it| it.to_string() == code);
        finding.call.zip(is_from_the_card.then_some(code))
    };
    let (function, code) = refusal().and_then(|_| refusal())?;
    let stop = Stop::blocked(
        Layer::Device,
        format!("the port seems to run no PCC image: {function} gives {code}"),
        "start a PCC image, or exclude `reader::pcc` in the rig; if one runs, look in dmesg",
    );
    Some(stop.in_call(&function))
}

fn bounded(call: Call<u32>) -> Outcome<usize> {
    let function = call.function;
    match legal(call)? {
        size @ ..=LARGEST_SIZE => Ok(size as usize),
        size => Err(Stop::malfunction(format!("{function} gave an absurd size"))
            .in_call(function)
            .values(format!("at most {LARGEST_SIZE}"), size)),
    }
}

impl<'a> PccReader<'a> {
    pub fn start(dut: &'a Dut, pcc: Pcc) -> Outcome<Self> {
        let slots = bounded(ask_size(dut, &pcc, Size::Slots)?)?;
        let most_counters = bounded(ask_size(dut, &pcc, Size::Counters)?)?;
        legal(pcc.start())?;
        let (mut algorithms, mut empty_slots) = (Vec::new(), Vec::new());
        for slot in (0..=u8::MAX).take(slots) {
            let id = pcc.get_algo_id(slot);
            if id.status == Status::Returned(DocaError::BAD_STATE) {
                expect(id).code()?;
                empty_slots.push(slot);
                continue;
            }
            algorithms.push(Algorithm {
                slot,
                id: expect(id)
                    .called(format!("for slot {slot}"))
                    .succeeds_uncounted()?,
                version: (
                    legal(pcc.get_algo_major_version(slot))?,
                    legal(pcc.get_algo_minor_version(slot))?,
                ),
                flags: legal(pcc.get_algo_enable_status(slot))?,
            });
        }
        Ok(Self {
            pcc,
            algorithms,
            empty_slots,
            dut,
            most_counters,
        })
    }

    pub fn slots(&self) -> usize {
        self.algorithms.len() + self.empty_slots.len()
    }

    pub fn size(&self, size: Size) -> Outcome<usize> {
        bounded(ask_size(self.dut, &self.pcc, size)?)
    }

    pub fn device_size(&self, size: DeviceSize) -> Outcome<usize> {
        bounded(self.dut.with_device_info(|info| size.ask(info))?)
    }

    pub fn has(&self, feature: Feature) -> Outcome<bool> {
        says_yes(self.pcc.supports(feature))
    }

    pub fn require(&self, feature: Feature) -> Outcome {
        match self.has(feature)? {
            true => Ok(()),
            false => Err(Stop::unsupported(format!(
                "the device does not support {}",
                feature_name(feature)
            ))),
        }
    }

    /// The counters of each slot that counts. Having none is normal, and is listed as unexercised.
    pub fn banks(&self) -> Vec<Bank> {
        let counting = self.algorithms.iter().filter(|it| it.is_counting());
        let banks: Vec<Bank> = counting.map(Algorithm::bank).collect();
        if banks.is_empty() {
            self.dut.unexercised("PCC counters (no slot counts)");
        }
        banks
    }

    /// As [`Self::banks`], but a case that finds none is not tested.
    pub fn counting_banks(&self) -> Outcome<Vec<Bank>> {
        let banks = self.banks();
        self.dut.only_if(!banks.is_empty(), "no PCC slot counts")?;
        Ok(banks)
    }

    /// A case that finds none is not tested.
    pub fn enabled_histograms(&self) -> Outcome<Vec<u32>> {
        let enabled = self
            .histograms()?
            .into_iter()
            .filter(|(_, flag)| *flag != 0);
        let ids = Vec::from_iter(enabled.map(|(id, _)| id));
        self.dut
            .only_if(!ids.is_empty(), "no PCC histogram is enabled")?;
        Ok(ids)
    }

    /// Each counter group of each slot that counts.
    pub fn groups(&self) -> Outcome<Vec<Bank>> {
        let (most, mut banks) = (self.size(Size::Groups)?, Vec::new());
        for Bank { slot, .. } in self.banks() {
            let groups = expect(self.pcc.get_counter_groups_per_slot(slot, most)).succeeds()?;
            expect_that(!groups.is_empty(), || {
                Stop::broken(format!("slot {slot} lacks its default counter group"))
            })?;
            banks.extend(groups.into_iter().map(|id| Bank {
                slot,
                group: Some(id),
            }));
        }
        Ok(banks)
    }

    /// The id and the flag of each histogram that is set up, in the slots that count.
    pub fn histograms(&self) -> Outcome<Vec<(u32, u8)>> {
        let (most, mut histograms) = (self.size(Size::Histograms)?, Vec::new());
        for Bank { slot, .. } in self.banks() {
            for id in expect(self.pcc.get_histo_ids_per_slot(slot, most)).succeeds()? {
                let status = self.pcc.get_histo_enable_status(id);
                match status.status {
                    Status::Returned(DocaError::BAD_STATE) => {
                        self.dut.unexercised(format!("histogram {id} (not set up)"))
                    }
                    _ => histograms.push((id, expect(status).succeeds()?)),
                }
            }
        }
        Ok(histograms)
    }

    pub fn counters(&self, bank: Bank) -> Call<Vec<u32>> {
        self.pcc.list(List::Counters(bank), self.most_counters)
    }

    /// Reads and zeroes. The case needs `Need::Reserved`.
    pub fn take_counters(&self, bank: Bank) -> Outcome<Vec<u32>> {
        let allowed = self.dut.lab().allows_destruction();
        allowed.map_err(|reason| {
            Stop::blocked(Layer::Rig, reason, "reserve the card, and allow it")
        })?;
        expect(
            self.pcc
                .list(List::ClearedCounters(bank), self.most_counters),
        )
        .succeeds()
    }

    /// Reads each slot that counts, and one empty slot.
    pub fn reading(&self, turn: &Turn) -> Outcome<Reading> {
        let mut reading = Reading::default();
        for algorithm in self.algorithms.iter().filter(|it| it.is_counting()) {
            let (slot, counters) = (
                algorithm.slot,
                turn.call(|| self.counters(algorithm.bank()))?,
            );
            reading.constant(
                format!("the number of counters in slot {slot}"),
                counters.len(),
            );
            for (index, value) in counters.into_iter().enumerate() {
                // The algorithm defines what it means, so any change is lawful.
                reading.counter(
                    format!("slot {slot} counter {index}"),
                    value.into(),
                    32,
                    f64::INFINITY,
                );
            }
        }
        if let Some(&slot) = self.empty_slots.first() {
            expect(self.pcc.get_algo_id(slot))
                .called("for an empty slot")
                .fails_with(DocaError::BAD_STATE)?;
        }
        Ok(reading)
    }
}
