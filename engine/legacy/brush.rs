//! How a ball stands to a piece that it touches: whether it bounces, rests, rides or slips by.

use glam::DVec2;

use super::Physics;
use super::labour::cost;
use super::links::{Flag, Link};
use super::shape::{Feature, Nearest, Shape};
use super::solid::Purpose;
use super::sweep::Touching;
use super::thresholds::{DEEP, OVERLAP, Pair, SLACK};

/// How high, in radii, a ball hops as it rides the inside of an arc.
const RIDE_HOP: f64 = 1e-4;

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
    pub(super) fn slips_by(&self, ball: usize, link: Link, brush: &Brush) -> bool {
        let (piece, radius) = (link.other(), self.paths[ball].radius);
        if self.pieces[piece].purpose == Purpose::OneWay
            && let Shape::Capsule { direction, .. } = self.shape_now(piece)
        {
            let half_through = !link.is(Flag::Touching) && brush.gap < -OVERLAP * radius;
            if half_through || direction.perp_dot(brush.nearest.normal) <= 0.0 {
                return true;
            }
        }
        if brush.nearest.feature != Feature::Tip {
            return false;
        }
        let center = brush.point + brush.nearest.normal * radius;
        let mut floors =
            self.afforded(&self.surroundings[ball].pieces, cost::VISIT).filter(|floor| {
                let two_sided = self.pieces[floor.other()].purpose == Purpose::Barrier;
                (floor.is(Flag::Touching) || two_sided)
                    && !floor.is(Flag::Passing)
                    && floor.other() != link.other()
            });
        floors.any(|floor| {
            self.toil(cost::PROBE);
            let (face, _) = self.probe(floor.other(), center);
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
            let other = &self.paths[link.other()];
            let reach = radius + other.radius + self.scale.margin(radius);
            other.position_at(self.now).distance(brush.point + brush.nearest.normal * radius)
                < reach
        };
        let mut others = self.afforded(&self.links[ball], cost::VISIT);
        (turns_visibly && brush.gap > -OVERLAP * radius && !others.any(jostles))
            .then(|| (2.0 * press * RIDE_HOP * radius).sqrt())
    }

    pub(super) fn piece_rule(&self, ball: usize, link: Link) -> Touching {
        let (piece, radius) = (link.other(), self.paths[ball].radius);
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
        } else if !link.is(Flag::Touching) {
            exact
        } else if brush.gap < -DEEP * radius {
            Touching { part_speed: self.scale.rest_speed(radius), slack: OVERLAP * radius, ..exact }
        } else {
            let speed =
                self.scale.handover_speed(&self.piece_pair(ball, piece, &brush), self.gravity);
            Touching { hit_speed: speed, part_speed: speed, slack }
        }
    }
}
