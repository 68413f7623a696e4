//! The Verlet lists of bodies: for each of their colliders, the others that it may touch.
//!
//! Such a collider's proxy is larger than it needs to be, and its list holds until it outgrows that.

use super::{Broadphase, try_search};
use crate::physics::bodies::Scene;
use crate::physics::budget::cost;
use crate::physics::geometry::shape::Bound;

/// What a collider needs round it, in sizes: the margin of contact, and a skin on each side.
const MARGIN: f64 = 0.25;
/// The room that a new proxy has to spare: so many sizes, and so many times its travel in a step.
const ROOM: (f64, f64) = (0.5, 4.0);

#[derive(Clone, Default)]
pub(super) struct Neighbours {
    /// All that the collider can reach in this step.
    swept: Bound,
    colliders: Vec<u32>,
    is_valid: bool,
}

impl Broadphase {
    /// Has the lists of a body's colliders be made anew with their next proxies.
    pub fn forget_parts(&mut self, scene: &Scene, body: usize) {
        for &collider in scene.rigid(body).map_or(&[][..], |rigid| &rigid.colliders) {
            self.parts.get_mut(collider as usize).into_iter().for_each(|it| it.is_valid = false);
        }
    }

    /// Sets the proxy of a barrier that is part of a body, and goes as far as `travel` within `swept`.
    pub fn set_part_proxy(&mut self, scene: &Scene, collider: usize, swept: Bound, travel: f64) {
        if self.parts.len() <= collider {
            self.parts.resize(collider + 1, Neighbours::default());
        }
        let (own, size) =
            (scene.solids.collider(collider), scene.size_of(scene.solids.owner(collider)));
        let swept = Bound { reach: swept.reach + MARGIN * size, ..swept };
        self.parts[collider].swept = swept;
        let holds = |old: Bound| swept.center.distance(old.center) + swept.reach <= old.reach;
        if self.parts[collider].is_valid && holds(self.barriers.bound(collider)) {
            return;
        }
        let room = ROOM.0 * size + (ROOM.1 * travel).min(swept.reach);
        let (bound, mut near) = (
            Bound { reach: swept.reach + room, ..swept },
            std::mem::take(&mut self.parts[collider].colliders),
        );
        self.set_proxy(collider, own.purpose, bound);
        try_search(&scene.budget, &self.barriers, &bound, &mut near, cost::PROBE);
        near.retain(|&other| {
            let (other, theirs) = (other as usize, scene.solids.collider(other as usize));
            if scene.solids[theirs.solid as usize].in_body {
                return self.link_parts(scene, other, collider);
            }
            (theirs.mobile || theirs.shape.nearest(bound.center).distance <= bound.reach)
                && scene.parts_meet(own.solid as usize, theirs.solid as usize)
        });
        self.note_new_links(&scene.budget, 2 * near.len());
        self.parts[collider] = Neighbours { swept, colliders: near, is_valid: true };
    }

    /// Puts `other` on the list of a body's collider. Returns false if they cannot meet.
    pub fn link_parts(&mut self, scene: &Scene, own: usize, other: usize) -> bool {
        let meets = scene.solids.collider(other).purpose.blocks()
            && scene.parts_meet(scene.solids.owner(own), scene.solids.owner(other));
        if let Some(list) = self.parts.get_mut(own).map(|it| &mut it.colliders).filter(|_| meets)
            && scene.budget.try_charge(list.len() * cost::GLANCE)
            && !list.contains(&(other as u32))
        {
            list.push(other as u32);
        }
        meets
    }

    /// How many links the lists hold.
    pub(super) fn part_links(&self) -> usize {
        self.parts.iter().map(|it| it.colliders.len()).sum()
    }

    /// Fills `pairs` with each collider of a body and each other that may touch it now, or with
    /// `swept` before the step ends.
    pub fn find_part_pairs(
        &self,
        scene: &Scene,
        body: usize,
        swept: bool,
        pairs: &mut Vec<[u32; 2]>,
    ) {
        pairs.clear();
        let Some(rigid) = scene.rigid(body) else { return };
        let now = |collider: usize| {
            let Bound { center, reach } = scene.solids.collider(collider).shape.bound();
            let frame = scene.tracked_placement(scene.solids.owner(collider), scene.now());
            Bound { center: frame.to_world(center), reach: reach + MARGIN * rigid.size }
        };
        for &own in &rigid.colliders {
            let Some(list) = self.parts.get(own as usize).filter(|it| !it.colliders.is_empty())
            else {
                continue;
            };
            let bound = if swept { list.swept } else { now(own as usize) };
            for &other in scene.budget.metered(&list.colliders, cost::PROBE) {
                let (slot, theirs) = (other as usize, scene.solids.collider(other as usize));
                let solid = &scene.solids[theirs.solid as usize];
                // A list may still name a slot that has gone to some other collider.
                let is_near = theirs.purpose.blocks()
                    && solid.carrier != scene.solids[body].carrier
                    && match self.parts.get(slot).filter(|_| solid.in_body) {
                        Some(it) => it.swept.overlaps(&bound),
                        None if theirs.mobile => self.barriers.bound(slot).overlaps(&bound),
                        None => true,
                    }
                    && ((swept && theirs.mobile)
                        || scene.probe(slot, bound.center).distance <= bound.reach);
                if is_near {
                    pairs.push([own, other]);
                }
            }
        }
    }
}
