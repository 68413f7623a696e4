//! One tick, top to bottom: for each step, solve the contacts, play the events, and finish.

use super::clock::Phase;
use super::{Event, Limit, Physics, TICKS_PER_SECOND};

impl Physics {
    /// Runs to the next event that is to be reported, or with `None` to the end of the tick.
    pub fn advance(&mut self) -> Result<Option<Event>, Limit> {
        if self.scene.solids.has_unsettled() {
            self.events().settle_bodies();
        }
        if self.schedule.has_writes() {
            self.events().settle_writes();
        }
        loop {
            if let Some(limit) = self.scene.budget.broken() {
                return Err(limit);
            }
            if self.scene.clock.phase() == Phase::BetweenSteps {
                self.begin_step();
            } else if let Some(event) = self.events().play() {
                return Ok(Some(event));
            } else if self.scene.budget.broken().is_none() && self.finish_step() {
                self.finish_tick();
                return Ok(None);
            }
        }
    }

    fn begin_step(&mut self) {
        if !self.scene.budget.has_work_left() {
            return;
        }
        self.scene.update_scale();
        self.scene.recycle_slots();
        let has_cars = !self.scene.solids.cars().is_empty();
        if has_cars {
            self.events().free_cars();
        }
        self.events().lift_buried_balls();
        self.events().ease_tangles();

        let finest = self.events().find_due().max(self.events().level_for_cars());
        let finest = self.contacts.choose_level(&self.scene, finest);
        self.scene.clock.begin_step(finest);
        if has_cars {
            self.events().start_cars();
        }
        self.scene.track_mobile_solids();
        self.events().renew_stepped_lists();
        let Self { scene, broadphase, contacts, threads, .. } = self;
        threads.run(contacts.due().len(), &mut |team| contacts.solve(scene, broadphase, team));
        self.events().begin();
    }

    /// Returns whether that was the last step of its tick.
    fn finish_step(&mut self) -> bool {
        let was_last = self.scene.clock.finish_step();
        self.schedule.close();
        self.contacts.finish_step(&mut self.scene);
        self.contacts.finish_bodies(&mut self.scene);
        if !self.scene.solids.cars().is_empty() {
            self.events().finish_cars();
        }
        was_last
    }

    fn finish_tick(&mut self) {
        self.scene.clock.finish_tick();
        self.contacts.finish_tick(&mut self.scene);
        self.scene.budget.finish_tick();
        self.schedule.finish_tick();
        // Tests are built with debug assertions. Large scenes are checked less often, to stay quick.
        let period = 1 + (self.scene.balls.slots() + self.scene.solids.colliders().len()) / 16;
        let is_due = cfg!(debug_assertions) && self.tick().is_multiple_of(period as u64);
        if is_due && self.scene.budget.broken().is_none() {
            self.validate();
        }
    }

    /// Sets the clock of a space in which nothing happens until then.
    pub fn start_at(&mut self, tick: u64) {
        self.scene.clock.jump_to(tick);
    }

    /// Whether nothing may need doing until the next event. Among many balls there is one in every
    /// tick, so looking would only cost.
    #[inline]
    pub fn may_be_quiet(&self) -> bool {
        let (solids, joints) = (&self.scene.solids, &self.scene.joints);
        // Bodies and joints watch for movers step by step.
        let is_watched = || solids.has_bodies() || !joints.is_empty();
        self.contacts.is_at_rest()
            && solids.mobile().is_empty()
            && (solids.foreseen().is_empty() || !is_watched())
            && !self.broadphase.has_strays()
            && self.scene.balls.slots() <= 64
            && self.schedule.is_idle()
            && self.scene.budget.broken().is_none()
    }

    /// Passes over the whole ticks before the next event, up to `last`, if it [`Self::may_be_quiet`].
    pub fn skip_quiet_ticks(&mut self, last: u64) {
        let next = self.schedule.earliest().min(self.scene.solids.first_expiry());
        let quiet_until = ((next * TICKS_PER_SECOND - 1e-3) as u64).min(last);
        if quiet_until > self.tick() {
            self.scene.update_scale();
            self.scene.recycle_slots();
            self.scene.budget.finish_tick();
            self.scene.clock.skip_to(quiet_until);
        }
    }
}
