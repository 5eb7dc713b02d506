//! What the `install` suite looks at: version sources, headers, pkg-config modules and exports.

pub(crate) mod doca_env;
mod exports;
mod headers;
pub(crate) mod program;
pub(crate) mod stand_ins;
pub(crate) mod versions;

pub use exports::uncalled_exports;
pub use headers::{DECLARATIONS, has_confirmed_prototype, missing_headers, release_declarations};
pub use program::{build_program, has_module_header};
pub use versions::{Reading, Survey, Way, version_sources};

use crate::Need;
use crate::lab::tool;

/// The built-in simulator has no library files.
pub const LIBRARY_FILES: Need = Need::Provided(|lab| match lab.setup.options.target.linked {
    true => Err(
        "the built-in simulator has no library files; `doca-hil sim install` writes them".into(),
    ),
    false => Ok(()),
});

/// What it takes to build a program through a pkg-config module.
pub const BUILD_TOOLS: Need = Need::Provided(|_| {
    headers::has_compiler()?;
    tool::on_path("pkg-config")
        .map(drop)
        .ok_or("pkg-config is not installed".into())
});
