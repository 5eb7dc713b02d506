//! The life of a context in every domain but diag: stopped or started.

use std::cell::RefCell;
use std::time::Duration;

use doca_hil_ffi::sys::{DOCA_ERROR_BAD_STATE, DOCA_ERROR_DRIVER, DOCA_ERROR_NOT_SUPPORTED};

use crate::abi::{Answer, require};
use crate::card::{Feature, Port, clock, traffic};
use crate::catalogue::faults::common::FAILS_UNDER_LOAD;
use crate::catalogue::quirks::reader::{
    CREATE_IGNORES_SUPPORT, REFRESHED_EACH_SECOND, SLOW_READS, SLOW_UNDER_LOAD,
};
use crate::catalogue::{crash_at_exit, leak_descriptor};
use crate::{Fault, logger};

/// What tells one domain's contexts from another's.
pub struct Domain {
    pub name: &'static str,
    /// What a device needs for `create`.
    pub feature: Option<Feature>,
    pub early_read: &'static Fault,
    pub driver_error: &'static Fault,
    pub flickers: &'static Fault,
    pub leaks: &'static Fault,
    pub crashes_at_exit: &'static Fault,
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

pub fn fail_under_load(port: &Port) -> Answer {
    let fails = FAILS_UNDER_LOAD.active() && traffic::is_sending(port)?;
    require(!fails, DOCA_ERROR_DRIVER, "the firmware command failed")
}

/// The copy from which the firmware may serve some counters.
pub struct Cached<T>(RefCell<Option<(u64, T)>>);

impl<T: Clone> Cached<T> {
    pub fn new() -> Self {
        Self(RefCell::new(None))
    }

    pub fn read(&self, fresh: impl FnOnce() -> Answer<T>) -> Answer<T> {
        let second = clock::now() / clock::SECOND;
        match &mut *self.0.borrow_mut() {
            _ if !REFRESHED_EACH_SECOND.active() => fresh(),
            Some((taken, value)) if *taken == second => Ok(value.clone()),
            copy => Ok(copy.insert((second, fresh()?)).1.clone()),
        }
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
            leak_descriptor();
        }
        if domain.crashes_at_exit.active() {
            crash_at_exit();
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
        super::drift::delay_a_read();
        if SLOW_READS.active() {
            std::thread::sleep(Duration::from_millis(2));
        }
        if SLOW_UNDER_LOAD.active() && traffic::is_sending(self.port)? {
            std::thread::sleep(Duration::from_millis(30));
        }
        fail_under_load(self.port)?;
        require(
            !self.domain.driver_error.one_in(20),
            DOCA_ERROR_DRIVER,
            "the firmware command failed",
        )
    }

    fn say(&self, change: &str) {
        logger::debug(format_args!(
            "{} on {}: {change}",
            self.domain.name, self.port.address
        ));
    }
}
