//! One tick: scripts first, then the physics with a callback at each event, then lost balls.

use glam::DVec2;

use super::Machine;
use crate::physics::{Event, Impact};
use crate::world::schema::kinds::Native;
use crate::world::{Fate, Thing};

impl Machine {
    /// Runs one tick. Failures wait in [`Self::take_faults`].
    pub(crate) fn step(&mut self) {
        if self.broken.is_some() || self.stopped() {
            return;
        }
        self.world_mut().physics.allow_work();
        self.scripted(|machine| machine.script.begin_tick());
        let on_account = self.world().ledger.is_some();
        if on_account {
            self.close_entry();
        }
        {
            let mut world = self.world_mut();
            if world.stopped {
                return;
            }
            self.script.ask_for_impacts(&mut world);
        }
        loop {
            let advanced = self.world_mut().physics.advance();
            match advanced {
                Ok(Some(event)) if on_account => self.play_on_account(event),
                Ok(Some(event)) => {
                    if let Some(probe) = &mut self.probe {
                        probe.see(&event);
                    }
                    self.scripted(|machine| machine.play(event));
                }
                Ok(None) => break,
                Err(limit) => {
                    let fault = self.world().fault_for(limit);
                    self.faults.push(fault.clone());
                    self.broken = Some(fault);
                    return;
                }
            }
        }
        self.world_mut().keep_hold();
        self.scripted(Self::lose_balls);
        if self.world_mut().remove_lost_bodies() {
            self.script.see_off_departed();
        }
        if self.setup.shown {
            self.world_mut().age_effects();
        }
    }

    #[inline]
    pub(super) fn play(&self, event: Event) {
        match event {
            Event::Hit { solid, ball, impact } => {
                self.world_mut().strike(solid, Some(ball), &impact);
                self.script.hit(solid, Thing::Ball(ball), &impact);
            }
            Event::Collide { a, b, impact } => {
                if self.setup.shown {
                    self.world_mut().show_collision(a, b, &impact);
                }
                self.script.collide(a, b, &impact);
            }
            Event::Crash { solid, car, impact } => {
                self.world_mut().strike(solid, None, &impact);
                self.world_mut().strike(car, None, &impact);
                let other = self.world().part(solid).map_or(Thing::Board, |_| Thing::Part(solid));
                self.script.crash(car, other, &impact);
            }
            Event::Cross { sensor, ball, entered: true } => self.enter(sensor, ball),
            Event::Cross { sensor, ball, entered: false } => self.script.cross(sensor, ball, false),
        }
    }

    fn enter(&self, sensor: usize, ball: usize) {
        let state = self.world().physics.ball(ball);
        let impact =
            Impact { point: state.position, normal: DVec2::Y, speed: state.velocity.length() };
        self.world_mut().strike(sensor, Some(ball), &impact);
        if self.world().native(Thing::Part(sensor)) != Some(Native::Pocket) {
            return self.script.cross(sensor, ball, true);
        }
        self.world_mut().claim_ball(ball, sensor);
        self.script.pocket(sensor, ball);
        self.remove_ball(ball, Fate::Pocketed);
    }

    /// Passes over ticks, up to `last`, in which neither script nor physics has anything to do.
    #[inline]
    pub(crate) fn skip_quiet_ticks(&self, last: u64) {
        let mut world = self.world_mut();
        if !self.setup.shown
            && !world.stopped
            && !world.has_awaiting_paths()
            && world.physics.may_be_quiet()
        {
            let first = world.physics.tick();
            let emission = first.saturating_add(world.ticks_to_emission());
            world.physics.skip_quiet_ticks(self.script.next_busy_tick().min(last).min(emission));
            let skipped = world.physics.tick() - first;
            world.wind_emitters_by(skipped);
        }
    }

    /// Takes a ball off the board, if it is still there, with no callback.
    pub(crate) fn remove_ball(&self, ball: usize, fate: Fate) {
        self.world_mut().remove_ball(ball, fate);
        self.script.see_off_departed();
    }

    fn lose_balls(&self) {
        let lost = self.world_mut().lost_balls();
        for ball in lost {
            // The callback for one ball may have removed or rescued the next.
            let world = self.world();
            if world.ball(ball).is_some() && world.is_off_board(ball) {
                drop(world);
                self.world_mut().credit(Some(ball));
                self.script.lose(ball, || self.world_mut().remove_ball(ball, Fate::Lost));
                self.close_entry();
            }
        }
    }
}
