//! `dts_config.ini`: flat `key=value` lines.

use std::fs;
use std::io;
use std::net::SocketAddr;
use std::path::Path;

use url::Url;

/// What a DTS of ours does with what it receives, besides serving it to our scraper.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outputs {
    /// Write data files, into [`Dts::data_dir`](super::Dts::data_dir).
    pub files: bool,
    /// A full URL, such as one that ends in `/v1/metrics`.
    pub otlp: Option<Url>,
    pub remote_write: Option<Url>,
    pub netflow: Option<SocketAddr>,
    /// Further keys of `dts_config.ini`.
    pub keys: Vec<(String, String)>,
    /// Variables for the service, such as `CLX_OPEN_TELEMETRY_TRANSPORT`.
    pub env: Vec<(String, String)>,
}

impl Outputs {
    /// `data` is the data folder as the service sees it.
    pub(super) fn config_keys(&self, endpoint: SocketAddr, data: &Path) -> Vec<(String, String)> {
        [
            // The container has the host's network, where these two would listen on every address.
            ("port", Some("0".into())),
            ("enable-http-api", Some("false".into())),
            ("prometheus", Some(format!("http://{endpoint}"))),
            ("output", self.files.then(|| data.display().to_string())),
            (
                "open-telemetry-receiver",
                self.otlp.as_ref().map(Url::to_string),
            ),
            (
                "remote-write-receiver",
                self.remote_write.as_ref().map(Url::to_string),
            ),
            (
                "netflow-collector-ip",
                self.netflow.map(|to| to.ip().to_string()),
            ),
            (
                "netflow-collector-port",
                self.netflow.map(|to| to.port().to_string()),
            ),
        ]
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?)))
        .chain(self.keys.iter().cloned())
        .collect()
    }
}

/// Sets keys in the file that the init step wrote, and leaves the rest.
pub(super) fn edit(folder: &Path, keys: &[(String, String)]) -> io::Result<()> {
    if keys
        .iter()
        .any(|(key, value)| key.contains(['=', '\n']) || value.contains('\n'))
    {
        return Err(io::Error::other("a key or value has a line break"));
    }
    // DTS ignores the edit if this link is replaced. It may point at the container's own `/config`.
    let link = folder.join("dts_config.ini");
    let target = fs::read_link(&link).ok();
    let file = target
        .as_deref()
        .and_then(Path::file_name)
        .map_or(link, |name| folder.join(name));

    let is_set = |line: &str| {
        keys.iter()
            .any(|(key, _)| line.split('=').next().map(str::trim) == Some(key))
    };
    let old = fs::read_to_string(&file)?;
    let kept = old
        .lines()
        .filter(|line| !is_set(line))
        .map(|line| format!("{line}\n"));
    let text: String = kept
        .chain(keys.iter().map(|(key, value)| format!("{key}={value}\n")))
        .collect();
    // The file may be root's, but the folder is ours.
    fs::remove_file(&file)?;
    fs::write(&file, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_link_and_the_other_keys() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (
            folder.path().join("dts_config.ini"),
            folder.path().join("clx_config.ini"),
        );
        fs::write(
            &file,
            "prometheus = http://0.0.0.0:9100\nport=27500\nprometheus-indexes=a\n#output=/data",
        )
        .unwrap();
        std::os::unix::fs::symlink("/config/clx_config.ini", &link).unwrap();

        let outputs = Outputs {
            files: true,
            ..Outputs::default()
        };
        edit(
            folder.path(),
            &outputs.config_keys(([127, 0, 0, 1], 7).into(), Path::new("/data")),
        )
        .unwrap();

        assert!(link.is_symlink());
        assert_eq!(
            fs::read_to_string(file).unwrap(),
            "prometheus-indexes=a\n#output=/data\nport=0\nenable-http-api=false\nprometheus=http://127.0.0.1:7\noutput=/data\n"
        );
    }
}
