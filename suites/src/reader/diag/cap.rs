//! What the device says that it supports, and whether it then does.

use doca_hil_harness::ffi::Status;
use doca_hil_harness::load::Quantity;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::cap;
use doca_hil_harness::reader::diag::ids::{self, DOCUMENTED, Id, MADE_UP};
use doca_hil_harness::reader::diag::{
    self, Claim, Config, DIAG, Owner, QUESTIONS, SYNC_START, State,
};

/// The device says whether it supports diag, and it does if the rig lists diag for its card.
#[case(
    clause = "DIAG-CAP-001",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_cap_is_supported"),
    profile = Smoke,
    catches = ["diag-cap-support-flickers"],
)]
fn domain_is_supported(dut: &Dut) -> Outcome {
    cap::expect_domain(dut, &QUESTIONS)
}

/// Each diag capability query writes an answer, and the same one every time.
#[case(
    clause = "DIAG-CAP-002",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_cap_get_max_num_data_ids"),
    profile = Smoke,
    needs = [DIAG],
    catches = ["diag-cap-flickers", "diag-cap-flag-unwritten"],
)]
fn answers_are_stable(dut: &Dut) -> Outcome {
    cap::expect_stable_answers(dut, &QUESTIONS)
}

/// What the capability snapshot and the version matrix say of diag, where they exist.
#[case(clause = "DIAG-CAP-003", standing = Unspecified, source = Source::Silent, needs = [DIAG])]
fn structured_sources(dut: &Dut) -> Outcome {
    cap::observe_structured_sources(dut, &QUESTIONS)
}

/// A setter accepts each mode that the device claims, and gives `NOT_SUPPORTED` for the others.
#[case(
    clause = "DIAG-CAP-004",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_set_sample_mode"),
    needs = [DIAG],
    catches = ["diag-cap-claims-single-mode"],
)]
fn setters_agree_with_the_answers(dut: &Dut) -> Outcome {
    let diag = Owner::create(dut)?;
    diag::choices(dut)?
        .into_iter()
        .try_for_each(|(setting, value, supported)| {
            let set = expect(diag.set(setting, value));
            match supported {
                true => set
                    .called(format!("with {value}, which the device claims,"))
                    .succeeds(),
                false => set
                    .called(format!("with {value}, which the device lacks,"))
                    .fails_with(DocaError::NOT_SUPPORTED),
            }
        })
}

/// Checking a data ID and applying it agree on whether the device has it.
///
/// Each documented ID is probed alone and recorded, so that one which a release loses is a regression.
#[case(
    clause = "DIAG-CAP-005",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_check_data_id"),
    needs = [DIAG],
    catches = ["diag-unknown-id-passes-check"],
)]
fn each_data_id_is_offered_or_refused(dut: &Dut) -> Outcome {
    let (_claim, config) = (Claim::new(dut)?, Config::without_ids(dut)?);
    let prober = Prober::new(dut, config, &[DocaError::NOT_SUPPORTED])?;
    prober.observe_all("diag.id")?;
    let offered = prober.offers(MADE_UP)?;
    expect_eq(
        format!("whether the made-up ID {MADE_UP} is offered"),
        offered,
        false,
    )
}

/// Under a synchronised start, checking a data ID and applying it agree on whether it can take part.
#[case(
    clause = "DIAG-CAP-006",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_apply_counters_list_by_id"),
    needs = [DIAG, SYNC_START],
    catches = ["diag-unsyncable-id-passes-check"],
)]
fn each_data_id_can_sync_or_is_refused(dut: &Dut) -> Outcome {
    let (_claim, config) = (
        Claim::new(dut)?,
        Config {
            synchronised: true,
            ..Config::without_ids(dut)?
        },
    );
    let refusals = [DocaError::NOT_SUPPORTED, DocaError::BAD_CONFIG];
    Prober::new(dut, config, &refusals)?.observe_all("diag.sync_id")
}

/// Asks a device about one data ID at a time.
struct Prober<'a> {
    dut: &'a Dut,
    config: Config,
    /// The codes that say that the device lacks an ID under this configuration.
    refusals: &'a [DocaError],
    has_port_0: bool,
}

impl<'a> Prober<'a> {
    fn new(dut: &'a Dut, config: Config, refusals: &'a [DocaError]) -> Outcome<Self> {
        let of_port_0 = Quantity::ALL.map(|quantity| Id::traffic(quantity, 0));
        let has_port_0 = match ids::offered(dut, &Config::without_ids(dut)?, of_port_0) {
            Err(refusal) if refusal.blames_product() => false,
            offered => !offered?.is_empty(),
        };
        Ok(Self {
            dut,
            config,
            refusals,
            has_port_0,
        })
    }

    /// Whether the device offers `id`. A refusal that no source allows stops the case.
    fn offers(&self, id: Id) -> Outcome<bool> {
        let diag = Config {
            ids: vec![id],
            ..self.config.clone()
        }
        .context(self.dut, State::Configured)?;
        // No source says which ports and links a card has, or how one that it lacks is refused.
        let may_be_absent = id.names_a_link() || (id.names_a_port() && !self.has_port_0);
        let answers = [&[DocaError::SUCCESS], self.refusals].concat();

        let check = diag.check_data_id(id.0);
        let allowed = match check.status {
            Status::Missing => answers,
            Status::Returned(code)
                if code == DocaError::UNEXPECTED || (may_be_absent && !answers.contains(&code)) =>
            {
                return self.passed_over(id, check);
            }
            _ => match expect(check)
                .called(format!("for {id}"))
                .returns_one_of(&answers)?
            {
                // The check promises no resources.
                DocaError::SUCCESS => vec![DocaError::SUCCESS, DocaError::NO_MEMORY],
                refusal => vec![refusal],
            },
        };
        let apply = diag.apply_counters_list_by_id(&[id.0]);
        match apply.status {
            // The reference allows these for any ID, whatever its check said.
            Status::Returned(DocaError::FULL | DocaError::UNEXPECTED | DocaError::NO_MEMORY) => {
                self.passed_over(id, apply)
            }
            Status::Returned(code) if may_be_absent && code != DocaError::SUCCESS => {
                self.passed_over(id, apply)
            }
            _ => expect(apply)
                .called(format!("for {id}, after its check,"))
                .returns_one_of(&allowed)
                .map(|code| code == DocaError::SUCCESS),
        }
    }

    fn passed_over(&self, id: Id, call: Call<()>) -> Outcome<bool> {
        let function = call.function;
        let code = expect(call).is_refused()?;
        self.dut.note(format!("{function} gave {code} for {id}"));
        Ok(false)
    }

    /// Records each documented ID as a capability whose name starts with `prefix`.
    fn observe_all(&self, prefix: &str) -> Outcome {
        DOCUMENTED.into_iter().try_for_each(|(name, id)| {
            let answer = if self.offers(id)? { "yes" } else { "no" };
            self.dut.capability(format!("{prefix}.{name}"), answer);
            Ok(())
        })
    }
}
