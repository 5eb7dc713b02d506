//! What `fuzz/` calls. Each function takes any bytes, and panics only on a bug.

pub use crate::netflow::fuzzing::netflow;
pub use crate::otlp::fuzzing::otlp;
pub use crate::probe::fuzzing::probe;
pub use crate::prometheus::fuzzing::prometheus;
