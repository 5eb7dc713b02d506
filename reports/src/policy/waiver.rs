//! Waivers: known failures that someone has agreed to live with, for a while.

use std::path::Path;

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::version::VersionRange;
use crate::text::printable_lines;
use crate::{CaseKey, RecordError};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// A whole case id, for every device, or `ID@DEVICE` for one.
    #[serde(deserialize_with = "filled")]
    pub case: String,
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
    pub(crate) fn names(&self, key: &CaseKey) -> bool {
        match self.case.split_once('@') {
            Some((id, device)) => id == key.id && Some(device) == key.device.as_deref(),
            None => self.case == key.id,
        }
    }

    pub(crate) fn covers_version(&self, doca_version: Option<&str>) -> bool {
        doca_version.is_some_and(|version| self.versions.contains(version))
    }
}

fn filled<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    match String::deserialize(input)?.trim() {
        "" => Err(de::Error::custom("this must not be empty")),
        text => Ok(text.to_owned()),
    }
}

fn date<'de, D: Deserializer<'de>>(input: D) -> Result<NaiveDate, D::Error> {
    let text = match toml::Value::deserialize(input)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(date) => date.to_string(),
        _ => String::new(),
    };
    let four_digit_year = text.trim().find('-') == Some(4);
    text.trim()
        .parse()
        .ok()
        .filter(|_| four_digit_year)
        .ok_or_else(|| de::Error::custom("write the date as year-month-day, such as 2027-03-31"))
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
        waiver: Vec<Waiver>,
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
    Ok(toml::from_str::<File>(text).map_err(malformed)?.waiver)
}
