//! One tick, top to bottom: for each step, solve the contacts, play the events, and finish.

use std::cell::Cell;

use glam::DVec2;

use super::queue::Owner;
use super::schedule::Target;
use super::thresholds::{self, Scale};
use super::{EVENT_LIMIT, Event, Limit, Mode, Physics, STEP_LIMIT, TICKS_PER_SECOND};

#[derive(Default)]
pub(super) struct Clock {
    /// Whole ticks done.
    pub tick: u64,
    steps_per_tick: u32,
    /// Steps begun in this tick.
    steps_begun: u32,
    /// Tells one step from those near it.
    pub step: u32,
    /// The present, when between steps.
    pub step_end: f64,
    pub in_step: bool,
    /// Every ball has a plan, which a change must now bring up to date.
    pub planning: bool,
    /// Events in this tick, weighted by their cost.
    pub work: u64,
    /// Placements of solids worked out since the last event, which dwarf the rest of its cost.
    pub placements: Cell<u64>,
    /// The work of all earlier ticks.
    pub total_work: u64,
}

impl Physics {
    /// Whole ticks done.
    pub fn tick(&self) -> u64 {
        self.clock.tick
    }

    /// Sets the clock of a space in which nothing happens until then.
    pub fn start_at(&mut self, tick: u64) {
        self.clock.tick = tick;
        self.now = tick as f64 / TICKS_PER_SECOND;
        self.clock.step_end = self.now;
    }

    /// Runs to the next event that is to be reported, or with `None` to the end of the tick.
    pub fn advance(&mut self) -> Result<Option<Event>, Limit> {
        loop {
            if let Some(limit) = self.broken.get() {
                return Err(limit);
            }
            if !self.clock.in_step {
                self.begin_step();
            } else if let Some(event) = self.play_events() {
                return Ok(Some(event));
            } else if self.broken.get().is_none() {
                self.finish_step();
                if self.clock.steps_begun == self.clock.steps_per_tick {
                    self.finish_tick();
                    return Ok(None);
                }
            }
        }
    }

    /// Whether nothing is to be done until the next event. Among many balls there is one in every
    /// tick, and looking would only cost.
    #[inline]
    pub fn may_be_quiet(&self) -> bool {
        let idle = self.stepped.is_empty() && self.mobile.is_empty() && self.strays.is_empty();
        idle && self.balls.len() <= 64 && self.buried.is_empty() && self.broken.get().is_none()
    }

    /// Passes over the whole ticks before the next event, up to `last`, if it [`Self::may_be_quiet`].
    pub fn skip_quiet_ticks(&mut self, last: u64) {
        let quiet_until = ((self.queue.earliest() * TICKS_PER_SECOND - 1e-3) as u64).min(last);
        if quiet_until > self.clock.tick {
            self.choose_step();
            self.recycle_slots();
            self.clock.step = self.clock.step.wrapping_add(2);
            self.clock.work = 0;
            self.start_at(quiet_until);
        }
    }

    fn recycle_slots(&mut self) {
        self.ball_slots.recycle();
        self.solid_slots.recycle();
        self.piece_slots.recycle();
    }

    pub(super) fn choose_step(&mut self) {
        let (gravity, smallest_radius) = (self.gravity.length(), self.smallest_radius());
        // Balls and gravity were checked against the limit as they came.
        let steps = thresholds::steps_per_tick(gravity, smallest_radius).unwrap_or(STEP_LIMIT);

        self.clock.steps_per_tick = steps;
        self.scale = Scale::new(steps, gravity, smallest_radius);
    }

    fn begin_step(&mut self) {
        if self.clock.steps_begun == 0 {
            self.choose_step();
        }
        if !self.may_search() {
            return;
        }
        self.recycle_slots();
        self.start_cars();
        self.track_mobile_solids();
        self.free_cars();
        if !self.buried.is_empty() {
            self.unbury_balls();
        }

        let clock = &mut self.clock;
        clock.steps_begun += 1;
        clock.step = clock.step.wrapping_add(1);
        let share = f64::from(clock.steps_begun) / f64::from(clock.steps_per_tick);
        clock.step_end = (clock.tick as f64 + share) / TICKS_PER_SECOND;
        clock.in_step = true;

        let unplanned = self.drop_unstepped();
        self.contacts.doubtful.clear();
        let crowd = self.is_crowd();
        if crowd {
            self.renew_stepped();
        }
        if !self.stepped.is_empty() {
            self.solve_contacts();
        }
        self.lay_moving_solids();
        self.plan_stepped_balls();
        // New balls in flight have no plan yet, and a new sleeper must look out for balls in flight.
        for ball in unplanned {
            self.plan(ball);
        }
        if crowd {
            self.renew_flying();
        } else {
            self.queue.open(self.now, self.clock.step_end);
        }
        self.clock.planning = true;
        for index in 0..self.cars.len() {
            self.plan_car(self.cars[index] as usize);
        }
    }

    /// Leaves only stepped balls in their list, in order, and returns the others that need plans.
    fn drop_unstepped(&mut self) -> Vec<usize> {
        let mut unplanned = Vec::new();
        self.stepped.retain(|&ball| {
            let (ball, mode) = (ball as usize, self.modes[ball as usize]);
            if mode != Mode::Stepped {
                self.balls[ball].listed = false;
            }
            let is_new = mode == Mode::Flying && self.balls[ball].plan.time == f64::INFINITY;
            if mode == Mode::Asleep || is_new {
                self.versions[ball] = self.versions[ball].wrapping_add(1);
                unplanned.push(ball);
            }
            mode == Mode::Stepped
        });
        self.stepped.sort();
        unplanned
    }

    /// Lays each solid that moves in this step, or moved in the last.
    fn lay_moving_solids(&mut self) {
        // The solver has changed the velocities of hinges, cars and the balls that carry solids.
        self.track_mobile_solids();
        for index in 0..self.mobile.len() {
            let solid = self.mobile[index] as usize;
            let body = &self.solids[solid];
            let Some(track) = body.track.as_ref().filter(|_| !body.pieces.is_empty()) else {
                continue;
            };
            if !(track.placement.is_still() && track.filed.is_still()) {
                self.lay_solid(solid, false);
            }
        }
    }

    fn play_events(&mut self) -> Option<Event> {
        while let Some(touch) = self.touches.pop_front() {
            if let Some(event) = self.begin_touch(touch) {
                return Some(event);
            }
        }
        while self.broken.get().is_none() {
            let (time, owner) = self.queue.pop()?;
            self.now = self.now.max(time);
            self.clock.placements.set(0);
            let (event, ball) = match owner {
                Owner::Ball(ball) => (self.play_ball_event(ball), Some(ball)),
                Owner::Solid(car) => (self.play_car_event(car, time), None),
            };
            self.clock.work += 1 + self.clock.placements.get() / 2;
            if self.clock.work > EVENT_LIMIT {
                self.broken.set(Some(Limit::Events { ball }));
            }
            if event.is_some() {
                return event;
            }
        }
        None
    }

    #[inline]
    fn play_ball_event(&mut self, ball: usize) -> Option<Event> {
        let (body, plan) = (&self.balls[ball], self.balls[ball].plan);
        if body.near_solids && body.crossing.time <= plan.time {
            return self.cross(ball);
        }
        let other = plan.other as usize;
        match plan.target {
            Target::Ball if self.versions[other] == plan.version => {
                return self.collide(ball, other);
            }
            Target::Piece if self.pieces[other].version == plan.version => {
                return self.hit(ball, other);
            }
            Target::Leash => self.reanchor(ball),
            _ => {}
        }
        self.plan(ball);
        None
    }

    fn finish_step(&mut self) {
        self.now = self.clock.step_end;
        (self.clock.in_step, self.clock.planning) = (false, false);
        self.queue.close();
        // Balls that are woken here join the list, but have had no step to finish.
        for index in 0..self.stepped.len() {
            let ball = self.stepped[index] as usize;
            if self.modes[ball] != Mode::Stepped {
                continue;
            }
            self.catch_up_fully(ball);
            let body = &mut self.balls[ball];
            if body.drag > 0.0 {
                let kept = libm::exp(-body.drag * self.scale.dt);
                self.paths[ball].velocity *= kept;
                body.spin *= kept;
            }
            self.judge_rest(ball);
        }
        self.damp_hinges();
        self.finish_cars();
    }

    fn finish_tick(&mut self) {
        self.clock.tick += 1;
        self.clock.steps_begun = 0;
        self.clock.total_work += std::mem::take(&mut self.clock.work);
        if !self.kicked.is_empty() {
            self.kicked.clear();
        }
    }

    /// Sets the velocity and spin of everything that moves freely to 0.
    pub fn stop_everything(&mut self) {
        for ball in 0..self.balls.len() {
            if self.modes[ball] != Mode::Gone {
                self.rouse(ball);
                (self.paths[ball].velocity, self.balls[ball].spin) = (DVec2::ZERO, 0.0);
            }
        }
        for solid in self.mobile.clone().into_iter().map(|solid| solid as usize) {
            if self.solids[solid].yields_to == Some(solid as u32) {
                let state =
                    super::SolidState { velocity: DVec2::ZERO, spin: 0.0, ..self.solid(solid) };
                self.set_solid(solid, state);
            }
        }
    }
}
