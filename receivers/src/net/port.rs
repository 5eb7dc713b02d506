use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::ops::Range;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{self as unix, UnixDatagram};
use std::time::Duration;
use std::{fs, io};

use socket2::{Domain, Socket, Type};
use url::Url;

use crate::receiver::nonce;
use crate::runtime::poll;
use crate::{Error, ErrorKind, Result};

/// Below the kernel's usual ephemeral ports and Kubernetes' node ports, so nothing takes one by chance.
const PORTS: Range<u16> = 20_000..30_000;
const CLAIM_DEADLINE: Duration = Duration::from_secs(120);
const REBIND_DEADLINE: Duration = Duration::from_secs(2);
/// The receive buffer that a UDP listener asks for. The kernel lowers it to `net.core.rmem_max`.
pub const UDP_BUFFER: usize = 16 << 20;

/// A name that one process of this network namespace holds at a time. It dies with its holder.
pub(crate) struct Claim {
    _socket: UnixDatagram,
}

impl Claim {
    fn try_take(name: &str) -> Result<Option<Self>> {
        let address = unix::SocketAddr::from_abstract_name(format!("doca-hil/{name}"));
        match address.and_then(|address| UnixDatagram::bind_addr(&address)) {
            Ok(socket) => Ok(Some(Self { _socket: socket })),
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => Ok(None),
            Err(error) => Err(no_socket(name, &error)),
        }
    }

    pub(crate) fn wait_for(name: &str) -> Result<Self> {
        poll(CLAIM_DEADLINE, || Self::try_take(name))?.ok_or_else(|| {
            let cause = format!("another case has held {name} for {CLAIM_DEADLINE:?}");
            Error::new(
                ErrorKind::InUse,
                cause,
                "run with --jobs 1, and one run at a time",
            )
        })
    }
}

/// A port that stays ours while it is closed: a stopped receiver really refuses its senders,
/// and a container or the library under test can open the port itself.
pub(crate) struct Port {
    pub address: SocketAddr,
    _claim: Claim,
}

impl Port {
    pub(crate) fn reserve() -> Result<Self> {
        let first = nonce() as usize % PORTS.len();
        let mut refusal = io::Error::from(io::ErrorKind::AddrInUse);
        for number in PORTS.cycle().skip(first).take(PORTS.len()) {
            let Some(claim) = Claim::try_take(&format!("port {number}"))? else {
                continue;
            };
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, number));
            let try_bind = |kind| Socket::new(Domain::IPV4, kind, None)?.bind(&address.into());
            match try_bind(Type::STREAM).and_then(|()| try_bind(Type::DGRAM)) {
                Ok(()) => {
                    return Ok(Self {
                        address,
                        _claim: claim,
                    });
                }
                Err(error) => refusal = error,
            }
        }
        Err(no_socket("a loopback port", &refusal))
    }

    /// An address that the rig or a program names. Cases take turns with it.
    pub(crate) fn fixed(address: SocketAddr) -> Result<Self> {
        Ok(Self {
            address,
            _claim: Claim::wait_for(&format!("port {}", address.port()))?,
        })
    }

    pub(crate) fn url(&self, path: &str) -> Url {
        // An IPv6 zone has no place in a URL.
        let address = SocketAddr::new(self.address.ip(), self.address.port());
        Url::parse(&format!("http://{address}{path}")).expect("an address and a path make a URL")
    }

    pub(crate) fn listen(&self) -> Result<TcpListener> {
        self.open(|| {
            let listener = TcpListener::bind(self.address)?;
            listener.set_nonblocking(true)?;
            Ok(listener)
        })
    }

    pub(crate) fn udp(&self) -> Result<UdpSocket> {
        self.open(|| {
            let socket = Socket::from(UdpSocket::bind(self.address)?);
            socket.set_recv_buffer_size(UDP_BUFFER)?;
            socket.set_nonblocking(true)?;
            Ok(socket.into())
        })
    }

    /// A child that is between fork and exec still holds our previous socket, for a moment.
    fn open<T>(&self, open: impl Fn() -> io::Result<T>) -> Result<T> {
        let opened = poll(REBIND_DEADLINE, || Ok(open().ok()))?;
        opened
            .map_or_else(open, Ok)
            .map_err(|error| no_socket(&self.address.to_string(), &error))
    }

    pub(crate) fn accepts(&self) -> bool {
        TcpStream::connect_timeout(&self.address, Duration::from_secs(1)).is_ok()
    }

    /// What the kernel dropped at the UDP socket on this port, if one is open.
    pub(crate) fn udp_drops(&self) -> Result<Option<u64>> {
        let (file, octets) = match self.address.ip() {
            IpAddr::V4(ip) => ("/proc/net/udp", ip.octets().to_vec()),
            IpAddr::V6(ip) => ("/proc/net/udp6", ip.octets().to_vec()),
        };
        let words = octets
            .as_chunks()
            .0
            .iter()
            .map(|word| format!("{:08X}", u32::from_ne_bytes(*word)));
        let local = format!("{}:{:04X}", String::from_iter(words), self.address.port());
        let table = fs::read_to_string(file).map_err(|error| {
            Error::new(
                ErrorKind::Broken,
                format!("cannot read {file}: {error}"),
                "mount /proc",
            )
        })?;
        let row = table
            .lines()
            .find(|row| row.split_whitespace().nth(1) == Some(&local));
        Ok(row.and_then(|row| row.split_whitespace().last()?.parse().ok()))
    }

    /// The same for a socket that must be open. A read of the table can miss a row while others change.
    pub(crate) fn open_udp_drops(&self) -> Result<u64> {
        poll(REBIND_DEADLINE, || self.udp_drops())?.ok_or_else(|| {
            let cause = format!("nothing listens on UDP {} any more", self.address);
            Error::new(ErrorKind::Broken, cause, "run the case again")
        })
    }
}

fn no_socket(what: &str, error: &io::Error) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("cannot open {what}: {error}"),
        "check that the loopback interface is up and that no other program has the port",
    )
}
