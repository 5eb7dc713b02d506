//! `otlp_rate`: log records over HTTP, as fast as the receiver answers.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::process::{Running, wait_for};
use crate::ratio::{Ratio, in_turns};
use crate::receiver::Ours;
use crate::traffic::{Kind, send_requests};
use crate::trial::{Trial, compare};
use crate::{Bench, cores};

const RECORDS: u64 = 3_000_000;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let requests = Kind::Otlp.messages(0..RECORDS)?;
    let connections = 2 * cores();
    let trial = |process: &Running, address| {
        let idle = process.processor_time()?;
        Ok(Trial {
            records: RECORDS as f64,
            sent: send_requests(&requests, address, connections)?,
            processor_time: process.processor_time()? - idle,
            is_whole: true,
        })
    };
    let ours = || {
        let (mut receiver, address) = Ours::start(Kind::Otlp, RECORDS)?;
        let trial = trial(&receiver.process, address);
        ensure!(receiver.intact()? == RECORDS, "our receiver lost records");
        trial
    };
    let peer = || collector(bench).and_then(|(process, address)| trial(&process, address));
    Ok(
        compare("the Collector", &in_turns(bench.rounds, ours, peer)?)
            .noting(format_args!("{connections} connections")),
    )
}

fn collector(bench: &Bench) -> Result<(Running, SocketAddr)> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
    let config = json!({
        "receivers": { "otlp": { "protocols": { "http": { "endpoint": address } } } },
        "exporters": { "nop": {} },
        "service": {
            "telemetry": { "metrics": { "level": "none" } },
            "pipelines": { "logs": { "receivers": ["otlp"], "exporters": ["nop"] } },
        },
    });
    let file = bench.work.join("collector.json");
    fs::write(&file, config.to_string())?;
    let mut command = Command::new(bench.work.join("otelcol"));
    let process = Running::start(command.arg("--config").arg(file).stderr(Stdio::null()))?;
    wait_for("the Collector to listen", || {
        TcpStream::connect(address).is_ok()
    })?;
    Ok((process, address))
}
