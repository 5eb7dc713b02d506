use crate::reader::diag::{self, Batch, Clock, Decoder, Diag, Mode};
use crate::{Call, DeviceInfo};

#[deprecated = "use `cap_is_supported`"]
pub fn is_supported(info: &DeviceInfo) -> Call<bool> {
    diag::cap_is_supported(info)
}

#[deprecated = "use `cap_get_max_num_data_ids`"]
pub fn max_ids(info: &DeviceInfo) -> Call<u32> {
    diag::cap_get_max_num_data_ids(info)
}

#[deprecated = "use `cap_get_log_max_num_samples`"]
pub fn log_max_samples(info: &DeviceInfo) -> Call<u8> {
    diag::cap_get_log_max_num_samples(info)
}

#[deprecated = "use `cap_is_data_clear_supported`"]
pub fn has_data_clear(info: &DeviceInfo) -> Call<bool> {
    diag::cap_is_data_clear_supported(info)
}

#[deprecated = "use `cap_is_sync_start_supported`"]
pub fn has_sync_start(info: &DeviceInfo) -> Call<bool> {
    diag::cap_is_sync_start_supported(info)
}

#[deprecated = "use `cap_is_sample_mode_supported`"]
pub fn has_mode(info: &DeviceInfo, mode: Mode) -> Call<bool> {
    diag::cap_is_sample_mode_supported(info, mode)
}

#[deprecated = "use `cap_is_data_timestamp_source_supported`"]
pub fn has_clock(info: &DeviceInfo, clock: Clock) -> Call<bool> {
    diag::cap_is_data_timestamp_source_supported(info, clock)
}

impl Diag {
    #[deprecated = "use `check_data_id`"]
    pub fn check_id(&self, id: u64) -> Call<()> {
        self.check_data_id(id)
    }

    #[deprecated = "use `apply_counters_list_by_id`"]
    pub fn apply_ids(&self, ids: &[u64]) -> Call<()> {
        self.apply_counters_list_by_id(ids)
    }

    #[deprecated = "use `apply_counters_list_by_id_with_blame`"]
    pub fn apply_ids_with_blame(&self, ids: &[u64]) -> (Call<()>, Option<u64>) {
        self.apply_counters_list_by_id_with_blame(ids)
    }

    #[deprecated = "use `get_num_applied_counters`"]
    pub fn applied_count(&self) -> Call<u32> {
        self.get_num_applied_counters()
    }

    #[deprecated = "use `get_applied_counters_list_by_id`"]
    pub fn applied_ids(&self, count: u16, spare: u16) -> Call<Vec<u64>> {
        self.get_applied_counters_list_by_id(count, spare)
    }

    #[deprecated = "use `get_sample_size`"]
    pub fn sample_size(&self) -> Call<u32> {
        self.get_sample_size()
    }

    #[deprecated = "use `query_counters`"]
    pub fn query(&self, decoder: &Decoder, most: u16) -> Call<Batch> {
        self.query_counters(decoder, most)
    }

    #[deprecated = "use `reconfig_sample_period`"]
    pub fn change_period(&self, nanoseconds: u64) -> Call<()> {
        self.reconfig_sample_period(nanoseconds)
    }
}
