//! The `cap` verb: what a device says that it supports.

mod structured;

use doca_hil_ffi::{DeviceInfo, Status};

use super::rounds;
use crate::lab::rig::Domain;
use crate::{Call, Capability, DocaError, Dut, Layer, Outcome, Stop, expect, expect_that, legal};
pub use structured::observe_structured_sources;

const ASKS: usize = 500;

/// A capability query that answers with a number.
#[derive(Clone, Copy)]
pub struct Limit {
    /// As the snapshot names it, such as `diag.max_data_ids`.
    pub name: &'static str,
    pub ask: fn(&DeviceInfo) -> Call<u64>,
}

/// All that a domain can be asked without a context.
pub struct Questions {
    pub domain: Domain,
    /// The device has the domain if any of these says yes. Only `pci` has more than one.
    pub gates: &'static [Capability],
    pub features: &'static [Capability],
    pub limits: &'static [Limit],
}

impl Questions {
    pub(crate) fn is_supported(&self, dut: &Dut) -> Outcome<bool> {
        for gate in self.gates {
            if says_yes(dut.with_device_info(gate.ask)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A release that lacks the question says no.
pub(super) fn says_yes(call: Call<bool>) -> Outcome<bool> {
    if call.status == Status::Returned(DocaError::NOT_SUPPORTED) {
        return Ok(false);
    }
    match legal(call) {
        Err(stop) if stop.is_unsupported() => Ok(false),
        answer => answer,
    }
}

const YES: &str = "yes";
const NO: &str = "no";

/// Records whether the device has the domain. If not, the case is `unsupported`, or fails where
/// the rig lists the domain. The case must not have the domain among its needs.
pub fn expect_domain(dut: &Dut, questions: &Questions) -> Outcome {
    let mut supported = false;
    for gate in questions.gates {
        supported |= record_support(dut, gate)?;
    }
    let domain = questions.domain;
    if supported {
        return Ok(());
    }
    let mut calls = Vec::new();
    for gate in questions.gates {
        calls.push(dut.with_device_info(gate.ask)?);
    }
    let (reason, layer) = match calls.iter().all(|call| call.status == Status::Missing) {
        true => (
            format!("this release lacks the {domain} reader"),
            Layer::Install,
        ),
        false => (
            format!("the device does not support {domain}"),
            Layer::Device,
        ),
    };
    if dut
        .lab()
        .card()
        .is_some_and(|card| card.domains.contains(&domain))
    {
        return Err(
            Stop::broken(format!("{reason}, though the rig lists it for this card"))
                .at(layer)
                .values("supported", "unsupported")
                .next_step(
                    "check the DOCA release, firmware and mode, or correct `domains` in the rig",
                ),
        );
    }
    Err(Stop::unsupported(reason))
}

/// Asks each gate, feature and limit many times, expects one answer, and records it.
pub fn expect_stable_answers(dut: &Dut, questions: &Questions) -> Outcome {
    for capability in questions.gates.iter().chain(questions.features) {
        record_support(dut, capability)?;
    }
    questions.limits.iter().try_for_each(|limit| {
        let answer =
            dut.with_device_info(|info| expect_stable(dut, limit.name, || (limit.ask)(info)))?;
        answer.map(drop)
    })
}

fn record_support(dut: &Dut, capability: &Capability) -> Outcome<bool> {
    let word = |supported| if supported { YES } else { NO };
    let ask = |info: &DeviceInfo| {
        expect_stable(dut, capability.name, || (capability.ask)(info).map(word))
    };
    Ok(dut
        .with_device_info(ask)??
        .is_some_and(|answer| answer == YES))
}

/// Asks one question many times, expects one answer, and records it under `name`.
///
/// `NOT_SUPPORTED` and a function that this release lacks give `None`, and are recorded as `no`.
pub fn expect_stable<T: PartialEq + ToString>(
    dut: &Dut,
    name: &str,
    ask: impl FnMut() -> Call<T>,
) -> Outcome<Option<T>> {
    let answer = stable(name, ask)?;
    dut.capability(name, spell(answer.as_ref()));
    Ok(answer)
}

fn spell<T: ToString>(answer: Option<&T>) -> String {
    answer.map_or(NO.into(), T::to_string)
}

fn stable<T: PartialEq + ToString>(
    name: &str,
    mut ask: impl FnMut() -> Call<T>,
) -> Outcome<Option<T>> {
    let first = answer(ask())?;
    for round in rounds(ASKS) {
        let call = ask();
        let function = call.function;
        let again = answer(call)?;
        expect_that(again == first, || {
            Stop::broken(format!(
                "the answer for {name} changed at ask {}",
                round + 2
            ))
            .in_call(function)
            .values(spell(first.as_ref()), spell(again.as_ref()))
        })?;
    }
    Ok(first)
}

fn answer<T>(call: Call<T>) -> Outcome<Option<T>> {
    if call.status == Status::Returned(DocaError::NOT_SUPPORTED) {
        return expect(call)
            .fails_with(DocaError::NOT_SUPPORTED)
            .map(|()| None);
    }
    match expect(call).succeeds() {
        Err(stop) if stop.is_unsupported() => Ok(None),
        answered => answered.map(Some),
    }
}

/// The released name of [`expect_stable`].
pub use self::expect_stable as record_stable;

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const OK: Status = Status::Returned(DocaError::SUCCESS);
    const LACKING: Status = Status::Returned(DocaError::NOT_SUPPORTED);

    #[rstest]
    #[case([(OK, 8), (OK, 8)], Ok(Some(8)))]
    #[case([(LACKING, 0), (LACKING, 0)], Ok(None))]
    #[case([(Status::Missing, 0), (Status::Missing, 0)], Ok(None))]
    #[case([(OK, 8), (OK, 9)], Err(true))]
    #[case([(LACKING, 0), (OK, 8)], Err(true))]
    #[case([(OK, 8), (Status::Returned(DocaError::DRIVER), 0)], Err(true))]
    #[case([(Status::Returned(DocaError::NOT_FOUND), 0), (OK, 8)], Err(false))]
    fn only_an_unchanging_answer_counts(
        #[case] answers: [(Status, u64); 2],
        #[case] expected: Result<Option<u64>, bool>,
    ) {
        let mut answers = answers.into_iter().cycle();
        let outcome = stable("diag.max_data_ids", || {
            let (status, value) = answers.next().unwrap();
            let function = "doca_telemetry_diag_cap_get_max_num_data_ids";
            Call {
                function,
                status,
                value: (status == OK).then_some(value),
                defect: None,
            }
        });
        assert_eq!(outcome.map_err(|stop| stop.blames_product()), expected);
    }
}
