//! Following published records to a receiver.
