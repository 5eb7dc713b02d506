use crate::reader::Fill;
use crate::reader::pci::{Link, Pci};
use crate::{Call, Record};

impl Pci {
    #[deprecated = "use `read_management_info`"]
    pub fn management(&self, link: &Link, fill: Fill) -> Call<Record<'static>> {
        self.read_management_info(link, fill)
    }

    #[deprecated = "use `read_perf_counters_1`"]
    pub fn counters(&self, link: &Link, fill: Fill) -> Call<Record<'static>> {
        self.read_perf_counters_1(link, fill)
    }

    #[deprecated = "use `get_latency_histogram_dimensions`"]
    pub fn histogram_dimensions(&self, link: &Link) -> Call<(u32, u32)> {
        self.get_latency_histogram_dimensions(link)
    }

    #[deprecated = "use `read_latency_histogram`"]
    pub fn histogram(&self, link: &Link, buckets: u16) -> Call<Vec<u64>> {
        self.read_latency_histogram(link, buckets)
    }
}
