use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use testcontainers::bollard::Docker;
use testcontainers::bollard::container::LogOutput;
use testcontainers::bollard::errors::Error as DockerError;
use testcontainers::bollard::exec::{CreateExecOptions, StartExecResults};
use testcontainers::bollard::query_parameters::LogsOptions;
use testcontainers::core::Mount;
use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, GenericImage, ImageExt};
use tokio::io::AsyncWriteExt;
use tokio_stream::StreamExt;

use super::{
    OWNER_LABEL, connect, current_owner, failed, identify, no_image, remove, split_reference,
};
use crate::runtime::{block_on, poll};
use crate::{Error, ErrorKind, Result};

const READY_DEADLINE: Duration = Duration::from_secs(90);
const COMMAND_DEADLINE: Duration = Duration::from_secs(60);
const MAX_COMMAND_OUTPUT: usize = 1 << 30;

#[derive(Clone, Default)]
pub(crate) struct Spec {
    pub image: String,
    pub entrypoint: Option<&'static str>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// Files copied in before it starts, by their path inside.
    pub files: Vec<(&'static str, String)>,
    pub mounts: Vec<(PathBuf, &'static str)>,
    /// Shares the host's IPC, PID and UTS namespaces as well as its network.
    pub host_namespaces: bool,
    pub privileged: bool,
    pub open_stdin: bool,
}

pub(crate) struct Output {
    pub code: i64,
    pub stdout: String,
    pub stderr: String,
}

fn unique_name() -> String {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("doca-hil-{}-{}", std::process::id(), now.as_nanos())
}

/// A started container, removed on drop.
pub(crate) struct Container {
    image: String,
    id: String,
    docker: Docker,
    paused: bool,
    /// Taken by `drop`, since removal consumes it and needs the runtime.
    handle: Option<ContainerAsync<GenericImage>>,
}

// The released receivers that hold one are unwind safe. Its state is the engine's, which no panic
// here can leave half changed.
impl UnwindSafe for Container {}
impl RefUnwindSafe for Container {}

impl Container {
    pub(crate) fn start(spec: Spec) -> Result<Self> {
        identify(&spec.image)?;
        let (name, tag) = split_reference(&spec.image).ok_or_else(|| no_image(&spec.image))?;
        let mut image = GenericImage::new(name, tag);
        if let Some(entrypoint) = spec.entrypoint {
            image = image.with_entrypoint(entrypoint);
        }
        // The engine may pass on the user's proxies, which would stand before our listeners.
        let no_proxy = ["no_proxy", "NO_PROXY"].map(|name| (name.into(), "*".into()));
        let own_name = unique_name();
        let namespaces = spec.host_namespaces.then(|| "host".to_owned());
        let mut request = image
            .with_container_name(&own_name)
            .with_cmd(spec.args)
            .with_label(OWNER_LABEL, current_owner()?.to_string())
            .with_privileged(spec.privileged)
            .with_open_stdin(spec.open_stdin)
            .with_host_config_modifier(move |host| {
                host.network_mode = Some("host".into());
                host.publish_all_ports = Some(false);
                host.ipc_mode.clone_from(&namespaces);
                host.pid_mode.clone_from(&namespaces);
                host.uts_mode.clone_from(&namespaces);
            });
        for (name, value) in no_proxy.into_iter().chain(spec.env) {
            request = request.with_env_var(name, value);
        }
        for (path, text) in spec.files {
            request = request.with_copy_to(path, text.into_bytes());
        }
        for (outside, inside) in spec.mounts {
            request = request.with_mount(Mount::bind_mount(outside.to_string_lossy(), inside));
        }
        block_on(async {
            let docker = connect().await?;
            let handle = match request.start().await {
                Ok(handle) => handle,
                Err(error) => {
                    // testcontainers leaves a container that it created and could not start.
                    let _ = remove(&docker, &own_name).await;
                    return Err(failed(&format!("start {}", spec.image), &error));
                }
            };
            let id = handle.id().to_owned();
            Ok(Self {
                image: spec.image,
                id,
                docker,
                paused: false,
                handle: Some(handle),
            })
        })?
    }

    /// Waits for `ready`, and gives up at once if the container ends.
    pub(crate) fn wait_until(&self, mut ready: impl FnMut() -> Result<bool>) -> Result<()> {
        let outcome = poll(READY_DEADLINE, || {
            if ready()? {
                Ok(Some(()))
            } else {
                self.check_running().map(|()| None)
            }
        })?;
        outcome.ok_or_else(|| self.broken(&format!("was not ready in {READY_DEADLINE:?}")))
    }

    /// Runs a program that must succeed in a container of its own, whose image has a shell.
    pub(crate) fn run_once(spec: Spec, command: &[&str]) -> Result<()> {
        // Podman gives a container that has just ended a state that testcontainers cannot read,
        // so an idle shell keeps this one running.
        let container = Self::start(Spec {
            entrypoint: Some("/bin/sh"),
            open_stdin: true,
            ..spec
        })?;
        match container.run(command, &[])? {
            Output { code: 0, .. } => Ok(()),
            Output {
                code,
                stdout,
                stderr,
            } => {
                let what = format!("ended `{}` with status {code}", command.join(" "));
                Err(container.broken_with_log(&what, &(stdout + &stderr)))
            }
        }
    }

    pub(crate) fn check_running(&self) -> Result<()> {
        match self.exit_code()? {
            None => Ok(()),
            Some(code) => Err(self.broken(&format!("ended with status {code}"))),
        }
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.paused
    }

    pub(crate) fn set_paused(&mut self, paused: bool) -> Result<()> {
        match (self.paused, paused) {
            (false, true) => self.ask("pause", self.docker.pause_container(&self.id))?,
            (true, false) => self.ask("resume", self.docker.unpause_container(&self.id))?,
            _ => {}
        }
        self.paused = paused;
        Ok(())
    }

    /// Runs a program inside, with `input` as its standard input.
    pub(crate) fn run(&self, command: &[&str], input: &[u8]) -> Result<Output> {
        self.ask(&format!("run `{}` in", command.join(" ")), async {
            let options = CreateExecOptions {
                cmd: Some(command.to_vec()),
                attach_stdin: Some(!input.is_empty()),
                attach_stdout: Some(true),
                attach_stderr: Some(true),
                ..Default::default()
            };
            let exec = self.docker.create_exec(&self.id, options).await?.id;
            let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
            if let StartExecResults::Attached {
                mut output,
                input: mut stdin,
            } = self.docker.start_exec(&exec, None).await?
            {
                if !input.is_empty() {
                    // A program may stop reading at its first error; its status tells.
                    let _ = stdin.write_all(input).await;
                    let _ = stdin.shutdown().await;
                }
                while let Some(chunk) = output.next().await {
                    match chunk? {
                        LogOutput::StdErr { message } => stderr.extend_from_slice(&message),
                        other => stdout.extend_from_slice(other.as_ref()),
                    }
                    if stdout.len() + stderr.len() > MAX_COMMAND_OUTPUT {
                        return Err(std::io::Error::other("it printed more than 1 GiB").into());
                    }
                }
            }
            loop {
                let state = self.docker.inspect_exec(&exec).await?;
                if let (Some(false), Some(code)) = (state.running, state.exit_code) {
                    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
                    return Ok(Output {
                        code,
                        stdout: text(&stdout),
                        stderr: text(&stderr),
                    });
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        })
    }

    /// An error that ends with the container's last words.
    pub(crate) fn broken(&self, what: &str) -> Error {
        let options = LogsOptions {
            stdout: true,
            stderr: true,
            tail: "8".into(),
            ..Default::default()
        };
        let lines = self
            .docker
            .logs(&self.id, Some(options))
            .map(|line| line.map(|line| line.to_string()));
        let log = self.ask("read the log of", lines.collect::<Result<Vec<_>, _>>());
        self.broken_with_log(what, &log.unwrap_or_default().concat())
    }

    fn broken_with_log(&self, what: &str, log: &str) -> Error {
        let log = &log[log.ceil_char_boundary(log.len().saturating_sub(2000))..];
        Error::new(
            ErrorKind::Broken,
            format!(
                "the container of {} {what}; its log ends: {:?}",
                self.image,
                log.trim()
            ),
            "check that the image suits this receiver and this machine",
        )
    }

    fn exit_code(&self) -> Result<Option<i64>> {
        let state = self
            .ask("inspect", self.docker.inspect_container(&self.id, None))?
            .state;
        Ok(state
            .filter(|state| state.running == Some(false))
            .and_then(|state| state.exit_code))
    }

    fn ask<T>(
        &self,
        action: &str,
        call: impl Future<Output = Result<T, DockerError>>,
    ) -> Result<T> {
        block_on(async { tokio::time::timeout(COMMAND_DEADLINE, call).await })?
            .unwrap_or(Err(DockerError::RequestTimeoutError))
            .map_err(|error| failed(&format!("{action} the container of {}", self.image), &error))
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        if let Some(handle) = self.handle.take() {
            // What cannot be removed now is left to the next sweep.
            let _ = block_on(handle.rm());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Docker and the images of ci/images"]
    fn docker_a_program_that_runs_once_gives_its_status_and_last_words() {
        let spec = Spec {
            image: "doca-hil/dts:local".into(),
            env: vec![("WHY".into(), "no room".into())],
            ..Spec::default()
        };
        Container::run_once(spec.clone(), &["/bin/sh", "-c", "exit 0"]).unwrap();
        let error = Container::run_once(spec, &["/bin/sh", "-c", "echo $WHY >&2; exit 3"]);
        let error = error.unwrap_err().to_string();
        assert!(
            error.contains("with status 3; its log ends: \"no room\""),
            "{error}"
        );
    }
}
