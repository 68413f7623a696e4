//! What happens at the instant two things meet. An impact changes velocities, never positions.

use glam::DVec2;

use super::motion::{Give, rotation};
use super::neighbours::{Link, position};
use super::shape::{Feature, Nearest, Shape};
use super::solid::Purpose;
use super::sweep::Touching;
use super::thresholds::{CRUSHED, DEEP, OVERLAP, PUMPED, Pair, SLACK};
use super::{Event, Host, Impact, Mode, Physics, TICKS_PER_SECOND};

/// How high, in radii, a ball hops as it rides the inside of an arc.
const RIDE_HOP: f64 = 1e-4;

/// A slow touch that the solver found, to be reported as the step begins.
pub(super) enum Touch {
    Balls { a: usize, b: usize, impact: Impact },
    Solid { ball: usize, solid: usize, impact: Impact },
}

/// A ball at or near a piece, now.
pub(super) struct Brush {
    pub nearest: Nearest,
    pub gap: f64,
    pub point: DVec2,
    /// Of the piece at that point, without any conveyor.
    pub surface: DVec2,
    /// Of the ball, relative to that.
    pub velocity: DVec2,
}

impl Brush {
    pub fn approach(&self) -> f64 {
        -self.velocity.dot(self.nearest.normal)
    }
}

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
        position(&self.links[owner].balls, a.max(b)).map(|index| (owner, index))
    }

    /// Only stepped and sleeping balls keep touching.
    #[inline]
    fn balls_touch(&self, a: usize, b: usize) -> bool {
        self.modes[a] != Mode::Flying
            && self.modes[b] != Mode::Flying
            && self
                .pair_link(a, b)
                .is_some_and(|(owner, index)| self.links[owner].balls[index].touching)
    }

    pub(super) fn ball_rule(&self, a: usize, b: usize, gap: f64, normal: DVec2) -> Touching {
        let radius = self.paths[a].radius.min(self.paths[b].radius);
        let rule = if self.balls_touch(a, b) {
            let speed = self.scale.handover_speed(&self.ball_pair(a, b, gap, normal), self.gravity);
            Touching { hit_speed: speed, part_speed: speed, slack: SLACK * radius }
        } else if gap < -OVERLAP * radius {
            // An overlap with no touch before it came from placing, and is the solver's to part.
            Touching::ignored(f64::INFINITY)
        } else {
            Touching::exact(self.scale.noise_speed(radius))
        };
        let (first, second) = (&self.balls[a], &self.balls[b]);
        if !(first.drifting || second.drifting) {
            return rule;
        }
        // Being eased out of a heap is no approach.
        let drift = (first.owed - second.owed).dot(normal).max(0.0);
        Touching {
            hit_speed: rule.hit_speed + drift,
            slack: rule.slack + 2.0 * drift * self.scale.dt,
            ..rule
        }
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
                self.links[owner].balls[index].touching = true;
            }
        }
        self.void_plans_against(a);
        self.replan(b);
        self.plan(a);
        let point = second.position + normal * second.radius;
        strikes.then(|| self.report_collision(b, a, Impact { point, normal, speed }))?
    }

    /// Gives a ball `push` along the normal and `rub` across it, at the point facing the normal.
    #[inline]
    fn strike(&mut self, ball: usize, normal: DVec2, push: f64, rub: f64) {
        let (path, body) = (&mut self.paths[ball], &mut self.balls[ball]);
        path.velocity += (normal * push + normal.perp() * rub) * body.inverse_mass;
        if rub != 0.0 {
            body.spin -= (2.0 * rub * body.inverse_mass / path.radius).to_degrees();
        }
    }

    #[inline]
    fn count_hit(&mut self, ball: usize, speed: f64, elastic: bool) {
        let tally = &mut self.balls[ball].tally;
        *tally = tally.during(self.clock.step);
        tally.count(self.now, speed, self.paths[ball].radius, elastic);
    }

    fn report_collision(&mut self, a: usize, b: usize, impact: Impact) -> Option<Event> {
        self.impacts += 1;
        self.reports_collisions.then_some(Event::Collide { a, b, impact })
    }

    #[inline]
    pub(super) fn brush(&self, ball: usize, piece: usize) -> Brush {
        let (state, radius) = (self.paths[ball].at(self.now), self.paths[ball].radius);
        let (nearest, surface) = self.probe(piece, state.position);
        let point = state.position - nearest.normal * radius;
        Brush {
            nearest,
            gap: nearest.distance - radius,
            point,
            surface,
            velocity: state.velocity - surface,
        }
    }

    /// A solid's own value if it has one, else the ball's; with a car, the lower.
    pub(super) fn material(&self, ball: usize, solid: usize) -> (f64, f64) {
        let (ball, solid) = (&self.balls[ball], &self.solids[solid]);
        let restitution = solid.state.restitution.unwrap_or(ball.restitution);
        let friction = solid.state.friction.unwrap_or(ball.friction);
        if solid.car.is_some() {
            return (restitution.min(ball.restitution), friction.min(ball.friction));
        }
        (restitution, friction)
    }

    #[inline]
    pub(super) fn piece_pair(&self, ball: usize, piece: usize, brush: &Brush) -> Pair {
        let (body, solid) = (&self.balls[ball], self.pieces[piece].solid as usize);
        let tally = body.tally.during(self.clock.step);
        Pair {
            two_balls: false,
            radius: self.paths[ball].radius,
            gap: brush.gap,
            normal: brush.nearest.normal,
            elastic: self.material(ball, solid).0 >= 1.0 && tally.stays_elastic(),
            supported: body.supported,
            packed: false,
            hits: tally.inelastic,
        }
    }

    /// Whether a piece lets a ball by: a one-way wall from behind, or the tip of a floor's next
    /// board, which the ball meets only because it has sunk a little into this one.
    #[inline]
    pub(super) fn slips_by(&self, ball: usize, link: &Link, brush: &Brush) -> bool {
        let (piece, radius) = (link.other as usize, self.paths[ball].radius);
        if self.pieces[piece].purpose == Purpose::OneWay
            && let Shape::Capsule { direction, .. } = self.shape_now(piece)
        {
            let half_through = !link.touching && brush.gap < -OVERLAP * radius;
            if half_through || direction.perp_dot(brush.nearest.normal) <= 0.0 {
                return true;
            }
        }
        if brush.nearest.feature != Feature::Tip {
            return false;
        }
        let center = brush.point + brush.nearest.normal * radius;
        let mut floors = self.links[ball].pieces.iter().filter(|floor| {
            let two_sided = self.pieces[floor.other as usize].purpose == Purpose::Barrier;
            (floor.touching || two_sided) && !floor.passing && floor.other != link.other
        });
        floors.any(|floor| {
            let (face, _) = self.probe(floor.other as usize, center);
            let height =
                face.distance - brush.nearest.distance * face.normal.dot(brush.nearest.normal);
            // A tip at the same spot as the floor's own stands in for it as the ball rolls on.
            let hides = face.feature != Feature::Tip || face.distance < brush.nearest.distance;
            hides && height < 1e-3 * radius && face.distance < (1.0 + OVERLAP) * radius
        })
    }

    /// The speed of the hops with which a ball rides the inside of an arc, if it does.
    ///
    /// Pushing a ball round a curve a step at a time drains its energy. Tiny elastic hops keep it
    /// exactly, and add up to the right normal force for friction.
    #[inline]
    pub(super) fn ride_speed(&self, ball: usize, piece: usize, brush: &Brush) -> Option<f64> {
        let Shape::Arc(arc) = &self.pieces[piece].shape else { return None };
        let radius = self.paths[ball].radius;
        let bend = arc.bend - arc.radius - radius;
        if brush.nearest.feature != Feature::Hollow || bend < 0.1 * radius {
            return None;
        }
        let hub = self.tracked_placement(self.pieces[piece].solid as usize, self.now).velocity;
        let along = brush.nearest.normal.perp_dot(brush.velocity + brush.surface - hub);
        let press = along * along / bend + self.scale.fall * self.scale.rate;
        let turns_visibly = along.abs() * self.scale.dt > 1e-3 * bend;
        // Among other balls, only the solver can balance the forces.
        let jostles = |link: &Link| {
            let other = &self.paths[link.other as usize];
            let reach = radius + other.radius + self.scale.margin(radius);
            other.position_at(self.now).distance(brush.point + brush.nearest.normal * radius)
                < reach
        };
        (turns_visibly
            && brush.gap > -OVERLAP * radius
            && !self.links[ball].balls.iter().any(jostles))
        .then(|| (2.0 * press * RIDE_HOP * radius).sqrt())
    }

    pub(super) fn piece_rule(&self, ball: usize, link: &Link) -> Touching {
        let (piece, radius) = (link.other as usize, self.paths[ball].radius);
        let (brush, slack) = (self.brush(ball, piece), SLACK * radius);
        let exact = Touching::exact(self.scale.noise_speed(radius));
        if self.slips_by(ball, link, &brush) {
            // Just past a hidden tip comes a face, which must not be sunk into.
            let slack = if self.pieces[piece].purpose == Purpose::OneWay {
                slack
            } else {
                RIDE_HOP * radius
            };
            Touching::ignored(slack)
        } else if let Some(hop) = self.ride_speed(ball, piece, &brush) {
            Touching { part_speed: 0.5 * hop, slack: RIDE_HOP * radius, ..exact }
        } else if !link.touching {
            exact
        } else if brush.gap < -DEEP * radius {
            Touching { part_speed: self.scale.rest_speed(radius), slack: OVERLAP * radius, ..exact }
        } else {
            let speed =
                self.scale.handover_speed(&self.piece_pair(ball, piece, &brush), self.gravity);
            Touching { hit_speed: speed, part_speed: speed, slack }
        }
    }

    pub(super) fn hit(&mut self, ball: usize, piece: usize) -> Option<Event> {
        self.catch_up_fully(ball);
        let solid = self.pieces[piece].solid as usize;
        let index = position(&self.links[ball].pieces, piece);
        let outcome = index.and_then(|index| self.bounce(ball, index));
        if let Some(body) = outcome.as_ref().and_then(|outcome| outcome.moved) {
            self.relay_solid(body);
        }
        self.replan(ball);
        self.report_hit(ball, solid, outcome?.impact?)
    }

    /// Bounces a ball off the piece of one of its links, if it is coming at it fast enough.
    fn bounce(&mut self, ball: usize, index: usize) -> Option<Bounce> {
        let link = self.links[ball].pieces[index];
        let (piece, radius) = (link.other as usize, self.paths[ball].radius);
        let (solid, brush) = (self.pieces[piece].solid as usize, self.brush(ball, piece));
        let (speed, normal) = (brush.approach(), brush.nearest.normal);
        if speed <= 0.0 || self.slips_by(ball, &link, &brush) {
            return None;
        }
        let pair = self.piece_pair(ball, piece, &brush);
        let handover = self.scale.handover_speed(&pair, self.gravity);
        let (ride, deep) = (self.ride_speed(ball, piece, &brush), brush.gap < -DEEP * radius);
        let quiet = handover.max(2.0 * ride.unwrap_or(0.0));
        if link.touching && speed <= handover && ride.is_none() && !deep {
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
            bounciness(restitution, &pair, speed > handover, link.touching)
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
        self.links[ball].pieces[index].touching |= stays;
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
        let solid = self.pieces[self.links[ball].pieces[index].other as usize].solid as usize;
        if (brush.surface != DVec2::ZERO && hits >= CRUSHED)
            || self.presses_on_host(ball, solid, brush)
        {
            self.links[ball].pieces[index].passing = true;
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
            || self.links[ball]
                .pieces
                .iter()
                .any(|link| link.touching && self.pieces[link.other as usize].solid == solid as u32)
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
fn bounciness(restitution: f64, pair: &Pair, fast: bool, touched: bool) -> f64 {
    if pair.elastic {
        if fast || !touched { 1.0 } else { 0.0 }
    } else if fast && restitution < 1.0 {
        restitution
    } else {
        0.0
    }
}
