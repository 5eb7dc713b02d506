//! Schemas.

use std::ffi::c_char;

use doca_hil_ffi::sys;

use super::{Strings, checked, create, destroy, get, get_text, give_away};
use crate::abi::{Answer, Out, Owned, exports, present};
use crate::exporter::faults::{file, lifecycle};
use crate::exporter::schema::Schema;
use crate::exporter::settings::{Settings, Text};
use crate::exporter::types::Draft;

exports!(
    fn doca_telemetry_exporter_schema_init(
        name: Option<String>,
        out: Out<*mut sys::doca_telemetry_exporter_schema>,
    ) -> Answer {
        let name = name.or(lifecycle::NULL_SCHEMA_NAME_ACCEPTED
            .active()
            .then(String::new));
        create(&out, present(name).and_then(Schema::new))
    }

    fn doca_telemetry_exporter_schema_add_type(
        schema: Option<&mut Schema>,
        name: Option<String>,
        draft: Option<Owned<Draft>>,
        out: Option<Out<u8>>,
    ) -> Answer {
        let name = name.or(lifecycle::NULL_TYPE_NAME_ACCEPTED
            .active()
            .then(String::new));
        let draft = checked(draft)?;
        let index = checked(schema)?.add_type(&checked(name)?, &draft)?;
        draft.free();
        out.map_or(Ok(()), |out| out.set(index))
    }

    fn doca_telemetry_exporter_schema_start(schema: &mut Schema) -> Answer {
        schema.start()
    }

    fn doca_telemetry_exporter_schema_destroy(schema: Option<Owned<Schema>>) -> Answer {
        destroy(schema)
    }

    fn doca_telemetry_exporter_schema_set_buf_size(schema: &mut Schema, value: u64) {
        schema.settings.buf_size = value;
    }

    fn doca_telemetry_exporter_schema_get_buf_size(
        schema: &Schema,
        out: Option<Out<u64>>,
    ) -> Answer {
        get(out, schema.settings.buf_size)
    }

    fn doca_telemetry_exporter_schema_set_buf_data_root(schema: &mut Schema, value: Text) {
        schema.settings.data_root = value;
    }

    fn doca_telemetry_exporter_schema_get_buf_data_root(
        schema: &Schema,
        out: Option<Out<*const c_char>>,
    ) -> Answer {
        let stale = file::DATA_ROOT_READS_BACK_DEFAULT
            .active()
            .then(Settings::default);
        get_text(out, &stale.as_ref().unwrap_or(&schema.settings).data_root)
    }

    fn doca_telemetry_exporter_schema_set_file_write_enabled(schema: &mut Schema) {
        schema.settings.file_write = true;
    }

    fn doca_telemetry_exporter_schema_set_file_write_max_size(schema: &mut Schema, value: usize) {
        schema.settings.max_file_size = value;
    }

    fn doca_telemetry_exporter_schema_get_file_write_max_size(
        schema: &Schema,
        out: Option<Out<usize>>,
    ) -> Answer {
        let stale = file::MAX_SIZE_READS_BACK_DEFAULT
            .active()
            .then(Settings::default);
        get(
            out,
            stale.as_ref().unwrap_or(&schema.settings).max_file_size,
        )
    }

    fn doca_telemetry_exporter_schema_set_file_write_max_age(schema: &mut Schema, value: u64) {
        schema.settings.max_file_age_us = value;
    }

    fn doca_telemetry_exporter_schema_get_file_write_max_age(
        schema: &Schema,
        out: Option<Out<u64>>,
    ) -> Answer {
        let age = schema.settings.max_file_age_us;
        get(
            out,
            if file::MAX_AGE_READS_BACK_TRUNCATED.active() {
                (age as u32).into()
            } else {
                age
            },
        )
    }

    fn doca_telemetry_exporter_schema_set_ipc_enabled(schema: &mut Schema) {
        schema.settings.ipc = true;
    }

    fn doca_telemetry_exporter_schema_set_ipc_sockets_dir(schema: &mut Schema, value: Text) {
        schema.settings.sockets_dir = value;
    }

    fn doca_telemetry_exporter_schema_get_ipc_sockets_dir(
        schema: &Schema,
        out: Option<Out<*const c_char>>,
    ) -> Answer {
        get_text(out, &schema.settings.sockets_dir)
    }

    fn doca_telemetry_exporter_schema_set_ipc_reconnect_time(schema: &mut Schema, value: u32) {
        schema.settings.reconnect_ms = value;
    }

    fn doca_telemetry_exporter_schema_get_ipc_reconnect_time(
        schema: &Schema,
        out: Option<Out<u32>>,
    ) -> Answer {
        let Settings {
            reconnect_ms,
            socket_timeout_ms,
            ..
        } = schema.settings;
        get(
            out,
            if file::RECONNECT_TIME_READS_TIMEOUT.active() {
                socket_timeout_ms
            } else {
                reconnect_ms
            },
        )
    }

    fn doca_telemetry_exporter_schema_set_ipc_reconnect_tries(schema: &mut Schema, value: u8) {
        schema.settings.reconnect_tries = value;
    }

    fn doca_telemetry_exporter_schema_get_ipc_reconnect_tries(
        schema: &Schema,
        out: Option<Out<u8>>,
    ) -> Answer {
        get(out, schema.settings.reconnect_tries)
    }

    fn doca_telemetry_exporter_schema_set_ipc_socket_timeout(schema: &mut Schema, value: u32) {
        schema.settings.socket_timeout_ms = value;
    }

    fn doca_telemetry_exporter_schema_get_ipc_socket_timeout(
        schema: &Schema,
        out: Option<Out<u32>>,
    ) -> Answer {
        get(out, schema.settings.socket_timeout_ms)
    }

    fn doca_telemetry_exporter_schema_set_opaque_events_enabled(schema: &mut Schema) {
        schema.settings.opaque_events = true;
    }

    fn doca_telemetry_exporter_schema_set_indexes(
        schema: &mut Schema,
        type_index: u8,
        names: Strings,
        count: usize,
    ) -> Answer {
        schema.set_indexes(type_index, &names.read(count)?)
    }

    fn doca_telemetry_exporter_schema_get_indexes(
        schema: &Schema,
        type_index: u8,
        names: Out<*mut *const c_char>,
        count: Out<usize>,
    ) -> Answer {
        let pointers: Vec<_> = schema
            .indexes(type_index)?
            .iter()
            .map(|name| name.as_ptr())
            .collect();
        names.set(give_away(&pointers)?)?;
        count.set(pointers.len())
    }

    fn doca_telemetry_exporter_schema_set_exporter_option(
        schema: &mut Schema,
        key: String,
        value: Option<String>,
    ) -> Answer {
        let value = value.or(lifecycle::NULL_OPTION_ACCEPTED.active().then(String::new));
        schema.set_option(key, present(value)?)
    }

    fn doca_telemetry_exporter_schema_set_exporter_enabled(
        schema: &mut Schema,
        name: String,
    ) -> Answer {
        schema.enable_exporter(name)
    }
);
