//! Sources, and the clock.

use std::ffi::c_void;
use std::sync::LazyLock;
use std::time::Duration;

use doca_hil_ffi::sys;

use super::{Array, checked, create, destroy, get};
use crate::abi::{Answer, Out, Owned, exports, present};
use crate::catalogue::crash;
use crate::exporter::faults::{dts, lifecycle as fault};
use crate::exporter::schema::Schema;
use crate::exporter::settings::Text;
use crate::exporter::source::{Source, misuse};
use crate::exporter::{now_us, quirks};

fn bytes<'call>(data: *const c_void) -> impl FnOnce(usize) -> Answer<&'call [u8]> {
    move |length| {
        Array(data.cast())
            .first(length)
            .or_else(|_| misuse("the data is NULL"))
    }
}

exports!(
    fn doca_telemetry_exporter_source_create(
        schema: Option<&Schema>,
        out: Out<*mut sys::doca_telemetry_exporter_source>,
    ) -> Answer {
        create(&out, checked(schema).and_then(Source::new))
    }

    fn doca_telemetry_exporter_source_set_id(source: &mut Source, id: Text) {
        source.id = Some(id);
    }

    fn doca_telemetry_exporter_source_set_tag(source: &mut Source, tag: Text) {
        source.tag = Some(tag);
    }

    fn doca_telemetry_exporter_source_start(source: &mut Source) -> Answer {
        source.start()
    }

    fn doca_telemetry_exporter_source_report(
        source: Option<&Source>,
        type_index: u8,
        records: *const c_void,
        count: i32,
    ) -> Answer {
        if source.is_none() && fault::NULL_SOURCE_REPORT_CRASHES.active() {
            crash();
        }
        checked(source)?.report(type_index, count, bytes(records))
    }

    fn doca_telemetry_exporter_source_opaque_report(
        source: Option<&Source>,
        app_id: Array<u8>,
        user1: u64,
        user2: u64,
        data: *const c_void,
        size: u32,
    ) -> Answer {
        let source = checked(source)?;
        let app_id = present(app_id.first(16)?.first_chunk())?;
        source.report_opaque(app_id, [user1, user2], size as usize, bytes(data))
    }

    fn doca_telemetry_exporter_source_get_opaque_report_max_data_size(
        source: &Source,
        out: Out<u32>,
    ) -> Answer {
        out.set(source.max_opaque_size()?)
    }

    fn doca_telemetry_exporter_source_flush(source: &Source) -> Answer {
        source.flush()
    }

    fn doca_telemetry_exporter_source_destroy(source: Option<Owned<Source>>) -> Answer {
        destroy(source)
    }

    fn doca_telemetry_exporter_check_ipc_status(
        source: &Source,
        out: Out<sys::doca_telemetry_exporter_ipc_status_t>,
    ) -> Answer {
        let status = source.ipc_status()?;
        if dts::STATUS_UNWRITTEN.active() {
            Ok(())
        } else {
            out.set(status)
        }
    }

    fn doca_telemetry_exporter_get_timestamp(out: Option<Out<u64>>) -> Answer {
        static FIRST: LazyLock<u64> = LazyLock::new(now_us);
        let now = if fault::CLOCK_FROZEN.active() {
            *FIRST
        } else {
            now_us()
        };
        get(
            out,
            if quirks::COARSE_CLOCK.active() {
                now - now % 1000
            } else {
                now
            },
        )
    }

    fn doca_telemetry_exporter_sleep(source: Option<&mut Source>, period_us: u64) -> Answer {
        if source.is_none() && fault::NULL_SLEEP_ACCEPTED.active() {
            return Ok(());
        }
        present(source)?.sleep(Duration::from_micros(period_us))
    }
);
