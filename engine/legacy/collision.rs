//! The instant at which two balls meet.

use glam::DVec2;

use super::geometry::placement::rotation;
use super::impact::bounciness;
use super::labour::cost;
use super::links::Flag;
use super::sweep::{Relative, Touching};
use super::thresholds::{OVERLAP, Pair, SLACK};
use super::{Event, Impact, Mode, Physics};

impl Physics {
    /// The direction from `b` to `a`, and the gap between them.
    #[inline]
    pub(super) fn between(&self, a: usize, b: usize, offset: DVec2) -> (DVec2, f64) {
        let distance = offset.length();
        let gap = distance - self.paths[a].radius - self.paths[b].radius;
        if distance > 0.0 {
            return (offset / distance, gap);
        }
        // Balls at one point fan out by the golden angle.
        let way = rotation(137.508 * (a + b) as f64 + 61.0 * a.min(b) as f64);
        (if a < b { way } else { -way }, gap)
    }

    #[inline]
    pub(super) fn ball_pair(&self, a: usize, b: usize, gap: f64, normal: DVec2) -> Pair {
        let (first, second) = (&self.balls[a], &self.balls[b]);
        let tallies = [first.tally.during(self.clock.step), second.tally.during(self.clock.step)];
        Pair {
            two_balls: true,
            radius: self.paths[a].radius.min(self.paths[b].radius),
            gap,
            normal,
            elastic: first.restitution.min(second.restitution) >= 1.0
                && tallies.iter().all(|tally| tally.stays_elastic()),
            supported: first.supported || second.supported,
            packed: first.packed && second.packed,
            hits: tallies[0].inelastic.max(tallies[1].inelastic),
        }
    }

    /// Where the state of a pair of balls is kept.
    #[inline]
    pub(super) fn pair_link(&self, a: usize, b: usize) -> Option<(usize, usize)> {
        let owner = a.min(b);
        let links = self.affords(0).then(|| &self.links[owner])?;
        let index = links.position(a.max(b));
        self.toil(index.unwrap_or(links.len()) * cost::GLANCE);
        index.map(|index| (owner, index))
    }

    /// Only stepped and sleeping balls keep touching.
    #[inline]
    fn balls_touch(&self, a: usize, b: usize) -> bool {
        self.modes[a] != Mode::Flying
            && self.modes[b] != Mode::Flying
            && self
                .pair_link(a, b)
                .is_some_and(|(owner, index)| self.links[owner][index].is(Flag::Touching))
    }

    pub(super) fn ball_rule(&self, a: usize, b: usize, gap: f64, normal: DVec2) -> Touching {
        let radius = self.paths[a].radius.min(self.paths[b].radius);
        if self.balls_touch(a, b) {
            let speed = self.scale.handover_speed(&self.ball_pair(a, b, gap, normal), self.gravity);
            Touching { hit_speed: speed, part_speed: speed, slack: SLACK * radius }
        } else if gap < -OVERLAP * radius {
            // An overlap with no touch before it came from placing, and is the solver's to part.
            Touching::ignored(f64::INFINITY)
        } else {
            Touching::exact(self.scale.noise_speed(radius))
        }
    }

    /// Whether two balls close in only because one is being eased out of a heap, which is no approach.
    pub(super) fn only_drift(&self, a: usize, b: usize, motion: &Relative) -> bool {
        let (first, second) = (&self.balls[a], &self.balls[b]);
        let slow = self.scale.rest_speed(self.paths[a].radius.min(self.paths[b].radius));
        let closing = -motion.position.dot(motion.velocity + first.owed - second.owed);
        (first.drifting || second.drifting) && closing < slow * motion.position.length()
    }

    pub(super) fn collide(&mut self, a: usize, b: usize) -> Option<Event> {
        self.catch_up_fully(a);
        self.catch_up_fully(b);
        let (first, second) = (self.paths[a], self.paths[b]);
        let (normal, gap) = self.between(a, b, first.position - second.position);
        let velocity = first.velocity - second.velocity;
        let (speed, pair) = (-velocity.dot(normal), self.ball_pair(a, b, gap, normal));
        let (handover, touched) =
            (self.scale.handover_speed(&pair, self.gravity), self.balls_touch(a, b));
        let strikes = speed > if touched { handover } else { 0.0 };
        if strikes {
            let (one, two) = (&self.balls[a], &self.balls[b]);
            let restitution = one.restitution.min(two.restitution);
            let rebound = speed * bounciness(restitution, &pair, speed > handover, touched);
            let mass = (one.inverse_mass + two.inverse_mass).recip();
            let push = mass * (speed + rebound);
            let rims = (one.spin * first.radius + two.spin * second.radius).to_radians();
            let grip = one.friction.min(two.friction) * push;
            // A disc's rim is three times easier to move than its centre.
            let rub = (mass / 3.0 * (rims - normal.perp_dot(velocity))).clamp(-grip, grip);
            for (ball, normal) in [(a, normal), (b, -normal)] {
                self.strike(ball, normal, push, rub);
                self.count_hit(ball, speed, pair.elastic);
                if rebound <= handover || self.modes[ball] == Mode::Asleep {
                    self.enlist(ball);
                }
            }
            if rebound <= handover
                && let Some((owner, index)) = self.pair_link(a, b)
            {
                self.links[owner][index].raise(Flag::Touching, true);
            }
        }
        self.void_plans_against(a);
        self.replan(b);
        self.plan(a);
        let point = second.position + normal * second.radius;
        strikes.then(|| self.report_collision(b, a, Impact { point, normal, speed }))?
    }

    pub(super) fn report_collision(&mut self, a: usize, b: usize, impact: Impact) -> Option<Event> {
        self.impacts += 1;
        self.reports_collisions.then_some(Event::Collide { a, b, impact })
    }
}
