//! Methods under their released names.

use std::ops::Range;

use doca_hil_receivers::Receiver;

use crate::lab::rig::PciAddress;
use crate::steps::delivery::CaseReceiver;
use crate::steps::delivery::netflow::FlowRun;
use crate::steps::delivery::signals::{Delivery, Publisher, Series};
use crate::steps::ledger::Ledger;
use crate::steps::reader::adp_retx::Recording;
use crate::steps::reader::diag::Sampler;
use crate::steps::reader::dpa::{DpaReader, Profile, Trace};
use crate::steps::reader::{Cadence, Reading, Run, Turn};
use crate::{DocaError, Dut, Helper, HelperProcess, Outcome};

/// The released name of [`helper!`](crate::helper).
#[macro_export]
#[deprecated = "use `helper!`"]
macro_rules! role {
    ($($declaration:tt)*) => { $crate::helper!($($declaration)*); };
}

impl Dut {
    #[deprecated = "use `start_helper`"]
    pub fn companion(&self, helper: &Helper, argument: &str) -> Outcome<HelperProcess> {
        self.start_helper(helper, argument)
    }

    #[deprecated = "use `start_helper_at`"]
    pub fn companion_at(
        &self,
        port: Option<PciAddress>,
        helper: &Helper,
        argument: &str,
    ) -> Outcome<HelperProcess> {
        self.start_helper_at(port, helper, argument)
    }
}

impl Ledger {
    #[deprecated = "use `allow_loss`"]
    pub fn excuse(&mut self, sequences: Range<u64>) {
        self.allow_loss(sequences)
    }
}

impl<R: Receiver> CaseReceiver<'_, R> {
    #[deprecated = "use `require_healthy`"]
    pub fn vouch(&mut self) -> Outcome {
        self.require_healthy()
    }
}

impl FlowRun<'_> {
    #[deprecated = "use `allow_loss_from`"]
    pub fn excuse_from(&mut self, first: u64) {
        self.allow_loss_from(first)
    }

    #[deprecated = "use `send_until_one_arrives`"]
    pub fn knock(&mut self) -> Outcome {
        self.send_until_one_arrives()
    }

    #[deprecated = "use `send_flows_that_may_be_lost`"]
    pub fn send_into_the_void(&mut self, count: u64) -> Outcome<[DocaError; 2]> {
        self.send_flows_that_may_be_lost(count)
    }

    #[deprecated = "use `destroy`"]
    pub fn finish(&mut self) -> Outcome {
        self.destroy()
    }
}

impl Publisher {
    #[deprecated = "use `allow_loss`"]
    pub fn excuse(&mut self, series: &Series) {
        self.allow_loss(series)
    }
}

impl Delivery<'_> {
    #[deprecated = "use `expect_one_more_to_arrive`"]
    pub fn fence(&mut self) -> Outcome {
        self.expect_one_more_to_arrive()
    }

    #[deprecated = "use `what_became_of`"]
    pub fn fate(&self, series: &Series) -> &'static str {
        self.what_became_of(series)
    }

    #[deprecated = "use `expect_delivery`"]
    pub fn finish(self) -> Outcome {
        self.expect_delivery()
    }

    #[deprecated = "use `expect_clean_destroy`"]
    pub fn close(&mut self) -> Outcome {
        self.expect_clean_destroy()
    }
}

impl Cadence {
    #[deprecated = "use `expect_consistent_reads`"]
    pub fn run(self, dut: &Dut, read: impl FnMut(&Turn) -> Outcome<Reading>) -> Outcome<Run> {
        self.expect_consistent_reads(dut, read)
    }

    #[deprecated = "use `expect_consistent_reads_under_load`"]
    pub fn holds_under_load(
        self,
        dut: &Dut,
        read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome {
        self.expect_consistent_reads_under_load(dut, read)
    }

    #[deprecated = "use `expect_to_follow_the_traffic`"]
    pub fn follows_the_traffic(
        self,
        dut: &Dut,
        read: impl FnMut(&Turn) -> Outcome<Reading>,
    ) -> Outcome {
        self.expect_to_follow_the_traffic(dut, read)
    }
}

impl DpaReader<'_> {
    #[deprecated = "use `reading_of_lists`"]
    pub fn census(&self) -> Outcome<Reading> {
        self.reading_of_lists()
    }
}

impl Trace {
    #[deprecated = "use `expect_readable`"]
    pub fn read(profile: &Profile, process: u32) -> Outcome<Self> {
        Self::expect_readable(profile, process)
    }
}

impl Recording<'_> {
    #[deprecated = "use `expect_bins`"]
    pub fn bins(&self) -> Outcome<Vec<u64>> {
        self.expect_bins()
    }
}

impl Sampler<'_> {
    #[deprecated = "use `expect_samples`"]
    pub fn collect(&mut self, count: usize) -> Outcome {
        self.expect_samples(count)
    }

    #[deprecated = "use `expect_to_survive_a_soak`"]
    pub fn soak(&mut self, dut: &Dut) -> Outcome {
        self.expect_to_survive_a_soak(dut)
    }
}
