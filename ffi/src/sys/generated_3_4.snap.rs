// Written by bindgen from ffi/include. `ci/accept` renews it.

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
pub struct doca_telemetry_phy_counter_and_ber_info {
    pub number_of_lanes: u8,
    pub link_down_counter: u32,
    pub link_down_recovery_counter: u32,
    pub time_since_last_clear: u64,
    pub active_protocol: doca_telemetry_phy_protocol,
    pub symbol_errors: doca_telemetry_phy_symbol_error,
    pub effective_errors: doca_telemetry_phy_effective_error,
    pub raw_errors: doca_telemetry_phy_raw_error,
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct doca_telemetry_phy_fec_histogram_info {
    pub num_of_bins: u8,
    pub bin_range: [doca_telemetry_phy_bin_range_info; 16usize],
    pub bin_errors: [u64; 16usize],
}
