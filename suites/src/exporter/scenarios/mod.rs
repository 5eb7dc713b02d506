//! What the OTLP, Prometheus and DTS cases have in common.
//!
//! A case opens a route to a receiver, and gets a `run`. A *surface* is one of the six ways to
//! publish a metric: counter, increment, gauge, unsigned gauge, histogram and base histogram.
//!
//! | Step | What it does |
//! | --- | --- |
//! | `run.publish(surface, n)` | Calls the surface's function, such as `metrics_add_counter`, for `n` new series. |
//! | `run.write_logs(n)` | Calls `otlp_logs_write_event` `n` times. |
//! | `run.expect_arrival()` | Flushes, and expects all so far to arrive once and unchanged. |
//! | `run.expect_one_more_to_arrive()` | Publishes one plain record first. Whatever came before it has then come out too. |
//! | `run.expect_clean_destroy()` | Destroys the sources and the schema, which must work and repeat nothing. |
//! | `run.expect_delivery()` | Ends a case with those three in turn. |

pub mod events;
pub mod form;
pub mod outages;
pub mod replies;
pub mod sizes;
pub mod values;
