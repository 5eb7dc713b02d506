//! PCC counter groups.

use doca_hil_ffi::sys::{DOCA_ERROR_BAD_STATE, DOCA_ERROR_DRIVER, DOCA_ERROR_NOT_SUPPORTED};

use super::{Clearing, Pcc, faults};
use crate::abi::{Answer, Out, exports, require};
use crate::card::Feature;

const MAX_GROUPS: u32 = 4;

exports!(
    fn doca_telemetry_pcc_cap_counter_group_is_supported(pcc: &Pcc) -> Answer {
        pcc.context.port.offers(Feature::PccGroups)?;
        require(
            !faults::CAP_DENIES_GROUPS.active(),
            DOCA_ERROR_NOT_SUPPORTED,
            "the context has no counter groups",
        )
    }

    fn doca_telemetry_pcc_get_max_counter_groups_per_slot(pcc: &Pcc, count: Out<u32>) -> Answer {
        pcc.context.port.offers(Feature::PccGroups)?;
        count.set(MAX_GROUPS)
    }

    fn doca_telemetry_pcc_get_counter_groups_per_slot(
        pcc: &Pcc,
        slot: u8,
        count: Out<u32>,
        ids: Out<u32>,
    ) -> Answer {
        pcc.context.port.offers(Feature::PccGroups)?;
        let groups: Vec<_> = pcc
            .occupant(slot, DOCA_ERROR_BAD_STATE)?
            .groups
            .iter()
            .map(|row| row.0)
            .collect();
        if !faults::GROUP_LIST_UNWRITTEN.active() {
            ids.set_all(&groups)?;
        }
        count.set(groups.len() as u32)
    }

    fn doca_telemetry_pcc_get_counter_group(
        pcc: &Pcc,
        slot: u8,
        group: u32,
        count: Out<u32>,
        array: Out<u32>,
    ) -> Answer {
        pcc.context.begin_read(Feature::PccGroups)?;
        pcc.read_group(
            pcc.occupant(slot, DOCA_ERROR_DRIVER)?,
            group,
            Clearing::Never,
            count,
            Some(array),
        )
    }

    fn doca_telemetry_pcc_get_and_clear_counter_group(
        pcc: &Pcc,
        slot: u8,
        group: u32,
        count: Out<u32>,
        array: Option<Out<u32>>,
    ) -> Answer {
        pcc.context.begin_read(Feature::PccGroups)?;
        let clearing = Clearing::after_reading_if(!faults::GROUP_CLEAR_IGNORED.active());
        pcc.read_group(
            pcc.occupant(slot, DOCA_ERROR_DRIVER)?,
            group,
            clearing,
            count,
            array,
        )
    }
);
