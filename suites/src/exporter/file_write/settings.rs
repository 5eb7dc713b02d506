//! A schema's settings. None of these schemas is started, so no default folder is touched.

use std::path::PathBuf;

use doca_hil_harness::exporter::{DEFAULT_BUFFER_SIZE, Schema, new_data_root, path_text};
use doca_hil_harness::prelude::*;

/// As paths, two folders are equal with or without a final slash.
#[derive(Debug)]
struct Settings {
    buffer_size: u64,
    data_root: PathBuf,
    max_file_size: usize,
    max_file_age: u64,
    sockets_dir: PathBuf,
    reconnect_time: u32,
    reconnect_tries: u8,
    socket_timeout: u32,
}

impl Settings {
    fn set_on(&self, schema: &Schema) -> Outcome {
        legal(schema.set_buf_size(self.buffer_size))?;
        legal(schema.set_buf_data_root(path_text(&self.data_root)?))?;
        legal(schema.set_file_write_max_size(self.max_file_size))?;
        legal(schema.set_file_write_max_age(self.max_file_age))?;
        legal(schema.set_ipc_sockets_dir(path_text(&self.sockets_dir)?))?;
        legal(schema.set_ipc_reconnect_time(self.reconnect_time))?;
        legal(schema.set_ipc_reconnect_tries(self.reconnect_tries))?;
        legal(schema.set_ipc_socket_timeout(self.socket_timeout))
    }

    fn expect_on(&self, schema: &Schema) -> Outcome {
        expect_read("the buffer size", schema.buf_size(), &self.buffer_size)?;
        expect_read(
            "the data root",
            schema.buf_data_root().map(PathBuf::from),
            &self.data_root,
        )?;
        expect_read(
            "the size limit",
            schema.file_write_max_size(),
            &self.max_file_size,
        )?;
        expect_read(
            "the age limit",
            schema.file_write_max_age(),
            &self.max_file_age,
        )?;
        expect_read(
            "the sockets folder",
            schema.ipc_sockets_dir().map(PathBuf::from),
            &self.sockets_dir,
        )?;
        expect_read(
            "the reconnect time",
            schema.ipc_reconnect_time(),
            &self.reconnect_time,
        )?;
        expect_read(
            "the number of reconnect tries",
            schema.ipc_reconnect_tries(),
            &self.reconnect_tries,
        )?;
        expect_read(
            "the socket timeout",
            schema.ipc_socket_timeout(),
            &self.socket_timeout,
        )
    }
}

fn expect_read<T: PartialEq + std::fmt::Debug>(
    what: &str,
    getter: Call<T>,
    expected: &T,
) -> Outcome {
    let function = getter.function;
    expect_eq(what, &expect(getter).succeeds()?, expected).map_err(|stop| stop.in_call(function))
}

/// Each getter gives what was last set on its own schema.
#[case(
    clause = "FILE-032",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_get_buf_size"),
    catches = [
        "file-max-age-reads-back-truncated",
        "file-max-size-reads-back-default",
        "file-data-root-reads-back-default",
        "file-reconnect-time-reads-timeout",
    ],
)]
fn settings_read_back(dut: &Dut) -> Outcome {
    let small = Settings {
        buffer_size: 8192,
        data_root: new_data_root(dut)?,
        max_file_size: 3 << 20,
        max_file_age: 7_000_000,
        sockets_dir: new_data_root(dut)?,
        reconnect_time: 250,
        reconnect_tries: 7,
        socket_timeout: 1500,
    };
    // Each number is too large for the next smaller integer type.
    let large = Settings {
        buffer_size: 4 << 20,
        data_root: new_data_root(dut)?,
        max_file_size: 5 << 30,
        max_file_age: 36_000_000_000,
        sockets_dir: new_data_root(dut)?,
        reconnect_time: 70_000,
        reconnect_tries: 255,
        socket_timeout: 90_000,
    };
    let first = legal(dut.exporter()?.schema_init("first"))?;
    let second = legal(dut.exporter()?.schema_init("second"))?;
    for (on_first, on_second) in [(&small, &large), (&large, &small)] {
        on_first.set_on(&first)?;
        on_second.set_on(&second)?;
        on_first.expect_on(&first)?;
        on_second.expect_on(&second)?;
    }
    Ok(())
}

/// A new schema has the documented defaults.
#[case(
    clause = "FILE-033",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_schema_set_buf_size"),
    catches = ["file-default-buffer-size-wrong", "file-reconnect-time-reads-timeout"],
)]
fn a_new_schema_has_the_documented_defaults(dut: &Dut) -> Outcome {
    const SERVICE: &str = "/opt/mellanox/doca/services/telemetry";
    let schema = legal(dut.exporter()?.schema_init("defaults"))?;
    // The reference says "1MB" and "1 hour", which leaves the exact numbers open.
    let max_file_size = legal(schema.file_write_max_size())?;
    let max_file_age = legal(schema.file_write_max_age())?;
    dut.observe("size limit", max_file_size);
    dut.observe("age limit", max_file_age);
    let defaults = Settings {
        buffer_size: DEFAULT_BUFFER_SIZE,
        data_root: format!("{SERVICE}/data").into(),
        max_file_size: if max_file_size == 1_000_000 {
            max_file_size
        } else {
            1 << 20
        },
        max_file_age,
        sockets_dir: format!("{SERVICE}/ipc_sockets").into(),
        reconnect_time: 100,
        reconnect_tries: 3,
        socket_timeout: 3000,
    };
    defaults.expect_on(&schema)
}
