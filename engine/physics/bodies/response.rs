//! How a hinge or car gives way to an impulse.

use glam::DVec2;

use super::{ContactPoint, Scene};
use crate::physics::Freedom;

/// A solid's response to an impulse at one point. It is all zero if the solid does not give way.
#[derive(Clone, Copy, Default)]
pub(crate) struct Response {
    /// The hinge or car that moves.
    pub body: Option<usize>,
    pub inverse_mass: f64,
    pub inverse_inertia: f64,
    /// From the hinge to the point.
    pub arm: DVec2,
}

impl Response {
    /// The speed that a unit impulse along `direction` gives the point, that way.
    pub fn along(&self, direction: DVec2) -> f64 {
        self.inverse_mass + self.inverse_inertia * self.arm.perp_dot(direction).powi(2)
    }

    /// The change of velocity and spin that `impulse` makes.
    pub fn to(&self, impulse: DVec2) -> (DVec2, f64) {
        (impulse * self.inverse_mass, self.arm.perp_dot(impulse) * self.inverse_inertia)
    }

    /// The change that `impulse` makes to the point's velocity.
    pub fn of_point(&self, impulse: DVec2) -> DVec2 {
        let (velocity, spin) = self.to(impulse);
        velocity + self.arm.perp() * spin
    }
}

impl Scene {
    /// The part of a surface's velocity that no impulse can take from it: all of a mover's, and of a
    /// hinge's only that of its pivot.
    #[inline]
    pub fn drive(&self, response: &Response, point: &ContactPoint) -> DVec2 {
        match response.body {
            None => point.surface,
            Some(body) if self.solids[body].is_car => DVec2::ZERO,
            Some(body) => self.tracked_placement(body, self.now()).velocity,
        }
    }

    /// Adds to a car's velocity or a hinge's spin, which is in radians a second.
    pub fn accelerate(&mut self, solid: usize, (velocity, mut spin): (DVec2, f64)) {
        let body = &self.solids[solid];
        if spin != 0.0 && self.tracked_placement(solid, self.now()).velocity != DVec2::ZERO {
            // A pivot that is driven at a jammed ball is a toggle press, whose gearing has no bound.
            let bounds =
                body.colliders.iter().map(|&it| self.solids.collider(it as usize).shape.bound());
            let reach = bounds.map(|it| it.center.length() + it.reach).fold(0.0, f64::max);
            let old = body.state.spin.to_radians();
            let most = old.abs().max(self.max_speed / reach);
            spin = spin.clamp(-most - old, most - old);
        }
        self.solids.accelerate(solid, (velocity, spin), self.now());
    }

    /// How the hinge or car behind a solid gives way to an impulse at `point`.
    pub fn response(&self, solid: usize, point: DVec2) -> Response {
        let Some(body) = self.solids[solid].yields_to else { return Response::default() };
        let (body, fixed) = (body as usize, Response::default());
        match self.solids[body].state.freedom {
            Freedom::Hinge { inertia, .. } => {
                let arm = point - self.tracked_placement(body, self.now()).position;
                Response { body: Some(body), inverse_inertia: inertia.recip(), arm, ..fixed }
            }
            Freedom::Car(car) => {
                Response { body: Some(body), inverse_mass: car.mass.recip(), ..fixed }
            }
            Freedom::Fixed => fixed,
        }
    }
}
