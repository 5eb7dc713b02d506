use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Ability, Error, ErrorKind, Finding, Kind, Mode, Result, Settings, containers};

/// How long a control record may take, on top of the receiver's [`lag`](Receiver::lag).
pub(crate) const CONTROL_DEADLINE: Duration = Duration::from_secs(15);

/// What every receiver does, whatever is behind it. Each call blocks, under a deadline.
///
/// A receiver is made by its type's `bind`, which fixes its endpoint and starts no thread.
/// Nothing answers there until [`start`](Self::start). Dropping it removes all that it started.
pub trait Receiver: Send {
    type Item;

    fn kind(&self) -> Kind;

    fn settings(&self) -> &Settings;

    /// Returns once the receiver is ready. It does nothing to one that is running.
    fn start(&mut self) -> Result<()>;

    /// Closes the endpoint and forgets its senders. What has arrived can still be taken.
    fn stop(&mut self) -> Result<()>;

    /// Leaves the endpoint open, and reads and answers nothing.
    fn pause(&mut self) -> Result<()>;

    fn resume(&mut self) -> Result<()>;

    /// Hands over what has arrived since the last call; for a scraper, the current values.
    /// It does not wait for more. Control records are left out.
    fn take(&mut self) -> Result<Vec<Self::Item>>;

    /// All that was wrong with the input, up to the last [`take`](Self::take) at least.
    fn findings(&self) -> Vec<Finding>;

    /// Packets or requests lost on our side. Unless it is zero, a loss proves nothing.
    fn drops(&self) -> Result<u64>;

    /// Sends a marked record of our own, and waits for it to come out.
    fn control(&mut self) -> Result<()>;

    /// How long a healthy backend may hold an item before it can be taken. Add it to deadlines.
    fn lag(&self) -> Duration {
        Duration::ZERO
    }

    fn restart(&mut self) -> Result<()> {
        self.stop()?;
        self.start()
    }

    fn supports(&self, ability: Ability) -> Result<()> {
        self.settings().supports(self.kind(), ability)
    }

    fn identity(&self) -> Result<Identity> {
        self.settings().identify(self.kind())
    }
}

/// Gets records on a thread of the receiver's, one call at a time.
pub type Inspector<T> = Box<dyn FnMut(&[T]) + Send>;

/// An embedded receiver that can show records as they arrive, and keep none.
pub trait Streaming: Receiver {
    type Record;

    /// Until the stream ends, nothing is kept for `take`, and neither `control` nor a script can be used.
    fn stream(&mut self, inspect: Inspector<Self::Record>);

    fn end_stream(&mut self);

    /// What its threads have used, inspection included. Only a difference within one start means anything.
    fn processor_time(&self) -> Duration;
}

/// What a receiver really is, for the run's record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub mode: Mode,
    /// `doca-hil`, an image or a URL.
    pub name: String,
    pub version: Option<String>,
    pub image_id: Option<String>,
}

impl Settings {
    /// Looks a receiver up without starting it, so this is also its preflight check.
    pub fn identify(&self, kind: Kind) -> Result<Identity> {
        self.validate()?;
        let mode = self.mode(kind);
        let (name, version) = match mode {
            Mode::Container => return containers::identify(&self.image(kind)?),
            Mode::Embedded => ("doca-hil".into(), Some(env!("CARGO_PKG_VERSION").into())),
            Mode::Service => {
                let server = crate::prometheus::Api::of_service(self)?;
                (server.to_string(), Some(server.version()?))
            }
            Mode::Attach => (crate::dts::resident_url(self)?.to_string(), None),
        };
        Ok(Identity {
            mode,
            name,
            version,
            image_id: None,
        })
    }

    /// The settings for a new receiver, once they are known to allow one.
    pub(crate) fn checked_for(&self, kind: Kind) -> Result<Self> {
        self.validate()?;
        self.supports(kind, Ability::Receive)?;
        Ok(self.clone())
    }
}

pub(crate) fn not_running(kind: Kind) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("the {kind} receiver is not running"),
        "start it first",
    )
}

pub(crate) fn control_lost(kind: Kind, why: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::ControlLost,
        format!("the {kind} receiver failed its own control: {why}"),
        format!(
            "check the receiver that {} names, and this machine's load",
            kind.table()
        ),
    )
}

/// A number that no other receiver's control uses.
pub(crate) fn nonce() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(std::process::id())
}
