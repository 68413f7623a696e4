//! The physics that made recordings of formats 1 and 2, and that plays them back. It is frozen.
//!
//! Those files hold only input, so no result of this code may ever change, not even a wrong one, nor
//! the work that it bills to scripts. `live/tests/corpus.rs` holds it to that. It has no SIMD or
//! prefetching of its own, and shares the geometry and the queue of `physics`.

mod ball;
mod brush;
mod car;
mod chords;
mod collision;
mod contacts;
mod forecast;
mod grid;
mod impact;
mod labour;
mod laying;
mod links;
mod motion;
mod neighbours;
mod polygon;
mod renewal;
mod schedule;
mod screen;
mod sensor;
mod sleep;
mod solid;
mod solver;
mod step;
mod thresholds;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::physics::geometry::{self, hull, outline, shape, sweep};
use crate::physics::queue;
use crate::physics::{
    BallState, Event, Freedom, Host, Impact, Limit, Outline, Role, SolidState, TICKS_PER_SECOND,
};
use crate::rules::Rules;
use ball::{Ball, Mode, Path};
use grid::Grid;
use links::{Links, Surroundings};
use queue::Queue;
use solid::{Piece, Solid};
use thresholds::Scale;

/// The fastest a ball may go, in its own radii per second.
const SPEED_LIMIT: f64 = 1e7;
const STEP_LIMIT: u32 = 64;
const EVENT_LIMIT: u64 = 10_000_000;
const OVERLAP_LIMIT: usize = 1000;
/// More balls at once than this, at any time so far, are a crowd.
const CROWD: usize = 1000;

/// Slots that are free again. A slot rests until the next step, as events may still name it.
#[derive(Default)]
struct Slots {
    resting: Vec<u32>,
    free: Vec<u32>,
}

impl Slots {
    fn take(&mut self) -> Option<usize> {
        self.free.pop().map(|slot| slot as usize)
    }

    fn release(&mut self, slot: usize) {
        self.resting.push(slot as u32);
    }

    #[inline]
    fn recycle(&mut self) {
        if !self.resting.is_empty() {
            self.free.append(&mut self.resting);
        }
    }
}

#[derive(Default)]
pub(crate) struct Physics {
    /// Kicks never raise a speed past this.
    max_speed: f64,
    /// Report hits on solids that are not `watched`, too.
    reports_all_hits: bool,
    reports_collisions: bool,
    /// Impacts and beginnings of slow touches, ever.
    impacts: u64,
    /// Neighbours gone through to carry out changes, for the caller to take and bill.
    effort: u64,

    rules: Rules,
    gravity: DVec2,
    /// A ball that may leave the box from the origin to this corner is listed in `strays`.
    extent: DVec2,
    usual_radius: f64,
    scale: Scale,
    clock: step::Clock,
    now: f64,
    broken: Cell<Option<Limit>>,
    labour: labour::Labour,

    // Balls, by slot. What prediction reads of a neighbour is in `paths` alone.
    paths: Vec<Path>,
    modes: Vec<Mode>,
    /// Each changes with its path, to void the plans that others made against it.
    versions: Vec<u32>,
    balls: Vec<Ball>,
    rests: Vec<sleep::Rest>,
    links: Vec<Links>,
    surroundings: Vec<Surroundings>,
    ball_slots: Slots,
    ball_grid: Grid,
    /// Live balls by the bits of their radius, which sort as the radii do.
    radii: BTreeMap<u64, u32>,
    stepped: Vec<u32>,
    sleepers: usize,
    strays: Vec<u32>,
    /// Balls that may lie inside a polygon.
    buried: Vec<u32>,
    riders: FxHashMap<u32, Vec<u32>>,

    solids: Vec<Solid>,
    solid_slots: Slots,
    pieces: Vec<Piece>,
    piece_slots: Slots,
    piece_grid: Grid,
    /// Sensors and polygon interiors. They have their own grid so that they cannot reorder hits.
    region_grid: Grid,
    mobile: Vec<u32>,
    cars: Vec<u32>,

    queue: Queue,
    touches: VecDeque<impact::Touch>,
    /// Pairs of ball and solid that have had this tick's kick.
    kicked: FxHashSet<(u32, u32)>,
    contacts: contacts::Contacts,
    scratch: neighbours::Scratch,
    renewal: renewal::Renewal,
}

impl Physics {
    /// An empty space. `usual_radius` only sizes the grids.
    pub fn new(rules: Rules, extent: DVec2, usual_radius: f64, max_speed: f64) -> Self {
        let mut physics = Self { rules, extent, usual_radius, max_speed, ..Self::default() };
        physics.choose_step();
        physics
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    pub fn impacts(&self) -> u64 {
        self.impacts
    }

    pub fn set_impacts(&mut self, count: u64) {
        self.impacts = count;
    }

    pub fn add_effort(&mut self, effort: u64) {
        self.effort += effort;
    }

    pub fn set_max_speed(&mut self, speed: f64) {
        self.max_speed = speed;
    }

    /// Says whether to report hits on solids that are not watched, and collisions of balls.
    pub fn report(&mut self, all_hits: bool, collisions: bool) {
        (self.reports_all_hits, self.reports_collisions) = (all_hits, collisions);
    }

    pub fn set_gravity(&mut self, gravity: DVec2) -> Result<(), Limit> {
        if gravity == self.gravity {
            return Ok(());
        }
        thresholds::steps_per_tick(gravity.length(), self.smallest_radius())?;
        self.gravity = gravity;
        self.effort += self.balls.len() as u64;
        for ball in 0..self.balls.len() {
            if self.modes[ball] != Mode::Gone {
                self.rouse(ball);
            }
        }
        Ok(())
    }

    /// Sets the board's size, and looks again at which balls are outside it.
    pub fn set_extent(&mut self, extent: DVec2) {
        self.extent = extent;
        self.effort += self.balls.len() as u64;
        for ball in 0..self.balls.len() {
            if self.modes[ball] != Mode::Gone {
                self.note_if_stray(ball);
            }
        }
    }

    /// Whether to take the short cuts that pay only among many balls. They change a run's last bits.
    #[inline]
    fn is_crowd(&self) -> bool {
        self.balls.len() > CROWD && self.rules != Rules::Format1
    }

    fn smallest_radius(&self) -> f64 {
        self.radii.first_key_value().map_or(f64::INFINITY, |(&bits, _)| f64::from_bits(bits))
    }
}
