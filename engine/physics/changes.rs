//! What a caller can change, between ticks or at any event. Each change takes effect at once.

use glam::DVec2;

use super::clock::Phase;
use super::{BallState, Limit, Physics, Role, SolidState, thresholds};

/// The most balls that may overlap one ball.
const OVERLAP_LIMIT: usize = 1000;

impl Physics {
    pub fn set_max_speed(&mut self, speed: f64) {
        self.scene.max_speed = speed;
    }

    /// Sets what picks the side to which a ball falls from a point of balance.
    pub fn set_seed(&mut self, seed: u64) {
        self.scene.seed = seed;
    }

    /// Says whether to report hits on solids that are not watched, and collisions of balls.
    pub fn report(&mut self, all_hits: bool, collisions: bool) {
        self.schedule.set_reporting(all_hits, collisions);
    }

    pub fn set_impacts(&mut self, count: u64) {
        self.schedule.set_impacts(count);
    }

    pub fn set_gravity(&mut self, gravity: DVec2) -> Result<(), Limit> {
        if gravity == self.scene.gravity {
            return Ok(());
        }
        thresholds::check_gravity(gravity.length(), self.scene.balls.smallest_radius())?;
        self.scene.set_gravity(gravity);
        self.scene.update_scale();
        self.scene.budget.add_effort(self.scene.balls.slots());
        for ball in 0..self.scene.balls.slots() {
            if self.scene.balls.is_live(ball) {
                self.contacts.note_changed(&mut self.scene, ball);
                self.events().restart(ball);
            }
        }
        Ok(())
    }

    /// Sets the board's size.
    pub fn set_extent(&mut self, extent: DVec2) {
        self.scene.budget.add_effort(self.scene.balls.slots());
        self.broadphase.set_extent(&self.scene.balls, extent);
    }

    /// Fills `strays` with some balls that include every one that is wholly off the board.
    #[inline]
    pub fn find_strays(&mut self, strays: &mut Vec<u32>) {
        self.broadphase.find_strays(&self.scene.balls).clone_into(strays);
    }

    /// Sets the velocity and spin of everything that moves freely to 0.
    pub fn stop_everything(&mut self) {
        for ball in 0..self.scene.balls.slots() {
            if self.scene.balls.is_live(ball) {
                self.events().restart(ball);
                self.scene.balls.set_velocity(ball, DVec2::ZERO);
                self.scene.balls.set_spin(ball, 0.0);
            }
        }
        for solid in self.scene.solids.mobile().to_vec().into_iter().map(|it| it as usize) {
            if self.scene.solids[solid].yields_to == Some(solid as u32) {
                let state = SolidState { velocity: DVec2::ZERO, spin: 0.0, ..self.solid(solid) };
                self.set_solid(solid, state);
            }
        }
    }

    pub fn add_ball(&mut self, state: &BallState) -> Result<usize, Limit> {
        self.scene.check_ball(self.scene.balls.slots(), state)?;
        if self.exceeds_overlap_limit(state) {
            return Err(Limit::Overlap);
        }
        let ball = self.scene.balls.add(state, self.scene.gravity, self.scene.now());
        self.broadphase.add_ball(ball);
        self.contacts.add_ball(ball);
        self.schedule.add_ball(ball);
        self.events().place_ball(ball, state.position);
        let is_between_steps = self.scene.clock.phase() == Phase::BetweenSteps;
        if is_between_steps && state.drag == 0.0 && self.query().is_alone(ball) {
            // The solver need not look at it, which spares it a million bodies for a million new balls.
            self.contacts.release(&mut self.scene, ball);
        }
        Ok(ball)
    }

    /// A new position places the ball without striking or crossing anything.
    pub fn set_ball(&mut self, ball: usize, state: &BallState) -> Result<(), Limit> {
        let old = self.ball(ball);
        if *state == old {
            return Ok(());
        }
        self.scene.check_ball(ball, state)?;
        let placed = state.position != old.position || state.radius != old.radius;
        if placed && self.exceeds_overlap_limit(state) {
            return Err(Limit::Overlap);
        }
        self.contacts.wake(&mut self.scene, ball);
        self.scene.balls.write(ball, state, self.scene.gravity, self.scene.now());
        self.contacts.note_push(&self.scene, ball, state.velocity - old.velocity);
        if (state.radius, state.mass, state.friction) != (old.radius, old.mass, old.friction) {
            self.contacts.note_changed(&mut self.scene, ball);
        }
        if (old.radius..=2.0 * old.radius).contains(&state.radius) {
            self.contacts.note_growth(ball, state.radius - old.radius);
        }
        if placed {
            self.events().place_ball(ball, state.position);
        } else {
            self.events().restart(ball);
        }
        Ok(())
    }

    /// Whatever rides on the ball must have been removed or given another host.
    pub fn remove_ball(&mut self, ball: usize) {
        self.contacts.remove_ball(&mut self.scene, ball);
        self.broadphase.remove_ball(&self.scene.budget, ball);
        self.schedule.remove_ball(ball);
        self.scene.balls.remove(ball);
    }

    /// Takes a ball's present touches as reported, as for one that a reload has carried over.
    pub fn assume_touches(&mut self, ball: usize) {
        self.scene.update_scale();
        self.contacts.assume_touches(&mut self.scene, &self.broadphase, ball);
    }

    fn exceeds_overlap_limit(&self, state: &BallState) -> bool {
        self.scene.balls.slots() > OVERLAP_LIMIT
            && self.scene.budget.has_work_left()
            && self.balls_overlapping(state.position, state.radius).len() > OVERLAP_LIMIT
    }

    pub fn add_solid(&mut self, state: SolidState) -> usize {
        let solid = self.scene.solids.add(state, self.scene.now());
        self.events().rebuild(solid);
        solid
    }

    /// A new pose places the solid without striking anything.
    pub fn set_solid(&mut self, solid: usize, state: SolidState) {
        if state != self.solid(solid) {
            self.events().note_write(solid);
            self.scene.solids.write(solid, state, self.scene.now());
            self.events().rebuild(solid);
        }
    }

    /// Whatever rides on the solid must have been removed or given another host.
    pub fn remove_solid(&mut self, solid: usize) {
        self.set_solid(solid, SolidState { role: Role::Off, ..SolidState::default() });
        self.stop_driving(solid);
        self.scene.solids.release(solid);
    }

    pub fn set_hits(&mut self, solid: usize, hits: u64) {
        self.scene.solids.set_hits(solid, hits);
    }

    /// Hits on a watched solid are reported.
    pub fn set_watched(&mut self, solid: usize, watched: bool) {
        self.scene.solids.set_watched(solid, watched);
    }

    /// Sweeps a solid from `start` by `shift` and `turn` over the coming tick, striking what it
    /// meets. `start` is where it already is, and only keeps rounding error from building up.
    pub fn drive(&mut self, solid: usize, start: (DVec2, Option<f64>), shift: DVec2, turn: f64) {
        self.scene.solids.drive(solid, start, (shift, turn), self.scene.now());
        if !self.is_mobile(solid) {
            self.events().rebuild(solid);
        }
    }

    pub fn stop_driving(&mut self, solid: usize) {
        if self.scene.solids.stop_driving(solid, self.scene.now()) {
            self.events().rebuild(solid);
        }
    }
}
