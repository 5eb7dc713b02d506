//! The loaded release's own declarations, to compare with ours.

use doca_hil_ffi::{Doca, FUNCTIONS, HEADERS, LayoutError, Layouts, c_compiler};
use doca_hil_reports::Layer;

use crate::lab::tool;
use crate::{Dut, Lab, Need, Outcome, Stop};

/// Headers and a compiler, or a layout capture in their place.
pub const DECLARATIONS: Need = Need::Provided(|lab| {
    if lab.rig().layouts.is_some() {
        return Ok(());
    }
    let lack = match &lab.setup.options.target.install.include_dir {
        Some(folder) if telemetry_headers().any(|name| folder.join(name).exists()) => {
            return has_compiler();
        }
        Some(_) => "only DOCA's common headers",
        None => "no headers",
    };
    Err(format!(
        "the install has {lack}, and the rig names no layout capture"
    ))
});

fn telemetry_headers() -> impl Iterator<Item = &'static str> {
    let names = HEADERS.iter().map(|(name, _)| *name);
    names.filter(|name| name.starts_with("doca_telemetry_"))
}

/// The headers whose functions the loaded libraries have, and of which `layouts` declare none.
pub fn missing_headers(doca: &Doca, layouts: &Layouts) -> Vec<&'static str> {
    let is_missing = |header: &&str| {
        let prefix = header.replace(".h", "_");
        let names = FUNCTIONS.iter().map(|function| function.name);
        let mut own = names.filter(|name| name.starts_with(&prefix));
        own.clone().any(|name| doca.has(name)) && !own.any(|name| layouts.declares(name))
    };
    telemetry_headers().filter(is_missing).collect()
}

/// For a function whose prototype no source gives. The error is the reason for leaving its cases out.
pub fn has_confirmed_prototype(lab: &Lab, function: &str) -> Result<(), String> {
    let (options, platform) = (&lab.setup.options, &lab.setup.platform);
    let version = platform.doca_version.as_deref().unwrap_or_default();
    let confirms = |layouts: &Layouts| layouts.describes(version) && layouts.confirms(function);
    match options.target.linked || options.layouts.iter().any(confirms) {
        true => Ok(()),
        false => Err(format!(
            "no source gives the prototype of {function}, and no header of this release confirms ours"
        )),
    }
}

pub(super) fn has_compiler() -> Result<(), String> {
    tool::on_path(c_compiler().get_program())
        .map(drop)
        .ok_or("no C compiler is installed".into())
}

/// Fails without headers or a capture: the built-in layouts are our own declarations, and would agree with themselves.
pub fn release_declarations(dut: &Dut) -> Outcome<Layouts> {
    let doca = dut.doca()?;
    let version = doca
        .runtime_version()
        .ok_or_else(|| Stop::lacking("doca_version_runtime"))?;
    let captured = dut.rig().layouts.as_ref().map(Layouts::load);
    let candidates = [Layouts::from_headers(dut.install())]
        .into_iter()
        .chain(captured);
    let (mut usable, mut problems) = (Vec::new(), Vec::new());
    for candidate in candidates {
        match candidate {
            Ok(layouts) if !doca.may_trust(&layouts) => {
                problems.push(format!("{} is of the simulator", layouts.origin));
            }
            Ok(layouts) if layouts.describes(&version) => {
                dut.note(format!("compared with {}", layouts.origin));
                usable.push(layouts);
            }
            Ok(stale) => problems.push(format!(
                "{} is the version of {}",
                stale.version, stale.origin
            )),
            Err(LayoutError::NoHeaders) => {}
            Err(error) => problems.push(error.to_string()),
        }
    }
    if !usable.is_empty() {
        return Ok(Layouts::choose(&version, usable)?);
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
