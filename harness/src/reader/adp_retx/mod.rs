//! What the `adp_retx` cases may say: the histogram of retransmission timeouts.
