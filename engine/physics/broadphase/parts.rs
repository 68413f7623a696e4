//! Finds the colliders that a body may touch, and the bodies near a place.

use super::Broadphase;
use crate::physics::bodies::Scene;
use crate::physics::budget::cost;
use crate::physics::geometry::shape::Bound;

impl Broadphase {
    /// Fills `pairs` with each collider of a body and each other that it meets, if they may be within
    /// `margin` now, or with `swept` before the step ends.
    pub fn find_part_pairs(
        &self,
        scene: &Scene,
        body: usize,
        (margin, swept): (f64, bool),
        (pairs, near): (&mut Vec<[u32; 2]>, &mut Vec<u32>),
    ) {
        pairs.clear();
        for &own in scene.rigid(body).map_or(&[][..], |rigid| &rigid.colliders) {
            let (slot, solid) = (own as usize, scene.solids.owner(own as usize));
            let Bound { center, reach } =
                if swept { self.barriers.bound(slot) } else { scene.shape_now(slot).bound() };
            let bound = Bound { center, reach: reach + margin };
            self.find_barriers(&scene.budget, &bound, near, cost::PROBE);
            for &other in near.iter() {
                let collider = scene.solids.collider(other as usize);
                let is_near = || {
                    (swept && collider.mobile)
                        || scene.probe(other as usize, center).distance <= bound.reach
                };
                if other != own && is_near() && scene.parts_meet(solid, collider.solid as usize) {
                    pairs.push([own, other]);
                }
            }
        }
    }
}
