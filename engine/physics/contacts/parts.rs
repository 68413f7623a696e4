//! The narrow phase for mechanisms: which corners, joints and balls go into the solver with the bodies.

use super::NewTouch;
use super::manifolds::{Point, Tangle, sorted};
use super::narrow::{NarrowPhase, least_force};
use super::solver::PartRow;
use crate::physics::bodies::{CornerId, Mode, PartPair, Scene};
use crate::physics::budget::cost;
use crate::physics::geometry::contour::CornerTouch;
use crate::physics::thresholds::PART_MARGIN;
use crate::physics::{Host, Impact};

/// The overlap, in sizes, at which a mover that presses a body against something gives up.
const PINCH: f64 = 0.15;
/// How far, in sizes, a step may take a loaded corner before it is left to an impact.
const HELD_STRIDE: f64 = 0.25;

/// The share of one step in a body's burden. A blow then counts for little.
const SMOOTHING: f64 = 0.02;

/// How far the narrow phase has got through lists that grow as things wake.
#[derive(Default)]
pub(super) struct Progress {
    bodies: usize,
    members: usize,
    joints: bool,
}

impl NarrowPhase<'_> {
    /// Takes in the bodies, joints and balls that have not been seen yet.
    pub(super) fn pick_mechanisms(&mut self, done: &mut Progress) {
        if !std::mem::replace(&mut done.joints, true) {
            let scene = &*self.scene;
            for slot in scene.joints.slots().filter(|_| scene.budget.try_charge(cost::PROBE)) {
                if scene.is_stirred(slot) {
                    self.contacts.solver.rigid.add_joint(scene, slot);
                }
            }
        }
        while self.scene.budget.has_work_left() && self.has_room() {
            let host = if let Some(&body) = self.contacts.assemblies.awake.get(done.bodies) {
                done.bodies += 1;
                self.pick_corners(body as usize);
                continue;
            } else if let Some(member) = self.contacts.solver.rigid.members.all.get(done.members) {
                done.members += 1;
                member.host.filter(|_| member.yields())
            } else if let Some(ball) = self.contacts.assemblies.woken.pop() {
                self.couple(ball as usize);
                continue;
            } else {
                break;
            };
            let Some(host) = host else { continue };
            self.contacts.rouse(self.scene, host);
            if let Host::Ball(ball) = host {
                self.couple(ball);
                self.contacts.store[ball].linked = true;
            }
            for &slot in self.scene.joints_on(host) {
                self.contacts.solver.rigid.add_joint(self.scene, slot as usize);
            }
        }
    }

    /// Has a ball be solved with the bodies in this step.
    pub(super) fn couple(&mut self, ball: usize) {
        if self.scene.balls.mode(ball) == Mode::Stepped {
            self.bring_to(ball, self.contacts.assemblies.level);
        }
    }

    fn pick_corners(&mut self, body: usize) {
        if self.scene.rigid(body).is_none() {
            return;
        }
        self.contacts.solver.rigid.members.add(self.scene, Some(Host::Solid(body)));
        let mut pairs = std::mem::take(&mut self.contacts.assemblies.pairs);
        self.broadphase.find_part_pairs(self.scene, body, false, &mut pairs);
        if std::mem::take(&mut self.contacts.assemblies.nodes[body].placed) {
            self.find_tangles(body, &pairs);
        }
        let step = self.scene.clock.step();
        self.contacts.assemblies.nodes[body].seen_in = Some(step);
        for &[own, other] in &pairs {
            // Of two bodies, the first to be taken has looked at their pairs.
            let other_body = self.scene.solids.body_of(self.scene.solids.owner(other as usize));
            let is_done = other_body
                .is_some_and(|it| self.contacts.assemblies.nodes[it].seen_in == Some(step));
            if !is_done && self.scene.budget.try_charge(cost::TURN) {
                self.pick_pair(&self.scene.part_pair(own, other));
            }
        }
        self.contacts.assemblies.pairs = pairs;
    }

    fn pick_pair(&mut self, pair: &PartPair) {
        if self.contacts.manifolds.are_tangled(pair.solids) {
            return;
        }
        let known = self.contacts.manifolds.get(pair.colliders);
        let (old, has_landed) =
            known.map(|it| (it.points.clone(), it.has_landed)).unwrap_or_default();
        let mut manifold = None;
        for corner in pair.corners() {
            let last = old.iter().find(|point| point.corner == corner);
            let Some(touch) = pair.touch(corner, PART_MARGIN * pair.size, Point::sunk(last)) else {
                continue;
            };
            let index = *manifold.get_or_insert_with(|| self.open_manifold(pair));
            let approach = self.scene.closing_speed(pair.solids_from(corner), &touch);
            let is_held = has_landed || last.is_some_and(|point| point.loaded);
            if last.is_some() && touch.gap < -PINCH * pair.size && self.is_driven(pair) {
                let tangle = Tangle { passing: true, seen_in: self.scene.clock.step() };
                self.contacts.manifolds.tangles.insert(sorted(pair.solids), tangle);
                return self.contacts.note_tangled_parts(self.scene, pair.solids);
            } else if approach < self.contacts.handover_speed(self.scene, pair)
                || (is_held && approach * self.scene.clock.dt() < HELD_STRIDE * pair.size)
            {
                let point = Point { corner, ..last.copied().unwrap_or_default() };
                self.add_corner(
                    (index, point),
                    pair,
                    &touch,
                    self.scene.part_material(pair.solids).1,
                );
            } else {
                for body in pair.solids.into_iter().filter_map(|it| self.scene.solids.body_of(it)) {
                    self.contacts.assemblies.nodes[body].restless = true;
                }
            }
        }
    }

    /// Starts a pair's manifold afresh for this step, and wakes a body that sleeps there.
    pub(super) fn open_manifold(&mut self, pair: &PartPair) -> usize {
        for body in pair.solids.map(|solid| self.scene.solids.body_of(solid)).into_iter().flatten()
        {
            self.contacts.rouse(self.scene, Host::Solid(body));
        }
        self.contacts.manifolds.open(pair, self.scene.clock.step())
    }

    /// Whether one of a pair moves, and gives way to nothing.
    fn is_driven(&self, pair: &PartPair) -> bool {
        pair.solids.into_iter().any(|solid| {
            let own = &self.scene.solids[solid];
            own.mobile
                && !own.in_body
                && !self.scene.tracked_placement(solid, self.scene.now()).is_still()
        })
    }

    pub(super) fn add_corner(
        &mut self,
        (manifold, point): (usize, Point),
        pair: &PartPair,
        touch: &CornerTouch,
        friction: f64,
    ) {
        let (scene, rigid) = (&*self.scene, &mut self.contacts.solver.rigid);
        let solids = pair.solids_from(point.corner);
        let ends = solids.map(|solid| rigid.members.add(scene, scene.unit(Host::Solid(solid))));
        let points = &mut self.contacts.manifolds.all[manifold].points;
        let bodies = solids.into_iter().filter_map(|it| scene.rigid(scene.solids.body_of(it)?));
        let mass = bodies.map(|it| it.mass.total).fold(0.0, f64::max);
        let material = [friction, scene.belt_speed(solids), pair.size, mass];
        let impulse = point.force * self.contacts.assemblies.level.substep();
        let place = (manifold, points.len());
        let mut row = PartRow::new(place, (&rigid.members, ends), touch, material, impulse);
        let mut bodies = solids.into_iter().filter_map(|it| scene.solids.body_of(it));
        let nodes = &self.contacts.assemblies.nodes;
        row.projects = bodies.any(|it| nodes[it].eased_until > scene.now());
        rigid.rows.push(row);
        points.push(point);
    }

    /// Keeps what the solver made of the corners, and drops the manifolds that have parted.
    pub(super) fn take_corners(&mut self) {
        let (scene, contacts) = (&*self.scene, &mut *self.contacts);
        let (nodes, step) = (&mut contacts.assemblies.nodes, scene.clock.step());
        for &body in &contacts.assemblies.awake {
            let node = &mut nodes[body as usize];
            (node.loaded, node.burden) = (false, (1.0 - SMOOTHING) * node.burden);
        }
        let rate = contacts.assemblies.level.substep().recip();
        for row in &contacts.solver.rigid.rows {
            let manifold = &mut contacts.manifolds.all[row.point.0];
            let (point, solids) = (&mut manifold.points[row.point.1], manifold.solids);
            let size = scene.size_of(solids[0]).min(scene.size_of(solids[1]));
            (point.normal, point.depth) = (row.direction(), (-row.gap).max(0.0));
            point.force = row.impulse() * rate;
            point.loaded = point.force.x > least_force(scene.clock.scale(), size, row.mass());
            if !point.loaded {
                continue;
            }
            let (CornerId { side, .. }, mut is_quiet) = (point.corner, false);
            for body in solids.into_iter().filter_map(|solid| scene.solids.body_of(solid)) {
                nodes[body].loaded = true;
                nodes[body].burden += SMOOTHING * point.force.x;
                is_quiet |= nodes[body].quiet;
            }
            if contacts.manifolds.touch(row.point.0) && !is_quiet {
                let impact = Impact { point: row.place(), normal: row.direction(), speed: 0.0 };
                contacts.touches.push_back(NewTouch::Parts {
                    solids: [solids[side], solids[1 - side]],
                    impact,
                });
            }
        }
        contacts.assemblies.awake.iter().for_each(|&body| nodes[body as usize].quiet = false);
        contacts.manifolds.extract(|manifold| manifold.seen_in != step, |_, _| {});
        if !contacts.manifolds.tangles.is_empty() {
            contacts.manifolds.tangles.retain(|_, tangle| tangle.seen_in == step);
        }
    }
}

impl super::Contacts {
    /// The speed under which two parts do not bounce. It is higher in a heap.
    pub fn handover_speed(&self, scene: &Scene, pair: &PartPair) -> f64 {
        let mut bodies = pair.solids.into_iter().filter_map(|solid| scene.solids.body_of(solid));
        let is_loaded = bodies.any(|body| self.assemblies.nodes[body].loaded);
        let scale = self.assemblies.scale(scene, pair.size);
        match (is_loaded, scene.part_material(pair.solids).0 >= 1.0) {
            (true, false) => scale.crowd_speed(pair.size),
            (false, true) => (0.5 * scale.fall).max(1e3 * scale.noise_speed(pair.size)),
            _ => scale.rest_speed(pair.size),
        }
    }
}
