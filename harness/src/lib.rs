//! What a case may say, and the runner that executes it.
