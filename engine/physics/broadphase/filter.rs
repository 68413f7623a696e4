//! Rules out most of a ball's neighbours, several at a time, before any is looked at closely.

use glam::DVec2;

use super::links::Link;
use crate::physics::bodies::Trajectory;
use crate::physics::geometry::simd::{self, Kernel, Lanes, WIDTH, all_but};
use crate::physics::geometry::sweep::Relative;
use crate::physics::thresholds::{SWERVE, Scale, TOLERANCE};

#[derive(Clone, Copy)]
struct Vectors<L>(L, L);

impl<L: Lanes> Vectors<L> {
    #[inline(always)]
    fn plus(self, rate: Self, time: L) -> Self {
        Self(self.0 + rate.0 * time, self.1 + rate.1 * time)
    }

    #[inline(always)]
    fn taken_from(self, vector: DVec2) -> Self {
        Self(L::splat(vector.x) - self.0, L::splat(vector.y) - self.1)
    }

    #[inline(always)]
    fn dot(self, other: Self) -> L {
        self.0 * other.0 + self.1 * other.1
    }
}

/// A ball's motion as some neighbours see it, to the bit as [`Trajectory::at`] gives it.
struct Views<L> {
    position: Vectors<L>,
    velocity: Vectors<L>,
    acceleration: Vectors<L>,
    /// The sum of the two radii.
    reach: L,
}

/// A ball, and the neighbours to filter.
#[derive(Clone, Copy)]
pub(crate) struct PairFilter<'a> {
    pub paths: &'a [Trajectory],
    pub links: &'a [Link],
    pub own: &'a Relative,
    pub radius: f64,
    pub now: f64,
}

impl PairFilter<'_> {
    /// A bit for each neighbour that the ball may meet within `horizon`.
    #[inline]
    pub fn may_meet(self, horizon: f64) -> u64 {
        simd::run(MayMeet(self, horizon))
    }

    /// A bit for each neighbour that the ball touches, nearly touches, or may strike in this step.
    #[inline]
    pub fn may_touch(self, scale: &Scale) -> u64 {
        let (margin, dt) = (scale.margin(self.radius), scale.dt);
        simd::run(MayTouch(self, margin, dt))
    }

    #[inline(always)]
    fn all_but<L: Lanes>(self, rule_out: impl Fn(Views<L>) -> u64) -> u64 {
        all_but(
            self.links.len(),
            #[inline(always)]
            |start| rule_out(self.views(start)),
        )
    }

    /// The last neighbour fills any lanes that are left.
    #[inline(always)]
    fn views<L: Lanes>(self, start: usize) -> Views<L> {
        let (mut fronts, mut backs) = ([[0.0; WIDTH]; WIDTH], [[0.0; WIDTH]; WIDTH]);
        for lane in 0..WIDTH {
            let Trajectory { position, velocity, acceleration, since, radius } =
                self.paths[self.links[(start + lane).min(self.links.len() - 1)].other()];
            fronts[lane] = [position.x, position.y, velocity.x, velocity.y];
            backs[lane] = [acceleration.x, acceleration.y, since, radius];
        }
        let ([x, y, vx, vy], [ax, ay, since, radius]) = (L::columns(fronts), L::columns(backs));
        let (velocity, acceleration) = (Vectors(vx, vy), Vectors(ax, ay));
        let time = L::splat(self.now) - since;
        let mean_velocity = velocity.plus(acceleration, L::splat(0.5) * time);
        Views {
            position: Vectors(x, y).plus(mean_velocity, time).taken_from(self.own.position),
            velocity: velocity.plus(acceleration, time).taken_from(self.own.velocity),
            acceleration: acceleration.taken_from(self.own.acceleration),
            reach: L::splat(self.radius) + radius,
        }
    }
}

struct MayMeet<'a>(PairFilter<'a>, f64);
impl Kernel for MayMeet<'_> {
    type Output = u64;
    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        self.0.all_but::<L>(
            #[inline(always)]
            |views| cannot_meet(views, self.1),
        )
    }
}

struct MayTouch<'a>(PairFilter<'a>, f64, f64);
impl Kernel for MayTouch<'_> {
    type Output = u64;
    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        self.0.all_but::<L>(
            #[inline(always)]
            |views| cannot_touch(views, self.1, self.2),
        )
    }
}

#[inline(always)]
fn cannot_meet<L: Lanes>(views: Views<L>, horizon: f64) -> u64 {
    let Views { position: q, velocity: v, acceleration: a, reach } = views;
    let (zero, time, room) = (L::splat(0.0), L::splat(horizon), q.dot(q) - reach * reach);
    // As in `Relative::closing_within`.
    let (qv, qa, va) = ((-q.dot(v)).max(zero), (-q.dot(a)).max(zero), (-v.dot(a)).max(zero));
    let is_too_far = room.over((qv + qv + (qa + va * time) * time) * time);
    let is_apart = room.over(L::splat(4.0 * TOLERANCE) * reach * reach);
    let curves = a.0.max(-a.0).max(a.1.max(-a.1)).over(zero);
    is_too_far | (is_apart & !curves & (v.dot(v) * room).over(qv * qv))
}

#[inline(always)]
fn cannot_touch<L: Lanes>(views: Views<L>, margin: f64, dt: f64) -> u64 {
    let Views { position: q, velocity: v, reach, .. } = views;
    let (near, swerving) = (reach + L::splat(margin), L::splat(1.0 + SWERVE) * reach);
    let closing = L::splat(2.0 * dt) * (-q.dot(v)).max(L::splat(0.0));
    q.dot(q).over(near * near) & (q.dot(q) - closing).over(swerving * swerving)
}
