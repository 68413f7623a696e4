//! Puts balls that have come to rest to sleep, and wakes them when their support may have gone.

use glam::DVec2;

use super::Contacts;
use crate::physics::bodies::{Mode, Scene};
use crate::physics::broadphase::Broadphase;
use crate::physics::budget::cost;

/// Seconds of stillness before a ball sleeps.
const DOZE: f64 = 0.5;

/// Where and since when a ball has kept still.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rest {
    place: DVec2,
    spin: f64,
    since: f64,
    /// Squared, at the end of the last step.
    speed: f64,
}

impl Contacts {
    /// Has the solver look at a ball from the next step on. Its path is left as it is.
    #[inline]
    pub fn enlist(&mut self, scene: &mut Scene, ball: usize) {
        if scene.balls.mode(ball) == Mode::Stepped {
            return;
        }
        self.sleepers -= usize::from(scene.balls.mode(ball) == Mode::Asleep);
        scene.balls.set_mode(ball, Mode::Stepped);
        self.reset_rest(scene, ball);
        if !std::mem::replace(&mut self.nodes[ball].listed, true) {
            self.stepped.push(ball as u32);
        }
    }

    /// The same, and keeps it awake for a while.
    pub fn wake(&mut self, scene: &mut Scene, ball: usize) {
        self.enlist(scene, ball);
        self.nodes[ball].rest.since = scene.now();
    }

    fn reset_rest(&mut self, scene: &mut Scene, ball: usize) {
        let place = scene.balls.path(ball).position_at(scene.now());
        self.nodes[ball].rest =
            Rest { place, spin: scene.balls[ball].spin, since: scene.now(), speed: 0.0 };
    }

    /// Wakes a ball if it sleeps, and all that sleep against it.
    pub fn wake_pile(&mut self, scene: &mut Scene, broadphase: &Broadphase, ball: usize) {
        if scene.balls.mode(ball) == Mode::Asleep {
            self.wake(scene, ball);
        }
        self.wake_pile_round(scene, broadphase, ball);
    }

    /// Wakes every sleeper that touches a ball, directly or through others.
    pub fn wake_pile_round(&mut self, scene: &mut Scene, broadphase: &Broadphase, ball: usize) {
        if self.sleepers == 0 {
            return;
        }
        let mut front = vec![ball];
        while let Some(ball) = front.pop() {
            let place = scene.balls.path(ball).position_at(scene.now());
            self.wake_touching(scene, broadphase, ball, &[place], |woken| front.push(woken));
        }
    }

    fn wake_touching(
        &mut self,
        scene: &mut Scene,
        broadphase: &Broadphase,
        ball: usize,
        places: &[DVec2],
        mut woken: impl FnMut(usize),
    ) {
        if !scene.budget.try_charge(broadphase.links(ball).len() * cost::VISIT) {
            return;
        }
        for index in 0..broadphase.links(ball).len() {
            let other = broadphase.links(ball)[index].other();
            if scene.balls.mode(other) != Mode::Asleep {
                continue;
            }
            let (own, theirs) = (scene.balls.radius(ball), scene.balls.path(other));
            let reach = own + theirs.radius + scene.clock.scale().margin(own.min(theirs.radius));
            if places.iter().any(|place| place.distance_squared(theirs.position) < reach * reach) {
                self.wake(scene, other);
                woken(other);
            }
        }
    }

    /// Judges a stepped ball at the end of a step.
    ///
    /// One that moves wakes those that touch its old or new place, even in free fall, or sleepers
    /// would stand in false arches.
    pub fn judge_rest(&mut self, scene: &mut Scene, broadphase: &Broadphase, ball: usize) {
        let (path, body) = (*scene.balls.path(ball), scene.balls[ball].clone());
        let status = scene.balls.status(ball);
        let (gravity, rest) =
            (scene.clock.scale().fall * scene.clock.scale().rate, self.nodes[ball].rest);
        // Without gravity nothing supports a ball, but drag can leave it nowhere to go.
        let tolerance = if gravity > 0.0 {
            (0.02 * path.radius).min(0.0004 * gravity)
        } else {
            1e-6 * path.radius
        };
        // With no rolling resistance, a ball could creep for minutes in a hollow of a pile.
        let is_loose = || {
            !status.packed
                && body.restitution < 1.0
                && body.friction > 0.0
                && broadphase.links(ball).len() > 1
        };
        let tolerance = if gravity > 0.0 && is_loose() { 10.0 * tolerance } else { tolerance };
        let rim_travel = |spin: f64| spin.abs().to_radians() * path.radius * DOZE;
        // In a pile, the solver's noise in a ball's spin would keep it and its neighbours awake.
        let gripped = status.packed && body.friction > 0.0;
        let still = path.position.distance_squared(rest.place) <= tolerance * tolerance
            && (gripped || rim_travel(body.spin - rest.spin) <= tolerance);
        // A lone ball that gathers speed, however slowly, is rolling off something.
        let speed = path.velocity.length_squared();
        let tips = !status.packed
            && speed > rest.speed.max(scene.clock.scale().noise_speed(path.radius).powi(2));
        if !still {
            if self.sleepers > 0 {
                self.wake_touching(scene, broadphase, ball, &[rest.place, path.position], |_| {});
            }
            self.reset_rest(scene, ball);
        } else if scene.now() - rest.since >= DOZE && (status.supported || gravity == 0.0) && !tips
        {
            let coasts = gravity == 0.0 && body.drag == 0.0 && path.velocity != DVec2::ZERO;
            if !coasts {
                let spin =
                    if gripped || rim_travel(body.spin) <= tolerance { 0.0 } else { body.spin };
                self.fall_asleep(scene, ball, spin);
            }
        }
        self.nodes[ball].rest.speed = speed;
    }

    fn fall_asleep(&mut self, scene: &mut Scene, ball: usize, spin: f64) {
        scene.balls.set_velocity(ball, DVec2::ZERO);
        scene.balls.set_acceleration(ball, DVec2::ZERO);
        scene.balls.set_spin(ball, spin);
        scene.balls.set_mode(ball, Mode::Asleep);
        self.sleepers += 1;
    }
}
