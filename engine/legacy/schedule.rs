//! Works out each ball's next event.
//!
//! Of any pair, the one whose path changed last has looked ahead for both. A plan carries its
//! partner's version; if that has changed when the time comes, the ball only looks ahead again.

use glam::DVec2;

use super::ball::Path;
use super::geometry::simd::GROUP;
use super::labour::cost;
use super::links::{Flag, Link};
use super::screen::cannot_meet;
use super::shape::{Nearest, Shape};
use super::sweep::{Meeting, Relative, Side, Sweep, Touching};
use super::thresholds::{DEEP, TOLERANCE};
use super::{Mode, Physics};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// Nothing happens, but it is time to look ahead again.
    Look,
    Leash,
    Ball,
    Piece,
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub time: f64,
    pub target: Target,
    pub other: u32,
    pub version: u32,
}

impl Default for Plan {
    fn default() -> Self {
        Self::at(f64::INFINITY, Target::Look)
    }
}

impl Plan {
    fn at(time: f64, target: Target) -> Self {
        Self { time, target, other: 0, version: 0 }
    }

    pub fn of(now: f64, meeting: Meeting, target: Target, other: usize, version: u32) -> Self {
        if meeting.certain {
            Self { time: now + meeting.after, target, other: other as u32, version }
        } else {
            Self::at((now + meeting.after).max(now.next_up()), Target::Look)
        }
    }
}

/// Steps ahead for which the bound on leaving a circle along a parabola stays tight.
const WINDOW_STEPS: f64 = 24.0;

#[inline(always)]
fn is_straight_and_apart(motion: &Relative, room: f64, reach: f64) -> bool {
    motion.acceleration == DVec2::ZERO && room > 4.0 * TOLERANCE * reach * reach
}

/// When the squared distance of a steady motion has fallen by `room`; NaN if it never does.
#[inline(always)]
fn straight_meeting(motion: &Relative, room: f64) -> f64 {
    let closing = -motion.position.dot(motion.velocity);
    // Keeping the sign of `closing` makes the root of a pair that parts NaN too.
    let discriminant = closing * closing.abs() - motion.velocity.length_squared() * room;
    room / (closing.abs() + discriminant.sqrt())
}

impl Physics {
    /// Voids others' plans against a ball whose path has changed, and makes its own.
    #[inline]
    pub(super) fn replan(&mut self, ball: usize) {
        self.void_plans_against(ball);
        if self.clock.planning {
            self.plan(ball);
        }
    }

    #[inline]
    pub(super) fn void_plans_against(&mut self, ball: usize) {
        self.versions[ball] = self.versions[ball].wrapping_add(1);
        if self.balls[ball].has_riders {
            for rider in self.riders(super::Host::Ball(ball)).to_vec() {
                self.relay_solid(rider as usize);
            }
        }
    }

    pub(super) fn plan(&mut self, ball: usize) {
        self.plan_against(ball, true);
    }

    /// As a step begins, the solver has left only a few pairs of balls in doubt.
    pub(super) fn plan_stepped_balls(&mut self) {
        for index in 0..self.stepped.len() {
            let ball = self.stepped[index] as usize;
            self.plan_against(ball, self.modes[ball] != Mode::Stepped || self.balls[ball].swerved);
        }
        for index in 0..self.contacts.doubtful.len() {
            let [ball, other] = self.contacts.doubtful[index].map(|ball| ball as usize);
            let horizon = self.balls[ball].plan.time.min(self.clock.step_end) - self.now;
            if let Some(meeting) = self.meet_ball(ball, other, horizon) {
                let plan = Plan::of(self.now, meeting, Target::Ball, other, self.versions[other]);
                self.balls[ball].plan = plan;
                self.queue.set_ball(ball, plan.time.min(self.balls[ball].crossing.time));
            }
        }
    }

    /// A stepped ball's path holds only until the step ends.
    pub(super) fn planning_end(&self, ball: usize) -> f64 {
        if self.modes[ball] == Mode::Stepped { self.clock.step_end } else { f64::INFINITY }
    }

    #[inline(always)]
    fn plan_against(&mut self, ball: usize, balls_too: bool) {
        let around = self.balls[ball].near_solids.then(|| &self.surroundings[ball]);
        let pieces = around.map_or(&[][..], |around| &around.pieces);
        let links = self.links[ball].len();
        if !self.affords(cost::SWEEP + links * cost::VISIT + pieces.len() * cost::SWEEP) {
            return;
        }
        let (now, path) = (self.now, &self.paths[ball]);
        let (state, leash) = (path.at(now), self.leash(ball));
        let mut horizon = self.planning_end(ball) - now;
        let mut plan = Plan::default();
        let stays = |reach: f64| {
            let stride = state.velocity.abs() + state.acceleration.abs() * horizon;
            ((state.position - leash.center).abs() + stride * horizon).length_squared()
                < reach * reach
        };
        if self.modes[ball] != Mode::Stepped || !stays(leash.reach) {
            let window = WINDOW_STEPS * self.scale.dt;
            let free =
                state.time_to_leave(leash.center, leash.reach, window, TOLERANCE * leash.reach);
            (plan, horizon) = (Plan::at(now + free, Target::Leash), horizon.min(free));
        }

        if balls_too && let Some((meeting, other)) = self.first_ball(ball, &state, horizon) {
            plan = Plan::of(now, meeting, Target::Ball, other, self.versions[other]);
            horizon = meeting.after;
        }
        for &link in pieces {
            if let Some(meeting) = self.meet_piece(ball, &state, link, horizon) {
                let piece = link.other();
                plan = Plan::of(now, meeting, Target::Piece, piece, self.pieces[piece].version);
                horizon = meeting.after;
            }
        }

        // A giant among thousands costs as much as many ordinary events.
        self.clock.work += (links + pieces.len()) as u64 / 8;
        let sees_sensors = around.is_some_and(|around| !around.sensors.is_empty());
        let body = &mut self.balls[ball];
        body.plan = plan;
        if body.near_solids {
            body.crossing.time = f64::INFINITY;
        }
        if sees_sensors { self.plan_crossing(ball) } else { self.queue.set_ball(ball, plan.time) }
    }

    /// The first of its neighbours that a ball meets.
    #[inline(always)]
    fn first_ball(&self, ball: usize, own: &Relative, horizon: f64) -> Option<(Meeting, usize)> {
        let (radius, in_flight) = (self.paths[ball].radius, self.modes[ball] == Mode::Flying);
        let (mut first, mut horizon) = (None, horizon);
        for links in self.links[ball].chunks(GROUP) {
            let screened_until = horizon;
            for other in links.iter().map(|link| link.other()) {
                let (motion, reach) =
                    (own.minus(&self.paths[other].at(self.now)), radius + self.paths[other].radius);
                if cannot_meet(&motion, reach, screened_until) {
                    continue;
                }
                let room = motion.position.length_squared() - reach * reach;
                let meeting = if in_flight && is_straight_and_apart(&motion, room, reach) {
                    let after = straight_meeting(&motion, room);
                    (after < horizon).then_some(Meeting { after, certain: true })
                } else if room <= motion.closing_within(horizon) || horizon == f64::INFINITY {
                    self.meet_ball(ball, other, horizon)
                } else {
                    None
                };
                if let Some(meeting) = meeting {
                    (first, horizon) = (Some((meeting, other)), meeting.after);
                }
            }
        }
        first
    }

    #[inline]
    fn meet_ball(&self, a: usize, b: usize, horizon: f64) -> Option<Meeting> {
        let (first, second) = (&self.paths[a], &self.paths[b]);
        let motion = first.at(self.now).minus(&second.at(self.now));
        let (reach, radius) = (first.radius + second.radius, first.radius.min(second.radius));
        let room = motion.position.length_squared() - reach * reach;
        if self.contacts.has_tangles() && self.only_drift(a, b, &motion) {
            return None;
        }
        if is_straight_and_apart(&motion, room, reach) {
            let after = straight_meeting(&motion, room);
            return (after < horizon).then_some(Meeting { after, certain: true });
        }
        // A pair that overlaps has touched already, and what it does slowly is the solver's affair.
        let overlaps = room < -4.0 * TOLERANCE * reach * reach && self.modes[a] == Mode::Stepped;
        let slow =
            if self.balls[a].restitution < 1.0 { self.scale.rest_speed(radius) } else { 0.0 };
        let creeps =
            overlaps && -motion.position.dot(motion.velocity) <= slow * (reach - DEEP * radius);
        // So is a pair so far in that its normal means little.
        if creeps || motion.position.length_squared() < (reach - DEEP * radius).powi(2) {
            return None;
        }
        self.sweep_balls(a, b, &motion, horizon).filter(|meeting| meeting.after <= horizon)
    }

    fn sweep_balls(&self, a: usize, b: usize, motion: &Relative, horizon: f64) -> Option<Meeting> {
        self.toil(cost::SWEEP);
        let (own, other) = (self.paths[a].radius, self.paths[b].radius);
        let sweep = Sweep { radius: own, ..self.sweep_for(own.min(other), horizon) };
        sweep.run(
            &Shape::Disc { center: DVec2::ZERO, radius: other },
            |after| motion.after(after),
            |nearest| self.ball_rule(a, b, nearest.distance - own, nearest.normal),
        )
    }

    #[inline]
    fn meet_piece(&self, ball: usize, own: &Relative, link: Link, horizon: f64) -> Option<Meeting> {
        let (piece, path) = (&self.pieces[link.other()], &self.paths[ball]);
        if !piece.purpose.blocks()
            || link.is(Flag::Passing)
            || (piece.mobile && !self.meets(ball, piece.solid as usize))
        {
            return None;
        }
        if let (Shape::Disc { center, radius }, false) = (&piece.shape, piece.mobile) {
            let motion = Relative { position: own.position - *center, ..*own };
            let reach = (radius + path.radius) * (1.0 + 4.0 * TOLERANCE);
            if motion.position.length_squared() - reach * reach > motion.closing_within(horizon) {
                return None;
            }
        }
        let mut slips_through = false;
        let rule = |_: &Nearest| {
            let rule = self.piece_rule(ball, link);
            slips_through = rule.hit_speed == f64::INFINITY;
            rule
        };
        let sweep = self.sweep_for(path.radius, horizon);
        let meeting = if piece.mobile {
            self.sweep_piece(sweep, path, link.other(), rule)
        } else {
            sweep.run(&piece.shape, |after| own.after(after), rule)
        };
        // What a ball slips through now may block it once it is clear, so look again each step.
        let step_left = self.clock.step_end - self.now;
        if slips_through && step_left < meeting.map_or(horizon, |meeting| meeting.after) {
            return Some(Meeting { after: step_left, certain: false });
        }
        meeting.filter(|meeting| meeting.after <= horizon)
    }

    pub(super) fn sweep_for(&self, radius: f64, horizon: f64) -> Sweep {
        let window = horizon.min(WINDOW_STEPS * self.scale.dt).max(self.scale.dt);
        let noise_speed = self.scale.noise_speed(radius);
        Sweep { radius, size: radius, noise_speed, horizon, window, side: Side::Outside }
    }

    /// Sweeps along a path towards any piece. A moving one is followed only until the step ends,
    /// when it is laid again.
    pub(super) fn sweep_piece(
        &self,
        mut sweep: Sweep,
        path: &Path,
        piece: usize,
        rule: impl FnOnce(&Nearest) -> Touching,
    ) -> Option<Meeting> {
        let (now, solid) = (self.now, self.pieces[piece].solid as usize);
        if !self.pieces[piece].mobile || self.tracked_placement(solid, now).is_still() {
            let state = path.at(now);
            return sweep.run(&self.shape_now(piece), |after| state.after(after), rule);
        }
        sweep.horizon = sweep.horizon.min(self.clock.step_end - now);
        sweep.window = self.scale.dt;
        let motion = |after| {
            self.tracked_placement(solid, now + after).observe(&path.at(now + after), self.scale.dt)
        };
        sweep.run(&self.pieces[piece].shape, motion, rule)
    }
}
