//! CollectX's plug-ins, without which nothing leaves by NetFlow, OTLP or remote write.

use super::outputs::Destinations;
use super::warn;
use crate::catalogue::conditions::collectx::NO_PLUGINS;

/// Those of `wanted` that can be served. As with CollectX, only the log tells of the others.
pub fn served(wanted: &Destinations) -> Destinations {
    let has = |name: &str| {
        // An installed simulator looks beside its library, as CollectX does.
        let is_there = match crate::settings::installed_lib_dir() {
            Some(folder) => folder
                .join(format!("exporters/lib{name}_exporter.so"))
                .is_file(),
            None => !NO_PLUGINS.active(),
        };
        if !is_there {
            warn(format_args!("the plug-in {name}_exporter is not loaded"));
        }
        is_there
    };
    let mut served = wanted.clone();
    served.netflow.take_if(|_| !has("netflow"));
    served.otlp.take_if(|_| !has("open_telemetry"));
    served.remote_write.take_if(|_| !has("remote_write"));
    served
}
