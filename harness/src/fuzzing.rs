//! What `fuzz/` calls. Each function takes any bytes, and panics only on a bug.

use std::path::Path;

use doca_hil_ffi::Release;

use crate::lab::platform::vpd_field;
use crate::lab::rig::{PciAddress, RigFile};
use crate::lab::worker::Account;
use crate::lab::{mlxlink, tool};
pub use crate::steps::exporter::files::fuzzing::data_files;
use crate::steps::install::{doca_env, versions};
use crate::steps::load::{elsewhere, witness};

/// A rig file, and a PCI address.
pub fn rig(data: &[u8]) {
    let Some(text) = doca_hil_base::text_of(data) else {
        return;
    };
    if let Ok(address) = text.parse::<PciAddress>() {
        assert_eq!(address.to_string().parse(), Ok(address));
    }
    if let Ok(file) = RigFile::parse(Path::new("rig.toml"), &text) {
        // Workers get the rig as JSON.
        let json = serde_json::to_string(&file.rig).unwrap();
        serde_json::from_str::<crate::lab::rig::Rig>(&json).unwrap();
    }
}

/// What tools print, what sysfs holds, and what a worker leaves.
pub fn tool_output(data: &[u8]) {
    vpd_field(data, b"SN");
    Account::parse(data);
    let text = String::from_utf8_lossy(data);
    Release::parse(&text);
    let found = [
        versions::runtime_version(&text),
        versions::image_version(&text),
    ];
    assert!(
        found
            .into_iter()
            .flatten()
            .all(|version| Release::parse(version).is_some())
    );
    let _ = doca_env::parse(&text);
    let _ = witness::physical_totals(&text, data.len().is_multiple_of(2));
    tool::gist(&text);
    tool::json_in(&text).and_then(|it| mlxlink::number(&it, mlxlink::OPERATION, "Width"));
    elsewhere::generation(&text);
}
