//! Puts balls that have come to rest to sleep, and wakes them when their support may have gone.

use glam::DVec2;

use super::labour::cost;
use super::{Mode, Physics};

/// Seconds of stillness before a ball sleeps.
const DOZE: f64 = 0.5;

/// Where and since when a ball has kept still.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    place: DVec2,
    spin: f64,
    since: f64,
    /// Squared, at the end of the last step.
    speed: f64,
}

impl Physics {
    /// Has the solver look at a ball from the next step on. Its path is left as it is.
    #[inline]
    pub(super) fn enlist(&mut self, ball: usize) {
        if self.modes[ball] == Mode::Stepped {
            return;
        }
        self.sleepers -= usize::from(self.modes[ball] == Mode::Asleep);
        self.modes[ball] = Mode::Stepped;
        self.reset_rest(ball);
        if !std::mem::replace(&mut self.balls[ball].listed, true) {
            self.stepped.push(ball as u32);
        }
    }

    /// The same, and keeps it awake for a while.
    pub(super) fn wake(&mut self, ball: usize) {
        self.enlist(ball);
        self.rests[ball].since = self.now;
    }

    /// Wakes a ball whose motion a caller has changed, and lets gravity have it.
    pub(super) fn rouse(&mut self, ball: usize) {
        self.catch_up_fully(ball);
        self.paths[ball].acceleration = self.gravity;
        self.wake(ball);
        self.effort += (self.links[ball].len() + self.surroundings[ball].pieces.len()) as u64 / 4;
        self.replan(ball);
    }

    fn reset_rest(&mut self, ball: usize) {
        let place = self.paths[ball].position_at(self.now);
        self.rests[ball] = Rest { place, spin: self.balls[ball].spin, since: self.now, speed: 0.0 };
    }

    /// Wakes a ball if it sleeps, and all that sleep against it.
    pub(super) fn wake_pile(&mut self, ball: usize) {
        if self.modes[ball] == Mode::Asleep {
            self.wake(ball);
        }
        self.wake_pile_round(ball);
    }

    /// Wakes every sleeper that touches a ball, directly or through others.
    pub(super) fn wake_pile_round(&mut self, ball: usize) {
        if self.sleepers == 0 {
            return;
        }
        let mut front = vec![ball];
        while let Some(ball) = front.pop() {
            let place = self.paths[ball].position_at(self.now);
            self.wake_touching(ball, &[place], |woken| front.push(woken));
        }
    }

    fn wake_touching(&mut self, ball: usize, places: &[DVec2], mut woken: impl FnMut(usize)) {
        if !self.affords(self.links[ball].len() * cost::VISIT) {
            return;
        }
        for index in 0..self.links[ball].len() {
            let other = self.links[ball][index].other();
            if self.modes[other] != Mode::Asleep {
                continue;
            }
            let (own, theirs) = (self.paths[ball].radius, &self.paths[other]);
            let reach = own + theirs.radius + self.scale.margin(own.min(theirs.radius));
            if places.iter().any(|place| place.distance_squared(theirs.position) < reach * reach) {
                self.wake(other);
                woken(other);
            }
        }
    }

    /// Judges a stepped ball at the end of a step.
    ///
    /// One that moves wakes those that touch its old or new place, even in free fall, or sleepers
    /// would stand in false arches.
    pub(super) fn judge_rest(&mut self, ball: usize) {
        let (path, body) = (&self.paths[ball], &self.balls[ball]);
        let (gravity, rest) = (self.scale.fall * self.scale.rate, self.rests[ball]);
        // Without gravity nothing supports a ball, but drag can leave it nowhere to go.
        let tolerance = if gravity > 0.0 {
            (0.02 * path.radius).min(0.0004 * gravity)
        } else {
            1e-6 * path.radius
        };
        // With no rolling resistance, a ball could creep for minutes in a hollow of a pile.
        let is_loose = || {
            !body.packed
                && body.restitution < 1.0
                && body.friction > 0.0
                && self.links[ball].len() > 1
        };
        let tolerance = if gravity > 0.0 && is_loose() { 10.0 * tolerance } else { tolerance };
        let rim_travel = |spin: f64| spin.abs().to_radians() * path.radius * DOZE;
        // In a pile, the solver's noise in a ball's spin would keep it and its neighbours awake.
        let gripped = body.packed && body.friction > 0.0;
        let still = path.position.distance_squared(rest.place) <= tolerance * tolerance
            && (gripped || rim_travel(body.spin - rest.spin) <= tolerance);
        // A lone ball that gathers speed, however slowly, is rolling off something.
        let speed = path.velocity.length_squared();
        let tips =
            !body.packed && speed > rest.speed.max(self.scale.noise_speed(path.radius).powi(2));
        if !still {
            if self.sleepers > 0 {
                self.wake_touching(ball, &[rest.place, path.position], |_| {});
            }
            self.reset_rest(ball);
        } else if self.now - rest.since >= DOZE && (body.supported || gravity == 0.0) && !tips {
            let coasts = gravity == 0.0 && body.drag == 0.0 && path.velocity != DVec2::ZERO;
            if !coasts {
                let spin =
                    if gripped || rim_travel(body.spin) <= tolerance { 0.0 } else { body.spin };
                self.fall_asleep(ball, spin);
            }
        }
        self.rests[ball].speed = speed;
    }

    fn fall_asleep(&mut self, ball: usize, spin: f64) {
        (self.paths[ball].velocity, self.paths[ball].acceleration) = (DVec2::ZERO, DVec2::ZERO);
        self.balls[ball].spin = spin;
        self.modes[ball] = Mode::Asleep;
        self.sleepers += 1;
    }
}
