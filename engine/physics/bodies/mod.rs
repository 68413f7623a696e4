//! The things in a scene and how they move, with no knowledge of what is near what.

mod balls;
mod cull;
mod drive;
mod filing;
mod joints;
mod motion;
mod parts;
mod point;
mod response;
mod rigid;
mod slots;
mod solid;
mod solids;

use glam::DVec2;

use super::budget::Budget;
use super::clock::Clock;
use super::thresholds;
use super::{BallState, BallTraits, Host, Limit, SPEED_LIMIT};
pub(crate) use balls::{Balls, Mode, Trajectory};
pub(crate) use cull::{Course, Vicinity};
pub(crate) use drive::Start;
pub(crate) use joints::Joints;
pub(crate) use parts::{CornerId, PartPair};
pub(crate) use point::ContactPoint;
pub(crate) use response::{Mobility, Response, wrench};
pub(crate) use solid::{Collider, Purpose};
pub(crate) use solids::Solids;

/// More balls at once than this, at any time so far, are a crowd.
const CROWD: usize = 1000;

/// The board's defaults.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usual {
    pub radius: f64,
    pub restitution: f64,
    pub friction: f64,
}

/// What every phase of a step needs. Each field guards its own state.
#[derive(Default)]
pub(crate) struct Scene {
    pub clock: Clock,
    pub budget: Budget,
    pub balls: Balls,
    pub solids: Solids,
    pub joints: Joints,
    pub usual: Usual,
    /// Some ball or solid has had groups.
    pub has_groups: bool,
    pub gravity: DVec2,
    /// The strength of gravity.
    pub weight: f64,
    /// Picks the side to which a ball falls from a point of balance.
    pub seed: u64,
    /// Kicks and movers never raise a ball's speed past this.
    pub max_speed: f64,
}

impl Scene {
    #[inline]
    pub fn now(&self) -> f64 {
        self.clock.now()
    }

    /// Where a ball's centre is now.
    #[inline]
    pub fn center(&self, ball: usize) -> DVec2 {
        self.balls.path(ball).position_at(self.now())
    }

    /// The acceleration of a ball in flight.
    #[inline]
    pub fn gravity_on(&self, ball: usize) -> DVec2 {
        self.balls.traits(ball).map_or(self.gravity, |traits| self.gravity_with(traits))
    }

    pub fn gravity_with(&self, traits: &BallTraits) -> DVec2 {
        self.gravity * traits.gravity_scale + traits.acceleration
    }

    /// The strength of that.
    #[inline]
    pub fn weight_on(&self, ball: usize) -> f64 {
        self.balls.traits(ball).map_or(self.weight, |traits| self.gravity_with(traits).length())
    }

    /// Whether a ball can hit a solid: not if the solid rides on it, or lets it pass.
    #[inline]
    pub fn meets(&self, ball: usize, solid: usize) -> bool {
        self.solids.meets(ball, solid) && !self.pass_through(Host::Ball(ball), Host::Solid(solid))
    }

    /// Whether to take the short cuts that pay only among many balls. They change a run's last bits.
    #[inline]
    pub fn is_crowd(&self) -> bool {
        self.balls.slots() > CROWD
    }

    pub fn set_gravity(&mut self, gravity: DVec2) {
        (self.gravity, self.weight) = (gravity, gravity.length());
    }

    /// Brings the clock's scale up to date with gravity and the smallest ball.
    #[inline]
    pub fn update_scale(&mut self) {
        self.clock.set_scale(self.weight, self.balls.smallest_radius());
    }

    /// Refuses a ball that is too small or too fast.
    pub fn check_ball(&self, ball: usize, state: &BallState) -> Result<(), Limit> {
        thresholds::check_gravity(self.weight.max(self.weight_on(ball)), state.radius)?;
        let within_limit = state.velocity.length() <= SPEED_LIMIT * state.radius;
        if within_limit { Ok(()) } else { Err(Limit::Speed { ball }) }
    }

    pub fn recycle_slots(&mut self) {
        self.balls.recycle_slots();
        self.solids.recycle_slots();
    }
}
