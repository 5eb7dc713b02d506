//! Whether CollectX has the parts that the exporter needs.

use std::path::Path;

use doca_hil_ffi::Library;

use super::Checks;
use crate::lab::Setup;
use crate::steps::exporter::collectx::{INSTALL_PLUGINS, LIBRARY, Plugin, Plugins};

const TOPIC: &str = "collectx";

pub(super) fn examine(checks: &mut Checks, setup: &Setup, _scratch: &Path) {
    let target = &setup.options.target;
    match Plugins::of(target) {
        Some(plugins) => judge(checks, &plugins),
        None if target.install.library_file(Library::Exporter).is_some() => checks.advice(
            TOPIC,
            format!(
                "{LIBRARY} is not beside DOCA, so neither its plug-ins nor its reader can be found"
            ),
            "install CollectX (collectx-clxapi) in /opt/mellanox/collectx",
        ),
        None => {}
    }
}

/// One plug-in alone is only advice, since a release may not have it, or name it otherwise.
fn judge(checks: &mut Checks, plugins: &Plugins) {
    let folder = plugins.folder.display();
    if plugins.names.is_empty() {
        let message = format!(
            "CollectX has no plug-in in {folder}, so nothing can leave by NetFlow, OTLP or remote write"
        );
        return checks.problem(TOPIC, message, INSTALL_PLUGINS);
    }
    checks.ok(
        TOPIC,
        format!("{folder} holds {}", plugins.names.join(", ")),
    );
    for absent in Plugin::ALL.into_iter().filter(|it| !plugins.has(*it)) {
        let absence = plugins.absence_of(absent);
        let message = format!("{absence}, so its cases are blocked if nothing arrives");
        checks.advice(TOPIC, message, INSTALL_PLUGINS);
    }
}
