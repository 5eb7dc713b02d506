use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::docker::{self, Output};
use super::{OWNER_LABEL, current_owner, identify, remove};
use crate::runtime::poll;
use crate::{Error, ErrorKind, Result};

const READY_DEADLINE: Duration = Duration::from_secs(90);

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
}

impl Spec {
    fn create_command(&self, owner: &str) -> Vec<String> {
        let label = format!("--label={OWNER_LABEL}={owner}");
        let mut command = ["create", "--pull=never", "--network=host", &label]
            .map(String::from)
            .to_vec();
        // The command passes on the user's proxies, which would stand before our listeners.
        command.extend(["--env=no_proxy=*", "--env=NO_PROXY=*"].map(String::from));
        if self.host_namespaces {
            command.extend(["--ipc=host", "--pid=host", "--uts=host"].map(String::from));
        }
        command.extend(self.privileged.then(|| "--privileged".into()));
        command.extend(self.entrypoint.map(|it| format!("--entrypoint={it}")));
        command.extend(
            self.env
                .iter()
                .map(|(name, value)| format!("--env={name}={value}")),
        );
        command.extend(
            self.mounts
                .iter()
                .map(|(outside, inside)| mount(outside, inside)),
        );
        command.extend(["--".into(), self.image.clone()]);
        command.extend(self.args.iter().cloned());
        command
    }
}

/// Docker reads the value as one row of CSV.
fn mount(outside: &Path, inside: &str) -> String {
    let source = outside.to_string_lossy().replace('"', "\"\"");
    format!("--mount=type=bind,\"source={source}\",target={inside}")
}

/// A started container, removed on drop.
pub(crate) struct Container {
    image: String,
    id: String,
    paused: bool,
}

impl Container {
    pub(crate) fn start(spec: Spec) -> Result<Self> {
        identify(&spec.image)?;
        let create = spec.create_command(&current_owner()?.to_string());
        let container = Self {
            id: docker::ask(&format!("create a container of {}", spec.image), &create)?,
            image: spec.image,
            paused: false,
        };
        for (path, text) in &spec.files {
            container.copy_in(path, text)?;
        }
        container.ask("start", &[])?;
        Ok(container)
    }

    fn copy_in(&self, path: &str, text: &str) -> Result<()> {
        let action = format!("copy {path} into the container of {}", self.image);
        let write = || {
            let mut file = tempfile::NamedTempFile::new()?;
            file.write_all(text.as_bytes())?;
            // The image's program may run as any user.
            file.as_file()
                .set_permissions(Permissions::from_mode(0o644))?;
            std::io::Result::Ok(file)
        };
        let file = write().map_err(|error| docker::failed(&action, &error.to_string()))?;
        let (from, to) = (file.path().to_string_lossy(), format!("{}:{path}", self.id));
        docker::ask(&action, &["cp", "--", &from, &to]).map(drop)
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

    /// Waits for a one-shot container to succeed.
    pub(crate) fn finish(self) -> Result<()> {
        match poll(READY_DEADLINE, || self.exit_code())? {
            Some(0) => Ok(()),
            Some(code) => Err(self.broken(&format!("ended with status {code}"))),
            None => Err(self.broken(&format!("did not end in {READY_DEADLINE:?}"))),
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
        if paused != self.paused {
            self.ask(if paused { "pause" } else { "unpause" }, &[])?;
        }
        self.paused = paused;
        Ok(())
    }

    /// Runs a program inside, with `input` as its standard input.
    pub(crate) fn run(&self, command: &[&str], input: &[u8]) -> Result<Output> {
        let action = format!(
            "run `{}` in the container of {}",
            command.join(" "),
            self.image
        );
        let args = [&["exec", "--interactive", &self.id], command].concat();
        let output = docker::attempt(&action, &args, input)?;
        // Docker's own complaints end with a status that a program may use too.
        if output.code != 0 {
            self.check_running()?;
        }
        Ok(output)
    }

    /// An error that ends with the container's last words.
    pub(crate) fn broken(&self, what: &str) -> Error {
        let log = docker::attempt("read a log", &["logs", "--tail=8", &self.id], &[]);
        let log = log.map_or_else(
            |_| String::new(),
            |log| format!("{:.2000}", log.stdout + &log.stderr),
        );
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
        let format = "--format={{if not .State.Running}}{{.State.ExitCode}}{{end}}";
        Ok(self.ask("inspect", &[format])?.parse().ok())
    }

    fn ask(&self, verb: &str, flags: &[&str]) -> Result<String> {
        let action = format!("{verb} the container of {}", self.image);
        docker::ask(
            &action,
            &[&["container", verb], flags, &[&self.id]].concat(),
        )
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        // What cannot be removed now is left to the next sweep.
        let _ = remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_with_a_comma_or_a_quote_adds_no_mount_option() {
        assert_eq!(
            mount(Path::new("/a,\"b\""), "/in"),
            r#"--mount=type=bind,"source=/a,""b""",target=/in"#
        );
    }
}
