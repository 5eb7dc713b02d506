//! Fields that people write into a waiver or a rig.

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer, de};

pub fn filled<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    match String::deserialize(input)?.trim() {
        "" => Err(de::Error::custom("this must not be empty; fill it in")),
        text => Ok(text.to_owned()),
    }
}

pub fn some_filled<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    filled(input).map(Some)
}

pub fn date<'de, D: Deserializer<'de>>(input: D) -> Result<NaiveDate, D::Error> {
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

pub fn some_date<'de, D: Deserializer<'de>>(input: D) -> Result<Option<NaiveDate>, D::Error> {
    date(input).map(Some)
}
