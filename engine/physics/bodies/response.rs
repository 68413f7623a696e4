//! How a body, hinge or car gives way to an impulse. The last two are bodies with locked freedoms.

use glam::{DVec2, DVec3};

use super::{ContactPoint, Scene};
use crate::physics::Freedom;

/// The inverse of a mass matrix. It is zero in each freedom that is locked.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Mobility {
    /// The linear part, which is symmetric.
    xx: f64,
    xy: f64,
    yy: f64,
    pub angular: f64,
}

impl Mobility {
    pub fn free(mass: f64, inertia: f64) -> Self {
        Self { xx: mass.recip(), xy: 0.0, yy: mass.recip(), angular: inertia.recip() }
    }

    pub fn turning(inertia: f64) -> Self {
        Self::free(f64::INFINITY, inertia)
    }

    pub fn sliding(mass: f64, DVec2 { x, y }: DVec2) -> Self {
        Self { xx: x * x / mass, xy: x * y / mass, yy: y * y / mass, angular: 0.0 }
    }

    /// One over its mass, in the direction in which it moves most easily.
    pub fn inverse_mass(&self) -> f64 {
        if self.xy == 0.0 { self.xx.max(self.yy) } else { self.xx + self.yy }
    }

    /// The kinetic energy of a twist, in the freedoms that it has.
    pub fn energy(&self, twist: DVec3) -> f64 {
        let share = |square: f64, ease: f64| if ease > 0.0 { 0.5 * square / ease } else { 0.0 };
        share(twist.truncate().length_squared(), self.inverse_mass())
            + share(twist.z * twist.z, self.angular)
    }

    /// The change of twist that an impulse and its moment make.
    #[inline(always)]
    pub fn to(&self, DVec3 { x, y, z }: DVec3) -> DVec3 {
        DVec3::new(self.xx * x + self.xy * y, self.xy * x + self.yy * y, self.angular * z)
    }
}

/// An impulse at the end of an arm, with its moment.
#[inline(always)]
pub(crate) fn wrench(arm: DVec2, impulse: DVec2) -> DVec3 {
    impulse.extend(arm.perp_dot(impulse))
}

/// A solid's response to an impulse at one point. It is all zero if the solid does not give way.
#[derive(Clone, Copy, Default)]
pub(crate) struct Response {
    /// The body, hinge or car that moves.
    pub body: Option<usize>,
    pub mobility: Mobility,
    /// From its pivot to the point.
    pub arm: DVec2,
}

impl Response {
    /// The speed that a unit impulse along `direction` gives the point, that way.
    #[inline]
    pub fn along(&self, direction: DVec2) -> f64 {
        if self.body.is_none() { 0.0 } else { self.of_point(direction).dot(direction) }
    }

    /// The change of velocity and spin that `impulse` makes.
    #[inline]
    pub fn to(&self, impulse: DVec2) -> (DVec2, f64) {
        let change = self.mobility.to(wrench(self.arm, impulse));
        (change.truncate(), change.z)
    }

    /// The change that `impulse` makes to the point's velocity.
    #[inline]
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
            Some(body) if self.solids[body].is_car || self.solids[body].in_body => DVec2::ZERO,
            Some(body) => self.tracked_placement(body, self.now()).velocity,
        }
    }

    /// Adds to the velocity and spin of a solid that gives way. The spin is in radians a second.
    pub fn accelerate(&mut self, solid: usize, (velocity, mut spin): (DVec2, f64)) {
        let body = &self.solids[solid];
        if body.in_body {
            return self.strike_body(solid, velocity.extend(spin));
        }
        if spin != 0.0 && self.tracked_placement(solid, self.now()).velocity != DVec2::ZERO {
            // A pivot that is driven at a jammed ball is a toggle press, whose gearing has no bound.
            let bounds =
                body.colliders.iter().map(|&it| self.solids.collider(it as usize).shape.bound());
            let reach = bounds.map(|it| it.center.length() + it.reach).fold(0.0, f64::max);
            let old = body.spin_at(self.now()).to_radians();
            let most = old.abs().max(self.max_speed / reach);
            spin = spin.clamp(-most - old, most - old);
        }
        self.solids.accelerate(solid, (velocity, spin), self.now());
    }

    /// That of a solid itself, whatever it rides on.
    pub fn mobility(&self, solid: usize) -> Mobility {
        let own = &self.solids[solid];
        match own.state.freedom {
            _ if own.yields_to != Some(solid as u32) => Mobility::default(),
            Freedom::Hinge { inertia, .. } => Mobility::turning(inertia),
            Freedom::Car(car) => Mobility::free(car.mass, f64::INFINITY),
            _ => self.rigid(solid).map_or_else(Mobility::default, |rigid| rigid.mobility),
        }
    }

    /// What a solid turns about, and the true twist that it has there.
    pub fn pivot(&self, solid: usize) -> (DVec2, DVec3) {
        let (own, now) = (&self.solids[solid], self.now());
        if let Some(rigid) = &own.rigid {
            return (own.pose_at(now).0, own.twist_at(rigid, now));
        }
        let frame = self.tracked_placement(solid, now);
        (frame.position, frame.velocity.extend(frame.spin.to_radians()))
    }

    /// How what is behind a solid gives way to an impulse at `point`.
    #[inline]
    pub fn response(&self, solid: usize, point: DVec2) -> Response {
        let Some(body) = self.solids[solid].yields_to else { return Response::default() };
        let body = body as usize;
        Response {
            body: Some(body),
            mobility: self.mobility(body),
            arm: point - self.pivot(body).0,
        }
    }
}
