//! A rack's run. Ansible reaches the machines, and its role calls the steps here: some on the controller, some on each machine.

pub mod ansible;
pub mod archive;
pub mod arguments;
pub mod bundles;
pub mod folder;
pub mod machine;
mod messages;
pub mod outcome;
pub mod session;
pub mod steps;
mod turns;

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use doca_hil_harness::runner::Supervisor;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use messages::Purpose;

/// The machine's name in the inventory. Its own may be anything: a fresh Arm side is `localhost`.
pub const HOST_VARIABLE: &str = "DOCA_HIL_RACK_HOST";
pub const RUN_VARIABLE: &str = "DOCA_HIL_RACK_RUN";

const NODE_NAME: &str = "node-name";

/// What the machine of a rack's run calls itself, with and without its domain.
pub fn node_names(run: &Path) -> Vec<String> {
    let name =
        fs_err::read_to_string(Supervisor::files_in(run).join(NODE_NAME)).unwrap_or_default();
    let short = name.split('.').next().unwrap_or_default();
    let names = [name.as_str(), short]
        .into_iter()
        .filter(|_| !short.is_empty() && short != "localhost");
    names.map(String::from).collect()
}

fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    serde_json::from_slice(&fs_err::read(path)?).with_context(|| {
        format!(
            "{} is damaged, or of another version of doca-hil",
            path.display()
        )
    })
}

/// Other processes read these files at any time, and must find them whole.
fn write_json(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    let draft = path.with_added_extension(std::process::id().to_string());
    fs_err::File::create(&draft)?.write_all(&serde_json::to_vec(value)?)?;
    Ok(fs_err::rename(draft, path)?)
}
