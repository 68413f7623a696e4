//! A machine in real time, with no window: pacing, reloading, rewinding, editing and recording.
//!
//! A window takes a `&Live`, sends it [`Request`]s and draws its [`Snapshot`]s.

mod handle;
mod request;
pub(crate) mod snapshot;

pub(crate) use handle::Live;
pub(crate) use request::{Request, Wanted};
pub(crate) use snapshot::Snapshot;

/// The speeds that the keys step through. No speed is outside them.
pub(crate) const SPEEDS: [f64; 10] = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
