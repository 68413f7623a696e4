//! Contact between two shapes: always a corner of one against the surface of the other.
//!
//! A corner is a disc, so the distances and sweeps of balls serve for it too. A sharp one is judged
//! by a point just inside it. That tells which face it is on when boxes are stacked flush, and lets
//! it slide over the seam between two floors.

use glam::DVec2;

use super::shape::{Feature, Shape, unrotate};
use super::surface::Surface;

/// How far from the end of a face, in insets, the end of a hairline must be to press on it.
const VERGE: f64 = 0.35;
/// The depth, in insets, to which a touch counts where either side could be meant.
const SHALLOW: f64 = 3.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    pub center: DVec2,
    pub radius: f64,
    /// From a sharp corner to its inner point.
    pub inward: DVec2,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sides {
    Both,
    /// It blocks only on this side.
    OneWay(DVec2),
    /// It is a polygon's edge, with this outward normal.
    Edge(DVec2),
}

/// A shape as other parts meet it.
#[derive(Clone, Copy)]
pub(crate) struct Contour {
    pub shape: Shape,
    /// Thickness that is added on each side, as two hairlines could not tell their sides.
    pub skin: f64,
    pub sides: Sides,
    inset: f64,
    corners: [Corner; 4],
    count: usize,
}

/// A corner near a surface.
#[derive(Clone, Copy)]
pub(crate) struct CornerTouch {
    pub center: DVec2,
    pub radius: f64,
    pub surface: Surface,
    /// It points at the corner.
    pub normal: DVec2,
    pub gap: f64,
}

impl CornerTouch {
    pub fn point(&self) -> DVec2 {
        self.center - self.normal * self.radius
    }
}

impl Contour {
    /// A segment that follows another is given that one's direction, and they share one corner.
    pub fn new(shape: Shape, sides: Sides, after: Option<DVec2>, skin: f64, inset: f64) -> Self {
        let mut this = Self { shape, skin, sides, inset, corners: Default::default(), count: 0 };
        let mut add = |center: DVec2, radius: f64, inward: DVec2| {
            this.corners[this.count] = Corner { center, radius, inward };
            this.count += 1;
        };
        match (shape, sides, after) {
            (Shape::Disc { center, radius }, ..) => add(center, radius, DVec2::ZERO),
            (Shape::Rect { center, axis, half }, ..) => {
                let depth = (inset * std::f64::consts::FRAC_1_SQRT_2).min(0.5 * half.min_element());
                for sign in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(DVec2::from) {
                    add(center + axis.rotate(half * sign), 0.0, axis.rotate(sign * -depth));
                }
            }
            (Shape::Capsule { start, direction, .. }, Sides::Edge(outward), Some(before)) => {
                if before.dot(outward) > 1e-9 {
                    add(start, 0.0, (direction - before).normalize_or_zero() * inset);
                }
            }
            (Shape::Capsule { start, direction, length, radius }, ..) => {
                add(start + direction * length, radius + skin, DVec2::ZERO);
                if after.is_none() {
                    add(start, radius + skin, DVec2::ZERO);
                }
            }
            (Shape::Arc(arc), ..) => {
                // Its outside acts as a disc does, within its span.
                add(arc.center, arc.bend + arc.radius + skin, DVec2::ZERO);
                for end in arc.ends().into_iter().filter(|_| arc.half_turn != DVec2::NEG_X) {
                    add(arc.center + end * arc.bend, arc.radius + skin, DVec2::ZERO);
                }
            }
        }
        this
    }

    pub fn corners(&self) -> &[Corner] {
        &self.corners[..self.count]
    }

    /// Whether a corner is the disc that stands for an arc's outside, and so may hold other things.
    pub fn is_hub(&self, corner: usize) -> bool {
        matches!(self.shape, Shape::Arc(_)) && corner == 0
    }

    /// The disc that stands for a corner in a sweep towards `other`. It holds a sharp one.
    pub fn probe(&self, corner: usize, other: &Self) -> (DVec2, f64) {
        let Corner { center, radius, inward } = self.corners[corner];
        (center + inward, other.skin + if radius > 0.0 { radius } else { self.inset })
    }

    /// How a corner touches `other`, if the gap is within `reach`.
    ///
    /// `sunk` is the normal and the depth with which it touched last, which keep it on that side.
    #[inline]
    pub fn touch(
        &self,
        corner: usize,
        other: &Self,
        reach: f64,
        (way_out, depth): (DVec2, f64),
    ) -> Option<CornerTouch> {
        let Corner { center, radius: own, inward } = self.corners[corner];
        let (probe, radius) = (center + inward + way_out * depth, own + other.skin);
        let nearest = other.shape.nearest(probe);
        if nearest.distance - radius > reach + self.inset + depth {
            return None;
        }
        let is_tip = nearest.feature == Feature::Tip || matches!(other.shape, Shape::Disc { .. });
        let arc = if let (Shape::Arc(arc), 0) = (&self.shape, corner) { Some(arc) } else { None };
        let is_behind = matches!(other.sides, Sides::Edge(out) if nearest.normal.dot(out) <= 0.0);
        // A tip is a corner itself, and so is met from the other side.
        if is_tip && (own == 0.0 || arc.is_some() || is_behind) {
            return None;
        }
        let surface = match (other.shape, other.sides) {
            (Shape::Capsule { start, .. }, Sides::Edge(normal)) if is_behind => {
                Surface::Plane { normal, offset: normal.dot(start) }
            }
            _ => Surface::nearest_to(&other.shape, probe),
        };
        let (distance, normal) = surface.measure(center);
        let gap = distance - radius;
        let is_shallow = gap > -SHALLOW * self.inset - depth;
        let blocks = |sides: Sides, way: DVec2| match sides {
            Sides::OneWay(side) => is_shallow && side.dot(way) > 0.0,
            _ => true,
        };
        let leads = match arc {
            Some(arc) => is_shallow && arc.spans(-normal),
            None if inward != DVec2::ZERO => inward.dot(normal) > 0.0,
            None => own > 0.0 || other.room_along(center, normal) > VERGE * self.inset,
        };
        let is_valid = leads
            && (is_shallow || !is_behind)
            && blocks(other.sides, normal)
            && blocks(self.sides, -normal);
        (is_valid && gap <= reach).then_some(CornerTouch { center, radius, surface, normal, gap })
    }

    /// How far a point is from the nearer sharp end of the face that has this normal.
    fn room_along(&self, point: DVec2, normal: DVec2) -> f64 {
        match (self.shape, self.sides) {
            (Shape::Rect { center, axis, half }, _) => {
                let room = half - unrotate(axis, point - center).abs();
                room.dot(unrotate(axis, normal.perp()).abs())
            }
            (Shape::Capsule { start, direction, length, .. }, Sides::Edge(_)) => {
                let along = direction.dot(point - start);
                along.min(length - along)
            }
            _ => f64::INFINITY,
        }
    }
}
