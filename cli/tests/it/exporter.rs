//! The file, lifecycle and NetFlow cases, on a library that behaves as the real one was seen to.
