//! The model of the process's one NetFlow exporter.

use super::{Model, in_order, walk};
use crate::steps::exporter::{LoopbackNetflow, Template};
use crate::{Dut, Outcome, helper};

helper!(pub NETFLOW_WALK = netflow_walk);

fn netflow_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk(sequences, || Flows::new(dut))
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Init,
    Start,
    Send,
    Flush,
    Destroy,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    Initialised,
    Started,
}

struct Flows {
    netflow: LoopbackNetflow,
    template: Template,
    state: State,
}

impl Flows {
    fn new(dut: &Dut) -> Outcome<Self> {
        let netflow = LoopbackNetflow::new(dut)?;
        Ok(Self {
            template: netflow.template()?,
            netflow,
            state: State::Absent,
        })
    }
}

impl Model for Flows {
    type Step = Step;
    const STEPS: &'static [Step] = &[
        Step::Init,
        Step::Start,
        Step::Send,
        Step::Flush,
        Step::Destroy,
    ];

    fn take(&mut self, step: Step) -> Outcome {
        use State::{Absent, Initialised, Started};
        let netflow = &self.netflow;
        match (step, self.state) {
            (Step::Init, Absent) => {
                netflow.prepare()?;
                self.state = Initialised;
            }
            (Step::Init, _) => in_order(false, netflow.init(1))?,
            (Step::Start, Initialised) => {
                in_order(true, netflow.start())?;
                self.state = Started;
            }
            (Step::Start, _) => in_order(false, netflow.start())?,
            (Step::Send, Initialised) => {}
            (Step::Send, state) => in_order(state == Started, netflow.send_one(&self.template))?,
            (Step::Flush, state) => in_order(state == Started, netflow.flush())?,
            (Step::Destroy, _) => {
                in_order(true, netflow.destroy())?;
                self.state = Absent;
            }
        }
        Ok(())
    }
}

impl Drop for Flows {
    fn drop(&mut self) {
        if self.state != State::Absent {
            let _ = self.netflow.destroy();
        }
    }
}
