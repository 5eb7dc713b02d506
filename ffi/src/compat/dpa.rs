use crate::reader::dpa::{self, Dpa};
use crate::{Call, DeviceInfo};

#[deprecated = "use `cap_is_supported`"]
pub fn is_supported(info: &DeviceInfo) -> Call<bool> {
    dpa::cap_is_supported(info)
}

#[deprecated = "use `get_all_process_id`"]
pub fn all_processes(info: &DeviceInfo) -> Call<u32> {
    dpa::get_all_process_id(info)
}

#[deprecated = "use `get_all_thread_id`"]
pub fn all_threads(info: &DeviceInfo) -> Call<u32> {
    dpa::get_all_thread_id(info)
}

impl Dpa {
    #[deprecated = "use `set_max_perf_event_samples`"]
    pub fn set_max_events(&self, count: u32) -> Call<()> {
        self.set_max_perf_event_samples(count)
    }

    #[deprecated = "use `get_max_perf_event_samples`"]
    pub fn max_events(&self) -> Call<u32> {
        self.get_max_perf_event_samples()
    }

    #[deprecated = "use `get_dpa_timer_freq`"]
    pub fn timer_khz(&self) -> Call<u32> {
        self.get_dpa_timer_freq()
    }

    #[deprecated = "use `get_counter_state`"]
    pub fn counter_state(&self, process: u32) -> Call<u32> {
        self.get_counter_state(process)
    }

    #[deprecated = "use `get_counter_type`"]
    pub fn counter_type(&self, process: u32) -> Call<u32> {
        self.get_counter_type(process)
    }
}
