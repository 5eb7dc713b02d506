//! The stand-in as a process needs the `doca-hil` binary, so the `exporter::dts` cases cover it.

use std::fs;

use doca_hil_receivers::dts::{Client, Dts, Outputs};
use doca_hil_receivers::{ErrorKind, Receiver, Settings};
use serde_json::json;

use crate::support::*;

fn simulated(command: &[&str]) -> Client {
    Client::Simulated {
        stand_in: command.iter().map(Into::into).collect(),
    }
}

#[test]
fn the_real_library_gets_no_stand_in() {
    for settings in [Settings::default(), local_containers()] {
        let refusal = Dts::bind(&settings, Client::Real, Outputs::default())
            .err()
            .unwrap();
        assert!(refusal.kind == ErrorKind::Unsupported && refusal.remedy.contains("image"));
    }
}

#[test]
fn a_stand_in_that_fails_is_quoted_and_leaves_no_folder() {
    let client = simulated(&["sh", "-c", "echo no room >&2; exit 3"]);
    let mut dts = Dts::bind(&Settings::default(), client, Outputs::default()).unwrap();
    assert!(dts.start().unwrap_err().cause.contains("no room"));
    let sockets = dts.sockets_dir();
    drop(dts);
    assert!(!sockets.parent().unwrap().exists());
}

#[test]
fn a_resident_one_is_only_scraped() {
    let resident = FakeServer::start(any_port(), |line| {
        ok(if line.starts_with("GET /metrics ") {
            "a 1\n"
        } else {
            ""
        })
    });
    let sockets = tempfile::tempdir().unwrap();
    let table = json!({ "mode": "attach", "url": format!("http://{}", resident.address), "sockets_dir": sockets.path() });
    let settings = serde_json::from_value(json!({ "dts": table })).unwrap();

    let files = Outputs {
        files: true,
        ..Outputs::default()
    };
    assert!(Dts::bind(&settings, Client::Real, files).is_err());
    assert!(simulated(&[]).can_use(&settings).is_ok());
    let customary = serde_json::from_value(json!({ "dts": { "mode": "attach" } })).unwrap();
    assert!(simulated(&[]).can_use(&customary).is_err());
    let mut dts = Dts::bind(&settings, Client::Real, Outputs::default()).unwrap();
    assert!(dts.start().unwrap_err().cause.contains("no socket"));
    fs::write(sockets.path().join("socket"), "").unwrap();
    dts.start().unwrap();
    assert_eq!(dts.take().unwrap().len(), 1);
    for refused in [dts.stop(), dts.pause()] {
        assert_eq!(refused.unwrap_err().kind, ErrorKind::Unsupported);
    }
}

#[test]
#[ignore = "needs Docker and `ci/images BINARY`"]
fn docker_stand_in_control_follows_the_state() {
    control_follows_the_state(
        Dts::bind(&local_containers(), simulated(&[]), Outputs::default()).unwrap(),
    );
}

#[test]
#[ignore = "needs Docker and `ci/images BINARY`"]
fn docker_stand_in_image_is_refused_to_the_real_library() {
    let mut settings = local_containers();
    settings.dts.image = Some("doca-hil/dts:local".into());
    let refusal = Dts::bind(&settings, Client::Real, Outputs::default())
        .unwrap()
        .start()
        .unwrap_err();
    assert!(refusal.cause.contains("is the stand-in"), "{refusal}");
}
