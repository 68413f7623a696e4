//! The instant at which two balls meet.

use super::Events;
use super::impact::bounciness;
use crate::physics::bodies::Mode;
use crate::physics::broadphase::links::Flag;
use crate::physics::{Event, Impact};

impl Events<'_> {
    pub(super) fn collide(&mut self, a: usize, b: usize) -> Option<Event> {
        self.scene.balls.catch_up_fully(a, self.scene.now());
        self.scene.balls.catch_up_fully(b, self.scene.now());
        let (first, second) = (*self.scene.balls.path(a), *self.scene.balls.path(b));
        let (normal, gap) = self.scene.balls.between(a, b, first.position - second.position);
        let velocity = first.velocity - second.velocity;
        let (speed, pair) = (
            -velocity.dot(normal),
            self.predictor().pairs().ball_pair(
                a,
                b,
                gap,
                normal,
                [a, b].map(|it| self.predictor().tally(it)),
            ),
        );
        let (handover, touched) = (
            self.scene.clock.scale().handover_speed(&pair, self.scene.gravity),
            self.predictor().pairs().balls_touch(a, b),
        );
        let strikes = speed > if touched { handover } else { 0.0 };
        if strikes {
            let (one, two) = (&self.scene.balls[a], &self.scene.balls[b]);
            let restitution = one.restitution.min(two.restitution);
            let rebound = speed * bounciness(restitution, &pair, speed > handover, touched);
            let mass = (one.inverse_mass + two.inverse_mass).recip();
            let push = mass * (speed + rebound);
            let rims = (one.spin * first.radius + two.spin * second.radius).to_radians();
            let grip = one.friction.min(two.friction) * push;
            // A disc's rim is three times easier to move than its centre.
            let friction_impulse =
                (mass / 3.0 * (rims - normal.perp_dot(velocity))).clamp(-grip, grip);
            for (ball, normal) in [(a, normal), (b, -normal)] {
                self.scene.balls.strike(ball, normal, push, friction_impulse);
                self.count_hit(ball, speed, pair.elastic);
                if rebound <= handover || self.scene.balls.mode(ball) == Mode::Asleep {
                    self.contacts.enlist(self.scene, ball);
                }
            }
            if rebound <= handover
                && let Some((owner, index)) = self.predictor().pairs().pair_link(a, b)
            {
                self.broadphase.links_mut(owner)[index].raise(Flag::Touching, true);
            }
        }
        self.void_plans_against(a);
        self.replan(b);
        self.plan(a);
        let point = second.position + normal * second.radius;
        strikes.then(|| self.report_collision(b, a, Impact { point, normal, speed }))?
    }

    pub(super) fn report_collision(&mut self, a: usize, b: usize, impact: Impact) -> Option<Event> {
        self.schedule.count_impact();
        self.schedule.reports_collisions.then_some(Event::Collide { a, b, impact })
    }
}
