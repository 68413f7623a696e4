//! How deeply two shapes overlap, by the separating axis theorem.

use glam::DVec2;
use smallvec::{SmallVec, smallvec};

use super::shape::Shape;

/// The hull of some points, thickened by `radius`.
pub(crate) struct Convex {
    pub points: SmallVec<[DVec2; 4]>,
    pub radius: f64,
}

impl Convex {
    /// Of an arc it takes the spot that is nearest to `towards`.
    pub fn of(shape: &Shape, towards: DVec2) -> Self {
        let (points, radius) = match *shape {
            Shape::Disc { center, radius } => (smallvec![center], radius),
            Shape::Capsule { start, direction, length, radius } => {
                (smallvec![start, start + direction * length], radius)
            }
            Shape::Rect { center, axis, half } => {
                let other = half * DVec2::new(1.0, -1.0);
                ([half, other, -half, -other].map(|it| center + axis.rotate(it)).into(), 0.0)
            }
            Shape::Arc(arc) => {
                let nearest = shape.nearest(towards);
                (smallvec![towards - nearest.normal * (nearest.distance + arc.radius)], arc.radius)
            }
        };
        Self { points, radius }
    }

    /// How far it reaches in a direction.
    pub fn extent(&self, way: DVec2) -> f64 {
        self.points.iter().map(|point| point.dot(way)).fold(f64::MIN, f64::max) + self.radius
    }

    /// The middle of its points that are within `tolerance` of reaching furthest in a direction.
    pub fn tip(&self, way: DVec2, tolerance: f64) -> DVec2 {
        let least = self.extent(way) - self.radius - tolerance;
        let tips = || self.points.iter().filter(|point| point.dot(way) >= least);
        tips().sum::<DVec2>() / tips().count().max(1) as f64
    }

    /// How far it must go in a direction to be clear of `other`.
    pub fn depth_along(&self, other: &Self, way: DVec2) -> f64 {
        other.extent(way) + self.extent(-way)
    }

    /// The shortest way out of `other`, and its length, which is negative if they are apart.
    pub fn way_out_of(&self, other: &Self) -> (DVec2, f64) {
        let sides = self.points.windows(2).chain(other.points.windows(2));
        let normals = sides.map(|side| (side[1] - side[0]).perp());
        let between = self.points.iter().flat_map(|&a| other.points.iter().map(move |&b| a - b));
        // The last is for two discs at one point.
        let axes = normals.chain(between).filter_map(DVec2::try_normalize).chain([DVec2::X]);
        let ways = axes.flat_map(|way| [way, -way]).map(|way| (way, self.depth_along(other, way)));
        ways.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}
