//! The life of a context in every domain but diag: stopped or started.

use std::time::Duration;

use doca_hil_ffi::sys::{DOCA_ERROR_BAD_STATE, DOCA_ERROR_DRIVER, DOCA_ERROR_NOT_SUPPORTED};

use crate::abi::{Answer, require};
use crate::card::{Feature, Port};
use crate::{Fault, log};

crate::catalogue::quirks! {
    "reader" {
        CREATE_IGNORES_SUPPORT = "reader-create-ignores-support": "Outside diag, create succeeds on a device that lacks the domain; its reads are refused.",
        SLOW_READS = "reader-slow-reads": "Outside diag, each read takes 2 ms, as a firmware command may.",
    }
}

/// What tells one domain's contexts from another's.
pub struct Domain {
    pub name: &'static str,
    /// What a device needs for `create`.
    pub feature: Option<Feature>,
    pub early_read: &'static Fault,
    pub driver_error: &'static Fault,
    pub flickers: &'static Fault,
    pub leaks: &'static Fault,
}

impl Domain {
    /// Answers the domain's main capability query.
    pub fn support(&self, port: &Port, feature: Feature) -> Answer {
        port.offers(feature)?;
        require(
            !self.flickers.one_in(2),
            DOCA_ERROR_NOT_SUPPORTED,
            "the device lacks the domain",
        )
    }
}

pub struct Context {
    pub port: &'static Port,
    domain: &'static Domain,
    started: bool,
}

impl Context {
    pub fn create(port: &'static Port, domain: &'static Domain) -> Answer<Self> {
        match domain.feature.filter(|_| !CREATE_IGNORES_SUPPORT.active()) {
            Some(feature) => port.offers(feature)?,
            None => port.reach()?,
        }
        if domain.leaks.active() {
            std::mem::forget(std::fs::File::open("/dev/null"));
        }
        let context = Self {
            port,
            domain,
            started: false,
        };
        context.say("created");
        Ok(context)
    }

    pub fn require_stopped(&self) -> Answer {
        require(
            !self.started,
            DOCA_ERROR_BAD_STATE,
            "the context is started",
        )
    }

    pub fn start(&mut self) -> Answer {
        self.require_stopped()?;
        self.started = true;
        self.say("started");
        Ok(())
    }

    pub fn stop(&mut self) -> Answer {
        require(
            self.started,
            DOCA_ERROR_BAD_STATE,
            "the context is not started",
        )?;
        self.started = false;
        self.say("stopped");
        Ok(())
    }

    /// The caller frees the context if this succeeds.
    pub fn destroy(&self) -> Answer {
        self.require_stopped()?;
        self.say("destroyed");
        Ok(())
    }

    /// What every read of the device goes through first.
    pub fn begin_read(&self, feature: Feature) -> Answer {
        require(
            self.started || self.domain.early_read.active(),
            DOCA_ERROR_BAD_STATE,
            "the context is not started",
        )?;
        self.port.offers(feature)?;
        if SLOW_READS.active() {
            std::thread::sleep(Duration::from_millis(2));
        }
        require(
            !self.domain.driver_error.one_in(20),
            DOCA_ERROR_DRIVER,
            "the firmware command failed",
        )
    }

    fn say(&self, change: &str) {
        log::debug(format_args!(
            "{} on {}: {change}",
            self.domain.name, self.port.address
        ));
    }
}
