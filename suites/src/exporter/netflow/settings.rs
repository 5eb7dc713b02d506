//! NetFlow's own copies of the buffer, file and IPC settings.

use std::path::Path;

use doca_hil_harness::exporter::{new_data_root, path_text};
use doca_hil_harness::prelude::*;

/// Each NetFlow setting reads back as it was set.
#[case(
    clause = "NETFLOW-SETTINGS-001",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_get_buf_size"),
    catches = ["netflow-buffer-size-reads-back-default"],
)]
fn settings_read_back(dut: &Dut) -> Outcome {
    let netflow = dut.exporter()?.netflow();
    legal(netflow.init(1))?;
    for (buffer, size, age) in [
        (8192, 65_537, 2_000_003),
        (1 << 20, (1 << 32) + 5, (1 << 40) + 7),
    ] {
        let (root, sockets) = (new_data_root(dut)?, new_data_root(dut)?);
        legal(netflow.set_buf_size(buffer))?;
        legal(netflow.set_file_write_max_size(size))?;
        legal(netflow.set_file_write_max_age(age))?;
        legal(netflow.set_buf_data_root(path_text(&root)?))?;
        legal(netflow.set_ipc_sockets_dir(path_text(&sockets)?))?;

        expect_eq("the buffer size", legal(netflow.buf_size())?, buffer)?;
        expect_eq(
            "the file size limit",
            legal(netflow.file_write_max_size())?,
            size,
        )?;
        expect_eq(
            "the file age limit",
            legal(netflow.file_write_max_age())?,
            age,
        )?;
        expect_eq(
            "the data root",
            Path::new(&legal(netflow.buf_data_root())?),
            &root,
        )?;
        expect_eq(
            "the socket folder",
            Path::new(&legal(netflow.ipc_sockets_dir())?),
            &sockets,
        )?;
    }
    legal(netflow.destroy())
}

/// NetFlow's buffer size and folders start at their documented defaults.
#[case(
    clause = "NETFLOW-SETTINGS-002",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_set_buf_size"),
    catches = ["file-default-buffer-size-wrong"],
)]
fn settings_have_their_defaults(dut: &Dut) -> Outcome {
    let (netflow, home) = (
        dut.exporter()?.netflow(),
        Path::new("/opt/mellanox/doca/services/telemetry"),
    );
    legal(netflow.init(1))?;
    expect_eq("the buffer size", legal(netflow.buf_size())?, 60_000)?;
    expect_eq(
        "the data root",
        Path::new(&legal(netflow.buf_data_root())?),
        &home.join("data"),
    )?;
    expect_eq(
        "the socket folder",
        Path::new(&legal(netflow.ipc_sockets_dir())?),
        &home.join("ipc_sockets"),
    )?;
    // The reference says "1MB" and "1 hour", and not what those are as numbers.
    dut.observe("file size limit", legal(netflow.file_write_max_size())?);
    dut.observe("file age limit", legal(netflow.file_write_max_age())?);
    legal(netflow.destroy())
}
