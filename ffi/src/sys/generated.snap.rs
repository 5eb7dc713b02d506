// Written by bindgen from ffi/include. `ci/accept` renews it.

#[repr(C)]
#[derive(Default)]
pub struct __IncompleteArrayField<T>(::core::marker::PhantomData<T>, [T; 0]);
impl<T> __IncompleteArrayField<T> {
    #[inline]
    pub const fn new() -> Self {
        __IncompleteArrayField(::core::marker::PhantomData, [])
    }
    #[inline]
    pub fn as_ptr(&self) -> *const T {
        self as *const _ as *const T
    }
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self as *mut _ as *mut T
    }
    #[inline]
    pub unsafe fn as_slice(&self, len: usize) -> &[T] {
        unsafe { ::core::slice::from_raw_parts(self.as_ptr(), len) }
    }
    #[inline]
    pub unsafe fn as_mut_slice(&mut self, len: usize) -> &mut [T] {
        unsafe { ::core::slice::from_raw_parts_mut(self.as_mut_ptr(), len) }
    }
}
impl<T> ::core::fmt::Debug for __IncompleteArrayField<T> {
    fn fmt(&self, fmt: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        fmt.write_str("__IncompleteArrayField")
    }
}
pub const DOCA_DEVINFO_PCI_ADDR_SIZE: u32 = 13;
pub const DOCA_DEVINFO_PCI_BDF_SIZE: u32 = 8;
pub const DOCA_DEVINFO_REP_PCI_ADDR_SIZE: u32 = 13;
pub const DOCA_DEVINFO_REP_PCI_BDF_SIZE: u32 = 8;
pub const DOCA_DEVINFO_IBDEV_NAME_SIZE: u32 = 64;
pub const DOCA_DEVINFO_IFACE_NAME_SIZE: u32 = 256;
pub const DOCA_DEVINFO_MAC_ADDR_SIZE: u32 = 6;
pub const DOCA_DEVINFO_VUID_SIZE: u32 = 128;
pub const DOCA_DEVINFO_REP_VUID_SIZE: u32 = 128;
pub const DOCA_TELEMETRY_DPA_PROCESS_NAME_SIZE: u32 = 17;
pub const DOCA_TELEMETRY_DPA_THREAD_NAME_SIZE: u32 = 17;
pub const DOCA_GUID_SIZE: u32 = 16;
pub const DOCA_TELEMETRY_EXPORTER_HISTOGRAM_TIMESTAMP_UPDATE: u32 = 0;
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_BOOL: &::core::ffi::CStr = c"bool";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_CHAR: &::core::ffi::CStr = c"char";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_SHORT: &::core::ffi::CStr = c"short";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT: &::core::ffi::CStr = c"int";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_LONG: &::core::ffi::CStr = c"long";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_LONGLONG: &::core::ffi::CStr = c"long long";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UCHAR: &::core::ffi::CStr = c"unsigned char";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_USHORT: &::core::ffi::CStr = c"unsigned short";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT: &::core::ffi::CStr = c"unsigned int";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_ULONG: &::core::ffi::CStr = c"unsigned long";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_ULONGLONG: &::core::ffi::CStr = c"unsigned long long";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_FLOAT: &::core::ffi::CStr = c"float";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_DOUBLE: &::core::ffi::CStr = c"double";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT8: &::core::ffi::CStr = c"int8_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT16: &::core::ffi::CStr = c"int16_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT32: &::core::ffi::CStr = c"int32_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_INT64: &::core::ffi::CStr = c"int64_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT8: &::core::ffi::CStr = c"uint8_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT16: &::core::ffi::CStr = c"uint16_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT32: &::core::ffi::CStr = c"uint32_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_UINT64: &::core::ffi::CStr = c"uint64_t";
pub const DOCA_TELEMETRY_EXPORTER_FIELD_TYPE_TIMESTAMP: &::core::ffi::CStr = c"uint64_t";
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_BYTES: u32 = 1;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_BYTES_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_PKTS: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_PKTS_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_PROTOCOL: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_PROTOCOL_DEFAULT_LENGTH: u32 = 1;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_SRC_TOS: u32 = 5;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_SRC_TOS_DEFAULT_LENGTH: u32 = 1;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_TCP_FLAGS: u32 = 6;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_TCP_FLAGS_DEFAULT_LENGTH: u32 = 1;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_L4_SRC_PORT: u32 = 7;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_L4_SRC_PORT_DEFAULT_LENGTH: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV4_SRC_ADDR: u32 = 8;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV4_SRC_ADDR_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_SRC_MASK: u32 = 9;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_SRC_MASK_DEFAULT_LENGTH: u32 = 1;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_INPUT_SNMP: u32 = 10;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_INPUT_SNMP_DEFAULT_LENGTH: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_L4_DST_PORT: u32 = 11;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_L4_DST_PORT_DEFAULT_LENGTH: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV4_DST_ADDR: u32 = 12;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV4_DST_ADDR_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_DST_MASK: u32 = 13;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_DST_MASK_DEFAULT_LENGTH: u32 = 1;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_OUTPUT_SNMP: u32 = 14;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_OUTPUT_SNMP_DEFAULT_LENGTH: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV4_NEXT_HOP: u32 = 15;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV4_NEXT_HOP_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_SRC_AS: u32 = 16;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_SRC_AS_DEFAULT_LENGTH: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_DST_AS: u32 = 17;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_DST_AS_DEFAULT_LENGTH: u32 = 2;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_LAST_SWITCHED: u32 = 21;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_LAST_SWITCHED_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_FIRST_SWITCHED: u32 = 22;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_FIRST_SWITCHED_DEFAULT_LENGTH: u32 = 4;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV6_SRC_ADDR: u32 = 27;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV6_SRC_ADDR_DEFAULT_LENGTH: u32 = 16;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV6_DST_ADDR: u32 = 28;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV6_DST_ADDR_DEFAULT_LENGTH: u32 = 16;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV6_NEXT_HOP: u32 = 62;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_IPV6_NEXT_HOP_DEFAULT_LENGTH: u32 = 16;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_APPLICATION_NAME: u32 = 96;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_APPLICATION_NAME_DEFAULT_LENGTH: u32 = 64;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_CONNECTION_TRANSACTION_ID: u32 = 280;
pub const DOCA_TELEMETRY_EXPORTER_NETFLOW_CONNECTION_TRANSACTION_ID_DEFAULT_LENGTH: u32 = 8;
pub const DOCA_NETFLOW_DEFAULT_PORT: u32 = 2055;
pub const DOCA_VERSION_MAJOR: u32 = 3;
pub const DOCA_VERSION_MINOR: u32 = 6;
pub const DOCA_VERSION_PATCH: u32 = 0;
pub const DOCA_VERSION_STRING: &::core::ffi::CStr = c"3.6.0000";
pub const DOCA_TELEMETRY_PHY_MAX_LANES: u32 = 8;
pub const DOCA_TELEMETRY_PHY_FEC_MAX_BINS_RANGE: u32 = 16;
pub const DOCA_TELEMETRY_PHY_MAX_PAGES: u32 = 256;
pub const DOCA_TELEMETRY_PHY_TS_INFO_STATUS_MSG_STRING_SIZE: u32 = 237;
pub const DOCA_SUCCESS: doca_error = 0;
pub const DOCA_ERROR_UNKNOWN: doca_error = 1;
pub const DOCA_ERROR_NOT_PERMITTED: doca_error = 2;
pub const DOCA_ERROR_IN_USE: doca_error = 3;
pub const DOCA_ERROR_NOT_SUPPORTED: doca_error = 4;
pub const DOCA_ERROR_AGAIN: doca_error = 5;
pub const DOCA_ERROR_INVALID_VALUE: doca_error = 6;
pub const DOCA_ERROR_NO_MEMORY: doca_error = 7;
pub const DOCA_ERROR_INITIALIZATION: doca_error = 8;
pub const DOCA_ERROR_TIME_OUT: doca_error = 9;
pub const DOCA_ERROR_SHUTDOWN: doca_error = 10;
pub const DOCA_ERROR_CONNECTION_RESET: doca_error = 11;
pub const DOCA_ERROR_CONNECTION_ABORTED: doca_error = 12;
pub const DOCA_ERROR_CONNECTION_INPROGRESS: doca_error = 13;
pub const DOCA_ERROR_NOT_CONNECTED: doca_error = 14;
pub const DOCA_ERROR_NO_LOCK: doca_error = 15;
pub const DOCA_ERROR_NOT_FOUND: doca_error = 16;
pub const DOCA_ERROR_IO_FAILED: doca_error = 17;
pub const DOCA_ERROR_BAD_STATE: doca_error = 18;
pub const DOCA_ERROR_UNSUPPORTED_VERSION: doca_error = 19;
pub const DOCA_ERROR_OPERATING_SYSTEM: doca_error = 20;
pub const DOCA_ERROR_DRIVER: doca_error = 21;
pub const DOCA_ERROR_UNEXPECTED: doca_error = 22;
pub const DOCA_ERROR_ALREADY_EXIST: doca_error = 23;
pub const DOCA_ERROR_FULL: doca_error = 24;
pub const DOCA_ERROR_EMPTY: doca_error = 25;
pub const DOCA_ERROR_IN_PROGRESS: doca_error = 26;
pub const DOCA_ERROR_TOO_BIG: doca_error = 27;
pub const DOCA_ERROR_AUTHENTICATION: doca_error = 28;
pub const DOCA_ERROR_BAD_CONFIG: doca_error = 29;
pub const DOCA_ERROR_SKIPPED: doca_error = 30;
pub const DOCA_ERROR_DEVICE_FATAL_ERROR: doca_error = 31;
pub type doca_error = ::core::ffi::c_uint;
pub use self::doca_error as doca_error_t;
unsafe extern "C" {
    pub fn doca_error_get_name(error: doca_error_t) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn doca_error_get_descr(error: doca_error_t) -> *const ::core::ffi::c_char;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_argp_param {
    _unused: [u8; 0],
}
pub const DOCA_ARGP_TYPE_UNKNOWN: doca_argp_type = 0;
pub const DOCA_ARGP_TYPE_STRING: doca_argp_type = 1;
pub const DOCA_ARGP_TYPE_INT: doca_argp_type = 2;
pub const DOCA_ARGP_TYPE_BOOLEAN: doca_argp_type = 3;
pub type doca_argp_type = ::core::ffi::c_uint;
pub type doca_argp_param_cb_t = ::core::option::Option<
    unsafe extern "C" fn(
        value: *mut ::core::ffi::c_void,
        config: *mut ::core::ffi::c_void,
    ) -> doca_error_t,
>;
unsafe extern "C" {
    pub fn doca_argp_init(
        program_name: *const ::core::ffi::c_char,
        config: *mut ::core::ffi::c_void,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_argp_register_param(param: *mut doca_argp_param) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_argp_start(
        argc: ::core::ffi::c_int,
        argv: *mut *mut ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_argp_usage();
}
unsafe extern "C" {
    pub fn doca_argp_destroy() -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_argp_param_create(param_out: *mut *mut doca_argp_param) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_argp_param_set_short_name(
        param: *mut doca_argp_param,
        name: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_argp_param_set_long_name(
        param: *mut doca_argp_param,
        name: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_argp_param_set_arguments(
        param: *mut doca_argp_param,
        arguments: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_argp_param_set_description(
        param: *mut doca_argp_param,
        description: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_argp_param_set_callback(
        param: *mut doca_argp_param,
        callback: doca_argp_param_cb_t,
    );
}
unsafe extern "C" {
    pub fn doca_argp_param_set_type(param: *mut doca_argp_param, kind: doca_argp_type);
}
unsafe extern "C" {
    pub fn doca_argp_param_set_mandatory(param: *mut doca_argp_param);
}
unsafe extern "C" {
    pub fn doca_argp_param_set_multiplicity(param: *mut doca_argp_param);
}
pub const DOCA_PCI_FUNC_TYPE_PF: doca_pci_func_type = 0;
pub const DOCA_PCI_FUNC_TYPE_VF: doca_pci_func_type = 1;
pub const DOCA_PCI_FUNC_TYPE_SF: doca_pci_func_type = 2;
pub type doca_pci_func_type = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Debug)]
pub struct doca_devinfo {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_dev {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_devinfo_rep {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_dev_rep {
    _unused: [u8; 0],
}
pub const DOCA_DEVINFO_REP_FILTER_ALL: doca_devinfo_rep_filter = 0;
pub const DOCA_DEVINFO_REP_FILTER_NET: doca_devinfo_rep_filter = 2;
pub const DOCA_DEVINFO_REP_FILTER_EMULATED: doca_devinfo_rep_filter = 4;
pub type doca_devinfo_rep_filter = ::core::ffi::c_uint;
unsafe extern "C" {
    pub fn doca_devinfo_create_list(
        list_out: *mut *mut *mut doca_devinfo,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_destroy_list(list: *mut *mut doca_devinfo) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_dev_open(devinfo: *mut doca_devinfo, dev_out: *mut *mut doca_dev) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_dev_close(dev: *mut doca_dev) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_dev_as_devinfo(dev: *const doca_dev) -> *mut doca_devinfo;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_pci_addr_str(
        devinfo: *const doca_devinfo,
        address: *mut ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_is_equal_pci_addr(
        devinfo: *const doca_devinfo,
        address: *const ::core::ffi::c_char,
        equal_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_ibdev_name(
        devinfo: *const doca_devinfo,
        name: *mut ::core::ffi::c_char,
        size: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_iface_name(
        devinfo: *const doca_devinfo,
        name: *mut ::core::ffi::c_char,
        size: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_mac_addr(
        devinfo: *const doca_devinfo,
        address: *mut u8,
        size: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_vhca_id(devinfo: *const doca_devinfo, id_out: *mut u16)
        -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_active_rate(
        devinfo: *const doca_devinfo,
        rate_out: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_get_pci_func_type(
        devinfo: *const doca_devinfo,
        type_out: *mut doca_pci_func_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_cap_is_filter_all_supported(
        devinfo: *const doca_devinfo,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_cap_is_filter_net_supported(
        devinfo: *const doca_devinfo,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_cap_is_filter_emulated_supported(
        devinfo: *const doca_devinfo,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_create_list(
        dev: *mut doca_dev,
        filter: ::core::ffi::c_int,
        list_out: *mut *mut *mut doca_devinfo_rep,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_destroy_list(list: *mut *mut doca_devinfo_rep) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_dev_rep_open(
        rep_info: *mut doca_devinfo_rep,
        rep_out: *mut *mut doca_dev_rep,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_dev_rep_close(rep: *mut doca_dev_rep) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_dev_rep_as_devinfo(rep: *mut doca_dev_rep) -> *mut doca_devinfo_rep;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_get_pci_addr_str(
        rep_info: *const doca_devinfo_rep,
        address: *mut ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_is_equal_pci_addr(
        rep_info: *const doca_devinfo_rep,
        address: *const ::core::ffi::c_char,
        equal_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_get_iface_name(
        rep_info: *const doca_devinfo_rep,
        name: *mut ::core::ffi::c_char,
        size: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_get_vuid(
        rep_info: *const doca_devinfo_rep,
        vuid: *mut ::core::ffi::c_char,
        size: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_get_vhca_id(
        rep_info: *const doca_devinfo_rep,
        id_out: *mut u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_devinfo_rep_get_pci_func_type(
        rep_info: *const doca_devinfo_rep,
        type_out: *mut doca_pci_func_type,
    ) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_log_backend {
    _unused: [u8; 0],
}
pub const DOCA_LOG_LEVEL_DISABLE: doca_log_level = 10;
pub const DOCA_LOG_LEVEL_CRIT: doca_log_level = 20;
pub const DOCA_LOG_LEVEL_ERROR: doca_log_level = 30;
pub const DOCA_LOG_LEVEL_WARNING: doca_log_level = 40;
pub const DOCA_LOG_LEVEL_INFO: doca_log_level = 50;
pub const DOCA_LOG_LEVEL_DEBUG: doca_log_level = 60;
pub const DOCA_LOG_LEVEL_TRACE: doca_log_level = 70;
pub type doca_log_level = ::core::ffi::c_uint;
unsafe extern "C" {
    pub fn doca_log_backend_create_standard() -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_file(
        file: *mut FILE,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_fd(
        fd: ::core::ffi::c_int,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_buf(
        buffer: *mut ::core::ffi::c_char,
        capacity: usize,
        flush: ::core::option::Option<unsafe extern "C" fn(text: *mut ::core::ffi::c_char)>,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_syslog(
        name: *const ::core::ffi::c_char,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_file_sdk(
        file: *mut FILE,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_fd_sdk(
        fd: ::core::ffi::c_int,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_buf_sdk(
        buffer: *mut ::core::ffi::c_char,
        capacity: usize,
        flush: ::core::option::Option<unsafe extern "C" fn(text: *mut ::core::ffi::c_char)>,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_create_with_syslog_sdk(
        name: *const ::core::ffi::c_char,
        backend_out: *mut *mut doca_log_backend,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_backend_set_sdk_level(
        backend: *mut doca_log_backend,
        level: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_level_set_global_sdk_limit(level: u32) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_log_level_get_global_sdk_limit() -> u32;
}
unsafe extern "C" {
    pub fn hil_sim_log(
        level: u32,
        source: *const ::core::ffi::c_char,
        message: *const ::core::ffi::c_char,
    );
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_adp_retx {
    _unused: [u8; 0],
}
pub const DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_NSEC: doca_telemetry_adp_retx_hist_time_unit = 1;
pub const DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC: doca_telemetry_adp_retx_hist_time_unit = 2;
pub const DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC_100: doca_telemetry_adp_retx_hist_time_unit =
    4;
pub const DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_MSEC: doca_telemetry_adp_retx_hist_time_unit = 8;
pub type doca_telemetry_adp_retx_hist_time_unit = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_FIXED:
    doca_telemetry_adp_retx_hist_bin_width_mode = 0;
pub const DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_DOUBLE:
    doca_telemetry_adp_retx_hist_bin_width_mode = 1;
pub type doca_telemetry_adp_retx_hist_bin_width_mode = ::core::ffi::c_uint;
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_cap_is_supported(devinfo: *const doca_devinfo) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_cap_histogram_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_cap_get_hist_max_bins(
        devinfo: *const doca_devinfo,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_cap_get_hist_time_units(
        devinfo: *const doca_devinfo,
        mask_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_create(
        dev: *mut doca_dev,
        ctx_out: *mut *mut doca_telemetry_adp_retx,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_start(ctx: *mut doca_telemetry_adp_retx) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_stop(ctx: *mut doca_telemetry_adp_retx) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_destroy(ctx: *mut doca_telemetry_adp_retx) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_num_bins(
        ctx: *mut doca_telemetry_adp_retx,
        count: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_num_bins(
        ctx: *mut doca_telemetry_adp_retx,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_bin0_width(
        ctx: *mut doca_telemetry_adp_retx,
        width: u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_bin0_width(
        ctx: *mut doca_telemetry_adp_retx,
        width_out: *mut u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_bin1_width(
        ctx: *mut doca_telemetry_adp_retx,
        width: u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_bin1_width(
        ctx: *mut doca_telemetry_adp_retx,
        width_out: *mut u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_bin_width_mode(
        ctx: *mut doca_telemetry_adp_retx,
        mode: doca_telemetry_adp_retx_hist_bin_width_mode,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_bin_width_mode(
        ctx: *mut doca_telemetry_adp_retx,
        mode_out: *mut doca_telemetry_adp_retx_hist_bin_width_mode,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_time_unit(
        ctx: *mut doca_telemetry_adp_retx,
        unit: doca_telemetry_adp_retx_hist_time_unit,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_time_unit(
        ctx: *mut doca_telemetry_adp_retx,
        unit_out: *mut doca_telemetry_adp_retx_hist_time_unit,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_clear_on_read(
        ctx: *mut doca_telemetry_adp_retx,
        clear: u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_clear_on_read(
        ctx: *mut doca_telemetry_adp_retx,
        clear_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_count_enable(
        ctx: *mut doca_telemetry_adp_retx,
        enable: u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_count_enable(
        ctx: *mut doca_telemetry_adp_retx,
        enable_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_set_hist_vhca_id(
        ctx: *mut doca_telemetry_adp_retx,
        id: u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_unset_hist_vhca_id(
        ctx: *mut doca_telemetry_adp_retx,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_get_hist_vhca_id(
        ctx: *mut doca_telemetry_adp_retx,
        is_set_out: *mut u8,
        id_out: *mut u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_detect_hist_conf_change(
        ctx: *mut doca_telemetry_adp_retx,
        changed_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_adp_retx_read_hist_bins(
        ctx: *mut doca_telemetry_adp_retx,
        count_out: *mut u32,
        bins: *mut u64,
    ) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_diag {
    _unused: [u8; 0],
}
pub const DOCA_TELEMETRY_DIAG_SYNC_MODE_NO_SYNC: doca_telemetry_diag_sync_mode = 0;
pub const DOCA_TELEMETRY_DIAG_SYNC_MODE_SYNC_START: doca_telemetry_diag_sync_mode = 1;
pub type doca_telemetry_diag_sync_mode = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE: doca_telemetry_diag_sample_mode = 0;
pub const DOCA_TELEMETRY_DIAG_SAMPLE_MODE_REPETITIVE: doca_telemetry_diag_sample_mode = 1;
pub const DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND: doca_telemetry_diag_sample_mode = 2;
pub type doca_telemetry_diag_sample_mode = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_FRC: doca_telemetry_diag_timestamp_source = 0;
pub const DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_RTC: doca_telemetry_diag_timestamp_source = 1;
pub type doca_telemetry_diag_timestamp_source = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0: doca_telemetry_diag_output_format = 0;
pub const DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1: doca_telemetry_diag_output_format = 1;
pub const DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_2: doca_telemetry_diag_output_format = 2;
pub type doca_telemetry_diag_output_format = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_diag_data_sample_format_0_value {
    pub data_id: u64,
    pub timestamp_h: u32,
    pub timestamp_l: u32,
    pub data_value: u64,
}
#[repr(C)]
#[derive(Debug, Default)]
pub struct doca_telemetry_diag_data_sample_format_0 {
    pub sample_id: u32,
    pub reserved: u32,
    pub value: __IncompleteArrayField<doca_telemetry_diag_data_sample_format_0_value>,
}
#[repr(C)]
#[derive(Debug, Default)]
pub struct doca_telemetry_diag_data_sample_format_1 {
    pub sample_id: u32,
    pub earliest_data_timestamp_h: u32,
    pub earliest_data_timestamp_l: u32,
    pub latest_data_timestamp_l: u32,
    pub data_value: __IncompleteArrayField<u64>,
}
#[repr(C)]
#[derive(Debug, Default)]
pub struct doca_telemetry_diag_data_sample_format_2 {
    pub sample_id: u32,
    pub earliest_data_timestamp_h: u32,
    pub earliest_data_timestamp_l: u32,
    pub latest_data_timestamp_l: u32,
    pub data_value: __IncompleteArrayField<u32>,
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_is_supported(devinfo: *const doca_devinfo) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_get_max_num_data_ids(
        devinfo: *const doca_devinfo,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_get_log_max_num_samples(
        devinfo: *const doca_devinfo,
        log_samples_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_is_data_clear_supported(
        devinfo: *const doca_devinfo,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_is_sync_start_supported(
        devinfo: *const doca_devinfo,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_is_sample_mode_supported(
        devinfo: *const doca_devinfo,
        mode: doca_telemetry_diag_sample_mode,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_cap_is_data_timestamp_source_supported(
        devinfo: *const doca_devinfo,
        source: doca_telemetry_diag_timestamp_source,
        supported_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_create(
        dev: *mut doca_dev,
        force_ownership: u8,
        ctx_out: *mut *mut doca_telemetry_diag,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_destroy(ctx: *mut doca_telemetry_diag) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_output_format(
        ctx: *mut doca_telemetry_diag,
        format: doca_telemetry_diag_output_format,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_output_format(
        ctx: *mut doca_telemetry_diag,
        format_out: *mut doca_telemetry_diag_output_format,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_sample_period(
        ctx: *mut doca_telemetry_diag,
        nanoseconds: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_sample_period(
        ctx: *mut doca_telemetry_diag,
        nanoseconds_out: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_log_max_num_samples(
        ctx: *mut doca_telemetry_diag,
        log_samples: u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_log_max_num_samples(
        ctx: *mut doca_telemetry_diag,
        log_samples_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_max_num_data_ids(
        ctx: *mut doca_telemetry_diag,
        count: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_max_num_data_ids(
        ctx: *mut doca_telemetry_diag,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_sync_mode(
        ctx: *mut doca_telemetry_diag,
        mode: doca_telemetry_diag_sync_mode,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_sync_mode(
        ctx: *mut doca_telemetry_diag,
        mode_out: *mut doca_telemetry_diag_sync_mode,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_sample_mode(
        ctx: *mut doca_telemetry_diag,
        mode: doca_telemetry_diag_sample_mode,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_sample_mode(
        ctx: *mut doca_telemetry_diag,
        mode_out: *mut doca_telemetry_diag_sample_mode,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_data_clear(
        ctx: *mut doca_telemetry_diag,
        clear: u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_data_clear(
        ctx: *mut doca_telemetry_diag,
        clear_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_set_data_timestamp_source(
        ctx: *mut doca_telemetry_diag,
        source: doca_telemetry_diag_timestamp_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_data_timestamp_source(
        ctx: *mut doca_telemetry_diag,
        source_out: *mut doca_telemetry_diag_timestamp_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_apply_config(ctx: *mut doca_telemetry_diag) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_check_data_id(
        ctx: *mut doca_telemetry_diag,
        data_id: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_apply_counters_list_by_id(
        ctx: *mut doca_telemetry_diag,
        data_ids: *const u64,
        count: u32,
        failed_id_out: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_num_applied_counters(
        ctx: *mut doca_telemetry_diag,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_applied_counters_list_by_id(
        ctx: *mut doca_telemetry_diag,
        capacity: u32,
        data_ids: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_start(ctx: *mut doca_telemetry_diag) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_get_sample_size(
        ctx: *mut doca_telemetry_diag,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_query_counters(
        ctx: *mut doca_telemetry_diag,
        samples: *mut ::core::ffi::c_void,
        max_samples: u32,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_restart(ctx: *mut doca_telemetry_diag) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_reconfig_sample_period(
        ctx: *mut doca_telemetry_diag,
        nanoseconds: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_diag_stop(ctx: *mut doca_telemetry_diag) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_dpa {
    _unused: [u8; 0],
}
pub const DOCA_TELEMETRY_DPA_COUNTER_STATE_ACTIVE: doca_telemetry_dpa_counter_state = 1;
pub const DOCA_TELEMETRY_DPA_COUNTER_STATE_INACTIVE: doca_telemetry_dpa_counter_state = 2;
pub const DOCA_TELEMETRY_DPA_COUNTER_STATE_RESET: doca_telemetry_dpa_counter_state = 3;
pub type doca_telemetry_dpa_counter_state = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT: doca_telemetry_dpa_counter_type = 0;
pub const DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER: doca_telemetry_dpa_counter_type = 1;
pub type doca_telemetry_dpa_counter_type = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_EMPTY_SAMPLE: doca_telemetry_dpa_event_sample_type =
    0;
pub const DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_IN: doca_telemetry_dpa_event_sample_type =
    1;
pub const DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_SCHEDULE_OUT: doca_telemetry_dpa_event_sample_type =
    2;
pub const DOCA_TELEMETRY_DPA_EVENT_SAMPLE_TYPE_BUFFER_FULL: doca_telemetry_dpa_event_sample_type =
    255;
pub type doca_telemetry_dpa_event_sample_type = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_dpa_process_info {
    pub dpa_process_id: u32,
    pub num_of_threads: u32,
    pub process_name: [::core::ffi::c_char; 17usize],
}
pub type doca_telemetry_dpa_process_info_t = doca_telemetry_dpa_process_info;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_dpa_thread_info {
    pub dpa_process_id: u32,
    pub dpa_thread_id: u32,
    pub thread_name: [::core::ffi::c_char; 17usize],
}
pub type doca_telemetry_dpa_thread_info_t = doca_telemetry_dpa_thread_info;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_dpa_cumul_info {
    pub dpa_process_id: u32,
    pub dpa_thread_id: u32,
    pub time: u64,
    pub cycles: u64,
    pub instructions: u64,
    pub num_executions: u64,
}
pub type doca_telemetry_dpa_cumul_info_t = doca_telemetry_dpa_cumul_info;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct doca_telemetry_dpa_event_sample {
    pub timestamp: u64,
    pub cycles: u64,
    pub instructions: u32,
    pub dpa_thread_id: u32,
    pub eu_id: u16,
    pub sample_id_in_eu: u16,
    pub type_: doca_telemetry_dpa_event_sample_type,
}
impl Default for doca_telemetry_dpa_event_sample {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type doca_telemetry_dpa_event_sample_t = doca_telemetry_dpa_event_sample;
unsafe extern "C" {
    pub fn doca_telemetry_dpa_cap_is_supported(devinfo: *const doca_devinfo) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_all_process_id(
        devinfo: *const doca_devinfo,
        process_id_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_all_thread_id(
        devinfo: *const doca_devinfo,
        thread_id_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_create(
        dev: *mut doca_dev,
        ctx_out: *mut *mut doca_telemetry_dpa,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_start(ctx: *mut doca_telemetry_dpa) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_stop(ctx: *mut doca_telemetry_dpa) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_destroy(ctx: *mut doca_telemetry_dpa) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_set_max_perf_event_samples(
        ctx: *mut doca_telemetry_dpa,
        count: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_max_perf_event_samples(
        ctx: *mut doca_telemetry_dpa,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_perf_event_samples_size(
        ctx: *mut doca_telemetry_dpa,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_process_list_size(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_thread_list_size(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        thread_id: u32,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_cumul_samples_size(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        thread_id: u32,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_dpa_timer_freq(
        ctx: *mut doca_telemetry_dpa,
        kilohertz_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_counter_state(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        state_out: *mut doca_telemetry_dpa_counter_state,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_get_counter_type(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        type_out: *mut doca_telemetry_dpa_counter_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_counter_start(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        counter_type: doca_telemetry_dpa_counter_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_counter_stop(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        counter_type: doca_telemetry_dpa_counter_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_counter_restart(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        counter_type: doca_telemetry_dpa_counter_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_read_processes_list(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        count_out: *mut u32,
        processes: *mut doca_telemetry_dpa_process_info_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_read_thread_list(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        thread_id: u32,
        count_out: *mut u32,
        threads: *mut doca_telemetry_dpa_thread_info_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_read_cumul_info_list(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        thread_id: u32,
        count_out: *mut u32,
        totals: *mut doca_telemetry_dpa_cumul_info_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_dpa_read_perf_event_list(
        ctx: *mut doca_telemetry_dpa,
        process_id: u32,
        thread_id: u32,
        count_out: *mut u32,
        events: *mut doca_telemetry_dpa_event_sample_t,
    ) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_exporter_schema {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_exporter_source {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_exporter_type {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_exporter_field {
    _unused: [u8; 0],
}
pub type doca_guid_t = [u8; 16usize];
pub type doca_telemetry_exporter_type_index_t = u8;
pub type doca_telemetry_exporter_timestamp_t = u64;
pub type doca_telemetry_exporter_label_set_id_t = usize;
pub type doca_telemetry_exporter_histogram_id_t = usize;
pub type doca_telemetry_exporter_base_histogram_id_t = usize;
pub type doca_telemetry_exporter_otlp_logs_resource_id_t = usize;
pub type doca_telemetry_exporter_otlp_logs_scope_id_t = usize;
pub const DOCA_TELEMETRY_EXPORTER_IPC_STATUS_FAILED: doca_telemetry_exporter_ipc_status_t = -1;
pub const DOCA_TELEMETRY_EXPORTER_IPC_STATUS_CONNECTED: doca_telemetry_exporter_ipc_status_t = 0;
pub const DOCA_TELEMETRY_EXPORTER_IPC_STATUS_DISABLED: doca_telemetry_exporter_ipc_status_t = 1;
pub type doca_telemetry_exporter_ipc_status_t = ::core::ffi::c_int;
pub const DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_UNDEFINED:
    doca_telemetry_exporter_otlp_attribute_type_t = 0;
pub const DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_STRING:
    doca_telemetry_exporter_otlp_attribute_type_t = 1;
pub const DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_INT:
    doca_telemetry_exporter_otlp_attribute_type_t = 2;
pub const DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_DOUBLE:
    doca_telemetry_exporter_otlp_attribute_type_t = 3;
pub const DOCA_TELEMETRY_EXPORTER_OTLP_ATTRIBUTE_TYPE_BOOL:
    doca_telemetry_exporter_otlp_attribute_type_t = 4;
pub type doca_telemetry_exporter_otlp_attribute_type_t = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub union doca_telemetry_exporter_otlp_attribute_value_t {
    pub string_value: *const ::core::ffi::c_char,
    pub int_value: i64,
    pub double_value: f64,
    pub bool_value: bool,
}
impl Default for doca_telemetry_exporter_otlp_attribute_value_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_init(
        name: *const ::core::ffi::c_char,
        schema_out: *mut *mut doca_telemetry_exporter_schema,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_add_type(
        schema: *mut doca_telemetry_exporter_schema,
        name: *const ::core::ffi::c_char,
        event_type: *mut doca_telemetry_exporter_type,
        type_index_out: *mut doca_telemetry_exporter_type_index_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_start(
        schema: *mut doca_telemetry_exporter_schema,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_destroy(
        schema: *mut doca_telemetry_exporter_schema,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_buf_size(
        schema: *mut doca_telemetry_exporter_schema,
        bytes: u64,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_buf_size(
        schema: *mut doca_telemetry_exporter_schema,
        bytes_out: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_buf_data_root(
        schema: *mut doca_telemetry_exporter_schema,
        path: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_buf_data_root(
        schema: *mut doca_telemetry_exporter_schema,
        path_out: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_file_write_enabled(
        schema: *mut doca_telemetry_exporter_schema,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_file_write_max_size(
        schema: *mut doca_telemetry_exporter_schema,
        bytes: usize,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_file_write_max_size(
        schema: *mut doca_telemetry_exporter_schema,
        bytes_out: *mut usize,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_file_write_max_age(
        schema: *mut doca_telemetry_exporter_schema,
        microseconds: doca_telemetry_exporter_timestamp_t,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_file_write_max_age(
        schema: *mut doca_telemetry_exporter_schema,
        microseconds_out: *mut doca_telemetry_exporter_timestamp_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_ipc_enabled(
        schema: *mut doca_telemetry_exporter_schema,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_ipc_sockets_dir(
        schema: *mut doca_telemetry_exporter_schema,
        path: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_ipc_sockets_dir(
        schema: *mut doca_telemetry_exporter_schema,
        path_out: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_ipc_reconnect_time(
        schema: *mut doca_telemetry_exporter_schema,
        milliseconds: u32,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_ipc_reconnect_time(
        schema: *mut doca_telemetry_exporter_schema,
        milliseconds_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_ipc_reconnect_tries(
        schema: *mut doca_telemetry_exporter_schema,
        tries: u8,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_ipc_reconnect_tries(
        schema: *mut doca_telemetry_exporter_schema,
        tries_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_ipc_socket_timeout(
        schema: *mut doca_telemetry_exporter_schema,
        milliseconds: u32,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_ipc_socket_timeout(
        schema: *mut doca_telemetry_exporter_schema,
        milliseconds_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_opaque_events_enabled(
        schema: *mut doca_telemetry_exporter_schema,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_indexes(
        schema: *mut doca_telemetry_exporter_schema,
        type_index: doca_telemetry_exporter_type_index_t,
        field_names: *mut *const ::core::ffi::c_char,
        count: usize,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_get_indexes(
        schema: *mut doca_telemetry_exporter_schema,
        type_index: doca_telemetry_exporter_type_index_t,
        field_names_out: *mut *mut *const ::core::ffi::c_char,
        count_out: *mut usize,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_exporter_option(
        schema: *mut doca_telemetry_exporter_schema,
        key: *const ::core::ffi::c_char,
        value: *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_schema_set_exporter_enabled(
        schema: *mut doca_telemetry_exporter_schema,
        name: *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_type_create(
        type_out: *mut *mut doca_telemetry_exporter_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_type_add_field(
        event_type: *mut doca_telemetry_exporter_type,
        field: *mut doca_telemetry_exporter_field,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_type_destroy(
        event_type: *mut doca_telemetry_exporter_type,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_field_create(
        field_out: *mut *mut doca_telemetry_exporter_field,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_field_destroy(
        field: *mut doca_telemetry_exporter_field,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_field_set_name(
        field: *mut doca_telemetry_exporter_field,
        name: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_field_set_description(
        field: *mut doca_telemetry_exporter_field,
        description: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_field_set_type_name(
        field: *mut doca_telemetry_exporter_field,
        type_name: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_field_set_array_len(
        field: *mut doca_telemetry_exporter_field,
        elements: u16,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_create(
        schema: *mut doca_telemetry_exporter_schema,
        source_out: *mut *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_set_id(
        source: *mut doca_telemetry_exporter_source,
        id: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_set_tag(
        source: *mut doca_telemetry_exporter_source,
        tag: *const ::core::ffi::c_char,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_start(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_report(
        source: *mut doca_telemetry_exporter_source,
        type_index: doca_telemetry_exporter_type_index_t,
        records: *const ::core::ffi::c_void,
        count: ::core::ffi::c_int,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_opaque_report(
        source: *mut doca_telemetry_exporter_source,
        app_id: *const u8,
        user1: u64,
        user2: u64,
        data: *const ::core::ffi::c_void,
        size: u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_get_opaque_report_max_data_size(
        source: *mut doca_telemetry_exporter_source,
        size_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_flush(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_source_destroy(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_check_ipc_status(
        source: *mut doca_telemetry_exporter_source,
        status_out: *mut doca_telemetry_exporter_ipc_status_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_get_timestamp(
        timestamp_out: *mut doca_telemetry_exporter_timestamp_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_sleep(
        source: *mut doca_telemetry_exporter_source,
        period_us: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_create_context(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_destroy_context(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_constant_label(
        source: *mut doca_telemetry_exporter_source,
        name: *const ::core::ffi::c_char,
        value: *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_label_names(
        source: *mut doca_telemetry_exporter_source,
        names: *mut *const ::core::ffi::c_char,
        count: usize,
        label_set_out: *mut doca_telemetry_exporter_label_set_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_counter(
        source: *mut doca_telemetry_exporter_source,
        timestamp: u64,
        name: *const ::core::ffi::c_char,
        value: u64,
        label_set: doca_telemetry_exporter_label_set_id_t,
        label_values: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_counter_increment(
        source: *mut doca_telemetry_exporter_source,
        timestamp: u64,
        name: *const ::core::ffi::c_char,
        delta: u64,
        label_set: doca_telemetry_exporter_label_set_id_t,
        label_values: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_gauge(
        source: *mut doca_telemetry_exporter_source,
        timestamp: u64,
        name: *const ::core::ffi::c_char,
        value: f64,
        label_set: doca_telemetry_exporter_label_set_id_t,
        label_values: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_gauge_uint64(
        source: *mut doca_telemetry_exporter_source,
        timestamp: u64,
        name: *const ::core::ffi::c_char,
        value: u64,
        label_set: doca_telemetry_exporter_label_set_id_t,
        label_values: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_histogram(
        source: *mut doca_telemetry_exporter_source,
        timestamp: u64,
        name: *const ::core::ffi::c_char,
        bounds: *const f64,
        count: usize,
        label_set: doca_telemetry_exporter_label_set_id_t,
        label_values: *mut *const ::core::ffi::c_char,
        histogram_out: *mut doca_telemetry_exporter_histogram_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_add_base_histogram(
        source: *mut doca_telemetry_exporter_source,
        name: *const ::core::ffi::c_char,
        bounds: *const f64,
        count: usize,
        label_set: doca_telemetry_exporter_label_set_id_t,
        flush_ms: u64,
        base_out: *mut doca_telemetry_exporter_base_histogram_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_histogram_observe(
        source: *mut doca_telemetry_exporter_source,
        histogram: doca_telemetry_exporter_histogram_id_t,
        value: f64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_base_histogram_observe(
        source: *mut doca_telemetry_exporter_source,
        base: doca_telemetry_exporter_base_histogram_id_t,
        label_values: *mut *const ::core::ffi::c_char,
        value: f64,
        histogram_out: *mut doca_telemetry_exporter_histogram_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_histogram_flush(
        source: *mut doca_telemetry_exporter_source,
        histogram: doca_telemetry_exporter_histogram_id_t,
        timestamp: u64,
        reset: bool,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_histogram_remove(
        source: *mut doca_telemetry_exporter_source,
        histogram: doca_telemetry_exporter_histogram_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_set_histogram_flush_interval_target(
        source: *mut doca_telemetry_exporter_source,
        histogram: doca_telemetry_exporter_histogram_id_t,
        milliseconds: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_set_flush_interval_ms(
        source: *mut doca_telemetry_exporter_source,
        milliseconds: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_set_min_sample_interval_us(
        source: *mut doca_telemetry_exporter_source,
        microseconds: u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_metrics_flush(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_create_context(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_destroy_context(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_add_resource(
        source: *mut doca_telemetry_exporter_source,
        resource_out: *mut doca_telemetry_exporter_otlp_logs_resource_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_string(
        source: *mut doca_telemetry_exporter_source,
        resource: doca_telemetry_exporter_otlp_logs_resource_id_t,
        key: *const ::core::ffi::c_char,
        value: *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_int(
        source: *mut doca_telemetry_exporter_source,
        resource: doca_telemetry_exporter_otlp_logs_resource_id_t,
        key: *const ::core::ffi::c_char,
        value: i64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_double(
        source: *mut doca_telemetry_exporter_source,
        resource: doca_telemetry_exporter_otlp_logs_resource_id_t,
        key: *const ::core::ffi::c_char,
        value: f64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_add_resource_attribute_bool(
        source: *mut doca_telemetry_exporter_source,
        resource: doca_telemetry_exporter_otlp_logs_resource_id_t,
        key: *const ::core::ffi::c_char,
        value: bool,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_add_scope(
        source: *mut doca_telemetry_exporter_source,
        scope_name: *const ::core::ffi::c_char,
        scope_version: *const ::core::ffi::c_char,
        event_name: *const ::core::ffi::c_char,
        default_severity: *const ::core::ffi::c_char,
        keys: *mut *const ::core::ffi::c_char,
        types: *const doca_telemetry_exporter_otlp_attribute_type_t,
        count: usize,
        scope_out: *mut doca_telemetry_exporter_otlp_logs_scope_id_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_write_event(
        source: *mut doca_telemetry_exporter_source,
        resource: doca_telemetry_exporter_otlp_logs_resource_id_t,
        scope: doca_telemetry_exporter_otlp_logs_scope_id_t,
        values: *const doca_telemetry_exporter_otlp_attribute_value_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_write_event_with_severity(
        source: *mut doca_telemetry_exporter_source,
        resource: doca_telemetry_exporter_otlp_logs_resource_id_t,
        scope: doca_telemetry_exporter_otlp_logs_scope_id_t,
        values: *const doca_telemetry_exporter_otlp_attribute_value_t,
        severity: *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_otlp_logs_flush(
        source: *mut doca_telemetry_exporter_source,
    ) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_exporter_netflow_template {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_exporter_netflow_flowset_field {
    _unused: [u8; 0],
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_init(source_id: u16) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_start() -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_send(
        flow_template: *const doca_telemetry_exporter_netflow_template,
        records: *mut *const ::core::ffi::c_void,
        count: usize,
        sent_out: *mut usize,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_flush() -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_destroy() -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_collector_addr(address: *const ::core::ffi::c_char);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_collector_port(port: u16);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_max_packet_size(bytes: u16);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_source_set_id(id: *const ::core::ffi::c_char);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_source_set_tag(tag: *const ::core::ffi::c_char);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_buf_size(bytes: u64);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_get_buf_size(bytes_out: *mut u64) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_buf_data_root(path: *const ::core::ffi::c_char);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_get_buf_data_root(
        path_out: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_file_write_enabled();
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_file_write_max_size(bytes: usize);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_get_file_write_max_size(
        bytes_out: *mut usize,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_file_write_max_age(
        microseconds: doca_telemetry_exporter_timestamp_t,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_get_file_write_max_age(
        microseconds_out: *mut doca_telemetry_exporter_timestamp_t,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_ipc_enabled();
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_set_ipc_sockets_dir(path: *const ::core::ffi::c_char);
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_get_ipc_sockets_dir(
        path_out: *mut *const ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_field_create(
        field_out: *mut *mut doca_telemetry_exporter_netflow_flowset_field,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_field_set_type(
        field: *mut doca_telemetry_exporter_netflow_flowset_field,
        id: u16,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_field_set_len(
        field: *mut doca_telemetry_exporter_netflow_flowset_field,
        bytes: u16,
    );
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_field_destroy(
        field: *mut doca_telemetry_exporter_netflow_flowset_field,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_template_create(
        template_out: *mut *mut doca_telemetry_exporter_netflow_template,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_template_add_field(
        flow_template: *mut doca_telemetry_exporter_netflow_template,
        field: *mut doca_telemetry_exporter_netflow_flowset_field,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_exporter_netflow_template_destroy(
        flow_template: *mut doca_telemetry_exporter_netflow_template,
    ) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_pcc {
    _unused: [u8; 0],
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_is_supported(devinfo: *const doca_devinfo) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_rep_is_supported(
        rep_info: *const doca_devinfo_rep,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_get_max_algo_slots(
        devinfo: *const doca_devinfo,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_get_max_num_counters(
        devinfo: *const doca_devinfo,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_get_max_algo_info_len(
        devinfo: *const doca_devinfo,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_get_max_counter_info_len(
        devinfo: *const doca_devinfo,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_rep_create(
        rep: *mut doca_dev_rep,
        ctx_out: *mut *mut doca_telemetry_pcc,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_create(
        dev: *mut doca_dev,
        ctx_out: *mut *mut doca_telemetry_pcc,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_start(ctx: *mut doca_telemetry_pcc) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_stop(ctx: *mut doca_telemetry_pcc) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_destroy(ctx: *mut doca_telemetry_pcc) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_algo_slots(
        ctx: *mut doca_telemetry_pcc,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_num_counters(
        ctx: *mut doca_telemetry_pcc,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_algo_id(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        id_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_algo_major_version(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        version_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_algo_minor_version(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        version_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_algo_enable_status(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        algo_enabled_out: *mut u8,
        counters_enabled_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_algo_info(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        text: *mut ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_num_counters(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_counter_info(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        counter: u8,
        text: *mut ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_counters(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        count_out: *mut u32,
        counters: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_and_clear_counters(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        count_out: *mut u32,
        counters: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_counter_group_is_supported(
        ctx: *mut doca_telemetry_pcc,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_counter_groups_per_slot(
        ctx: *mut doca_telemetry_pcc,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_counter_groups_per_slot(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        count_out: *mut u32,
        groups: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_counter_group(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        group: u32,
        count_out: *mut u32,
        counters: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_and_clear_counter_group(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        group: u32,
        count_out: *mut u32,
        counters: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_cap_histo_is_supported(ctx: *mut doca_telemetry_pcc) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_histo_per_slot(
        ctx: *mut doca_telemetry_pcc,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_histo_bins(
        ctx: *mut doca_telemetry_pcc,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_histo_edges(
        ctx: *mut doca_telemetry_pcc,
        count_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_max_histo_desc_len(
        ctx: *mut doca_telemetry_pcc,
        bytes_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_histo_ids_per_slot(
        ctx: *mut doca_telemetry_pcc,
        slot: u8,
        count_out: *mut u32,
        histogram_ids: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_histo_enable_status(
        ctx: *mut doca_telemetry_pcc,
        histogram_id: u32,
        enabled_out: *mut u8,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_histo_desc(
        ctx: *mut doca_telemetry_pcc,
        histogram_id: u32,
        text: *mut ::core::ffi::c_char,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_histo_edge_info(
        ctx: *mut doca_telemetry_pcc,
        histogram_id: u32,
        count_out: *mut u32,
        mode_out: *mut u16,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_histo_edges(
        ctx: *mut doca_telemetry_pcc,
        histogram_id: u32,
        count_out: *mut u32,
        edges: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_histo_bins(
        ctx: *mut doca_telemetry_pcc,
        histogram_id: u32,
        count_out: *mut u32,
        bins: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pcc_get_and_clear_histo_bins(
        ctx: *mut doca_telemetry_pcc,
        histogram_id: u32,
        count_out: *mut u32,
        bins: *mut u32,
    ) -> doca_error_t;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_pci {
    _unused: [u8; 0],
}
pub const DOCA_TELEMETRY_PCI_LINK_WIDTH_X1: doca_telemetry_pci_link_width = 1;
pub const DOCA_TELEMETRY_PCI_LINK_WIDTH_X2: doca_telemetry_pci_link_width = 2;
pub const DOCA_TELEMETRY_PCI_LINK_WIDTH_X4: doca_telemetry_pci_link_width = 4;
pub const DOCA_TELEMETRY_PCI_LINK_WIDTH_X8: doca_telemetry_pci_link_width = 8;
pub const DOCA_TELEMETRY_PCI_LINK_WIDTH_X16: doca_telemetry_pci_link_width = 16;
pub type doca_telemetry_pci_link_width = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PCI_LINK_SPEED_2_5_G: doca_telemetry_pci_link_speed = 1;
pub const DOCA_TELEMETRY_PCI_LINK_SPEED_5_G: doca_telemetry_pci_link_speed = 2;
pub const DOCA_TELEMETRY_PCI_LINK_SPEED_8_G: doca_telemetry_pci_link_speed = 3;
pub const DOCA_TELEMETRY_PCI_LINK_SPEED_16_G: doca_telemetry_pci_link_speed = 4;
pub const DOCA_TELEMETRY_PCI_LINK_SPEED_32_G: doca_telemetry_pci_link_speed = 5;
pub const DOCA_TELEMETRY_PCI_LINK_SPEED_32_G_PAM_4: doca_telemetry_pci_link_speed = 6;
pub type doca_telemetry_pci_link_speed = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PCI_DATA_SIZE_128B: doca_telemetry_pci_data_size = 128;
pub const DOCA_TELEMETRY_PCI_DATA_SIZE_256B: doca_telemetry_pci_data_size = 256;
pub const DOCA_TELEMETRY_PCI_DATA_SIZE_512B: doca_telemetry_pci_data_size = 512;
pub const DOCA_TELEMETRY_PCI_DATA_SIZE_1024B: doca_telemetry_pci_data_size = 1024;
pub const DOCA_TELEMETRY_PCI_DATA_SIZE_2048B: doca_telemetry_pci_data_size = 2048;
pub const DOCA_TELEMETRY_PCI_DATA_SIZE_4096B: doca_telemetry_pci_data_size = 4096;
pub type doca_telemetry_pci_data_size = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PCI_POWER_STATUS_NO_VALUE: doca_telemetry_pci_power_status = 0;
pub const DOCA_TELEMETRY_PCI_POWER_STATUS_OK: doca_telemetry_pci_power_status = 1;
pub const DOCA_TELEMETRY_PCI_POWER_STATUS_LOW_POWER: doca_telemetry_pci_power_status = 2;
pub type doca_telemetry_pci_power_status = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PCI_PORT_TYPE_PCIE_ENDPOINT: doca_telemetry_pci_port_type = 0;
pub const DOCA_TELEMETRY_PCI_PORT_TYPE_PCIE_ROOT_PORT: doca_telemetry_pci_port_type = 4;
pub const DOCA_TELEMETRY_PCI_PORT_TYPE_PCIE_UPSTREAM: doca_telemetry_pci_port_type = 5;
pub const DOCA_TELEMETRY_PCI_PORT_TYPE_PCIE_DOWNSTREAM: doca_telemetry_pci_port_type = 6;
pub type doca_telemetry_pci_port_type = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PCI_LANE_REVERSAL_MODE_STRAIGHT: doca_telemetry_pci_lane_reversal_mode = 0;
pub const DOCA_TELEMETRY_PCI_LANE_REVERSAL_MODE_REVERSAL: doca_telemetry_pci_lane_reversal_mode = 1;
pub type doca_telemetry_pci_lane_reversal_mode = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_pci_dpn {
    pub depth: u8,
    pub pci_index: u8,
    pub node: u8,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct doca_telemetry_pci_management_info {
    pub link_width_enabled: doca_telemetry_pci_link_width,
    pub link_speed_enabled: doca_telemetry_pci_link_speed,
    pub link_width_active: doca_telemetry_pci_link_width,
    pub link_speed_active: doca_telemetry_pci_link_speed,
    pub max_read_request_size: doca_telemetry_pci_data_size,
    pub max_payload_size: doca_telemetry_pci_data_size,
    pub pwr_status: doca_telemetry_pci_power_status,
    pub port_type: doca_telemetry_pci_port_type,
    pub lane_reversal: doca_telemetry_pci_lane_reversal_mode,
    pub link_peer_max_speed: doca_telemetry_pci_link_speed,
    pub num_of_pfs: u16,
    pub num_of_vfs: u16,
    pub bdf0: u16,
    pub pci_power: u16,
    pub lane0_physical_position: u8,
    pub precode_sup: u8,
    pub precode_active: u8,
    pub flit_sup: u8,
    pub flit_active: u8,
    pub correctable_error_detected: u8,
    pub non_fatal_error_detected: u8,
    pub fatal_error_detected: u8,
    pub unsupported_request_detected: u8,
    pub aux_power_detected: u8,
    pub transaction_pending: u8,
}
impl Default for doca_telemetry_pci_management_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_pci_perf_counters_1 {
    pub tx_overflow_buffer_pkt: u64,
    pub tx_overflow_buffer_marked_pkt: u64,
    pub rx_errors: u32,
    pub tx_errors: u32,
    pub crc_error_dllp: u32,
    pub crc_error_tlp: u32,
    pub outbound_stalled_reads: u32,
    pub outbound_stalled_writes: u32,
    pub outbound_stalled_reads_events: u32,
    pub outbound_stalled_writes_events: u32,
    pub fec_correctable_error_counter: u32,
    pub fec_uncorrectable_error_counter: u32,
    pub l0_to_recovery: u32,
    pub effective_ber_magnitude: u8,
    pub effective_ber_coef: u8,
    pub fber_magnitude: u8,
    pub fber_coef: u8,
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_management_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_management_info_power_reporting_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_management_info_link_peer_max_speed_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_perf_counters_1_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_perf_counters_1_tx_overflow_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_perf_counters_1_outbound_stalled_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_perf_counters_1_fec_error_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_perf_counters_1_fber_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_cap_latency_histogram_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_create(
        dev: *mut doca_dev,
        ctx_out: *mut *mut doca_telemetry_pci,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_start(ctx: *mut doca_telemetry_pci) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_stop(ctx: *mut doca_telemetry_pci) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_destroy(ctx: *mut doca_telemetry_pci) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_read_management_info(
        ctx: *mut doca_telemetry_pci,
        dpn: doca_telemetry_pci_dpn,
        info: *mut doca_telemetry_pci_management_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_read_management_info_by_pci_addr(
        ctx: *mut doca_telemetry_pci,
        address: *const ::core::ffi::c_char,
        info: *mut doca_telemetry_pci_management_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_read_perf_counters_1(
        ctx: *mut doca_telemetry_pci,
        dpn: doca_telemetry_pci_dpn,
        counters: *mut doca_telemetry_pci_perf_counters_1,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_read_perf_counters_1_by_pci_addr(
        ctx: *mut doca_telemetry_pci,
        address: *const ::core::ffi::c_char,
        counters: *mut doca_telemetry_pci_perf_counters_1,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_get_latency_histogram_dimensions(
        ctx: *mut doca_telemetry_pci,
        dpn: doca_telemetry_pci_dpn,
        count_out: *mut u32,
        width_ns_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_get_latency_histogram_dimensions_by_pci_addr(
        ctx: *mut doca_telemetry_pci,
        address: *const ::core::ffi::c_char,
        count_out: *mut u32,
        width_ns_out: *mut u32,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_read_latency_histogram(
        ctx: *mut doca_telemetry_pci,
        dpn: doca_telemetry_pci_dpn,
        buckets: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_pci_read_latency_histogram_by_pci_addr(
        ctx: *mut doca_telemetry_pci,
        address: *const ::core::ffi::c_char,
        buckets: *mut u64,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_version_runtime() -> *const ::core::ffi::c_char;
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy {
    _unused: [u8; 0],
}
pub const DOCA_TELEMETRY_PHY_PROTOCOL_IB: doca_telemetry_phy_protocol = 1;
pub const DOCA_TELEMETRY_PHY_PROTOCOL_ETH: doca_telemetry_phy_protocol = 4;
pub type doca_telemetry_phy_protocol = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_STATE_DISABLED: doca_telemetry_phy_mng_state = 0;
pub const DOCA_TELEMETRY_PHY_STATE_OPEN_PORT: doca_telemetry_phy_mng_state = 1;
pub const DOCA_TELEMETRY_PHY_STATE_POLLING: doca_telemetry_phy_mng_state = 2;
pub const DOCA_TELEMETRY_PHY_STATE_ACTIVE: doca_telemetry_phy_mng_state = 3;
pub const DOCA_TELEMETRY_PHY_STATE_CLOSE_PORT: doca_telemetry_phy_mng_state = 4;
pub const DOCA_TELEMETRY_PHY_STATE_PHY_UP: doca_telemetry_phy_mng_state = 5;
pub const DOCA_TELEMETRY_PHY_STATE_SLEEP: doca_telemetry_phy_mng_state = 6;
pub const DOCA_TELEMETRY_PHY_STATE_RX_DISABLE: doca_telemetry_phy_mng_state = 7;
pub const DOCA_TELEMETRY_PHY_STATE_SIGNAL_DETECT: doca_telemetry_phy_mng_state = 8;
pub const DOCA_TELEMETRY_PHY_STATE_RCVR_DETECT: doca_telemetry_phy_mng_state = 9;
pub const DOCA_TELEMETRY_PHY_STATE_SYNC_PEER: doca_telemetry_phy_mng_state = 10;
pub const DOCA_TELEMETRY_PHY_STATE_NEGOTIATION: doca_telemetry_phy_mng_state = 11;
pub const DOCA_TELEMETRY_PHY_STATE_TRAINING: doca_telemetry_phy_mng_state = 12;
pub const DOCA_TELEMETRY_PHY_STATE_SUBFSM_ACTIVE: doca_telemetry_phy_mng_state = 13;
pub const DOCA_TELEMETRY_PHY_STATE_PROTOCOL_DETECT: doca_telemetry_phy_mng_state = 14;
pub const DOCA_TELEMETRY_PHY_STATE_UNKNOWN: doca_telemetry_phy_mng_state = 15;
pub type doca_telemetry_phy_mng_state = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_ENABLE: doca_telemetry_phy_eth_phy_state = 0;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_XMIT_DISABLE: doca_telemetry_phy_eth_phy_state = 1;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_ABILITY_DETECT: doca_telemetry_phy_eth_phy_state = 2;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_ACK_DETECT: doca_telemetry_phy_eth_phy_state = 3;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_COMPLETE_ACK: doca_telemetry_phy_eth_phy_state = 4;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_AN_GOOD_CHECK: doca_telemetry_phy_eth_phy_state = 5;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_LINK_UP: doca_telemetry_phy_eth_phy_state = 6;
pub const DOCA_TELEMETRY_PHY_ETH_PHY_STATE_NEXT_PAGE_WAIT: doca_telemetry_phy_eth_phy_state = 7;
pub type doca_telemetry_phy_eth_phy_state = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_DISABLED: doca_telemetry_phy_ib_phy_state = 0;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_INITIALIZING: doca_telemetry_phy_ib_phy_state = 1;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_RECOVER_CFG: doca_telemetry_phy_ib_phy_state = 2;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_CFG_TEST: doca_telemetry_phy_ib_phy_state = 3;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_WAIT_REMOTE_TEST: doca_telemetry_phy_ib_phy_state =
    4;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_WAIT_CFG_ENHANCED:
    doca_telemetry_phy_ib_phy_state = 5;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_CFG_IDLE: doca_telemetry_phy_ib_phy_state = 6;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_LINK_UP: doca_telemetry_phy_ib_phy_state = 7;
pub const DOCA_TELEMETRY_PHY_IB_PHY_STATE_AN_FSM_POLLING: doca_telemetry_phy_ib_phy_state = 8;
pub type doca_telemetry_phy_ib_phy_state = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_UNKNOWN: doca_telemetry_phy_eth_link_speed = 0;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10M: doca_telemetry_phy_eth_link_speed = 1;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10M_BASE_T: doca_telemetry_phy_eth_link_speed = 2;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100M: doca_telemetry_phy_eth_link_speed = 4;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100M_BASE_TX: doca_telemetry_phy_eth_link_speed = 8;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_1000M_BASE_T: doca_telemetry_phy_eth_link_speed = 16;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_CX: doca_telemetry_phy_eth_link_speed = 32;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_KX: doca_telemetry_phy_eth_link_speed = 64;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_CX4: doca_telemetry_phy_eth_link_speed = 128;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_KX4: doca_telemetry_phy_eth_link_speed = 256;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_1G: doca_telemetry_phy_eth_link_speed = 1024;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_5G: doca_telemetry_phy_eth_link_speed = 4096;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10G_BASE_T: doca_telemetry_phy_eth_link_speed = 8192;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_10G: doca_telemetry_phy_eth_link_speed = 16384;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_25G: doca_telemetry_phy_eth_link_speed = 32768;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_40G: doca_telemetry_phy_eth_link_speed = 65536;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_50G: doca_telemetry_phy_eth_link_speed = 131072;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_100G: doca_telemetry_phy_eth_link_speed = 262144;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_200G: doca_telemetry_phy_eth_link_speed = 524288;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_400G: doca_telemetry_phy_eth_link_speed = 1048576;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_800G: doca_telemetry_phy_eth_link_speed = 2097152;
pub const DOCA_TELEMETRY_PHY_ETH_LINK_SPEED_1600G: doca_telemetry_phy_eth_link_speed = 4194304;
pub type doca_telemetry_phy_eth_link_speed = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_SDR: doca_telemetry_phy_ib_link_speed = 1;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_DDR: doca_telemetry_phy_ib_link_speed = 2;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_QDR: doca_telemetry_phy_ib_link_speed = 4;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_FDR10: doca_telemetry_phy_ib_link_speed = 8;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_FDR: doca_telemetry_phy_ib_link_speed = 16;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_EDR: doca_telemetry_phy_ib_link_speed = 32;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_HDR: doca_telemetry_phy_ib_link_speed = 64;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_NDR: doca_telemetry_phy_ib_link_speed = 128;
pub const DOCA_TELEMETRY_PHY_IB_LINK_SPEED_XDR: doca_telemetry_phy_ib_link_speed = 256;
pub type doca_telemetry_phy_ib_link_speed = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_NO_FEC: doca_telemetry_phy_fec_mode = 0;
pub const DOCA_TELEMETRY_PHY_FIRECODE_FEC: doca_telemetry_phy_fec_mode = 1;
pub const DOCA_TELEMETRY_PHY_STANDARD_RS_FEC_528_514: doca_telemetry_phy_fec_mode = 2;
pub const DOCA_TELEMETRY_PHY_STANDARD_LL_RS_FEC_271_257: doca_telemetry_phy_fec_mode = 3;
pub const DOCA_TELEMETRY_PHY_INTERLEAVED_QUAD_RS_FEC_544_514: doca_telemetry_phy_fec_mode = 4;
pub const DOCA_TELEMETRY_PHY_INTERLEAVED_QUAD_RS_FEC_PLR_546_516: doca_telemetry_phy_fec_mode = 5;
pub const DOCA_TELEMETRY_PHY_INTERLEAVED_STANDARD_RS_544_514: doca_telemetry_phy_fec_mode = 6;
pub const DOCA_TELEMETRY_PHY_STANDARD_RS_FEC_544_514: doca_telemetry_phy_fec_mode = 7;
pub const DOCA_TELEMETRY_PHY_INTERLEAVED_OCTET_RS_FEC_PLR_546_516: doca_telemetry_phy_fec_mode = 8;
pub const DOCA_TELEMETRY_PHY_ETH_CONSORTIUM_LL_50G_RS_FEC_272_257_PLUS_1:
    doca_telemetry_phy_fec_mode = 9;
pub const DOCA_TELEMETRY_PHY_INTERLEAVED_ETH_CONSORTIUM_LL_50G_RS_FEC_272_257_PLUS_1:
    doca_telemetry_phy_fec_mode = 10;
pub const DOCA_TELEMETRY_PHY_INTERLEAVED_STANDARD_RS_FEC_PLR: doca_telemetry_phy_fec_mode = 11;
pub type doca_telemetry_phy_fec_mode = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_NO_LOOPBACK_ACTIVE: doca_telemetry_phy_loopback_mode = 0;
pub const DOCA_TELEMETRY_PHY_REMOTE_LOOPBACK: doca_telemetry_phy_loopback_mode = 1;
pub const DOCA_TELEMETRY_PHY_LOCAL_LOOPBACK: doca_telemetry_phy_loopback_mode = 2;
pub const DOCA_TELEMETRY_PHY_EXTERNAL_LOCAL_LOOPBACK: doca_telemetry_phy_loopback_mode = 4;
pub type doca_telemetry_phy_loopback_mode = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_AUTO_NEGOTIATION_ON: doca_telemetry_phy_auto_negotiation = 0;
pub const DOCA_TELEMETRY_PHY_AUTO_NEGOTIATION_FORCE: doca_telemetry_phy_auto_negotiation = 1;
pub type doca_telemetry_phy_auto_negotiation = ::core::ffi::c_uint;
pub const DOCA_TELEMETRY_PHY_FW_GOP: doca_telemetry_phy_group_opcode = 0;
pub const DOCA_TELEMETRY_PHY_MNG_FW_GOP: doca_telemetry_phy_group_opcode = 1;
pub const DOCA_TELEMETRY_PHY_GOP_NA: doca_telemetry_phy_group_opcode = 15;
pub type doca_telemetry_phy_group_opcode = ::core::ffi::c_uint;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct doca_telemetry_phy_operation_info {
    pub active_protocol: doca_telemetry_phy_protocol,
    pub state: doca_telemetry_phy_mng_state,
    pub phy_state: doca_telemetry_phy_operation_info__bindgen_ty_1,
    pub link_speed_active: doca_telemetry_phy_operation_info__bindgen_ty_2,
    pub link_width: u8,
    pub fec_mode_active: doca_telemetry_phy_fec_mode,
    pub loopback_mode: doca_telemetry_phy_loopback_mode,
    pub auto_negotiation: doca_telemetry_phy_auto_negotiation,
    pub mac_address: u64,
    pub device_fw_version: doca_telemetry_phy_operation_info__bindgen_ty_3,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union doca_telemetry_phy_operation_info__bindgen_ty_1 {
    pub ib_phy_state: doca_telemetry_phy_ib_phy_state,
    pub eth_phy_state: doca_telemetry_phy_eth_phy_state,
}
impl Default for doca_telemetry_phy_operation_info__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union doca_telemetry_phy_operation_info__bindgen_ty_2 {
    pub link_speed_eth: doca_telemetry_phy_eth_link_speed,
    pub link_speed_ib: doca_telemetry_phy_ib_link_speed,
}
impl Default for doca_telemetry_phy_operation_info__bindgen_ty_2 {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_operation_info__bindgen_ty_3 {
    pub major: u32,
    pub minor: u32,
    pub sub_minor: u32,
}
impl Default for doca_telemetry_phy_operation_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_ber {
    pub ber_coef: u8,
    pub ber_magnitude: u8,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_symbol_error {
    pub symbol_errors_counter: u64,
    pub symbol_ber: doca_telemetry_phy_ber,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_effective_error {
    pub effective_errors_counter: u64,
    pub effective_ber: doca_telemetry_phy_ber,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_raw_error {
    pub raw_errors_per_lane: [u64; 8usize],
    pub raw_ber_per_lane: [doca_telemetry_phy_ber; 8usize],
    pub raw_ber: doca_telemetry_phy_ber,
}
#[repr(C)]
#[derive(Debug, Default)]
pub struct doca_telemetry_phy_ethernet_counter_info {
    pub tx_packets: u64,
    pub rx_packets: u64,
    pub rx_crc_errors: u64,
    pub tx_bytes: u64,
    pub rx_bytes: u64,
    pub tx_multicast: u64,
    pub rx_multicast: u64,
    pub tx_broadcast: u64,
    pub rx_broadcast: u64,
    pub rx_in_range_len_errors: u64,
    pub unknown_tail: __IncompleteArrayField<u8>,
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_counter_and_ber_info {
    pub number_of_lanes: u8,
    pub time_since_last_clear: u64,
    pub corrected_bits: u64,
    pub active_protocol: doca_telemetry_phy_protocol,
    pub symbol_errors: doca_telemetry_phy_symbol_error,
    pub effective_errors: doca_telemetry_phy_effective_error,
    pub raw_errors: doca_telemetry_phy_raw_error,
    pub ethernet_counter_info: doca_telemetry_phy_ethernet_counter_info,
    pub unknown_tail: __IncompleteArrayField<u8>,
}
impl Default for doca_telemetry_phy_counter_and_ber_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_bin_range_info {
    pub high_val: u8,
    pub low_val: u8,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_fec_histogram_info {
    pub num_of_bins: u8,
    pub fc_zero_hist: u8,
    pub bin_range: [doca_telemetry_phy_bin_range_info; 16usize],
    pub bin_errors: [u64; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct doca_telemetry_phy_supported_info {
    pub active_protocol: doca_telemetry_phy_protocol,
    pub enabled_link_speed: doca_telemetry_phy_supported_info__bindgen_ty_1,
    pub supported_cable_speed: doca_telemetry_phy_supported_info__bindgen_ty_1,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union doca_telemetry_phy_supported_info__bindgen_ty_1 {
    pub speed_eth: u32,
    pub speed_ib: u16,
}
impl Default for doca_telemetry_phy_supported_info__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for doca_telemetry_phy_supported_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct doca_telemetry_phy_troubleshooting_info {
    pub status_opcode_raw: u16,
    pub status_opcode: u32,
    pub group_opcode: doca_telemetry_phy_group_opcode,
    pub status_message: [::core::ffi::c_char; 237usize],
}
impl Default for doca_telemetry_phy_troubleshooting_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct doca_telemetry_phy_page_info {
    pub page_id: u8,
    pub data_size_lower_offset: u8,
    pub data_size_upper_offset: u8,
    pub page_lower_offset_data: [u8; 128usize],
    pub page_upper_offset_data: [u8; 128usize],
}
impl Default for doca_telemetry_phy_page_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct doca_telemetry_phy_management_cable_raw_info {
    pub num_of_pages: u16,
    pub page_info: [doca_telemetry_phy_page_info; 256usize],
}
impl Default for doca_telemetry_phy_management_cable_raw_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_module_info {
    pub number_of_lanes: u8,
    pub nominal_bit_rate: f32,
    pub active_protocol: doca_telemetry_phy_protocol,
    pub unknown_tail: __IncompleteArrayField<u8>,
}
impl Default for doca_telemetry_phy_module_info {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default)]
pub struct doca_telemetry_phy_management_cable_ddm_info {
    pub number_of_lanes: u8,
    pub unknown_tail: __IncompleteArrayField<u8>,
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_pre_fec_ber_samples_info {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_ferc_samples_info {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_sew_max_samples_info {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_snr_samples_info {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_pam4_level_transition_samples_info {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug)]
pub struct doca_telemetry_phy_laser_monitors_samples_info {
    _unused: [u8; 0],
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_is_supported(devinfo: *const doca_devinfo) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_operation_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_module_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_counter_and_ber_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_supported_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_troubleshooting_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_fec_histogram_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_management_cable_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_cap_pre_fec_ber_samples_info_is_supported(
        devinfo: *const doca_devinfo,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_create(
        dev: *mut doca_dev,
        ctx_out: *mut *mut doca_telemetry_phy,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_start(ctx: *mut doca_telemetry_phy) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_stop(ctx: *mut doca_telemetry_phy) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_destroy(ctx: *mut doca_telemetry_phy) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_operation_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_operation_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_module_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_module_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_counter_and_ber_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_counter_and_ber_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_supported_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_supported_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_troubleshooting_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_troubleshooting_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_fec_histogram_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_fec_histogram_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_management_cable_single_page_info(
        ctx: *mut doca_telemetry_phy,
        page: u8,
        info: *mut doca_telemetry_phy_management_cable_raw_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_management_cable_dump_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_management_cable_raw_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_management_cable_ddm_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_management_cable_ddm_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_pre_fec_ber_samples_info(
        ctx: *mut doca_telemetry_phy,
        read_and_clear: u8,
        info: *mut doca_telemetry_phy_pre_fec_ber_samples_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_ferc_samples_info(
        ctx: *mut doca_telemetry_phy,
        read_and_clear: u8,
        info: *mut doca_telemetry_phy_ferc_samples_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_sew_max_samples_info(
        ctx: *mut doca_telemetry_phy,
        read_and_clear: u8,
        info: *mut doca_telemetry_phy_sew_max_samples_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_snr_samples_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_snr_samples_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_pam4_level_transition_samples_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_pam4_level_transition_samples_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn doca_telemetry_phy_get_laser_monitors_samples_info(
        ctx: *mut doca_telemetry_phy,
        info: *mut doca_telemetry_phy_laser_monitors_samples_info,
    ) -> doca_error_t;
}
unsafe extern "C" {
    pub fn hil_sim_marker() -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn hil_sim_hides_symbol(name: *const ::core::ffi::c_char) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn hil_sim_set_traffic(
        pci_addr: *const ::core::ffi::c_char,
        rx_packets_per_s: u64,
        rx_frame_bytes: u32,
        tx_packets_per_s: u64,
        tx_frame_bytes: u32,
    ) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn hil_sim_stimulate(
        pci_addr: *const ::core::ffi::c_char,
        stimulus: *const ::core::ffi::c_char,
        amount: u64,
    ) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn hil_sim_witness(
        pci_addr: *const ::core::ffi::c_char,
        quantity: *const ::core::ffi::c_char,
        value: *mut u64,
    ) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn hil_sim_card_fact(
        pci_addr: *const ::core::ffi::c_char,
        key: *const ::core::ffi::c_char,
        text: *mut ::core::ffi::c_char,
        size: usize,
    ) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn hil_sim_read_file(
        path: *const ::core::ffi::c_char,
        bytes: *mut u8,
        size: usize,
        length: *mut usize,
    ) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn hil_sim_run_tool(
        pci_addr: *const ::core::ffi::c_char,
        command: *const ::core::ffi::c_char,
    ) -> ::core::ffi::c_int;
}
