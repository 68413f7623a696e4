//! Balls and solids as the solver's rigid bodies, and the constraints between two of them.

use std::ops::{Index, IndexMut};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::physics::Host;
use crate::physics::bodies::{Mobility, Scene, wrench};

/// The member that stands for all that never moves.
pub(crate) const GROUND: usize = 0;

/// Its pose is measured from the one that it was added with, so arms are given in the world.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub host: Option<Host>,
    /// Where its pivot was.
    pub start: DVec2,
    /// How far it has moved and turned since.
    pub shift: DVec3,
    pub rotation: DVec2,
    pub twist: DVec3,
    pub mobility: Mobility,
    /// About how far it reaches from its pivot.
    pub reach: f64,
}

impl Member {
    #[inline(always)]
    pub fn position(&self) -> DVec2 {
        self.start + self.shift.truncate()
    }

    #[inline(always)]
    pub fn velocity_at(&self, arm: DVec2) -> DVec2 {
        self.twist.truncate() + arm.perp() * self.twist.z
    }

    #[inline(always)]
    pub fn push(&mut self, impulse: DVec3) {
        self.twist += self.mobility.to(impulse);
    }

    /// About the most speed that a twist gives any of its points.
    #[inline]
    pub fn speed_of(&self, twist: DVec3) -> f64 {
        twist.truncate().length() + twist.z.abs() * self.reach
    }

    pub fn yields(&self) -> bool {
        self.mobility != Mobility::default()
    }

    #[inline]
    pub fn move_to(&mut self, shift: DVec3) {
        let (turn, square) = (shift.z, shift.z * shift.z);
        self.shift = shift;
        // The series are good to the last bits, and far quicker.
        self.rotation = if square < 1e-3 {
            let cos = 1.0 - square * (1.0 / 2.0 - square * (1.0 / 24.0 - square * (1.0 / 720.0)));
            let sin = 1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5040.0)));
            DVec2::new(cos, sin * turn)
        } else {
            DVec2::new(libm::cos(turn), libm::sin(turn))
        };
    }
}

#[derive(Default)]
pub(crate) struct Members {
    pub all: Vec<Member>,
    indices: FxHashMap<Host, u32>,
}

impl Index<usize> for Members {
    type Output = Member;

    #[inline(always)]
    fn index(&self, member: usize) -> &Member {
        &self.all[member]
    }
}

impl IndexMut<usize> for Members {
    #[inline(always)]
    fn index_mut(&mut self, member: usize) -> &mut Member {
        &mut self.all[member]
    }
}

impl Members {
    pub fn clear(&mut self) {
        // One by one, as clearing a map takes as long as the most that it has held.
        for host in self.all.drain(..).filter_map(|member| member.host) {
            self.indices.remove(&host);
        }
    }

    /// The speed past which nothing may drive them: `max_speed`, or that of the fastest as it began.
    pub fn top_speed(&self, scene: &Scene, twists: impl Iterator<Item = DVec3>) -> f64 {
        // What a mover strikes can leave at twice its speed.
        let speed = |(it, twist): (&Member, DVec3)| {
            it.speed_of(twist) * if it.yields() { 1.0 } else { 2.0 }
        };
        self.all.iter().zip(twists).map(speed).fold(scene.max_speed, f64::max)
    }

    /// The member for a unit, which is added with its true motion if it is new.
    pub fn add(&mut self, scene: &Scene, host: Option<Host>) -> usize {
        let (shift, rotation) = (DVec3::ZERO, DVec2::X);
        if self.all.is_empty() {
            let (start, twist, mobility, reach) = Default::default();
            self.all.push(Member { host: None, start, shift, rotation, twist, mobility, reach });
        }
        let Some(unit) = host else { return GROUND };
        *self.indices.entry(unit).or_insert_with(|| {
            let ((start, twist), mobility) = match unit {
                Host::Solid(solid) => (scene.pivot(solid), scene.mobility(solid)),
                Host::Ball(ball) => {
                    let it = scene.balls.state(ball, scene.now());
                    let mobility = Mobility::free(it.mass, it.mass * it.radius * it.radius / 2.0);
                    ((it.position, it.velocity.extend(it.spin.to_radians())), mobility)
                }
            };
            let reach = scene.joint_size([host, None]).1;
            self.all.push(Member { host, start, shift, rotation, twist, mobility, reach });
            self.all.len() as u32 - 1
        }) as usize
    }
}

/// One relative speed of two members, and how an impulse changes it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Constraint {
    pub ends: [usize; 2],
    pub jacobians: [DVec3; 2],
    /// The twist that a unit impulse gives each end.
    pub responses: [DVec3; 2],
    /// The speed that it gives the two, and the inverse of that, or 0 if neither can move.
    pub ease: f64,
    pub mass: f64,
}

impl Constraint {
    #[inline(always)]
    fn new(members: &Members, ends: [usize; 2], jacobians: [DVec3; 2]) -> Self {
        let responses = [
            members[ends[0]].mobility.to(jacobians[0]),
            members[ends[1]].mobility.to(jacobians[1]),
        ];
        let ease = jacobians[0].dot(responses[0]) + jacobians[1].dot(responses[1]);
        Self { ends, jacobians, responses, ease, mass: if ease > 0.0 { ease.recip() } else { 0.0 } }
    }

    /// The speed of the first end's point against the second's, in a direction.
    #[inline(always)]
    pub fn along(members: &Members, ends: [usize; 2], point: DVec2, way: DVec2) -> Self {
        let (a, b) = (point - members[ends[0]].position(), point - members[ends[1]].position());
        Self::new(members, ends, [wrench(a, way), -wrench(b, way)])
    }

    /// The same, but through the pivot of each end that can move along.
    pub fn central(self, members: &Members) -> Self {
        let is_free = |end: usize| members[self.ends[end]].mobility.inverse_mass() > 0.0;
        let jacobian = |end: usize| {
            if is_free(end) { self.jacobians[end].with_z(0.0) } else { self.jacobians[end] }
        };
        Self::new(members, self.ends, [jacobian(0), jacobian(1)])
    }

    /// The spin of the first end against the second.
    pub fn turning(members: &Members, ends: [usize; 2]) -> Self {
        Self::new(members, ends, [DVec3::Z, DVec3::NEG_Z])
    }

    #[inline(always)]
    pub fn speed(&self, members: &Members) -> f64 {
        self.jacobians[0].dot(members[self.ends[0]].twist)
            + self.jacobians[1].dot(members[self.ends[1]].twist)
    }

    #[inline(always)]
    pub fn apply(&self, members: &mut Members, impulse: f64) {
        members[self.ends[0]].twist += self.responses[0] * impulse;
        members[self.ends[1]].twist += self.responses[1] * impulse;
    }

    /// Moves the ends as an impulse would in a unit of time, and leaves their speed alone.
    pub fn displace(&self, members: &mut Members, impulse: f64) {
        for (end, response) in self.ends.into_iter().zip(self.responses) {
            members[end].shift += response * impulse;
        }
    }

    /// Changes the `total` impulse so far to `new`.
    #[inline(always)]
    pub fn set(&self, members: &mut Members, total: &mut f64, new: f64) {
        self.apply(members, new - std::mem::replace(total, new));
    }

    /// The second derivative of the distance of a point on the first end from a surface on the
    /// second, while both coast: the centripetal, Coriolis and curvature terms.
    #[inline(always)]
    pub fn bend(&self, members: &Members, point: DVec2, curvature: f64) -> f64 {
        let (a, b, normal) =
            (&members[self.ends[0]], &members[self.ends[1]], self.jacobians[0].truncate());
        let (own, theirs) = (point - a.position(), point - b.position());
        let across = normal.perp_dot(a.velocity_at(own) - b.velocity_at(theirs));
        normal.dot(theirs * b.twist.z.powi(2) - own * a.twist.z.powi(2))
            + across * (2.0 * b.twist.z + curvature * across)
    }
}
