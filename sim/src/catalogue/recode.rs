//! Faults that change only how a refusal ends. They are data, which keeps them out of the healthy code.

use doca_hil_ffi::sys::doca_error_t;

use super::{Fault, crash, faults};

pub struct Recode {
    fault: &'static Fault,
    /// How the names of the functions go on after `doca_telemetry_`.
    functions: &'static str,
    from: doca_error_t,
    /// `None` is a crash.
    to: Option<doca_error_t>,
}

impl Recode {
    pub const fn new(
        fault: &'static Fault,
        functions: &'static str,
        from: doca_error_t,
        to: doca_error_t,
    ) -> Self {
        Self {
            fault,
            functions,
            from,
            to: Some(to),
        }
    }

    pub const fn crash(fault: &'static Fault, functions: &'static str, from: doca_error_t) -> Self {
        Self {
            fault,
            functions,
            from,
            to: None,
        }
    }

    pub fn apply(&self, function: &str, code: doca_error_t) -> Option<doca_error_t> {
        let named = function
            .strip_prefix("doca_telemetry_")?
            .starts_with(self.functions);
        (named && code == self.from && self.fault.active())
            .then(|| self.to.unwrap_or_else(|| crash()))
    }
}

static RECODES: &[&[Recode]] = &[
    faults::adp_retx::RECODES,
    faults::diag::RECODES,
    faults::dpa::RECODES,
    faults::pcc::RECODES,
    faults::pci::RECODES,
    faults::phy::RECODES,
];

/// The code that `function` gives for a refusal, once faults have had their say.
pub fn recode(function: &str, code: doca_error_t) -> doca_error_t {
    RECODES
        .iter()
        .copied()
        .flatten()
        .find_map(|row| row.apply(function, code))
        .unwrap_or(code)
}
