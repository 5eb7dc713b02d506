//! The DTS that is not ours: where it is, and whether there is one.

use std::fs;
use std::path::{Path, PathBuf};

use url::Url;

use crate::settings::parse_url;
use crate::{Error, ErrorKind, Kind, Result, Settings};

/// Where the library makes its shared memory. DTS must see the same folder under this name.
pub const SHARED_MEMORY: &str = "/dev/shm";
/// From the root. The kubelet of a BlueField runs DTS while it is there.
pub(super) const MANIFEST: &str = "etc/kubelet.d/doca_telemetry_standalone.yaml";
/// From the root. NVIDIA names it as DTS's shared memory, and it seems to be a pod's `/dev/shm`.
const SERVICE_MEMORY: &str = "dev/shm/telemetry";
const SOCKETS: &str = "/opt/mellanox/doca/services/telemetry/ipc_sockets";
const CUSTOMARY_URL: &str = "http://127.0.0.1:9100";

/// Says that what lies in the shared memory was left by a DTS of ours.
const OUR_LEAVINGS: &str = "dev/shm/doca-hil-started-dts";

pub(crate) fn resident_url(settings: &Settings) -> Result<Url> {
    let mut url = parse_url(
        Kind::Dts,
        "url",
        settings.dts.url.as_deref().unwrap_or(CUSTOMARY_URL),
    )?;
    if url.path() == "/" {
        url.set_path("/metrics");
    }
    Ok(url)
}

/// The socket folder of the resident service.
pub fn sockets_dir(settings: &Settings) -> PathBuf {
    settings
        .dts
        .sockets_dir
        .clone()
        .unwrap_or_else(|| SOCKETS.into())
}

/// Takes the machine's shared memory for a real DTS of ours, unless another has any sign of life.
pub(super) fn claim_shared_memory(root: &Path) -> Result<()> {
    if let Some(sign) = sign_of_life(root) {
        return Err(Error::new(
            ErrorKind::InUse,
            format!("another DTS may be using {SHARED_MEMORY}: {sign}"),
            "set mode = \"attach\" in [receivers.dts], or stop that service and empty /dev/shm/telemetry",
        ));
    }
    // Without the note, the next start only refuses what this one leaves.
    let _ = fs::write(root.join(OUR_LEAVINGS), "");
    Ok(())
}

/// Why another DTS seems to be on the machine whose file system is at `root`.
pub fn sign_of_life(root: &Path) -> Option<&'static str> {
    if root.join(MANIFEST).exists() {
        Some("the kubelet is set to run one")
    } else if collectors(root).next().is_some() {
        Some("a `clx` process is running")
    } else if text_of(&root.join("proc/net/unix")).contains(" /tmp/ipc_sockets/") {
        Some("a container has sockets open in /tmp/ipc_sockets")
    } else if has_entries(&root.join(SERVICE_MEMORY)) && !root.join(OUR_LEAVINGS).exists() {
        Some("/dev/shm/telemetry is not empty")
    } else {
        None
    }
}

/// The folder in `/proc` of each running collector.
pub(super) fn collectors(root: &Path) -> impl Iterator<Item = PathBuf> {
    let processes = fs::read_dir(root.join("proc"))
        .into_iter()
        .flatten()
        .flatten();
    processes
        .map(|process| process.path())
        .filter(|process| text_of(&process.join("comm")).trim() == "clx")
}

/// Empty if it cannot be read.
pub(super) fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

/// A folder that we may not list counts as full.
pub(super) fn has_entries(folder: &Path) -> bool {
    fs::read_dir(folder).map_or_else(|_| folder.exists(), |mut entries| entries.next().is_some())
}

#[cfg(test)]
pub(super) mod tests {
    use rstest::rstest;

    use super::*;

    pub fn put(root: &Path, path: &str, text: &str) {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }

    #[rstest]
    #[case("etc/kubelet.d/doca_telemetry_standalone.yaml", "")]
    #[case("proc/41/comm", "clx\n")]
    #[case("proc/net/unix", "0: 2 0 0 2 1 7 /tmp/ipc_sockets/any\n")]
    #[case("dev/shm/telemetry/page", "")]
    fn any_sign_of_another_service_refuses_a_start(#[case] path: &str, #[case] text: &str) {
        let root = tempfile::tempdir().unwrap();
        put(root.path(), path, text);
        assert_eq!(
            claim_shared_memory(root.path()).unwrap_err().kind,
            ErrorKind::InUse
        );
    }

    #[test]
    fn our_own_leavings_do_not() {
        let root = tempfile::tempdir().unwrap();
        put(root.path(), "dev/shm/other", "");
        claim_shared_memory(root.path()).unwrap();
        put(root.path(), "dev/shm/telemetry/page", "");
        claim_shared_memory(root.path()).unwrap();
    }
}
