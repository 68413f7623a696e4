//! Rules out most pairs of balls, several at a time, before any is looked at closely.

use glam::DVec2;

use super::links::Link;
use crate::physics::TICKS_PER_SECOND;
use crate::physics::bodies::Trajectory;
use crate::physics::geometry::simd::{self, GROUP, Kernel, Lanes, WIDTH, all_but, group, set_bits};
use crate::physics::geometry::sweep::Relative;
use crate::physics::thresholds::{DEEP, SWERVE, TOLERANCE, WIDEST_MARGIN};

#[derive(Clone, Copy)]
struct Vectors<L>(L, L);

impl<L: Lanes> Vectors<L> {
    #[inline(always)]
    fn splat(vector: DVec2) -> Self {
        Self(L::splat(vector.x), L::splat(vector.y))
    }

    #[inline(always)]
    fn plus(self, rate: Self, time: L) -> Self {
        Self(self.0 + rate.0 * time, self.1 + rate.1 * time)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }

    #[inline(always)]
    fn dot(self, other: Self) -> L {
        self.0 * other.0 + self.1 * other.1
    }
}

/// The motions of some balls.
#[derive(Clone, Copy)]
struct Motions<L> {
    position: Vectors<L>,
    velocity: Vectors<L>,
    acceleration: Vectors<L>,
    radius: L,
}

impl<L: Lanes> Motions<L> {
    /// As their paths begin, and when that is.
    #[inline(always)]
    fn at_start(paths: &[Trajectory], balls: [usize; WIDTH]) -> (Self, L) {
        let [a, b, c, d] = balls;
        let paths = [&paths[a], &paths[b], &paths[c], &paths[d]];
        let [x, y] = L::pairs(paths.map(|path| path.position.to_array()));
        let [vx, vy] = L::pairs(paths.map(|path| path.velocity.to_array()));
        let [ax, ay] = L::pairs(paths.map(|path| path.acceleration.to_array()));
        let [since, radius] = L::pairs(paths.map(|path| [path.since, path.radius]));
        let (position, velocity, acceleration) = (Vectors(x, y), Vectors(vx, vy), Vectors(ax, ay));
        (Self { position, velocity, acceleration, radius }, since)
    }

    /// To the bit as [`Trajectory::at`] gives them.
    #[inline(always)]
    fn at(paths: &[Trajectory], balls: [usize; WIDTH], now: f64) -> Self {
        let (start @ Self { position, velocity, acceleration, .. }, since) =
            Self::at_start(paths, balls);
        let time = L::splat(now) - since;
        let position = position.plus(velocity.plus(acceleration, L::splat(0.5) * time), time);
        Self { position, velocity: velocity.plus(acceleration, time), ..start }
    }

    /// A bit for each lane in which the two cannot meet within `horizon`. A pair that overlaps, and closes
    /// no faster than `creep` radii a second, does not meet.
    #[inline(always)]
    fn cannot_meet(self, other: Self, horizon: f64, creep: Option<f64>) -> u64 {
        let (q, v) = (self.position.minus(other.position), self.velocity.minus(other.velocity));
        let (a, reach) = (self.acceleration.minus(other.acceleration), self.radius + other.radius);
        // Finite, so that a term which is 0 stays so.
        let (zero, time) = (L::splat(0.0), L::splat(horizon.min(1e50)));
        let (room, closing, speed) = (q.dot(q) - reach * reach, -q.dot(v), v.dot(v));
        let (qv, qa, va) = (closing.max(zero), -q.dot(a), (-v.dot(a)).max(zero) * time);
        // As in `Relative::closing_within`.
        let is_too_far = room.over((qv + qv + (qa.max(zero) + va) * time) * time);
        let flush = L::splat(4.0 * TOLERANCE) * reach * reach;
        let curves = a.0.max(-a.0).max(a.1.max(-a.1)).over(zero);
        let misses = room.over(flush) & !curves & (speed * room).over(qv * qv);
        // A bound on -q·v at any time to come. Only an approach that is more than noise is a hit.
        let fastest = closing + (qa - speed + L::splat(1.5) * va).max(zero) * time;
        let radius = self.radius.min(other.radius);
        let noise = L::splat(0.5 * TOLERANCE * TICKS_PER_SECOND) * radius;
        let never_closes = (room - flush).if_positive(zero, noise * reach).over(fastest);
        let is_creeping = match creep {
            Some(creep) => {
                let fastest = L::splat(creep) * radius * (reach - L::splat(DEEP) * radius);
                (-flush).over(room) & !closing.over(fastest)
            }
            None => 0,
        };
        is_too_far | misses | never_closes | is_creeping
    }
}

/// A ball, and the neighbours to filter.
pub(crate) struct NeighbourFilter<'a> {
    pub paths: &'a [Trajectory],
    pub links: &'a [Link],
    pub own: &'a Relative,
    pub radius: f64,
    pub now: f64,
    pub horizon: f64,
    /// The solver sees to the ball's overlaps that close no faster than this, in radii a second.
    pub creep: Option<f64>,
}

impl NeighbourFilter<'_> {
    /// A bit for each neighbour that the ball may meet.
    #[inline]
    pub fn may_meet(self) -> u64 {
        simd::run(self)
    }
}

impl Kernel for NeighbourFilter<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { paths, links, own, .. } = self;
        let own = Motions::<L> {
            position: Vectors::splat(own.position),
            velocity: Vectors::splat(own.velocity),
            acceleration: Vectors::splat(own.acceleration),
            radius: L::splat(self.radius),
        };
        all_but(
            links.len(),
            #[inline(always)]
            |start| {
                let others = group(links, start).map(Link::other);
                own.cannot_meet(Motions::at(paths, others, self.now), self.horizon, self.creep)
            },
        )
    }
}

/// Pairs to filter, in each of which the first ball's path begins now.
#[derive(Clone, Copy)]
pub(crate) struct PairFilter<'a> {
    pub paths: &'a [Trajectory],
    pub pairs: &'a [[u32; 2]],
    pub now: f64,
    /// The longest step of any first ball.
    pub dt: f64,
}

impl PairFilter<'_> {
    /// Appends the pairs that touch or nearly do, and the others that may strike each other in this step.
    #[inline]
    pub fn may_touch(self, near: &mut Vec<[u32; 2]>, doubtful: &mut Vec<[u32; 2]>) {
        for pairs in self.pairs.chunks(GROUP) {
            let [may_touch, is_apart] = simd::run(MayTouch(Self { pairs, ..self }));
            near.extend(set_bits(may_touch & !is_apart).map(|place| pairs[place]));
            doubtful.extend(set_bits(may_touch & is_apart).map(|place| pairs[place]));
        }
    }

    /// The pairs that may meet in this step, on the paths that they have.
    #[inline]
    pub fn may_meet(self) -> impl Iterator<Item = [u32; 2]> {
        self.pairs.chunks(GROUP).flat_map(move |pairs| {
            set_bits(simd::run(MayMeet(Self { pairs, ..self }))).map(|place| pairs[place])
        })
    }

    #[inline(always)]
    fn motions<L: Lanes>(&self, start: usize) -> [Motions<L>; 2] {
        let pairs = group(self.pairs, start);
        let first = Motions::at_start(self.paths, pairs.map(|pair| pair[0] as usize)).0;
        [first, Motions::at(self.paths, pairs.map(|pair| pair[1] as usize), self.now)]
    }
}

struct MayMeet<'a>(PairFilter<'a>);

impl Kernel for MayMeet<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        all_but(
            self.0.pairs.len(),
            #[inline(always)]
            |start| {
                let [own, other] = self.0.motions::<L>(start);
                own.cannot_meet(other, self.0.dt, None)
            },
        )
    }
}

struct MayTouch<'a>(PairFilter<'a>);

impl Kernel for MayTouch<'_> {
    type Output = [u64; 2];

    #[inline(always)]
    fn run<L: Lanes>(self) -> [u64; 2] {
        let mut is_apart = 0;
        let may_touch = all_but(
            self.0.pairs.len(),
            #[inline(always)]
            |start| {
                let [own, other] = self.0.motions::<L>(start);
                let (q, v) =
                    (own.position.minus(other.position), own.velocity.minus(other.velocity));
                let (squared, reach) = (q.dot(q), own.radius + other.radius);
                let margin = reach + L::splat(WIDEST_MARGIN) * own.radius.min(other.radius);
                is_apart |= squared.over(margin * margin) << start;
                let swerving = L::splat(1.0 + SWERVE) * reach;
                let closing = L::splat(2.0 * self.0.dt) * (-q.dot(v)).max(L::splat(0.0));
                (squared - closing).over(swerving * swerving)
            },
        );
        [may_touch, is_apart]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn vectors(size: f64) -> impl Strategy<Value = DVec2> {
        prop_oneof![1 => Just(DVec2::ZERO), 4 => (-size..size, -size..size).prop_map(DVec2::from)]
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn a_pair_that_comes_to_overlap_is_never_ruled_out(
            turn in 0.0..7.0, gap in prop_oneof![Just(0.0), 0.0..0.3],
            velocity in vectors(3.0), acceleration in vectors(30.0), dt in 0.001..0.3,
        ) {
            let position = DVec2::from_angle(turn) * (0.5 + gap);
            let own = Trajectory { position, velocity, acceleration, since: 0.0, radius: 0.2 };
            let paths = [own, Trajectory { radius: 0.3, ..Trajectory::default() }];
            let kept = PairFilter { paths: &paths, pairs: &[[0, 1]], now: 0.0, dt }.may_meet().count();
            let overlaps = |step: u32| own.position_at(dt * f64::from(step) / 100.0).length() < 0.5 - 1e-8;
            prop_assert!(kept == 1 || !(0..=100).any(overlaps));
        }
    }
}
