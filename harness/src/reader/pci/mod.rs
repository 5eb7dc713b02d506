//! What the `pci` cases may say: the state and counters of PCIe links.
