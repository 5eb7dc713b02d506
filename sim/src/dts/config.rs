//! `dts_config.ini`: flat `key=value` lines.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{Folders, at};
use crate::exporter::outputs::{Destinations, names};

/// The file that is read. `dts_config.ini` is a link to it, so a copy in its place has no effect.
const FILE: &str = "clx_config.ini";
const LINK: &str = "dts_config.ini";
const MAX_BYTES: u64 = 1 << 20;

const DEFAULT: &str = "\
# Settings of the stand-in DTS. Every output is off until its key is set.
verbose=6
update=1000
standalone=false
#port=27500
#output=/data
#data-file-size-limit=128
#data-file-time-limit=1800
#prometheus=http://0.0.0.0:9100
#open-telemetry-receiver=http://127.0.0.1:4318/v1/metrics
#remote-write-receiver=http://127.0.0.1:9090/api/v1/write
#netflow-collector-ip=127.0.0.1
#netflow-collector-port=2055
";

/// Makes the folders, and fills the config folder if it is empty.
pub fn init(folders: &Folders) -> io::Result<()> {
    for folder in [
        &folders.config,
        &folders.sockets,
        &folders.data,
        &folders.log,
    ] {
        fs::create_dir_all(folder).map_err(at(folder))?;
    }
    let fill = || {
        if fs::read_dir(&folders.config)?.next().is_some() {
            return Ok(());
        }
        fs::write(folders.config.join(FILE), DEFAULT)?;
        std::os::unix::fs::symlink(FILE, folders.config.join(LINK))
    };
    fill().map_err(at(&folders.config))
}

#[derive(Debug, PartialEq)]
pub struct Config {
    pub standalone: bool,
    pub output: Option<PathBuf>,
    pub max_file_size: usize,
    pub max_file_age_us: u64,
    pub destinations: Destinations,
    /// Where the real collector listens, on every address. Zero is nowhere.
    pub port: u16,
}

impl Config {
    pub fn load(folders: &Folders) -> io::Result<Self> {
        let path = folders.config.join(FILE);
        let load = || {
            let file = File::open(&path)
                .map_err(|error| io::Error::other(format!("{error}; run `init` first")))?;
            if file.metadata()?.len() > MAX_BYTES {
                return Err(io::Error::other(format!(
                    "the file exceeds {MAX_BYTES} bytes"
                )));
            }
            let mut bytes = Vec::new();
            file.take(MAX_BYTES).read_to_end(&mut bytes)?;
            let text = doca_hil_base::text_of(&bytes);
            let text = text.ok_or_else(|| io::Error::other("save it as UTF-8"))?;
            Self::parse(&text, &folders.data).map_err(io::Error::other)
        };
        load().map_err(at(&path))
    }

    /// `/data` means `data`, as it does inside the container.
    fn parse(text: &str, data: &Path) -> Result<Self, String> {
        let keys = keys(text)?;
        let port = value(&keys, "netflow-collector-port", "a port number")?.unwrap_or(2055);
        let output = keys.get("output").map(Path::new);
        let indexes = keys.get("prometheus-fset-indexes");
        Ok(Self {
            standalone: value(&keys, "standalone", "true or false")?.unwrap_or(false),
            output: output.map(|path| {
                path.strip_prefix("/data")
                    .map_or_else(|_| path.to_owned(), |rest| data.join(rest))
            }),
            max_file_size: value::<usize>(&keys, "data-file-size-limit", "a number of MB")?
                .unwrap_or(128)
                .saturating_mul(1 << 20),
            max_file_age_us: value::<u64>(&keys, "data-file-time-limit", "a number of seconds")?
                .unwrap_or(1800)
                .saturating_mul(1_000_000),
            destinations: Destinations {
                prometheus: keys.get("prometheus").cloned(),
                indexes: indexes.map_or_else(Vec::new, |list| names(list)),
                netflow: keys
                    .get("netflow-collector-ip")
                    .map(|host| (host.clone(), port)),
                ..Destinations::pushed(&keys)
            },
            port: value(&keys, "port", "a port number")?.unwrap_or(27500),
        })
    }
}

/// The last line for a key counts, and an empty value unsets it.
fn keys(text: &str) -> Result<BTreeMap<String, String>, String> {
    let mut keys = BTreeMap::new();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        let (key, value) = line
            .split_once('=')
            .ok_or_else(|| format!("line {number} is not `key=value`"))?;
        keys.insert(key.trim().to_lowercase(), value.trim().to_owned());
    }
    keys.retain(|_, value| !value.is_empty());
    Ok(keys)
}

fn value<T: FromStr>(
    keys: &BTreeMap<String, String>,
    key: &str,
    expected: &str,
) -> Result<Option<T>, String> {
    keys.get(key)
        .map(|text| {
            text.to_lowercase()
                .parse()
                .map_err(|_| format!("`{key}` is `{text}`; it must be {expected}"))
        })
        .transpose()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn init_fills_only_an_empty_folder() {
        let root = tempfile::tempdir().unwrap();
        let folders = Folders::new(Some(root.path()));
        init(&folders).unwrap();
        assert_eq!(Config::load(&folders).unwrap().output, None);
        fs::write(folders.config.join(LINK), "output=/data\n").unwrap();
        init(&folders).unwrap();
        assert_eq!(Config::load(&folders).unwrap().output, Some(folders.data));
    }

    #[rstest]
    fn spelling_does_not_change_the_meaning(
        #[values(
            "standalone=true\r\nnetflow-collector-ip=::1\r\n",
            "# note\rStandalone=true\rnetflow-collector-ip=::1",
            "; note\n\n\tnetflow-collector-ip = ::1 \nstandalone=false\nstandalone=TRUE",
            "output=/data\noutput=\nunknown=a=b\nstandalone=true\nnetflow-collector-ip=::1\nnetflow-collector-port=2055"
        )]
        text: &str,
    ) {
        let parse = |text| Config::parse(text, Path::new("/d")).unwrap();
        assert_eq!(
            parse(text),
            parse("standalone=true\nnetflow-collector-ip=::1\n")
        );
        assert_eq!(parse(text).destinations.netflow, Some(("::1".into(), 2055)));
    }

    #[rstest]
    #[case("# note\noutput", "line 2 is not")]
    #[case("netflow-collector-port=70000", "must be a port number")]
    fn a_bad_line_is_named(#[case] text: &str, #[case] expected: &str) {
        assert!(
            Config::parse(text, Path::new("/d"))
                .unwrap_err()
                .contains(expected)
        );
    }
}
