//! Where a release's declarations differ from ours in a way that the ABI shows.
//!
//! Qualifiers, typedef names, signedness, and enumerators or functions that only one side has are no difference.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Field, FieldKind, Layouts, Prototype, RecordLayout};

/// Records that wrappers build from our own declaration instead of by field name.
const FIXED_RECORDS: [&str; 2] = [
    "doca_telemetry_pci_dpn",
    "doca_telemetry_exporter_otlp_attribute_value",
];

/// Functions whose prototypes no source gives. A release that declares one otherwise than we do
/// only leaves it uncalled, which is no difference.
pub(crate) const UNCONFIRMED: [&str; 1] = ["doca_telemetry_pcc_get_and_clear_histo_bins"];

/// Enums that these functions take as a plain integer.
const UNTYPED_ENUMS: [(&str, &str); 3] = [
    ("doca_devinfo_rep_filter", "doca_devinfo_rep_create_list"),
    ("doca_log_level", "doca_log_backend_set_sdk_level"),
    ("doca_log_level", "doca_log_level_set_global_sdk_limit"),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub subject: Subject,
    pub name: String,
    pub detail: String,
    /// The functions that cannot safely be called because of it.
    pub functions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Function,
    Enum,
    /// A struct or union that we pass in.
    Record,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.detail)
    }
}

impl Layouts {
    pub fn differences_from_ours(&self) -> Vec<Difference> {
        let ours = Self::ours();
        let users = |uses: &dyn Fn(&str, &Prototype) -> bool| -> Vec<String> {
            ours.prototypes
                .iter()
                .filter(|(name, prototype)| uses(name, prototype))
                .map(|(name, _)| name.clone())
                .collect()
        };
        let functions = ours.prototypes.iter().filter_map(|(name, our)| {
            if UNCONFIRMED.contains(&name.as_str()) {
                return None;
            }
            let detail = self.prototype_difference(our, self.prototypes.get(name)?)?;
            Some(Difference {
                subject: Subject::Function,
                name: name.clone(),
                detail,
                functions: vec![name.clone()],
            })
        });
        let enums = ours.enums.iter().filter_map(|(name, values)| {
            let detail = values.iter().find_map(|(enumerator, &our)| {
                let their = self
                    .enum_value(enumerator)
                    .ok()
                    .filter(|&their| their != our)?;
                Some(format!("{enumerator} is {their} there and {our} here"))
            })?;
            let functions = users(&|function, prototype| ours.uses_enum(function, prototype, name));
            Some(Difference {
                subject: Subject::Enum,
                name: name.clone(),
                detail,
                functions,
            })
        });
        let records = FIXED_RECORDS.into_iter().filter_map(|name| {
            let detail = record_difference(ours.layout(name).ok()?, self.layout(name).ok()?)?;
            let functions = users(&|_, prototype| prototype.records().any(|record| record == name));
            Some(Difference {
                subject: Subject::Record,
                name: name.to_owned(),
                detail,
                functions,
            })
        });
        functions.chain(enums).chain(records).collect()
    }

    /// Whether the headers declare a function, and as we do.
    pub fn confirms(&self, function: &str) -> bool {
        let ours = Self::ours().prototypes.get(function);
        ours.zip(self.prototypes.get(function))
            .is_some_and(|(ours, theirs)| self.prototype_difference(ours, theirs).is_none())
    }

    fn prototype_difference(&self, ours: &Prototype, theirs: &Prototype) -> Option<String> {
        let is_same = ours.parameters.len() == theirs.parameters.len()
            && ours
                .types()
                .zip(theirs.types())
                .all(|(our, their)| self.is_same_type(our, their));
        (!is_same).then(|| format!("it is {theirs} there and {ours} here"))
    }

    fn is_same_type(&self, ours: &str, theirs: &str) -> bool {
        let ((our_base, our_stars), (their_base, their_stars)) =
            (split_stars(ours), split_stars(theirs));
        let is_untyped_memory = |base, stars| base == "void" && stars == 1;
        if is_untyped_memory(our_base, our_stars) || is_untyped_memory(their_base, their_stars) {
            return our_stars > 0 && their_stars > 0;
        }
        let is_same_base = match (
            our_base.strip_prefix("struct "),
            their_base.strip_prefix("struct "),
        ) {
            (Some(our_name), Some(their_tag)) => {
                our_name == their_tag || self.tag_of(our_name) == their_tag
            }
            _ => our_base == their_base,
        };
        is_same_base && our_stars == their_stars
    }

    fn uses_enum(&self, function: &str, prototype: &Prototype, name: &str) -> bool {
        let is_of_enum = |field: &Field| matches!(&field.kind, FieldKind::Enum(own) if own == name);
        prototype.enums.contains(name)
            || UNTYPED_ENUMS.contains(&(name, function))
            || prototype
                .records()
                .filter_map(|record| self.layout(record).ok())
                .any(|record| record.fields.iter().any(is_of_enum))
    }
}

fn split_stars(c_type: &str) -> (&str, usize) {
    let base = c_type.trim_end_matches('*');
    (base, c_type.len() - base.len())
}

fn record_difference(ours: &RecordLayout, theirs: &RecordLayout) -> Option<String> {
    if let (Some(our), Some(their)) = (ours.size, theirs.size)
        && our != their
    {
        return Some(format!("it takes {their} bytes there and {our} here"));
    }
    // A renamed field is no difference, as long as one of its size lies in its place.
    let has_place_for = |our: &Field| {
        let is_in_place = |their: &Field| (their.offset, their.size) == (our.offset, our.size);
        match theirs.fields.iter().find(|their| their.path == our.path) {
            Some(their) => is_in_place(their),
            None => theirs.fields.iter().any(is_in_place),
        }
    };
    let moved = ours.fields.iter().find(|field| !has_place_for(field))?;
    Some(format!("{} has another place or size there", moved.path))
}

impl Prototype {
    fn types(&self) -> impl Iterator<Item = &str> {
        [&self.result]
            .into_iter()
            .chain(&self.parameters)
            .map(String::as_str)
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &str> {
        self.types()
            .filter_map(|c_type| split_stars(c_type).0.strip_prefix("struct "))
    }
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.result, self.parameters.join(", "))
    }
}
