use crate::reader::pcc::{self, Pcc};
use crate::{Call, DeviceInfo, Representor, RepresentorInfo};

#[deprecated = "use `cap_is_supported`"]
pub fn is_supported(info: &DeviceInfo) -> Call<bool> {
    pcc::cap_is_supported(info)
}

#[deprecated = "use `cap_rep_is_supported`"]
pub fn is_supported_on(representor: &RepresentorInfo) -> Call<bool> {
    pcc::cap_rep_is_supported(representor)
}

impl Pcc {
    #[deprecated = "use `rep_create`"]
    pub fn create_on(representor: Representor) -> Call<Self> {
        Self::rep_create(representor)
    }

    #[deprecated = "use `get_algo_enable_status`"]
    pub fn status(&self, slot: u8) -> Call<(u8, u8)> {
        self.get_algo_enable_status(slot)
    }

    #[deprecated = "use `get_histo_enable_status`"]
    pub fn histogram_status(&self, id: u32) -> Call<u8> {
        self.get_histo_enable_status(id)
    }

    #[deprecated = "use `get_histo_edge_info`"]
    pub fn edge_info(&self, id: u32) -> Call<(u32, u16)> {
        self.get_histo_edge_info(id)
    }
}
