//! The instant at which a ball meets a solid. An impact changes velocities, never positions.

use glam::DVec2;

use super::brush::Brush;
use super::labour::cost;
use super::links::Flag;
use super::motion::Give;
use super::thresholds::{CRUSHED, DEEP, PUMPED, Pair};
use super::{Event, Host, Impact, Mode, Physics, TICKS_PER_SECOND};

/// A slow touch that the solver found, to be reported as the step begins.
pub(super) enum Touch {
    Balls { a: usize, b: usize, impact: Impact },
    Solid { ball: usize, solid: usize, impact: Impact },
}

impl Physics {
    /// Gives a ball `push` along the normal and `rub` across it, at the point facing the normal.
    #[inline]
    pub(super) fn strike(&mut self, ball: usize, normal: DVec2, push: f64, rub: f64) {
        let (path, body) = (&mut self.paths[ball], &mut self.balls[ball]);
        path.velocity += (normal * push + normal.perp() * rub) * body.inverse_mass;
        if rub != 0.0 {
            body.spin -= (2.0 * rub * body.inverse_mass / path.radius).to_degrees();
        }
    }

    #[inline]
    pub(super) fn count_hit(&mut self, ball: usize, speed: f64, elastic: bool) {
        let tally = &mut self.balls[ball].tally;
        *tally = tally.during(self.clock.step);
        tally.count(self.now, speed, self.paths[ball].radius, elastic);
    }

    pub(super) fn hit(&mut self, ball: usize, piece: usize) -> Option<Event> {
        self.catch_up_fully(ball);
        let solid = self.pieces[piece].solid as usize;
        let index = self.surroundings[ball].pieces.position(piece);
        let outcome = index.and_then(|index| self.bounce(ball, index));
        if let Some(body) = outcome.as_ref().and_then(|outcome| outcome.moved) {
            self.relay_solid(body);
        }
        self.replan(ball);
        self.report_hit(ball, solid, outcome?.impact?)
    }

    /// Bounces a ball off the piece of one of its links, if it is coming at it fast enough.
    fn bounce(&mut self, ball: usize, index: usize) -> Option<Bounce> {
        let link = self.surroundings[ball].pieces[index];
        let (piece, radius) = (link.other(), self.paths[ball].radius);
        let (solid, brush) = (self.pieces[piece].solid as usize, self.brush(ball, piece));
        let (speed, normal) = (brush.approach(), brush.nearest.normal);
        if speed <= 0.0 || self.slips_by(ball, link, &brush) {
            return None;
        }
        let pair = self.piece_pair(ball, piece, &brush);
        let handover = self.scale.handover_speed(&pair, self.gravity);
        let (ride, deep) = (self.ride_speed(ball, piece, &brush), brush.gap < -DEEP * radius);
        let quiet = handover.max(2.0 * ride.unwrap_or(0.0));
        if link.is(Flag::Touching) && speed <= handover && ride.is_none() && !deep {
            return None;
        }
        if self.is_crushed(ball, index, &brush) {
            return None;
        }

        let give = self.give(solid, brush.point);
        let driven = self.solids[solid].state.kick > 0.0
            || (give.body.is_none() && brush.surface != DVec2::ZERO);
        let pumped = driven && self.balls[ball].tally.during(self.clock.step).driven >= PUMPED;
        let (restitution, friction) = self.material(ball, solid);
        let bounciness = if pumped {
            0.0
        } else {
            bounciness(restitution, &pair, speed > handover, link.is(Flag::Touching))
        };
        let rebound = (speed * bounciness).max(ride.map_or(0.0, |hop| hop.min(speed)));
        let hopping = ride.is_some() && speed <= quiet;
        self.exchange(ball, solid, &brush, &give, rebound, friction);
        if driven {
            self.restrain(ball, solid, &brush);
        }
        self.count_hit(ball, speed, pair.elastic || hopping);
        self.balls[ball].tally.driven += u32::from(driven && !hopping);

        let is_news = speed > quiet || !self.has_touched(ball, solid);
        let kick = if is_news { self.kick(ball, solid, normal) } else { 0.0 };
        let stays = rebound + kick <= quiet;
        self.surroundings[ball].pieces[index].raise(Flag::Touching, stays);
        if stays || self.modes[ball] == Mode::Asleep {
            self.enlist(ball);
        }
        let impact = is_news.then_some(Impact { point: brush.point, normal, speed });
        Some(Bounce { impact, moved: give.body })
    }

    /// Keeps a mover from pumping a ball past `max_speed`, unless either was that fast already.
    fn restrain(&mut self, ball: usize, solid: usize, before: &Brush) {
        let speed = (before.velocity + before.surface).length();
        if speed.max(2.0 * self.imposed_speed(solid, before)) <= self.max_speed
            || self.solids[solid].carrier.is_some()
        {
            let velocity = &mut self.paths[ball].velocity;
            *velocity = velocity.clamp_length_max(speed.max(self.max_speed * (1.0 - 1e-12)));
        }
    }

    /// The speed of a surface that the level drives. That of one which rides on a ball or car does not
    /// count, as two such could speed each other up without end.
    pub(super) fn imposed_speed(&self, solid: usize, brush: &Brush) -> f64 {
        if self.solids[solid].carrier.is_some() { 0.0 } else { brush.surface.length() }
    }

    /// Whether a solid that rides on a ball would press another ball against that host, and so push itself along.
    pub(super) fn presses_on_host(&self, ball: usize, solid: usize, brush: &Brush) -> bool {
        let Some(Host::Ball(host)) = self.solids[solid].carrier else { return false };
        let offset =
            self.paths[host].position_at(self.now) - self.paths[ball].position_at(self.now);
        let (towards, gap) = self.between(host, ball, offset);
        gap < self.scale.margin(self.paths[ball].radius) && towards.dot(brush.nearest.normal) > 0.0
    }

    /// Ends a run of hits that would never end: a mover passes through, and a wedge holds the ball.
    fn is_crushed(&mut self, ball: usize, index: usize, brush: &Brush) -> bool {
        let tally = self.balls[ball].tally.during(self.clock.step);
        let hits = tally.instant.max(tally.inelastic / 8);
        let solid = self.pieces[self.surroundings[ball].pieces[index].other()].solid as usize;
        if (brush.surface != DVec2::ZERO && hits >= CRUSHED)
            || self.presses_on_host(ball, solid, brush)
        {
            self.surroundings[ball].pieces[index].raise(Flag::Passing, true);
        } else if hits >= 2 * CRUSHED {
            (self.paths[ball].velocity, self.paths[ball].acceleration) = (DVec2::ZERO, DVec2::ZERO);
        } else {
            return false;
        }
        self.enlist(ball);
        true
    }

    /// Applies the impulse that parts a ball from a solid at `rebound`, and then friction.
    #[inline]
    fn exchange(
        &mut self,
        ball: usize,
        solid: usize,
        brush: &Brush,
        give: &Give,
        rebound: f64,
        friction: f64,
    ) {
        let (body, normal) = (&self.balls[ball], brush.nearest.normal);
        let push = (brush.approach() + rebound) / (body.inverse_mass + give.along(normal));
        let mut rub = 0.0;
        if friction > 0.0 {
            let across = normal.perp();
            let sliding = (brush.velocity + give.point_response(normal * push)).dot(across);
            let rim = body.spin.to_radians() * self.paths[ball].radius;
            let slip = sliding - rim + self.solids[solid].state.surface_speed;
            let grip = friction * push;
            rub = (-slip / (3.0 * body.inverse_mass + give.along(across))).clamp(-grip, grip);
        }
        self.strike(ball, normal, push, rub);
        if let Some(body) = give.body {
            let (velocity, spin) = give.response(-normal * push - normal.perp() * rub);
            self.nudge(body, velocity, spin);
        }
    }

    /// Whether a slow touch only goes on with one that has been reported.
    pub(super) fn has_touched(&self, ball: usize, solid: usize) -> bool {
        let just_now =
            |(last, time)| last == solid as u32 && (self.now - time) * TICKS_PER_SECOND < 1.0;
        self.balls[ball].last_hit.is_some_and(just_now)
            || self.afforded(&self.surroundings[ball].pieces, cost::VISIT).any(|link| {
                link.is(Flag::Touching) && self.pieces[link.other()].solid == solid as u32
            })
    }

    /// Gives a ball this tick's kick from a solid, and returns the speed added.
    #[inline]
    fn kick(&mut self, ball: usize, solid: usize, normal: DVec2) -> f64 {
        let kick = self.solids[solid].state.kick;
        if kick <= 0.0 || !self.kicked.insert((ball as u32, solid as u32)) {
            return 0.0;
        }
        let kick = self.allowed_kick(self.paths[ball].velocity, normal, kick);
        self.paths[ball].velocity += normal * kick;
        kick
    }

    /// As much of a kick as keeps the speed under `max_speed`.
    pub(super) fn allowed_kick(&self, velocity: DVec2, normal: DVec2, kick: f64) -> f64 {
        let room = (self.max_speed * (1.0 - 1e-12)).powi(2) - normal.perp_dot(velocity).powi(2);
        kick.min(room.max(0.0).sqrt() - normal.dot(velocity)).max(0.0)
    }

    #[inline]
    fn report_hit(&mut self, ball: usize, solid: usize, impact: Impact) -> Option<Event> {
        self.impacts += 1;
        self.balls[ball].last_hit = Some((solid as u32, self.now));
        let body = &mut self.solids[solid];
        body.hits += 1;
        (body.watched || self.reports_all_hits).then_some(Event::Hit { solid, ball, impact })
    }

    /// Reports a touch that the solver found, unless a callback has since removed either side.
    pub(super) fn begin_touch(&mut self, touch: Touch) -> Option<Event> {
        let live = |ball: usize| self.modes[ball] != Mode::Gone;
        match touch {
            Touch::Balls { a, b, impact } if live(a) && live(b) => {
                self.report_collision(a, b, impact)
            }
            Touch::Solid { ball, solid, impact }
                if live(ball) && !self.solids[solid].pieces.is_empty() =>
            {
                if self.solids[solid].state.kick > 0.0 {
                    self.catch_up_fully(ball);
                    self.kick(ball, solid, impact.normal);
                    self.rouse(ball);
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
