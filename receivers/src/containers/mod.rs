//! Receivers in containers: on the host's network, labelled with their owner, and never pulled.
//!
//! testcontainers speaks to the engine's API socket, which may be Docker's or Podman's.

mod container;

use std::collections::HashMap;
use std::env;
use std::time::{Duration, SystemTime};

use testcontainers::bollard::Docker;
use testcontainers::bollard::errors::Error as DockerError;
use testcontainers::bollard::query_parameters::{ListContainersOptions, RemoveContainerOptions};
use testcontainers::core::client::docker_client_instance;

use crate::error::chain;
use crate::owner::Owner;
use crate::runtime::block_on;
use crate::{Error, ErrorKind, Identity, Mode, Result};
pub(crate) use container::{Container, Spec};

/// The label that marks a container as ours. Its value names the process that started it.
pub const OWNER_LABEL: &str = "doca-hil.owner";

const PING_DEADLINE: Duration = Duration::from_secs(20);

/// Removes our containers whose owner has died, and returns how many there were.
pub fn sweep() -> Result<usize> {
    let me = current_owner()?;
    let booted = boot_time();
    block_on(async {
        let docker = connect().await?;
        let ours = ListContainersOptions {
            all: true,
            filters: Some(HashMap::from([("label".into(), vec![OWNER_LABEL.into()])])),
            ..Default::default()
        };
        let containers = docker
            .list_containers(Some(ours))
            .await
            .map_err(|error| failed("list containers", &error))?;
        let mut removed = 0;
        for container in containers {
            let label = container
                .labels
                .as_ref()
                .and_then(|labels| labels.get(OWNER_LABEL));
            let created_before_boot = container.created.is_some_and(|created| created < booted);
            let abandoned = label
                .and_then(|label| Owner::parse(label))
                .is_some_and(|owner| owner.is_dead(&me, created_before_boot));
            if let Some(id) = container.id.filter(|_| abandoned) {
                removed += usize::from(remove(&docker, &id).await?);
            }
        }
        Ok(removed)
    })?
}

/// Finds an image on this machine. Labs are often offline, so a missing one is never pulled.
pub fn identify(image: &str) -> Result<Identity> {
    let found = block_on(async {
        match connect().await?.inspect_image(image).await {
            Ok(found) => Ok(found),
            Err(DockerError::DockerResponseServerError {
                status_code: 404, ..
            }) => Err(no_image(image)),
            Err(error) => Err(failed(&format!("inspect {image}"), &error)),
        }
    })??;
    let version = found
        .config
        .and_then(|config| config.labels?.remove("org.opencontainers.image.version"))
        .or_else(|| split_reference(image).map(|(_, tag)| tag.to_owned()));
    Ok(Identity {
        mode: Mode::Container,
        name: image.to_owned(),
        version,
        image_id: found.id,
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
async fn remove(docker: &Docker, id: &str) -> Result<bool> {
    let options = RemoveContainerOptions {
        force: true,
        v: true,
        link: false,
    };
    match docker.remove_container(id, Some(options)).await {
        Ok(()) => Ok(true),
        Err(DockerError::DockerResponseServerError {
            status_code: 404 | 409,
            ..
        }) => Ok(false),
        Err(error) => Err(failed(&format!("remove container {id}"), &error)),
    }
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

async fn connect() -> Result<Docker> {
    let no_docker = |why: String| {
        Error::new(
            ErrorKind::NoDocker,
            format!("Docker does not answer: {why}"),
            "start Docker and join the `docker` group, name the socket of Docker or Podman in DOCKER_HOST, or use the embedded receivers",
        )
    };
    // testcontainers panics on this.
    let is_tls = env::var("DOCKER_HOST").is_ok_and(|host| host.starts_with("https:"));
    if is_tls && env::var_os("DOCKER_CERT_PATH").is_none() {
        return Err(no_docker(
            "an https DOCKER_HOST needs DOCKER_CERT_PATH".into(),
        ));
    }
    let docker = docker_client_instance()
        .await
        .map_err(|error| no_docker(chain(&error)))?;
    match tokio::time::timeout(PING_DEADLINE, docker.ping()).await {
        Ok(Ok(_)) => Ok(docker),
        Ok(Err(error)) => Err(no_docker(chain(&error))),
        Err(_) => Err(no_docker(format!("no reply in {PING_DEADLINE:?}"))),
    }
}

fn failed(action: &str, error: &(dyn std::error::Error + 'static)) -> Error {
    Error::new(
        ErrorKind::Broken,
        format!("Docker could not {action}: {}", chain(error)),
        "check the Docker engine's log, or use the embedded receivers",
    )
}

/// Splits at the last colon, which also puts `NAME@sha256:DIGEST` back together unchanged.
pub(crate) fn split_reference(image: &str) -> Option<(&str, &str)> {
    let legal = |c: char| c.is_ascii_alphanumeric() || "._-/:@".contains(c);
    image.rsplit_once(':').filter(|(name, tag)| {
        image.chars().all(legal) && !name.is_empty() && !tag.is_empty() && !tag.contains('/')
    })
}
