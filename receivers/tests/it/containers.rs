use std::process::Command;

use doca_hil_receivers::containers::{OWNER_LABEL, sweep};
use doca_hil_receivers::otlp::Otlp;
use doca_hil_receivers::{ErrorKind, Receiver};

use crate::support::*;

fn docker(args: &[&str]) -> Option<String> {
    let output = Command::new("docker").args(args).output().unwrap();
    output
        .status
        .success()
        .then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
}

/// This process's containers, and the label that they carry.
fn mine() -> Option<(String, String)> {
    let format = format!("{{{{.ID}}}} {{{{.Label \"{OWNER_LABEL}\"}}}}");
    let all = docker(&["ps", "--all", "--format", &format]).unwrap();
    let pid = std::process::id().to_string();
    let rows = all.lines().filter_map(|row| row.split_once(' '));
    rows.map(|(id, label)| (id.to_owned(), label.to_owned()))
        .find(|(_, label)| label.split('/').nth(2) == Some(&pid))
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_sweep_removes_only_what_a_dead_owner_left() {
    let mut collector = started(Otlp::bind(&local_containers()));
    let (running, label) = mine().unwrap();
    let create =
        |label: String| docker(&["create", "--label", &label, "doca-hil/otelcol:local"]).unwrap();
    // The same process id with another start time: an earlier process.
    let abandoned = create(format!(
        "{OWNER_LABEL}={}/1",
        label.rsplit_once('/').unwrap().0
    ));
    let foreign = create("org.testcontainers.managed-by=testcontainers".into());

    let swept = sweep();
    let foreign_survived = docker(&["rm", &foreign]).is_some();
    swept.unwrap();
    assert!(foreign_survived);
    eventually(|| docker(&["inspect", &abandoned]).is_none().then_some(()));
    collector.control().unwrap();
    drop(collector);
    assert_eq!(docker(&["inspect", &running]), None);
}

#[test]
#[ignore = "needs Docker"]
fn docker_missing_image_names_the_remedy() {
    let mut settings = local_containers();
    settings.otlp.image = Some("localhost/absent:1".into());
    let error = Otlp::bind(&settings).unwrap().start().unwrap_err();
    assert!(
        error.kind == ErrorKind::NoImage && error.remedy.contains("docker pull localhost/absent:1")
    );
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_wrong_image_is_quoted() {
    let mut settings = local_containers();
    settings.otlp.image.clone_from(&settings.prometheus.image);
    let error = Otlp::bind(&settings).unwrap().start().unwrap_err();
    assert!(error.cause.contains("--config"), "{error}");
}
