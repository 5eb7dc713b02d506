use crate::reader::adp_retx::{self, Retx};
use crate::{Call, DeviceInfo};

#[deprecated = "use `cap_is_supported`"]
pub fn is_supported(info: &DeviceInfo) -> Call<bool> {
    adp_retx::cap_is_supported(info)
}

#[deprecated = "use `cap_histogram_is_supported`"]
pub fn has_histogram(info: &DeviceInfo) -> Call<bool> {
    adp_retx::cap_histogram_is_supported(info)
}

#[deprecated = "use `cap_get_hist_max_bins`"]
pub fn max_bins(info: &DeviceInfo) -> Call<u32> {
    adp_retx::cap_get_hist_max_bins(info)
}

#[deprecated = "use `cap_get_hist_time_units`"]
pub fn time_units(info: &DeviceInfo) -> Call<u32> {
    adp_retx::cap_get_hist_time_units(info)
}

impl Retx {
    #[deprecated = "use `detect_hist_conf_change`"]
    pub fn detect_change(&self) -> Call<bool> {
        self.detect_hist_conf_change()
    }

    #[deprecated = "use `read_hist_bins`"]
    pub fn bins(&self, most: u16) -> Call<Vec<u64>> {
        self.read_hist_bins(most)
    }
}
