//! Polygons are solid: a ball that is put inside one is lifted out.

use glam::DVec2;

use super::Events;
use crate::physics::Outline;
use crate::physics::bodies::Purpose;
use crate::physics::budget::cost;
use crate::physics::geometry::outline::edges;
use crate::physics::geometry::shape::{Bound, Shape};
use crate::physics::geometry::sweep::{Relative, Side, Sweep, Touching};

impl Events<'_> {
    /// Looks at each ball that may have come to lie inside a polygon.
    #[inline]
    pub fn lift_buried_balls(&mut self) {
        while let Some(ball) = self.contacts.next_passed() {
            self.schedule.suspect_buried(ball);
        }
        if self.schedule.has_buried() {
            self.lift_suspects();
        }
    }

    #[cold]
    fn lift_suspects(&mut self) {
        let mut regions = Vec::new();
        for ball in self.schedule.take_buried().into_iter().map(|ball| ball as usize) {
            self.schedule.clear_suspicion(ball);
            if !self.scene.balls.is_live(ball) {
                continue;
            }
            self.broadphase.find_regions(&self.scene.budget, self.scene.center(ball), &mut regions);
            for &region in &regions {
                let collider = self.scene.solids.collider(region as usize);
                if collider.purpose == Purpose::Interior && self.lift(ball, collider.solid as usize)
                {
                    break;
                }
            }
        }
    }

    /// Moves the ball just past the nearest edge that it can reach without crossing another solid.
    /// One with no way out is tried again each step while the polygon can move.
    fn lift(&mut self, ball: usize, solid: usize) -> bool {
        let scene = &*self.scene;
        let Outline::Polygon { points } = &scene.solids[solid].state.outline else { return false };
        let (center, radius) = (scene.center(ball), scene.balls.radius(ball));
        if !scene.meets(ball, solid) || !scene.encloses(solid, center) {
            return false;
        }
        scene.budget.charge(points.len() * cost::SWEEP);
        let placement = scene.placement(solid);
        let local = placement.to_local(center);
        let mut exits: Vec<_> =
            edges(points, true).map(|(a, b)| Shape::capsule(a, b, 0.0).nearest(local)).collect();
        exits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let exit = exits
            .iter()
            .take(16)
            .map(|edge| placement.to_world(local - edge.normal * (edge.distance + radius)))
            .filter(|&exit| !scene.encloses(solid, exit))
            .find(|&exit| self.way_is_clear(center, exit, radius, solid));
        match exit {
            Some(exit) => self.place_ball(ball, exit),
            None if scene.solids[solid].mobile => self.schedule.suspect_buried(ball),
            None => {}
        }
        exit.is_some()
    }

    /// Whether the middle of a ball of radius `size` meets no solid but `except` on a straight way.
    fn way_is_clear(&self, from: DVec2, to: DVec2, size: f64, except: usize) -> bool {
        let (scene, mut near) = (&*self.scene, Vec::new());
        let bound = Bound { center: from, reach: from.distance(to) + size };
        self.broadphase.find_barriers(&scene.budget, &bound, &mut near, cost::SWEEP);
        let (radius, side) = (0.25 * size, Side::Outside);
        let sweep = Sweep { radius, size, noise_speed: 0.0, horizon: 1.0, window: 1.0, side };
        let way = Relative::parabola(from, to - from, DVec2::ZERO);
        let others =
            near.iter().map(|&it| it as usize).filter(|&it| scene.solids.owner(it) != except);
        others.map(|collider| scene.shape_now(collider)).all(|shape| {
            sweep.run(&shape, |share| way.after(share), |_| Touching::exact(0.0)).is_none()
        })
    }
}
