//! What the live machine publishes: all that a window shows of it.

use std::sync::Arc;

use glam::Vec2;
use web_time::{Duration, Instant};

use super::EditorView;
use crate::fault::{Fault, Origin};
use crate::frame::Frame;
use crate::machine::{Param, Setup};
use crate::sources::Sources;
use crate::world::Graph;

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub reel: Reel,
    pub level: Arc<Level>,
    /// The ticket of the last request that has been carried out, with all before it.
    pub handled: u64,
    /// The run is over, by `--seconds`, `kugi.stop`, Ctrl+C or a request. The window should close.
    pub ended: bool,
    /// The level has called `kugi.stop`.
    pub stopped: bool,
    /// It plays a recording.
    pub replaying: bool,
    /// From its film, so that there is no machine to inspect.
    pub is_film: bool,

    pub paused: bool,
    /// Paused by freezing.
    pub frozen: bool,
    pub speed: f64,
    /// The speed reached, if the scene is too heavy for the one asked.
    pub slowed_to: Option<f64>,
    pub timeline: Timeline,

    /// Why the last load failed, and then the failures of the version that runs.
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// The last few, oldest first.
    pub notices: Vec<Notice>,
    /// The last lines that the level printed, oldest first.
    pub printed: Arc<Vec<Arc<str>>>,

    pub params: Vec<Param>,
    pub graphs: Vec<Graph>,
    /// How many notches the player has added to gravity.
    pub gravity: i32,
    pub hears_clicks: bool,
    /// The names of the mods, those that failed to load too.
    pub mods: Vec<Arc<str>>,
    /// While it is open, the reel shows its board.
    pub editor: Option<EditorView>,
    /// How many edits and changed parameters the file lacks.
    pub unsaved: usize,
    pub moves: Vec<Move>,
    pub can_undo: bool,
    pub can_redo: bool,
    /// The answer to the last [`super::Request::Hover`].
    pub hover: Option<Hover>,
    pub selection: Option<Selection>,
    pub ghosts: Vec<Ghost>,

    /// These three are empty unless they are [`super::Wanted`].
    pub timing: Option<Timing>,
    /// Of balls, in units a second.
    pub velocities: Vec<Arrow>,
    /// Of recent impacts, each of length 1.
    pub normals: Vec<Arrow>,
}

impl Snapshot {
    /// With nothing of what only a machine can tell.
    pub(super) fn of_film(reel: Reel, level: Arc<Level>) -> Self {
        Self {
            reel,
            level,
            handled: 0,
            ended: false,
            stopped: false,
            replaying: true,
            is_film: true,
            paused: false,
            frozen: false,
            speed: 1.0,
            slowed_to: None,
            timeline: Timeline::default(),
            faults: Vec::new(),
            warnings: Vec::new(),
            notices: Vec::new(),
            printed: Arc::default(),
            params: Vec::new(),
            graphs: Vec::new(),
            gravity: 0,
            hears_clicks: false,
            mods: Vec::new(),
            editor: None,
            unsaved: 0,
            moves: Vec::new(),
            can_undo: false,
            can_redo: false,
            hover: None,
            selection: None,
            ghosts: Vec::new(),
            timing: None,
            velocities: Vec::new(),
            normals: Vec::new(),
        }
    }
}

/// Enough for the picture to trail the clock at the highest speed.
pub(super) const REEL_TICKS: u64 = 16;

/// The last few frames, and how they line up with the clock.
#[derive(Clone)]
pub(crate) struct Reel {
    /// One a tick, oldest first.
    pub(super) earlier: Vec<Arc<Frame>>,
    pub(super) newest: Arc<Frame>,
    /// At this instant the picture is `behind` ticks before the newest frame.
    pub(super) stamp: Instant,
    pub(super) behind: f64,
    /// Ticks a second.
    pub(super) rate: f64,
}

impl Reel {
    /// The frame to draw at an instant, and how far to blend from its previous poses (0) to its own (1).
    pub fn at(&self, now: Instant) -> (&Frame, f32) {
        let passed = now.saturating_duration_since(self.stamp).as_secs_f64() * self.rate;
        let behind = (self.behind - passed).max(0.0);
        let back = (behind as usize).min(self.earlier.len());
        let frame = self.earlier.get(self.earlier.len() - back).unwrap_or(&self.newest);
        (frame, (1.0 - (behind - back as f64)).max(0.0) as f32)
    }

    pub fn newest(&self) -> &Frame {
        &self.newest
    }
}

/// All that is needed to build the board as it stands, as the odds do.
pub(crate) struct Level {
    /// Rises with each load, and with each edit.
    pub generation: u64,
    /// With the unsaved edits. It has no `path` if it is bundled or replayed.
    pub sources: Sources,
    pub setup: Setup,
}

/// The ticks that can be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timeline {
    pub first: u64,
    pub shown: u64,
    pub last: u64,
    /// From 0 to 1, while a request waits for the run to be simulated again up to `shown`.
    pub catching_up: Option<f32>,
}

/// A passing message, such as that a file was saved.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Notice {
    pub text: String,
    /// Something that was asked for did not happen.
    pub refusal: bool,
    pub posted: Instant,
}

/// A part or point that is not where the file puts it. Both places are on the board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Move {
    pub id: u64,
    pub saved: Vec2,
    pub now: Vec2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hover {
    pub id: u64,
    /// One point of a wall or polygon, on the board.
    pub point: Option<Vec2>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Selection {
    /// As in frames.
    pub id: u64,
    pub kind: Arc<str>,
    /// The line that made it.
    pub origin: Origin,
    pub position: Vec2,
    /// The points of a wall or polygon, on the board.
    pub points: Vec<Vec2>,
    /// It is being dragged.
    pub held: bool,
    /// Names and values.
    pub fields: Vec<(String, String)>,
}

/// The path of a ball in the run before the last edit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ghost {
    pub path: Arc<[Vec2]>,
    /// Where it was at the tick that is shown, unless it had gone.
    pub position: Option<Vec2>,
    pub radius: f32,
}

/// The mean time that recent ticks took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timing {
    pub physics: Duration,
    pub lua: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Arrow {
    pub from: Vec2,
    pub vector: Vec2,
}
