//! Bodies against other parts: the next impact of each, and what it does.

use glam::DVec2;

use super::Events;
use super::blows::{Meeting as PartMeeting, TOUCHING};
use super::schedule::{Plan, Target};
use crate::physics::bodies::{CornerId, PartPair, Response};
use crate::physics::budget::cost;
use crate::physics::clock::Phase;
use crate::physics::contacts::{Point, sorted};
use crate::physics::geometry::shape::{Bound, Nearest};
use crate::physics::geometry::sweep::{Meeting, Sweep, Touching};
use crate::physics::thresholds::{COLLAPSING, INSET, PART_MARGIN, PUMPED, Tally};
use crate::physics::{Event, Host, Impact};

/// Inelastic events in one step after which a body or joint is stuck, and stops.
pub(super) const JAMMED: u32 = 128;
/// The same for events of any kind, as in a rattle with no room.
const BUSY: u32 = 1024;
/// How far, in insets, a corner that touches may sink before it is looked at again.
const SLACK: f64 = 0.3;

/// What events keep for one body or joint.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub plan: Plan,
    /// The body's own collider in that plan.
    collider: u32,
    pub tally: Tally,
    /// Its events in `step`, as for the tally, with those in which nothing happened.
    events: u32,
    step: u32,
    /// It is in `Schedule::outdated`.
    outdated: bool,
}

impl Events<'_> {
    pub(super) fn progress(&mut self, slot: usize) -> &mut Progress {
        if self.schedule.progress.len() <= slot {
            self.schedule.progress.resize(slot + 1, Progress::default());
        }
        let progress = &mut self.schedule.progress[slot];
        if std::mem::replace(&mut progress.step, self.scene.clock.step()) != progress.step {
            (progress.tally, progress.events) = Default::default();
        }
        progress
    }

    /// Has a body or joint look ahead again before the next event. As a step begins, all do.
    pub(super) fn outdate(&mut self, slot: usize) {
        if self.scene.clock.phase() == Phase::Playing
            && !std::mem::replace(&mut self.progress(slot).outdated, true)
        {
            self.schedule.outdated.push(slot as u32);
        }
    }

    #[cold]
    pub(super) fn plan_outdated(&mut self) {
        while let Some(slot) = self.schedule.outdated.pop().map(|slot| slot as usize) {
            self.progress(slot).outdated = false;
            if self.scene.rigid(slot).is_some() {
                self.plan_body(slot, false);
            } else {
                self.plan_joint(slot);
            }
        }
    }

    /// Works out the bodies that have been written, and sets them going.
    #[cold]
    pub fn settle_bodies(&mut self) {
        let mut bodies = self.scene.solids.take_unsettled();
        bodies.retain(|&body| {
            let body = body as usize;
            let before = self.scene.placement(body);
            let was_unsettled = self.scene.settle(body);
            if was_unsettled {
                let after = self.scene.placement(body);
                let shift =
                    before.position.distance(after.position) + (before.angle - after.angle).abs();
                self.contacts.disturb_body(
                    self.scene,
                    body,
                    shift > 1e-6 * self.scene.size_of(body),
                );
            }
            was_unsettled
        });
        for body in bodies.into_iter().map(|body| body as usize) {
            self.broadphase.forget_parts(self.scene, body);
            self.redirect(body);
            self.note_jolt(Host::Solid(body));
        }
    }

    /// Changes the motion of the body that a solid is part of, by its response at a point.
    pub fn push_body(
        &mut self,
        solid: usize,
        change: impl FnOnce(&Response) -> (DVec2, f64),
        point: Option<DVec2>,
    ) {
        let Some(body) = self.scene.solids.body_of(solid) else { return };
        let center =
            self.scene.rigid(body).map(|it| self.scene.placement(body).to_world(it.mass.center));
        let change = change(&self.scene.response(body, point.or(center).unwrap_or_default()));
        self.contacts.disturb_body(self.scene, body, false);
        self.scene.accelerate(body, change);
        self.redirect(body);
        self.note_jolt(Host::Solid(body));
    }

    /// Tells the bodies near a collider that it has been `placed`, or that it moves by `travel`.
    pub(super) fn stir_bodies(
        &mut self,
        collider: usize,
        bound: &Bound,
        placed: bool,
        travel: f64,
    ) {
        let mut near = Vec::new();
        self.broadphase.find_barriers(&self.scene.budget, bound, &mut near, cost::PROBE);
        for other in near.into_iter().map(|other| other as usize) {
            let Some(body) = self.scene.solids.body_of(self.scene.solids.owner(other)) else {
                continue;
            };
            let Bound { center, reach } = self.scene.shape_now(other).bound();
            if placed {
                self.unsettle(body);
                self.contacts.disturb_body(self.scene, body, true);
            } else if self.broadphase.link_parts(self.scene, other, collider)
                && travel > 0.0
                && self.scene.probe(collider, center).distance < 1.1 * reach + travel
            {
                self.contacts.rouse(self.scene, Host::Solid(body));
            }
            self.outdate(body);
        }
    }

    /// How far any point of a solid can go in `time`.
    fn travel(&self, collider: u32, time: f64) -> f64 {
        let (scene, own) = (&*self.scene, self.scene.solids.collider(collider as usize));
        if !own.mobile {
            return 0.0;
        }
        let (frame, bound) =
            (scene.tracked_placement(own.solid as usize, scene.now()), own.shape.bound());
        let center = frame.carry(bound.center);
        let turning = (frame.spin.to_radians().abs() * time).min(2.0) * bound.reach;
        turning
            + (center.velocity.length()
                + 0.5 * (center.acceleration.length() + center.wobble) * time)
                * time
    }

    /// If a collider's path has a corner within `horizon`, the plan to look again there, and its time.
    pub(super) fn look_at_corner(&self, collider: usize, horizon: f64) -> Option<(Plan, f64)> {
        let (own, now) = (self.scene.solids.collider(collider), self.scene.now());
        let frame = own.mobile.then(|| self.scene.tracked_placement(own.solid as usize, now))?;
        let after = Some(frame.smooth_for()).filter(|&after| after < horizon)?;
        Some((Plan::at((now + after).max(now.next_up()), Target::Look), after))
    }

    /// With `at_start`, every body that is awake is planning, so each pair of them need be seen once.
    pub(super) fn plan_body(&mut self, body: usize, at_start: bool) {
        let Some(size) = self.scene.rigid(body).filter(|it| !it.asleep).map(|it| it.size) else {
            return;
        };
        let is_jammed = self.progress(body).tally.inelastic >= JAMMED;
        let mut pairs = std::mem::take(&mut self.schedule.part_pairs);
        let (scene, time) = (&*self.scene, self.scene.clock.step_end() - self.scene.now());
        self.broadphase.find_part_pairs(scene, body, true, &mut pairs);
        // What the solver has not taken is at least a margin away.
        // A corner that it left as too fast is swept, however short the steps are.
        let calm = match at_start {
            true if self.contacts.is_restless(body) => 0.0,
            true => PART_MARGIN,
            false => SLACK * INSET,
        };
        let (mut plan, mut collider, mut horizon) = (Plan::default(), 0, time);
        for &[own, other] in scene.budget.metered(&pairs, cost::SWEEP).filter(|_| !is_jammed) {
            let solid = scene.solids.owner(other as usize);
            let is_theirs = |it: usize| it < body && scene.is_moving(Host::Solid(it));
            if (at_start && scene.solids.body_of(solid).is_some_and(is_theirs))
                || self.travel(own, time) + self.travel(other, time)
                    < calm * size.min(scene.size_of(solid))
            {
                continue;
            }
            if let Some(look) = self.look_at_corner(other as usize, horizon) {
                (plan, horizon) = look;
            }
            let pair = scene.part_pair(own, other);
            for corner in
                pair.corners().filter(|_| !self.contacts.manifolds.are_tangled(pair.solids))
            {
                if let Some(meeting) =
                    self.sweep_corner(&pair, corner, horizon).filter(|it| it.after < horizon)
                {
                    (plan, collider) =
                        (Plan::of(scene, meeting, Target::Collider, other as usize), own);
                    horizon = meeting.after;
                }
            }
        }
        scene.budget.add_events(pairs.len() / 4);
        self.schedule.part_pairs = pairs;
        let progress = self.progress(body);
        (progress.plan, progress.collider) = (plan, collider);
        self.schedule.queue.add_solid(body, plan.time);
    }

    fn sweep_corner(&self, pair: &PartPair, corner: CornerId, horizon: f64) -> Option<Meeting> {
        let (scene, now, solids) = (&*self.scene, self.scene.now(), pair.solids_from(corner));
        let last = self.contacts.manifolds.get(pair.colliders).and_then(|it| it.point(corner));
        let is_guided = |solid: usize| {
            scene.solids.body_of(solid).and_then(|it| scene.rigid(it)).is_none_or(|it| it.guided)
        };
        if (last.is_some() && solids.into_iter().all(is_guided))
            || !scene.budget.try_charge(cost::SWEEP)
        {
            return None;
        }
        let (own, other) = (&pair.contours[corner.side], &pair.contours[1 - corner.side]);
        let ((point, radius), inset) = (own.probe(corner.index, other), INSET * pair.size);
        let mobile = solids.map(|solid| scene.solids[solid].mobile);
        let local =
            if mobile[0] { scene.tracked_placement(solids[0], now).to_local(point) } else { point };
        let motion = |after: f64| {
            let frame = |end: usize| {
                if mobile[end] {
                    scene.tracked_placement(solids[end], now + after)
                } else {
                    scene.anchor_frame(Default::default())
                }
            };
            frame(1).observe(&frame(0).carry(local), horizon)
        };
        let rule = |nearest: &Nearest| match pair.touch(corner, TOUCHING * inset, Point::sunk(last))
        {
            Some(_) => {
                let hit_speed = self.contacts.handover_speed(scene, pair);
                Touching { hit_speed, part_speed: f64::INFINITY, slack: SLACK * inset }
            }
            None if own.is_hub(corner.index) => Touching::ignored(f64::INFINITY),
            None => Touching::ignored((SLACK * inset).max(radius - nearest.distance - inset)),
        };
        let shape = &scene.solids.collider(pair.colliders[1 - corner.side] as usize).shape;
        // One that rolls along with a hair's gap would be followed in ever shorter strides.
        let distance = other.shape.nearest(point).distance;
        let radius = if distance < radius + SLACK * inset { radius.max(distance) } else { radius };
        let meeting = Sweep { radius, ..self.predictor().sweep_for(pair.size, horizon) }
            .run(shape, motion, rule)?;
        if meeting.certain {
            return Some(meeting);
        }
        let travel: f64 = pair.colliders.iter().map(|&it| self.travel(it, horizon)).sum();
        Some(Meeting { after: meeting.after.max(horizon * SLACK * inset / travel), ..meeting })
    }

    pub(super) fn play_body_event(&mut self, body: usize, time: f64) {
        let Progress { plan, collider, .. } = *self.progress(body);
        if plan.time == time {
            self.progress(body).plan = Plan::default();
            self.outdate(body);
            if plan.holds(self.scene) {
                self.strike_parts(body, &self.scene.part_pair(collider, plan.other));
            }
            self.progress(body).events += 1;
            if self.progress(body).events == BUSY || self.scene.budget.is_strained() {
                self.progress(body).tally.inelastic = JAMMED;
                self.halt(body);
            }
        }
    }

    fn strike_parts(&mut self, body: usize, pair: &PartPair) {
        let sunk = |corner| {
            Point::sunk(self.contacts.manifolds.get(pair.colliders).and_then(|it| it.point(corner)))
        };
        if pair.corners().all(|it| pair.touch(it, TOUCHING * INSET * pair.size, sunk(it)).is_none())
        {
            return;
        }
        let units = pair.solids.map(|solid| self.scene.unit(Host::Solid(solid)));
        units.into_iter().for_each(|unit| self.interrupt_unit(unit));
        let (mut it, tally) = (self.begin_blow(), self.progress(body).tally);
        (it.struck_pair, it.rattles) = (Some(pair.colliders), tally.inelastic >= 4);
        let speed = self.add_corners(&mut it, pair, true);
        let slow = self.contacts.handover_speed(self.scene, pair);
        let is_mover =
            |solid: usize| self.scene.solids[solid].mobile && !self.scene.solids[solid].welded;
        let is_driven = pair.solids.into_iter().any(is_mover);
        let is_worn =
            !tally.stays_elastic() || tally.inelastic >= COLLAPSING || tally.driven >= PUMPED;
        let is_pumped = is_driven && speed > self.scene.max_speed;
        let bounces = speed > slow && !is_worn && !is_pumped;
        let restitution = if bounces { self.scene.part_material(pair.solids).0 } else { 0.0 };
        let kick = if speed > slow { self.claim_kicks(pair) } else { 0.0 };
        let boost = if restitution > 1.0 || kick > 0.0 { restitution * speed + kick } else { 0.0 };
        let boost = boost.min(self.scene.max_speed);
        if speed > 0.0 {
            self.solve_blow(&mut it, speed, (restitution, boost));
        }

        let stays = (restitution * speed).max(boost) <= slow;
        it.meetings.sort_by_key(|meeting| meeting.colliders);
        for (index, PartMeeting { colliders, solids, touch, contact }) in
            it.meetings.iter().enumerate()
        {
            let (speed, impulse) = it.blow.outcome(*contact);
            let is_first = index == 0 || sorted(it.meetings[index - 1].solids) != sorted(*solids);
            let other = self.scene.part_pair(colliders[0], colliders[1]);
            let were_apart = (impulse > 0.0 || *colliders == pair.colliders)
                && self.contacts.manifolds.note_impact(&other, stays);
            if were_apart || (is_first && !stays && *colliders == pair.colliders) {
                let impact =
                    Impact { point: touch.point(), normal: touch.normal, speed: speed.max(0.0) };
                let event = self.report_crash(*solids, impact);
                self.schedule.hold(event);
            }
        }
        self.finish_blow(it, speed, units.into());

        let now = self.scene.now();
        let tally = &mut self.progress(body).tally;
        // A fast body that bounces between walls is no more stuck than an elastic one.
        tally.count(now, speed, pair.size, bounces && restitution > 0.5 && speed > 100.0 * slow);
        tally.driven += u32::from(is_driven || boost > 0.0);
        if tally.inelastic >= JAMMED {
            self.halt(body);
        }
    }

    /// The kicks that two parts still have for each other in this tick.
    fn claim_kicks(&mut self, pair: &PartPair) -> f64 {
        let [a, b] = pair.solids;
        let kicks =
            [(a, b), (b, a)].map(|(own, other)| (self.scene.solids[own].state.kick, own, other));
        let claimed = kicks.into_iter().filter(|&(kick, own, other)| {
            kick > 0.0 && self.schedule.claim_kick(!(other as u32), own)
        });
        claimed.map(|(kick, ..)| kick).sum()
    }

    /// Stops a body that is stuck.
    pub(super) fn halt(&mut self, body: usize) {
        self.scene.strike_body(body, -self.scene.pivot(body).1);
        self.scene.solids.hold(body);
        self.redirect(body);
    }

    /// Counts an impact whose normal points at the first solid, and reports it if anyone listens.
    pub(super) fn report_crash(&mut self, [a, b]: [usize; 2], impact: Impact) -> Option<Event> {
        self.schedule.count_impact();
        self.scene.solids.count_hit(a);
        self.scene.solids.count_hit(b);
        let is_wanted = self.schedule.reports_all_hits
            || self.scene.solids[a].watched
            || self.scene.solids[b].watched;
        is_wanted.then(|| match self.scene.solids[a].in_body {
            true => Event::Crash { solid: b, car: a, impact },
            false => Event::Crash {
                solid: a,
                car: b,
                impact: Impact { normal: -impact.normal, ..impact },
            },
        })
    }
}
