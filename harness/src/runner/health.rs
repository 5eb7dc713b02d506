//! Looks at the health of a card's ports, before its cases and after them.

use std::collections::BTreeSet;

use doca_hil_reports::{Gauge, PlannedCase, PortHealth, Reading};

use super::supervisor::port_of;
use super::{RunError, Supervisor, interrupt};
use crate::lab::rig::PciAddress;
use crate::lab::worker::{self, Task};
use crate::steps::health::READ_HEALTH;

impl Supervisor {
    /// Records the health of each port that one of `cases` uses. It opens no device, so it needs no lease.
    pub fn look_at_health(&self, cases: &[PlannedCase]) -> Result<(), RunError> {
        let ports = BTreeSet::from_iter(cases.iter().filter_map(port_of));
        let looks = ports.into_iter().take_while(|_| !interrupt::requested());
        let looks = looks
            .map(|port| self.look_at(port))
            .collect::<Result<Vec<_>, _>>()?;
        if looks.is_empty() || interrupt::requested() {
            return Ok(());
        }
        Ok(self.run_dir.record_health(looks)?)
    }

    fn look_at(&self, port: PciAddress) -> Result<PortHealth, RunError> {
        let task = Task::Helper(READ_HEALTH.name.into(), String::new());
        let worker = self.start(task, Some(port), &format!("health@{port}"))?;
        // Each of the two tools has a deadline of its own.
        let ended = worker.finish(3 * crate::lab::tool::DEADLINE)?;
        let answer = worker::outcome(&ended).map_err(|stop| stop.finding.message);
        ended.dir.discard();
        let readings = answer.and_then(|it| serde_json::from_str(&it).map_err(|it| it.to_string()));
        let unread = |why: String| {
            Gauge::OF_A_LOOK
                .map(|gauge| (gauge, Reading::Unread(why.clone())))
                .into()
        };
        Ok(PortHealth::new(
            port.to_string(),
            readings.unwrap_or_else(unread),
        ))
    }
}
