//! A machine in real time, with no window: pacing, reloading, rewinding, editing and recording.
//!
//! A window takes a `&Live`, sends it [`Request`]s and draws its [`Snapshot`]s.

mod console;
mod draft;
mod editor;
mod ghosts;
mod handle;
mod history;
pub(crate) mod pace;
pub(crate) mod player;
mod recording;
mod request;
mod run;
mod run_log;
mod session;
pub(crate) mod snapshot;
#[cfg(test)]
mod tests;
mod viewer;
mod watch;

use std::hash::{BuildHasher, RandomState};

pub(crate) use console::Console;
pub(crate) use editor::{Aid, Editing, EditorView, Handle, Pointer, Sheet};
pub(crate) use handle::Live;
pub(crate) use recording::{Film, Recording};
pub(crate) use request::{Request, Wanted};
pub(crate) use run::{Run, Summary};
pub(crate) use run_log::Load;
pub(crate) use session::Ending;
pub(crate) use snapshot::Snapshot;

/// The speeds that the keys step through. No speed is outside them.
pub(crate) const SPEEDS: [f64; 10] = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

/// Whether a Lua file sets up a board, as no mod can.
pub(crate) fn has_board(path: &std::path::Path) -> bool {
    let file = crate::sources::Sources::open(path).level();
    file.is_ok_and(|file| crate::edit::Document::new(&file.text).has_call_of("kugi.board"))
}

/// A seed that is new each time, and short enough to type.
pub(crate) fn random_seed() -> u64 {
    1 + RandomState::new().hash_one(0) % 999_999
}
