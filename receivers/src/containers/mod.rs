//! Receivers in Docker: on the host's network, labelled with their owner, and never pulled.

mod container;
mod docker;

use std::time::SystemTime;

use chrono::DateTime;

use crate::owner::Owner;
use crate::{Error, ErrorKind, Identity, Mode, Result};
pub(crate) use container::{Container, Spec};

/// The label that marks a container as ours. Its value names the process that started it.
pub const OWNER_LABEL: &str = "doca-hil.owner";

/// Removes our containers whose owner has died, and returns how many there were.
pub fn sweep() -> Result<usize> {
    let (me, booted) = (current_owner()?, boot_time());
    let filter = format!("--filter=label={OWNER_LABEL}");
    let format =
        format!("--format={{{{.ID}}}}\t{{{{.CreatedAt}}}}\t{{{{.Label \"{OWNER_LABEL}\"}}}}");
    let mut removed = 0;
    for row in docker::ask("list containers", &["ps", "--all", &filter, &format])?.lines() {
        let [id, created, label] = row.split('\t').collect::<Vec<_>>()[..] else {
            continue;
        };
        let created_before_boot = DateTime::parse_and_remainder(created, "%F %T %z")
            .is_ok_and(|(created, _zone)| created.timestamp() < booted);
        if Owner::parse(label).is_some_and(|owner| owner.is_dead(&me, created_before_boot)) {
            removed += usize::from(remove(id)?);
        }
    }
    Ok(removed)
}

/// Finds an image on this machine. Labs are often offline, so a missing one is never pulled.
pub fn identify(image: &str) -> Result<Identity> {
    let action = format!("inspect {image}");
    let found = docker::attempt(&action, &["image", "inspect", "--", image], &[])?;
    if found.code != 0 {
        docker::ping()?;
        return Err(no_image(image));
    }
    let found: serde_json::Value = serde_json::from_str(&found.stdout)
        .map_err(|error| docker::failed(&action, &error.to_string()))?;
    let version = found[0]["Config"]["Labels"]["org.opencontainers.image.version"]
        .as_str()
        .or_else(|| split_reference(image).map(|(_, tag)| tag));
    Ok(Identity {
        mode: Mode::Container,
        name: image.to_owned(),
        version: version.map(String::from),
        image_id: found[0]["Id"].as_str().map(String::from),
    })
}

fn no_image(image: &str) -> Error {
    let remedy = if image.starts_with("doca-hil/") {
        "build it with `ci/images PATH/TO/doca-hil`, or `docker load` a saved copy".to_owned()
    } else {
        format!(
            "run `docker pull {image}`, or build local images with `ci/images` and set {}=local",
            crate::IMAGES_VARIABLE
        )
    };
    Error::new(
        ErrorKind::NoImage,
        format!("Docker has no image {image}"),
        remedy,
    )
}

/// False when another sweep got there first.
fn remove(id: &str) -> Result<bool> {
    let action = format!("remove container {id}");
    let output = docker::attempt(&action, &["rm", "--force", "--volumes", id], &[])?;
    let is_going = ["No such container", "already in progress"]
        .iter()
        .any(|words| output.stderr.contains(words));
    if output.code != 0 && !is_going {
        return Err(docker::failed(&action, output.stderr.trim()));
    }
    Ok(!is_going)
}

/// In seconds since the epoch.
fn boot_time() -> i64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    now.as_secs().cast_signed()
        - rustix::time::clock_gettime(rustix::time::ClockId::Boottime).tv_sec
}

fn current_owner() -> Result<Owner> {
    Owner::current().map_err(|error| {
        let cause = format!("cannot identify this process: {error}");
        Error::new(ErrorKind::Broken, cause, "mount /proc")
    })
}

/// Splits at the last colon, which also puts `NAME@sha256:DIGEST` back together unchanged.
pub(crate) fn split_reference(image: &str) -> Option<(&str, &str)> {
    let legal = |c: char| c.is_ascii_alphanumeric() || "._-/:@".contains(c);
    image.rsplit_once(':').filter(|(name, tag)| {
        image.chars().all(legal) && !name.is_empty() && !tag.is_empty() && !tag.contains('/')
    })
}
