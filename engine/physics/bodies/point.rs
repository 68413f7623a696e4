//! Measures a ball against a collider.

use glam::DVec2;

use super::{Scene, wrench};
use crate::physics::Host;
use crate::physics::geometry::shape::{Feature, Nearest};
use crate::physics::thresholds::Load;

/// Where a ball comes nearest to a collider, now.
pub(crate) struct ContactPoint {
    pub nearest: Nearest,
    /// Negative if they overlap.
    pub gap: f64,
    /// On the ball's rim.
    pub point: DVec2,
    /// The velocity of the collider there, without any conveyor. Impulses act at the same point, or
    /// friction in an overlap would add energy.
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
        let (nearest, surface) = self.probe_moving(collider, state.position, radius);
        let (gap, point) = (nearest.distance - radius, state.position - nearest.normal * radius);
        ContactPoint { nearest, gap, point, surface, velocity: state.velocity - surface }
    }

    /// How hard a collider's own curve and motion press it against a ball.
    #[inline]
    pub fn load(&self, ball: usize, collider: usize, point: &ContactPoint) -> Load {
        let is_plain =
            !self.solids.collider(collider).mobile && point.nearest.feature != Feature::Hollow;
        if is_plain { Load::default() } else { self.kinematic_load(ball, collider, point) }
    }

    /// This is minus the second derivative of the gap, for a ball that nothing pulls.
    fn kinematic_load(&self, ball: usize, collider: usize, point: &ContactPoint) -> Load {
        let (collider, normal) = (self.solids.collider(collider), point.nearest.normal);
        let (radius, mut velocity) = (self.balls.radius(ball), point.velocity + point.surface);
        let mut load = Load::default();
        if collider.mobile {
            let (solid, center) = (collider.solid as usize, point.point + normal * radius);
            let frame = self.tracked_placement(solid, self.now());
            let spin = frame.spin.to_radians();
            velocity -= frame.velocity_at(center);
            // The centrifugal and Coriolis terms.
            let (hub, shove) = match self.solids.body_of(solid) {
                Some(body) => self.shove(body, center, normal),
                None => (frame.position, frame.wobble + self.solids[solid].thrust()),
            };
            let inertial = ((center - hub) * spin - 2.0 * velocity.perp()) * spin;
            load =
                Load { acceleration: shove - inertial.dot(normal), jolt: self.jolt(solid, center) };
        }
        let curvature =
            collider.shape.curvature(&point.nearest).clamp(-10.0 / radius, 10.0 / radius);
        let acceleration = load.acceleration - curvature * normal.perp_dot(velocity).powi(2);
        Load { acceleration: acceleration.max(0.0), ..load }
    }

    /// A body's pivot, and how hard its springs drive a point of it along a normal.
    fn shove(&self, body: usize, point: DVec2, normal: DVec2) -> (DVec2, f64) {
        let pivot = self.solids[body].pose_at(self.now()).0;
        let pull = self.rigid(body).map_or(0.0, |it| it.pull.dot(wrench(point - pivot, normal)));
        (pivot, (pull - self.weight).max(0.0))
    }

    /// How much the paths of a solid and its hosts change the speed of a point in each tick.
    fn jolt(&self, solid: usize, point: DVec2) -> f64 {
        let (mut jolt, spin) = self.solids[solid].jolt();
        if spin != 0.0 {
            jolt += spin.to_radians()
                * self.tracked_placement(solid, self.now()).position.distance(point);
        }
        match self.solids[solid].state.host {
            Some(Host::Solid(parent)) => jolt + self.jolt(parent, point),
            _ => jolt,
        }
    }

    /// Restitution and friction: a solid's own if it has them, else the ball's; with a car, the lower.
    pub fn material(&self, ball: usize, solid: usize) -> (f64, f64) {
        let (ball, (restitution, friction)) = (&self.balls[ball], self.surface_of(solid));
        let restitution = restitution.unwrap_or(ball.restitution);
        let friction = friction.unwrap_or(ball.friction);
        if self.solids[solid].is_car {
            return (restitution.min(ball.restitution), friction.min(ball.friction));
        }
        (restitution, friction)
    }
}
