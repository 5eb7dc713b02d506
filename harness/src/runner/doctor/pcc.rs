//! Whether a port that claims PCC has an image to report on.

use std::path::Path;

use super::{Checks, library};
use crate::lab::Setup;
use crate::steps::reader::pcc;
use crate::{Dut, Layer, Outcome, helper};

helper!(ASK_PCC = ask_pcc);

pub(super) fn examine(checks: &mut Checks, setup: &Setup, scratch: &Path) {
    for port in setup.ports() {
        // The other checks name trouble with the install, the driver or the user.
        match library::play(setup, scratch, &ASK_PCC, Some(port)) {
            Err(stop) if stop.finding().layer == Some(Layer::Device) => {
                checks.stopped("pcc", &stop.during(port));
            }
            _ => {}
        }
    }
}

fn ask_pcc(dut: &Dut, _: &str) -> Outcome<String> {
    let is_supported = pcc::PCC.met_by(dut).is_ok();
    let missing = is_supported.then(|| pcc::missing_image(dut)).flatten();
    missing.map_or(Ok(String::new()), Err)
}
