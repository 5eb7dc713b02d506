//! Whether the install is whole and of one release, and whether we declare what it declares.

mod declarations;
mod libraries;
mod samples;
mod versions;
