//! How a case reaches what is around its port.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use doca_hil_ffi::tool;

use super::{Dut, Outcome, Stop};
use crate::lab::guarded::Guarded;
use crate::lab::outside::{Errand, Outside, Place, kernel_text};
use crate::lab::rig::PciAddress;
use crate::lab::rig::check::PORT_PLACEHOLDERS;
use crate::{Lab, Layer};

impl Lab<'_> {
    pub(crate) fn outside(&self) -> Option<Outside> {
        Some(Outside::of(self.setup, self.port?))
    }

    pub(crate) fn rdma_device(&self) -> Option<&str> {
        let found = self.setup.platform.ports.get(&self.port?)?;
        found.rdma_device.as_deref()
    }
}

impl Dut {
    pub(crate) fn outside(&self) -> Outcome<Outside> {
        Ok(self.outside_of(self.port()?))
    }

    pub(crate) fn outside_of(&self, port: PciAddress) -> Outside {
        let outside = Outside::of(&self.setup, port);
        if outside.peer.as_ref().is_some_and(|it| !it.via.is_empty()) {
            // The login may still be ahead.
            static EXTENDED: std::sync::Once = std::sync::Once::new();
            EXTENDED.call_once(|| self.extend_deadline(tool::DEADLINE));
        }
        outside.sharing_ssh(self.dir.path())
    }

    /// A file under `/sys`, without the white space around it.
    pub(crate) fn kernel_text(&self, path: impl AsRef<Path>) -> Outcome<Option<String>> {
        Ok(kernel_text(self.doca()?.simulator(), path))
    }

    /// Starts a generator or a stimulus, here in `folder`. Its output joins the evidence.
    pub(crate) fn start_guarded(
        &self,
        errand: &Errand,
        seconds: u64,
        folder: Option<&Path>,
    ) -> Outcome<Result<Guarded, String>> {
        static STARTED: AtomicU32 = AtomicU32::new(1);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let log = self.scratch("load")?.join(format!("command-{number}.log"));
        let name = match errand.place {
            Place::Here => errand.words.join(" "),
            Place::Peer => format!("{} (on the peer)", errand.words.join(" ")),
        };
        let outside = self.outside()?;
        let folder = folder.filter(|_| !outside.is_stand_in(errand));
        let started = outside.guarded(errand, seconds).and_then(|mut command| {
            if let Some(folder) = folder.filter(|_| errand.place == Place::Here) {
                command.current_dir(folder);
            }
            Guarded::start(command, name.clone(), &log)
        });
        Ok(started.map_err(|error| format!("cannot start `{name}`: {error}")))
    }

    /// Replaces `{pci}`, `{interface}`, `{rdma_device}` and `{peer}` in a word of the rig.
    pub(crate) fn filled_in(&self, word: &str) -> Outcome<String> {
        let (lab, port) = (self.lab(), self.port.map(String::from));
        let peer = lab.outside().and_then(|outside| outside.peer);
        let values = [
            port.as_deref(),
            lab.interface(),
            lab.rdma_device(),
            peer.as_ref().map(|peer| peer.address.as_str()),
        ];
        let mut word = word.to_owned();
        for (placeholder, value) in PORT_PLACEHOLDERS.into_iter().zip(values) {
            if word.contains(placeholder) {
                let reason = format!("the port has nothing to put in the place of {placeholder}");
                let remedy = "check the port in the rig, and that its drivers are loaded";
                let unknown = || Stop::blocked(Layer::Rig, reason, remedy);
                word = word.replace(placeholder, value.ok_or_else(unknown)?);
            }
        }
        Ok(word)
    }
}
