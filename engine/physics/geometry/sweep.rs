//! The instant at which a moving disc first meets a shape.
//!
//! Conservative advancement: find a time within which a touch is impossible, go there, and repeat.
//! A convex shape lies behind the plane through its nearest point, so the time to reach that plane
//! is such a time. Near the touch this is Newton's method, and a flat face takes one round.

use glam::DVec2;

use super::TOLERANCE;
use super::shape::{Arc, Feature, Nearest, Shape};

const ROUNDS: usize = 32;

/// A point's motion in a shape's frame.
#[derive(Clone, Copy)]
pub(crate) struct Relative {
    pub position: DVec2,
    pub velocity: DVec2,
    pub acceleration: DVec2,
    /// A bound on any further acceleration, of unknown direction.
    pub wobble: f64,
}

impl Relative {
    pub fn parabola(position: DVec2, velocity: DVec2, acceleration: DVec2) -> Self {
        Self { position, velocity, acceleration, wobble: 0.0 }
    }

    /// Of one parabola, as seen from another.
    #[inline(always)]
    pub fn minus(&self, other: &Self) -> Self {
        Self::parabola(
            self.position - other.position,
            self.velocity - other.velocity,
            self.acceleration - other.acceleration,
        )
    }

    /// Valid for a parabola only.
    #[inline(always)]
    pub fn after(&self, time: f64) -> Self {
        let velocity = self.velocity + self.acceleration * time;
        let position = self.position + (self.velocity + self.acceleration * (0.5 * time)) * time;
        Self { position, velocity, ..*self }
    }

    /// The most, up to `time`, that its squared distance from the origin can fall by.
    #[inline(always)]
    pub fn closing_within(&self, time: f64) -> f64 {
        let (q, v, a) = (self.position, self.velocity, self.acceleration);
        let falls = |rate: f64| if rate < 0.0 { -rate } else { 0.0 };
        (2.0 * falls(q.dot(v)) + (falls(q.dot(a)) + falls(v.dot(a)) * time) * time) * time
    }

    /// The soonest that the point can use up `room` against `normal`.
    fn time_to_plane(&self, room: f64, normal: DVec2, tolerance: f64) -> f64 {
        let pull = normal.dot(self.acceleration) - self.wobble;
        first_root(room, normal.dot(self.velocity), pull, tolerance)
    }

    /// The soonest that the point can be `radius` from `center`, coming from within.
    ///
    /// radius² - |q|² is a quartic in time. Up to `window`, its cubic and quartic terms are no
    /// worse than a share of the square one.
    #[inline(always)]
    pub fn time_to_leave(&self, center: DVec2, radius: f64, window: f64, tolerance: f64) -> f64 {
        let (q, v, a) = (self.position - center, self.velocity, self.acceleration);
        let mut spread = v.length_squared() + radius * self.wobble;
        let straight = a == DVec2::ZERO && self.wobble == 0.0;
        if !straight {
            let tail = v.dot(a).max(0.0) + 0.25 * a.length_squared() * window;
            spread += q.dot(a) + tail * window;
        }
        let room = radius * radius - q.length_squared();
        let time = first_root(room, -2.0 * q.dot(v), -2.0 * spread, 2.0 * radius * tolerance);
        if straight { time } else { time.min(window) }
    }
}

/// The first time after 0 at which room + rate·t + pull·t²/2 falls to 0; infinite if never.
#[inline]
fn first_root(room: f64, rate: f64, pull: f64, tolerance: f64) -> f64 {
    let mut room = room.max(0.0);
    let hops = rate > 0.0 && rate * rate > -2.0 * pull * tolerance;
    if room <= tolerance && !hops {
        // Already there: aim a little deeper, so that time passes.
        room += tolerance;
    }
    let discriminant = rate * rate - 2.0 * pull * room;
    if discriminant < 0.0 || (rate >= 0.0 && pull >= 0.0) {
        f64::INFINITY
    } else if rate < 0.0 {
        2.0 * room / (discriminant.sqrt() - rate)
    } else {
        (rate + discriminant.sqrt()) / -pull
    }
}

/// Which side of a shape's surface is the free one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Outside,
    /// Of a disc or rectangle.
    Inside,
}

/// How to treat a disc that touches the shape at the outset.
#[derive(Clone, Copy)]
pub(crate) struct Touching {
    /// A faster approach is a hit at once.
    pub hit_speed: f64,
    /// Unless it parts faster than this, it may sink by `slack` before it counts as a hit.
    pub part_speed: f64,
    pub slack: f64,
}

impl Touching {
    /// No approach is a hit until it has sunk by `slack` more.
    pub fn ignored(slack: f64) -> Self {
        Self { hit_speed: f64::INFINITY, part_speed: f64::INFINITY, slack }
    }

    /// Every approach that is more than rounding error is a hit.
    pub fn exact(noise_speed: f64) -> Self {
        Self { hit_speed: noise_speed, part_speed: 0.0, slack: 0.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// From the outset.
    pub after: f64,
    /// If not, the search ran out of rounds, and this is only a safe time to look again.
    pub certain: bool,
}

/// One search for a first touch.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    /// Of the moving disc; 0 for a point.
    pub radius: f64,
    /// The length that tolerances are shares of.
    pub size: f64,
    pub noise_speed: f64,
    /// How far ahead to look.
    pub horizon: f64,
    /// How far one round may look ahead along a curved path inside a circle.
    pub window: f64,
    pub side: Side,
}

impl Sweep {
    #[inline]
    pub fn run(
        &self,
        shape: &Shape,
        motion: impl Fn(f64) -> Relative,
        touching: impl FnOnce(&Nearest) -> Touching,
    ) -> Option<Meeting> {
        let tolerance = TOLERANCE * self.size;
        let mut state = motion(0.0);
        let mut nearest = self.nearest(shape, state.position);
        let mut clearance = self.radius;
        if nearest.distance <= clearance + tolerance {
            let (rule, rate) = (touching(&nearest), nearest.normal.dot(state.velocity));
            if rate < -rule.hit_speed {
                return Some(Meeting { after: 0.0, certain: true });
            }
            let slack = if rate < rule.part_speed { rule.slack } else { 0.0 };
            if slack == f64::INFINITY {
                return None;
            }
            clearance = clearance.min(nearest.distance) - slack;
        }
        let mut after = 0.0;
        for _ in 0..ROUNDS {
            let stride = self.safe_time(shape, &state, &nearest, clearance);
            after += stride;
            if after > self.horizon || !after.is_finite() {
                return None;
            }
            state = motion(after);
            nearest = self.nearest(shape, state.position);
            let (room, rate) = (nearest.distance - clearance, nearest.normal.dot(state.velocity));
            if room <= tolerance && rate < -self.noise_speed {
                // One more Newton step takes the error from the tolerance down to rounding.
                let polish = (room / -rate).clamp(0.0, stride);
                return Some(Meeting { after: after + polish, certain: true });
            }
        }
        Some(Meeting { after, certain: false })
    }

    #[inline]
    fn nearest(&self, shape: &Shape, point: DVec2) -> Nearest {
        let nearest = shape.nearest(point);
        match self.side {
            Side::Outside => nearest,
            Side::Inside => {
                Nearest { distance: -nearest.distance, normal: -nearest.normal, ..nearest }
            }
        }
    }

    /// A time within which the point cannot come within `clearance` of the surface.
    #[inline(always)]
    fn safe_time(&self, shape: &Shape, state: &Relative, nearest: &Nearest, clearance: f64) -> f64 {
        let tolerance = TOLERANCE * self.size;
        match (shape, self.side) {
            (Shape::Arc(arc), _) => self.safe_time_from_arc(arc, state, nearest, clearance),
            (&Shape::Disc { center, radius }, Side::Inside) => {
                state.time_to_leave(center, radius - clearance, self.window, tolerance)
            }
            (&Shape::Rect { center, axis, half }, Side::Inside) => {
                [(axis, half.x), (-axis, half.x), (axis.perp(), half.y), (-axis.perp(), half.y)]
                    .into_iter()
                    .map(|(inwards, half)| {
                        let room = half + inwards.dot(state.position - center) - clearance;
                        state.time_to_plane(room, inwards, tolerance)
                    })
                    .fold(f64::INFINITY, f64::min)
            }
            _ => state.time_to_plane(nearest.distance - clearance, nearest.normal, tolerance),
        }
    }

    /// An arc lies within its whole ring. Beyond its ends, it can also be met only at a tip or
    /// after coming round into its span.
    fn safe_time_from_arc(
        &self,
        arc: &Arc,
        state: &Relative,
        near: &Nearest,
        clearance: f64,
    ) -> f64 {
        let tolerance = TOLERANCE * self.size;
        let offset = state.position - arc.center;
        let ring = arc.nearest_on_ring(offset);
        let to_ring = if ring.feature == Feature::Hollow {
            let free = arc.bend - arc.radius - clearance;
            state.time_to_leave(arc.center, free, self.window, tolerance)
        } else {
            state.time_to_plane(ring.distance - clearance, ring.normal, tolerance)
        };
        if near.feature != Feature::Tip {
            return to_ring;
        }
        let [first, last] = arc.ends();
        let mut to_arc = f64::INFINITY;
        for (end, outwards) in [(first, -first.perp()), (last, last.perp())] {
            let tip = Nearest::round(offset - end * arc.bend, arc.radius, Feature::Tip);
            to_arc =
                to_arc.min(state.time_to_plane(tip.distance - clearance, tip.normal, tolerance));
            let beyond = outwards.dot(offset);
            if beyond >= 0.0 {
                to_arc = to_arc.min(state.time_to_plane(beyond, outwards, tolerance));
            }
        }
        if ring.distance > clearance { to_arc.max(to_ring) } else { to_arc }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::physics::geometry::placement::rotation;

    fn vectors(size: f64) -> impl Strategy<Value = DVec2> {
        (-size..size, -size..size).prop_map(|(x, y)| DVec2::new(x, y))
    }

    fn shapes() -> impl Strategy<Value = Shape> {
        (0..4, vectors(1.0), 0.0..360.0, 0.1..3.0f64, 0.0..1.0f64).prop_map(
            |(kind, center, angle, size, share)| match kind {
                0 => Shape::Disc { center, radius: size * share },
                1 => Shape::capsule(center, center + rotation(angle) * size, 0.2 * share),
                2 => Shape::Rect { center, axis: rotation(angle), half: DVec2::new(size, share) },
                _ => Shape::Arc(Arc {
                    center,
                    bend: size,
                    radius: 0.05,
                    middle: rotation(angle),
                    half_turn: rotation(180.0 * share),
                }),
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn stops_at_the_first_touch_and_never_past_it(
            shape in shapes(), start in vectors(3.0), velocity in vectors(6.0), pull in vectors(10.0),
        ) {
            let path = Relative::parabola(start, velocity, pull);
            let gap = |time| shape.nearest(path.after(time).position).distance - 0.2;
            prop_assume!(gap(0.0) > 1e-6);
            let sweep = Sweep {
                radius: 0.2, size: 0.2, noise_speed: 1e-8, horizon: 1.0, window: 0.1, side: Side::Outside,
            };
            let meeting = sweep.run(&shape, |time| path.after(time), |_| Touching::exact(1e-8));
            let end = meeting.map_or(1.0, |meeting| meeting.after);
            for sample in 0..=200 {
                prop_assert!(gap(end * f64::from(sample) / 200.0) > -1e-9);
            }
            if meeting.is_some_and(|meeting| meeting.certain) {
                prop_assert!(gap(end).abs() < 1e-9);
            }
        }
    }
}
