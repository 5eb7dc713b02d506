//! The device and log wrappers, against libraries that keep and break their promises.

use std::fs::{self, File};

use doca_hil_ffi::{Doca, Guarded, Out, sys};
use rstest::rstest;

use crate::support::TinyDoca;

const ONE_DEVICE: &str = r#"
    #include <string.h>
    static void *list[] = {"info"};
    int doca_devinfo_create_list(void ***out, unsigned *count) { *out = list; *count = 1; return 0; }
    int doca_devinfo_destroy_list(void **list) { return 0; }
    int doca_dev_close(void *dev) { return 0; }
    void *doca_dev_as_devinfo(void *dev) { return "info"; }
"#;

fn with_common(source: &str) -> (TinyDoca, &'static Doca) {
    let tiny = TinyDoca::complete("3.6.0000");
    tiny.build_common(source);
    let doca = tiny.open().unwrap();
    (tiny, doca)
}

#[test]
fn a_device_outlives_its_list_and_is_closed_once() {
    let (_tiny, doca) = with_common(&format!(
        r#"{ONE_DEVICE}
        int doca_dev_open(void *info, void **out) {{ *out = "dev"; return 0; }}
        int doca_devinfo_get_pci_addr_str(void *info, char *out) {{ strcpy(out, "0000:03:00.0"); return 0; }}"#
    ));
    let device = doca
        .devices()
        .value
        .unwrap()
        .iter()
        .next()
        .unwrap()
        .open()
        .value
        .unwrap();
    assert_eq!(device.info().pci_address().value.unwrap(), "0000:03:00.0");
    assert!(device.close().succeeded());
    let calls: Vec<_> = doca
        .trace_log()
        .calls
        .into_iter()
        .map(|call| call.function)
        .collect();
    assert_eq!(
        calls[3..],
        [
            "doca_devinfo_destroy_list",
            "doca_devinfo_get_pci_addr_str",
            "doca_dev_close"
        ]
    );
}

#[rstest]
#[case::null_handle(
    "int doca_dev_open(void *info, void **out) { *out = 0; return 0; }",
    "NULL handle"
)]
#[case::no_handle("int doca_dev_open(void) { return 0; }", "unwritten")]
#[case::long_text(
    r#"int doca_devinfo_get_pci_addr_str(void *info, char *out) { strcpy(out, "10000:03:00.0"); return 0; }"#,
    "1 bytes past the end of an output of 13 bytes; its text does not end"
)]
#[case::wide_scalar(
    "int doca_devinfo_get_vhca_id(void *info, int *out) { *out = 1; return 0; }",
    "2 bytes past the end"
)]
fn a_broken_promise_is_a_defect(#[case] function: &str, #[case] expected: &str) {
    let (_tiny, doca) = with_common(&format!("{ONE_DEVICE}{function}"));
    let list = doca.devices().value.unwrap();
    let info = list.iter().next().unwrap();
    let defect = info
        .open()
        .defect
        .or(info.pci_address().defect)
        .or(info.vhca_id().defect)
        .unwrap();
    assert!(defect.contains(expected), "{defect}");
}

#[test]
fn an_empty_list_needs_no_array() {
    let (_tiny, doca) = with_common(
        "int doca_devinfo_create_list(void *out, unsigned *count) { *count = 0; return 0; }",
    );
    let call = doca.devices();
    assert_eq!((call.value.unwrap().iter().len(), call.defect), (0, None));
}

#[test]
fn the_librarys_log_is_captured_unbuffered_at_trace_level() {
    let (tiny, doca) = with_common(
        r#"#include <stdio.h>
        int doca_log_backend_create_with_file_sdk(FILE *file, FILE **out) { *out = file; return 0; }
        int doca_log_backend_set_sdk_level(FILE *backend, unsigned level) { fprintf(backend, "%u ", level); return 0; }"#,
    );
    assert!(
        doca.capture_log(File::create(tiny.path("log")).unwrap())
            .succeeded()
    );
    doca.set_log_level(sys::DOCA_LOG_LEVEL_WARNING);
    assert_eq!(fs::read_to_string(tiny.path("log")).unwrap(), "70 40 ");
}

#[test]
fn a_guarded_buffer_shows_what_happened_to_it() {
    let mut buffer = Guarded::new(16);
    buffer.bytes_mut()[..8].copy_from_slice(&7u64.to_ne_bytes());
    assert_eq!(
        (
            buffer.items::<u64>(1),
            buffer.written_len(),
            buffer.overrun()
        ),
        (Ok(vec![7]), 8, None)
    );
    assert!(
        buffer
            .items::<u64>(2)
            .unwrap_err()
            .contains("entry 1 of 2 unwritten")
    );
    assert!(buffer.items::<u64>(3).unwrap_err().contains("room for 2"));
    // SAFETY: the buffer has room to spare before its start.
    unsafe { buffer.as_mut_ptr::<u8>().sub(1).write(0) };
    assert!(buffer.overrun().unwrap().contains("before the start"));
    assert!(Guarded::for_items(u32::MAX as usize, 8).is_err());
}

#[test]
fn no_expected_byte_is_taken_for_unwritten() {
    for expected in 0..=u8::MAX {
        let mut out = Out::<u8>::expecting(expected.into());
        assert!(out.written().is_err());
        // SAFETY: the pointer is to a byte of `out`.
        unsafe { out.as_mut_ptr().write(expected) };
        assert_eq!(out.written(), Ok(expected));
    }
}
