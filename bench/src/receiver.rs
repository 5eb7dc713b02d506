//! One of our receivers, checking every record, in a process of its own as its peer is.
//!
//! It reads how many records to expect, prints its address, and after a further line prints how
//! many came intact.

use std::io::{self, BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use doca_hil_harness::delivery::netflow::Layout;
use doca_hil_harness::receivers::netflow::Netflow;
use doca_hil_harness::receivers::otlp::Otlp;
use doca_hil_harness::receivers::probe::Transport;
use doca_hil_harness::receivers::prometheus::RemoteWrite;
use doca_hil_harness::receivers::{Settings, Streaming};
use doca_hil_harness::throughput::{Audit, FlowCheck, LogCheck, SampleCheck};
use doca_hil_harness::wait_until;

use crate::process::Running;
use crate::traffic::{Kind, MARKER};

/// Far longer than it takes to check a full socket buffer.
const DRAINING_TIME: Duration = Duration::from_millis(200);

pub fn serve(kind: Kind) -> Result<()> {
    let settings = Settings::default();
    match kind {
        Kind::Netflow => {
            let receiver = Netflow::bind(&settings)?;
            audit(receiver.address(), receiver, |it| {
                Audit::of_flows(it, MARKER, FlowCheck::new(Layout::sample()))
            })
        }
        Kind::Otlp => {
            let receiver = Otlp::bind(&settings)?;
            audit(receiver.address(Transport::Http), receiver, |it| {
                Audit::start(it, MARKER, LogCheck)
            })
        }
        Kind::RemoteWrite => {
            let receiver = RemoteWrite::bind(&settings)?;
            audit(receiver.url().socket_addrs(|| None)?[0], receiver, |it| {
                Audit::start(it, MARKER, SampleCheck)
            })
        }
    }
}

fn audit<R: Streaming>(
    address: SocketAddr,
    mut receiver: R,
    start: impl FnOnce(&mut R) -> Audit,
) -> Result<()> {
    let mut orders = io::stdin().lines();
    let expected = orders.next().context("no count was given")??.parse()?;
    let audit = start(&mut receiver);
    audit.issue(expected);
    receiver.start()?;
    println!("{address}");
    orders.next();
    let _ = wait_until(DRAINING_TIME, || {
        Ok((audit.seen() == expected).then_some(()))
    });
    let balance = audit.balance();
    ensure!(
        balance.altered.count + balance.repeated.count + balance.foreign.count == 0,
        "{balance}"
    );
    println!("{}", balance.intact);
    // The parent reads this process's costs before it lets go.
    orders.next();
    Ok(())
}

pub struct Ours {
    pub process: Running,
    answers: io::Lines<BufReader<ChildStdout>>,
}

impl Ours {
    pub fn start(kind: Kind, expected: u64) -> Result<(Self, SocketAddr)> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["--receive", kind.name()]);
        let mut process = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let answers = BufReader::new(process.0.stdout.take().context("no pipe")?).lines();
        let mut ours = Self { process, answers };
        let address = ours.ask(&expected.to_string())?.parse()?;
        Ok((ours, address))
    }

    pub fn intact(&mut self) -> Result<u64> {
        Ok(self.ask("")?.parse()?)
    }

    fn ask(&mut self, order: &str) -> Result<String> {
        writeln!(self.process.0.stdin.as_ref().context("no pipe")?, "{order}")?;
        Ok(self.answers.next().context("our receiver has ended")??)
    }
}
