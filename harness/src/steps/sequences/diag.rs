//! The model of a diag context. It never forces ownership, and never clears.

use super::{Model, in_order, walk};
use crate::steps::reader::diag::{Config, Owner, Setting, State};
use crate::{DocaError, Dut, Outcome, expect, helper};

helper!(pub DIAG_WALK = diag_walk);

fn diag_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk(sequences, || Sampler::new(dut))
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Create,
    SetPeriod,
    Configure,
    CheckId,
    ApplyIds,
    Start,
    Restart,
    ChangePeriod,
    Stop,
    Destroy,
}

struct Sampler<'d> {
    dut: &'d Dut,
    config: Config,
    diag: Option<Owner>,
    state: State,
    /// Which state a stop leads to is only inferred, so after one the context is just destroyed.
    stopped: bool,
}

impl<'d> Sampler<'d> {
    fn new(dut: &'d Dut) -> Outcome<Self> {
        Ok(Self {
            dut,
            config: Config::usual(dut)?,
            diag: None,
            state: State::Idle,
            stopped: false,
        })
    }
}

impl Model for Sampler<'_> {
    type Step = Step;
    const STEPS: &'static [Step] = {
        use Step::*;
        &[
            Create,
            Create,
            SetPeriod,
            Configure,
            Configure,
            CheckId,
            ApplyIds,
            ApplyIds,
            Start,
            Start,
            Restart,
            ChangePeriod,
            Stop,
            Destroy,
        ]
    };

    fn take(&mut self, step: Step) -> Outcome {
        use State::{Configured, Idle, Ready, Running};
        let Some(diag) = &self.diag else {
            if matches!(step, Step::Create) {
                (self.diag, self.state, self.stopped) =
                    (Some(self.config.context(self.dut, Idle)?), Idle, false);
            }
            return Ok(());
        };
        let (ids, period) = (
            self.config.id_numbers(),
            self.config.value_of(Setting::Period),
        );
        let can_change_period = diag
            .doca()
            .has("doca_telemetry_diag_reconfig_sample_period");
        let from_3_0 = diag.doca().has("doca_telemetry_diag_restart");
        match (step, self.state) {
            (Step::Destroy, Idle) => {
                in_order(true, diag.destroy())?;
                self.diag = None;
            }
            _ if self.stopped => {}
            (Step::Destroy, Running) => in_order(false, diag.destroy())?,
            (Step::SetPeriod, state) => in_order(state == Idle, diag.set(Setting::Period, period))?,
            (Step::Configure, Idle) => {
                self.config.advance(diag, Idle, Configured)?;
                self.state = Configured;
            }
            (Step::CheckId, state @ (Idle | Configured | Running)) if from_3_0 => {
                in_order(state == Configured, diag.check_data_id(ids[0]))?;
            }
            (Step::ApplyIds, Idle | Running) => {
                in_order(false, diag.apply_counters_list_by_id(&ids))?
            }
            (Step::ApplyIds, Configured) => {
                in_order(true, diag.apply_counters_list_by_id(&ids))?;
                self.state = Ready;
            }
            (Step::Start, Idle | Configured) => in_order(false, diag.start())?,
            (Step::Start, Ready) => {
                in_order(true, diag.start())?;
                self.state = Running;
            }
            // Outside single mode two codes apply, and no source says which wins.
            (Step::Restart, Idle | Configured | Ready) if from_3_0 => {
                let codes = [DocaError::BAD_STATE, DocaError::NOT_SUPPORTED];
                expect(diag.restart())
                    .called("out of order")
                    .returns_one_of(&codes)?;
            }
            (Step::ChangePeriod, Idle | Configured | Ready) if can_change_period => {
                in_order(false, diag.reconfig_sample_period(period))?;
            }
            (Step::Stop, state) => {
                in_order(state != Idle, diag.stop())?;
                (self.stopped, self.state) = (state != Idle, Idle);
            }
            _ => {}
        }
        Ok(())
    }
}
