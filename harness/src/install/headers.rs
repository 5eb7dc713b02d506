//! The loaded release's own declarations, to compare with ours.

use doca_hil_ffi::{LayoutError, Layouts, c_compiler};
use doca_hil_reports::Layer;

use super::tool;
use crate::{Dut, Need, Outcome, Stop};

/// Headers and a compiler, or a layout capture in their place.
pub const DECLARATIONS: Need = Need::Provided(|lab| {
    match (
        &lab.rig().layouts,
        &lab.setup.options.target.install.include_dir,
    ) {
        (Some(_), _) => Ok(()),
        (None, Some(_)) => has_compiler(),
        (None, None) => {
            Err("the install has no headers, and the rig names no layout capture".into())
        }
    }
});

pub(super) fn has_compiler() -> Result<(), String> {
    tool::on_path(c_compiler().get_program())
        .map(drop)
        .ok_or("no C compiler is installed".into())
}

/// Never the built-in layouts: those are our own declarations, and would agree with themselves.
pub fn release_declarations(dut: &Dut) -> Outcome<Layouts> {
    let version = dut
        .doca()?
        .runtime_version()
        .ok_or_else(|| Stop::lacking("doca_version_runtime"))?;
    let captured = dut.rig().layouts.as_ref().map(Layouts::load);
    let candidates = [Layouts::from_headers(dut.install())]
        .into_iter()
        .chain(captured);
    let mut problems = Vec::new();
    for candidate in candidates {
        match candidate {
            Ok(layouts) if layouts.describes(&version) => {
                dut.note(format!("compared with {}", layouts.origin));
                return Ok(layouts);
            }
            Ok(stale) => problems.push(format!(
                "{} is the version of {}",
                stale.version, stale.origin
            )),
            Err(LayoutError::NoHeaders) => {}
            Err(error) => problems.push(error.to_string()),
        }
    }
    Err(Stop::blocked(
        Layer::Install,
        format!(
            "no declarations of the loaded DOCA {version} are at hand: {}",
            problems.join("; ")
        ),
        "install the headers of the loaded release, or capture its layouts with `doca-hil layouts`",
    ))
}
