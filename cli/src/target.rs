//! The flags that choose the DOCA under test.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use doca_hil_ffi::Install;
use doca_hil_harness::runner::{Platform, Target};
use doca_hil_sim::{Config, DRIFT_VARIABLE, Identity, MUTANT_VARIABLE};

const SIMULATOR: &str = "Simulator";

pub static SIMULATOR_LIBRARY: &[u8] = doca_hil_macros::shared_library!(doca_hil_sim);

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct TargetArgs {
    /// Test the built-in simulator; such a run qualifies nothing
    #[arg(long, conflicts_with = "doca_prefix")]
    pub sim: bool,
    /// Test the DOCA in this folder [default: from pkg-config, else /opt/mellanox/doca]
    #[arg(long, value_name = "DIR")]
    pub doca_prefix: Option<PathBuf>,
    /// Give the simulator this bug (`doca-hil sim list` shows all)
    #[arg(long, value_name = "NAME", help_heading = SIMULATOR)]
    fault: Vec<String>,
    /// Give the simulator this other legal behaviour
    #[arg(long, value_name = "NAME", help_heading = SIMULATOR)]
    quirk: Vec<String>,
    /// Give the simulator this derived bug (`doca-hil selftest --mutants --list` names all)
    #[arg(long, value_name = "NAME", help_heading = SIMULATOR)]
    mutant: Option<String>,
    /// Simulate this DOCA release
    #[arg(long, value_name = "RELEASE", help_heading = SIMULATOR)]
    sim_release: Option<String>,
    /// Simulate this card; repeat for several
    #[arg(long, value_name = "NAME", help_heading = SIMULATOR)]
    sim_card: Vec<String>,
    /// Simulate this side of a BlueField [default: host]
    #[arg(long, value_name = "SIDE", value_parser = ["host", "arm"], help_heading = SIMULATOR)]
    sim_side: Option<String>,
    /// Simulate this firmware on every card, such as 32.48.1000
    #[arg(long, value_name = "VERSION", help_heading = SIMULATOR)]
    sim_firmware: Option<String>,
    /// Give the simulated card this serial; repeat for several cards
    #[arg(long, value_name = "SERIAL", help_heading = SIMULATOR)]
    sim_serial: Vec<String>,
    /// Simulate this state of the lab, such as a missing privilege
    #[arg(long, value_name = "NAME", help_heading = SIMULATOR)]
    sim_condition: Vec<String>,
    /// Let a simulated port count the traffic of a Linux interface
    #[arg(long, value_name = "PCI=INTERFACE", help_heading = SIMULATOR)]
    sim_interface: Vec<String>,
    /// Make each read of a simulated card this much slower; raise it night by night to rehearse a drift
    #[arg(long, value_name = "MICROSECONDS", help_heading = SIMULATOR)]
    sim_drift: Option<u16>,
}

impl TargetArgs {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// Finds the install. A simulator keeps its files under `dir`.
    pub fn locate(&self, dir: &Path) -> anyhow::Result<Target> {
        let mut config = self.simulator_config();
        config.validate()?;
        let identity = self.simulated_identity();
        identity.validate()?;
        self.mutant.as_deref().map(check_mutant).transpose()?;
        let cards = config.state_dir.take().unwrap_or(dir.join("cards"));
        let simulated_cards = std::path::absolute(cards)?;
        config.state_dir = Some(simulated_cards.clone());
        let install = match &self.doca_prefix {
            _ if self.sim => simulated_install(&std::path::absolute(dir.join("doca"))?, &config)?,
            Some(prefix) => Install::at(&std::path::absolute(prefix).context("--doca-prefix")?)?,
            None => Install::discover()?,
        };
        let mutant = self.mutant.clone().map(|name| (MUTANT_VARIABLE, name));
        let drift = self.sim_drift.map(|it| (DRIFT_VARIABLE, it.to_string()));
        let variables = config
            .to_env()
            .into_iter()
            .chain(identity.to_env())
            .chain(mutant)
            .chain(drift);
        Ok(Target {
            install,
            linked: self.sim,
            variables: variables
                .map(|(name, value)| (name.into(), value))
                .collect(),
            simulated_cards,
        })
    }

    /// The same for another program, to which `--sim` must give library files.
    pub fn locate_libraries(&self, dir: &Path) -> anyhow::Result<Target> {
        let mut target = self.locate(dir)?;
        if let Some(prefix) = target.install.prefix.as_ref().filter(|_| self.sim) {
            doca_hil_sim::install_embedded(SIMULATOR_LIBRARY, prefix, &self.simulator_config())?;
            target.linked = false;
        }
        Ok(target)
    }

    /// Flags win over the simulator's own variables.
    fn simulator_config(&self) -> Config {
        let mut config = Config::from_env();
        config.release = self.sim_release.clone().or(config.release);
        for (flag, setting) in [
            (&self.fault, &mut config.faults),
            (&self.quirk, &mut config.quirks),
            (&self.sim_card, &mut config.cards),
            (&self.sim_condition, &mut config.conditions),
            (&self.sim_interface, &mut config.interfaces),
        ] {
            if !flag.is_empty() {
                setting.clone_from(flag);
            }
        }
        config
    }

    fn simulated_identity(&self) -> Identity {
        let mut identity = Identity::from_env();
        identity.side = self.sim_side.clone().or(identity.side);
        identity.firmware = self.sim_firmware.clone().or(identity.firmware);
        if !self.sim_serial.is_empty() {
            identity.serials.clone_from(&self.sim_serial);
        }
        identity
    }

    fn simulator_flags(&self) -> Vec<String> {
        let drift = self.sim_drift.map(|it| it.to_string());
        let flags = [
            ("--fault", self.fault.as_slice()),
            ("--quirk", &self.quirk),
            ("--mutant", self.mutant.as_slice()),
            ("--sim-release", self.sim_release.as_slice()),
            ("--sim-card", &self.sim_card),
            ("--sim-side", self.sim_side.as_slice()),
            ("--sim-firmware", self.sim_firmware.as_slice()),
            ("--sim-serial", &self.sim_serial),
            ("--sim-condition", &self.sim_condition),
            ("--sim-interface", &self.sim_interface),
            ("--sim-drift", drift.as_slice()),
        ];
        let pairs = flags.into_iter().flat_map(|(flag, values)| {
            values
                .iter()
                .flat_map(move |value| [flag.to_owned(), value.clone()])
        });
        pairs.collect()
    }

    /// A flag that a real DOCA would ignore must not seem to have worked.
    pub fn check_against(&self, platform: &Platform) -> anyhow::Result<()> {
        match self.simulator_flags().first() {
            Some(flag) if !platform.is_simulated() => {
                bail!("{flag} works only on the simulator; add --sim, or leave it out")
            }
            _ => Ok(()),
        }
    }

    /// The flags again, for a command that reruns a case.
    pub fn to_flags(&self) -> Vec<String> {
        let mut flags = match &self.doca_prefix {
            Some(prefix) => vec!["--doca-prefix".into(), absolute_text(prefix)],
            None if self.sim => vec!["--sim".into()],
            None => Vec::new(),
        };
        flags.extend(self.simulator_flags());
        flags
    }
}

fn check_mutant(name: &str) -> anyhow::Result<()> {
    match doca_hil_sim::Mutant::named(name).is_some() {
        true => Ok(()),
        false => {
            bail!("there is no mutant {name:?}; `doca-hil selftest --mutants --list` names all")
        }
    }
}

pub fn absolute_text(path: &Path) -> String {
    let absolute = std::path::absolute(path);
    absolute.as_deref().unwrap_or(path).display().to_string()
}

/// The linked simulator's headers and version files, without libraries.
fn simulated_install(prefix: &Path, config: &Config) -> anyhow::Result<Install> {
    doca_hil_sim::install_metadata(prefix, config)?;
    Ok(Install {
        prefix: Some(prefix.into()),
        lib_dir: prefix.join("lib"),
        include_dir: Some(prefix.join("include")),
        pkg_config_dirs: vec![prefix.join("lib/pkgconfig")],
        found_by: "--sim".into(),
    })
}
