//! The time, and how each tick is cut into steps.

use super::TICKS_PER_SECOND;
use super::thresholds::Scale;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    BetweenSteps,
    /// Contacts are being solved, and stepped balls have no plans yet.
    Solving,
    /// Events are being played. Every ball has a plan, which a change must bring up to date.
    Playing,
}

#[derive(Default)]
pub(crate) struct Clock {
    now: f64,
    /// Whole ticks done.
    tick: u64,
    steps_per_tick: u32,
    /// Steps begun in this tick.
    steps_begun: u32,
    step: u32,
    step_end: f64,
    phase: Phase,
    scale: Scale,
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

    #[inline]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    #[inline]
    pub fn scale(&self) -> &Scale {
        &self.scale
    }

    pub fn is_between_ticks(&self) -> bool {
        self.steps_begun == 0
    }

    pub fn cut_tick(&mut self, steps: u32, scale: Scale) {
        (self.steps_per_tick, self.scale) = (steps, scale);
    }

    /// Jumps to the start of a tick.
    pub fn jump_to(&mut self, tick: u64) {
        self.tick = tick;
        self.now = tick as f64 / TICKS_PER_SECOND;
        self.step_end = self.now;
    }

    /// The same, so that nothing from before counts as being of the last step.
    pub fn skip_to(&mut self, tick: u64) {
        self.step = self.step.wrapping_add(2);
        self.jump_to(tick);
    }

    pub fn begin_step(&mut self) {
        self.steps_begun += 1;
        self.step = self.step.wrapping_add(1);
        let share = f64::from(self.steps_begun) / f64::from(self.steps_per_tick);
        self.step_end = (self.tick as f64 + share) / TICKS_PER_SECOND;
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
        self.steps_begun == self.steps_per_tick
    }

    pub fn finish_tick(&mut self) {
        self.tick += 1;
        self.steps_begun = 0;
    }
}
