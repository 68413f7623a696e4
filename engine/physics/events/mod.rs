//! Exact events: the next one of each ball, car, body and joint, their order, and what each does.

mod balance;
mod blows;
mod bodies;
mod cars;
mod collision;
mod impact;
mod joints;
mod polygon;
mod predict;
mod prefetch;
mod proxies;
pub(crate) mod queue;
mod renewal;
mod schedule;
mod sensor;
mod ties;
mod writes;

use glam::DVec2;

use super::bodies::{Mode, Scene};
use super::broadphase::Broadphase;
use super::broadphase::filter::PairFilter;
use super::clock::Phase;
use super::contacts::{AHEAD, Contacts, Outlook};
use super::thresholds::Level;
use super::{Event, Host};
use predict::Predictor;
use queue::Owner;
pub(crate) use schedule::Schedule;
use schedule::Target;

/// Plays events, and keeps every plan true through changes.
pub(crate) struct Events<'a> {
    scene: &'a mut Scene,
    broadphase: &'a mut Broadphase,
    contacts: &'a mut Contacts,
    schedule: &'a mut Schedule,
}

impl<'a> Events<'a> {
    #[inline]
    pub fn new(
        scene: &'a mut Scene,
        broadphase: &'a mut Broadphase,
        contacts: &'a mut Contacts,
        schedule: &'a mut Schedule,
    ) -> Self {
        Self { scene, broadphase, contacts, schedule }
    }

    #[inline(always)]
    fn predictor(&self) -> Predictor<'_> {
        let Self { scene, broadphase, contacts, schedule } = self;
        Predictor { scene, broadphase, contacts, schedule }
    }

    /// Finds the balls that get a new path in the coming step, and returns the finest level in use.
    pub fn find_due(&mut self) -> Level {
        let mut dropped = std::mem::take(&mut self.schedule.found);
        dropped.clear();
        let finest = self.contacts.find_due(self.scene, &mut dropped);
        for ball in dropped.iter().map(|&ball| ball as usize) {
            // A new ball in flight has no plan, and a new sleeper must look out for balls in flight.
            let mode = self.scene.balls.mode(ball);
            if mode == Mode::Asleep
                || (mode == Mode::Flying && self.schedule.plan(ball).time == f64::INFINITY)
            {
                self.scene.balls.raise_version(ball);
                self.schedule.unplanned.push(ball as u32);
            }
        }
        self.schedule.found = dropped;
        finest
    }

    /// Plans for all that has changed since the last step, and opens the queue.
    pub fn begin(&mut self) {
        self.update_moving_proxies();
        if !self.contacts.due().is_empty() {
            self.plan_due_balls();
        }
        while let Some(ball) = self.schedule.unplanned.pop() {
            if self.scene.balls.is_live(ball as usize) && !self.contacts.is_due(ball as usize) {
                self.plan(ball as usize);
            }
        }
        if self.scene.is_crowd() {
            self.renew_flying_lists();
        } else {
            self.schedule.queue.open(self.scene.now(), self.scene.clock.step_end());
        }
        self.scene.clock.begin_events();
        for index in 0..self.scene.solids.cars().len() {
            self.plan_car(self.scene.solids.cars()[index] as usize);
        }
        for index in 0..self.contacts.awake_bodies().len() {
            self.plan_body(self.contacts.awake_bodies()[index] as usize, true);
        }
        if !self.scene.joints.is_empty() {
            let stirred = self.scene.joints.slots().filter(|&slot| self.scene.is_stirred(slot));
            stirred.collect::<Vec<_>>().into_iter().for_each(|slot| self.plan_joint(slot));
        }
    }

    /// Plays to the next event that is to be reported, or with `None` to the end of the step.
    pub fn play(&mut self) -> Option<Event> {
        while let Some(touch) = self.contacts.next_touch() {
            if let Some(event) = self.begin_touch(touch) {
                return Some(event);
            }
        }
        while self.scene.budget.broken().is_none() {
            if let Some(event) = self.schedule.next_held(self.scene) {
                return Some(event);
            }
            if !(self.schedule.outdated.is_empty() && self.schedule.jolted.is_empty()) {
                self.take_up_jolts();
                self.plan_outdated();
            }
            let (time, owner) = self.schedule.queue.pop()?;
            self.scene.clock.advance_to(time);
            self.scene.budget.begin_event();
            self.prefetch_events();
            let (event, ball) = match owner {
                Owner::Ball(ball) => (self.play_ball_event(ball), Some(ball)),
                Owner::Solid(solid) => (self.play_solid_event(solid, time), None),
            };
            self.scene.budget.finish_event(ball);
            if event.is_some() {
                return event;
            }
        }
        None
    }

    fn play_solid_event(&mut self, solid: usize, time: f64) -> Option<Event> {
        if self.scene.solids[solid].is_car {
            return self.play_car_event(solid, time);
        } else if self.scene.rigid(solid).is_some() {
            self.play_body_event(solid, time);
        } else {
            self.play_joint_event(solid, time);
        }
        None
    }

    #[inline]
    fn play_ball_event(&mut self, ball: usize) -> Option<Event> {
        if self.schedule.crosses_first(ball) {
            return self.cross(ball);
        }
        let plan = self.schedule.plan(ball);
        let other = plan.other as usize;
        if plan.holds(self.scene) {
            // Both balls of a pair may have planned for it.
            let partner = if plan.target == Target::Ball { plan.other } else { ball as u32 };
            let may_tie =
                plan.tied || self.schedule.queue.has_any_by(plan.time + ties::TIE, partner);
            return match plan.target {
                _ if may_tie && self.strike_together(ball) => None,
                Target::Ball => self.collide(ball, other),
                _ => self.hit(ball, other),
            };
        }
        if plan.target == Target::Leash {
            self.broadphase.reanchor(self.scene, ball);
        } else if plan.target == Target::Look && self.scene.balls.mode(ball) == Mode::Asleep {
            self.wake_if_brushed(ball);
        }
        self.plan(ball);
        None
    }

    /// Puts a ball somewhere without a journey.
    pub fn place_ball(&mut self, ball: usize, position: DVec2) {
        self.scene.balls.catch_up(ball, self.scene.now());
        self.scene.balls.set_position(ball, position);
        self.contacts.note_placed(self.scene, ball);
        self.broadphase.place_ball(self.scene, ball);
        self.broadphase.reset_sensors(self.scene, ball);
        self.schedule.suspect_buried(ball);
        self.restart(ball);
    }

    /// Wakes a ball whose motion has been changed from outside, and lets gravity have it.
    pub fn restart(&mut self, ball: usize) {
        self.contacts.wake(self.scene, ball);
        self.interrupt(ball);
        self.scene.balls.set_acceleration(ball, self.contacts.pull(self.scene, ball));
        let near = [self.broadphase.balls_near(ball), self.broadphase.barriers_near(ball)];
        self.scene.budget.add_effort((near[0].len() + near[1].len()) / 4);
        self.replan(ball);
        self.note_jolt(Host::Ball(ball));
    }

    /// Has a ball's lists made again, as groups or joints have changed what it passes through.
    pub fn refilter(&mut self, ball: usize) {
        if self.scene.balls.is_live(ball) {
            self.contacts.wake(self.scene, ball);
            self.contacts.drop_passing(self.scene, ball);
            self.place_ball(ball, self.scene.center(ball));
        }
    }

    /// Has all that rides on a parked ball stand where it does.
    pub fn place_riders(&mut self, ball: usize) {
        self.void_plans_against(ball);
    }

    /// Voids others' plans against a ball whose path has changed, and makes its own.
    #[inline]
    fn replan(&mut self, ball: usize) {
        self.void_plans_against(ball);
        self.plan_soon(ball);
    }

    /// Plans now, or else as the next step begins. Between ticks, every stepped ball is about to.
    #[inline]
    fn plan_soon(&mut self, ball: usize) {
        if self.scene.clock.phase() == Phase::Playing {
            self.plan(ball);
        } else if !self.scene.clock.is_between_ticks() {
            self.schedule.unplanned.push(ball as u32);
        }
    }

    #[inline]
    fn void_plans_against(&mut self, ball: usize) {
        self.scene.balls.raise_version(ball);
        for index in 0..self.scene.solids.riders(Host::Ball(ball)).len() {
            self.redirect(self.scene.solids.riders(Host::Ball(ball))[index] as usize);
        }
    }

    fn plan(&mut self, ball: usize) {
        self.plan_against(ball, true);
    }

    #[inline(always)]
    fn plan_against(&mut self, ball: usize, balls_too: bool) {
        let Some(plan) = self.predictor().next_event(ball, balls_too) else { return };
        if self.broadphase.sensors_near(ball).is_empty() {
            self.schedule.set_plan(ball, plan);
        } else {
            let crossing = self.predictor().next_crossing(ball, plan.time);
            self.schedule.set_plans(ball, plan, crossing);
        }
    }

    /// The solver has ruled out most pairs of balls for this step, so only the rest are looked at.
    fn plan_due_balls(&mut self) {
        let mut found = std::mem::take(&mut self.schedule.found);
        found.clear();
        for &slot in self.contacts.due() {
            let ball = slot as usize;
            if self.contacts.outlook(ball) >= Outlook::Leaving
                || self.broadphase.is_near_solids(ball)
            {
                found.push(slot);
            } else {
                self.schedule.clear_plan(ball);
            }
        }
        for (index, ball) in found.iter().map(|&ball| ball as usize).enumerate() {
            found.get(index + AHEAD).inspect(|&&later| self.fetch_planning(later as usize));
            self.plan_against(ball, self.contacts.outlook(ball) == Outlook::Unknown);
        }
        self.schedule.found = found;
        let (pairs, paths) = (self.contacts.doubtful_pairs(), self.scene.balls.paths());
        let (now, dt) = (self.scene.now(), self.contacts.longest_due_step() + ties::TIE);
        for [ball, other] in (PairFilter { paths, pairs, now, dt }).may_meet() {
            if let Some(plan) = self.predictor().earlier_collision(ball as usize, other as usize) {
                self.schedule.bring_forward(ball as usize, plan);
            }
        }
    }
}
