//! The command lines that send a port's load. No shell sees them on this machine.

use std::num::NonZeroU32;
use std::path::Path;

use crate::Lab;
use crate::lab::rig::{Generator, Load, Peer};

/// The cap on a reserved card whose rig sets none. It takes a byte counter past 2^32 in seconds.
const RESERVED_MBPS: u32 = 40_000;
/// Generators end by themselves this long after the longest case, even if the run is killed.
const SPARE_SECONDS: u64 = 120;

#[derive(Debug, Default, PartialEq)]
pub struct Commands {
    /// Started first. Each goes through the peer's `via`.
    pub servers: Vec<Vec<String>>,
    /// For iperf3, the sender and then the receiver.
    pub clients: Vec<Vec<String>>,
}

/// The rates in Mbit/s, sent and received. They differ by direction and by port.
pub(super) fn rates(cap_mbps: f64, function: u8) -> (f64, f64) {
    let total = cap_mbps * 0.7_f64.powi(function.into());
    (total * 0.7, total * 0.25)
}

/// None if the rig declares no load for the port.
pub fn commands_for(lab: &Lab) -> Option<Commands> {
    let port = lab.rig_port()?;
    let load = port.load.as_ref()?;
    let found = lab.setup.platform.ports.get(&port.pci);
    let options = &lab.setup.options;
    let end = End {
        load,
        peer: port.peer.as_ref(),
        function: port.pci.function(),
        interface: lab.interface().unwrap_or_default(),
        rdma_device: found.and_then(|found| found.rdma_device.as_deref()),
        seconds: (options.soak() + options.case_timeout()).as_secs() + SPARE_SECONDS,
    };
    Some(end.commands())
}

/// Our end of the link.
struct End<'a> {
    load: &'a Load,
    peer: Option<&'a Peer>,
    function: u8,
    interface: &'a str,
    rdma_device: Option<&'a str>,
    seconds: u64,
}

impl End<'_> {
    fn commands(&self) -> Commands {
        let cap = self.load.max_mbps.map_or(RESERVED_MBPS, NonZeroU32::get);
        let (sent, received) = rates(cap.into(), self.function);
        let address = self.peer.map_or("", |peer| &peer.address);
        let seconds = self.seconds;
        // Each port has its own servers, so that ports of several cards can share a peer.
        let port = |default: u16, step: u16| {
            let first = self
                .load
                .server_port
                .unwrap_or(default + 2 * u16::from(self.function));
            first.saturating_add(step)
        };
        // Rig checks keep white space out of the names, so splitting is safe.
        let words = |line: String| {
            line.split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let (servers, clients) = match self.load.generator {
            Generator::Iperf3 => {
                let server = |step| {
                    format!(
                        "iperf3 --server --one-off --bind {address} --port {}",
                        port(5201, step)
                    )
                };
                // With intervals, its report would grow by the second.
                let client = |step, mbps: f64, direction| {
                    let (port, bits) = (port(5201, step), (mbps * 1e6).round());
                    format!(
                        "iperf3 --client {address} --port {port} --json --interval 0 --time {seconds} --bitrate {bits} {direction}"
                    )
                };
                (
                    vec![server(0), server(1)],
                    vec![client(0, sent, ""), client(1, received, "--reverse")],
                )
            }
            Generator::IbWriteBw => {
                let both = |device: Option<&str>| {
                    let device = device
                        .map(|name| format!("--ib-dev={name}"))
                        .unwrap_or_default();
                    format!(
                        "ib_write_bw {device} --port={} --duration={seconds} --CPU-freq",
                        port(18515, 0)
                    )
                };
                let limit = format!(
                    "--rate_limit={:.6} --rate_units=g --rate_limit_type=SW",
                    sent / 1000.0
                );
                let server = both(self.peer.and_then(|peer| peer.rdma_device.as_deref()));
                (
                    vec![server],
                    vec![format!("{} {limit} {address}", both(self.rdma_device))],
                )
            }
            Generator::Command => (vec![String::new()], vec![String::new()]),
        };
        let complete = |start: String, more: &[String]| {
            let filled = more.iter().map(|word| {
                word.replace("{peer}", address)
                    .replace("{interface}", self.interface)
                    .replace("{mbps}", &format!("{sent:.0}"))
                    .replace("{seconds}", &seconds.to_string())
            });
            words(start).into_iter().chain(filled).collect::<Vec<_>>()
        };
        let peer = self.peer.filter(|peer| !peer.via.is_empty());
        let servers = servers.into_iter().filter_map(|start| {
            let command = complete(start, &self.load.peer_command);
            let bounded = [words(format!("timeout {seconds}")), command.clone()].concat();
            peer.filter(|_| !command.is_empty())
                .map(|peer| on_peer(peer, bounded))
        });
        Commands {
            servers: servers.collect(),
            clients: clients
                .into_iter()
                .map(|start| complete(start, &self.load.command))
                .collect(),
        }
    }
}

/// ssh hands its arguments to a shell on the peer, so for it they are quoted.
pub(super) fn on_peer(peer: &Peer, command: Vec<String>) -> Vec<String> {
    let through_ssh = peer.via.iter().any(|word| Path::new(word).ends_with("ssh"));
    let quote = |word: String| match shlex::try_quote(&word) {
        Ok(quoted) if through_ssh => quoted.into_owned(),
        _ => word,
    };
    peer.via
        .iter()
        .cloned()
        .chain(command.into_iter().map(quote))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lab::rig::Port;

    fn commands(function: u8, settings: &str) -> [Vec<String>; 2] {
        let port: Port = toml::from_str(&format!("pci = \"03:00.0\"\n{settings}")).unwrap();
        let end = End {
            load: port.load.as_ref().unwrap(),
            peer: port.peer.as_ref(),
            function,
            interface: "eth0",
            rdma_device: Some("mlx5_0"),
            seconds: 9,
        };
        let Commands { servers, clients } = end.commands();
        [servers, clients].map(|commands| commands.iter().map(|words| words.join("|")).collect())
    }

    #[test]
    fn iperf3_stays_under_the_cap_and_differs_by_direction_and_port() {
        let rig = "peer = { address = \"p\" }\nload = { generator = \"iperf3\", max_mbps = 100 }";
        let [servers, first] = commands(0, rig);
        assert!(
            servers.is_empty(),
            "without `via` the peer's servers already run"
        );
        assert!(first[0].ends_with("--port|5201|--json|--interval|0|--time|9|--bitrate|70000000"));
        assert!(
            first[1]
                .ends_with("--port|5202|--json|--interval|0|--time|9|--bitrate|25000000|--reverse")
        );
        assert!(
            commands(1, rig)[1][0]
                .ends_with("--port|5203|--json|--interval|0|--time|9|--bitrate|49000000")
        );
    }

    #[test]
    fn perftest_gets_each_end_its_own_device() {
        let [servers, clients] = commands(
            0,
            "peer = { address = \"p\", via = [\"ssh\", \"h\"], rdma_device = \"mlx5_3\" }\n\
             load = { generator = \"ib_write_bw\", max_mbps = 1000 }",
        );
        assert!(servers[0].starts_with("ssh|h|timeout|9|ib_write_bw|'--ib-dev=mlx5_3'|"));
        assert!(clients[0].starts_with("ib_write_bw|--ib-dev=mlx5_0|"));
        assert!(
            clients[0].ends_with("--rate_limit=0.700000|--rate_units=g|--rate_limit_type=SW|p")
        );
    }

    #[test]
    fn an_argument_stays_one_argument_here_and_behind_ssh() {
        let [servers, clients] = commands(
            0,
            "peer = { address = \"p\", via = [\"/usr/bin/ssh\", \"h\"] }\n\
             [load]\ngenerator = \"command\"\nmax_mbps = 10\n\
             command = [\"gen\", \"a; $(b)\", \"{interface}@{mbps}\"]\n\
             peer_command = [\"sink\", \"a; $(b)\"]",
        );
        assert_eq!(clients, ["gen|a; $(b)|eth0@7"]);
        assert_eq!(servers, ["/usr/bin/ssh|h|timeout|9|sink|'a; $(b)'"]);
    }
}
