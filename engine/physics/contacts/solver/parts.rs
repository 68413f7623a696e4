//! The solver's passes over contacts between parts.

use glam::DVec2;

use super::members::{Constraint, Members};
use super::{CLOSED, Timing};
use crate::physics::geometry::contour::CornerTouch;
use crate::physics::geometry::shape::unrotate;
use crate::physics::geometry::surface::Surface;
use crate::physics::thresholds::FLUSH;

/// A contact that points at a hinge has no leverage, and its force no bound. It is idle if it moves
/// its bodies by less than this share of what it would if they were free.
const IDLE: f64 = 1e-3;

/// A corner against a surface, for one step.
pub(crate) struct PartRow {
    /// Its manifold, and its place there.
    pub point: (usize, usize),
    /// From the first member's pivot to the corner, and the second's surface, as they began.
    arm: DVec2,
    radius: f64,
    surface: Surface,
    friction: f64,
    belt_speed: f64,
    size: f64,
    /// With less ease than this it does nothing.
    least_ease: f64,
    /// It eases a tangle, and so turns nothing that it can shift instead.
    pub eases: bool,
    /// Its overlap is pushed out by position, as the many rows of a tangle would leave speed behind.
    pub projects: bool,
    pub(super) normal: Constraint,
    tangent: Constraint,
    center: DVec2,
    pub gap: f64,
    /// The normal and tangential impulses of one substep.
    impulse: DVec2,
}

impl PartRow {
    pub fn new(
        point: (usize, usize),
        (members, ends): (&Members, [usize; 2]),
        touch: &CornerTouch,
        [friction, belt_speed, size, mass]: [f64; 4],
        impulse: DVec2,
    ) -> Self {
        let &CornerTouch { center, radius, surface, gap, .. } = touch;
        let (arm, normal) =
            (center - members[ends[0]].start, Constraint { ends, ..Default::default() });
        let tangent = normal;
        Self {
            point,
            arm,
            radius,
            surface,
            friction,
            belt_speed,
            size,
            least_ease: IDLE / mass,
            eases: false,
            projects: false,
            normal,
            tangent,
            center,
            gap,
            impulse,
        }
    }

    pub fn direction(&self) -> DVec2 {
        self.normal.jacobians[0].truncate()
    }

    pub fn place(&self) -> DVec2 {
        self.center - self.direction() * self.radius
    }

    pub fn impulse(&self) -> DVec2 {
        self.impulse
    }

    /// The mass that it presses on.
    pub fn mass(&self) -> f64 {
        self.normal.mass
    }

    #[inline]
    pub(super) fn measure(&mut self, members: &Members) {
        let ends = self.normal.ends;
        let (a, b) = (&members[ends[0]], &members[ends[1]]);
        self.center = a.position() + a.rotation.rotate(self.arm);
        let local = b.start + unrotate(b.rotation, self.center - b.position());
        let (distance, normal) = self.surface.measure(local);
        let normal = b.rotation.rotate(normal);
        let point = self.center - normal * self.radius;
        self.gap = distance - self.radius;
        self.normal = Constraint::along(members, ends, point, normal);
        if self.eases {
            self.normal = self.normal.central(members);
        }
        if self.normal.ease < 10.0 * self.least_ease {
            let counts = self.normal.ease > self.least_ease;
            self.normal.mass = if counts { 0.1 / self.least_ease } else { 0.0 };
            self.impulse *= f64::from(counts);
        }
        self.tangent = Constraint::along(members, ends, point, normal.perp());
    }

    #[inline]
    pub(super) fn warm_start(&self, members: &mut Members) {
        self.normal.apply(members, self.impulse.x);
        self.tangent.apply(members, self.impulse.y);
    }

    /// The pass with the spring. An open gap may just close.
    #[inline]
    pub(super) fn solve(&mut self, members: &mut Members, timing: &Timing) {
        let (spring, most) = (timing.with_bodies, timing.push_speed * self.size);
        let (bias, scale) = if self.gap > FLUSH * self.size {
            (self.gap * timing.substep_rate, 1.0)
        } else if self.projects {
            // A wall must win against a tangle.
            let reach = most * timing.substep * if self.eases { 1.5 } else { 6.0 };
            self.normal.displace(members, self.normal.mass * (-0.5 * self.gap).min(reach));
            (0.0, 1.0)
        } else {
            ((self.gap * spring.bias_rate).max(-most), spring.mass_scale)
        };
        let curvature = self.surface.curvature(self.gap + self.radius);
        let bend = self.normal.bend(members, self.center, curvature);
        self.solve_normal(
            members,
            bias + (0.5 * timing.substep * bend).max(-most).min(most),
            scale,
        );
        self.solve_friction(members);
    }

    /// The pass after the move, with no spring.
    #[inline]
    pub(super) fn relax(&mut self, members: &mut Members, timing: &Timing) {
        let closed = if self.impulse.x > 0.0 { 0.1 * CLOSED * self.size } else { 0.0 };
        let bias = if self.gap > closed { self.gap * timing.substep_rate } else { 0.0 };
        self.solve_normal(members, bias, 1.0);
        self.solve_friction(members);
    }

    #[inline(always)]
    fn solve_normal(&mut self, members: &mut Members, bias: f64, scale: f64) {
        let error = self.normal.speed(members) + bias;
        let push = ((self.impulse.x - self.normal.mass * error) * scale).max(0.0);
        self.normal.set(members, &mut self.impulse.x, push);
    }

    #[inline(always)]
    fn solve_friction(&mut self, members: &mut Members) {
        let (slip, grip) =
            (self.tangent.speed(members) + self.belt_speed, self.friction * self.impulse.x);
        let friction = (self.impulse.y - self.tangent.mass * slip).max(-grip).min(grip);
        self.tangent.set(members, &mut self.impulse.y, friction);
    }
}
