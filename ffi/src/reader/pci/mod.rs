//! Wrappers for the `pci` reader: the state and counters of PCIe links.
