//! Eases apart parts that were placed overlapping.
//!
//! Corners tell nothing there, so each such pair of solids gets one frictionless contact along the
//! shortest way out. The solver opens it slowly, by position alone, so nothing gains speed.

use std::collections::BTreeMap;

use glam::DVec2;

use super::Contacts;
use super::manifolds::{Point, Tangle, sorted};
use super::narrow::NarrowPhase;
use crate::physics::bodies::{CornerId, PartPair, Purpose, Scene};
use crate::physics::budget::cost;
use crate::physics::geometry::contour::{Contour, CornerTouch, Sides};
use crate::physics::geometry::separation::Convex;
use crate::physics::geometry::surface::Surface;
use crate::physics::thresholds::INSET;
use crate::physics::{Host, Outline};

/// The seconds that a body's other contacts are given to open, once its last tangle has.
const AFTERMATH: f64 = 0.25;

/// How the first collider of a pair gets out of the second.
#[derive(Clone, Copy)]
struct Exit {
    colliders: [u32; 2],
    way: DVec2,
    depth: f64,
    /// Where the push acts: at the deepest point of the narrower.
    center: DVec2,
}

/// A collider, or all of the polygon that it is an edge of.
fn whole(scene: &Scene, pair: &PartPair, side: usize) -> Convex {
    let (solid, own) = (pair.solids[side], &pair.contours[side]);
    let Outline::Polygon { points } = &scene.solids[solid].state.outline else {
        let convex = Convex::of(&own.shape, pair.contours[1 - side].shape.bound().center);
        return Convex { radius: convex.radius + own.skin, ..convex };
    };
    let (frame, points) = (scene.placement(solid), scene.budget.metered(points, cost::VISIT));
    Convex { points: points.map(|&point| frame.to_world(point)).collect(), radius: 0.0 }
}

/// The way out for a pair that crosses. With `buried`, one lies within the other's polygon instead.
fn exit(scene: &Scene, pair: &PartPair, buried: Option<usize>) -> Option<Exit> {
    let bounds = pair.contours.map(|it| it.shape.bound());
    let pieces = [0, 1].map(|side| Convex::of(&pair.contours[side].shape, bounds[1 - side].center));
    let (way, depth) = pieces[0].way_out_of(&pieces[1]);
    let is_one_way = pair.contours.iter().any(|it| matches!(it.sides, Sides::OneWay(_)));
    if is_one_way || (buried.is_none() && depth <= 0.5 * INSET * pair.size) {
        return None;
    }
    let wholes = [0, 1].map(|side| whole(scene, pair, side));
    // An edge can be left only on its outer side.
    let through = |side: usize| match pair.contours[side].sides {
        Sides::Edge(out) => {
            Some((out * [-1.0, 1.0][side], wholes[1 - side].depth_along(&pieces[side], out)))
        }
        _ if buried.is_some() => None,
        _ => {
            let faces = pieces[side].points.windows(2).map(|it| (it[1] - it[0]).perp().normalize());
            let ways = faces.chain([way]).flat_map(|way| [way, -way]);
            let exits = ways.map(|way| (way, wholes[0].depth_along(&wholes[1], way)));
            exits.min_by(|a, b| a.1.total_cmp(&b.1))
        }
    };
    let exits = (0..2).filter(|&side| buried.is_none_or(|it| it == side)).filter_map(through);
    let (way, depth) = exits.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let width = |it: &Convex| it.depth_along(it, way.perp());
    let is_second = width(&wholes[1]) < width(&wholes[0]);
    let center =
        wholes[usize::from(is_second)].tip(if is_second { way } else { -way }, INSET * pair.size);
    (depth > 0.5 * INSET * pair.size).then_some(Exit {
        colliders: pair.colliders,
        way,
        depth,
        center,
    })
}

/// A point that is surely within a collider's solid.
fn inner_point(contour: &Contour, size: f64) -> DVec2 {
    let center = contour.shape.bound().center;
    let nearest = contour.shape.nearest(center);
    match contour.sides {
        Sides::Edge(outward) => center - outward * (2.0 * INSET * size),
        _ => center - nearest.normal * nearest.distance.max(0.0),
    }
}

impl Contacts {
    /// Has the bodies among two solids look for tangles in their next step.
    pub(super) fn note_tangled_parts(&mut self, scene: &Scene, solids: [usize; 2]) {
        for body in solids.into_iter().filter_map(|solid| scene.solids.body_of(solid)) {
            self.assemblies.nodes[body].placed = true;
        }
    }
}

impl NarrowPhase<'_> {
    /// `pairs` are the colliders of a body with those near them.
    pub(super) fn find_tangles(&mut self, body: usize, pairs: &[[u32; 2]]) {
        let (scene, step) = (&*self.scene, self.scene.clock.step());
        let crossed =
            scene.budget.metered(pairs, 4 * cost::TURN).map(|&[own, other]| (own, other, None));
        let mut shortest = BTreeMap::<[usize; 2], Exit>::new();
        for (own, other, polygon) in crossed.chain(self.find_burials(body)) {
            let pair = scene.part_pair(own, other);
            let known = self.contacts.manifolds.get(pair.colliders);
            let is_new = !self.contacts.manifolds.are_tangled(pair.solids);
            // A corner that a load has pressed in is no tangle.
            if is_new && known.is_some_and(|it| it.points.iter().any(|point| point.depth > 0.0)) {
                continue;
            }
            let buried = polygon.map(|solid| usize::from(pair.solids[1] == solid));
            if let Some(exit) = exit(scene, &pair, buried) {
                let best = shortest.entry(sorted(pair.solids)).or_insert(exit);
                *best = if exit.depth < best.depth { exit } else { *best };
            }
        }
        for (solids, Exit { colliders: [a, b], way, depth, center }) in shortest {
            self.contacts.note_tangled_parts(self.scene, solids);
            let known = self.contacts.manifolds.tangles.get(&solids).copied();
            let passing = known.is_some_and(|it| it.passing);
            self.contacts.manifolds.tangles.insert(solids, Tangle { passing, seen_in: step });
            if passing || known.is_some_and(|it| it.seen_in == step) {
                continue;
            }
            for body in solids.into_iter().filter_map(|it| self.scene.solids.body_of(it)) {
                self.contacts.assemblies.nodes[body].eased_until = self.scene.now() + AFTERMATH;
            }
            let pair = self.scene.part_pair(a, b);
            let manifold = self.open_manifold(&pair);
            self.contacts.manifolds.touch(manifold);
            let surface = Surface::Plane { normal: way, offset: way.dot(center) + depth };
            let touch = CornerTouch { center, radius: 0.0, surface, normal: way, gap: -depth };
            // No real corner has this index, so none takes over its force.
            let point =
                Point { corner: CornerId { side: 0, index: usize::MAX }, ..Point::default() };
            self.add_corner((manifold, point), &pair, &touch, 0.0);
            self.contacts.solver.rigid.rows.last_mut().into_iter().for_each(|row| row.eases = true);
        }
    }

    /// Each collider that lies within a polygon, with the polygon's nearest edge and its solid, where
    /// one of the two is the body's.
    fn find_burials(&self, body: usize) -> Vec<(u32, u32, Option<usize>)> {
        let (scene, mut near, mut burials) = (&*self.scene, Vec::new(), Vec::new());
        let Some(rigid) = scene.rigid(body) else { return burials };
        let mut try_burial = |collider: u32, polygon: usize| {
            let point = inner_point(&scene.contour(collider as usize, rigid.size), rigid.size);
            let (solid, edges) =
                (scene.solids.owner(collider as usize), &scene.solids[polygon].colliders);
            if solid != polygon
                && scene.encloses(polygon, point)
                && scene.parts_meet(solid, polygon)
            {
                let distance = |edge: &&u32| scene.probe(**edge as usize, point).distance;
                let edges = scene.budget.metered(&edges[..edges.len() - 1], cost::SWEEP);
                let nearest = edges.min_by(|a, b| distance(a).total_cmp(&distance(b)));
                burials.extend(nearest.map(|&edge| (collider, edge, Some(polygon))));
            }
        };
        let is_interior = |&it: &usize| scene.solids.collider(it).purpose == Purpose::Interior;
        for &own in scene.budget.metered(&rigid.colliders, cost::TURN) {
            let (collider, bound) =
                (scene.solids.collider(own as usize), scene.shape_now(own as usize).bound());
            self.broadphase.find_regions(&scene.budget, bound.center, &mut near);
            for region in near.iter().map(|&it| it as usize).filter(is_interior) {
                try_burial(own, scene.solids.owner(region));
            }
            let solid = collider.solid as usize;
            let last = scene.solids[solid].colliders.last().map(|&it| it as usize);
            if let Some(interior) = last.filter(|it| collider.index == 0 && is_interior(it)) {
                let bound = scene.shape_now(interior).bound();
                self.broadphase.find_barriers(&scene.budget, &bound, &mut near, cost::SWEEP);
                let unit = |&it: &u32| scene.unit(Host::Solid(scene.solids.owner(it as usize)));
                near.iter()
                    .filter(|it| unit(it) != Some(Host::Solid(body)))
                    .for_each(|&it| try_burial(it, solid));
            }
        }
        burials
    }
}
