use std::collections::BTreeMap;
use std::fmt;

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub name: String,
    /// Unescaped, and without the name.
    pub labels: Labels,
    pub value: Value,
    pub timestamp_ms: Option<i64>,
    /// What a `# TYPE` line said of its family.
    pub declared_type: Option<MetricType>,
}

/// A value as exact as its format gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// Written out in full in a scrape.
    Integer(i128),
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetricType {
    Counter,
    Gauge,
    Histogram,
    Summary,
    Untyped,
}

impl Sample {
    pub fn label(&self, name: &str) -> Option<&str> {
        self.labels.get(name).map(String::as_str)
    }

    /// A bucket's `le` as a number, however it was spelled.
    pub fn bound(&self) -> Option<f64> {
        Value::parse(self.label("le")?).map(Value::as_f64)
    }
}

impl Value {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let digits = match text.split_once('.') {
            Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
            _ => text,
        };
        match digits.parse() {
            Ok(0) if text.starts_with('-') => return Some(Self::Float(-0.0)),
            Ok(integer) => return Some(Self::Integer(integer)),
            Err(_) => {}
        }
        // Prometheus refuses a signed NaN and an overflow; Rust takes both.
        let float: f64 = text.parse().ok()?;
        let signed_nan = float.is_nan() && text.starts_with(['+', '-']);
        let overflow = float.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        (!signed_nan && !overflow).then_some(Self::Float(float))
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// The integer that it is, with no rounding.
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => {
                (float.fract() == 0.0 && float.abs() < 1e38).then_some(float as i128)
            }
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> = self
            .labels
            .iter()
            .map(|(name, value)| format!("{name}={value:?}"))
            .collect();
        write!(f, "{}{{{}}} {}", self.name, labels.join(","), self.value)
    }
}
