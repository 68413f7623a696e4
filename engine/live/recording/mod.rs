//! Recordings: one JSON value a line, only ever appended, so that a killed run loses little.

mod checks;
mod film;
mod lines;
mod read;
mod wire;
mod write;

pub(super) use checks::Checks;
pub(crate) use film::Film;
pub(crate) use read::Recording;
pub(super) use write::Recorder;
