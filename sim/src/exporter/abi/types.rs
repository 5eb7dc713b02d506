//! Types and fields.

use doca_hil_ffi::sys;

use super::destroy;
use crate::abi::{Answer, Out, Owned, exports};
use crate::exporter::settings::Text;
use crate::exporter::types::{Draft, Field};

exports!(
    fn doca_telemetry_exporter_type_create(
        out: Out<*mut sys::doca_telemetry_exporter_type>,
    ) -> Answer {
        out.create(Draft::default())
    }

    fn doca_telemetry_exporter_type_add_field(draft: &mut Draft, field: Owned<Field>) -> Answer {
        draft.fields.push(field.free());
        Ok(())
    }

    fn doca_telemetry_exporter_type_destroy(draft: Option<Owned<Draft>>) -> Answer {
        destroy(draft)
    }

    fn doca_telemetry_exporter_field_create(
        out: Out<*mut sys::doca_telemetry_exporter_field>,
    ) -> Answer {
        out.create(Field::default())
    }

    fn doca_telemetry_exporter_field_destroy(field: Option<Owned<Field>>) -> Answer {
        destroy(field)
    }

    fn doca_telemetry_exporter_field_set_name(field: &mut Field, name: Text) {
        field.name = name;
    }

    fn doca_telemetry_exporter_field_set_description(field: &mut Field, description: Text) {
        field.description = description;
    }

    fn doca_telemetry_exporter_field_set_type_name(field: &mut Field, type_name: Text) {
        field.type_name = type_name;
    }

    fn doca_telemetry_exporter_field_set_array_len(field: &mut Field, array_len: u16) {
        field.array_len = array_len;
    }
);
