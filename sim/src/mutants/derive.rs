//! The mutants of one function, from its declaration and the layouts of its structs.

use doca_hil_ffi::{Declared, Field, FieldKind, Function, Layouts, Library, RecordLayout};

use super::Change::{self, *};
use super::{Mutant, Output, Rows, Target};

/// These say where data goes. One that was changed or dropped would send it outside the run.
const DESTINATIONS: [&str; 4] = [
    "set_buf_data_root",
    "set_ipc_sockets_dir",
    "set_collector_",
    "set_exporter_option",
];
/// In a function that takes an array, these give its length. A larger one would reach past it.
const LENGTHS: [&str; 4] = ["count", "size", "capacity", "max_samples"];

/// Only the telemetry libraries are under test, so the functions of `libdoca_common` have none.
pub fn mutants_of(function: &'static Function, layouts: &Layouts) -> Vec<Mutant> {
    if function.library == Library::Common {
        return Vec::new();
    }
    let mut derived = Derived {
        function,
        mutants: Vec::new(),
    };
    derived.add("", Target::Call, [Leaks]);
    if function.gives_code {
        derived.add("", Target::Call, [Fails, WrongCode, HidesError]);
    }
    if DESTINATIONS.iter().any(|it| function.name.contains(it)) {
        return derived.mutants;
    }
    derived.add("", Target::Call, [Drops]);
    // With an output, it would be the same as leaving that unwritten.
    if !function.declared.iter().any(is_output) {
        derived.add("", Target::Call, [Ignored]);
    }
    for (position, parameter) in function.declared.iter().enumerate() {
        match is_output(parameter) {
            true => derived.add_output(position, layouts),
            false => derived.add_input(position),
        }
    }
    derived.mutants
}

pub fn is_text(parameter: &Declared) -> bool {
    (parameter.base, parameter.pointers) == ("c_char", 1)
}

fn is_number(parameter: &Declared) -> bool {
    parameter.pointers == 0 && parameter.size.is_power_of_two()
}

pub fn is_output(parameter: &Declared) -> bool {
    let is_array = parameter.pointers == 1 && !parameter.is_const && parameter.size > 0;
    is_array || parameter.name.ends_with("_out")
}

/// Whether it is an amount, and not a choice, a flag or a handle.
fn is_amount(parameter: &Declared) -> bool {
    let is_own_type =
        parameter.base.starts_with("doca_") && !parameter.base.contains("timestamp_t");
    parameter.size > 1 && !is_own_type
}

struct Derived {
    function: &'static Function,
    mutants: Vec<Mutant>,
}

impl Derived {
    fn add(&mut self, subject: &str, target: Target, changes: impl IntoIterator<Item = Change>) {
        let function = self.function.name.trim_start_matches("doca_telemetry_");
        self.mutants
            .extend(changes.into_iter().map(|change| Mutant {
                name: format!("{function}/{subject}/{}", change.name()).replace("//", "/"),
                function: self.function,
                target: target.clone(),
                change,
            }));
    }

    /// The position of the parameter after this one, if it has the same type.
    fn next_alike(&self, position: usize) -> Option<usize> {
        let kind = |it: &Declared| (it.base, it.pointers, it.is_const, it.name.ends_with("_out"));
        let declared = self.function.declared;
        (kind(declared.get(position + 1)?) == kind(&declared[position])).then_some(position + 1)
    }

    fn add_input(&mut self, position: usize) {
        let (all, next) = (self.function.declared, self.next_alike(position));
        let parameter = &all[position];
        let is_array = |it: &Declared| it.pointers > 0 && it.size > 0 && !it.name.ends_with("_out");
        let changes: &[Change] = match parameter {
            it if is_text(it) => &[Zero, CutShort],
            it if !is_number(it) => return,
            it if LENGTHS.contains(&it.name) && all.iter().any(is_array) => &[Zero, OneLess],
            it if is_amount(it) => &[Zero, ByteSwapped, Scaled, CutShort],
            _ => &[Zero],
        };
        let changes = changes.iter().copied().chain(next.map(|_| Swapped));
        self.add(parameter.name, Target::Input(position, next), changes);
    }

    fn add_output(&mut self, position: usize, layouts: &Layouts) {
        let parameter = &self.function.declared[position];
        let name = parameter.name.trim_end_matches("_out");
        let whole = |position, size| Output {
            position,
            size,
            is_float: false,
            field: None,
            rows: Rows::Of(size),
        };
        if parameter.pointers > 1 {
            let target = Target::Output(whole(position, size_of::<usize>()), None);
            return self.add(name, target, [Unwritten, Zero]);
        }
        if is_text(parameter) {
            return self.add(
                name,
                Target::Output(whole(position, 1), None),
                [Unwritten, Zero, CutShort],
            );
        }
        let is_array = !parameter.name.ends_with("_out");
        if is_array {
            self.add(name, Target::Output(whole(position, 1), None), [Freezes]);
        }
        if parameter.base == "c_void" {
            for format in 0..3 {
                let record = format!("doca_telemetry_diag_data_sample_format_{format}");
                if let Ok(layout) = layouts.layout(&record) {
                    self.add_fields(
                        position,
                        layout,
                        Rows::Samples(format),
                        &format!("format_{format}."),
                    );
                }
            }
        } else if let Ok(layout) = layouts.layout(parameter.base) {
            self.add_fields(
                position,
                layout,
                layout.size.map_or(Rows::One, Rows::Of),
                "",
            );
        } else {
            let next = self
                .next_alike(position)
                .map(|it| whole(it, parameter.size));
            let mut changes = of_a_number(parameter.size, is_amount(parameter), is_array);
            changes.extend((is_array || next.is_some()).then_some(Swapped));
            self.add(
                name,
                Target::Output(whole(position, parameter.size), next),
                changes,
            );
        }
    }

    fn add_fields(&mut self, position: usize, layout: &RecordLayout, rows: Rows, prefix: &str) {
        let mut fields = Vec::from_iter(layout.fields.iter().filter(|it| it.path != "reserved"));
        // The members of a union share their bytes, so the first stands for all.
        fields.sort_by_key(|it| it.offset);
        fields.dedup_by_key(|it| it.offset);
        let output = |field: &Field| Output {
            position,
            size: field.size,
            is_float: field.kind == FieldKind::Float,
            field: Some(field.clone().into()),
            rows,
        };
        let shape = |it: &Field| {
            (
                it.size,
                it.kind == FieldKind::Float,
                it.kind == FieldKind::Char,
                it.path.matches("[]").count(),
            )
        };
        for (index, field) in fields.iter().enumerate() {
            let next = fields
                .get(index + 1)
                .filter(|next| shape(next) == shape(field));
            let mut changes = match field.kind {
                FieldKind::Char => vec![Unwritten, Zero, CutShort],
                FieldKind::Enum(_) => of_a_number(field.size, false, field.path.contains("[]")),
                _ => of_a_number(field.size, true, field.path.contains("[]")),
            };
            changes.extend(next.map(|_| Swapped));
            let name = format!("{prefix}{}", field.path.replace("[]", ""));
            self.add(
                &name,
                Target::Output(output(field), next.map(|it| output(it))),
                changes,
            );
        }
    }
}

fn of_a_number(size: usize, is_amount: bool, is_array: bool) -> Vec<Change> {
    let optional = [
        (HalfWritten, size == 8),
        (ByteSwapped, size > 1),
        (Scaled, is_amount),
        (Repeated, is_array),
    ];
    let optional = optional
        .into_iter()
        .filter_map(|(change, applies)| applies.then_some(change));
    [Unwritten, Zero, Stuck]
        .into_iter()
        .chain(optional)
        .collect()
}
