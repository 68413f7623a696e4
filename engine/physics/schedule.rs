//! Works out each ball's next event.
//!
//! Of any pair, the one whose path changed last has looked ahead for both. A plan carries its
//! partner's version; if that has changed when the time comes, the ball only looks ahead again.

use glam::DVec2;

use super::ball::Path;
use super::neighbours::Link;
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
        self.balls[ball].version = self.balls[ball].version.wrapping_add(1);
        if self.balls[ball].has_riders {
            for rider in self.riders(super::Host::Ball(ball)).to_vec() {
                self.relay_solid(rider as usize);
            }
        }
    }

    pub(super) fn plan(&mut self, ball: usize) {
        self.plan_against(ball, |_, _| true);
    }

    /// As a step begins, when every stepped ball plans, one of each pair is enough.
    pub(super) fn plan_with_the_rest(&mut self, ball: usize) {
        let stepped = self.modes[ball] == Mode::Stepped;
        self.plan_against(ball, |modes, other| {
            other > ball || !stepped || modes[other] != Mode::Stepped
        });
    }

    /// A stepped ball's path holds only until the step ends.
    pub(super) fn planning_end(&self, ball: usize) -> f64 {
        if self.modes[ball] == Mode::Stepped { self.clock.step_end } else { f64::INFINITY }
    }

    #[inline]
    fn plan_against(&mut self, ball: usize, wanted: impl Fn(&[Mode], usize) -> bool) {
        let (now, path, links) = (self.now, &self.paths[ball], &self.links[ball]);
        let (state, leash) = (path.at(now), self.leash(ball));
        let window = WINDOW_STEPS * self.scale.dt;
        let free = state.time_to_leave(leash.center, leash.reach, window, TOLERANCE * leash.reach);
        let mut plan = Plan::at(now + free, Target::Leash);
        let mut horizon = free.min(self.planning_end(ball) - now);

        let mut first = None;
        for link in links.balls.iter().filter(|link| wanted(&self.modes, link.other as usize)) {
            if let Some(meeting) = self.meet_ball(ball, &state, link, horizon) {
                (first, horizon) = (Some((meeting, link.other as usize)), meeting.after);
            }
        }
        if let Some((meeting, other)) = first {
            plan = Plan::of(now, meeting, Target::Ball, other, self.balls[other].version);
        }
        for link in &links.pieces {
            if let Some(meeting) = self.meet_piece(ball, &state, link, horizon) {
                let piece = link.other as usize;
                plan = Plan::of(now, meeting, Target::Piece, piece, self.pieces[piece].version);
                horizon = meeting.after;
            }
        }

        // A giant among thousands costs as much as many ordinary events.
        self.clock.work += (links.balls.len() + links.pieces.len()) as u64 / 8;
        let sees_sensors = !links.sensors.is_empty();
        (self.balls[ball].plan, self.balls[ball].crossing.time) = (plan, f64::INFINITY);
        if sees_sensors { self.plan_crossing(ball) } else { self.queue.set_ball(ball, plan.time) }
    }

    #[inline]
    fn meet_ball(&self, ball: usize, own: &Relative, link: &Link, horizon: f64) -> Option<Meeting> {
        let other = &self.paths[link.other as usize];
        let theirs = other.at(self.now);
        let (offset, velocity) = (own.position - theirs.position, own.velocity - theirs.velocity);
        let acceleration = own.acceleration - theirs.acceleration;
        let reach = self.paths[ball].radius + other.radius;
        let (room, closing) = (offset.length_squared() - reach * reach, -offset.dot(velocity));

        if acceleration == DVec2::ZERO && room > 4.0 * TOLERANCE * reach * reach {
            let discriminant = closing * closing - velocity.length_squared() * room;
            if (closing <= 0.0) | (discriminant <= 0.0) {
                return None;
            }
            let after = room / (closing + discriminant.sqrt());
            return (after <= horizon).then_some(Meeting { after, certain: true });
        }
        let radius = self.paths[ball].radius.min(other.radius);
        if link.loaded
            && horizon <= self.scale.dt
            && closing <= self.scale.rest_speed(radius) * reach
        {
            return None;
        }
        if link.tangled || offset.length_squared() < (reach - DEEP * radius).powi(2) {
            // So far in, the normal means little, and they are the solver's to part.
            return None;
        }
        let motion = Relative::parabola(offset, velocity, acceleration);
        self.sweep_balls(ball, link.other as usize, &motion, horizon)
    }

    fn sweep_balls(&self, a: usize, b: usize, motion: &Relative, horizon: f64) -> Option<Meeting> {
        let (own, other) = (self.paths[a].radius, self.paths[b].radius);
        let sweep = Sweep { radius: own, ..self.sweep_for(own.min(other), horizon) };
        sweep.run(
            &Shape::Disc { center: DVec2::ZERO, radius: other },
            |after| motion.after(after),
            |nearest| self.ball_rule(a, b, nearest.distance - own, nearest.normal),
        )
    }

    #[inline]
    fn meet_piece(
        &self,
        ball: usize,
        own: &Relative,
        link: &Link,
        horizon: f64,
    ) -> Option<Meeting> {
        let (piece, path) = (&self.pieces[link.other as usize], &self.paths[ball]);
        if !piece.purpose.blocks()
            || link.passing
            || (piece.mobile && !self.meets(ball, piece.solid as usize))
        {
            return None;
        }
        let mut slips_through = false;
        let rule = |_: &Nearest| {
            let rule = self.piece_rule(ball, link);
            slips_through = rule.hit_speed == f64::INFINITY;
            rule
        };
        let sweep = self.sweep_for(path.radius, horizon);
        let meeting = if piece.mobile {
            self.sweep_piece(sweep, path, link.other as usize, rule)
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
