//! The time, and how each tick is cut into steps.
//!
//! Each island has steps of its own [`Level`]. The clock's steps are those of the finest level in
//! use, and a coarser island is solved only where one of its own steps begins.

use super::thresholds::{Level, Scale};
use super::{STEP_LIMIT, TICKS_PER_SECOND};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    BetweenSteps,
    /// Contacts are being solved, and the balls that are due have no plans yet.
    Solving,
    /// Events are being played. Every ball has a plan, which a change must bring up to date.
    Playing,
}

#[derive(Default)]
pub(crate) struct Clock {
    now: f64,
    /// Whole ticks done.
    tick: u64,
    /// Where in the tick the last step to begin ends, counted in the shortest steps there are.
    position: u32,
    step: u32,
    step_end: f64,
    dt: f64,
    phase: Phase,
    /// What gravity calls for on the smallest ball. No step of the clock is longer than this one's.
    level: Level,
    scale: Scale,
    gravity: f64,
    smallest_radius: f64,
}

impl Clock {
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// A count of steps that wraps round, and so only tells a step from those near it.
    #[inline]
    pub fn step(&self) -> u32 {
        self.step
    }

    /// When this step ends. Between steps, that is now.
    #[inline]
    pub fn step_end(&self) -> f64 {
        self.step_end
    }

    /// The length of this step.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    #[inline]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The coarsest level that a step can have.
    #[inline]
    pub fn level(&self) -> Level {
        self.level
    }

    /// The scale of the smallest ball in flight, for what belongs to no island.
    #[inline]
    pub fn scale(&self) -> &Scale {
        &self.scale
    }

    #[inline]
    pub fn smallest_radius(&self) -> f64 {
        self.smallest_radius
    }

    pub fn is_between_ticks(&self) -> bool {
        self.position == 0
    }

    /// Between steps: whether one step of a level has just ended, and its next is to begin.
    #[inline]
    pub fn is_boundary_of(&self, level: Level) -> bool {
        self.position & (stride(level) - 1) == 0
    }

    /// The coarsest level for which that holds.
    pub fn coarsest_at_boundary(&self) -> Level {
        Level::with_steps(STEP_LIMIT >> (self.position | STEP_LIMIT).trailing_zeros())
    }

    /// When the present step of a level ends.
    #[inline]
    pub fn end_of(&self, level: Level) -> f64 {
        if self.is_boundary_of(level) {
            return self.step_end;
        }
        self.time_at(self.position.next_multiple_of(stride(level)))
    }

    fn time_at(&self, position: u32) -> f64 {
        (self.tick as f64 + f64::from(position) / f64::from(STEP_LIMIT)) / TICKS_PER_SECOND
    }

    #[inline]
    pub fn set_scale(&mut self, gravity: f64, smallest_radius: f64) {
        if (gravity, smallest_radius) != (self.gravity, self.smallest_radius) {
            self.level = Level::for_load(gravity, smallest_radius);
            self.scale = Scale::in_flight(gravity, smallest_radius);
            (self.gravity, self.smallest_radius) = (gravity, smallest_radius);
        }
        if self.is_between_ticks() {
            self.dt = self.scale.dt;
        }
    }

    /// Jumps to the start of a tick.
    pub fn jump_to(&mut self, tick: u64) {
        self.tick = tick;
        self.now = self.time_at(0);
        self.step_end = self.now;
    }

    /// The same, so that nothing from before counts as being of the last step.
    pub fn skip_to(&mut self, tick: u64) {
        self.step = self.step.wrapping_add(2);
        self.jump_to(tick);
    }

    /// Begins a step, given the finest level that any island has.
    pub fn begin_step(&mut self, finest: Level) {
        let stride = stride(finest.max(self.level));
        let length = stride - (self.position & (stride - 1));
        self.dt = f64::from(length) / (f64::from(STEP_LIMIT) * TICKS_PER_SECOND);
        self.position += length;
        self.step = self.step.wrapping_add(1);
        self.step_end = self.time_at(self.position);
        self.phase = Phase::Solving;
    }

    pub fn begin_events(&mut self) {
        self.phase = Phase::Playing;
    }

    #[inline]
    pub fn advance_to(&mut self, time: f64) {
        self.now = self.now.max(time);
    }

    /// Returns whether that was the last step of its tick.
    pub fn finish_step(&mut self) -> bool {
        (self.now, self.phase) = (self.step_end, Phase::BetweenSteps);
        self.position == STEP_LIMIT
    }

    pub fn finish_tick(&mut self) {
        self.tick += 1;
        self.position = 0;
    }
}

/// A level's step, counted in the shortest steps there are. It is a power of two.
#[inline]
fn stride(level: Level) -> u32 {
    STEP_LIMIT / level.steps()
}
