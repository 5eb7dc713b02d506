//! The model of a schema with one source and its logs context.

use super::{Model, in_order, walk};
use crate::steps::exporter::{
    EventSource, EventType, Opaque, PrivateSchema, RecordType, Recording, build_type,
};
use crate::{DocaError, Dut, Outcome, expect, helper};

helper!(pub EXPORTER_WALK = exporter_walk);

fn exporter_walk(dut: &Dut, sequences: &str) -> Outcome<String> {
    walk(sequences, || Publisher::new(dut))
}

#[derive(Clone, Copy, Debug)]
enum Step {
    AddType,
    StartSchema,
    CreateSource,
    StartSource,
    Report,
    OpaqueReport,
    Flush,
    AskIpcStatus,
    CreateLogs,
    FlushLogs,
    DestroyLogs,
    DestroySource,
}

/// The source is declared first, so that it is dropped before its schema.
struct Publisher<'d> {
    source: Option<EventSource>,
    schema: PrivateSchema,
    dut: &'d Dut,
    event_type: Option<EventType>,
    schema_started: bool,
    source_started: bool,
    has_logs: bool,
    /// Before 3.6 no source says what an unstarted source does with a call.
    guards_unstarted: bool,
    offers_logs: bool,
}

impl<'d> Publisher<'d> {
    fn new(dut: &'d Dut) -> Outcome<Self> {
        let (doca, schema) = (
            dut.doca()?,
            Recording::new(dut)?.with_opaque_events()?.schema,
        );
        Ok(Self {
            source: None,
            schema,
            dut,
            event_type: None,
            schema_started: false,
            source_started: false,
            has_logs: false,
            guards_unstarted: doca
                .release()
                .is_some_and(|it| (it.major, it.minor) >= (3, 6)),
            offers_logs: doca.has("doca_telemetry_exporter_otlp_logs_create_context"),
        })
    }
}

impl Model for Publisher<'_> {
    type Step = Step;
    const STEPS: &'static [Step] = {
        use Step::*;
        &[
            AddType,
            AddType,
            StartSchema,
            CreateSource,
            CreateSource,
            StartSource,
            Report,
            OpaqueReport,
            Flush,
            AskIpcStatus,
            CreateLogs,
            FlushLogs,
            DestroyLogs,
            DestroySource,
        ]
    };

    fn take(&mut self, step: Step) -> Outcome {
        let (Some(source), Some(event_type)) = (&self.source, self.event_type) else {
            return self.take_without_source(step);
        };
        let (started, logs) = (self.source_started, source.logs());
        let is_documented = started || self.guards_unstarted;
        match step {
            Step::StartSource if !started => {
                in_order(true, source.start())?;
                self.source_started = true;
            }
            Step::Report if is_documented => {
                in_order(started, source.report_zeros(event_type.index(), 1))?
            }
            Step::OpaqueReport if is_documented => {
                let event = Opaque {
                    app_id: [1; 16],
                    user1: 1,
                    user2: 2,
                    data: b"sequence",
                };
                in_order(started, source.opaque_report(event))?;
            }
            Step::Flush if is_documented => in_order(started, source.flush())?,
            Step::AskIpcStatus if is_documented => in_order(started, source.ipc_status())?,
            Step::CreateLogs if is_documented && self.offers_logs => {
                in_order(started && !self.has_logs, logs.create_context())?;
                self.has_logs = started;
            }
            Step::FlushLogs if started && self.offers_logs => {
                in_order(self.has_logs, logs.flush())?
            }
            Step::DestroyLogs if started && self.offers_logs => {
                in_order(self.has_logs, logs.destroy_context())?;
                self.has_logs = false;
            }
            Step::DestroySource if !self.has_logs => {
                in_order(true, source.destroy())?;
                (self.source, self.source_started) = (None, false);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Publisher<'_> {
    fn take_without_source(&mut self, step: Step) -> Outcome {
        match (step, self.schema_started) {
            (Step::AddType, false) => {
                let layout = RecordType::plain("sequence");
                let built = build_type(self.dut.exporter()?, layout.columns())?;
                let added = expect(self.schema.add_type(layout.name(), &built));
                match self.event_type {
                    None => self.event_type = Some(added.succeeds()?),
                    Some(_) => added
                        .called("with a name that is taken")
                        .fails_with(DocaError::INVALID_VALUE)?,
                }
            }
            (Step::StartSchema, false) if self.event_type.is_some() => {
                in_order(true, self.schema.start())?;
                self.schema_started = true;
            }
            (Step::CreateSource, true) => {
                self.source = Some(self.schema.named_source(PrivateSchema::TAG)?)
            }
            _ => {}
        }
        Ok(())
    }
}
