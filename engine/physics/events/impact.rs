//! The instant at which a ball meets a solid. An impact changes velocities, never positions.

use glam::DVec2;

use super::Events;
use crate::physics::bodies::{ContactPoint, Mode, Response};
use crate::physics::broadphase::links::Flag;
use crate::physics::contacts::Touch;
use crate::physics::thresholds::{CRUSHED, DEEP, PUMPED, Pair};
use crate::physics::{Event, Impact};

impl Events<'_> {
    #[inline]
    pub(super) fn count_hit(&mut self, ball: usize, speed: f64, elastic: bool) {
        let tally = self.schedule.tally_mut(ball, self.scene.clock.step());
        tally.count(self.scene.now(), speed, self.scene.balls.radius(ball), elastic);
    }

    pub(super) fn hit(&mut self, ball: usize, collider: usize) -> Option<Event> {
        self.scene.balls.catch_up_fully(ball, self.scene.now());
        let solid = self.scene.solids.owner(collider);
        let index = self.broadphase.barriers(ball).position(collider);
        let outcome = index.and_then(|index| self.bounce(ball, index));
        if let Some(body) = outcome.as_ref().and_then(|outcome| outcome.moved) {
            self.redirect(body);
        }
        self.replan(ball);
        self.report_hit(ball, solid, outcome?.impact?)
    }

    /// Bounces a ball off the collider of one of its links, if it is coming at it fast enough.
    fn bounce(&mut self, ball: usize, index: usize) -> Option<Bounce> {
        let link = self.broadphase.barriers(ball)[index];
        let (collider, radius) = (link.other(), self.scene.balls.radius(ball));
        let (solid, point) =
            (self.scene.solids.owner(collider), self.scene.contact_point(ball, collider));
        let (speed, normal) = (point.approach(), point.nearest.normal);
        if speed <= 0.0 || self.predictor().pairs().slips_by(ball, link, &point) {
            return None;
        }
        let pair = self.predictor().pairs().collider_pair(
            ball,
            collider,
            &point,
            self.predictor().tally(ball),
        );
        let handover = self.scene.clock.scale().handover_speed(&pair, self.scene.gravity);
        let (ride, deep) = (
            self.predictor().pairs().ride_speed(ball, collider, &point),
            point.gap < -DEEP * radius,
        );
        let quiet = handover.max(2.0 * ride.unwrap_or(0.0));
        if link.is(Flag::Touching) && speed <= handover && ride.is_none() && !deep {
            return None;
        }
        if self.is_crushed(ball, index, &point) {
            return None;
        }

        let response = self.scene.response(solid, point.point);
        let driven = self.scene.solids[solid].state.kick > 0.0
            || (response.body.is_none() && point.surface != DVec2::ZERO);
        let pumped = driven && self.predictor().tally(ball).driven >= PUMPED;
        let (restitution, friction) = self.scene.material(ball, solid);
        let bounciness = if pumped {
            0.0
        } else {
            bounciness(restitution, &pair, speed > handover, link.is(Flag::Touching))
        };
        let rebound = (speed * bounciness).max(ride.map_or(0.0, |hop| hop.min(speed)));
        let hopping = ride.is_some() && speed <= quiet;
        self.exchange(ball, solid, &point, &response, rebound, friction);
        if driven {
            self.restrain(ball, solid, &point);
        }
        self.count_hit(ball, speed, pair.elastic || hopping);
        self.schedule.tally_mut(ball, self.scene.clock.step()).driven +=
            u32::from(driven && !hopping);

        let is_news = speed > quiet || !self.predictor().pairs().has_touched(ball, solid);
        let kick = if is_news { self.kick(ball, solid, normal) } else { 0.0 };
        let stays = rebound + kick <= quiet;
        self.broadphase.barriers_mut(ball)[index].raise(Flag::Touching, stays);
        if stays || self.scene.balls.mode(ball) == Mode::Asleep {
            self.contacts.enlist(self.scene, ball);
        }
        let impact = is_news.then_some(Impact { point: point.point, normal, speed });
        Some(Bounce { impact, moved: response.body })
    }

    /// Keeps a mover from pumping a ball past `max_speed`, unless either was that fast already.
    fn restrain(&mut self, ball: usize, solid: usize, before: &ContactPoint) {
        let speed = (before.velocity + before.surface).length();
        if speed.max(2.0 * self.imposed_speed(solid, before)) <= self.scene.max_speed
            || self.scene.solids[solid].carrier.is_some()
        {
            let velocity = self.scene.balls.path(ball).velocity;
            let fastest = speed.max(self.scene.max_speed * (1.0 - 1e-12));
            self.scene.balls.set_velocity(ball, velocity.clamp_length_max(fastest));
        }
    }

    /// The speed of a surface that the level drives. That of one which rides on a ball or car does not
    /// count, as two such could speed each other up without end.
    pub(super) fn imposed_speed(&self, solid: usize, point: &ContactPoint) -> f64 {
        if self.scene.solids[solid].carrier.is_some() { 0.0 } else { point.surface.length() }
    }

    /// Ends a run of hits that would never end: a mover passes through, and a wedge holds the ball.
    fn is_crushed(&mut self, ball: usize, index: usize, point: &ContactPoint) -> bool {
        let tally = self.predictor().tally(ball);
        let hits = tally.instant.max(tally.inelastic / 8);
        let solid = self.scene.solids.owner(self.broadphase.barriers(ball)[index].other());
        if (point.surface != DVec2::ZERO && hits >= CRUSHED)
            || self.predictor().pairs().presses_on_host(ball, solid, point)
        {
            self.broadphase.barriers_mut(ball)[index].raise(Flag::Passing, true);
        } else if hits >= 2 * CRUSHED {
            self.scene.balls.set_velocity(ball, DVec2::ZERO);
            self.scene.balls.set_acceleration(ball, DVec2::ZERO);
        } else {
            return false;
        }
        self.contacts.enlist(self.scene, ball);
        true
    }

    /// Applies the impulse that parts a ball from a solid at `rebound`, and then friction.
    #[inline]
    fn exchange(
        &mut self,
        ball: usize,
        solid: usize,
        point: &ContactPoint,
        response: &Response,
        rebound: f64,
        friction: f64,
    ) {
        let (body, normal) = (&self.scene.balls[ball], point.nearest.normal);
        let push = (point.approach() + rebound) / (body.inverse_mass + response.along(normal));
        let mut friction_impulse = 0.0;
        if friction > 0.0 {
            let across = normal.perp();
            let sliding = (point.velocity + response.of_point(normal * push)).dot(across);
            let rim = body.spin.to_radians() * self.scene.balls.radius(ball);
            let slip = sliding - rim + self.scene.solids[solid].state.surface_speed;
            let grip = friction * push;
            friction_impulse =
                (-slip / (3.0 * body.inverse_mass + response.along(across))).clamp(-grip, grip);
        }
        self.scene.balls.strike(ball, normal, push, friction_impulse);
        if let Some(body) = response.body {
            let (velocity, spin) = response.to(-normal * push - normal.perp() * friction_impulse);
            self.scene.solids.accelerate(body, (velocity, spin), self.scene.now());
        }
    }

    /// Gives a ball this tick's kick from a solid, and returns the speed added.
    #[inline]
    fn kick(&mut self, ball: usize, solid: usize, normal: DVec2) -> f64 {
        let kick = self.scene.solids[solid].state.kick;
        if kick <= 0.0 || !self.schedule.claim_kick(ball as u32, solid) {
            return 0.0;
        }
        let kick = self.allowed_kick(self.scene.balls.path(ball).velocity, normal, kick);
        self.scene.balls.set_velocity(ball, self.scene.balls.path(ball).velocity + normal * kick);
        kick
    }

    /// As much of a kick as keeps the speed under `max_speed`.
    pub(super) fn allowed_kick(&self, velocity: DVec2, normal: DVec2, kick: f64) -> f64 {
        let room =
            (self.scene.max_speed * (1.0 - 1e-12)).powi(2) - normal.perp_dot(velocity).powi(2);
        kick.min(room.max(0.0).sqrt() - normal.dot(velocity)).max(0.0)
    }

    #[inline]
    fn report_hit(&mut self, ball: usize, solid: usize, impact: Impact) -> Option<Event> {
        self.schedule.count_impact();
        self.scene.balls.note_hit(ball, solid, self.scene.now());
        self.scene.solids.count_hit(solid);
        let body = &self.scene.solids[solid];
        (body.watched || self.schedule.reports_all_hits).then_some(Event::Hit {
            solid,
            ball,
            impact,
        })
    }

    /// Reports a touch that the solver found, unless a callback has since removed either side.
    pub(super) fn begin_touch(&mut self, touch: Touch) -> Option<Event> {
        let live = |ball: usize| self.scene.balls.mode(ball) != Mode::Gone;
        match touch {
            Touch::Balls { a, b, impact } if live(a) && live(b) => {
                self.report_collision(a, b, impact)
            }
            Touch::Solid { ball, solid, impact }
                if live(ball) && !self.scene.solids[solid].colliders.is_empty() =>
            {
                if self.scene.solids[solid].state.kick > 0.0 {
                    self.scene.balls.catch_up_fully(ball, self.scene.now());
                    self.kick(ball, solid, impact.normal);
                    self.restart(ball);
                }
                self.report_hit(ball, solid, impact)
            }
            _ => None,
        }
    }
}

struct Bounce {
    /// `None` while a touch that has been reported goes on.
    impact: Option<Impact>,
    /// The hinge or car that gave way.
    moved: Option<usize>,
}

/// The restitution of one hit. A first elastic touch bounces however slow it is, to keep energy.
pub(super) fn bounciness(restitution: f64, pair: &Pair, fast: bool, touched: bool) -> f64 {
    if pair.elastic {
        if fast || !touched { 1.0 } else { 0.0 }
    } else if fast && restitution < 1.0 {
        restitution
    } else {
        0.0
    }
}
