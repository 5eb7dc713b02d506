//! NetFlow.

use std::ffi::{c_char, c_void};

use doca_hil_ffi::sys;

use super::{Array, destroy, get, get_text};
use crate::abi::{Answer, Out, Owned, exports};
use crate::catalogue::crash;
use crate::exporter::faults::{lifecycle, netflow as fault};
use crate::exporter::netflow::{Config, FlowField, Template, instance};
use crate::exporter::settings::{DEFAULT_BUF_SIZE, Settings, Text};
use crate::exporter::warn;

fn configure(change: impl FnOnce(&mut Config)) {
    match &mut instance().config {
        Some(config) => change(config),
        None => warn("a NetFlow setting is ignored before init"),
    }
}

exports!(
    fn doca_telemetry_exporter_netflow_init(source_id: u16) -> Answer {
        instance().init(source_id)
    }

    fn doca_telemetry_exporter_netflow_start() -> Answer {
        instance().start()
    }

    fn doca_telemetry_exporter_netflow_send(
        template: Option<&Template>,
        records: Array<*const c_void>,
        count: usize,
        out: Option<Out<usize>>,
    ) -> Answer {
        let read = |size| {
            records
                .first(count)?
                .iter()
                .map(|record| Array(record.cast()).first(size))
                .collect()
        };
        let sent = instance().send(template, out.is_some(), read)?;
        match out {
            None if fault::NULL_SENT_CRASHES.active() => crash(),
            Some(out) if !fault::SENT_UNWRITTEN.active() => out.set(sent),
            _ => Ok(()),
        }
    }

    fn doca_telemetry_exporter_netflow_flush() -> Answer {
        instance().flush()
    }

    fn doca_telemetry_exporter_netflow_destroy() -> Answer {
        instance().destroy();
        Ok(())
    }

    fn doca_telemetry_exporter_netflow_set_collector_addr(value: Text) {
        configure(|config| config.collector = Some(value));
    }

    fn doca_telemetry_exporter_netflow_set_collector_port(value: u16) {
        configure(|config| config.port = value);
    }

    fn doca_telemetry_exporter_netflow_set_max_packet_size(value: u16) {
        configure(|config| config.max_packet_size = Some(value));
    }

    fn doca_telemetry_exporter_netflow_source_set_id(value: Text) {
        configure(|config| config.id = value);
    }

    fn doca_telemetry_exporter_netflow_source_set_tag(value: Text) {
        configure(|config| config.tag = value);
    }

    fn doca_telemetry_exporter_netflow_set_buf_size(value: u64) {
        configure(|config| config.settings.buf_size = value);
    }

    fn doca_telemetry_exporter_netflow_get_buf_size(out: Option<Out<u64>>) -> Answer {
        get(
            out,
            if fault::BUFFER_SIZE_READS_BACK_DEFAULT.active() {
                DEFAULT_BUF_SIZE
            } else {
                instance().settings().buf_size
            },
        )
    }

    fn doca_telemetry_exporter_netflow_set_buf_data_root(value: Text) {
        configure(|config| config.settings.data_root = value);
    }

    fn doca_telemetry_exporter_netflow_get_buf_data_root(
        out: Option<Out<*const c_char>>,
    ) -> Answer {
        get_text(out, &instance().settings().data_root)
    }

    fn doca_telemetry_exporter_netflow_set_file_write_enabled() {
        configure(|config| config.settings.file_write = true);
    }

    fn doca_telemetry_exporter_netflow_set_file_write_max_size(value: usize) {
        configure(|config| config.settings.max_file_size = value);
    }

    fn doca_telemetry_exporter_netflow_get_file_write_max_size(out: Option<Out<usize>>) -> Answer {
        let stale = lifecycle::NETFLOW_SETTING_READS_BACK_DEFAULT
            .active()
            .then(Settings::default);
        get(
            out,
            stale.unwrap_or_else(|| instance().settings()).max_file_size,
        )
    }

    fn doca_telemetry_exporter_netflow_set_file_write_max_age(value: u64) {
        configure(|config| config.settings.max_file_age_us = value);
    }

    fn doca_telemetry_exporter_netflow_get_file_write_max_age(out: Option<Out<u64>>) -> Answer {
        get(out, instance().settings().max_file_age_us)
    }

    fn doca_telemetry_exporter_netflow_set_ipc_enabled() {
        configure(|config| config.settings.ipc = true);
    }

    fn doca_telemetry_exporter_netflow_set_ipc_sockets_dir(value: Text) {
        configure(|config| config.settings.sockets_dir = value);
    }

    fn doca_telemetry_exporter_netflow_get_ipc_sockets_dir(
        out: Option<Out<*const c_char>>,
    ) -> Answer {
        get_text(out, &instance().settings().sockets_dir)
    }

    fn doca_telemetry_exporter_netflow_field_create(
        out: Out<*mut sys::doca_telemetry_exporter_netflow_flowset_field>,
    ) -> Answer {
        out.create(FlowField::default())
    }

    fn doca_telemetry_exporter_netflow_field_set_type(field: &mut FlowField, id: u16) {
        field.id = id;
    }

    fn doca_telemetry_exporter_netflow_field_set_len(field: &mut FlowField, length: u16) {
        field.length = length;
    }

    fn doca_telemetry_exporter_netflow_field_destroy(field: Option<Owned<FlowField>>) -> Answer {
        destroy(field)
    }

    fn doca_telemetry_exporter_netflow_template_create(
        out: Out<*mut sys::doca_telemetry_exporter_netflow_template>,
    ) -> Answer {
        out.create(Template::default())
    }

    fn doca_telemetry_exporter_netflow_template_add_field(
        template: &mut Template,
        field: Owned<FlowField>,
    ) -> Answer {
        template.fields.push(field.free());
        Ok(())
    }

    fn doca_telemetry_exporter_netflow_template_destroy(
        template: Option<Owned<Template>>,
    ) -> Answer {
        destroy(template)
    }
);
