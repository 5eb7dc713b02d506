//! A peer's `via`: the shells that it puts in the way, and one ssh login for all commands.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{interrupt, os, tool};

const POLL: Duration = Duration::from_millis(5);

/// It lasts as long as this process. None, where a connection could not be shared.
static CONNECTIONS: Mutex<BTreeMap<Vec<String>, Option<Connection>>> = Mutex::new(BTreeMap::new());

struct Connection {
    socket: String,
    _master: Child,
    _folder: File,
}

pub(super) fn position_of_ssh(via: &[String]) -> Option<usize> {
    via.iter().position(|word| Path::new(word).ends_with("ssh"))
}

/// ssh hands its arguments to a shell on the peer, so for it they are quoted.
pub(crate) fn through(via: &[String], command: Vec<String>) -> Vec<String> {
    let is_ssh = position_of_ssh(via).is_some();
    let quote = |word| if is_ssh { quoted(word) } else { word };
    let command = command.into_iter().map(quote);
    via.iter().cloned().chain(command).collect()
}

fn quoted(word: String) -> String {
    let quoted = shlex::try_quote(&word).map(|it| it.into_owned());
    quoted.unwrap_or(word)
}

/// Quotes `words` for each shell that `via` has beyond that of one ssh, as a lab's script or a second hop may.
pub(super) fn quoted_for_further_shells(via: &[String], words: Vec<String>) -> Vec<String> {
    // Each shell halves them.
    const BACKSLASHES: usize = 16;
    static SHELLS: Mutex<BTreeMap<Vec<String>, u32>> = Mutex::new(BTreeMap::new());
    let count = || {
        let trial = through(
            via,
            vec!["printf".into(), "%s".into(), "\\".repeat(BACKSLASHES)],
        );
        let printed = tool::output_of(Command::new(&trial[0]).args(&trial[1..]));
        let left = printed.unwrap_or_default().matches('\\').count();
        let factor = BACKSLASHES.checked_div(left).and_then(usize::checked_ilog2);
        factor.unwrap_or(0)
    };
    if words.is_empty() {
        return words;
    }
    let mut known = SHELLS.lock().unwrap_or_else(PoisonError::into_inner);
    let shells = *known.entry(via.to_vec()).or_insert_with(count);
    (0..shells).fold(words, |words, _| words.into_iter().map(quoted).collect())
}

/// `via`, made to use this process's one connection. Without that, ssh logs in as usual.
///
/// The first call opens it, and must come from a thread that lives as long as it is needed.
pub(super) fn shared(via: &[String], folder: &Path) -> Vec<String> {
    let Some(ssh) = position_of_ssh(via) else {
        return via.to_vec();
    };
    // ssh keeps the first value that it is given for an option.
    let with = |options: &[&str]| {
        let options = Vec::from_iter(options.iter().map(|it| (*it).to_owned()));
        [&via[..=ssh], &options, &via[ssh + 1..]].concat()
    };
    let mut connections = CONNECTIONS.lock().unwrap_or_else(PoisonError::into_inner);
    let name = format!("ssh-{}", connections.len());
    let open = || {
        let master = |socket: &str| with(&["-M", "-N", "-S", socket, "-oControlPersist=no"]);
        connect(folder, &name, master).ok()
    };
    match connections.entry(via.to_vec()).or_insert_with(open) {
        Some(Connection { socket, .. }) => with(&["-S", socket, "-oControlMaster=no"]),
        None => via.to_vec(),
    }
}

fn connect(
    folder: &Path,
    name: &str,
    master: impl Fn(&str) -> Vec<String>,
) -> io::Result<Connection> {
    // A socket's path may have only 107 bytes, which a run's folder can exceed.
    let opened = File::open(folder)?;
    let (process, descriptor) = (std::process::id(), opened.as_raw_fd());
    let socket = format!("/proc/{process}/fd/{descriptor}/{name}");
    let words = master(&socket);
    let mut master = os::dies_with_parent(Command::new(&words[0]).args(&words[1..]))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .spawn()?;
    let started = Instant::now();
    while !folder.join(name).exists() {
        let is_late = started.elapsed() > tool::DEADLINE || interrupt::requested();
        if master.try_wait()?.is_some() || is_late {
            master.kill()?;
            return Err(io::Error::other(master.wait()?.to_string()));
        }
        std::thread::sleep(POLL);
    }
    Ok(Connection {
        socket,
        _master: master,
        _folder: opened,
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const SHELL: [&str; 4] = ["sh", "-c", r#"exec sh -c "$*""#, "sh"];

    #[rstest]
    #[case(&["env"])]
    #[case(&SHELL)]
    #[case(&[SHELL[0], SHELL[1], r#"exec sh -c "eval $*""#, SHELL[3]])]
    fn a_script_arrives_whole(#[case] via: &[&str]) {
        let via = Vec::from_iter(via.iter().map(|it| it.to_string()));
        let words = ["printf", "%s.", "a; $(b) 'c'"].map(String::from).to_vec();
        let line = through(&via, quoted_for_further_shells(&via, words));
        let printed = tool::output_of(Command::new(&line[0]).args(&line[1..]));
        assert_eq!(printed.unwrap(), "a; $(b) 'c'.");
    }

    #[test]
    fn an_argument_stays_one_argument_behind_ssh() {
        let via = ["/usr/bin/ssh", "h"].map(String::from);
        assert_eq!(through(&via, vec!["a; $(b)".into()])[2], "'a; $(b)'");
    }
}
