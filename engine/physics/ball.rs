//! Balls: their paths, and adding, reading, changing and removing them.

use glam::DVec2;

use super::labour::cost;
use super::links::{Links, Surroundings};
use super::schedule::Plan;
use super::shape::Bound;
use super::sleep::Rest;
use super::sweep::Relative;
use super::thresholds::{self, Tally};
use super::{BallState, Limit, OVERLAP_LIMIT, Physics, SPEED_LIMIT};
use crate::memory;

/// A parabola from time `since`, in one cache line. Reading it never changes it: going along a
/// path in two parts rounds otherwise than in one, and would alter the run.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Path {
    pub position: DVec2,
    pub velocity: DVec2,
    pub acceleration: DVec2,
    pub since: f64,
    pub radius: f64,
}

impl Path {
    #[inline]
    pub fn at(&self, time: f64) -> Relative {
        Relative::parabola(self.position, self.velocity, self.acceleration).after(time - self.since)
    }

    #[inline]
    pub fn position_at(&self, time: f64) -> DVec2 {
        self.at(time).position
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Gone,
    /// Touches nothing, and is left alone until its next event.
    Flying,
    /// Goes through the solver every step.
    Stepped,
    Asleep,
}

/// In three cache lines. Looking ahead needs the first, and meeting another ball the second too.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Ball {
    pub plan: Plan,
    pub tally: Tally,
    /// Contacts bent its last path.
    pub supported: bool,
    /// Another ball pressed on it in the last step.
    pub packed: bool,
    /// Its last path was bent to ease an overlap apart.
    pub drifting: bool,
    /// The solver bent its path further than the search for doubtful pairs allowed for.
    pub swerved: bool,
    pub has_riders: bool,
    /// If not, its `Surroundings` are empty and it has no `crossing`.
    pub near_solids: bool,
    // Whether it is in `Physics::stepped` and `strays`.
    pub listed: bool,
    pub stray: bool,

    pub angle: f64,
    pub spin: f64,
    pub mass: f64,
    pub inverse_mass: f64,
    pub restitution: f64,
    pub friction: f64,
    /// A supported ball goes along a chord, and gains this velocity at the end of the step.
    pub owed: DVec2,

    /// The next crossing of a sensor. It is planned apart, so that sensors cannot alter the run.
    pub crossing: Plan,
    /// The solid that it last hit, and when.
    pub last_hit: Option<(u32, f64)>,
    pub drag: f64,
    /// The step in or after which it, or a piece near it, was last placed.
    pub placed_in: u32,
    /// Whether it is in `Physics::buried`.
    pub suspect: bool,
}

const _: () = assert!(size_of::<Ball>() == 3 * 64);

impl Physics {
    pub fn add_ball(&mut self, state: &BallState) -> Result<usize, Limit> {
        self.check_ball(self.balls.len(), state)?;
        if self.is_crowded(state.position, state.radius) {
            return Err(Limit::Overlap);
        }
        let ball = self.ball_slots.take().unwrap_or_else(|| {
            memory::push(&mut self.paths, Path::default());
            self.modes.push(Mode::Gone);
            self.versions.push(0);
            memory::push(&mut self.balls, Ball::default());
            self.rests.push(Rest::default());
            memory::push(&mut self.links, Links::default());
            memory::push(&mut self.surroundings, Surroundings::default());
            self.balls.len() - 1
        });
        let Ball { listed, stray, suspect, .. } = self.balls[ball];
        self.balls[ball] = Ball { listed, stray, suspect, ..Ball::default() };
        self.modes[ball] = Mode::Flying;
        self.write_ball(ball, state);
        self.count_radius(state.radius, 1);
        self.queue.set_ball(ball, f64::INFINITY);
        self.move_ball(ball, state.position);
        if !self.clock.in_step && state.drag == 0.0 && self.is_alone(ball) {
            // The solver need not look at it, which spares it a million bodies for a million new balls.
            self.modes[ball] = Mode::Flying;
            self.balls[ball].plan = Plan::default();
        }
        Ok(ball)
    }

    pub fn ball(&self, ball: usize) -> BallState {
        let (path, body) = (&self.paths[ball], &self.balls[ball]);
        let Relative { position, velocity, .. } = path.at(self.now);
        BallState {
            position,
            velocity: velocity + body.owed,
            angle: body.angle + body.spin * (self.now - path.since),
            spin: body.spin,
            radius: path.radius,
            mass: body.mass,
            restitution: body.restitution,
            friction: body.friction,
            drag: body.drag,
        }
    }

    /// A ball's position, angle and radius: all that drawing needs.
    #[inline]
    pub fn ball_pose(&self, ball: usize) -> (DVec2, f64, f64) {
        let (path, body) = (&self.paths[ball], &self.balls[ball]);
        (path.position_at(self.now), body.angle + body.spin * (self.now - path.since), path.radius)
    }

    pub fn is_asleep(&self, ball: usize) -> bool {
        self.modes[ball] == Mode::Asleep
    }

    /// Changes a ball at once. A new position places it without striking or crossing anything.
    pub fn set_ball(&mut self, ball: usize, state: &BallState) -> Result<(), Limit> {
        let old = self.ball(ball);
        if *state == old {
            return Ok(());
        }
        self.check_ball(ball, state)?;
        let placed = state.position != old.position || state.radius != old.radius;
        if placed {
            if self.is_crowded(state.position, state.radius) {
                return Err(Limit::Overlap);
            }
            self.wake_pile_round(ball);
            self.count_radius(old.radius, -1);
            self.count_radius(state.radius, 1);
        }
        self.write_ball(ball, state);
        if placed {
            self.move_ball(ball, state.position);
        } else {
            self.rouse(ball);
        }
        Ok(())
    }

    /// Whatever rides on the ball must have been removed or given another host.
    pub fn remove_ball(&mut self, ball: usize) {
        self.wake_pile_round(ball);
        self.unlink_ball(ball);
        self.count_radius(self.paths[ball].radius, -1);
        self.sleepers -= usize::from(self.modes[ball] == Mode::Asleep);
        self.modes[ball] = Mode::Gone;
        self.versions[ball] = self.versions[ball].wrapping_add(1);
        self.queue.set_ball(ball, f64::INFINITY);
        self.ball_slots.release(ball);
    }

    /// The balls whose discs overlap a disc, in no order.
    pub fn balls_overlapping(&self, center: DVec2, radius: f64) -> Vec<u32> {
        let (query, mut found) = (Bound { center, reach: radius }, Vec::new());
        self.ball_grid.find(&query, &mut found);
        self.toil(found.len() * cost::VISIT);
        found.retain(|&ball| {
            let path = &self.paths[ball as usize];
            query.overlaps(&Bound { center: path.position_at(self.now), reach: path.radius })
        });
        found
    }

    /// Whether a ball put here would overlap no ball and no barrier.
    pub fn has_room(&self, center: DVec2, radius: f64) -> bool {
        let (reach, mut near) = (radius * (1.0 - thresholds::OVERLAP), Vec::new());
        self.find_pieces(&Bound { center, reach }, &mut near, cost::PROBE);
        self.may_search()
            && near.iter().all(|&piece| self.probe(piece as usize, center).0.distance >= reach)
            && self.balls_overlapping(center, radius * (1.0 - 1e-9)).is_empty()
            && !self.is_in_polygon(center)
    }

    /// Whether a ball is well apart from all its neighbours.
    fn is_alone(&self, ball: usize) -> bool {
        let Path { position, radius, .. } = self.paths[ball];
        let apart = |other: &Path| {
            other.position_at(self.now).distance(position) > 1.05 * (radius + other.radius)
        };
        self.links[ball].iter().all(|link| apart(&self.paths[link.other()]))
            && self.surroundings[ball]
                .pieces
                .iter()
                .all(|link| self.probe(link.other(), position).0.distance > 1.05 * radius)
    }

    fn is_crowded(&self, center: DVec2, radius: f64) -> bool {
        self.balls.len() > OVERLAP_LIMIT
            && self.may_search()
            && self.balls_overlapping(center, radius).len() > OVERLAP_LIMIT
    }

    fn check_ball(&self, ball: usize, state: &BallState) -> Result<(), Limit> {
        thresholds::steps_per_tick(self.gravity.length(), state.radius)?;
        let within_limit = state.velocity.length() <= SPEED_LIMIT * state.radius;
        if within_limit { Ok(()) } else { Err(Limit::Speed { ball }) }
    }

    fn write_ball(&mut self, ball: usize, state: &BallState) {
        let BallState { position, velocity, radius, .. } = *state;
        let (acceleration, since) = (self.gravity, self.now);
        self.paths[ball] = Path { position, velocity, acceleration, since, radius };
        let body = &mut self.balls[ball];
        (body.angle, body.spin, body.owed) = (state.angle, state.spin, DVec2::ZERO);
        (body.mass, body.inverse_mass) = (state.mass, state.mass.recip());
        (body.restitution, body.friction, body.drag) =
            (state.restitution, state.friction, state.drag);
    }

    fn count_radius(&mut self, radius: f64, change: i32) {
        let count = self.radii.entry(radius.to_bits()).or_default();
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.radii.remove(&radius.to_bits());
        }
    }

    /// Puts a ball somewhere else without a journey.
    pub(super) fn move_ball(&mut self, ball: usize, position: DVec2) {
        self.catch_up(ball);
        (self.paths[ball].position, self.balls[ball].placed_in) = (position, self.clock.step);
        self.file_ball(ball);
        self.reset_sensors_of(ball);
        self.suspect_buried(ball);
        self.rouse(ball);
    }

    /// Restarts the ball's path from now.
    #[inline]
    pub(super) fn catch_up(&mut self, ball: usize) {
        let (path, body) = (&mut self.paths[ball], &mut self.balls[ball]);
        let Relative { position, velocity, .. } = path.at(self.now);
        body.angle += body.spin * (self.now - path.since);
        (path.position, path.velocity, path.since) = (position, velocity, self.now);
    }

    /// The same, with the velocity that it truly has. The chord's includes the solver's push-out,
    /// which an impact would turn into energy.
    #[inline]
    pub(super) fn catch_up_fully(&mut self, ball: usize) {
        self.catch_up(ball);
        self.paths[ball].velocity += std::mem::take(&mut self.balls[ball].owed);
    }
}
