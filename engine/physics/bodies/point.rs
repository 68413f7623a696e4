//! Measures a ball against a collider.

use glam::DVec2;

use super::Scene;
use crate::physics::geometry::shape::Nearest;

/// Where a ball comes nearest to a collider, now.
pub(crate) struct ContactPoint {
    pub nearest: Nearest,
    /// Negative if they overlap.
    pub gap: f64,
    /// On the ball's rim.
    pub point: DVec2,
    /// The velocity of the collider there, without any conveyor.
    pub surface: DVec2,
    /// The velocity of the ball, relative to that.
    pub velocity: DVec2,
}

impl ContactPoint {
    /// The speed at which the gap closes.
    pub fn approach(&self) -> f64 {
        -self.velocity.dot(self.nearest.normal)
    }
}

impl Scene {
    #[inline]
    pub fn contact_point(&self, ball: usize, collider: usize) -> ContactPoint {
        let (state, radius) = (self.balls.path(ball).at(self.now()), self.balls.radius(ball));
        let (nearest, surface) = self.probe(collider, state.position);
        let (gap, point) = (nearest.distance - radius, state.position - nearest.normal * radius);
        ContactPoint { nearest, gap, point, surface, velocity: state.velocity - surface }
    }

    /// Restitution and friction: a solid's own if it has them, else the ball's; with a car, the lower.
    pub fn material(&self, ball: usize, solid: usize) -> (f64, f64) {
        let (ball, solid) = (&self.balls[ball], &self.solids[solid]);
        let restitution = solid.state.restitution.unwrap_or(ball.restitution);
        let friction = solid.state.friction.unwrap_or(ball.friction);
        if solid.is_car {
            return (restitution.min(ball.restitution), friction.min(ball.friction));
        }
        (restitution, friction)
    }
}
