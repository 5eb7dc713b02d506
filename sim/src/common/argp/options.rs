//! Reads a command line against a program's params and the flags that every DOCA program has.

use std::ffi::{CStr, CString, c_int};

use doca_hil_ffi::sys::{
    self, DOCA_ARGP_TYPE_BOOLEAN, DOCA_ARGP_TYPE_INT, DOCA_ARGP_TYPE_STRING,
    DOCA_ERROR_INVALID_VALUE, DOCA_ERROR_NOT_SUPPORTED,
};

use crate::abi::{Answer, refuse};

const GENERAL_FLAGS: [(&str, &str); 4] = [
    ("-h, --help", "Print this help"),
    ("-v, --version", "Print the version of DOCA"),
    ("-l, --log-level", "The program's log level, from 10 to 70"),
    ("--sdk-log-level", "The libraries' log level, from 10 to 70"),
];

#[derive(Clone, Default)]
pub struct Param {
    /// It follows one dash, and may have several letters.
    pub short: Option<String>,
    pub long: Option<String>,
    pub arguments: Option<String>,
    pub description: Option<String>,
    pub callback: sys::doca_argp_param_cb_t,
    pub kind: sys::doca_argp_type,
    pub is_mandatory: bool,
    pub may_repeat: bool,
}

pub enum Request<'a> {
    Help,
    Version,
    LogLevel(u32),
    SdkLogLevel(u32),
    Param(&'a Param, Value),
}

pub enum Value {
    Text(CString),
    Int(c_int),
    Flag,
}

impl Param {
    pub fn is_complete(&self) -> bool {
        self.flags().next().is_some()
            && self.description.is_some()
            && self.callback.is_some()
            && (DOCA_ARGP_TYPE_STRING..=DOCA_ARGP_TYPE_BOOLEAN).contains(&self.kind)
    }

    pub fn names(&self) -> String {
        self.flags().collect::<Vec<_>>().join(", ")
    }

    fn flags(&self) -> impl Iterator<Item = String> {
        let short = self.short.iter().map(|name| format!("-{name}"));
        short.chain(self.long.iter().map(|name| format!("--{name}")))
    }
}

/// What the words ask for, in their order. A value is the word after its flag.
pub fn parse<'a>(words: &[&CStr], params: &'a [Param]) -> Answer<Vec<Request<'a>>> {
    let (mut words, mut requests) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let flag = word.to_string_lossy();
        let mut value = || match words.next() {
            Some(value) => Ok(*value),
            None => refuse(DOCA_ERROR_INVALID_VALUE, format!("{flag} needs a value")),
        };
        let param = params
            .iter()
            .find(|param| param.flags().any(|own| own == flag));
        requests.push(match (param, &*flag) {
            (Some(param), _) => match param.kind {
                DOCA_ARGP_TYPE_STRING => Request::Param(param, Value::Text(value()?.into())),
                DOCA_ARGP_TYPE_INT => Request::Param(param, Value::Int(int(&flag, value()?)?)),
                _ => Request::Param(param, Value::Flag),
            },
            (None, "-h" | "--help") => return Ok(vec![Request::Help]),
            (None, "-v" | "--version") => return Ok(vec![Request::Version]),
            (None, "-l" | "--log-level") => Request::LogLevel(int(&flag, value()?)? as u32),
            (None, "--sdk-log-level") => Request::SdkLogLevel(int(&flag, value()?)? as u32),
            (None, _) => return refuse(DOCA_ERROR_NOT_SUPPORTED, format!("no flag is {flag}")),
        });
    }
    params
        .iter()
        .try_for_each(|param| check_count(param, &requests))?;
    Ok(requests)
}

fn check_count(param: &Param, requests: &[Request]) -> Answer {
    let is_its =
        |request: &&Request| matches!(request, Request::Param(own, _) if std::ptr::eq(*own, param));
    let problem = match requests.iter().filter(is_its).count() {
        0 if param.is_mandatory => "is missing",
        2.. if !param.may_repeat => "may be given only once",
        _ => return Ok(()),
    };
    refuse(
        DOCA_ERROR_INVALID_VALUE,
        format!("{} {problem}", param.names()),
    )
}

/// Decimal, or hexadecimal after `0x`. Callbacks also read the `int` as unsigned, so it takes both ranges.
fn int(flag: &str, value: &CStr) -> Answer<c_int> {
    let value = value.to_string_lossy();
    let number = match value.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16),
        None => value.parse(),
    };
    match number {
        Ok(number) if (i32::MIN.into()..=u32::MAX.into()).contains(&number) => Ok(number as c_int),
        _ => refuse(
            DOCA_ERROR_INVALID_VALUE,
            format!("{flag} takes a number of 32 bits, not `{value}`"),
        ),
    }
}

pub fn usage(program: &str, params: &[Param]) -> String {
    let line = |(flags, description): (&str, &str)| format!("  {flags:<32}  {description}\n");
    let own = params.iter().map(|param| {
        let arguments = param.arguments.as_deref().unwrap_or_default();
        let flags = format!("{} {arguments}", param.names());
        line((&flags, param.description.as_deref().unwrap_or_default()))
    });
    format!(
        "Usage: {program} [DOCA flags] [program flags]\n\nDOCA flags:\n{}\nProgram flags:\n{}",
        GENERAL_FLAGS.map(line).concat(),
        own.collect::<String>()
    )
}
