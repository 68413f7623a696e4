//! The outlines that solids can have, and the shapes that make up each.

use std::sync;

use glam::DVec2;

use super::placement::rotation;
use super::shape::{Arc, Shape};

/// In the solid's own frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Outline {
    #[default]
    Nothing,
    Disc {
        radius: f64,
    },
    /// `one_way` blocks only what comes from its left.
    Line {
        points: sync::Arc<[DVec2]>,
        closed: bool,
        thickness: f64,
        one_way: bool,
    },
    Polygon {
        points: sync::Arc<[DVec2]>,
    },
    Rect {
        size: DVec2,
    },
    /// Anticlockwise from `from`, through up to 360 degrees.
    Arc {
        radius: f64,
        from: f64,
        sweep: f64,
        thickness: f64,
    },
    /// Evenly spaced arms from the origin, the first along +x.
    Star {
        arms: u32,
        length: f64,
        thickness: f64,
    },
}

impl Outline {
    pub fn shapes(&self) -> Vec<Shape> {
        let center = DVec2::ZERO;
        match *self {
            Self::Nothing => Vec::new(),
            Self::Disc { radius } => vec![Shape::Disc { center, radius }],
            Self::Line { ref points, closed, thickness, .. } => capsules(points, closed, thickness),
            Self::Polygon { ref points } => capsules(points, true, 0.0),
            Self::Rect { size } => vec![Shape::Rect { center, axis: DVec2::X, half: size / 2.0 }],
            Self::Arc { radius, from, sweep, thickness } => vec![Shape::Arc(Arc {
                center,
                bend: radius,
                radius: thickness / 2.0,
                middle: rotation(from + sweep / 2.0),
                half_turn: rotation(sweep / 2.0),
            })],
            Self::Star { arms, length, thickness } => (0..arms)
                .map(|arm| rotation(360.0 * f64::from(arm) / f64::from(arms)) * length)
                .map(|tip| Shape::capsule(center, tip, thickness / 2.0))
                .collect(),
        }
    }

    /// How many shapes it takes: a measure of the work and memory that it costs.
    pub fn complexity(&self) -> usize {
        match self {
            Self::Line { points, .. } | Self::Polygon { points } => points.len(),
            Self::Star { arms, .. } => *arms as usize,
            _ => 1,
        }
    }

    /// The distance of `point` from the outline; negative within it.
    pub fn distance(&self, point: DVec2) -> f64 {
        let distances = self.shapes().into_iter().map(|shape| shape.nearest(point).distance);
        let distance = distances.fold(f64::INFINITY, f64::min);
        match self {
            Self::Polygon { points } if contains(points, point) => -distance,
            _ => distance,
        }
    }
}

/// By the even-odd rule, so either winding will do.
pub(crate) fn contains(points: &[DVec2], point: DVec2) -> bool {
    let crosses = |&(a, b): &(DVec2, DVec2)| {
        (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
    };
    edges(points, true).filter(crosses).count() % 2 == 1
}

/// Whether two edges of a polygon cross. It looks at every pair.
pub(crate) fn crosses_itself(points: &[DVec2]) -> bool {
    let straddles = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
    };
    edges(points, true).enumerate().any(|(index, first)| {
        edges(points, true).take(index).any(|it| straddles(first, it) && straddles(it, first))
    })
}

/// Each pair of points in turn, and the last with the first if `closed`.
pub(crate) fn edges(points: &[DVec2], closed: bool) -> impl Iterator<Item = (DVec2, DVec2)> {
    let count =
        if closed && points.len() > 2 { points.len() } else { points.len().saturating_sub(1) };
    (0..count).map(|index| (points[index], points[(index + 1) % points.len()]))
}

fn capsules(points: &[DVec2], closed: bool, thickness: f64) -> Vec<Shape> {
    edges(points, closed)
        .filter(|(start, end)| start != end)
        .map(|(start, end)| Shape::capsule(start, end, thickness / 2.0))
        .collect()
}
