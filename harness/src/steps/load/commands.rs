//! The command lines that send a port's load, and the rates that they ask for.

use std::num::NonZeroU32;

use crate::Lab;
use crate::lab::outside::{Errand, Place};
use crate::lab::rig::{Generator, Load, PciAddress, Peer, Port};
use crate::lab::via;

/// The line's rate, where the kernel does not give it.
const USUAL_LINE_MBPS: f64 = 40_000.0;
/// Generators end by themselves this long after the longest case, even if the run is killed.
const SPARE_SECONDS: u64 = 120;
/// The presets count payload, and the cap is on the wire.
const PAYLOAD_SHARE: f64 = 0.9;
/// Above this rate one stream may not be enough, and there are so many.
const FASTEST_STREAM_MBPS: f64 = 20_000.0;
const STREAMS: u32 = 4;
const SLOWEST_HOST_MBPS: f64 = 400.0;
const LONGEST_IPERF3_TEST: u64 = 86_400;
/// Two for each of a card's eight functions.
const SERVER_PORTS_OF_A_CARD: u16 = 16;
/// Retransmissions need little traffic, and the port's load may be flowing too.
const TRICKLE_MBPS: u32 = 100;

#[derive(Debug, Default, PartialEq)]
pub struct Commands {
    /// Started first. Each goes through the peer's `via`.
    pub servers: Vec<Vec<String>>,
    /// For iperf3, the sender and then the receiver.
    pub clients: Vec<Vec<String>>,
}

/// None if the rig declares no load for the port.
pub fn commands_for(lab: &Lab) -> Option<Commands> {
    lab.rig_port()?.load.as_ref()?;
    let (flow, via) = (Flow::of(lab)?, lab.outside()?.peer.map(|peer| peer.via));
    let limit = ["timeout".into(), flow.seconds.to_string()];
    let on_peer = |it: Errand| via::through(via.as_ref()?, [&limit, &it.words[..]].concat()).into();
    Some(Commands {
        servers: flow.servers.into_iter().filter_map(on_peer).collect(),
        clients: flow.clients.into_iter().map(|it| it.words).collect(),
    })
}

/// What to run, and what the port's witness should then see. Rates are in Mbit/s.
pub(super) struct Flow {
    pub generator: Generator,
    pub servers: Vec<Errand>,
    pub clients: Vec<Errand>,
    pub asked: Asked,
    pub cap: Option<f64>,
    pub seconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Asked {
    Each {
        sent: f64,
        received: f64,
    },
    /// A command of the rig may send either way.
    EitherWay(f64),
    /// It is too slow to be seen beside the port's load, so its clients need only keep running.
    Unseen,
}

impl Flow {
    pub fn of(lab: &Lab) -> Option<Self> {
        let outside = lab.outside()?;
        let end = End::of(lab, outside.load.as_ref()?, outside.peer.as_ref())?;
        Some(end.flow())
    }

    /// Slow RDMA writes, to a server of their own.
    pub fn trickle(lab: &Lab, is_beside_load: bool) -> Option<Self> {
        let outside = lab.outside()?;
        let cap = outside.load.as_ref().and_then(|load| load.max_mbps);
        let share = cap.map_or(TRICKLE_MBPS, |cap| (cap.get() / 20).clamp(1, TRICKLE_MBPS));
        // The load's further arguments may say how to reach the peer.
        let like = outside
            .load
            .filter(|it| it.generator == Generator::IbWriteBw);
        let load = Load {
            generator: Generator::IbWriteBw,
            max_mbps: NonZeroU32::new(share),
            server_port: like.as_ref().and_then(|it| it.server_port),
            command: like.as_ref().map_or(Vec::new(), |it| it.command.clone()),
            peer_command: like.map_or(Vec::new(), |it| it.peer_command),
        };
        let mut end = End::of(lab, &load, outside.peer.as_ref())?;
        end.first_port = end.first_port.saturating_add(1);
        let mut flow = end.flow();
        if is_beside_load {
            (flow.asked, flow.cap) = (Asked::Unseen, None);
        }
        Some(flow)
    }
}

/// Our end of the link.
struct End<'a> {
    load: &'a Load,
    peer: Option<&'a Peer>,
    function: u8,
    first_port: u16,
    line_mbps: f64,
    interface: &'a str,
    rdma_device: Option<&'a str>,
    seconds: u64,
}

/// How many cards before this one in the rig have servers on the same peer.
fn earlier_cards(lab: &Lab, port: PciAddress, peer: &Peer) -> u16 {
    let shares_it = |other: &Port| {
        let is_same =
            |it: &Peer| it.address == peer.address || it.via == peer.via && !it.via.is_empty();
        other.peer.as_ref().is_some_and(is_same)
    };
    let earlier = lab
        .rig()
        .cards
        .iter()
        .take_while(|it| it.pci != port.card());
    let sharing = earlier.filter(|card| card.ports.iter().any(shares_it));
    sharing.count().try_into().unwrap_or(u16::MAX)
}

/// From the kernel's `4: ACTIVE, 200 Gb/sec (4X HDR)`.
fn line_mbps(lab: &Lab, port: PciAddress) -> Option<f64> {
    let mut card = lab.setup.platform.card_facts(port.card())?;
    let link = card.links.remove(&port.to_string())??;
    let gigabits: f64 = link
        .split(" Gb/sec")
        .next()?
        .rsplit(' ')
        .next()?
        .parse()
        .ok()?;
    Some(gigabits * 1000.0).filter(|mbps| mbps.is_normal() && *mbps > 0.0)
}

impl<'a> End<'a> {
    fn of(lab: &'a Lab, load: &'a Load, peer: Option<&'a Peer>) -> Option<Self> {
        let (port, options) = (lab.port?, &lab.setup.options);
        let usual: u16 = match load.generator {
            Generator::IbWriteBw => 18515,
            Generator::Iperf3 | Generator::Command => 5201,
        };
        let earlier = peer.map_or(0, |peer| earlier_cards(lab, port, peer));
        let own = (usual + 2 * u16::from(port.function()))
            .saturating_add(earlier.saturating_mul(SERVER_PORTS_OF_A_CARD));
        Some(Self {
            load,
            peer,
            function: port.function(),
            first_port: load.server_port.unwrap_or(own),
            line_mbps: line_mbps(lab, port).unwrap_or(USUAL_LINE_MBPS),
            interface: lab.interface().unwrap_or_default(),
            rdma_device: lab.rdma_device(),
            seconds: (options.soak() + options.case_timeout()).as_secs() + SPARE_SECONDS,
        })
    }

    fn cap(&self) -> Option<f64> {
        self.load.max_mbps.map(|cap| cap.get().into())
    }

    /// Sent and received. They differ by direction and, under a cap, by port.
    fn rates(&self) -> (f64, f64) {
        let Some(cap) = self.cap() else {
            return (self.line_mbps, self.line_mbps * 0.25);
        };
        let total = cap.min(self.line_mbps) * 0.7_f64.powi(self.function.into());
        (total * 0.7, total * 0.25)
    }

    /// The rig's own choice comes last on the line, and so holds.
    fn streams(&self, mbps: f64, short: &str, long: &str) -> u32 {
        let line = self.load.command.join(" ").replace('=', " ");
        let words = Vec::from_iter(line.split_whitespace());
        let chosen = words.iter().enumerate().rev().find_map(|(index, word)| {
            match word.strip_prefix(long).or(word.strip_prefix(short))? {
                "" => words.get(index + 1)?.parse::<NonZeroU32>().ok(),
                attached => attached.parse().ok(),
            }
        });
        let usual = if mbps > FASTEST_STREAM_MBPS {
            STREAMS
        } else {
            1
        };
        chosen.map_or(usual, NonZeroU32::get)
    }

    fn address(&self) -> &str {
        self.peer.map_or("", |peer| &peer.address)
    }

    fn iperf3(&self) -> [Vec<String>; 2] {
        let ((sent, received), address) = (self.rates(), self.address());
        let ports = [self.first_port, self.first_port.saturating_add(1)];
        // Beyond its limit it runs without end, until its guard stops it.
        let time = Some(self.seconds).filter(|it| *it <= LONGEST_IPERF3_TEST);
        let client = |port, mbps: f64, is_limited: bool, direction| {
            let streams = self.streams(mbps, "-P", "--parallel");
            // The limit is for each stream, and 0 is none.
            let bits = (mbps * 1e6 * PAYLOAD_SHARE / f64::from(streams))
                .round()
                .max(1.0);
            // It sends a block at a time. One for each 4 ms is smooth enough for the shortest phase.
            let length = ((bits / 8.0 / 250.0) as u64).clamp(1448, 128 << 10);
            // With intervals, its report would grow by the second.
            format!(
                "iperf3 --client {address} --port {port} --json --interval 0 --connect-timeout 2000 \
                 --time {} --parallel {streams} --length {length} --bitrate {} {direction}",
                time.unwrap_or(0),
                if is_limited { bits } else { 0.0 }
            )
        };
        let server = |port| format!("iperf3 --server --one-off --bind {address} --port {port}");
        let clients = vec![
            client(ports[0], sent, self.cap().is_some(), ""),
            client(ports[1], received, true, "--reverse"),
        ];
        [ports.map(server).to_vec(), clients]
    }

    fn ib_write_bw(&self) -> [Vec<String>; 2] {
        let sent = self.rates().0;
        let pairs = self.streams(sent, "-q", "--qp");
        // A message for each millisecond, or more. By default it sends 8 MiB at once, and older
        // releases drop the limit where that makes less than one burst a second.
        let size = 1
            << ((sent * 1e6 / 8.0 / 1000.0) as u64)
                .clamp(1 << 10, 1 << 16)
                .ilog2();
        let limit = self.cap().map(|_| {
            let gigabits = sent * PAYLOAD_SHARE / 1000.0;
            format!("--rate_limit={gigabits:.6} --rate_units=g --rate_limit_type=SW --burst_size=1")
        });
        // Both ends must agree on the size, the queue pairs and the duration.
        let line = |device: Option<&str>| {
            format!(
                "ib_write_bw {} --port={} --duration={} --CPU-freq --size={size} --qp={pairs} {}",
                device.map_or(String::new(), |name| format!("--ib-dev={name}")),
                self.first_port,
                self.seconds,
                limit.as_deref().unwrap_or_default()
            )
        };
        let server = line(self.peer.and_then(|peer| peer.rdma_device.as_deref()));
        let client = format!("{} {}", line(self.rdma_device), self.address());
        [vec![server], vec![client]]
    }

    fn flow(&self) -> Flow {
        let (sent, received) = self.rates();
        // With no cap it goes as fast as the hosts can, which nobody knows.
        let asked = |mbps: f64| self.cap().map_or(mbps.min(SLOWEST_HOST_MBPS), |_| mbps);
        let each = |sent, received| Asked::Each {
            sent: asked(sent),
            received: asked(received),
        };
        let ([servers, clients], asked) = match self.load.generator {
            Generator::Iperf3 => (self.iperf3(), each(sent, received)),
            Generator::IbWriteBw => (self.ib_write_bw(), each(sent, 0.0)),
            Generator::Command => (
                [vec![String::new()], vec![String::new()]],
                Asked::EitherWay(match self.load.peer_command.is_empty() {
                    true => asked(sent),
                    false => asked(received),
                }),
            ),
        };
        let errands = |place: Place, lines: Vec<String>, more: &[String], mbps: f64| {
            let filled = more.iter().map(|word| {
                word.replace("{peer}", self.address())
                    .replace("{interface}", self.interface)
                    // To many tools, 0 means no limit.
                    .replace("{mbps}", &format!("{:.0}", mbps.max(1.0)))
                    .replace("{port}", &self.first_port.to_string())
                    .replace("{seconds}", &self.seconds.to_string())
            });
            // Rig checks keep white space out of the names, so splitting is safe.
            let errand = |line: &String| {
                let words = line.split_whitespace().map(String::from);
                place.runs(words.chain(filled.clone()))
            };
            Vec::from_iter(lines.iter().map(errand).filter(|it| !it.words.is_empty()))
        };
        let can_start_servers = self.peer.is_some_and(|peer| !peer.via.is_empty());
        Flow {
            generator: self.load.generator,
            servers: match can_start_servers {
                true => errands(Place::Peer, servers, &self.load.peer_command, received),
                false => Vec::new(),
            },
            clients: errands(Place::Here, clients, &self.load.command, sent),
            asked,
            cap: self.cap(),
            seconds: self.seconds,
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const PEER: &str = "peer = { address = 'p', via = ['ssh', 'h'], rdma_device = 'mlx5_3' }";

    fn commands(function: u8, seconds: u64, load: &str) -> [Vec<String>; 2] {
        let text = format!("pci = '03:00.0'\n{PEER}\n[load]\n{load}");
        let port: Port = toml::from_str(&text).unwrap();
        let end = End {
            load: port.load.as_ref().unwrap(),
            peer: port.peer.as_ref(),
            function,
            first_port: 5000,
            line_mbps: 100_000.0,
            interface: "eth0",
            rdma_device: Some("mlx5_0"),
            seconds,
        };
        let flow = end.flow();
        [flow.servers, flow.clients].map(|it| it.iter().map(|it| it.words.join("|")).collect())
    }

    #[rstest]
    #[case(0, "max_mbps = 100", ["1|--length|31500|--bitrate|63000000", "--bitrate|22500000|--reverse"])]
    #[case(1, "max_mbps = 100", ["--bitrate|44100000", "--bitrate|15750000"])]
    #[case(0, "max_mbps = 20\ncommand = ['-P', '8']", ["8|--length|1448|--bitrate|1575000|-P|8", "|562500|"])]
    #[case(0, "max_mbps = 20\ncommand = ['-P8']", ["|1575000|", "|562500|"])]
    #[case(0, "max_mbps = 20\ncommand = ['--parallel=8']", ["|1575000|", "|562500|"])]
    #[case(0, "max_mbps = 999000", ["4|--length|131072|--bitrate|15750000000", "|5625000000|"])]
    #[case(1, "", ["4|--length|131072|--bitrate|0", "|5625000000|"])]
    fn iperf3_stays_under_the_cap_and_differs_by_direction_and_port(
        #[case] function: u8,
        #[case] keys: &str,
        #[case] expected: [&str; 2],
    ) {
        let [_, clients] = commands(function, 9, &format!("generator = 'iperf3'\n{keys}"));
        for (client, part) in clients.iter().zip(expected) {
            assert!(client.contains(part), "{client}");
        }
    }

    #[rstest]
    #[case(86_400, "|--time|86400|")]
    #[case(86_401, "|--time|0|")]
    fn iperf3_is_never_asked_for_more_than_a_day(#[case] seconds: u64, #[case] part: &str) {
        assert!(commands(0, seconds, "generator = 'iperf3'")[1][0].contains(part));
    }

    #[rstest]
    #[case("max_mbps = 1", "--size=1024|--qp=1|--rate_limit=0.000630|")]
    #[case("max_mbps = 50", "--size=4096|--qp=1|--rate_limit=0.031500|")]
    #[case("max_mbps = 100000", "--size=65536|--qp=4|--rate_limit=63.000000|")]
    #[case("command = ['-q', '16']", "--size=65536|--qp=16")]
    fn perftest_gets_small_bursts_and_the_same_settings_at_both_ends(
        #[case] keys: &str,
        #[case] part: &str,
    ) {
        let [servers, clients] = commands(0, 9, &format!("generator = 'ib_write_bw'\n{keys}"));
        for (line, device) in [(&servers[0], "mlx5_3"), (&clients[0], "mlx5_0")] {
            assert!(line.starts_with(&format!("ib_write_bw|--ib-dev={device}|")));
            assert!(line.contains(part), "{line}");
            assert_eq!(line.contains("--burst_size=1"), keys.contains("max_mbps"));
        }
    }

    #[rstest]
    #[case(0, 10, ["sink|a; $(b)|2", "gen|a; $(b)|eth0@7"])]
    #[case(7, 1, ["sink|a; $(b)|1", "gen|a; $(b)|eth0@1"])]
    fn an_argument_stays_one_argument_and_no_rate_is_0(
        #[case] function: u8,
        #[case] cap: u32,
        #[case] expected: [&str; 2],
    ) {
        let load = format!(
            "generator = 'command'\nmax_mbps = {cap}\n\
             command = ['gen', 'a; $(b)', '{{interface}}@{{mbps}}']\n\
             peer_command = ['sink', 'a; $(b)', '{{mbps}}']"
        );
        assert_eq!(commands(function, 9, &load), expected.map(|it| vec![it]));
    }
}
