//! The smooth piece of a shape that a ball rests on, and other measures that contact needs.

use glam::DVec2;

use super::shape::{Arc, Feature, Nearest, Shape, unrotate};
use super::sweep::{Relative, Side, Sweep, Touching};

/// One side of a face, tip or curve, carried on past its ends. Unlike a shape, it has a side: a point
/// that has gone through it is at a negative distance.
#[derive(Clone, Copy)]
pub(crate) enum Surface {
    Plane {
        normal: DVec2,
        offset: f64,
    },
    Circle {
        center: DVec2,
        radius: f64,
    },
    /// `side` is 1 for the outside and -1 for the inside. It goes on along the tangent at each end.
    Arc {
        arc: Arc,
        side: f64,
    },
}

impl Surface {
    /// The piece of a shape that is nearest to a point.
    pub fn nearest_to(shape: &Shape, point: DVec2) -> Self {
        let Nearest { distance, normal, feature } = shape.nearest(point);
        match (*shape, feature) {
            (Shape::Disc { center, radius }, _) => Self::Circle { center, radius },
            (_, Feature::Tip) => {
                let radius = shape.tip_radius();
                Self::Circle { center: point - normal * (distance + radius), radius }
            }
            (Shape::Arc(arc), Feature::Face) => Self::Arc { arc, side: 1.0 },
            (Shape::Arc(arc), Feature::Hollow) => Self::Arc { arc, side: -1.0 },
            _ => Self::Plane { normal, offset: normal.dot(point) - distance },
        }
    }

    /// The curvature of the path that keeps a point at its `distance`. It is negative in a hollow.
    #[inline]
    pub fn curvature(&self, distance: f64) -> f64 {
        match *self {
            Self::Plane { .. } => 0.0,
            Self::Circle { radius, .. } => (distance + radius).recip(),
            Self::Arc { ref arc, side } => (distance + arc.radius + side * arc.bend).recip(),
        }
    }

    /// The distance of a point, and the normal there.
    #[inline]
    pub fn measure(&self, point: DVec2) -> (f64, DVec2) {
        match *self {
            Self::Plane { normal, offset } => (normal.dot(point) - offset, normal),
            Self::Circle { center, radius } => {
                let nearest = Nearest::round(point - center, radius, Feature::Face);
                (nearest.distance, nearest.normal)
            }
            Self::Arc { ref arc, side } => {
                let offset = point - arc.center;
                let outwards = if arc.spans(offset) {
                    offset.normalize_or(DVec2::Y)
                } else {
                    arc.ends()[usize::from(arc.middle.perp_dot(offset) > 0.0)]
                };
                (side * (outwards.dot(offset) - arc.bend) - arc.radius, outwards * side)
            }
        }
    }
}

impl Shape {
    /// The radius of its ends or corners.
    fn tip_radius(&self) -> f64 {
        if matches!(self, Self::Rect { .. }) { 0.0 } else { self.depth() }
    }

    /// The distance from its surface to its middle.
    pub fn depth(&self) -> f64 {
        match *self {
            Self::Disc { radius, .. }
            | Self::Capsule { radius, .. }
            | Self::Arc(Arc { radius, .. }) => radius,
            Self::Rect { half, .. } => half.min_element(),
        }
    }

    /// The curvature of the path that keeps a point at its distance. It is negative in a hollow.
    pub fn curvature(&self, nearest: &Nearest) -> f64 {
        let height = nearest.distance + self.tip_radius();
        match (self, nearest.feature) {
            (Self::Disc { .. }, _) | (_, Feature::Tip) => height.recip(),
            (Self::Arc(arc), Feature::Face) => (arc.bend + height).recip(),
            (Self::Arc(arc), Feature::Hollow) => (height - arc.bend).recip(),
            _ => 0.0,
        }
    }

    /// Where a point goes if it moves with a disc or rectangle that becomes another.
    pub fn carry(&self, other: &Self, point: DVec2) -> DVec2 {
        match (*self, *other) {
            (
                Self::Rect { center: a, axis: u, half: k },
                Self::Rect { center: b, axis: v, half: l },
            ) => {
                // It keeps its distance from each side, and so stays outside if it was.
                let local = unrotate(u, point - a);
                b + v.rotate((local.abs() + l - k).max(DVec2::ZERO) * local.signum())
            }
            (Self::Disc { center: a, radius: k }, Self::Disc { center: b, radius: l }) => {
                b + (point - a).normalize_or_zero() * (point.distance(a) + l - k).max(0.0)
            }
            _ => point,
        }
    }

    /// Whether a straight way from a point outside goes into the shape.
    pub fn is_crossed(&self, from: DVec2, to: DVec2) -> bool {
        let size = from.distance(to);
        let sweep = Sweep {
            radius: 0.0,
            size,
            noise_speed: 0.0,
            horizon: 1.0,
            window: 1.0,
            side: Side::Outside,
        };
        let way = Relative::parabola(from, to - from, DVec2::ZERO);
        size > 0.0
            && self.nearest(from).distance > 0.0
            && sweep
                .run(self, |it| way.after(it), |_| Touching::exact(0.0))
                .is_some_and(|it| it.certain)
    }

    /// How far any point of the outline has moved, at most, if this shape has become another.
    pub fn shift_to(&self, other: &Self) -> f64 {
        let farthest = |a: &[DVec2], b: &[DVec2]| {
            a.iter().zip(b).map(|(a, &b)| a.distance(b)).fold(0.0, f64::max)
        };
        let core = match (*self, *other) {
            (Self::Disc { center: a, .. }, Self::Disc { center: b, .. }) => a.distance(b),
            (
                Self::Capsule { start: a, direction: u, length: k, .. },
                Self::Capsule { start: b, direction: v, length: l, .. },
            ) => farthest(&[a, a + u * k], &[b, b + v * l]),
            (Self::Arc(a), Self::Arc(b)) => {
                let ring = a.center.distance(b.center) + (a.bend - b.bend).abs();
                let ends = |arc: Arc| arc.ends().map(|end| arc.center + end * arc.bend);
                let are_whole = a.half_turn == DVec2::NEG_X && b.half_turn == DVec2::NEG_X;
                if are_whole { ring } else { ring.max(farthest(&ends(a), &ends(b))) }
            }
            (
                Self::Rect { center: a, axis: u, half: k },
                Self::Rect { center: b, axis: v, half: l },
            ) => {
                let corners = |center: DVec2, axis: DVec2, half: DVec2| {
                    let other = half * DVec2::new(1.0, -1.0);
                    [half, other, -half, -other].map(|corner| center + axis.rotate(corner))
                };
                farthest(&corners(a, u, k), &corners(b, v, l))
            }
            _ => f64::INFINITY,
        };
        core + (self.tip_radius() - other.tip_radius()).abs()
    }
}
