//! The names of the other machines that a rig mentions, which a bundle must not give away.

use std::net::IpAddr;

use doca_hil_receivers::Url;

use super::Setup;
use super::rig::stimulus::Stimuli;
use super::via::position_of_ssh;

/// The options of ssh that take a value.
const WITH_A_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";

impl Setup {
    /// Each with and without its domain. Addresses are left out, since a bundle finds those by their form.
    pub fn other_machines(&self) -> Vec<String> {
        let rig = &self.options.rig;
        let mut names = Vec::new();
        for port in rig.cards.iter().flat_map(|card| &card.ports) {
            if let Some(peer) = &port.peer {
                names.push(peer.address.clone());
                match position_of_ssh(&peer.via) {
                    Some(_) => names.extend(reached_by_ssh(&peer.via)),
                    // As in `ip netns exec NAME`.
                    None => names.extend(peer.via.iter().skip(1).next_back().cloned()),
                }
            }
            names.extend(
                port.load
                    .iter()
                    .flat_map(|load| reached_by_ssh(&load.command)),
            );
        }
        let stimuli = Stimuli::of(&self.options.target).ports;
        names.extend(
            stimuli
                .values()
                .flat_map(|it| it.values())
                .flat_map(|it| reached_by_ssh(&it.command)),
        );
        let (prometheus, dts) = (&rig.receivers.prometheus, &rig.receivers.dts);
        let urls = [&prometheus.url, &prometheus.write_url, &dts.url]
            .into_iter()
            .flatten();
        names.extend(urls.filter_map(|url| Some(Url::parse(url).ok()?.domain()?.to_owned())));
        names.retain(|name| {
            name.parse::<IpAddr>().is_err()
                && name != "localhost"
                && name.starts_with(char::is_alphanumeric)
        });
        let short = Vec::from_iter(
            names
                .iter()
                .filter_map(|name| Some(name.split_once('.')?.0.to_owned())),
        );
        [names, short].concat()
    }
}

/// The destination and the jump hosts of each ssh in a command.
fn reached_by_ssh(command: &[String]) -> Vec<String> {
    let Some(ssh) = position_of_ssh(command) else {
        return Vec::new();
    };
    let host = |word: &str| {
        word.rsplit('@')
            .next()
            .and_then(|it| it.split(':').next())
            .map(String::from)
    };
    let (mut hosts, mut words) = (Vec::new(), command[ssh + 1..].iter());
    while let Some(word) = words.next() {
        let Some(letters) = word.strip_prefix('-') else {
            hosts.extend(host(word));
            break;
        };
        if let Some(at) = letters.find(|letter| WITH_A_VALUE.contains(letter)) {
            let value = Some(&letters[at + 1..]).filter(|it| !it.is_empty());
            let value = value
                .or_else(|| words.next().map(String::as_str))
                .unwrap_or_default();
            let jumps = if letters[at..].starts_with('J') {
                Some(value)
            } else {
                value.strip_prefix("ProxyJump=")
            };
            hosts.extend(
                jumps
                    .into_iter()
                    .flat_map(|it| it.split(','))
                    .filter_map(host),
            );
        }
    }
    [hosts, reached_by_ssh(words.as_slice())].concat()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("ssh root@peer7 sudo", &["peer7"])]
    #[case("/usr/bin/ssh -4 -p 22 -oBatchMode=yes -i key peer7", &["peer7"])]
    #[case("ssh -J me@gate:22,inner peer7", &["gate", "inner", "peer7"])]
    #[case("ssh gate ssh -o ProxyJump=inner peer7", &["gate", "inner", "peer7"])]
    #[case("iperf3 -c", &[])]
    fn the_machines_of_a_command_are_found(#[case] command: &str, #[case] expected: &[&str]) {
        assert_eq!(
            reached_by_ssh(&Vec::from_iter(command.split(' ').map(String::from))),
            expected
        );
    }
}
