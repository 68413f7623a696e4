//! Exact events.

pub(crate) mod queue;
