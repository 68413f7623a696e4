//! How the mass of an outline is spread.

use std::f64::consts::PI;

use glam::DVec2;

use super::outline::{Outline, edges};
use super::shape::{Arc, Shape};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mass {
    pub total: f64,
    pub center: DVec2,
    /// The moment of inertia about `center`.
    pub inertia: f64,
}

impl Mass {
    /// `gyration` is the square of the radius of gyration.
    fn new(total: f64, center: DVec2, gyration: f64) -> Self {
        Self { total, center, inertia: total * gyration }
    }

    /// By the parallel axis theorem.
    pub fn inertia_about(&self, point: DVec2) -> f64 {
        self.inertia + self.total * self.center.distance_squared(point)
    }

    pub fn plus(self, other: Self) -> Self {
        if self.total == 0.0 {
            return other;
        }
        let total = self.total + other.total;
        let center = self.center + (other.center - self.center) * (other.total / total);
        Self { total, center, inertia: self.inertia_about(center) + other.inertia_about(center) }
    }

    /// Spreads `total` evenly over an outline.
    pub fn of(outline: &Outline, total: f64) -> Self {
        let filled = if let Outline::Polygon { points } = outline { polygon(points) } else { None };
        let spread = filled.unwrap_or_else(|| {
            let shapes = outline.shapes();
            let is_open = !matches!(outline, Outline::Line { closed: true, .. });
            let first = shapes.first().and_then(caps).map(|[first, _]| first);
            let last = shapes.last().and_then(caps).map(|[_, last]| last);
            let ends = first.into_iter().chain(last).filter(|_| is_open);
            shapes.iter().map(trunk).chain(ends).fold(Self::default(), Self::plus)
        });
        Self::new(total, spread.center, spread.inertia / spread.total)
    }
}

/// Twice the area of a polygon. It is negative if the points go clockwise.
pub(crate) fn doubled_area(points: &[DVec2]) -> f64 {
    edges(points, true).map(|(a, b)| (a - points[0]).perp_dot(b - points[0])).sum()
}

/// A fan of signed triangles. It is `None` if a polygon that crosses itself cancels out.
fn polygon(points: &[DVec2]) -> Option<Mass> {
    let (area, mut center, mut gyration) = (doubled_area(points), DVec2::ZERO, 0.0);
    for (a, b) in edges(points, true).map(|(a, b)| (a - points[0], b - points[0])) {
        let share = a.perp_dot(b) / area;
        center += (a + b) * (share / 3.0);
        gyration += (a.dot(a) + a.dot(b) + b.dot(b)) * (share / 6.0);
    }
    gyration -= center.length_squared();
    (gyration > 0.0 && gyration.is_finite()).then(|| Mass::new(1.0, points[0] + center, gyration))
}

/// A shape without its round ends. Lines weigh as much as they are long, so they may have no thickness.
fn trunk(shape: &Shape) -> Mass {
    match *shape {
        Shape::Disc { center, radius } => Mass::new(1.0, center, radius * radius / 2.0),
        Shape::Rect { center, half, .. } => Mass::new(1.0, center, half.length_squared() / 3.0),
        Shape::Capsule { start, direction, length, radius } => {
            let gyration = length * length / 12.0 + radius * radius / 3.0;
            Mass::new(length, start + direction * (length / 2.0), gyration)
        }
        Shape::Arc(Arc { center, bend, radius, middle, half_turn }) => {
            let half = libm::atan2(half_turn.y.abs(), half_turn.x);
            let offset = (bend + radius * radius / (3.0 * bend)) * half_turn.y / half;
            let gyration = (bend * bend + radius * radius - offset * offset).max(0.0);
            let least = (bend * half.min(1.0)).powi(2) / 4.0;
            Mass::new(2.0 * half * bend, center + middle * offset, gyration.max(least))
        }
    }
}

/// The half discs at the two ends of a line, in the units of [`trunk`].
fn caps(shape: &Shape) -> Option<[Mass; 2]> {
    let ends = match *shape {
        Shape::Capsule { start, direction, length, .. } => {
            [(start, -direction), (start + direction * length, direction)]
        }
        Shape::Arc(arc) if arc.half_turn != DVec2::NEG_X => {
            let [first, last] = arc.ends();
            [(first, -first.perp()), (last, last.perp())]
                .map(|(end, outwards)| (arc.center + end * arc.bend, outwards))
        }
        _ => return None,
    };
    let radius = shape.depth();
    let offset = 4.0 * radius / (3.0 * PI);
    let gyration = radius * radius / 2.0 - offset * offset;
    Some(
        ends.map(|(end, outwards)| Mass::new(PI * radius / 4.0, end + outwards * offset, gyration)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_count_of_the_points_inside() {
        let points = |list: &[(f64, f64)]| list.iter().map(|&it| DVec2::from(it)).collect();
        let concave = points(&[(-1.0, -1.0), (-1.0, 1.5), (0.0, 0.0), (1.8, 0.5), (1.0, -1.2)]);
        let line = points(&[(-1.0, 0.2), (1.0, 0.9)]);
        for outline in [
            Outline::Disc { radius: 1.3 },
            Outline::Rect { size: DVec2::new(3.0, 1.0) },
            Outline::Polygon { points: concave },
            Outline::Line { points: line, closed: false, thickness: 0.8, one_way: false },
            Outline::Arc { radius: 1.5, from: 20.0, sweep: 200.0, thickness: 0.6 },
            Outline::Arc { radius: 1.5, from: 0.0, sweep: 360.0, thickness: 0.6 },
        ] {
            let at = |index: i32| DVec2::new((index % 400).into(), (index / 400).into());
            let grid = (0..160_000).map(|index| at(index) / 100.0 - 1.995);
            let inside = grid.filter(|&point| outline.distance(point) < 0.0);
            let count = inside.map(|it| Mass::new(1.0, it, 0.0)).fold(Mass::default(), Mass::plus);
            let mass = Mass::of(&outline, count.total);
            assert!(mass.center.distance(count.center) < 0.003, "{outline:?}");
            assert!((mass.inertia / count.inertia - 1.0).abs() < 0.003, "{outline:?}");
        }
    }
}
