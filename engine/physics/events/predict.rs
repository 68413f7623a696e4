//! Works out a ball's next event. It changes nothing.

use glam::DVec2;

use super::schedule::{Plan, Schedule, Target};
use super::ties::TIE;
use crate::physics::bodies::{Course, Mode, Scene, Trajectory};
use crate::physics::broadphase::Broadphase;
use crate::physics::broadphase::filter::NeighbourFilter;
use crate::physics::budget::cost;
use crate::physics::contacts::{Contacts, Pairs};
use crate::physics::geometry::shape::{Nearest, Shape};
use crate::physics::geometry::simd::{GROUP, set_bits};
use crate::physics::geometry::sweep::{Meeting, Relative, Side, Sweep, Touching};
use crate::physics::thresholds::{DEEP, SLACK, TOLERANCE, Tally, WINDOW_STEPS};

/// `room` is the squared distance of two balls less the square of `reach`, the sum of their radii.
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

/// The first meeting found so far.
struct First {
    plan: Plan,
    /// How far ahead to look for another: a little past it, so that a tie is seen.
    horizon: f64,
    after: f64,
}

impl First {
    #[inline(always)]
    fn offer(&mut self, scene: &Scene, meeting: Meeting, target: Target, other: usize) {
        let tied = meeting.after > self.after - TIE;
        if meeting.after < self.after {
            (self.plan, self.after) = (Plan::of(scene, meeting, target, other), meeting.after);
            self.horizon = self.horizon.min(meeting.after + TIE);
        }
        self.plan.tied = tied;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Predictor<'a> {
    pub scene: &'a Scene,
    pub broadphase: &'a Broadphase,
    pub contacts: &'a Contacts,
    pub schedule: &'a Schedule,
}

impl<'a> Predictor<'a> {
    #[inline]
    pub fn pairs(&self) -> Pairs<'a> {
        self.contacts.pairs(self.scene, self.broadphase)
    }

    #[inline]
    pub fn tally(&self, ball: usize) -> Tally {
        self.schedule.tally(ball, self.scene.clock.step())
    }

    /// A stepped ball's path holds only until its step ends.
    #[inline]
    pub fn path_end(&self, ball: usize) -> f64 {
        let is_stepped = self.scene.balls.mode(ball) == Mode::Stepped;
        if is_stepped { self.contacts.path_end(self.scene, ball) } else { f64::INFINITY }
    }

    /// Other balls are left out unless `balls_too`. Returns `None` once the work is spent.
    #[inline(always)]
    pub fn next_event(&self, ball: usize, balls_too: bool) -> Option<Plan> {
        let (scene, barriers) = (self.scene, self.broadphase.barriers_near(ball));
        let links = self.broadphase.balls_near(ball).len();
        if !scene.budget.try_charge((1 + barriers.len()) * cost::SWEEP + links * cost::VISIT) {
            return None;
        }
        let now = scene.now();
        let state = scene.balls.path(ball).at(now);
        let leash = self.broadphase.leash(&scene.balls, ball);
        let (mut plan, mut horizon) = (Plan::default(), self.path_end(ball) - now);
        let stays_on_leash = || {
            let stride = state.velocity.abs() + state.acceleration.abs() * horizon;
            ((state.position - leash.center).abs() + stride * horizon).length_squared()
                < leash.reach * leash.reach
        };
        if scene.balls.mode(ball) != Mode::Stepped || !stays_on_leash() {
            let window = WINDOW_STEPS * scene.clock.scale().dt;
            let free =
                state.time_to_leave(leash.center, leash.reach, window, TOLERANCE * leash.reach);
            (plan, horizon) = (Plan::at(now + free, Target::Leash), horizon.min(free));
        }

        let mut first = First { plan, horizon, after: f64::INFINITY };
        if balls_too {
            self.meet_balls(ball, &state, &mut first);
        }
        if !barriers.is_empty() {
            self.meet_colliders(ball, &state, &mut first);
        }
        // A giant among thousands costs as much as many ordinary events.
        scene.budget.add_events((links + barriers.len()) / 8);
        Some(first.plan)
    }

    /// The plan of a stepped ball, if it meets `other` no later than it had planned for.
    pub fn earlier_collision(&self, ball: usize, other: usize) -> Option<Plan> {
        let (plan, now) = (self.schedule.plan(ball), self.scene.now());
        let horizon = (plan.time + TIE).min(self.path_end(ball)) - now;
        let (own, theirs) = (self.scene.balls.path(ball), self.scene.balls.path(other));
        let motion = own.at(now).minus(&theirs.at(now));
        let meeting = self.meet_ball([ball, other], &motion, horizon)?;
        let mut first = First { plan, horizon, after: plan.time - now };
        first.offer(self.scene, meeting, Target::Ball, other);
        Some(first.plan)
    }

    #[inline(always)]
    fn meet_balls(&self, ball: usize, own: &Relative, first: &mut First) {
        let (paths, now) = (self.scene.balls.paths(), self.scene.now());
        let (radius, status) = (paths[ball].radius, self.scene.balls.status(ball));
        let creep = self.least_creep(ball);
        for links in self.broadphase.balls_near(ball).chunks(GROUP) {
            let horizon = first.horizon;
            let filter = NeighbourFilter { paths, links, own, radius, now, horizon, creep };
            for other in set_bits(filter.may_meet()).map(|index| links[index].other()) {
                let (motion, reach) =
                    (own.minus(&paths[other].at(now)), radius + paths[other].radius);
                let room = motion.position.length_squared() - reach * reach;
                let meeting = if !status.guided && is_straight_and_apart(&motion, room, reach) {
                    let after = straight_meeting(&motion, room);
                    (after < first.horizon).then_some(Meeting { after, certain: true })
                } else {
                    self.meet_ball([ball, other], &motion, first.horizon)
                };
                if let Some(meeting) = meeting {
                    first.offer(self.scene, meeting, Target::Ball, other);
                }
            }
        }
    }

    /// `motion` is that of the first ball as the second sees it.
    #[inline]
    fn meet_ball(&self, [a, b]: [usize; 2], motion: &Relative, horizon: f64) -> Option<Meeting> {
        let balls = &self.scene.balls;
        let (first, second) = (balls.path(a), balls.path(b));
        let (reach, radius) = (first.radius + second.radius, first.radius.min(second.radius));
        let room = motion.position.length_squared() - reach * reach;
        if room > 4.0 * TOLERANCE * reach * reach + motion.closing_within(horizon) {
            return None;
        }
        if self.pairs().are_held_apart(a, b) {
            return self.sink(motion, reach, radius, horizon);
        }
        if is_straight_and_apart(motion, room, reach) {
            let after = straight_meeting(motion, room);
            return (after < horizon).then_some(Meeting { after, certain: true });
        }
        // A pair that overlaps has touched already, and what it does slowly is the solver's affair.
        let overlaps = room < -4.0 * TOLERANCE * reach * reach && balls.mode(a) == Mode::Stepped;
        let closing = -motion.position.dot(motion.velocity);
        let creeps = overlaps
            && (closing <= 0.0 || closing <= self.creep_speed(a, b) * (reach - DEEP * radius));
        // So is a pair so far in that its normal means little.
        if creeps || motion.position.length_squared() < (reach - DEEP * radius).powi(2) {
            return None;
        }
        self.sweep_balls(a, b, motion, horizon).filter(|meeting| meeting.after <= horizon)
    }

    /// A speed, in radii a second, under which a ball leaves to the solver any ball that it overlaps.
    #[inline(always)]
    fn least_creep(&self, ball: usize) -> Option<f64> {
        let (balls, status) = (&self.scene.balls, self.scene.balls.status(ball));
        if status.mode != Mode::Stepped {
            None
        } else if self.scene.is_crowd() && balls[ball].restitution < 1.0 {
            let (scale, radius) = (self.pairs().scale(ball), balls.radius(ball));
            Some(
                scale.quiet_speed(scale.rest_speed(radius), balls[ball].restitution, radius)
                    / radius,
            )
        } else {
            (!status.guided).then_some(0.0)
        }
    }

    /// The speed under which two balls that overlap do not bounce.
    #[inline]
    fn creep_speed(&self, a: usize, b: usize) -> f64 {
        let balls = &self.scene.balls;
        let (scale, radius) = (self.pairs().pair_scale(a, b), balls.radius(a).min(balls.radius(b)));
        let is_packed = balls.status(a).packed & balls.status(b).packed;
        let handover = if is_packed { scale.crowd_speed(radius) } else { scale.rest_speed(radius) };
        if balls[a].restitution >= 1.0 {
            0.0
        } else if self.scene.is_crowd() {
            scale.quiet_speed(handover, balls[a].restitution.min(balls[b].restitution), radius)
        } else {
            handover
        }
    }

    /// When two balls that the solver holds apart have sunk in by the slack, as they do if it fails.
    fn sink(&self, motion: &Relative, reach: f64, radius: f64, horizon: f64) -> Option<Meeting> {
        let squared = motion.position.length_squared();
        let floor = squared.sqrt().min(reach) - SLACK * radius;
        if floor < reach - DEEP * radius || squared - floor * floor > motion.closing_within(horizon)
        {
            return None;
        }
        let (sweep, point) =
            (self.sweep_for(radius, horizon), Shape::Disc { center: DVec2::ZERO, radius: 0.0 });
        let meeting = Sweep { radius: floor, ..sweep }.run(
            &point,
            |it| motion.after(it),
            |_| Touching::exact(0.0),
        );
        meeting.filter(|meeting| meeting.after <= horizon)
    }

    fn sweep_balls(&self, a: usize, b: usize, motion: &Relative, horizon: f64) -> Option<Meeting> {
        self.scene.budget.charge(cost::SWEEP);
        let (own, other) = (self.scene.balls.radius(a), self.scene.balls.radius(b));
        let sweep = Sweep { radius: own, ..self.sweep_for(own.min(other), horizon) };
        let rule = |nearest: &Nearest| {
            let tallies = [self.tally(a), self.tally(b)];
            self.pairs().ball_rule(a, b, nearest.distance - own, nearest.normal, tallies)
        };
        sweep.run(&Shape::Disc { center: DVec2::ZERO, radius: other }, |it| motion.after(it), rule)
    }

    #[inline]
    fn meet_colliders(&self, ball: usize, own: &Relative, first: &mut First) {
        let mut course = Course::new(own, self.scene.balls.radius(ball));
        for collider in self.broadphase.barriers_near(ball).iter().map(|link| link.other()) {
            if course.may_meet(self.scene, collider, first.horizon)
                && let Some(meeting) = self.meet_collider(ball, own, collider, first.horizon)
            {
                first.offer(self.scene, meeting, Target::Collider, collider);
            }
        }
    }

    #[inline(never)]
    fn meet_collider(
        &self,
        ball: usize,
        own: &Relative,
        slot: usize,
        horizon: f64,
    ) -> Option<Meeting> {
        let scene = self.scene;
        let (collider, path) = (scene.solids.collider(slot), scene.balls.path(ball));
        if !scene.solids.blocks(ball, slot) || (collider.mobile && self.pairs().passes(ball, slot))
        {
            return None;
        }
        let mut slips_through = false;
        let rule = |_: &Nearest| {
            let rule = self.pairs().collider_rule(ball, slot, self.tally(ball));
            slips_through = rule.hit_speed == f64::INFINITY;
            rule
        };
        let mut sweep = self.sweep_for(path.radius, horizon);
        if self.pairs().is_held_off(ball, slot) {
            // Its path only grazes the surface, and breaking it off there would cost it energy.
            let distance = scene.probe(slot, own.position).distance;
            if distance > (1.0 - DEEP) * path.radius {
                sweep.radius = distance.min(path.radius) - SLACK * path.radius;
            }
        }
        let meeting = if collider.mobile {
            self.sweep_collider(sweep, path, slot, rule)
        } else {
            sweep.run(&collider.shape, |after| own.after(after), rule)
        };
        // What a ball slips through now may block it once it is clear, so look again each step.
        let step_left = scene.clock.step_end() - scene.now();
        if slips_through && step_left < meeting.map_or(horizon, |meeting| meeting.after) {
            return Some(Meeting { after: step_left, certain: false });
        }
        meeting.filter(|meeting| meeting.after <= horizon)
    }

    pub fn sweep_for(&self, radius: f64, horizon: f64) -> Sweep {
        let scale = self.scene.clock.scale();
        let window = horizon.min(WINDOW_STEPS * scale.dt).max(scale.dt);
        let noise_speed = scale.noise_speed(radius);
        Sweep { radius, size: radius, noise_speed, horizon, window, side: Side::Outside }
    }

    /// Sweeps along a path towards any collider.
    #[inline]
    pub fn sweep_collider(
        &self,
        sweep: Sweep,
        path: &Trajectory,
        collider: usize,
        rule: impl FnOnce(&Nearest) -> Touching,
    ) -> Option<Meeting> {
        let (scene, now) = (self.scene, self.scene.now());
        let (own, solid) = (scene.solids.collider(collider), scene.solids.owner(collider));
        let frame = own.mobile.then(|| scene.tracked_placement(solid, now));
        let Some(frame) = frame.filter(|frame| !frame.is_still()) else {
            let state = path.at(now);
            return sweep.run(&scene.shape_now(collider), |after| state.after(after), rule);
        };
        let (dt, [horizon, wanted]) =
            (scene.clock.scale().dt, scene.sweep_spans(solid, &frame, sweep.horizon));
        let motion = |after: f64| {
            let frame = if after == 0.0 { frame } else { scene.placement_at(solid, now + after) };
            frame.observe(&path.at(now + after), horizon - after)
        };
        let meeting =
            Sweep { horizon, window: horizon.max(dt), ..sweep }.run(&own.shape, motion, rule);
        meeting.or((horizon < wanted).then_some(Meeting { after: horizon, certain: false }))
    }
}
