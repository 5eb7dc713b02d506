//! The real OpenTelemetry Collector, forwarding to our listener.

use serde_json::json;

use crate::Result;
use crate::containers::{Container, Spec};
use crate::net::Port;

const CONFIG: &str = "/doca-hil-collector.yaml";

pub(super) fn start(image: String, grpc: &Port, http: &Port, onward: &Port) -> Result<Container> {
    let listening_on = |port: &Port| json!({ "endpoint": port.address });
    let pipeline = json!({ "receivers": ["otlp"], "exporters": ["otlphttp"] });
    // JSON is YAML. With no queue and no retry, a sender's success means that we have its data.
    let config = json!({
        "receivers": { "otlp": { "protocols": { "grpc": listening_on(grpc), "http": listening_on(http) } } },
        "exporters": { "otlphttp": {
            "endpoint": format!("http://{}", onward.address),
            "compression": "none",
            "sending_queue": { "enabled": false },
            "retry_on_failure": { "enabled": false },
        } },
        "service": {
            // Its own metrics would take port 8888.
            "telemetry": { "metrics": { "level": "none" } },
            "pipelines": { "logs": pipeline, "metrics": pipeline, "traces": pipeline },
        },
    });
    let files = vec![(CONFIG, config.to_string())];
    let args = vec![format!("--config=file:{CONFIG}")];
    let container = Container::start(Spec {
        image,
        args,
        files,
        ..Spec::default()
    })?;
    container.wait_until(|| Ok(grpc.accepts() && http.accepts()))?;
    Ok(container)
}
