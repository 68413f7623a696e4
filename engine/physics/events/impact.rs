//! The instant at which a ball meets a solid. An impact changes velocities, never positions.

use glam::DVec2;

use super::Events;
use crate::physics::bodies::{ContactPoint, Mode, Response};
use crate::physics::contacts::NewTouch;
use crate::physics::thresholds::{CRUSHED, DEEP, PUMPED, Pair};
use crate::physics::{Event, Impact};

/// A hit on a collider that has been decided on, but not yet applied.
pub(super) struct Hit {
    pub ball: usize,
    pub collider: usize,
    pub point: ContactPoint,
    pub response: Response,
    /// The speed at which the two are to part.
    pub rebound: f64,
    pub friction: f64,
    /// A touch goes on through an approach or a rebound that is no faster than this.
    quiet: f64,
    was_touching: bool,
    /// The solid can add energy.
    driven: bool,
    hopping: bool,
    elastic: bool,
}

impl Events<'_> {
    #[inline]
    pub(super) fn count_hit(&mut self, ball: usize, speed: f64, elastic: bool) {
        let tally = self.schedule.tally_mut(ball, self.scene.clock.step());
        tally.count(self.scene.now(), speed, self.scene.balls.radius(ball), elastic);
    }

    /// Takes a ball off the path that it was on, with the velocity that it truly has.
    #[inline]
    pub(super) fn interrupt(&mut self, ball: usize) {
        if self.scene.balls.mode(ball) == Mode::Asleep {
            self.contacts.enlist(self.scene, ball);
        }
        if self.scene.balls.status(ball).guided {
            self.scene.balls.interrupt(
                ball,
                self.scene.now(),
                self.contacts.pull(self.scene, ball),
            );
        } else {
            self.scene.balls.catch_up_fully(ball, self.scene.now());
        }
    }

    pub(super) fn hit(&mut self, ball: usize, collider: usize) -> Option<Event> {
        if self.scene.balls.status(ball).guided
            && self.predictor().pairs().slips_by(
                ball,
                collider,
                &self.scene.contact_point(ball, collider),
            )
        {
            self.plan(ball);
            return None;
        }
        if self.is_blow(ball, collider) {
            self.hit_by_blow(ball, collider);
            return None;
        }
        self.interrupt(ball);
        let mut event = None;
        if let Some(hit) = self.decide_hit(ball, collider, false) {
            self.exchange(&hit);
            let impact = self.conclude_hit(&hit);
            event =
                impact.and_then(|it| self.report_hit(ball, self.scene.solids.owner(collider), it));
            if let Some(body) = hit.response.body {
                self.redirect(body);
            }
        }
        self.replan(ball);
        event
    }

    /// Decides how a ball bounces off a collider, if it is coming at it fast enough. When it meets
    /// several `at_once`, a tip that is flush with a face is hit too.
    #[inline(always)]
    pub(super) fn decide_hit(
        &mut self,
        ball: usize,
        collider: usize,
        at_once: bool,
    ) -> Option<Hit> {
        let (scene, predictor) = (&*self.scene, self.predictor());
        let (pairs, tally) = (predictor.pairs(), predictor.tally(ball));
        let (solid, point) = (scene.solids.owner(collider), scene.contact_point(ball, collider));
        let speed = point.approach();
        if speed <= 0.0 || (!at_once && pairs.slips_by(ball, collider, &point)) {
            return None;
        }
        let (load, was_touching) =
            (scene.load(ball, collider, &point), pairs.touches(ball, collider));
        let pair = pairs.collider_pair(ball, collider, &point, load, tally);
        let (handover, hop) = (pair.handover_speed(), pairs.hop_speed(ball, &pair, load));
        if was_touching && speed <= handover && hop.is_none() && point.gap >= -DEEP * pair.radius {
            return None;
        }
        let response = scene.response(solid, point.point);
        let (restitution, friction) = scene.material(ball, solid);
        let driven = scene.solids[solid].state.kick > 0.0
            || restitution > 1.0
            || response.body.is_some_and(|body| scene.is_motored(body))
            || scene.drive(&response, &point) != DVec2::ZERO;
        let is_pumped = driven && tally.driven >= PUMPED;
        let bounciness = if is_pumped {
            0.0
        } else {
            bounciness(restitution, &pair, speed > handover, was_touching)
        };
        let quiet = handover.max(2.0 * hop.unwrap_or(0.0));
        let (mut rebound, hop) = (speed * bounciness, hop.filter(|_| speed <= quiet));
        if let Some(hop) = hop {
            rebound = rebound.max(hop.min(speed));
        } else if speed - rebound < 2.0 * pair.scale.jolt && !pair.elastic {
            let undue = self.contacts.undue_rebound(scene, ball, pair.normal, bounciness);
            rebound = (rebound - undue).max(0.0);
        }
        if self.is_crushed(ball, collider, &point) {
            return None;
        }
        let (hopping, elastic) = (hop.is_some(), pair.elastic);
        Some(Hit {
            ball,
            collider,
            point,
            response,
            rebound,
            friction,
            quiet,
            was_touching,
            driven,
            hopping,
            elastic,
        })
    }

    /// Does all that follows the impulses of a hit. Returns it, unless it only goes on with a touch.
    #[inline(always)]
    pub(super) fn conclude_hit(&mut self, hit: &Hit) -> Option<Impact> {
        let &Hit { ball, collider, ref point, rebound, quiet, .. } = hit;
        let (solid, speed, normal) =
            (self.scene.solids.owner(collider), point.approach(), point.nearest.normal);
        if hit.driven {
            self.restrain(hit, solid);
            self.schedule.tally_mut(ball, self.scene.clock.step()).driven +=
                u32::from(!hit.hopping);
        }
        self.count_hit(ball, speed, hit.elastic || hit.hopping);

        // A ball that is only pressed harder against what it lies on has not hit it again.
        let leaves = rebound > quiet || self.scene.solids[solid].state.kick > 0.0;
        let is_news = (speed > quiet && (leaves || !hit.was_touching))
            || !self.predictor().pairs().has_touched(ball, solid);
        let kick = if is_news { self.kick(ball, solid, normal) } else { 0.0 };
        if rebound + kick <= quiet {
            self.contacts.touch_collider(self.scene, ball, collider);
            if !(hit.was_touching || hit.elastic) {
                self.tip_over(ball, point);
            }
        }
        is_news.then_some(Impact { point: point.point, normal, speed })
    }

    /// Keeps a mover from pumping a ball past `max_speed`, unless either was that fast already.
    fn restrain(
        &mut self,
        &Hit { ball, point: ref before, response, rebound, .. }: &Hit,
        solid: usize,
    ) {
        let (speed, most) = ((before.velocity + before.surface).length(), self.scene.max_speed);
        // What rides on a ball or car is not driven by the level, and two such could pump each other.
        let is_carried = self.scene.solids[solid].carrier.is_some();
        let is_lively = rebound > before.approach();
        if is_carried
            || is_lively
            || speed.max(2.0 * self.scene.drive(&response, before).length()) <= most
        {
            let (velocity, fastest) =
                (self.scene.balls.path(ball).velocity, speed.max(most * (1.0 - 1e-12)));
            self.scene.balls.set_velocity(ball, velocity.clamp_length_max(fastest));
        }
    }

    /// Ends a run of hits that would never end: a mover that pinches passes through, and a wedge
    /// holds the ball.
    #[inline]
    fn is_crushed(&mut self, ball: usize, collider: usize, point: &ContactPoint) -> bool {
        let (tally, pairs) = (self.predictor().tally(ball), self.predictor().pairs());
        let (hits, solid) =
            (tally.instant.max(tally.inelastic / 8), self.scene.solids.owner(collider));
        let is_hammered = hits.max(tally.driven) >= CRUSHED && point.surface != DVec2::ZERO;
        if (is_hammered && pairs.is_caught(ball, collider))
            || pairs.presses_on_host(ball, solid, point)
        {
            self.contacts.let_pass(self.scene, ball, collider);
        } else if hits >= 2 * CRUSHED {
            let velocity = self.scene.placement(solid).velocity_at(self.scene.center(ball));
            self.scene.balls.set_velocity(ball, velocity);
            self.scene.balls.set_acceleration(ball, DVec2::ZERO);
            self.contacts.touch_collider(self.scene, ball, collider);
        } else {
            return false;
        }
        true
    }

    /// Applies the impulse that parts a ball from a solid, and then friction.
    #[inline]
    fn exchange(
        &mut self,
        &Hit { ball, collider, ref point, ref response, rebound, friction, .. }: &Hit,
    ) {
        let (body, normal) = (&self.scene.balls[ball], point.nearest.normal);
        let push = (point.approach() + rebound) / (body.inverse_mass + response.along(normal));
        let mut friction_impulse = 0.0;
        if friction > 0.0 {
            let (across, solid) =
                (normal.perp(), &self.scene.solids[self.scene.solids.owner(collider)]);
            let sliding = (point.velocity + response.of_point(normal * push)).dot(across);
            let rim = body.spin.to_radians() * self.scene.balls.radius(ball);
            let (slip, grip) = (sliding - rim + solid.state.surface_speed, friction * push);
            friction_impulse =
                (-slip / (3.0 * body.inverse_mass + response.along(across))).clamp(-grip, grip);
        }
        self.apply_impulses(ball, response, normal, (push, friction_impulse));
    }

    /// Applies a normal and a tangential impulse to a ball, and their opposites to a solid.
    #[inline]
    pub(super) fn apply_impulses(
        &mut self,
        ball: usize,
        response: &Response,
        normal: DVec2,
        (push, friction): (f64, f64),
    ) {
        self.scene.balls.strike(ball, normal, push, friction);
        if let Some(body) = response.body {
            let change = response.to(-normal * push - normal.perp() * friction);
            self.scene.accelerate(body, change);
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
    pub(super) fn report_hit(
        &mut self,
        ball: usize,
        solid: usize,
        impact: Impact,
    ) -> Option<Event> {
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
    pub(super) fn begin_touch(&mut self, touch: NewTouch) -> Option<Event> {
        let live = |ball: usize| self.scene.balls.is_live(ball);
        match touch {
            NewTouch::Parts { solids, impact }
                if solids.iter().all(|&it| !self.scene.solids[it].colliders.is_empty()) =>
            {
                self.report_crash(solids, impact)
            }
            NewTouch::Balls { a, b, impact } if live(a) && live(b) => {
                self.report_collision(a, b, impact)
            }
            NewTouch::Solid { ball, solid, impact }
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

/// The restitution of one hit. A first elastic touch bounces however slow it is, to keep energy.
pub(super) fn bounciness(restitution: f64, pair: &Pair, fast: bool, touched: bool) -> f64 {
    if pair.elastic {
        if fast { restitution } else { f64::from(!touched) }
    } else if fast && restitution < 1.0 {
        restitution
    } else {
        0.0
    }
}
