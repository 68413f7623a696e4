//! Impacts that joints or bodies take part in: gathering what takes up the blow, and applying it.
//!
//! A blow spreads only as far as it matters. A thing joins with its own joints and contacts once its
//! speed has changed by more than a negligible share, and what is left over becomes further events.

use glam::DVec2;

use super::Events;
use super::impact::Hit;
use crate::physics::Host;
use crate::physics::bodies::{ContactPoint, PartPair};
use crate::physics::budget::cost;
use crate::physics::contacts::{Blow, NEGLIGIBLE, Point};
use crate::physics::geometry::contour::CornerTouch;
use crate::physics::thresholds::{INSET, OVERLAP};

/// The most things whose contacts one blow gathers.
const MOST_MEMBERS: usize = 64;
/// A corner takes part within this gap, in insets. A sweep stops a sharp one that early.
pub(super) const TOUCHING: f64 = 1.4;
/// Hits in a step after which everything that touches takes part, so that a rattle ends.
const RATTLE: u32 = 4;

/// Two parts that a blow found closing.
pub(super) struct Meeting {
    pub colliders: [u32; 2],
    /// The normal points at the first.
    pub solids: [usize; 2],
    pub touch: CornerTouch,
    pub contact: usize,
}

/// One blow as it is gathered. It is kept for its buffers.
#[derive(Default)]
pub(super) struct Gathering {
    pub blow: Blow,
    pub meetings: Vec<Meeting>,
    /// By member: its contacts have been added.
    gathered: Vec<bool>,
    /// The balls and colliders that are struck.
    hits: Vec<(usize, usize)>,
    pub struck_pair: Option<[u32; 2]>,
    pub rattles: bool,
    pairs: Vec<[u32; 2]>,
    near: Vec<u32>,
}

impl Gathering {
    fn is_gathered(&self, member: usize) -> bool {
        self.gathered.get(member).is_some_and(|&it| it)
    }
}

impl Events<'_> {
    /// Whether an impact between a ball and a collider must be solved as a blow.
    #[inline]
    pub(super) fn is_blow(&self, ball: usize, collider: usize) -> bool {
        let scene = &*self.scene;
        if !scene.solids.has_bodies() && scene.joints.is_empty() {
            return false;
        }
        let body = scene.solids[scene.solids.owner(collider)].yields_to.map(|it| it as usize);
        scene.is_linked(ball)
            || body.is_some_and(|it| {
                scene.rigid(it).is_some() || !scene.joints.of(Host::Solid(it)).is_empty()
            })
    }

    pub(super) fn begin_blow(&mut self) -> Gathering {
        let mut it = std::mem::take(&mut self.schedule.gathering);
        it.blow.clear();
        it.meetings.clear();
        it.gathered.clear();
        it.hits.clear();
        (it.struck_pair, it.rattles) = (None, false);
        it
    }

    /// Wakes a unit, and takes it off its path with the motion that it truly has.
    pub(super) fn interrupt_unit(&mut self, unit: Option<Host>) {
        match unit {
            Some(Host::Ball(ball)) => self.interrupt(ball),
            Some(Host::Solid(body)) if self.scene.rigid(body).is_some() => {
                self.contacts.rouse(self.scene, Host::Solid(body));
                self.scene.strike_body(body, Default::default());
            }
            _ => {}
        }
    }

    /// Has all that depends on a unit's path look ahead again.
    pub(super) fn replan_unit(&mut self, unit: Option<Host>) {
        match unit {
            Some(Host::Ball(ball)) => {
                self.replan(ball);
                self.replan_joints(Host::Ball(ball));
            }
            Some(Host::Solid(solid))
                if self.scene.solids[solid].yields_to == Some(solid as u32) =>
            {
                self.redirect(solid);
            }
            _ => {}
        }
    }

    /// Plays a ball's impact on a collider, and on any other that it meets at that instant.
    pub(super) fn hit_by_blow(&mut self, ball: usize, collider: usize) {
        let mut colliders = Vec::new();
        self.find_closing_colliders(ball, &mut colliders);
        colliders.retain(|it| it[1] != collider && !self.predictor().pairs().touches(ball, it[1]));
        colliders.insert(0, [ball, collider]);
        let unit = |it: &[usize; 2]| self.scene.solids[self.scene.solids.owner(it[1])].yields_to;
        let mut struck: Vec<_> =
            colliders.iter().filter_map(unit).map(|it| Some(Host::Solid(it as usize))).collect();
        struck.push(Some(Host::Ball(ball)));
        struck.iter().for_each(|&unit| self.interrupt_unit(unit));
        let hits: Vec<Hit> = colliders
            .iter()
            .filter_map(|it| self.decide_hit(ball, it[1], it[1] != collider))
            .collect();
        let Some(first) = hits.first() else {
            return struck.into_iter().for_each(|unit| self.replan_unit(unit));
        };
        let mut it = self.begin_blow();
        (it.blow.against_motors, it.rattles) =
            (true, self.predictor().tally(ball).inelastic >= RATTLE);
        for hit in &hits {
            it.hits.push((ball, hit.collider));
            self.add_support(&mut it, (ball, hit.collider), &hit.point, true);
        }
        let (speed, bounciness) = (first.point.approach(), first.rebound / first.point.approach());
        let kick =
            if bounciness > 1.0 { first.rebound.min(self.scene.max_speed.max(speed)) } else { 0.0 };
        self.solve_blow(&mut it, speed, (bounciness, kick));
        self.apply_blow(&it, speed, &mut struck);
        self.schedule.gathering = it;
        for hit in &hits {
            let solid = self.scene.solids.owner(hit.collider);
            let event =
                self.conclude_hit(hit).and_then(|impact| self.report_hit(ball, solid, impact));
            self.schedule.hold(event);
        }
        struck.into_iter().for_each(|unit| self.replan_unit(unit));
    }

    /// Applies the impulses of a collision between two balls, of which one or both are linked.
    pub(super) fn collide_by_blow(
        &mut self,
        balls @ [a, _]: [usize; 2],
        normal: DVec2,
        [speed, rebound, friction]: [f64; 3],
    ) {
        let (mut it, units) = (self.begin_blow(), balls.map(|ball| Some(Host::Ball(ball))));
        let ends = units.map(|unit| it.blow.add_member(self.scene, unit));
        let point = self.scene.center(a) - normal * self.scene.balls.radius(a);
        it.blow.against_motors = true;
        it.blow.add_contact(ends, (point, normal), (friction, 0.0, DVec2::ZERO), true);
        self.solve_blow(&mut it, speed, (rebound / speed, 0.0));
        self.finish_blow(it, speed, units.into());
    }

    /// Applies a blow, and plans again for all that it has struck or moved.
    pub(super) fn finish_blow(&mut self, it: Gathering, speed: f64, mut struck: Vec<Option<Host>>) {
        self.apply_blow(&it, speed, &mut struck);
        self.schedule.gathering = it;
        struck.into_iter().for_each(|unit| self.replan_unit(unit));
    }

    /// Solves a blow that has its struck contacts, which close at `speed`.
    pub(super) fn solve_blow(
        &mut self,
        it: &mut Gathering,
        speed: f64,
        (restitution, kick): (f64, f64),
    ) {
        // A joint's own two ends come first, after the ground.
        let struck = it.blow.members.all.len().min(3 + it.hits.len());
        (0..struck).for_each(|member| self.gather(it, member));
        let (mut count, negligible) = (struck, NEGLIGIBLE * speed.max(kick));
        for bounced in [false, true] {
            loop {
                it.blow.solve(self.scene, negligible);
                let before = count;
                for member in 0..it.blow.members.all.len() {
                    if count < MOST_MEMBERS
                        && !it.is_gathered(member)
                        && it.blow.jolt(member) > 30.0 * negligible
                    {
                        self.gather(it, member);
                        count += 1;
                    }
                }
                if count == before {
                    break;
                }
            }
            if !bounced {
                it.blow.bounce(restitution, kick);
            }
        }
        it.blow.restrain(self.scene);
        self.scene.budget.add_events(it.blow.members.all.len());
    }

    /// Gives the members their new motion, and adds those whose paths change to the `struck`.
    fn apply_blow(&mut self, it: &Gathering, speed: f64, struck: &mut Vec<Option<Host>>) {
        let first = struck.len();
        for (index, member) in it.blow.members.all.iter().enumerate() {
            let (change, jolt) = (it.blow.change(index), it.blow.jolt(index));
            let Some(unit) = member.host.filter(|_| jolt > 0.0 && jolt.is_finite()) else {
                continue;
            };
            let is_struck = struck[..first].contains(&member.host);
            self.contacts.rouse(self.scene, unit);
            match unit {
                Host::Solid(body)
                    if self.scene.rigid(body).is_some()
                        && !is_struck
                        && jolt < 10.0 * NEGLIGIBLE * speed =>
                {
                    self.scene.solids.owe(body, change);
                    continue;
                }
                Host::Solid(solid) => self.scene.accelerate(solid, (change.truncate(), change.z)),
                Host::Ball(ball) => {
                    self.interrupt(ball);
                    self.scene.balls.set_velocity(ball, member.twist.truncate());
                    let spin = self.scene.balls[ball].spin + change.z.to_degrees();
                    self.scene.balls.set_spin(ball, spin);
                }
            }
            struck.extend((!is_struck).then_some(member.host));
        }
    }

    /// Adds the joints and contacts of a member.
    fn gather(&self, it: &mut Gathering, member: usize) {
        let (scene, own) = (&*self.scene, it.blow.members[member]);
        let Some(unit) = own.host.filter(|_| own.yields()) else { return };
        if it.gathered.len() <= member {
            it.gathered.resize(member + 1, false);
        }
        for &slot in scene.budget.metered(scene.joints_on(unit), cost::VISIT) {
            it.blow.add_joint(scene, slot as usize, false);
        }
        let (mut pairs, mut near) = (std::mem::take(&mut it.pairs), std::mem::take(&mut it.near));
        match unit {
            Host::Ball(ball) => {
                for link in scene.budget.metered(self.broadphase.barriers_near(ball), cost::PROBE) {
                    self.gather_support(it, ball, link.other());
                }
            }
            Host::Solid(body) if let Some(rigid) = scene.rigid(body) => {
                self.broadphase.find_part_pairs(scene, body, false, &mut pairs);
                for &[own, other] in scene.budget.metered(&pairs, cost::TURN) {
                    self.gather_pair(it, &scene.part_pair(own, other));
                }
                for collider in rigid.colliders.iter().map(|&it| it as usize) {
                    self.broadphase.find_balls(
                        &scene.budget,
                        &scene.shape_now(collider).bound(),
                        &mut near,
                        cost::VISIT,
                    );
                    for ball in near.iter().map(|&it| it as usize) {
                        self.gather_support(it, ball, collider);
                    }
                }
            }
            Host::Solid(_) => {}
        }
        (it.pairs, it.near, it.gathered[member]) = (pairs, near, true);
    }

    /// A thing that merely lies against another is left out, so that a blow passes along a row.
    fn gather_support(&self, it: &mut Gathering, ball: usize, collider: usize) {
        let (scene, pairs) = (&*self.scene, self.predictor().pairs());
        if !pairs.touches(ball, collider)
            || pairs.passes(ball, collider)
            || it.hits.contains(&(ball, collider))
        {
            return;
        }
        let body =
            scene.solids[scene.solids.owner(collider)].yields_to.map(|it| Host::Solid(it as usize));
        let point = scene.contact_point(ball, collider);
        let holds = body.is_none() || it.rattles || pairs.bears(ball, collider);
        if holds
            && point.gap < OVERLAP * scene.balls.radius(ball)
            && !pairs.slips_by(ball, collider, &point)
        {
            let ends = [Some(Host::Ball(ball)), body].map(|unit| it.blow.add_member(scene, unit));
            if !ends.into_iter().any(|end| it.is_gathered(end)) {
                self.add_support(it, (ball, collider), &point, false);
            }
        }
    }

    fn add_support(
        &self,
        it: &mut Gathering,
        (ball, collider): (usize, usize),
        point: &ContactPoint,
        struck: bool,
    ) {
        let (scene, solid) = (&*self.scene, self.scene.solids.owner(collider));
        let body = scene.solids[solid].yields_to.map(|it| it as usize);
        let ends = [Some(Host::Ball(ball)), body.map(Host::Solid)]
            .map(|it_| it.blow.add_member(scene, it_));
        let carried = |body| scene.tracked_placement(body, scene.now()).velocity_at(point.point);
        let drift = if scene.solids[solid].welded {
            DVec2::ZERO
        } else {
            point.surface - body.map_or(DVec2::ZERO, carried)
        };
        let surface =
            (scene.material(ball, solid).1, scene.solids[solid].state.surface_speed, drift);
        it.blow.add_contact(ends, (point.point, point.nearest.normal), surface, struck);
    }

    fn gather_pair(&self, it: &mut Gathering, pair: &PartPair) {
        if it.struck_pair != Some(pair.colliders)
            && !self.contacts.manifolds.are_tangled(pair.solids)
        {
            self.add_corners(it, pair, false);
        }
    }

    /// Adds the corners of a pair that touch. Returns the speed at which the fastest closes.
    pub(super) fn add_corners(&self, it: &mut Gathering, pair: &PartPair, struck: bool) -> f64 {
        let (scene, manifold) = (&*self.scene, self.contacts.manifolds.get(pair.colliders));
        let (slow, mut fastest) = (self.contacts.handover_speed(scene, pair), 0.0f64);
        for corner in pair.corners() {
            let last = manifold.and_then(|it| it.point(corner));
            let Some(touch) = pair.touch(corner, TOUCHING * INSET * pair.size, Point::sunk(last))
            else {
                continue;
            };
            let solids = pair.solids_from(corner);
            let ends =
                solids.map(|solid| it.blow.add_member(scene, scene.unit(Host::Solid(solid))));
            let speed = scene.closing_speed(solids, &touch);
            let holds = it.rattles
                || last.is_some_and(|point| point.loaded)
                || ends.iter().any(|&end| !it.blow.members[end].yields());
            if !struck
                && (ends.into_iter().any(|end| it.is_gathered(end)) || !(holds || speed > slow))
            {
                continue;
            }
            let surface = (scene.part_material(solids).1, scene.belt_speed(solids), DVec2::ZERO);
            let contact = it.blow.add_contact(
                ends,
                (touch.point(), touch.normal),
                surface,
                struck && speed > 0.0,
            );
            if speed > slow || (struck && speed > 0.0) {
                it.meetings.push(Meeting { colliders: pair.colliders, solids, touch, contact });
            }
            fastest = fastest.max(speed);
        }
        fastest
    }
}
