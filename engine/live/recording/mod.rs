//! Recordings: one JSON value a line, only ever appended, so that a killed run loses little.

mod read;
mod wire;
mod write;

pub(crate) use read::Recording;
pub(super) use write::Recorder;
