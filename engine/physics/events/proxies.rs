//! Keeps a solid's colliders and proxies up to date, and tells the balls and cars near them.

use super::Events;
use crate::physics::Host;
use crate::physics::bodies::{Mode, Purpose};
use crate::physics::budget::cost;
use crate::physics::clock::Phase;
use crate::physics::geometry::shape::{Bound, Shape};

impl Events<'_> {
    /// Brings all that follows from a solid's state up to date, for it and what rides on it.
    /// With `refiltered`, it may pass through things that it did not, so no collider is kept.
    pub fn rebuild(&mut self, solid: usize, refiltered: bool) {
        self.unsettle(solid);
        self.scene.solids.derive_mobility(solid);
        self.unsettle(solid);
        for index in 0..self.scene.joints.of(Host::Solid(solid)).len() {
            self.stir_joint(self.scene.joints.of(Host::Solid(solid))[index] as usize);
        }
        self.update_car_progress(solid);
        self.scene.budget.add_effort(4);
        let (solids, body) = (&self.scene.solids, &self.scene.solids[solid]);
        let mut wanted = body.wanted_colliders();
        if !body.mobile {
            let placement = self.scene.placement(solid);
            for (shape, _) in &mut wanted {
                *shape = shape.placed(placement.position, placement.rotation);
            }
        }
        // Colliders are reused where they can be, so that a ball resting on one goes on resting.
        let is_reusable = |&(&old, &(_, purpose)): &(&u32, &(Shape, Purpose))| {
            solids.collider(old as usize).purpose == purpose && !refiltered
        };
        let kept = body.colliders.iter().zip(&wanted).take_while(is_reusable).count();
        for index in 0..body.colliders.len() {
            self.withdraw(self.scene.solids[solid].colliders[index] as usize, index < kept);
        }
        self.scene.solids.replace_colliders(solid, kept, wanted);
        self.update_proxies(solid, true);
        for index in 0..self.scene.solids[solid].children.len() {
            self.rebuild(self.scene.solids[solid].children[index] as usize, refiltered);
        }
    }

    /// Wakes the body that a solid is part of, and has it worked out again before the physics next runs.
    pub fn unsettle(&mut self, solid: usize) {
        if let Some(body) = self.scene.solids.body_of(solid) {
            self.contacts.rouse(self.scene, Host::Solid(body));
            self.scene.solids.unsettle(body, self.scene.now());
        }
    }

    /// Wakes the ends of a joint that is changing, or one of whose ends is.
    pub fn stir_joint(&mut self, slot: usize) {
        self.scene.budget.add_effort(1);
        for anchor in self.scene.joints.get(slot).map(|it| it.anchors).into_iter().flatten() {
            match anchor.host {
                Some(Host::Solid(solid)) => self.unsettle(solid),
                Some(Host::Ball(ball)) if self.scene.balls.is_live(ball) => {
                    self.contacts.wake(self.scene, ball)
                }
                _ => {}
            }
        }
        self.outdate(slot);
    }

    /// Finds the balls that can reach a collider's proxy.
    #[inline]
    fn find_balls(&self, bound: &Bound, near: &mut Vec<u32>) {
        self.scene.budget.charge(cost::SWEEP);
        self.broadphase.find_balls(&self.scene.budget, bound, near, 0);
        self.scene.budget.add_effort(4 + near.len());
    }

    /// Wakes what leans on a collider that is about to change, and removes its proxy unless it is `kept`.
    fn withdraw(&mut self, collider: usize, kept: bool) {
        let (purpose, mut near) = (self.scene.solids.collider(collider).purpose, Vec::new());
        let bound = self.broadphase.proxy(collider, purpose);
        if self.scene.solids.has_bodies() && purpose.blocks() {
            self.stir_bodies(collider, &bound, true, 0.0);
        }
        self.find_balls(&bound, &mut near);
        for ball in near.iter().map(|&ball| ball as usize) {
            let barriers = self.broadphase.barriers_near(ball);
            let links = barriers.len() + self.broadphase.sensors_near(ball).len();
            self.scene.budget.charge(cost::PROBE + links * cost::GLANCE);
            if self.predictor().pairs().has_support(ball, collider) {
                self.contacts.wake(self.scene, ball);
            }
            if !kept {
                self.contacts.remove_support(self.scene, ball, collider);
            }
        }
        self.scene.solids.raise_version(collider);
        if !kept {
            self.broadphase.remove_proxy(collider, purpose, &near);
        }
    }

    /// Updates the proxies of each solid that moves in this step, or moved in the last.
    pub(super) fn update_moving_proxies(&mut self) {
        // The solver has changed the velocities of hinges, cars and the balls that carry solids.
        self.scene.track_mobile_solids();
        for index in 0..self.scene.solids.mobile().len() {
            let solid = self.scene.solids.mobile()[index] as usize;
            let body = &self.scene.solids[solid];
            let track = body.track.as_ref().filter(|_| !body.colliders.is_empty());
            if track.is_some_and(|it| !(it.placement.get().is_still() && it.filing.is_still())) {
                self.update_proxies(solid, false);
            }
        }
        if self.scene.solids.first_expiry() < self.scene.clock.step_end() {
            self.renew_foreseen_proxies();
        }
        if self.scene.solids.has_bodies() {
            self.stir_with_foreseen();
            self.scene.retire_sleepers();
        }
    }

    fn renew_foreseen_proxies(&mut self) {
        let mut expiring = std::mem::take(&mut self.schedule.expiring);
        self.scene.solids.take_expiring(self.scene.clock.step_end(), &mut expiring);
        expiring.drain(..).for_each(|solid| self.update_proxies(solid as usize, false));
        self.schedule.expiring = expiring;
    }

    /// Bodies look only one step ahead, so they are told in each step of the movers that come near.
    fn stir_with_foreseen(&mut self) {
        let time = self.scene.clock.step_end() - self.scene.now();
        for index in 0..self.scene.solids.foreseen().len() {
            let solid = self.scene.solids.foreseen()[index] as usize;
            let placement = self.scene.tracked_placement(solid, self.scene.now());
            let count =
                if placement.is_still() { 0 } else { self.scene.solids[solid].colliders.len() };
            for index in 0..count {
                let slot = self.scene.solids[solid].colliders[index] as usize;
                let collider = self.scene.solids.collider(slot);
                if collider.purpose != Purpose::Sensor {
                    let Bound { center, reach } = collider.shape.bound();
                    let travel = placement.travel(center.length() + reach, time);
                    let bound = Bound { center: placement.to_world(center), reach: reach + travel };
                    self.stir_bodies(slot, &bound, false, travel);
                }
            }
        }
    }

    /// Updates the proxies of a solid whose velocity has changed, and of all that rides on it.
    pub(super) fn redirect(&mut self, solid: usize) {
        if !self.scene.budget.try_charge(cost::PROBE) {
            return;
        }
        self.update_proxies(solid, false);
        self.replan_joints(Host::Solid(solid));
        if self.scene.rigid(solid).is_some() {
            self.outdate(solid);
        }
        for index in 0..self.scene.solids[solid].children.len() {
            self.redirect(self.scene.solids[solid].children[index] as usize);
        }
    }

    /// Makes a solid's proxies anew, and has the balls and cars near them look
    /// ahead again. `placed` tells a jump from a change of velocity.
    fn update_proxies(&mut self, solid: usize, placed: bool) {
        let time = self.scene.clock.step_end() - self.scene.now();
        let filing = self.scene.file(solid);
        let mut near = std::mem::take(&mut self.schedule.found);
        let mut told = std::mem::take(&mut self.schedule.told);
        for index in 0..self.scene.solids[solid].colliders.len() {
            let slot = self.scene.solids[solid].colliders[index] as usize;
            self.scene.solids.raise_version(slot);
            let collider = self.scene.solids.collider(slot);
            let (mut bound, mut travel) = (collider.shape.bound(), 0.0);
            if collider.mobile {
                travel = filing.placement.travel(bound.center.length() + bound.reach, time);
                bound = filing.proxy(&bound);
            }
            let is_foreign = placed || !self.scene.solids[solid].in_body;
            let stirs =
                is_foreign && self.scene.solids.has_bodies() && collider.purpose != Purpose::Sensor;
            // Until it is settled, a body has no size and no list.
            let body = self.scene.solids.body_of(solid).and_then(|body| self.scene.rigid(body));
            if collider.purpose.blocks() && body.is_some_and(|body| body.is_settled()) {
                self.broadphase.set_part_proxy(self.scene, slot, bound, travel);
            } else {
                self.broadphase.set_proxy(slot, collider.purpose, bound);
            }
            if stirs {
                self.stir_bodies(slot, &bound, placed, travel);
            }
            self.find_balls(&bound, &mut near);
            told.extend(near.iter().filter(|&&it| self.notify(it as usize, slot, placed, travel)));
            self.replan_cars_near(&bound);
        }
        self.schedule.found = near;
        if self.scene.solids[solid].colliders.len() > 1 {
            told.sort_unstable();
            told.dedup();
        }
        for ball in told.drain(..).map(|ball| ball as usize) {
            match self.scene.clock.phase() {
                Phase::BetweenSteps => self.plan_soon(ball),
                // It is about to make its plan anyway.
                Phase::Solving if self.contacts.is_due(ball) => {}
                Phase::Solving | Phase::Playing => self.plan(ball),
            }
        }
        self.schedule.told = told;
        if self.scene.clock.phase() == Phase::Playing && self.scene.solids[solid].is_car {
            self.plan_car(solid);
        }
    }

    /// Tells a ball of a collider whose new proxy overlaps its own, and which may go as far as `travel`
    /// in this step. Returns whether the ball must look ahead again.
    fn notify(&mut self, ball: usize, collider: usize, placed: bool, travel: f64) -> bool {
        let purpose = self.scene.solids.collider(collider).purpose;
        if purpose == Purpose::Interior {
            if placed {
                self.schedule.suspect_buried(ball);
            }
            return false;
        }
        if !self.broadphase.link_collider(self.scene, ball, collider) {
            return false;
        }
        if purpose == Purpose::Sensor {
            self.plan_crossing(ball);
            return false;
        }
        if placed && self.gap(ball, collider) < 0.0 {
            self.contacts.note_placed(self.scene, ball);
        } else if placed
            || (self.scene.balls.mode(ball) != Mode::Flying
                && self.comes_close(ball, collider, travel))
        {
            // A body that rings must not keep what lies on it from growing drowsy.
            if placed || !self.scene.solids[self.scene.solids.owner(collider)].in_body {
                self.contacts.wake(self.scene, ball);
            } else {
                self.contacts.enlist(self.scene, ball);
            }
        }
        true
    }

    /// Wakes a sleeper that a mover is sliding past, which it could follow only in tiny strides.
    #[cold]
    pub(super) fn wake_if_brushed(&mut self, ball: usize) {
        let scene = &*self.scene;
        let is_close = |collider: usize| {
            scene.solids.blocks(ball, collider)
                && scene.solids[scene.solids.owner(collider)].foreseen
                && !scene.tracked_placement(scene.solids.owner(collider), scene.now()).is_still()
                && self.comes_close(ball, collider, f64::MIN_POSITIVE)
        };
        if self.broadphase.barriers_near(ball).iter().any(|link| is_close(link.other())) {
            self.contacts.wake(self.scene, ball);
        }
    }

    fn gap(&self, ball: usize, collider: usize) -> f64 {
        self.scene.probe(collider, self.scene.center(ball)).distance - self.scene.balls.radius(ball)
    }

    /// Whether a moving collider comes close enough to keep a ball awake.
    fn comes_close(&self, ball: usize, collider: usize, travel: f64) -> bool {
        let margin = self.predictor().pairs().scale(ball).margin(self.scene.balls.radius(ball));
        travel > 0.0 && self.gap(ball, collider) < travel + margin
    }
}
