//! Two network namespaces, the cable between them, and Debian's sshd at the far end.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{BINARY, Bench, Ran};

pub const PEER: &str = "192.0.2.2";

pub struct Link {
    pub bench: Bench,
    pub here: String,
    pub peer: String,
    children: Vec<Child>,
}

pub fn ip(arguments: &str) -> String {
    let output = Command::new("ip").args(arguments.split(' ')).output();
    let output = output.unwrap();
    assert!(output.status.success(), "ip {arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let mut tries = (0..600).inspect(|_| std::thread::sleep(Duration::from_millis(50)));
    assert!(tries.any(|_| holds()), "it never came that {what}");
}

impl Link {
    pub fn new() -> Self {
        let name = |end| format!("doca-hil-{}-{end}", std::process::id());
        let (here, peer) = (name("here"), name("peer"));
        ip(&format!("netns add {here}"));
        ip(&format!("netns add {peer}"));
        let mut link = Self {
            bench: Bench::new(),
            here: here.clone(),
            peer: peer.clone(),
            children: Vec::new(),
        };
        ip(&format!(
            "-n {here} link add cable type veth peer name cable netns {peer}"
        ));
        for (end, host) in [(&here, 1), (&peer, 2)] {
            ip(&format!("-n {end} address add 192.0.2.{host}/30 dev cable"));
            // One frame for each packet, as on a wire.
            ip(&format!("-n {end} link set cable gso_max_segs 1 up"));
        }
        link.serve_ssh();
        link
    }

    fn serve_ssh(&mut self) {
        let bench = &self.bench;
        for key in ["host", "user"] {
            let mut keygen = bench.program("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", key]);
            assert!(keygen.status().unwrap().success());
        }
        let dir = bench.path("").display().to_string();
        bench.write("banner", "Authorised use only.\n".repeat(8));
        let host_key = fs::read_to_string(bench.path("host.pub")).unwrap();
        bench.write("known", format!("{PEER} {host_key}"));
        bench.write(
            "ssh_config",
            format!("IdentityFile {dir}user\nUserKnownHostsFile {dir}known\nBatchMode yes\n"),
        );
        bench.write(
            "sshd_config",
            format!(
                "ListenAddress {PEER}\nHostKey {dir}host\nAuthorizedKeysFile {dir}user.pub\n\
                 Banner {dir}banner\nStrictModes no\nPidFile none\nPasswordAuthentication no\n"
            ),
        );
        fs::create_dir_all("/run/sshd").unwrap();
        let peer = self.peer.clone();
        self.start(
            &peer,
            &format!("/usr/sbin/sshd -D -f {dir}sshd_config -E {dir}sshd.log"),
        );
        eventually("sshd listened", || self.sshd_log().contains("listening"));
    }

    pub fn sshd_log(&self) -> String {
        fs::read_to_string(self.bench.path("sshd.log")).unwrap_or_default()
    }

    /// It ends with the link.
    pub fn start(&mut self, end: &str, command: &str) {
        let mut ip = self.bench.program("ip");
        ip.args(["netns", "exec", end]).args(command.split(' '));
        self.children
            .push(ip.stdout(Stdio::null()).spawn().unwrap());
    }

    /// The names of the processes at one end, but for sshd's.
    pub fn programs_in(&self, end: &str) -> Vec<String> {
        let ids = ip(&format!("netns pids {end}"));
        let names = ids
            .lines()
            .filter_map(|id| fs::read_to_string(format!("/proc/{id}/comm")).ok());
        let others = names.filter(|name| !name.starts_with("sshd"));
        others.map(|name| name.trim().to_owned()).collect()
    }

    /// `doca-hil run`, with a simulated port that counts the cable, and `load` as its load.
    pub fn command(&self, load: &str, arguments: &str) -> Command {
        let rig = format!(
            "[[card]]\npci = '03:00'\nreserved = true\n[[card.port]]\npci = '03:00.0'\n\
             peer = {{ address = '{PEER}', via = ['ssh', '-F', {:?}, '{PEER}'] }}\n\
             [card.port.load]\n{load}",
            self.bench.path("ssh_config")
        );
        self.bench.write("rig.toml", rig);
        let mut command = self.bench.program("ip");
        command.args(["netns", "exec", &self.here, BINARY, "run", "--sim"]);
        command.args(["--rig", "rig.toml", "--sim-interface", "03:00.0=cable"]);
        command.args(["--out", "out"]).args(arguments.split(' '));
        command
    }

    pub fn run(&self, load: &str, arguments: &str) -> Ran {
        let output = self.command(load, arguments).output().unwrap();
        self.bench.finished(output, "out")
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        for child in &mut self.children {
            let _ = child.kill();
            let _ = child.wait();
        }
        for end in [&self.here, &self.peer] {
            // An sshd session that lost its cable would wait for hours.
            let ids = Command::new("ip").args(["netns", "pids", end]).output();
            let ids = String::from_utf8(ids.map(|it| it.stdout).unwrap_or_default());
            for id in ids.unwrap_or_default().lines() {
                let _ = Command::new("sh").args(["-c", "kill -9 $0", id]).status();
            }
            let _ = Command::new("ip").args(["netns", "delete", end]).status();
        }
    }
}
