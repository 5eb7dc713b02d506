//! Which PCIe links to read. A card may have several, and its ports need not use any one of them.

use doca_hil_ffi::Status;
use doca_hil_ffi::reader::Fill;
use doca_hil_reports::Side;

use super::{Feature, Link, PciReader};
use crate::lab::rig::PcieLink;
use crate::{DocaError, Dut, Layer, Need, Outcome, Stop};

const NAME_THE_LINK: &str =
    "set `pcie_link` in the rig from `mlxlink -d DEVICE --port_type PCIE --show_links`";
/// A search tries this many depths, and as many indexes at each.
const SEARCHED: u8 = 4;

/// For a case about the link between the card and the machine that the harness runs on.
pub const HOST_SIDE: Need = Need::Provided(|lab| match lab.setup.platform.side() {
    Side::Host => Ok(()),
    Side::Arm => Err("the Arm side reaches its ports inside the card, over no PCIe link".into()),
});

fn named(dut: &Dut) -> &[PcieLink] {
    dut.lab().card().map_or(&[], |card| &card.pcie_links)
}

fn triple(depth: u8, index: u8, node: u8) -> Link {
    Link::Triple { depth, index, node }
}

fn no_link(place: impl std::fmt::Display) -> Stop {
    let reason = format!("the card has no PCIe link at {place}");
    Stop::blocked(Layer::Rig, reason, NAME_THE_LINK)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    /// A port of the card's own switch with nothing behind it. Its fields mean nothing.
    Down,
    Up,
}

impl PciReader {
    /// The rig's links must answer. Without any, triples are guesses, as is the address.
    pub(super) fn find_links(&self, dut: &Dut) -> Outcome<Vec<Link>> {
        let mut links = Vec::new();
        for link in named(dut) {
            let link = triple(link.depth, link.index, link.node);
            match self.state(&link) {
                State::Absent => return Err(no_link(link)),
                State::Down => dut.unexercised(format!("{link} (the link is down)")),
                State::Up => links.push(link),
            }
        }
        let is_up = |link: &Link| self.state(link) == State::Up;
        if named(dut).is_empty() {
            let depths = 0..SEARCHED;
            let mut guesses =
                depths.flat_map(|depth| (0..SEARCHED).map(move |index| triple(depth, index, 0)));
            links.extend(guesses.find(is_up));
        }
        links.extend(Some(Link::at(dut.port()?)).filter(is_up));
        match links.is_empty() {
            true => Err(no_link(
                "the port's address, nor at a usual depth and index",
            )),
            false => Ok(links),
        }
    }

    fn state(&self, link: &Link) -> State {
        const NO_SUCH_LINK: [DocaError; 3] = [
            DocaError::DRIVER,
            DocaError::INVALID_VALUE,
            DocaError::NOT_FOUND,
        ];
        let look = || {
            let (status, width) = match self.has(Feature::Management) {
                true => {
                    let call = self.pci.read_management_info(link, Fill::Usual);
                    let width = call
                        .value
                        .and_then(|info| info.get("link_width_active").ok());
                    (call.status, width)
                }
                false => (self.any_read(&self.pci, link).status, None),
            };
            match status {
                Status::Missing => State::Absent,
                Status::Returned(code) if NO_SUCH_LINK.contains(&code) => State::Absent,
                _ if width == Some(0) => State::Down,
                _ => State::Up,
            }
        };
        // Twice, so that a rare error is left for the case to meet.
        match look() {
            State::Absent => look(),
            state => state,
        }
    }

    /// The outcome of a check that holds only for the port's own link.
    ///
    /// A link that a search found may be another one, and then a mismatch blames nobody.
    pub fn if_link_is_the_ports<T>(&self, dut: &Dut, outcome: Outcome<T>) -> Outcome<T> {
        let has_address = self
            .links
            .iter()
            .any(|it| !matches!(it, Link::Triple { .. }));
        let is_a_guess = !has_address && named(dut).is_empty();
        outcome.map_err(|stop| match stop.finding().call {
            None if is_a_guess && stop.blames_product() => {
                let found = &stop.finding().message;
                let reason = format!("{found}, but {} may not be the port's link", self.link());
                Stop::inconclusive(reason).next_step(NAME_THE_LINK)
            }
            _ => stop,
        })
    }
}
