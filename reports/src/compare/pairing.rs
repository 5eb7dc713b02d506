//! Finds what each card is to be compared with.

use std::sync::Arc;

use super::diff;
use crate::results::Unit;
use crate::snapshot::Section;

/// The baseline of this very platform, or else the last one accepted for the card model and side.
pub fn baseline_for<'a>(unit: &Unit, baseline: &'a [Arc<Section>]) -> Option<&'a Section> {
    let ours = &unit.section.platform;
    let like = || {
        baseline
            .iter()
            .map(Arc::as_ref)
            .filter(|section| section.platform.is_like(ours))
    };
    let chosen = like().max_by_key(|section| (section.platform == *ours, section.accepted))?;
    // Cards of one platform can differ, as when only one of them has a peer.
    let variants = || {
        like().filter(|section| {
            (&section.platform, section.accepted) == (&chosen.platform, chosen.accepted)
        })
    };
    let own = variants().find(|section| !section.cards.is_disjoint(&unit.section.cards));
    own.or_else(|| variants().min_by_key(|section| diff::results(section, &unit.section).len()))
}

/// The old partner of each new unit, and the old units that are left over.
pub fn pair<'a>(
    old: &'a [Unit<'a>],
    new: &[Unit],
) -> (Vec<Option<&'a Unit<'a>>>, Vec<&'a Unit<'a>>) {
    let likenesses: [fn(&Unit, &Unit) -> bool; 5] = [
        |a, b| {
            a.site.hosts == b.site.hosts && same_side(a, b) && a.section.cards == b.section.cards
        },
        |a, b| same_side(a, b) && a.section.cards == b.section.cards,
        |a, b| a.section.platform.is_like(&b.section.platform),
        same_side,
        |_, _| true,
    ];
    let mut left: Vec<&Unit> = old.iter().collect();
    let mut partners = vec![None; new.len()];
    for alike in likenesses {
        for (new, partner) in new
            .iter()
            .zip(&mut partners)
            .filter(|(_, partner)| partner.is_none())
        {
            *partner = left
                .iter()
                .position(|old| alike(old, new))
                .map(|index| left.remove(index));
        }
    }
    (partners, left)
}

fn same_side(a: &Unit, b: &Unit) -> bool {
    a.section.platform.side == b.section.platform.side
}
