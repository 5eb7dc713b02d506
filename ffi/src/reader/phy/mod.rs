//! Wrappers for the `phy` reader: the physical layer and its cable.
