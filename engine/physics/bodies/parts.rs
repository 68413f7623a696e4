//! Measures one collider against another, where either is part of a body.

use glam::DVec2;

use super::{Purpose, Scene};
use crate::physics::geometry::contour::{Contour, CornerTouch, Sides};
use crate::physics::geometry::shape::Shape;
use crate::physics::thresholds::INSET;
use crate::physics::{Host, Outline};

/// The least half thickness of a body's wall or arc against other parts, as a share of its size.
const SKIN: f64 = 0.1;

/// Two colliders in the world, the lower slot first.
pub(crate) struct PartPair {
    pub colliders: [u32; 2],
    pub solids: [usize; 2],
    pub contours: [Contour; 2],
    /// That of the smaller body.
    pub size: f64,
}

/// A corner of either collider of a pair.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct CornerId {
    pub side: usize,
    pub index: usize,
}

impl PartPair {
    pub fn corners(&self) -> impl Iterator<Item = CornerId> + use<> {
        let counts = [0, 1].map(|side| self.contours[side].corners().len());
        (0..2).flat_map(move |side| (0..counts[side]).map(move |index| CornerId { side, index }))
    }

    /// See [`Contour::touch`].
    #[inline]
    pub fn touch(&self, corner: CornerId, reach: f64, sunk: (DVec2, f64)) -> Option<CornerTouch> {
        self.contours[corner.side].touch(corner.index, &self.contours[1 - corner.side], reach, sunk)
    }

    /// The corner's solid, and then the other.
    pub fn solids_from(&self, corner: CornerId) -> [usize; 2] {
        [self.solids[corner.side], self.solids[1 - corner.side]]
    }
}

impl Scene {
    /// Whether a part of a body can touch another solid.
    #[inline]
    pub fn parts_meet(&self, own: usize, other: usize) -> bool {
        self.solids[own].carrier != self.solids[other].carrier
            && !self.pass_through(Host::Solid(own), Host::Solid(other))
    }

    /// The size of the body that a solid is part of, or else infinity.
    pub fn size_of(&self, solid: usize) -> f64 {
        self.solids.body_of(solid).and_then(|it| self.rigid(it)).map_or(f64::INFINITY, |it| it.size)
    }

    pub fn part_pair(&self, a: u32, b: u32) -> PartPair {
        let colliders = [a.min(b), a.max(b)];
        let solids = colliders.map(|collider| self.solids.owner(collider as usize));
        let size = self.size_of(solids[0]).min(self.size_of(solids[1]));
        let contours = colliders.map(|collider| self.contour(collider as usize, size));
        PartPair { colliders, solids, contours, size }
    }

    pub fn contour(&self, collider: usize, size: f64) -> Contour {
        let (own, shape) = (self.solids.collider(collider), self.shape_now(collider));
        let (solid, index) = (&self.solids[own.solid as usize], own.index as usize);
        let is_polygon = matches!(solid.state.outline, Outline::Polygon { .. });
        let direction = |shape: Shape| match shape {
            Shape::Capsule { direction, .. } => Some(direction),
            _ => None,
        };
        let before = match solid.state.outline {
            Outline::Line { .. } => index.checked_sub(1),
            // The last collider is the interior.
            Outline::Polygon { .. } => {
                Some(index.checked_sub(1).unwrap_or(solid.colliders.len() - 2))
            }
            _ => None,
        };
        let before = before.and_then(|it| direction(self.shape_now(solid.colliders[it] as usize)));
        let sides = match direction(shape).map(DVec2::perp) {
            Some(left) if is_polygon => Sides::Edge(if solid.clockwise { left } else { -left }),
            Some(left) if own.purpose == Purpose::OneWay => Sides::OneWay(left),
            _ => Sides::Both,
        };
        let is_line = matches!(solid.state.outline, Outline::Line { .. } | Outline::Arc { .. });
        let least =
            if is_line && solid.in_body { SKIN * self.size_of(own.solid as usize) } else { 0.0 };
        Contour::new(shape, sides, before, (least - shape.depth()).max(0.0), INSET * size)
    }

    /// Restitution and friction between two parts: the lower of those that are set, else the board's.
    pub fn part_material(&self, solids: [usize; 2]) -> (f64, f64) {
        let [a, b] = solids.map(|solid| self.surface_of(solid));
        let lower = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        let restitution = lower(a.0, b.0).unwrap_or(self.usual.restitution);
        (restitution, lower(a.1, b.1).unwrap_or(self.usual.friction))
    }

    /// A solid's restitution and friction, or else those of the body that it is part of.
    #[inline]
    pub fn surface_of(&self, solid: usize) -> (Option<f64>, Option<f64>) {
        let own = &self.solids[solid].state;
        let root = self.solids.body_of(solid).map_or(own, |body| &self.solids[body].state);
        (own.restitution.or(root.restitution), own.friction.or(root.friction))
    }

    /// The speed at which the conveyors of two solids slide past each other.
    pub fn belt_speed(&self, [a, b]: [usize; 2]) -> f64 {
        self.solids[a].state.surface_speed + self.solids[b].state.surface_speed
    }

    /// The speed at which a corner closes on a surface, along the paths that they are on.
    pub fn closing_speed(&self, solids: [usize; 2], touch: &CornerTouch) -> f64 {
        let velocity = |it: usize| self.tracked_placement(it, self.now()).velocity_at(touch.center);
        touch.normal.dot(velocity(solids[1]) - velocity(solids[0]))
    }
}
