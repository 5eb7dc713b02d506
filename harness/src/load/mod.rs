//! Traffic through a port, and second readings to judge its counters by.
