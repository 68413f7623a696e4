//! The instant at which two balls meet.

use glam::DVec2;

use super::Events;
use super::impact::bounciness;
use crate::physics::{Event, Impact};

/// A collision that has been decided on, but not yet applied.
pub(super) struct Collision {
    pub balls: [usize; 2],
    /// It points at the first.
    pub normal: DVec2,
    pub speed: f64,
    /// The speed at which the two are to part.
    pub rebound: f64,
    pub friction: f64,
    /// They go on touching afterwards.
    stays: bool,
    was_touching: bool,
    elastic: bool,
}

impl Events<'_> {
    pub(super) fn collide(&mut self, a: usize, b: usize) -> Option<Event> {
        self.interrupt(a);
        self.interrupt(b);
        let event = self.decide_collision(a, b).and_then(|collision| {
            let Collision { normal, speed, rebound, friction, .. } = collision;
            if self.scene.is_linked(a) || self.scene.is_linked(b) {
                self.collide_by_blow([a, b], normal, [speed, rebound, friction]);
                return self.conclude_collision(&collision);
            }
            let balls = &mut self.scene.balls;
            let (first, second) = (balls.path(a), balls.path(b));
            let mass = (balls[a].inverse_mass + balls[b].inverse_mass).recip();
            let rims = (balls[a].spin * first.radius + balls[b].spin * second.radius).to_radians();
            let (push, slip) =
                (mass * (speed + rebound), normal.perp_dot(first.velocity - second.velocity));
            // A disc's rim is three times easier to move than its centre.
            let across = (mass / 3.0 * (rims - slip)).clamp(-friction * push, friction * push);
            balls.strike(a, normal, push, across);
            balls.strike(b, -normal, push, across);
            self.conclude_collision(&collision)
        });
        self.void_plans_against(a);
        self.replan(b);
        self.plan(a);
        event
    }

    /// Decides how two balls that have been interrupted bounce, if they close fast enough.
    #[inline(always)]
    pub(super) fn decide_collision(&self, a: usize, b: usize) -> Option<Collision> {
        let (balls, predictor) = (&self.scene.balls, self.predictor());
        let (first, second, pairs) = (balls.path(a), balls.path(b), predictor.pairs());
        let (normal, gap) = balls.between(a, b, first.position - second.position);
        let speed = -(first.velocity - second.velocity).dot(normal);
        let pair = pairs.ball_pair(a, b, gap, normal, [predictor.tally(a), predictor.tally(b)]);
        let (handover, was_touching) = (pair.handover_speed(), pairs.balls_touch(a, b));
        let restitution = balls[a].restitution.min(balls[b].restitution);
        let rebound = speed * bounciness(restitution, &pair, speed > handover, was_touching);
        let (friction, stays) = (balls[a].friction.min(balls[b].friction), rebound <= handover);
        let elastic = pair.elastic;
        (speed > if was_touching { pair.quiet_speed() } else { 0.0 }).then_some(Collision {
            balls: [a, b],
            normal,
            speed,
            rebound,
            friction,
            stays,
            was_touching,
            elastic,
        })
    }

    /// Does all that follows the impulses of a collision.
    #[inline(always)]
    pub(super) fn conclude_collision(&mut self, collision: &Collision) -> Option<Event> {
        let &Collision { balls: [a, b], normal, speed, elastic, stays, was_touching, .. } =
            collision;
        self.count_hit(a, speed, elastic);
        self.count_hit(b, speed, elastic);
        if stays && was_touching {
            return None;
        } else if stays {
            self.contacts.touch_balls(self.scene, a, b);
        }
        let second = self.scene.balls.path(b);
        self.report_collision(
            b,
            a,
            Impact { point: second.position + normal * second.radius, normal, speed },
        )
    }

    #[inline]
    pub(super) fn report_collision(&mut self, a: usize, b: usize, impact: Impact) -> Option<Event> {
        self.schedule.count_impact();
        self.schedule.reports_collisions.then_some(Event::Collide { a, b, impact })
    }
}
