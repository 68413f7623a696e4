//! Finds the places where a ball could come to rest between two fixed solids.
//!
//! The centre of a ball that touches a shape lies on the shape's outline grown by the ball's radius,
//! which is made of lines and circles. Where two such outlines cross, the ball touches both shapes,
//! and it stays there if both push it up.

use glam::DVec2;

use super::Query;
use crate::physics::bodies::{Collider, Purpose, Solids};
use crate::physics::geometry::shape::{Bound, Shape};

/// A touch holds a ball in from the side only if its normal leans by 3 degrees. This is the sine.
const TILT: f64 = 0.052;
/// Solids nearer than this share of the ball's radius are joined.
const JOINED: f64 = 0.1;
/// The search gives up after looking at so many pairs of colliders, or finding so many wedges.
const WORK: usize = 20_000_000;
const MOST_WEDGES: usize = 100_000;

/// A place where a ball rests on two solids.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wedge {
    pub place: DVec2,
    pub solids: [usize; 2],
    colliders: [usize; 2],
}

#[derive(Clone, Copy)]
enum Curve {
    /// A point and a direction.
    Line(DVec2, DVec2),
    Circle(DVec2, f64),
}

/// Curves that together hold every point at a distance `by` from the shape.
fn grown(shape: &Shape, by: f64) -> Vec<Curve> {
    use Curve::{Circle, Line};
    match *shape {
        Shape::Disc { center, radius } => vec![Circle(center, radius + by)],
        Shape::Capsule { start, direction, length, radius } => {
            let (reach, end) = (radius + by, start + direction * length);
            let side = |sign: f64| Line(start + direction.perp() * (sign * reach), direction);
            vec![side(1.0), side(-1.0), Circle(start, reach), Circle(end, reach)]
        }
        Shape::Arc(arc) => {
            let reach = arc.radius + by;
            let [first, last] = arc.ends().map(|end| Circle(arc.center + end * arc.bend, reach));
            let [outer, inner] =
                [reach, -reach].map(|by| Circle(arc.center, (arc.bend + by).abs()));
            vec![outer, inner, first, last]
        }
        Shape::Rect { center, axis, half } => {
            let sides = [(axis, half), (axis.perp(), DVec2::new(half.y, half.x))];
            let sides = sides.into_iter().flat_map(|(way, half)| [(way, half), (-way, half)]);
            let side = |(way, half): (DVec2, DVec2)| {
                [
                    Line(center + way * (half.x + by), way.perp()),
                    Circle(center + way.rotate(half), by),
                ]
            };
            sides.flat_map(side).collect()
        }
    }
}

fn crossings(a: Curve, b: Curve) -> Option<[DVec2; 2]> {
    let (middle, along, squared) = match (a, b) {
        (Curve::Line(point, way), Curve::Line(other, other_way)) => {
            let distance = (other - point).perp_dot(other_way) / way.perp_dot(other_way);
            (point + way * distance, way, 0.0)
        }
        (Curve::Line(point, way), Curve::Circle(center, radius))
        | (Curve::Circle(center, radius), Curve::Line(point, way)) => {
            let off = way.perp_dot(point - center);
            (center + way.perp() * off, way, radius * radius - off * off)
        }
        (Curve::Circle(center, radius), Curve::Circle(other, other_radius)) => {
            let (way, apart) = ((other - center).normalize(), center.distance(other));
            let off =
                (apart * apart + radius * radius - other_radius * other_radius) / (2.0 * apart);
            (center + way * off, way.perp(), radius * radius - off * off)
        }
    };
    let half = along * squared.sqrt();
    (middle + half).is_finite().then_some([middle + half, middle - half])
}

/// Where a ball of this radius touches both shapes.
fn seats(a: &Shape, b: &Shape, radius: f64) -> Vec<DVec2> {
    let theirs = grown(b, radius);
    let pairs =
        grown(a, radius).into_iter().flat_map(|ours| theirs.iter().map(move |&it| (ours, it)));
    let touches = |shape: &Shape, at| (shape.nearest(at).distance - radius).abs() < 1e-4 * radius;
    let points = pairs.filter_map(|(ours, theirs)| crossings(ours, theirs)).flatten();
    let mut seats: Vec<_> = points.filter(|&at| touches(a, at) && touches(b, at)).collect();
    seats.dedup();
    seats
}

/// Whether a collider stands still and gives no speed.
fn is_inert(collider: &Collider, solids: &Solids) -> bool {
    let state = || &solids[collider.solid as usize].state;
    collider.purpose.blocks()
        && !collider.mobile
        && state().kick == 0.0
        && state().surface_speed == 0.0
}

/// The way that a collider pushes a ball at a place, unless it lets the ball through from there.
fn push(collider: &Collider, place: DVec2) -> Option<DVec2> {
    let normal = collider.shape.nearest(place).normal;
    match (collider.purpose, collider.shape) {
        (Purpose::OneWay, Shape::Capsule { direction, .. })
            if direction.perp_dot(normal) <= 0.0 =>
        {
            None
        }
        _ => Some(normal),
    }
}

impl Query<'_> {
    /// The wedges for a ball of this radius, and whether the whole board was searched.
    ///
    /// Lines and slabs that are joined make a cup, which is meant to hold balls, and so no wedge.
    pub fn wedges(self, radius: f64) -> (Vec<Wedge>, bool) {
        let (mut wedges, mut near, mut work) = (Vec::new(), Vec::new(), 0);
        let Some(up) = (-self.scene.gravity).try_normalize() else { return (wedges, true) };
        // Simple solids go first, so that one of a million points cannot use up the work.
        let rank = |collider: usize| {
            (self.scene.solids[self.scene.solids.owner(collider)].colliders.len(), collider)
        };
        let inert = (0..self.scene.solids.colliders().len())
            .filter(|&collider| is_inert(self.scene.solids.collider(collider), &self.scene.solids));
        let mut order: Vec<_> = inert.map(rank).collect();
        order.sort_unstable();
        for (size, index) in order {
            if work > WORK || self.scene.budget.is_spent() {
                return (wedges, false);
            }
            let collider = self.scene.solids.collider(index);
            let bound = collider.shape.bound();
            self.broadphase.query_barriers(
                &self.scene.budget,
                &Bound { reach: bound.reach + 2.0 * radius, ..bound },
                &mut near,
            );
            work += 1 + near.len();
            near.retain(|&other| rank(other as usize) > (size, index));
            near.sort_unstable();
            for other in near.iter().map(|&other| other as usize) {
                if work > WORK || self.scene.budget.is_spent() || wedges.len() >= MOST_WEDGES {
                    return (wedges, false);
                }
                let theirs = self.scene.solids.collider(other);
                let in_reach = |a: &Collider, b: &Collider| {
                    let bound = a.shape.bound();
                    b.shape.nearest(bound.center).distance < bound.reach + 2.0 * radius
                };
                let apart = !in_reach(collider, theirs) || !in_reach(theirs, collider);
                if apart || theirs.solid == collider.solid || !is_inert(theirs, &self.scene.solids)
                {
                    continue;
                }
                work += 10;
                for place in seats(&collider.shape, &theirs.shape, radius) {
                    let solids = [collider.solid, theirs.solid].map(|solid| solid as usize);
                    let wedge = Wedge { place, solids, colliders: [index, other] };
                    if self.holds(&wedge, up) && self.is_open(&wedge, radius, &mut work) {
                        wedges.push(wedge);
                    }
                }
            }
        }
        (wedges, true)
    }

    /// Whether `up` lies well within the angle between the two pushes.
    fn holds(self, wedge: &Wedge, up: DVec2) -> bool {
        let [Some(a), Some(b)] =
            wedge.colliders.map(|collider| push(self.scene.solids.collider(collider), wedge.place))
        else {
            return false;
        };
        let (right, left) = if a.perp_dot(b) > 0.0 { (a, b) } else { (b, a) };
        right.perp_dot(up) > TILT && up.perp_dot(left) > TILT && right.perp_dot(left) > 1e-6
    }

    /// Whether there is room for the ball, and a gap beneath it or a peg on one side.
    fn is_open(self, wedge: &Wedge, radius: f64, work: &mut usize) -> bool {
        let mut near = Vec::new();
        self.broadphase.query_barriers(
            &self.scene.budget,
            &Bound { center: wedge.place, reach: 3.0 * radius },
            &mut near,
        );
        *work += near.len();
        let near = || near.iter().map(|&collider| self.scene.solids.collider(collider as usize));
        let distance = |collider: &Collider| collider.shape.nearest(wedge.place).distance;
        if near().any(|collider| !collider.mobile && distance(collider) < 0.999 * radius)
            || self.is_in_polygon(wedge.place)
        {
            return false;
        }
        let pegs = wedge.colliders.map(|collider| {
            matches!(self.scene.solids.collider(collider).shape, Shape::Disc { .. })
        });
        let [ours, theirs] = wedge.solids.map(|solid| {
            let own = near().filter(|collider| collider.solid as usize == solid);
            own.filter(|collider| distance(collider) < 3.0 * radius).take(64).collect::<Vec<_>>()
        });
        *work += 10 * ours.len() * theirs.len();
        let joins = |a: &&Collider, b: &&Collider| {
            !seats(&a.shape, &b.shape, JOINED * radius / 2.0).is_empty()
        };
        pegs[0] != pegs[1] || !ours.iter().any(|a| theirs.iter().any(|b| joins(a, b)))
    }

    /// The width of the gap in a wedge for a ball of this radius.
    pub fn gap(self, wedge: &Wedge, radius: f64) -> f64 {
        let [a, b] = wedge.colliders.map(|collider| &self.scene.solids.collider(collider).shape);
        let (mut passes, mut jams) = (0.0, radius);
        for _ in 0..20 {
            let middle = (passes + jams) / 2.0;
            *(if seats(a, b, middle).is_empty() { &mut passes } else { &mut jams }) = middle;
        }
        2.0 * passes
    }
}
