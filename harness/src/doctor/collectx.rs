//! Whether CollectX has the parts that the exporter needs.

use std::path::Path;

use super::Checks;
use crate::runner::Setup;

pub(super) fn examine(_checks: &mut Checks, _setup: &Setup, _scratch: &Path) {}
