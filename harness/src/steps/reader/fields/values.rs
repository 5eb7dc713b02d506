//! A struct that a read fills, judged field by field as its rules say.

use doca_hil_ffi::reader::Fill;
use doca_hil_ffi::reader::pci::Link;
use doca_hil_ffi::{Field, FieldKind, Record};

use super::rules::{Rule, Rules, names};
use crate::{Dut, Outcome};

/// Each says how many elements of its struct's arrays count.
const LENGTHS: [&str; 3] = ["number_of_lanes", "num_of_bins", "num_of_pages"];
const MOST_ELEMENTS: u64 = 16;

/// One read, with what its domain knows of the fields.
pub struct Struct<'a> {
    /// How its snapshot lines begin.
    pub(crate) name: String,
    pub(crate) rules: &'static Rules,
    pub(crate) read: Box<dyn Fn(Fill) -> Outcome<Record<'static>> + 'a>,
    /// Keys, as in the rules, of the fields that mean nothing on this port.
    pub(crate) meaningless: Vec<String>,
    /// The PCIe link that it describes, for `mlxlink`.
    pub(crate) link: Option<&'a Link>,
    /// The kernel describes the same link or port.
    pub(crate) is_the_kernels: bool,
    /// The name fixes its constants. Otherwise they are plain lines.
    pub(crate) is_identified: bool,
}

/// One for each element that counts, and `None` if any is unwritten.
pub(crate) fn numbers(record: &Record, path: &str) -> Option<Vec<f64>> {
    let length = LENGTHS.iter().find_map(|it| record.get(it).ok());
    let length = if path.contains("[]") {
        length?.min(MOST_ELEMENTS)
    } else {
        1
    };
    let element = |index: u64| path.replacen("[]", &format!("[{index}]"), 1);
    let paths = (0..length)
        .map(element)
        .filter(|it| record.layout().locate(it).is_ok());
    paths.map(|path| record.view().float(&path).ok()).collect()
}

pub(crate) fn text(record: &Record, path: &str) -> Option<String> {
    let text = record.view().text(path.trim_end_matches("[]")).ok()??;
    Some(text.trim().into())
}

pub(super) fn list(numbers: &[f64]) -> String {
    let spell = |it: &f64| {
        if it.fract() == 0.0 {
            it.to_string()
        } else {
            format!("{it:.4}")
        }
    };
    Vec::from_iter(numbers.iter().map(spell)).join(", ")
}

impl<'a> Struct<'a> {
    pub(crate) fn new(
        name: impl Into<String>,
        rules: &'static Rules,
        read: impl Fn(Fill) -> Outcome<Record<'static>> + 'a,
    ) -> Self {
        Self {
            name: name.into(),
            rules,
            read: Box::new(read),
            meaningless: Vec::new(),
            link: None,
            is_the_kernels: true,
            is_identified: false,
        }
    }

    pub(super) fn fields(&self, record: &Record<'static>) -> impl Iterator<Item = &'static Field> {
        let fields = record.layout().fields.iter();
        fields.filter(|it| !self.meaningless.iter().any(|key| names(key, &it.path)))
    }

    /// Records each field's snapshot line, and each that is unwritten or breaks a range or an order.
    pub fn observe_fields(&self, dut: &Dut) -> Outcome {
        let [record, other] = [(self.read)(Fill::Usual)?, (self.read)(Fill::Inverted)?];
        let unwritten = [&record, &other].map(|it| it.view().unwritten());
        let mut offsets = Vec::new();
        for field in self.fields(&record) {
            // The members of a union share their bytes, so the first that means something stands for all.
            if offsets.contains(&field.offset) {
                continue;
            }
            offsets.push(field.offset);
            let name = format!("{} {}", self.name, field.path.replace("[]", ""));
            let values = numbers(&record, &field.path)
                .filter(|_| !unwritten.iter().all(|it| it.contains(&field)));
            let is_bytes = field.kind == FieldKind::Char || field.path.matches("[]").count() > 1;
            match values {
                _ if is_bytes && !unwritten.iter().all(|it| it.contains(&field)) => {
                    let is_constant = self
                        .rules
                        .of(&field.path)
                        .any(|it| matches!(it, Rule::Constant(_)));
                    if let Some(text) = text(&record, &field.path).filter(|_| is_constant) {
                        self.observe_line(dut, &name, &text, true, text.is_empty());
                    }
                }
                Some(values) => self.observe_rules(dut, &record, field, &name, &values)?,
                None => dut.observe_loss(format_args!("{name} is written"), "no"),
            }
        }
        Ok(())
    }

    fn observe_rules(
        &self,
        dut: &Dut,
        record: &Record,
        field: &Field,
        name: &str,
        values: &[f64],
    ) -> Outcome {
        let layouts = dut.layouts()?;
        for rule in self.rules.of(&field.path) {
            match rule {
                Rule::Within(low, high, unit)
                    if !values.iter().all(|it| (low..=high).contains(it)) =>
                {
                    dut.observe_loss(
                        format_args!("{name} is within {low} to {high} {unit}")
                            .to_string()
                            .trim_end(),
                        "no",
                    );
                }
                Rule::AtMost(own, other) => {
                    let other = field.path.replace(own, other);
                    let most = numbers(record, &other).unwrap_or_default();
                    if values
                        .iter()
                        .zip(most)
                        .any(|(it, most)| most != 0.0 && *it > most)
                    {
                        dut.observe_loss(format_args!("{name} is at most {other}"), "no");
                    }
                }
                Rule::Line(unit) | Rule::Constant(unit) => {
                    let is_unlisted = |value: &f64| matches!(&field.kind, FieldKind::Enum(it) if layouts.has_enum(it) && layouts.enumerator(it, *value as i64).is_none());
                    let is_lost =
                        values.iter().all(|it| *it == 0.0) || values.iter().any(is_unlisted);
                    let name = if unit.is_empty() {
                        name.into()
                    } else {
                        format!("{name} ({unit})")
                    };
                    self.observe_line(
                        dut,
                        &name,
                        &list(values),
                        matches!(rule, Rule::Constant(_)),
                        is_lost,
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A line that the baseline lacks is of another module or link, and no regression.
    fn observe_line(&self, dut: &Dut, name: &str, value: &str, is_constant: bool, is_lost: bool) {
        match is_lost || (is_constant && self.is_identified) {
            true => dut.observe_constant(name, value),
            false => dut.observe(name, value),
        }
    }
}
