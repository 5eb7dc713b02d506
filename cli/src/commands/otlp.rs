//! `doca-hil otlp`: the OTLP probe.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use doca_hil_receivers::probe::{self, Export, Options, TlsOptions, Transport};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send one export, once, and print the receiver's answer as JSON
    #[command(
        after_help = "Exit codes: 0 accepted; 1 partly accepted, rejected or not delivered; \
                            2 wrong input, and nothing was sent."
    )]
    Send(SendArgs),
}

#[derive(clap::Args)]
struct SendArgs {
    /// The receiver: https://HOST:PORT, or http://HOST:PORT for cleartext
    #[arg(long, value_name = "URL")]
    endpoint: String,
    /// gRPC, or protobuf over HTTP/1.1
    #[arg(long, value_name = "grpc|http", default_value = "grpc")]
    transport: Transport,
    /// Compress the request
    #[arg(long)]
    gzip: bool,
    /// Add a request header; may be repeated
    #[arg(long = "header", value_name = "NAME=VALUE", value_parser = header)]
    headers: Vec<(String, String)>,
    /// Trust these PEM certificates beside the system's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Verify the receiver's certificate for this name, not for the endpoint's host
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// Present this PEM certificate chain to the receiver
    #[arg(long, value_name = "FILE", requires = "client_key")]
    client_cert: Option<PathBuf>,
    /// The PEM key of --client-cert
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
    /// Deadline for the name lookup, TCP and TLS (1 to 60)
    #[arg(long, value_name = "SECONDS", default_value_t = Options::DEFAULT_CONNECT_TIMEOUT.as_secs())]
    connect_timeout: u64,
    /// Deadline for the whole export (1 to 300)
    #[arg(long, value_name = "SECONDS", default_value_t = Options::DEFAULT_EXPORT_TIMEOUT.as_secs())]
    export_timeout: u64,
    /// Give up when the receiver is silent for this long (1 to 3600)
    #[arg(long, value_name = "SECONDS", default_value_t = Options::DEFAULT_IDLE_TIMEOUT.as_secs())]
    idle_timeout: u64,
    /// The export, as JSON; - reads standard input
    file: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Action::Send(args) = args.action;
    let export = read_export(&args.file)?;
    let options = Options {
        endpoint: args.endpoint,
        transport: args.transport,
        gzip: args.gzip,
        headers: args.headers,
        tls: TlsOptions {
            ca_cert: args.ca_cert,
            server_name: args.server_name,
            client_cert: args.client_cert,
            client_key: args.client_key,
        },
        connect_timeout: Duration::from_secs(args.connect_timeout),
        export_timeout: Duration::from_secs(args.export_timeout),
        idle_timeout: Duration::from_secs(args.idle_timeout),
    };
    let outcome = probe::send_until_interrupted(&options, &export)?;
    // Exit code 2 promises that nothing was sent, so a closed output must not cause it.
    if let Err(error) = writeln!(io::stdout(), "{}", serde_json::to_string(&outcome)?) {
        eprintln!("warning: cannot print the outcome: {error}");
    }
    Ok(if outcome.is_accepted() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn read_export(path: &Path) -> anyhow::Result<Export> {
    if path == Path::new("-") {
        return Export::read(io::stdin().lock()).context("standard input");
    }
    let file = doca_hil_receivers::open_input(path)
        .with_context(|| format!("cannot open {}", path.display()))?;
    Export::read(file).with_context(|| path.display().to_string())
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(['=', ':']).ok_or("write NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
