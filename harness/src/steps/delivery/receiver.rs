//! Brings up the receiver that the rig asks for, and keeps its troubles apart from DOCA's.
//!
//! `docs/extending.md` shows a case that uses one.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use doca_hil_receivers::dts::{Client, Dts, Outputs};
use doca_hil_receivers::netflow::Netflow;
use doca_hil_receivers::otlp::Otlp;
use doca_hil_receivers::prometheus::{RemoteWrite, Scraper};
use doca_hil_receivers::{Ability, Finding, FindingKind, Kind, Mode, Receiver};

use super::samples::{Keep, Samples};
use crate::case::Patience;
use crate::lab::worker::own_command;
use crate::{Dut, Lab, Layer, Need, Outcome, Stop, expect_that, wait_until};

/// Time for a container or a service to come up on a busy machine.
const START_ALLOWANCE: Duration = Duration::from_secs(120);
/// Time for a control to be given up on.
const CONTROL_ALLOWANCE: Duration = Duration::from_secs(30);

/// A need for one ability of one receiver, as in `receiver_can!(Otlp, Script)`.
#[macro_export]
macro_rules! receiver_can {
    ($kind:ident, $ability:ident) => {
        $crate::Need::Provided(|lab| {
            use $crate::receivers::{Ability, Kind};
            $crate::delivery::receiver::provides(lab, Kind::$kind, Ability::$ability)
        })
    };
}

pub const NETFLOW: Need = receiver_can!(Netflow, Receive);
pub const OTLP: Need = receiver_can!(Otlp, Receive);
pub const SCRAPER: Need = receiver_can!(Prometheus, Receive);
pub const REMOTE_WRITE: Need = receiver_can!(RemoteWrite, Receive);
/// Any DTS, the resident one included.
pub const DTS: Need = receiver_can!(Dts, Receive);
/// A DTS of our own, which a case may configure, stop and pause.
pub const PRIVATE_DTS: Need = receiver_can!(Dts, Configure);

/// The reason, if the lab's receiver of that kind lacks the ability.
pub fn provides(lab: &Lab, kind: Kind, ability: Ability) -> Result<(), String> {
    let settings = &lab.rig().receivers;
    let paired = match kind {
        Kind::Dts => dts_client(lab.setup.platform.is_simulated())
            .map_err(|error| error.to_string())?
            .can_use(settings),
        _ => Ok(()),
    };
    let able = paired.and_then(|()| settings.supports(kind, ability));
    able.map_err(|reason| reason.to_string())
}

pub(crate) fn dts_client(is_simulated: bool) -> std::io::Result<Client> {
    if !is_simulated {
        return Ok(Client::Real);
    }
    let mut stand_in = own_command()?;
    stand_in.extend(["sim".into(), "dts".into()]);
    Ok(Client::Simulated { stand_in })
}

pub fn netflow(dut: &Dut) -> Outcome<CaseReceiver<'_, Netflow>> {
    CaseReceiver::bind(dut, Netflow::bind, |samples, _, arrivals| {
        samples.datagrams(arrivals)
    })
}

pub fn otlp(dut: &Dut) -> Outcome<CaseReceiver<'_, Otlp>> {
    CaseReceiver::bind(dut, Otlp::bind, |samples, _, items| samples.decoded(items))
}

pub fn scraper(dut: &Dut) -> Outcome<CaseReceiver<'_, Scraper>> {
    CaseReceiver::bind(dut, Scraper::bind, |samples, scraper, _| {
        samples.scrape(scraper.last_scrape())
    })
}

pub fn remote_write(dut: &Dut) -> Outcome<CaseReceiver<'_, RemoteWrite>> {
    CaseReceiver::bind(dut, RemoteWrite::bind, |samples, _, items| {
        samples.decoded(items)
    })
}

/// It sets variables, so call it before any receiver is started and before DOCA is loaded.
pub fn dts(dut: &Dut, outputs: Outputs) -> Outcome<CaseReceiver<'_, Dts>> {
    let client = dts_client(dut.setup.platform.is_simulated())?;
    let bound = CaseReceiver::bind(
        dut,
        |settings| Dts::bind(settings, client, outputs),
        |samples, dts, _| samples.scrape(dts.last_scrape()),
    )?;
    for (name, value) in bound.client_environment() {
        dut.set_variable(&name, value)?;
    }
    Ok(bound)
}

/// A receiver that is down or misconfigured is the lab's problem, so `?` blocks the case.
impl From<doca_hil_receivers::Error> for Stop {
    fn from(error: doca_hil_receivers::Error) -> Self {
        Self::blocked(Layer::Receiver, error.cause, error.remedy)
    }
}

/// The last place where all that was published could be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hop {
    /// The library took it, and nothing further is known.
    Call,
    /// Another output of the library has it, such as its data files.
    OtherOutput,
    /// DTS has it, and did not pass it on.
    Dts,
}

/// A receiver in a case. All of the receiver's own methods are available on it.
pub struct CaseReceiver<'d, R: Receiver> {
    dut: &'d Dut,
    receiver: R,
    samples: Samples,
    keep: Keep<R>,
}

impl<'d, R: Receiver> CaseReceiver<'d, R> {
    fn bind(
        dut: &'d Dut,
        bind: impl FnOnce(&doca_hil_receivers::Settings) -> doca_hil_receivers::Result<R>,
        keep: Keep<R>,
    ) -> Outcome<Self> {
        let receiver = bind(&dut.rig().receivers)?;
        let samples = Samples::new(dut.scratch(&format!("at-{}", receiver.kind()))?);
        Ok(Self {
            dut,
            receiver,
            samples,
            keep,
        })
    }

    /// What has arrived since the last call. A sample of it is kept as evidence.
    pub fn take(&mut self) -> Outcome<Vec<R::Item>> {
        let items = self.receiver.take()?;
        (self.keep)(&mut self.samples, &self.receiver, &items)?;
        Ok(items)
    }

    /// Starts it, and records what it is.
    pub fn start(&mut self) -> Outcome {
        if self.settings().mode(self.kind()) != Mode::Embedded {
            self.dut.extend_deadline(START_ALLOWANCE);
        }
        self.receiver.start()?;
        let identity = self.identity()?;
        let words = [Some(identity.name), identity.version, identity.image_id];
        let words: Vec<String> = words.into_iter().flatten().collect();
        self.dut.used_receiver(
            self.kind(),
            format!("{} ({})", words.join(" "), identity.mode),
        );
        Ok(())
    }

    pub fn restart(&mut self) -> Outcome {
        self.stop()?;
        self.start()
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.supports(ability).is_ok()
    }

    /// How long a record may take to come out of this receiver.
    pub fn deadline(&self) -> Duration {
        self.dut.delivery_deadline() + self.lag()
    }

    pub(crate) fn patience(&self) -> Patience<'d> {
        self.dut.patience(self.deadline(), self.lag())
    }

    /// Hands `note` what arrives until it says that is enough. False when the deadline passed.
    pub fn gather(&mut self, mut note: impl FnMut(Vec<R::Item>) -> Outcome<bool>) -> Outcome<bool> {
        let (dut, deadline) = (self.dut, self.deadline());
        let mut look = || Ok(note(self.take()?)?.then_some(()));
        if look()?.is_some() {
            return Ok(true);
        }
        // A loss must end as a loss, not as a case that ran out of time.
        dut.extend_deadline(deadline);
        Ok(wait_until(deadline, look)?.is_some())
    }

    /// Stops the case unless the receiver passes its control and has lost nothing itself.
    pub fn require_healthy(&mut self) -> Outcome {
        self.dut.extend_deadline(CONTROL_ALLOWANCE + self.lag());
        require_healthy(&mut self.receiver)
    }

    /// Lets a finding against DOCA stand only if the receiver is healthy, and adds where the
    /// records were last seen. The receiver must be running. Check a DTS in between too.
    pub fn judge<T>(&mut self, outcome: Outcome<T>, last_seen: Hop) -> Outcome<T> {
        if outcome.as_ref().is_err_and(Stop::blames_product) {
            self.dut.extend_deadline(CONTROL_ALLOWANCE + self.lag());
            for finding in self.findings() {
                let kind = self.kind();
                self.dut
                    .note(format!("the {kind} receiver noted: {finding}"));
            }
        }
        judge(&mut self.receiver, outcome, last_seen)
    }

    /// Judges the clause that nothing sent so far broke its format.
    pub fn expect_well_formed(&self) -> Outcome {
        let findings = self.findings();
        let broken = findings.iter().find(|finding| finding.kind.blames_sender());
        expect_that(broken.is_none(), || {
            let first = broken.map(ToString::to_string).unwrap_or_default();
            Stop::broken(format!(
                "the {} receiver got malformed input: {first}",
                self.kind()
            ))
        })
    }
}

pub(crate) fn require_healthy(receiver: &mut impl Receiver) -> Outcome {
    receiver.control()?;
    let kind = receiver.kind();
    if let drops @ 1.. = receiver.drops()? {
        return Err(Stop::inconclusive(format!(
            "the {kind} receiver itself dropped {drops} packets or requests"
        ))
        .at(Layer::Receiver)
        .next_step("lower --jobs, or raise net.core.rmem_max"));
    }
    expect_all_readable(receiver)
}

/// Malformed input explains a loss; input that is only beyond us leaves it open.
pub(crate) fn expect_all_readable(receiver: &impl Receiver) -> Outcome {
    let (kind, findings) = (receiver.kind(), receiver.findings());
    // The NetFlow cases find their flows by their bytes, whether or not those can be decoded.
    let leaves_doubt = |it: &&Finding| kind != Kind::Netflow || it.kind != FindingKind::Unreadable;
    match findings.iter().find(leaves_doubt) {
        Some(beyond_us) if !findings.iter().any(|finding| finding.kind.blames_sender()) => {
            Err(Stop::inconclusive(format!(
                "the {kind} receiver could not read all its input: {beyond_us}"
            ))
            .at(Layer::Receiver)
            .next_step("try the receiver's other mode"))
        }
        _ => Ok(()),
    }
}

fn judge<T>(receiver: &mut impl Receiver, outcome: Outcome<T>, last_seen: Hop) -> Outcome<T> {
    let mut stop = match outcome {
        Err(stop) if stop.blames_product() => stop,
        other => return other,
    };
    require_healthy(receiver)?;
    let message = &mut stop.finding.message;
    if let Some(finding) = receiver
        .findings()
        .iter()
        .find(|finding| finding.kind.blames_sender())
    {
        *message += &format!("; the receiver noted: {finding}");
    }
    *message += &format!(
        "; last seen {last_seen}, and the {} receiver passed its control",
        receiver.kind()
    );
    Err(match last_seen {
        Hop::Call | Hop::OtherOutput => stop,
        Hop::Dts => stop
            .at(Layer::Receiver)
            .next_step("look at DTS's clx.log and at its dts_config.ini"),
    })
}

impl fmt::Display for Hop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Call => "in the library's calls",
            Self::OtherOutput => "at another output of the library",
            Self::Dts => "inside DTS",
        })
    }
}

impl<R: Receiver> Deref for CaseReceiver<'_, R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.receiver
    }
}

impl<R: Receiver> DerefMut for CaseReceiver<'_, R> {
    fn deref_mut(&mut self) -> &mut R {
        &mut self.receiver
    }
}

/// The released name of [`CaseReceiver`].
pub use self::CaseReceiver as Stage;

#[cfg(test)]
mod tests {
    use std::net::UdpSocket;

    use doca_hil_receivers::Settings;

    use super::*;
    use crate::lab::Cause;

    fn verdict_on_a_loss(receiver: &mut Netflow) -> (Cause, Option<Layer>, String) {
        let stop = judge::<()>(receiver, Err(Stop::broken("lost")), Hop::Call).unwrap_err();
        (stop.cause, stop.finding.layer, stop.finding.message)
    }

    #[test]
    fn a_loss_blames_the_library_only_while_the_receiver_is_healthy() {
        let mut receiver = Netflow::bind(&Settings::default()).unwrap();
        receiver.start().unwrap();
        let (cause, layer, message) = verdict_on_a_loss(&mut receiver);
        assert_eq!((cause, layer), (Cause::Broken, Some(Layer::Library)));
        assert!(message.contains("last seen in the library's calls"));

        receiver.stop().unwrap();
        let (cause, layer, _) = verdict_on_a_loss(&mut receiver);
        assert_eq!((cause, layer), (Cause::Blocked, Some(Layer::Receiver)));
    }

    #[test]
    fn our_own_drops_make_a_loss_inconclusive() {
        let mut receiver = Netflow::bind(&Settings::default()).unwrap();
        receiver.start().unwrap();
        receiver.pause().unwrap();
        let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
        for _ in 0..1000 {
            sender.send_to(&[0; 60_000], receiver.address()).unwrap();
        }
        receiver.restart().unwrap();
        assert_eq!(verdict_on_a_loss(&mut receiver).0, Cause::Inconclusive);
    }
}
