//! The argument parser's C interface. `options` reads the command line.

mod options;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::{Mutex, PoisonError};

use doca_hil_ffi::sys::{self, DOCA_ERROR_BAD_STATE, DOCA_ERROR_INVALID_VALUE};

use crate::abi::{Answer, Opaque, Out, Owned, exports, present, refuse, require};
use options::{Param, Request, Value};

/// There is one between `doca_argp_init` and `doca_argp_destroy`.
static PARSER: Mutex<Option<Parser>> = Mutex::new(None);

#[derive(Clone)]
struct Parser {
    program: Option<String>,
    /// The address of the program's configuration, which only its callbacks use.
    config: usize,
    params: Vec<Param>,
}

impl Opaque for Param {
    type C = sys::doca_argp_param;
}

fn with_parser<T>(act: impl FnOnce(&mut Parser) -> T) -> Answer<T> {
    match &mut *PARSER.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(parser) => Ok(act(parser)),
        None => refuse(DOCA_ERROR_BAD_STATE, "the parser is not initialised"),
    }
}

fn text(text: &CStr) -> Option<String> {
    Some(text.to_string_lossy().into_owned())
}

impl Parser {
    fn usage(&self) -> String {
        options::usage(self.program.as_deref().unwrap_or_default(), &self.params)
    }

    fn serve(&self, request: Request) -> Answer {
        match request {
            Request::Help => end_with(&self.usage()),
            Request::Version => end_with(&format!(
                "DOCA Version: {}\n",
                crate::settings::simulated_release().version
            )),
            Request::LogLevel(level) => crate::common::log::set_program_limit(level),
            Request::SdkLogLevel(level) => crate::common::log::set_sdk_limit(level),
            Request::Param(param, value) => self.call_back(param, value),
        }
    }

    fn call_back(&self, param: &Param, value: Value) -> Answer {
        let (mut number, mut given, mut bytes);
        let value: *mut c_void = match value {
            Value::Int(value) => {
                number = value;
                (&raw mut number).cast()
            }
            Value::Flag => {
                given = true;
                (&raw mut given).cast()
            }
            Value::Text(text) => {
                bytes = text.into_bytes_with_nul();
                bytes.as_mut_ptr().cast()
            }
        };
        let config = std::ptr::with_exposed_provenance_mut(self.config);
        // SAFETY: the program gave this callback for a value of the param's type and for its own configuration.
        match unsafe { present(param.callback)?(value, config) } {
            sys::DOCA_SUCCESS => Ok(()),
            code => refuse(code, format!("the program refused {}", param.names())),
        }
    }
}

fn end_with(output: &str) -> ! {
    print(output);
    std::process::exit(0)
}

/// Through the C stream, so that it keeps its place among the program's own output.
fn print(output: &str) {
    let output = CString::new(output).unwrap_or_default();
    // SAFETY: the format takes one C string.
    unsafe { libc::printf(c"%s".as_ptr(), output.as_ptr()) };
}

exports!(
    fn doca_argp_init(program: Option<&CStr>, config: *mut c_void) -> Answer {
        let mut parser = PARSER.lock().unwrap_or_else(PoisonError::into_inner);
        require(
            parser.is_none(),
            DOCA_ERROR_BAD_STATE,
            "the parser is initialised already",
        )?;
        *parser = Some(Parser {
            program: program.and_then(text),
            config: config.expose_provenance(),
            params: Vec::new(),
        });
        Ok(())
    }

    fn doca_argp_register_param(param: Owned<Param>) -> Answer {
        let param = param.free();
        with_parser(|parser| {
            require(
                param.is_complete(),
                sys::DOCA_ERROR_INITIALIZATION,
                "a param needs a name, a description, a type and a callback",
            )?;
            parser.params.push(param);
            Ok(())
        })?
    }

    fn doca_argp_start(argc: c_int, argv: *mut *mut c_char) -> Answer {
        require(
            argc > 0 && !argv.is_null(),
            DOCA_ERROR_INVALID_VALUE,
            "there is no command line",
        )?;
        let word = |index| {
            // SAFETY: `argv` holds `argc` C strings, as that of `main` does.
            unsafe { CStr::from_ptr(*argv.add(index)) }
        };
        let words: Vec<&CStr> = (0..argc as usize).map(word).collect();
        // A copy, since a callback may call the parser.
        let parser = with_parser(|parser| {
            parser.program = parser.program.take().or(text(words[0]));
            parser.clone()
        })?;
        options::parse(&words[1..], &parser.params)
            .inspect_err(|_| print(&parser.usage()))?
            .into_iter()
            .try_for_each(|request| parser.serve(request))
    }

    fn doca_argp_usage() {
        print(&with_parser(|parser| parser.usage()).unwrap_or_default())
    }

    fn doca_argp_destroy() -> Answer {
        let parser = PARSER.lock().unwrap_or_else(PoisonError::into_inner).take();
        require(
            parser.is_some(),
            DOCA_ERROR_BAD_STATE,
            "the parser is not initialised",
        )
    }

    fn doca_argp_param_create(created: Out<*mut sys::doca_argp_param>) -> Answer {
        with_parser(|_| ())?;
        created.create(Param::default())
    }

    fn doca_argp_param_set_short_name(param: &mut Param, name: &CStr) {
        param.short = text(name);
    }

    fn doca_argp_param_set_long_name(param: &mut Param, name: &CStr) {
        param.long = text(name);
    }

    fn doca_argp_param_set_arguments(param: &mut Param, arguments: &CStr) {
        param.arguments = text(arguments);
    }

    fn doca_argp_param_set_description(param: &mut Param, description: &CStr) {
        param.description = text(description);
    }

    fn doca_argp_param_set_callback(param: &mut Param, callback: sys::doca_argp_param_cb_t) {
        param.callback = callback;
    }

    fn doca_argp_param_set_type(param: &mut Param, kind: sys::doca_argp_type) {
        param.kind = kind;
    }

    fn doca_argp_param_set_mandatory(param: &mut Param) {
        param.is_mandatory = true;
    }

    fn doca_argp_param_set_multiplicity(param: &mut Param) {
        param.may_repeat = true;
    }
);
