//! Polygons are solid: a ball that is put inside one is lifted out.

use glam::DVec2;

use super::labour::cost;
use super::outline::{contains, edges};
use super::shape::Bound;
use super::shape::Shape;
use super::solid::Purpose;
use super::sweep::{Relative, Side, Sweep, Touching};
use super::{Mode, Outline, Physics};

impl Physics {
    pub(super) fn suspect_buried(&mut self, ball: usize) {
        if !std::mem::replace(&mut self.balls[ball].suspect, true) {
            self.buried.push(ball as u32);
        }
    }

    fn encloses(&self, points: &[DVec2], point: DVec2) -> bool {
        self.affords(points.len() * cost::GLANCE) && contains(points, point)
    }

    pub(super) fn is_in_polygon(&self, point: DVec2) -> bool {
        let mut regions = Vec::new();
        self.find_regions(point, &mut regions);
        regions.into_iter().map(|region| self.pieces[region as usize].solid as usize).any(|solid| {
            matches!(&self.solids[solid].state.outline, Outline::Polygon { points }
                if self.encloses(points, self.placement(solid).to_local(point)))
        })
    }

    /// A ball with no way out is tried again each step while the polygon can move.
    pub(super) fn unbury_balls(&mut self) {
        let mut regions = Vec::new();
        for ball in std::mem::take(&mut self.buried) {
            let ball = ball as usize;
            self.balls[ball].suspect = false;
            if self.modes[ball] == Mode::Gone {
                continue;
            }
            let center = self.paths[ball].position_at(self.now);
            self.find_regions(center, &mut regions);
            for &region in &regions {
                let piece = &self.pieces[region as usize];
                if piece.purpose == Purpose::Interior && self.unbury(ball, piece.solid as usize) {
                    break;
                }
            }
        }
    }

    /// Moves the ball just past the nearest edge that it can reach without crossing another solid.
    fn unbury(&mut self, ball: usize, solid: usize) -> bool {
        let Outline::Polygon { points } = &self.solids[solid].state.outline else { return false };
        let placement = self.placement(solid);
        let (center, radius) = (self.paths[ball].position_at(self.now), self.paths[ball].radius);
        let local = placement.to_local(center);
        if !self.meets(ball, solid) || !self.encloses(points, local) {
            return false;
        }
        self.toil(points.len() * cost::SWEEP);
        let mut exits: Vec<_> =
            edges(points, true).map(|(a, b)| Shape::capsule(a, b, 0.0).nearest(local)).collect();
        exits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let exit = exits
            .iter()
            .take(16)
            .map(|edge| local - edge.normal * (edge.distance + radius))
            .filter(|&exit| !self.encloses(points, exit))
            .map(|exit| placement.to_world(exit))
            .find(|&exit| self.way_is_clear(center, exit, radius, solid));
        match exit {
            Some(exit) => self.move_ball(ball, exit),
            None if self.solids[solid].mobile => self.suspect_buried(ball),
            None => {}
        }
        exit.is_some()
    }

    fn way_is_clear(&self, from: DVec2, to: DVec2, size: f64, except: usize) -> bool {
        let mut near = Vec::new();
        let reach = from.distance(to) + size;
        self.find_pieces(&Bound { center: from, reach }, &mut near, cost::SWEEP);
        let (radius, side) = (0.25 * size, Side::Outside);
        let sweep = Sweep { radius, size, noise_speed: 0.0, horizon: 1.0, window: 1.0, side };
        let way = Relative::parabola(from, to - from, DVec2::ZERO);
        near.iter().filter(|&&piece| self.pieces[piece as usize].solid as usize != except).all(
            |&piece| {
                let shape = self.shape_now(piece as usize);
                sweep.run(&shape, |share| way.after(share), |_| Touching::exact(0.0)).is_none()
            },
        )
    }
}
