//! What the `phy` cases may say: the physical layer and its cable.
