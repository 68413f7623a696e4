//! A car's box: when it meets other shapes, and how it gets out of them.

use glam::DVec2;

use super::TOLERANCE;
use super::shape::{Shape, unrotate};

/// One way in which a car and a piece can meet.
#[derive(Clone, Copy, Default)]
pub(crate) enum Feeler {
    /// Side to side with another car.
    #[default]
    Flanks,
    /// The corner at this offset meets the piece.
    Corner(DVec2),
    /// A disc at its middle meets the piece: the last guard, for a car that is wedged in too far for the others.
    Heart,
    /// A disc of the piece meets the car's side.
    Tip { center: DVec2, radius: f64 },
}

/// A car's box, now.
#[derive(Clone, Copy)]
pub(crate) struct Hull {
    pub center: DVec2,
    pub velocity: DVec2,
    pub half: DVec2,
    pub rounding: f64,
}

impl Hull {
    pub fn core(&self) -> Shape {
        Shape::Rect { center: DVec2::ZERO, axis: DVec2::X, half: self.half - self.rounding }
    }

    pub fn feelers(&self, shape: &Shape) -> Vec<Feeler> {
        let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(DVec2::from);
        let mut feelers =
            corners.map(|sign| Feeler::Corner(sign * (self.half - self.rounding))).to_vec();
        let mut tip = |center, radius| feelers.push(Feeler::Tip { center, radius });
        match *shape {
            Shape::Disc { center, radius } => return vec![Feeler::Tip { center, radius }],
            Shape::Capsule { start, direction, length, radius } => {
                [start, start + direction * length].into_iter().for_each(|end| tip(end, radius));
            }
            Shape::Rect { center, axis, half } => {
                corners.into_iter().for_each(|sign| tip(center + axis.rotate(sign * half), 0.0));
            }
            Shape::Arc(arc) => {
                arc.ends().into_iter().for_each(|end| tip(arc.center + end * arc.bend, arc.radius));
                // Its bulge is that of the whole circle, wherever the arc is there.
                tip(arc.center, arc.bend + arc.radius);
            }
        }
        feelers
    }

    /// When it meets another box, and the normal then, which is along an axis and points at this one.
    pub fn meet(&self, other: &Self, noise_speed: f64) -> Option<(f64, DVec2)> {
        let (offset, velocity) = (self.center - other.center, self.velocity - other.velocity);
        let (half, tolerance) = (self.half + other.half, TOLERANCE * self.half.min_element());
        let gaps = offset.abs() - half;
        let meeting = |axis: usize| {
            let approach = -velocity[axis] * offset[axis].signum();
            let behind = gaps[axis] < -tolerance && gaps[axis] < gaps[1 - axis];
            let after = gaps[axis].max(0.0) / approach;
            let side = (offset + velocity * after)[1 - axis];
            let overlap = half[1 - axis] - side.abs();
            let closing_in = overlap > -tolerance && side * velocity[1 - axis] < 0.0;
            let hits = approach > noise_speed && !behind && (overlap > tolerance || closing_in);
            hits.then(|| (after, DVec2::AXES[axis] * offset[axis].signum()))
        };
        [meeting(0), meeting(1)].into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The shortest shift that takes it out of a shape that it is clearly in.
    pub fn way_out_of(&self, shape: &Shape) -> Option<DVec2> {
        let core = self.half - self.rounding;
        let out_of_disc = |center: DVec2, radius: f64| {
            let nearest = self.core().nearest(center - self.center);
            (radius + self.rounding - nearest.distance, -nearest.normal)
        };
        // Two boxes overlap by the least that they do along any of their four axes.
        let out_of_box = |center: DVec2, axis: DVec2, half: DVec2, radius: f64| {
            let along = |normal: DVec2| {
                let apart = normal.dot(self.center - center);
                let reach = normal.abs().dot(core) + unrotate(axis, normal).abs().dot(half);
                (reach + radius + self.rounding - apart.abs(), normal * apart.signum())
            };
            let axes = [DVec2::Y, axis, axis.perp()].map(along);
            axes.into_iter().fold(along(DVec2::X), |a, b| if b.0 < a.0 { b } else { a })
        };
        let (depth, normal) = match *shape {
            Shape::Disc { center, radius } => out_of_disc(center, radius),
            Shape::Rect { center, axis, half } => out_of_box(center, axis, half, 0.0),
            Shape::Capsule { start, direction, length, radius } => {
                // Only the stretch beside the car counts, which keeps an endless edge precise.
                let beside = direction.dot(self.center - start);
                let [from, to] =
                    [-2.0, 2.0].map(|way| (beside + way * self.half.length()).clamp(0.0, length));
                let half = DVec2::X * (to - from) / 2.0;
                let (depth, normal) =
                    out_of_box(start + direction * (from + half.x), direction, half, radius);
                let meets_face =
                    normal.dot(direction).abs() < 1e-9 && 0.0 < beside && beside < length;
                if meets_face || depth > radius {
                    (depth, normal)
                } else {
                    let [first, last] =
                        [0.0, length].map(|along| out_of_disc(start + direction * along, radius));
                    if first.0 > last.0 { first } else { last }
                }
            }
            Shape::Arc(arc) => {
                let offset = self.center - arc.center;
                let corner = offset + core * offset.signum();
                let (depth, normal) = if offset.length() < arc.bend {
                    (corner.length() + self.rounding + arc.radius - arc.bend, -corner.normalize())
                } else {
                    out_of_disc(arc.center, arc.bend + arc.radius)
                };
                (if arc.spans(corner) && arc.spans(offset) { depth } else { 0.0 }, normal)
            }
        };
        (depth > 0.5 * self.rounding).then_some(normal * depth)
    }
}
