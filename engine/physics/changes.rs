//! What a caller can change, between ticks or at any event. Each change takes effect at once.

use glam::DVec2;

use super::bodies::{Mode, Response, Start};
use super::clock::Phase;
use super::{
    BallState, BallTraits, Host, JointState, Limit, Path, Physics, Role, SolidState, thresholds,
};

/// The most balls that may overlap one ball.
const OVERLAP_LIMIT: usize = 1000;

impl Physics {
    pub fn set_max_speed(&mut self, speed: f64) {
        self.scene.max_speed = speed;
    }

    /// Sets the restitution and friction between two parts that have none of their own.
    pub fn set_usual_material(&mut self, restitution: f64, friction: f64) {
        (self.scene.usual.restitution, self.scene.usual.friction) = (restitution, friction);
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
        if self.scene.solids.has_bodies() {
            self.scene.budget.add_effort(self.scene.solids.all().len());
            (0..self.scene.solids.all().len()).for_each(|solid| self.events().unsettle(solid));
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
        let mobile = [self.scene.solids.mobile(), self.scene.solids.foreseen()].concat();
        for solid in mobile.into_iter().map(|it| it as usize) {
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
        self.enter_play(ball, state.position);
        let is_between_steps = self.scene.clock.phase() == Phase::BetweenSteps;
        if is_between_steps && state.drag == 0.0 && self.query().is_alone(ball) {
            // The solver need not look at it, which spares it a million bodies for a million new balls.
            self.contacts.release(&mut self.scene, ball);
        }
        Ok(ball)
    }

    fn enter_play(&mut self, ball: usize, position: DVec2) {
        self.broadphase.add_ball(ball);
        self.contacts.add_ball(ball);
        self.schedule.add_ball(ball);
        self.events().place_ball(ball, position);
    }

    fn leave_play(&mut self, ball: usize) {
        self.contacts.remove_ball(&mut self.scene, ball);
        self.broadphase.remove_ball(&self.scene.budget, ball);
        self.schedule.remove_ball(ball);
    }

    pub fn set_ball_traits(&mut self, ball: usize, traits: BallTraits) -> Result<(), Limit> {
        let (old, state) = (self.ball_traits(ball), self.ball(ball));
        if traits == old {
            return Ok(());
        }
        let (gravity, parked) = (self.scene.gravity_with(&traits), traits.parked);
        thresholds::check_gravity(gravity.length(), state.radius)?;
        if old.parked && !parked && self.exceeds_overlap_limit(&state) {
            return Err(Limit::Overlap);
        }
        let regrouped = traits.groups != old.groups;
        self.scene.has_groups |= regrouped;
        self.scene.balls.set_traits(ball, traits);
        match (old.parked, parked) {
            (true, true) => {}
            (false, true) => {
                self.leave_play(ball);
                self.scene.balls.park(ball, &state);
                self.events().place_riders(ball);
            }
            (true, false) => {
                self.scene.balls.launch(ball, &state, gravity, self.scene.now());
                self.enter_play(ball, state.position);
            }
            (false, false) => {
                self.contacts.note_changed(&mut self.scene, ball);
                if regrouped {
                    self.events().refilter(ball);
                }
                self.events().restart(ball);
            }
        }
        Ok(())
    }

    /// A new position places the ball without striking or crossing anything.
    pub fn set_ball(&mut self, ball: usize, state: &BallState) -> Result<(), Limit> {
        let old = self.ball(ball);
        if *state == old {
            return Ok(());
        }
        self.scene.check_ball(ball, state)?;
        if self.scene.balls.mode(ball) == Mode::Parked {
            self.scene.balls.park(ball, state);
            self.events().place_riders(ball);
            return Ok(());
        }
        let placed = state.position != old.position || state.radius != old.radius;
        if placed && self.exceeds_overlap_limit(state) {
            return Err(Limit::Overlap);
        }
        self.contacts.wake(&mut self.scene, ball);
        self.scene.balls.write(ball, state, self.scene.gravity_on(ball), self.scene.now());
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

    /// Whatever rides on the ball must have been removed or given another host, and so must its joints.
    pub fn remove_ball(&mut self, ball: usize) {
        if self.scene.balls.is_live(ball) {
            self.leave_play(ball);
        }
        self.scene.balls.remove(ball);
    }

    /// Takes a ball's present touches as reported, as for one that a reload has carried over.
    pub fn assume_touches(&mut self, ball: usize) {
        self.scene.update_scale();
        if self.scene.balls.is_live(ball) {
            self.contacts.assume_touches(&mut self.scene, &self.broadphase, ball);
        }
    }

    /// Takes pairs of a ball and the digest that it slept with before a reload, and lets those sleep
    /// on that have the same now.
    pub fn sleep_on(&mut self, sleepers: &[(usize, u64)]) {
        let is_undisturbed =
            |&&(ball, digest): &&(usize, u64)| self.surroundings(ball) == Some(digest);
        let balls: Vec<_> = sleepers.iter().filter(is_undisturbed).map(|&(ball, _)| ball).collect();
        self.contacts.sleep_on(&mut self.scene, &balls);
    }

    /// Takes a body's present touches as reported.
    pub fn assume_part_touches(&mut self, solid: usize) {
        if let Some(body) = self.scene.solids.body_of(solid) {
            self.contacts.assume_part_touches(&mut self.scene, body);
        }
    }

    fn exceeds_overlap_limit(&self, state: &BallState) -> bool {
        self.scene.balls.slots() > OVERLAP_LIMIT
            && self.scene.budget.has_work_left()
            && self.balls_overlapping(state.position, state.radius).len() > OVERLAP_LIMIT
    }

    pub fn add_solid(&mut self, state: SolidState) -> usize {
        self.scene.has_groups |= state.groups.is_some();
        let solid = self.scene.solids.add(state, self.scene.now());
        self.events().rebuild(solid, false);
        solid
    }

    /// A new pose places the solid without striking anything.
    pub fn set_solid(&mut self, solid: usize, state: SolidState) {
        let old = self.solid(solid);
        if state == old {
            return;
        }
        let regrouped = state.groups != old.groups;
        self.scene.has_groups |= regrouped;
        self.events().unsettle(solid);
        let keeps_shape = self.scene.rigid(solid).is_some()
            && state == SolidState { velocity: state.velocity, spin: state.spin, ..old };
        if keeps_shape {
            self.scene.solids.write(solid, state, self.scene.now());
            return self.scene.track_riders(solid);
        }
        self.events().note_write(solid);
        self.scene.solids.write(solid, state, self.scene.now());
        self.events().rebuild(solid, regrouped);
    }

    /// Gives the body that a solid is part of an impulse at a point, or else at its centre of mass.
    pub fn push_body(&mut self, solid: usize, impulse: DVec2, point: Option<DVec2>) {
        self.events().settle_bodies();
        self.events().push_body(solid, |response| response.to(impulse), point);
    }

    /// The same, with the impulse that gives the point about this velocity.
    pub fn pull_body(&mut self, solid: usize, velocity: DVec2, point: DVec2) {
        self.events().settle_bodies();
        let lack = velocity - self.placement(solid).velocity_at(point);
        let ease = |it: &Response| it.along(DVec2::X) + it.along(DVec2::Y);
        self.events().push_body(
            solid,
            |it| it.to(lack / ease(it).max(f64::MIN_POSITIVE)),
            Some(point),
        );
    }

    /// Sets or removes the joint that has a solid's slot.
    pub fn set_joint(&mut self, slot: usize, state: Option<JointState>) {
        let old = self.scene.joints.get(slot).copied();
        if state == old {
            return;
        }
        let hosts = |it: Option<JointState>| {
            it.filter(|it| it.enabled).map(|it| it.anchors.map(|it| it.host))
        };
        self.events().stir_joint(slot);
        let work = self.scene.joints.set(slot, state);
        self.scene.budget.add_effort(4 + work / 16);
        self.events().stir_joint(slot);
        if hosts(old) != hosts(state) {
            self.contacts.forget_joint(slot);
            for host in [hosts(old), hosts(state)].into_iter().flatten().flatten().flatten() {
                match host {
                    Host::Ball(ball) => self.events().refilter(ball),
                    Host::Solid(solid) if let Some(body) = self.body_of(solid) => {
                        self.contacts.disturb_body(&mut self.scene, body, true);
                    }
                    Host::Solid(_) => {}
                }
            }
        }
    }

    /// Whatever rides on the solid must have been removed or given another host.
    pub fn remove_solid(&mut self, solid: usize) {
        self.set_joint(solid, None);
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
    pub fn drive(&mut self, solid: usize, start: Start, shift: DVec2, turn: f64) {
        self.scene.solids.drive(solid, start, (shift, turn), self.scene.now());
        let own = &self.scene.solids[solid];
        if !own.mobile || (own.welded && own.yields_to != Some(solid as u32)) {
            self.events().rebuild(solid, false);
        }
    }

    /// Has a solid follow a path from its `home`, exactly and for good. It must be on it already.
    pub fn set_path(&mut self, solid: usize, path: Path, home: Start) {
        self.scene.solids.set_path(solid, path, home, self.scene.now());
        self.events().rebuild(solid, false);
    }

    /// Leaves a solid where either of those has brought it.
    pub fn stop_driving(&mut self, solid: usize) {
        if self.scene.solids.stop_driving(solid, self.scene.now()) {
            self.events().rebuild(solid, false);
        }
    }
}
