//! Verified TLS, with an optional client certificate.

use std::io;
use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{AlertDescription, CertificateError, ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::endpoint::Endpoint;
use super::outcome::Fault;
use super::{Failure, InputError, MIB, TlsOptions, Transport, read_at_most};

const MAX_PEM_BYTES: usize = MIB;

/// The TLS error that ended a connection after its handshake, if one did.
pub type LateError = Arc<OnceLock<rustls::Error>>;

pub struct Tls {
    connector: TlsConnector,
    name: ServerName<'static>,
}

impl Tls {
    /// Nothing for an `http://` endpoint, which is the only way to ask for cleartext.
    pub fn new(
        endpoint: &Endpoint,
        transport: Transport,
        options: &TlsOptions,
    ) -> Result<Option<Self>, InputError> {
        if !endpoint.secure {
            if *options != TlsOptions::default() {
                let problem =
                    "is http://, which is cleartext; use https:// or drop the TLS options";
                return Err(InputError::new("endpoint", problem));
            }
            return Ok(None);
        }
        let name = options.server_name.as_ref().unwrap_or(&endpoint.host);
        let name = ServerName::try_from(name.clone()).map_err(|_| {
            let problem = format!("{name:?} is neither a DNS name nor an IP address");
            InputError::new("server name", problem)
        })?;
        let mut config = client_config(options)?;
        config.alpn_protocols = vec![match transport {
            Transport::Grpc => b"h2".to_vec(),
            Transport::Http => b"http/1.1".to_vec(),
        }];
        let connector = Arc::new(config).into();
        Ok(Some(Self { connector, name }))
    }

    pub fn server_name(&self) -> String {
        self.name.to_str().into_owned()
    }

    pub async fn handshake(&self, tcp: TcpStream, late_error: LateError) -> Result<Secured, Fault> {
        match self.connector.connect(self.name.clone(), tcp).await {
            Ok(stream) => Ok(Secured { stream, late_error }),
            Err(error) => Err(match error.downcast::<rustls::Error>() {
                Ok(error) => explain(&error),
                Err(error) => Failure::Connect.because(format!(
                    "the connection ended during the TLS handshake: {error}; \
                     a cleartext receiver needs an http:// endpoint"
                )),
            }),
        }
    }
}

pub fn explain(error: &rustls::Error) -> Fault {
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage};
    let remedy = match error {
        InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
            "; pass the CA certificate that signed the receiver's"
        }
        InvalidCertificate(CertificateError::NotValidForNameContext { .. }) => {
            "; set the server name to one that the certificate bears"
        }
        // `openssl req -x509` makes such a certificate unless told otherwise.
        InvalidCertificate(CertificateError::Other(cause))
            if format!("{cause:?}").contains("CaUsedAsEndEntity") =>
        {
            "; the receiver presents a CA certificate, so give it one with basicConstraints=CA:FALSE"
        }
        AlertReceived(
            AlertDescription::CertificateRequired
            | AlertDescription::BadCertificate
            | AlertDescription::UnknownCA,
        ) => "; pass a client certificate that the receiver trusts",
        InvalidMessage(_) => "; a cleartext receiver needs an http:// endpoint",
        _ => "",
    };
    Failure::Tls.because(format!("TLS failed: {error}{remedy}"))
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is the one provider that we build"
)]
pub fn crypto() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn client_config(options: &TlsOptions) -> Result<ClientConfig, InputError> {
    let builder = ClientConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()
        .map_err(|error| InputError::new("TLS", error.to_string()))?
        .with_root_certificates(roots(options.ca_cert.as_deref())?);
    match (&options.client_cert, &options.client_key) {
        (None, None) => Ok(builder.with_no_client_auth()),
        (Some(cert), Some(key)) => {
            let chain = PemFile::new("client certificate", cert).certificates()?;
            let key = PemFile::new("client key", key);
            builder
                .with_client_auth_cert(chain, key.private_key()?)
                .map_err(|error| key.wrong(format!("does not fit the client certificate: {error}")))
        }
        (Some(_), None) => Err(InputError::new("client certificate", "needs its key too")),
        (None, Some(_)) => Err(InputError::new("client key", "needs its certificate too")),
    }
}

fn roots(ca_cert: Option<&Path>) -> Result<RootCertStore, InputError> {
    let mut roots = RootCertStore::empty();
    // A system without roots is fine when the lab has its own CA; otherwise verification says so.
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(path) = ca_cert {
        let file = PemFile::new("CA certificate", path);
        for certificate in file.certificates()? {
            roots
                .add(certificate)
                .map_err(|error| file.wrong(format!("holds a broken certificate: {error}")))?;
        }
    }
    Ok(roots)
}

struct PemFile<'a> {
    role: &'static str,
    path: &'a Path,
}

impl<'a> PemFile<'a> {
    fn new(role: &'static str, path: &'a Path) -> Self {
        Self { role, path }
    }

    fn wrong(&self, problem: impl Into<String>) -> InputError {
        InputError::new(format!("{} {}", self.role, self.path.display()), problem)
    }

    fn read(&self) -> Result<Vec<u8>, InputError> {
        let bytes = crate::open_input(self.path)
            .and_then(|file| read_at_most(file, MAX_PEM_BYTES))
            .map_err(|error| self.wrong(format!("cannot be read: {error}")))?
            .ok_or_else(|| {
                self.wrong(format!("is over the limit of {} MiB", MAX_PEM_BYTES / MIB))
            })?;
        let text = doca_hil_base::text_of(&bytes);
        let text = text.ok_or_else(|| self.wrong("is not text; convert it to PEM"))?;
        Ok(text.into_owned().into_bytes())
    }

    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, InputError> {
        match CertificateDer::pem_slice_iter(&self.read()?).collect::<Result<Vec<_>, _>>() {
            Ok(found) if found.is_empty() => Err(self.wrong("holds no PEM certificate")),
            Ok(found) => Ok(found),
            Err(error) => Err(self.wrong(format!("is not valid PEM: {error}"))),
        }
    }

    fn private_key(&self) -> Result<PrivateKeyDer<'static>, InputError> {
        PrivateKeyDer::from_pem_slice(&self.read()?)
            .map_err(|_| self.wrong("holds no unencrypted PEM private key"))
    }
}

/// A TLS stream that keeps the error which ended it.
///
/// In TLS 1.3 a receiver refuses a client certificate after our side of the handshake is over. The
/// HTTP layer then sees little more than a broken pipe, which would pass for a transient fault.
pub struct Secured {
    stream: TlsStream<TcpStream>,
    late_error: LateError,
}

impl Secured {
    fn watch<T>(
        &mut self,
        poll: impl FnOnce(Pin<&mut TlsStream<TcpStream>>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let polled = poll(Pin::new(&mut self.stream));
        if let Poll::Ready(Err(_)) = polled {
            let (tcp, session) = self.stream.get_mut();
            // After a failed write the alert may still be unread. The socket does not block.
            let _ = session.read_tls(&mut &*socket2::SockRef::from(&*tcp));
            if let Err(error) = session.process_new_packets() {
                self.late_error.get_or_init(|| error);
            }
        }
        polled
    }
}

impl AsyncRead for Secured {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.watch(|stream| stream.poll_read(cx, buf))
    }
}

impl AsyncWrite for Secured {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.watch(|stream| stream.poll_write(cx, buf))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.watch(|stream| stream.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.watch(|stream| stream.poll_shutdown(cx))
    }
}
