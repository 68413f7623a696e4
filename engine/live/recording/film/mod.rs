//! The film of a recording: what was seen and heard, which plays under any rules.
//!
//! `wire.rs` has the file's types, and `pack.rs` and `unpack.rs` convert frames to them and back.

mod files;
mod moments;
mod pack;
mod play;
mod track;
mod unpack;
mod wire;
mod write;

pub(crate) use play::Film;
pub(super) use write::FilmWriter;

/// The most that one line's moments may take once inflated.
const MOST_BYTES: usize = 64 << 20;
