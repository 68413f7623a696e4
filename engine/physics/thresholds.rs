//! Where bouncing hands over to resting. No threshold is an absolute length or speed.

use glam::DVec2;

pub(crate) use super::geometry::TOLERANCE;
use super::{Limit, STEP_LIMIT, TICKS_PER_SECOND};

// Lengths, as shares of a ball's radius.
/// Overlap that no exact impact leaves, and that the solver always pushes out.
pub(crate) const OVERLAP: f64 = 0.005;
/// How far a slow approach may sink before it is looked at again.
pub(crate) const SLACK: f64 = 0.05;
/// Past this overlap, a solid stops every approach, however slow.
pub(crate) const DEEP: f64 = 0.5;

/// How far the solver may bend a path in a step before the ball must look at all its neighbours.
pub(crate) const SWERVE: f64 = 0.04;

// Counts of one ball's hits within a step.
const CROWDED: u32 = 4;
const COLLAPSING: u32 = 16;
/// Elastic hits with no time passing, after which they turn inelastic.
const RATTLING: u32 = 64;
const ELASTIC_HITS: u32 = 1_000_000;
/// Hits from movers and kickers, past which they stop bouncing: a closing gap would otherwise pump
/// an elastic ball up without end.
pub(crate) const PUMPED: u32 = 16;
/// Hits after which a ball counts as crushed, and what crushes it passes through.
pub(crate) const CRUSHED: u32 = 1024;

/// The least power of two that keeps one step's fall, g·dt², within 0.008 radii.
pub(crate) fn steps_per_tick(gravity: f64, smallest_radius: f64) -> Result<u32, Limit> {
    let mut steps = 1;
    while gravity > 0.008 * smallest_radius * (TICKS_PER_SECOND * f64::from(steps)).powi(2) {
        steps *= 2;
        if steps > STEP_LIMIT {
            return Err(Limit::Steps);
        }
    }
    Ok(steps)
}

/// The step's length and the speeds that follow from it, for a ball of a given radius.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scale {
    pub dt: f64,
    /// Steps per second.
    pub rate: f64,
    /// The speed that gravity adds in one step.
    pub fall: f64,
    pub smallest_radius: f64,
    /// The solver's, in one step, and the length of one.
    pub substeps: u32,
    pub substep: f64,
}

impl Scale {
    pub fn new(steps_per_tick: u32, gravity: f64, smallest_radius: f64) -> Self {
        let rate = TICKS_PER_SECOND * f64::from(steps_per_tick);
        let (dt, fall) = (rate.recip(), gravity / rate);
        // A pile sags by g·substep², so a step near its longest is cut finer.
        let substeps = if fall * dt > 0.0036 * smallest_radius { 6 } else { 4 };
        Self { dt, rate, fall, smallest_radius, substeps, substep: dt / f64::from(substeps) }
    }

    /// Within this gap, a pair may be a resting contact.
    pub fn margin(&self, radius: f64) -> f64 {
        (4.0 * self.fall * self.dt).max(0.02 * radius)
    }

    /// An inelastic approach slower than this does not bounce.
    pub fn rest_speed(&self, radius: f64) -> f64 {
        (2.0 * self.fall).max(0.001 * radius * self.rate)
    }

    /// The same in a crowd, where small bounces would only be passed back and forth.
    pub fn crowd_speed(&self, radius: f64) -> f64 {
        0.03 * radius * self.rate
    }

    /// Slower than this is rounding error.
    pub fn noise_speed(&self, radius: f64) -> f64 {
        TOLERANCE * radius * self.rate
    }

    /// The speed under which a pair that already touches is left to the solver.
    pub fn handover_speed(&self, pair: &Pair, gravity: DVec2) -> f64 {
        if pair.elastic {
            let weight =
                if pair.supported { gravity.dot(pair.normal).abs() * self.dt } else { 0.0 };
            return (0.01 * self.fall).max(self.noise_speed(pair.radius)) + 2.0 * weight;
        }
        let rest = self.rest_speed(pair.radius);
        if pair.two_balls && pair.hits >= CRUSHED {
            f64::INFINITY
        } else if pair.two_balls && pair.hits >= COLLAPSING {
            // Inelastic collapse takes endless hits, so ask ever more of each.
            let doublings = ((pair.hits - COLLAPSING) / 4).min(16);
            let raised = (rest * f64::from(1 << doublings)).min(0.25 * pair.radius * self.rate);
            raised.max(self.crowd_speed(pair.radius))
        } else if (pair.packed || pair.hits >= CROWDED) && pair.gap > -0.1 * pair.radius {
            self.crowd_speed(pair.radius)
        } else {
            rest
        }
    }
}

/// What the hand-over speed depends on.
pub(crate) struct Pair {
    pub two_balls: bool,
    /// The smaller radius.
    pub radius: f64,
    pub gap: f64,
    pub normal: DVec2,
    pub elastic: bool,
    pub supported: bool,
    pub packed: bool,
    /// Inelastic hits in this step.
    pub hits: u32,
}

/// One ball's or car's hits within one step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    step: u32,
    pub inelastic: u32,
    elastic: u32,
    /// Hits in a row with no time passing.
    pub instant: u32,
    /// Hits from solids that can add energy.
    pub driven: u32,
    last_time: f64,
}

impl Tally {
    /// The counts as they stand in `step`.
    pub fn during(&self, step: u32) -> Self {
        if self.step == step { *self } else { Self { step, ..Self::default() } }
    }

    pub fn stays_elastic(&self) -> bool {
        self.instant < RATTLING && self.elastic < ELASTIC_HITS
    }

    /// Counts a hit at `speed`. Time has passed if that speed covers a visible share of `size`.
    pub fn count(&mut self, time: f64, speed: f64, size: f64, elastic: bool) {
        let instant = (time - self.last_time) * speed < 1e-7 * size;
        self.instant = if instant { self.instant + 1 } else { 0 };
        self.last_time = time;
        *(if elastic { &mut self.elastic } else { &mut self.inelastic }) += 1;
    }
}
