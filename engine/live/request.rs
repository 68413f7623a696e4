//! What a window can ask of the live machine.

use std::path::PathBuf;

use glam::DVec2;

use super::Editing;
use crate::frame::Press;
use crate::world::Command;

/// Places and lengths are in board units. A replay ignores whatever would change its run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    /// Keys, the pointer, clicks, new balls and gravity. Drags and freezing have their own requests.
    Command(Command),
    /// A click on whatever is there.
    Click(Press),

    /// Pauses, or goes on from the moment that is shown. Going on from the past drops its future.
    TogglePause,
    /// Goes on likewise, at the usual speed.
    Resume,
    /// Pauses and sets every velocity to 0, or goes on if it has just done so.
    ToggleFreeze,
    /// Pauses, and moves by this many ticks either way.
    Step(i64),
    /// Pauses, and shows the tick of the timeline that is nearest to this one.
    Scrub(u64),
    /// Simulated seconds a second.
    Speed(f64),
    /// Moves this many places along [`super::SPEEDS`].
    ShiftSpeed(i32),

    Restart,
    NewSeed,
    /// Reloads with a value for a parameter, or with its default.
    SetParam(String, Option<f64>),
    /// Runs another level, by path or name. Unsaved edits go with the old one, so ask first.
    Open(PathBuf),
    /// Reloads with one more mod, or without the one of this name.
    AddMod(PathBuf),
    RemoveMod(String),

    /// Asks what a press would take hold of.
    Hover {
        at: DVec2,
        reach: f64,
    },
    /// Selects what is within `reach` of a place, or nothing.
    Select {
        at: DVec2,
        reach: f64,
    },
    /// Selects likewise, and takes hold of it.
    Press {
        at: DVec2,
        reach: f64,
    },
    Drag(DVec2),
    Release,

    /// Opens or closes the editor. While it is open, the run waits and gets no input.
    Editor(bool),
    Edit(Editing),
    /// Takes back the last edit, saved or not.
    Undo,
    Redo,
    /// Writes the unsaved edits and parameters into the level's file. A notice tells how it went.
    Save,
    /// Writes a bundled machine, with its edits, to a new file in the current folder, and runs that.
    SaveCopy,
    /// Writes any unsaved edits to a new file beside the level, for a window that can no longer ask.
    Rescue,

    Inspect(Wanted),
    Quit,
}

impl Request {
    /// Whether it acts on the run, or on its time.
    pub(super) fn is_play(&self) -> bool {
        use Request::*;
        matches!(self, Command(_) | Click(_) | Hover { .. } | Select { .. } | Press { .. })
            || matches!(self, TogglePause | ToggleFreeze | Step(_) | Scrub(_))
    }
}

/// The parts of a snapshot that take time to gather.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wanted {
    pub timing: bool,
    pub velocities: bool,
    pub normals: bool,
}
