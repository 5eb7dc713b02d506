//! `doca-hil otlp`: the OTLP probe.

mod variables;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use doca_hil_receivers::probe::{Client, Export, Options, TlsOptions, Transport};

use variables::{Endpoint, Variables};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send one export, once, and print the receiver's answer as JSON
    #[command(
        after_help = "The OTEL_EXPORTER_OTLP_* variables stand in for flags that are not given.\n\n\
                            Exit codes: 0 accepted; 1 partly accepted, rejected or not delivered; \
                            2 wrong input, and nothing was sent."
    )]
    Send(SendArgs),
}

#[derive(clap::Args)]
struct SendArgs {
    /// The receiver: https://HOST:PORT, or http://HOST:PORT for cleartext
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The signal's own URL, to which no /v1/… is added
    #[arg(long, value_name = "URL", conflicts_with = "endpoint")]
    signal_endpoint: Option<String>,
    /// gRPC, or protobuf over HTTP/1.1 [default: grpc]
    #[arg(long, value_name = "grpc|http")]
    transport: Option<Transport>,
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
    /// Deadline for the whole export (1 to 300) [default: 30]
    #[arg(long, value_name = "SECONDS")]
    export_timeout: Option<u64>,
    /// Give up when the receiver is silent for this long (1 to 3600)
    #[arg(long, value_name = "SECONDS", default_value_t = Options::DEFAULT_IDLE_TIMEOUT.as_secs())]
    idle_timeout: u64,
    /// The export, as JSON; - reads standard input
    file: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Action::Send(args) = args.action;
    let export = read_export(&args.file)?;
    let outcome = args
        .client(Variables::of(export.signal()))?
        .send_until_interrupted(&export);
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

impl SendArgs {
    /// A variable is read only where no flag says the same.
    fn client(self, variables: Variables) -> anyhow::Result<Client> {
        let transport = match self.transport {
            Some(transport) => transport,
            None => variables.transport()?.unwrap_or(Transport::Grpc),
        };
        let endpoint = match (self.endpoint, self.signal_endpoint) {
            (Some(url), _) => Endpoint {
                url,
                is_exact: false,
            },
            (_, Some(url)) => Endpoint {
                url,
                is_exact: true,
            },
            (None, None) => variables.endpoint(transport)?.context(
                "no receiver is named; give --endpoint, or set OTEL_EXPORTER_OTLP_ENDPOINT",
            )?,
        };
        let mut headers = variables.headers()?;
        headers.retain(|(name, _)| {
            let mut given = self.headers.iter();
            !given.any(|(other, _)| other.eq_ignore_ascii_case(name))
        });
        headers.extend(self.headers);
        // Variables serve many programs, so certificates in them are no mistake beside a cleartext URL.
        let is_secure = endpoint.url.to_ascii_lowercase().starts_with("https:");
        let file = |setting| variables.file(setting).filter(|_| is_secure);
        let export_timeout = match self.export_timeout {
            Some(seconds) => Duration::from_secs(seconds),
            None => variables
                .timeout()?
                .unwrap_or(Options::DEFAULT_EXPORT_TIMEOUT),
        };
        let client = Client::new(&Options {
            endpoint: endpoint.url,
            transport,
            gzip: self.gzip || variables.gzip()?,
            headers,
            tls: TlsOptions {
                ca_cert: self.ca_cert.or_else(|| file("CERTIFICATE")),
                server_name: self.server_name,
                client_cert: self.client_cert.or_else(|| file("CLIENT_CERTIFICATE")),
                client_key: self.client_key.or_else(|| file("CLIENT_KEY")),
            },
            connect_timeout: Duration::from_secs(self.connect_timeout),
            export_timeout,
            idle_timeout: Duration::from_secs(self.idle_timeout),
        })?;
        Ok(match endpoint.is_exact {
            true => client.with_exact_url(),
            false => client,
        })
    }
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
