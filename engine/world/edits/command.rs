//! The one way in: every change from outside a level is a command, applied between ticks.

use std::collections::BTreeSet;

use glam::DVec2;

use crate::physics::{BallState, Host, SolidState};
use crate::world::schema::field::{HUGE, Key};
use crate::world::schema::value::Value;
use crate::world::{Thing, World};

/// The keys that a level can read. Kugi 0.1.0 had those up to "9".
pub(crate) const KEYS: &[&str] = &[
    "left", "right", "up", "down", "enter", "lshift", "rshift", "z", "x", "0", "1", "2", "3", "4",
    "5", "6", "7", "8", "9", "space", "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l",
    "m", "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "y",
];

pub(crate) const KEYS_IN_WORDS: &str = r#""left", "right", "up", "down", "enter", "space", "lshift", "rshift", a small letter or a digit"#;

/// What is pulled heads for the pointer at so many times its distance in a second.
const PULL: f64 = 20.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    /// One of [`KEYS`].
    Key {
        key: String,
        down: bool,
    },
    /// Where the mouse is on the board.
    Pointer(Option<DVec2>),
    Click(DVec2),
    /// A click on a part with an `on_click`, at a place of the board or of the view.
    ClickPart {
        id: u64,
        at: DVec2,
    },
    /// Adds a ball at the place if that is free board, and else at the top.
    AddBall(Option<DVec2>),
    /// More or less gravity, by this many notches.
    Gravity(i32),
    /// Sets every velocity to 0.
    Freeze,
    /// Moves a part's home, or its point (from 1), as [`crate::world::Grab`] measures them.
    Move {
        id: u64,
        point: Option<u32>,
        to: DVec2,
    },
    /// Keeps a ball or body at a place until it is released. One that has joints is pulled there
    /// instead, and a body by the point that the first such command names.
    Hold {
        id: u64,
        at: DVec2,
    },
    Release,
}

impl Command {
    /// A recording may hold anything.
    pub fn is_sane(&self) -> bool {
        match *self {
            Self::Key { ref key, .. } => KEYS.contains(&key.as_str()),
            Self::Pointer(Some(at))
            | Self::AddBall(Some(at))
            | Self::Click(at)
            | Self::ClickPart { at, .. }
            | Self::Move { to: at, .. }
            | Self::Hold { at, .. } => at.abs().cmple(DVec2::splat(HUGE)).all(),
            _ => true,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Input {
    pub keys_down: BTreeSet<String>,
    pub pointer: Option<DVec2>,
    /// The id of what is held, where, and the point in its own frame that it is pulled by.
    held: Option<(u64, DVec2, DVec2)>,
    /// One notch of gravity, fixed at the first.
    notch: Option<DVec2>,
    /// How many notches the player has added to gravity in all.
    pub notches: i32,
}

impl Input {
    /// What a reload keeps. The new version has its own gravity, and so its own notch.
    pub(in crate::world) fn carried(&self) -> Self {
        Self { notch: None, notches: 0, ..self.clone() }
    }
}

impl World {
    /// Carries out all of a command but its callbacks. Returns the slot of a ball that it added.
    pub fn apply(&mut self, command: &Command) -> Option<usize> {
        match *command {
            Command::Key { ref key, down: true } => drop(self.input.keys_down.insert(key.clone())),
            Command::Key { ref key, down: false } => drop(self.input.keys_down.remove(key)),
            Command::Pointer(at) => self.input.pointer = at,
            Command::Click(at) => self.input.pointer = Some(at),
            Command::ClickPart { .. } => {}
            Command::AddBall(at) => return self.drop_ball(at),
            Command::Gravity(notches) => self.turn_gravity(notches),
            Command::Freeze => self.physics.stop_everything(),
            Command::Move { id, point, to } => {
                if let Some(Thing::Part(slot)) = self.by_id(id) {
                    self.drag(slot, point, to);
                }
            }
            Command::Hold { id, at } => {
                let grip = match (self.input.held, self.by_id(id)) {
                    (Some((held, _, grip)), _) if held == id => grip,
                    (_, Some(Thing::Part(slot))) => self.physics.placement(slot).to_local(at),
                    _ => DVec2::ZERO,
                };
                self.input.held = Some((id, at, grip));
                self.keep_hold();
            }
            Command::Release => self.input.held = None,
        }
        None
    }

    /// Puts what the user is dragging back where it is held, or pulls it that way.
    pub fn keep_hold(&mut self) {
        let Some((id, position, grip)) = self.input.held else { return };
        let most = self.board.max_speed;
        let towards = |from: DVec2| ((position - from) * PULL).clamp_length_max(most);
        match self.by_id(id) {
            Some(Thing::Ball(slot)) => {
                let old = self.physics.ball(slot);
                let state = match self.physics.is_jointed(Host::Ball(slot)) {
                    true => BallState { velocity: towards(old.position), ..old },
                    false => BallState { position, velocity: DVec2::ZERO, ..old },
                };
                // A place that is over a limit is just not taken.
                self.change_ball(slot, &state).ok();
            }
            Some(Thing::Part(slot)) if self.physics.is_jointed(Host::Solid(slot)) => {
                let point = self.physics.placement(slot).to_world(grip);
                self.physics.pull_body(slot, towards(point), point);
            }
            Some(Thing::Part(slot)) if self.physics.body_of(slot) == Some(slot) => {
                let still =
                    SolidState { velocity: DVec2::ZERO, spin: 0.0, ..self.physics.solid(slot) };
                self.physics.set_solid(slot, SolidState { position, ..still });
            }
            _ => {}
        }
    }

    fn drop_ball(&mut self, at: Option<DVec2>) -> Option<usize> {
        let mut draft = self.draft_ball(self.board.identity.origin.clone());
        let (size, radius) = (self.board.size, draft.state.radius);
        let on_board = |at: &DVec2| at.min(size - *at).min_element() >= 0.0;
        // Near the top at first, and further down if there is no room.
        let across: [f64; 64] = std::array::from_fn(|_| 0.5 + 0.6 * self.random.scatter());
        let tops = across.iter().enumerate().map(|(attempt, share)| {
            DVec2::new(size.x * share, size.y - radius * (1.5 + 2.0 * (attempt / 4) as f64))
        });
        let mut places = at.filter(on_board).into_iter().chain(tops);
        draft.state.position = places.find(|&place| self.physics.has_room(place, radius, None))?;
        self.add_ball(draft).ok()
    }

    fn turn_gravity(&mut self, notches: i32) {
        let gravity = self.board.gravity();
        let usual =
            DVec2::new(0.0, -crate::world::schema::field::scaled(10.0, self.board.ball_radius));
        let notch = *self
            .input
            .notch
            .get_or_insert(if gravity == DVec2::ZERO { usual } else { gravity } / 10.0);
        let before = (gravity.dot(notch) / notch.length_squared()).round();
        let level = (before + f64::from(notches)).max(0.0);
        let gravity = notch * level;
        let value =
            if gravity.x == 0.0 { Value::Number(0.0 - gravity.y) } else { Value::Vector(gravity) };
        // Gravity that is over the step limit is just not taken.
        if self.set_of_board(Key::Gravity, value).is_ok() {
            self.input.notches = self.input.notches.saturating_add((level - before) as i32);
        }
    }
}
