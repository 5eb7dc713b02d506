//! Pairs the two sides of each card. Addresses differ between them, so only the serial can.

use std::collections::BTreeMap;

use super::Site;
use crate::{CardFacts, Side};

/// A card as one site saw it.
pub(crate) type Sighting<'a> = (&'a Site, &'a CardFacts);

pub(crate) struct Sides<'a> {
    pub by_serial: BTreeMap<String, Vec<Sighting<'a>>>,
    /// They match nothing.
    pub without_serial: Vec<Sighting<'a>>,
}

impl<'a> Sides<'a> {
    pub fn of(sites: &'a [Site]) -> Self {
        let (mut by_serial, mut without_serial) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for site in sites {
            for card in &site.environment.cards {
                match card.identity() {
                    Some(serial) => by_serial.entry(serial).or_default().push((site, card)),
                    None => without_serial.push((site, card)),
                }
            }
        }
        Self {
            by_serial,
            without_serial,
        }
    }

    /// This very card, as it was seen from that side.
    pub fn seen_from(&self, side: Side, card: &CardFacts) -> impl Iterator<Item = Sighting<'a>> {
        let all = card
            .identity()
            .and_then(|serial| self.by_serial.get(&serial));
        all.into_iter()
            .flatten()
            .copied()
            .filter(move |(site, _)| site.environment.side == side)
    }

    /// The other side, if none of its runs found the firmware that this one did. A report may hold runs from before an upgrade too.
    pub fn other_firmware(&self, (site, card): Sighting) -> Option<Sighting<'a>> {
        let other = match site.environment.side {
            Side::Host => Side::Arm,
            Side::Arm => Side::Host,
        };
        let known = || {
            self.seen_from(other, card)
                .filter(|it| it.1.firmware.is_some())
        };
        known()
            .next()
            .filter(|_| card.firmware.is_some() && known().all(|it| it.1.firmware != card.firmware))
    }
}
