//! The link to DTS: its status, and records in DTS's own data files.

use std::time::Duration;

use doca_hil_ffi::Release;
use doca_hil_receivers::dts::{Dts, Outputs};
use doca_hil_receivers::{Ability, Kind};

use super::Delivery;
use super::route::WITH_LOGS;
use crate::steps::delivery::{CaseReceiver, Hop, receiver};
use crate::steps::exporter::{DataFiles, EventSource, IpcStatus, PrivateSchema, Records};
use crate::steps::ledger::Ledger;
use crate::{Dut, Outcome, Stop, expect_eq, legal, wait_until};

const SEARCH_ALLOWANCE: Duration = Duration::from_secs(30);

pub(crate) const NEWER_DTS: &str = "use a DTS image of DOCA 3.3.0 or later, whose guide is the first to list metrics and logs over IPC, or exclude these cases in the rig";

/// Whether a DTS takes metrics and logs over IPC, if its image has a tag like `1.26.5-doca3.5.0`.
pub(crate) fn takes_metrics(image: &str) -> Option<bool> {
    let (_, tag) = image.rsplit_once(':')?;
    Some(Release::parse(tag.split_once("-doca")?.1)? >= WITH_LOGS)
}

pub(super) type CaseDts<'d> = CaseReceiver<'d, Dts>;

/// A DTS of ours stores what it gets, which shows whether a lost record reached it.
pub(super) fn with_files_if_ours(dut: &Dut) -> Outputs {
    Outputs {
        files: dut
            .rig()
            .receivers
            .supports(Kind::Dts, Ability::Configure)
            .is_ok(),
        ..Outputs::default()
    }
}

/// The library also writes its own files, which show whether a lost record left its buffer.
pub(super) fn connect(dut: &Dut, schema: &PrivateSchema, dts: &Dts) -> Outcome {
    schema.connect_through(&dts.sockets_dir())?;
    // On a busy machine a healthy DTS can take longer than the default.
    let timeout = dut
        .delivery_deadline()
        .as_millis()
        .try_into()
        .unwrap_or(u32::MAX);
    legal(schema.set_ipc_socket_timeout(timeout))?;
    legal(schema.set_file_write_enabled())
}

/// The link may come up some time after the start. Whether the status says so is judged elsewhere.
pub(crate) fn allow_time_to_attach(dut: &Dut, source: &EventSource) -> Outcome {
    let is_up = || {
        Ok(source
            .ipc_status()
            .value
            .filter(|it| *it == IpcStatus::CONNECTED))
    };
    wait_until(dut.delivery_deadline() / 5, is_up).map(drop)
}

/// Judges the clause that the status that `ask` gives becomes `wanted`.
pub fn expect_ipc_status(
    dut: &Dut,
    wanted: IpcStatus,
    mut ask: impl FnMut() -> Outcome<IpcStatus>,
) -> Outcome {
    dut.extend_deadline(dut.delivery_deadline());
    let mut status = ask()?;
    wait_until(dut.delivery_deadline(), || {
        if status != wanted {
            status = ask()?;
        }
        Ok((status == wanted).then_some(()))
    })?;
    expect_eq("the IPC status", status, wanted)
}

impl Delivery<'_> {
    /// Judges the clause that the status is `CONNECTED` while data flow.
    pub fn expect_connected(&mut self) -> Outcome {
        self.expect_one_more_to_arrive()?;
        match expect_ipc_status(self.dut, IpcStatus::CONNECTED, || {
            legal(self.source().ipc_status())
        }) {
            Err(stop) if stop.blames_product() => self.sink.require_healthy().and(Err(stop)),
            other => other,
        }
    }
}

/// A schema whose records go to a DTS that stores them.
pub struct DtsFiles<'d> {
    pub schema: PrivateSchema,
    pub ledger: Ledger,
    dts: CaseDts<'d>,
    dut: &'d Dut,
}

impl<'d> DtsFiles<'d> {
    /// The schema is not started yet. Give it a type, even for opaque events.
    pub fn new(dut: &'d Dut) -> Outcome<Self> {
        let mut dts = receiver::dts(dut, with_files_if_ours(dut))?;
        dts.start()?;
        let schema = PrivateSchema::new(dut)?;
        connect(dut, &schema, &dts)?;
        Ok(Self {
            schema,
            ledger: Ledger::new(dut.marker(), "records"),
            dts,
            dut,
        })
    }

    /// Starts the schema and one source.
    pub fn launch(&self) -> Outcome<EventSource> {
        let source = self.schema.launch()?;
        allow_time_to_attach(self.dut, &source)?;
        Ok(source)
    }

    /// Judges the clause that DTS's files hold all that was sent, once and unchanged.
    pub fn expect_stored(&mut self, records: &dyn Records) -> Outcome {
        let stored = self.dts.data_dir();
        let stored = stored
            .ok_or_else(|| Stop::inconclusive("the resident DTS's files are not ours to read"))?;
        // A loss is waited out, and then both sets of files are searched for its parts.
        self.dut
            .extend_deadline(self.dts.deadline() + SEARCH_ALLOWANCE);
        let Err(stop) = DataFiles::of_dts(&stored).expect_all(self.dut, &self.ledger, records)
        else {
            return Ok(());
        };
        let own =
            DataFiles::at(self.schema.root()).expect_all_written(self.dut, &self.ledger, records);
        let last_seen = if own.is_ok() {
            Hop::OtherOutput
        } else {
            Hop::Call
        };
        self.dts
            .judge(Err(stop.during("in DTS's files")), last_seen)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("nvcr.io/nvidia/doca/doca_telemetry:1.26.5-doca3.5.0-host", Some(true))]
    #[case("doca_telemetry:1-doca3.3.0", Some(true))]
    #[case("doca_telemetry:1-doca3.2.1", Some(false))]
    #[case("doca_telemetry:1.14.2-doca2.2.0-host", Some(false))]
    #[case("mirror-doca2.0:5000/doca_telemetry:latest", None)]
    fn the_tag_says_whether_dts_takes_metrics(#[case] image: &str, #[case] takes: Option<bool>) {
        assert_eq!(super::takes_metrics(image), takes);
    }
}
