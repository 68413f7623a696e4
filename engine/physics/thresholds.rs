//! Where bouncing hands over to resting. No threshold is an absolute length or speed.

use glam::DVec2;

pub(crate) use super::geometry::TOLERANCE;
use super::geometry::simd::set_bits;
use super::{Limit, STEP_LIMIT, TICKS_PER_SECOND};

// Lengths, as shares of a ball's radius.
/// A gap small enough for a ball that was placed there to rest from the start.
pub(crate) const FLUSH: f64 = 1e-6;
/// The least gap at which a contact ends.
pub(crate) const MARGIN: f64 = 0.02;
/// The greatest, under the greatest load.
pub(crate) const WIDEST_MARGIN: f64 = 4.0 * STEP_FALL;
/// Overlap that no exact impact leaves, and that the solver always pushes out.
pub(crate) const OVERLAP: f64 = 0.005;
/// How far a slow approach may sink before it is looked at again.
pub(crate) const SLACK: f64 = 0.05;
/// Past this overlap, a solid stops every approach, however slow.
pub(crate) const DEEP: f64 = 0.5;
/// The most that overlap is pushed out in a step.
pub(crate) const PUSH_OUT: f64 = 0.1;
/// How far a step takes a ball at the no-bounce speed of a crowd.
pub(crate) const CROWD_STRIDE: f64 = 0.03;
/// How far the solver may bend a path in a step before the ball must look at all its neighbours.
pub(crate) const SWERVE: f64 = 0.04;

// Lengths, as shares of a body's size.
/// How far within a sharp corner its inner point lies.
pub(crate) const INSET: f64 = 0.015;
/// The gap within which two parts may be a resting contact.
pub(crate) const PART_MARGIN: f64 = 0.03;

/// Steps ahead for which the bound on leaving a circle along a parabola stays tight.
pub(crate) const WINDOW_STEPS: f64 = 24.0;

/// Two solids wedge a ball if the cosine between their normals is below this.
pub(crate) const OPPOSITE: f64 = -0.7;

// Counts of one ball's hits within a step.
const CROWDED: u32 = 4;
pub(crate) const COLLAPSING: u32 = 16;
/// Elastic hits with no time passing, after which they turn inelastic.
const RATTLING: u32 = 64;
const ELASTIC_HITS: u32 = 1_000_000;
/// Hits from movers and kickers, past which they stop bouncing: a closing gap would otherwise pump
/// an elastic ball up without end.
pub(crate) const PUMPED: u32 = 16;
/// Hits after which a ball counts as crushed, and what crushes it passes through.
pub(crate) const CRUSHED: u32 = 1024;

/// The most that a load may move a ball in one step, as a·dt² in radii.
pub(crate) const STEP_FALL: f64 = 0.008;
/// Past this, a step gets more substeps, as a pile sags by a·substep².
const EASY_FALL: f64 = 0.0036;

/// How finely time is cut for an island. Each level doubles the steps, or adds substeps, by turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level(u8);

impl Level {
    pub const COUNT: usize = 2 * (STEP_LIMIT.ilog2() as usize + 1);

    /// Those whose bits are set, from the coarsest.
    #[inline]
    pub fn among(bits: u16) -> impl Iterator<Item = Self> {
        set_bits(bits.into()).map(|index| Self(index as u8))
    }

    /// The coarsest that is fine enough for a ball under this acceleration, or else the finest.
    #[inline]
    pub fn for_load(acceleration: f64, radius: f64) -> Self {
        let (mut level, mut unit) = (Self(0), radius * TICKS_PER_SECOND.powi(2));
        while acceleration > STEP_FALL * unit && level.steps() < STEP_LIMIT {
            (level, unit) = (Self(level.0 + 2), 4.0 * unit);
        }
        Self(level.0 + u8::from(acceleration > EASY_FALL * unit))
    }

    /// The coarsest in one step of which something at this `rate` gets no further than `most`.
    pub fn for_rate(rate: f64, most: f64) -> Self {
        let steps = (rate / (most * TICKS_PER_SECOND)).ceil().min(STEP_LIMIT.into()) as u32;
        Self::with_steps(steps.next_power_of_two())
    }

    /// The coarsest whose substeps come at this rate or faster, or else the finest.
    pub fn for_substep_rate(rate: f64) -> Self {
        let is_enough = |it: &Self| it.rate() * it.substeps() as f64 >= rate;
        (0..Self::COUNT as u8).map(Self).find(is_enough).unwrap_or(Self(Self::COUNT as u8 - 1))
    }

    /// The coarsest that has so many steps in a tick, a power of two.
    pub fn with_steps(steps: u32) -> Self {
        Self(2 * steps.ilog2() as u8)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Steps in a tick.
    #[inline]
    pub fn steps(self) -> u32 {
        1 << (self.0 / 2)
    }

    /// The solver's substeps in a step.
    pub fn substeps(self) -> usize {
        if self.0.is_multiple_of(2) { 4 } else { 6 }
    }

    /// Steps in a second.
    #[inline]
    pub fn rate(self) -> f64 {
        TICKS_PER_SECOND * f64::from(self.steps())
    }

    #[inline]
    pub fn dt(self) -> f64 {
        const STEPS: [f64; 7] = [1.0, 0.5, 0.25, 0.125, 0.0625, 0.03125, 0.015625];
        STEPS[self.index() / 2] * TICKS_PER_SECOND.recip()
    }

    pub fn substep(self) -> f64 {
        self.dt() / self.substeps() as f64
    }

    /// A load that is about too much for the level below.
    pub fn least_load(self, radius: f64) -> f64 {
        STEP_FALL / 4.0 * radius * self.rate().powi(2)
    }
}

/// Refuses gravity that is too strong for a ball at the finest level.
pub(crate) fn check_gravity(gravity: f64, radius: f64) -> Result<(), Limit> {
    let rate = TICKS_PER_SECOND * f64::from(STEP_LIMIT);
    if gravity > STEP_FALL * radius * rate * rate { Err(Limit::Steps) } else { Ok(()) }
}

/// What presses a ball against something.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    /// Gravity, a curve, or the turning of a mover.
    pub acceleration: f64,
    /// A speed that comes at once in every tick: a script's push, or the change of a path's velocity.
    pub jolt: f64,
}

impl Load {
    pub fn steady(acceleration: f64) -> Self {
        Self { acceleration, jolt: 0.0 }
    }

    /// Both kinds as one acceleration.
    pub fn strength(self) -> f64 {
        self.acceleration.max(self.jolt * TICKS_PER_SECOND)
    }
}

/// The length of a ball's step, and the speeds that follow from that and from its load.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scale {
    pub dt: f64,
    /// Steps per second.
    pub rate: f64,
    /// The speed that the load adds in a step, if the step is as short as the load calls for.
    pub fall: f64,
    pub jolt: f64,
}

impl Scale {
    #[inline]
    pub fn new(level: Level, load: Load, radius: f64) -> Self {
        Self { dt: level.dt(), rate: level.rate(), fall: 0.0, jolt: 0.0 }.under(load, radius)
    }

    /// That of a ball that only gravity acts on.
    #[inline(never)]
    pub fn in_flight(gravity: f64, radius: f64) -> Self {
        Self::new(Level::for_load(gravity, radius), Load::steady(gravity), radius)
    }

    /// The same step, under the greater of its own load and another.
    #[inline]
    pub fn under(self, load: Load, radius: f64) -> Self {
        let mut fall = load.acceleration * self.dt;
        if fall * self.dt > STEP_FALL * radius {
            fall = (STEP_FALL * radius * load.acceleration).sqrt();
        }
        Self { fall: self.fall.max(fall), jolt: self.jolt.max(load.jolt), ..self }
    }

    /// The scale of a pair of balls: that of the shorter step, or else of the greater load.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let jolt = greater(self.jolt, other.jolt);
        if self.rate == other.rate {
            return Self { fall: greater(self.fall, other.fall), jolt, ..self };
        }
        Self { jolt, ..if self.rate > other.rate { self } else { other } }
    }

    /// Within this gap, a pair may be a resting contact.
    #[inline]
    pub fn margin(&self, radius: f64) -> f64 {
        (4.0 * self.fall * self.dt).max(MARGIN * radius).min(WIDEST_MARGIN * radius)
    }

    /// An inelastic approach slower than this does not bounce.
    #[inline]
    pub fn rest_speed(&self, radius: f64) -> f64 {
        (2.0 * self.fall.max(self.jolt)).max(0.001 * radius * self.rate)
    }

    /// The same in a crowd, where small bounces would only be passed back and forth.
    #[inline]
    pub fn crowd_speed(&self, radius: f64) -> f64 {
        (CROWD_STRIDE * radius * self.rate).max(self.rest_speed(radius))
    }

    /// The approach that rebounds at `handover`, unless a step at that speed would go past the slack.
    #[inline]
    pub fn quiet_speed(&self, handover: f64, restitution: f64, radius: f64) -> f64 {
        (handover / restitution).min(SLACK * radius * self.rate).max(handover)
    }

    /// Slower than this is rounding error.
    #[inline]
    pub fn noise_speed(&self, radius: f64) -> f64 {
        TOLERANCE * radius * self.rate
    }
}

/// What decides whether two things that touch bounce, or are left to the solver.
pub(crate) struct Pair {
    pub scale: Scale,
    pub two_balls: bool,
    /// The smaller radius.
    pub radius: f64,
    pub gap: f64,
    pub normal: DVec2,
    pub gravity: DVec2,
    pub elastic: bool,
    pub supported: bool,
    pub packed: bool,
    /// That of two balls, if they are in a crowd.
    pub crowd_restitution: Option<f64>,
    /// Inelastic hits in this step.
    pub hits: u32,
}

impl Pair {
    /// The approach under which a pair in contact is left to the solver. That is the handover
    /// speed, but in a crowd it takes in most of those that would rebound no faster than that.
    #[inline]
    pub fn quiet_speed(&self) -> f64 {
        let handover = self.handover_speed();
        match self.crowd_restitution.filter(|_| !self.elastic && self.gap > -0.1 * self.radius) {
            Some(restitution) => self.scale.quiet_speed(handover, restitution, self.radius),
            None => handover,
        }
    }

    /// The speed under which the pair, if it touches already, is left to the solver.
    #[inline]
    pub fn handover_speed(&self) -> f64 {
        let Self { scale, radius, gravity, .. } = *self;
        if self.elastic {
            let least = (0.01 * scale.fall).max(scale.noise_speed(radius));
            if !self.supported {
                return least;
            }
            // The part of gravity that acts across the normal presses on nothing.
            let across = (gravity.length() - gravity.dot(self.normal).abs()) * scale.dt;
            return least + 2.0 * (scale.fall - across).max(scale.jolt);
        }
        let rest = scale.rest_speed(radius);
        if self.two_balls && self.hits >= CRUSHED {
            f64::INFINITY
        } else if self.two_balls && self.hits >= COLLAPSING {
            // Inelastic collapse takes endless hits, so ask ever more of each.
            let doublings = ((self.hits - COLLAPSING) / 4).min(16);
            let raised = (rest * f64::from(1 << doublings)).min(0.25 * radius * scale.rate);
            raised.max(scale.crowd_speed(radius))
        } else if (self.packed || self.hits >= CROWDED) && self.gap > -0.1 * radius {
            scale.crowd_speed(radius)
        } else {
            rest
        }
    }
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
