//! What lies at a place, and what holds a ball where it is.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Query;
use crate::physics::bodies::Purpose;
use crate::physics::broadphase::links::Link;
use crate::physics::budget::cost;
use crate::physics::geometry::shape::Bound;
use crate::physics::thresholds::{OVERLAP, TOLERANCE};
use crate::physics::{Groups, Host};

/// A gap of this share of a ball's radius counts as a touch.
const NEAR: f64 = 0.05;
/// How many balls of a pile are looked at.
const PILE: usize = 200;

impl Query<'_> {
    /// The balls whose discs overlap a disc, in no order.
    pub fn balls_overlapping(self, center: DVec2, radius: f64) -> Vec<u32> {
        let (scene, query, mut found) = (self.scene, Bound { center, reach: radius }, Vec::new());
        self.broadphase.query_balls(&scene.budget, &query, &mut found);
        scene.budget.charge(found.len() * cost::VISIT);
        found.retain(|&ball| {
            let ball = ball as usize;
            query.overlaps(&Bound { center: scene.center(ball), reach: scene.balls.radius(ball) })
        });
        found
    }

    /// Whether a ball put here would overlap no ball and no barrier that it meets.
    pub fn has_room(self, center: DVec2, radius: f64, groups: Option<&Groups>) -> bool {
        let passes = |other: Host| Groups::pass(groups, self.scene.groups(other));
        let balls = || self.balls_overlapping(center, radius * (1.0 - 1e-9)).into_iter();
        self.barriers_at(center, radius * (1.0 - OVERLAP)).into_iter().map(Host::Solid).all(passes)
            && self.scene.budget.has_work_left()
            && balls().all(|ball| passes(Host::Ball(ball as usize)))
            && self.polygons_at(center).map(Host::Solid).all(passes)
    }

    /// The balls whose centres are inside a sensor, in no order.
    pub fn balls_inside(self, sensor: usize) -> Vec<u32> {
        let (scene, mut found) = (self.scene, Vec::new());
        let Some(collider) = scene.solids[sensor].colliders.first().map(|&it| it as usize) else {
            return found;
        };
        self.broadphase.query_balls(&scene.budget, &scene.shape_now(collider).bound(), &mut found);
        scene.budget.add_effort(found.len());
        found.retain(|&ball| {
            let ball = ball as usize;
            let depth = -scene.probe(collider, scene.center(ball)).distance;
            // One that is crossing just now counts by the way that it went.
            let is_crossing = depth.abs() <= 4.0 * TOLERANCE * scene.balls.radius(ball);
            let is_inside = if is_crossing {
                self.broadphase.is_inside(ball, collider) == Some(true)
            } else {
                depth > 0.0
            };
            is_inside && scene.meets(ball, sensor)
        });
        found
    }

    /// Whether a ball is well apart from all its neighbours.
    pub fn is_alone(self, ball: usize) -> bool {
        let (scene, balls) = (self.scene, &self.scene.balls);
        let (center, radius) = (scene.center(ball), balls.radius(ball));
        let is_apart = |link: &Link| {
            scene.center(link.other()).distance(center)
                > (1.0 + NEAR) * (radius + balls.radius(link.other()))
        };
        let is_clear =
            |link: &Link| scene.probe(link.other(), center).distance > (1.0 + NEAR) * radius;
        self.broadphase.balls_near(ball).iter().all(is_apart)
            && self.broadphase.barriers_near(ball).iter().all(is_clear)
    }

    pub fn is_in_polygon(self, point: DVec2) -> bool {
        self.polygons_at(point).next().is_some()
    }

    fn polygons_at(self, point: DVec2) -> impl Iterator<Item = usize> {
        let (scene, mut regions) = (self.scene, Vec::new());
        self.broadphase.find_regions(&scene.budget, point, &mut regions);
        let solids = regions.into_iter().map(move |region| scene.solids.owner(region as usize));
        solids.filter(move |&solid| scene.encloses(solid, point))
    }

    /// The barriers that a disc overlaps, in order.
    pub fn barriers_at(self, center: DVec2, reach: f64) -> Vec<usize> {
        let (scene, bound, mut near) = (self.scene, Bound { center, reach }, Vec::new());
        self.broadphase.find_barriers(&scene.budget, &bound, &mut near, cost::PROBE);
        near.retain(|&collider| scene.probe(collider as usize, center).distance < reach);
        let mut solids: Vec<_> = near.iter().map(|&it| scene.solids.owner(it as usize)).collect();
        solids.sort_unstable();
        solids.dedup();
        solids
    }

    /// Whether a disc is clear of all that never moves and lets no ball through.
    pub fn is_clear(self, center: DVec2, reach: f64, near: &mut Vec<u32>) -> bool {
        let (scene, bound) = (self.scene, Bound { center, reach });
        self.broadphase.find_barriers(&scene.budget, &bound, near, cost::PROBE);
        near.iter().map(|&collider| scene.solids.collider(collider as usize)).all(|collider| {
            collider.mobile
                || collider.purpose != Purpose::Barrier
                || collider.shape.nearest(center).distance >= reach
        })
    }

    /// Finds the sensors that never move and hold a point.
    pub fn sensors_at(self, point: DVec2, found: &mut Vec<u32>) {
        self.broadphase.find_regions(&self.scene.budget, point, found);
        found.retain_mut(|index| {
            let collider = self.scene.solids.collider(*index as usize);
            *index = collider.solid;
            collider.purpose == Purpose::Sensor
                && !collider.mobile
                && collider.shape.nearest(point).distance < 0.0
        });
    }

    /// `known` keeps the answer for all that it has been through.
    pub(super) fn is_tethered(self, unit: Host, known: &mut FxHashMap<Host, bool>) -> bool {
        if let Some(&answer) = known.get(&unit) {
            return answer;
        }
        let (scene, mut group, mut next, mut tethered) = (self.scene, vec![unit], 0, false);
        known.insert(unit, false);
        while let Some(&member) = group.get(next) {
            let joints = scene.find_joints(member);
            for end in joints.iter().filter_map(|&it| scene.joined(it as usize)).flatten() {
                match end
                    .filter(|&it| !matches!(it, Host::Solid(solid) if scene.rigid(solid).is_none()))
                {
                    Some(free) => group.extend(known.insert(free, false).is_none().then_some(free)),
                    None => tethered = true,
                }
            }
            next += 1;
        }
        known.extend(group.into_iter().map(|member| (member, tethered)));
        tethered
    }

    /// The solids that a ball or its pile touches, or else the one that it last hit.
    pub fn holders(self, ball: usize) -> Vec<usize> {
        let scene = self.scene;
        let (mut pile, mut solids, mut next) = (vec![ball], Vec::new(), 0);
        while let Some(&member) = pile.get(next).filter(|_| next < PILE || solids.is_empty()) {
            if scene.budget.is_spent() {
                break;
            }
            let (center, reach) = (scene.center(member), scene.balls.radius(member) * (1.0 + NEAR));
            let touched = self.barriers_at(center, reach).into_iter();
            solids.extend(touched.filter(|&solid| scene.meets(member, solid)));
            for other in self.balls_overlapping(center, reach) {
                scene.budget.charge(pile.len() * cost::GLANCE / 4);
                if pile.len() < 10 * PILE && !pile.contains(&(other as usize)) {
                    pile.push(other as usize);
                }
            }
            next += 1;
        }
        if solids.is_empty() {
            let last = scene.balls.last_hit(ball).map(|(solid, _)| solid);
            solids.extend(last.filter(|&solid| !scene.solids[solid].colliders.is_empty()));
        }
        solids.sort_unstable();
        solids.dedup();
        solids
    }
}
