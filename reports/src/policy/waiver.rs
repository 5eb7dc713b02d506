//! Waivers: known failures that someone has agreed to live with, for a while.

use std::path::Path;

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::field::{date, filled, some_filled};
use super::signature;
use super::version::VersionRange;
use crate::text::printable_lines;
use crate::{CaseKey, RecordError};

pub const FORMAT: u32 = 1;
const BOUND: &str = " at most ";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// A whole case id, for every device, or `ID@DEVICE` for one.
    #[serde(deserialize_with = "filled")]
    pub case: String,
    /// If the file gives `at_most`, that follows, as in `library-8cb9f7381b8d at most 3`.
    #[serde(deserialize_with = "filled")]
    pub signature: String,
    pub versions: VersionRange,
    #[serde(deserialize_with = "filled")]
    pub reason: String,
    #[serde(deserialize_with = "filled")]
    pub ticket: String,
    /// The last day, in UTC, on which it holds.
    #[serde(deserialize_with = "date")]
    pub expires: NaiveDate,
}

impl Waiver {
    /// Whether it is for this case, whatever the failure.
    pub fn names(&self, key: &CaseKey) -> bool {
        match self.case.split_once('@') {
            Some((id, device)) => id == key.id && Some(device) == key.device.as_deref(),
            None => self.case == key.id,
        }
    }

    /// Whether it is for a failure of this kind, however bad.
    pub(crate) fn describes(&self, signature: &str) -> bool {
        let own = self.signature.split(BOUND).next().unwrap_or_default();
        signature::matches(own, signature)
    }

    /// A failure whose extent is unknown is within no bound.
    pub(crate) fn admits(&self, extent: Option<f64>) -> bool {
        let is_within = |most: &str| Some(extent? <= most.parse().ok()?);
        let bound = self.signature.split_once(BOUND);
        bound.is_none_or(|(_, most)| is_within(most) == Some(true))
    }

    pub(crate) fn covers_version(&self, doca_version: Option<&str>) -> bool {
        doca_version.is_some_and(|version| self.versions.contains(version))
    }
}

/// A waiver as a file has it: for one failure, or for each that it `covers`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default, deserialize_with = "some_filled")]
    case: Option<String>,
    #[serde(default, deserialize_with = "some_filled")]
    signature: Option<String>,
    #[serde(default, deserialize_with = "bound")]
    at_most: Option<f64>,
    #[serde(default)]
    covers: Vec<Covered>,
    versions: VersionRange,
    #[serde(deserialize_with = "filled")]
    reason: String,
    #[serde(deserialize_with = "filled")]
    ticket: String,
    #[serde(deserialize_with = "date")]
    expires: NaiveDate,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Covered {
    #[serde(deserialize_with = "filled")]
    case: String,
    #[serde(deserialize_with = "filled")]
    signature: String,
    #[serde(default, deserialize_with = "bound")]
    at_most: Option<f64>,
}

/// One [`Waiver`] for each failure of an entry.
#[derive(Deserialize)]
#[serde(try_from = "Written")]
struct Entry(Vec<Waiver>);

impl TryFrom<Written> for Entry {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let covers = match (written.case, written.signature, written.at_most) {
            (None, None, None) if !written.covers.is_empty() => written.covers,
            _ if !written.covers.is_empty() => {
                return Err(
                    "with `covers`, give `case`, `signature` and `at_most` only within that list",
                );
            }
            (Some(case), Some(signature), at_most) => vec![Covered {
                case,
                signature,
                at_most,
            }],
            (None, ..) => return Err("missing field `case`"),
            (_, None, _) => return Err("missing field `signature`"),
        };
        let waiver = |Covered {
                          case,
                          signature,
                          at_most,
                      }| Waiver {
            case,
            signature: signature
                + &at_most
                    .map(|most| format!("{BOUND}{most}"))
                    .unwrap_or_default(),
            versions: written.versions.clone(),
            reason: written.reason.clone(),
            ticket: written.ticket.clone(),
            expires: written.expires,
        };
        Ok(Self(covers.into_iter().map(waiver).collect()))
    }
}

fn bound<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(input) {
        Ok(most) if most.is_finite() && most > 0.0 => Ok(Some(most)),
        _ => Err(de::Error::custom(
            "write a number above 0, in the unit of the `extent` that the report shows",
        )),
    }
}

pub fn parse(path: &Path, text: &str) -> Result<Vec<Waiver>, RecordError> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<u64>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(rename = "format")]
        _format: de::IgnoredAny,
        #[serde(default)]
        waiver: Vec<Entry>,
    }
    let malformed =
        |e: toml::de::Error| RecordError::malformed(path, printable_lines(&e.to_string()));
    let Some(format) = toml::from_str::<Header>(text).map_err(malformed)?.format else {
        return Err(RecordError::malformed(
            path,
            format!("a waiver file starts with `format = {FORMAT}`; add that line"),
        ));
    };
    RecordError::check_format(path, format, FORMAT)?;
    let file: File = toml::from_str(text).map_err(malformed)?;
    Ok(file.waiver.into_iter().flat_map(|entry| entry.0).collect())
}
