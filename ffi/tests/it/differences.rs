//! Prototypes and enums are compared by ABI.

use std::ptr;

use doca_hil_ffi::{Layouts, Status, Subject, sys};
use rstest::rstest;

use crate::support::{TinyDoca, open_with_headers};

#[rstest]
#[case::qualifier(
    "doca_dev.h",
    "const struct doca_devinfo *",
    "struct doca_devinfo *restrict "
)]
#[case::typedef_name(
    "doca_telemetry_exporter.h",
    "doca_telemetry_exporter_label_set_id_t",
    "doca_labels_t"
)]
#[case::added_enumerator(
    "doca_error.h",
    "DOCA_SUCCESS = 0,",
    "DOCA_SUCCESS = 0, DOCA_ERROR_NEW = 99,"
)]
#[case::older_enum("doca_error.h", "DOCA_ERROR_DEVICE_FATAL_ERROR = 31,", "")]
#[case::tagged_union(
    "doca_telemetry_exporter.h",
    "typedef union {",
    "typedef union doca_any_value {"
)]
#[case::removed_function("doca_dev.h", "doca_error_t doca_dev_close(struct doca_dev *dev);", "")]
#[case::deprecated(
    "doca_dev.h",
    "doca_error_t doca_dev_close",
    "__attribute__((deprecated)) doca_error_t doca_dev_close"
)]
fn spelling_is_no_difference(#[case] header: &str, #[case] old: &str, #[case] new: &str) {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.edit_header(header, old, new);
    assert_eq!(
        Layouts::from_include_dir(&tiny.path("include"))
            .unwrap()
            .differences_from_ours(),
        []
    );
}

#[rstest]
#[case::wider_output("diag", "uint32_t *bytes_out", "uint64_t *bytes_out", Subject::Function, &["get_sample_size"])]
#[case::lost_parameter("diag", " uint8_t force_ownership,", "", Subject::Function, &["create"])]
#[case::other_handle("diag", "create(\n    struct doca_dev *", "create(struct doca_devinfo *", Subject::Function, &["create"])]
#[case::renumbered("diag", "SYNC_START = 1", "SYNC_START = 2", Subject::Enum, &["get_sync_mode", "set_sync_mode"])]
#[case::enum_in_a_struct("phy", "GOP_NA = 15", "GOP_NA = 2", Subject::Enum, &["get_troubleshooting_info"])]
#[case::by_value_struct(
    "pci", "uint8_t depth;\n    uint8_t pci_index;", "uint8_t pci_index; uint8_t depth;", Subject::Record,
    &["get_latency_histogram_dimensions", "read_latency_histogram", "read_management_info", "read_perf_counters_1"]
)]
fn a_real_difference_names_only_its_users(
    #[case] domain: &str,
    #[case] old: &str,
    #[case] new: &str,
    #[case] subject: Subject,
    #[case] users: &[&str],
) {
    let tiny = TinyDoca::new("3.6.0000");
    tiny.edit_header(&format!("doca_telemetry_{domain}.h"), old, new);
    let differences = Layouts::from_include_dir(&tiny.path("include"))
        .unwrap()
        .differences_from_ours();
    let found: Vec<_> = differences
        .into_iter()
        .map(|difference| (difference.subject, difference.functions))
        .collect();
    let users = users
        .iter()
        .map(|user| format!("doca_telemetry_{domain}_{user}"))
        .collect();
    assert_eq!(found, [(subject, users)]);
}

#[test]
fn a_function_that_differs_is_not_called() {
    let tiny = TinyDoca::complete("3.6.0000");
    tiny.edit_header(
        "doca_telemetry_diag.h",
        "diag_start(struct",
        "diag_start(int flags, struct",
    );
    let doca = open_with_headers(&tiny);

    // SAFETY: the tiny libraries ignore their arguments.
    let (refused, other) = unsafe {
        (
            doca.raw().doca_telemetry_diag_start(ptr::null_mut()),
            doca.raw().doca_telemetry_exporter_netflow_start(),
        )
    };
    assert_eq!(refused.status, Status::Incompatible);
    assert!(
        refused
            .defect
            .unwrap()
            .contains("int32 (int32, struct doca_telemetry_diag*) there")
    );
    assert!(
        !doca
            .trace_log()
            .called
            .contains("doca_telemetry_diag_start")
    );
    assert!(matches!(other.status, Status::Returned(code) if code.0 == sys::DOCA_ERROR_BAD_STATE));
}
