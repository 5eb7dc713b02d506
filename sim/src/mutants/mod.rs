//! Faults that nobody wrote. Each is one [`Change`] to one function, argument or field, and is made
//! at the C boundary, so the healthy code knows nothing of them.

mod call;
mod change;
mod derive;
mod named;

use std::collections::BTreeMap;

use doca_hil_ffi::{FUNCTIONS, Field, Function, Layouts};

use crate::release::{NEWEST, V3_4};
pub(crate) use call::{Call, bytes_of, will_write, wrote_samples};
use change::Change;

/// Holds the name of the one mutant that a process has.
pub const MUTANT_VARIABLE: &str = "DOCA_SIM_MUTANT";

/// A bug that is derived from the declarations and the layouts.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The function, the argument or field if there is one, and the change, with `/` between them.
    pub name: String,
    function: &'static Function,
    target: Target,
    change: Change,
}

#[derive(Clone, Debug)]
enum Target {
    Call,
    /// An argument by its position, and the next one of its kind.
    Input(usize, Option<usize>),
    /// An output, and the next one of its kind.
    Output(Output, Option<Output>),
}

/// The elements of one output that a change applies to.
#[derive(Clone, Debug)]
struct Output {
    position: usize,
    /// Of one element.
    size: usize,
    is_float: bool,
    /// `None` where the output is not a struct.
    field: Option<Box<Field>>,
    rows: Rows,
}

/// How far apart the rows of an output lie.
#[derive(Clone, Copy, Debug)]
enum Rows {
    One,
    Of(usize),
    /// Diag's samples, while they have this format.
    Samples(u32),
}

impl Mutant {
    pub fn named(name: &str) -> Option<Self> {
        let function = name.split('/').next()?;
        of_functions(|it| it.ends_with(function))
            .into_iter()
            .find(|it| it.name == name)
    }

    /// Whether the cases decide if it ever changes a call. For the others, the simulated card does:
    /// nothing shows of a field that is set to zero while it holds zero.
    pub fn waits_for_a_case(&self) -> bool {
        let name = self.function.name;
        match self.target {
            Target::Call => !matches!(self.change, Change::WrongCode | Change::HidesError),
            Target::Input(..) => name.contains("_exporter_") || name.contains("_set_"),
            Target::Output(..) => false,
        }
    }
}

/// Every mutant, in the order of their names.
pub fn mutants() -> Vec<Mutant> {
    of_functions(|_| true)
}

fn of_functions(is_wanted: impl Fn(&str) -> bool) -> Vec<Mutant> {
    // Only the older layouts describe the module and the cable in full.
    let releases = [NEWEST, &V3_4].map(|release| Layouts::of_simulator(release.version));
    let all = releases.iter().flat_map(|layouts| {
        let of = |function| derive::mutants_of(function, layouts);
        FUNCTIONS
            .iter()
            .filter(|it| is_wanted(it.name))
            .flat_map(of)
    });
    let by_name = BTreeMap::from_iter(all.map(|it| (it.name.clone(), it)));
    by_name.into_values().collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("diag_start/ignored")]
    #[case("pci_read_perf_counters_1/tx_overflow_buffer_pkt/half-written")]
    #[case("phy_get_counter_and_ber_info/raw_errors.raw_errors_per_lane/repeated")]
    #[case("phy_get_module_info/active_cable_info.wavelength/byte-swapped")]
    #[case("diag_query_counters/format_1.data_value/stuck")]
    #[case("exporter_metrics_add_counter/name/cut-short")]
    fn functions_arguments_and_fields_all_have_mutants(#[case] name: &str) {
        assert!(Mutant::named(name).is_some());
    }

    #[test]
    fn each_named_mutant_exists() {
        for (_, name) in named::NAMED {
            assert!(Mutant::named(name).is_some(), "{name}");
        }
    }

    #[test]
    fn no_mutant_sends_data_to_another_place() {
        let places = [
            "set_buf_data_root",
            "set_ipc_sockets_dir",
            "set_collector",
            "set_exporter_option",
        ];
        for mutant in mutants() {
            if places.iter().any(|it| mutant.function.name.contains(it)) {
                let is_made = !matches!(mutant.change, Change::Ignored | Change::Drops);
                assert!(
                    matches!(mutant.target, Target::Call) && is_made,
                    "{}",
                    mutant.name
                );
            }
        }
    }
}
