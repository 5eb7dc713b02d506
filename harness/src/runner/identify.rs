//! Asks the loaded DOCA what it is and which ports it sees.

use std::path::Path;

use doca_hil_ffi::{DeviceInfo, Doca};

use super::RunError;
use crate::case::devices::{list_devices, physical_function};
use crate::lab::outside::{LAB_FACT, kernel_file};
use crate::lab::platform::{SIDE_FACT, sysfs_fact};
use crate::lab::rig::PciAddress;
use crate::lab::worker::{self, Event, Job, Task, WorkDir, Worker, emit};
use crate::lab::{FoundPort, Options, Platform, Setup};
use crate::{Dut, Outcome};

const CARD_FACTS: [&str; 6] = ["part", "serial", "mode", "firmware", "driver", "link"];

impl Platform {
    /// Loads the target in a worker, which opens no device. `scratch` takes its files.
    ///
    /// Once DOCA has loaded, a crash is left for the cases to find and report.
    pub fn identify(options: &Options, scratch: &Path) -> Result<Self, RunError> {
        let setup = Setup {
            run_id: String::new(),
            options: options.clone(),
            platform: Self::default(),
        };
        let job = Job {
            task: Task::Identify,
            port: None,
            marker: 0,
            setup_file: setup.write(scratch)?,
            dir: WorkDir::create(scratch, "identify")?,
        };
        let mut ended = Worker::start(&setup, job)?.finish(options.case_timeout())?;
        let platform = ended.account.platform.take().ok_or_else(|| {
            let stop = worker::outcome(&ended).err();
            RunError::Target(stop.map(|stop| stop.finding.message).unwrap_or_default())
        })?;
        let has_no_lab = |port: &FoundPort| !port.simulated_facts.contains_key(LAB_FACT);
        match platform.is_simulated() && platform.ports.values().any(has_no_lab) {
            true => Err(RunError::Target(
                "an earlier doca-hil installed this simulator; run `doca-hil sim install` again"
                    .into(),
            )),
            false => Ok(platform),
        }
    }
}

/// Reports in steps, so that a crash while listing devices still leaves the version.
pub(super) fn identify(dut: &Dut) -> Outcome {
    let doca = dut.doca()?;
    let mut platform = Platform {
        simulator: doca.simulator().map(|simulator| simulator.description()),
        libraries: doca.library_paths(),
        ..Platform::default()
    };
    let report = |platform: &Platform| emit(&Event::Identified(Box::new(platform.clone())));
    report(&platform);
    platform.doca_version = doca.runtime_version();
    report(&platform);
    let devices = list_devices(doca)?;
    for info in devices.iter().flat_map(|list| list.iter()) {
        if let Some(address) = physical_function(&info) {
            let port = || describe(doca, &info, address);
            platform.ports.entry(address).or_insert_with(port);
        }
    }
    platform.listed = true;
    report(&platform);
    Ok(())
}

fn describe(doca: &'static Doca, info: &DeviceInfo, address: PciAddress) -> FoundPort {
    let mut port = FoundPort {
        interface: info.iface_name().value,
        rdma_device: info.ibdev_name().value,
        ..FoundPort::default()
    };
    if let Some(simulator) = doca.simulator() {
        let read = |path: &Path| kernel_file(Some(simulator), path);
        let facts = CARD_FACTS.map(|key| (key, sysfs_fact(&read, address, &port, key)));
        let lab =
            [LAB_FACT, SIDE_FACT].map(|key| (key, simulator.card_fact(&address.to_string(), key)));
        let facts = facts.into_iter().chain(lab);
        let known = facts.filter_map(|(key, fact)| Some((key.to_owned(), fact?)));
        port.simulated_facts = known.collect();
    }
    port
}
