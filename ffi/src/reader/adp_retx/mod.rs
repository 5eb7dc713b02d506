//! Wrappers for the `adp_retx` reader: the histogram of retransmission timeouts.
