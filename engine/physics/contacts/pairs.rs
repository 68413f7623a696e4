//! How a ball stands to a collider that it touches: whether it bounces, rests, rides or slips by.

use glam::DVec2;

use crate::physics::bodies::{ContactPoint, Mode, Purpose, Scene};
use crate::physics::broadphase::Broadphase;
use crate::physics::broadphase::links::{Flag, Link};
use crate::physics::budget::cost;
use crate::physics::geometry::shape::{Feature, Shape};
use crate::physics::geometry::sweep::{Relative, Touching};
use crate::physics::thresholds::{DEEP, OVERLAP, Pair, SLACK, Tally};
use crate::physics::{Host, TICKS_PER_SECOND};

/// How high, in radii, a ball hops as it rides the inside of an arc.
const RIDE_HOP: f64 = 1e-4;

/// Reads how pairs stand to each other.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    scene: &'a Scene,
    broadphase: &'a Broadphase,
}

impl<'a> Pairs<'a> {
    #[inline]
    pub fn new(scene: &'a Scene, broadphase: &'a Broadphase) -> Self {
        Self { scene, broadphase }
    }

    #[inline]
    pub fn collider_pair(
        &self,
        ball: usize,
        collider: usize,
        point: &ContactPoint,
        tally: Tally,
    ) -> Pair {
        let (body, solid) = (self.scene.balls.status(ball), self.scene.solids.owner(collider));
        Pair {
            two_balls: false,
            radius: self.scene.balls.radius(ball),
            gap: point.gap,
            normal: point.nearest.normal,
            elastic: self.scene.material(ball, solid).0 >= 1.0 && tally.stays_elastic(),
            supported: body.supported,
            packed: false,
            hits: tally.inelastic,
        }
    }

    /// Whether a collider lets a ball by: a one-way wall from behind, or the tip of a floor's next
    /// board, which the ball meets only because it has sunk a little into this one.
    #[inline]
    pub fn slips_by(&self, ball: usize, link: Link, point: &ContactPoint) -> bool {
        let (collider, radius) = (link.other(), self.scene.balls.radius(ball));
        if self.scene.solids.collider(collider).purpose == Purpose::OneWay
            && let Shape::Capsule { direction, .. } = self.scene.shape_now(collider)
        {
            let half_through = !link.is(Flag::Touching) && point.gap < -OVERLAP * radius;
            if half_through || direction.perp_dot(point.nearest.normal) <= 0.0 {
                return true;
            }
        }
        if point.nearest.feature != Feature::Tip {
            return false;
        }
        let center = point.point + point.nearest.normal * radius;
        let mut floors =
            self.scene.budget.metered(self.broadphase.barriers(ball), cost::VISIT).filter(
                |floor| {
                    let two_sided =
                        self.scene.solids.collider(floor.other()).purpose == Purpose::Barrier;
                    (floor.is(Flag::Touching) || two_sided)
                        && !floor.is(Flag::Passing)
                        && floor.other() != link.other()
                },
            );
        floors.any(|floor| {
            self.scene.budget.charge(cost::PROBE);
            let (face, _) = self.scene.probe(floor.other(), center);
            let height =
                face.distance - point.nearest.distance * face.normal.dot(point.nearest.normal);
            // A tip at the same spot as the floor's own stands in for it as the ball rolls on.
            let hides = face.feature != Feature::Tip || face.distance < point.nearest.distance;
            hides && height < 1e-3 * radius && face.distance < (1.0 + OVERLAP) * radius
        })
    }

    /// The speed of the hops with which a ball rides the inside of an arc, if it does.
    ///
    /// Pushing a ball round a curve a step at a time drains its energy. Tiny elastic hops keep it
    /// exactly, and add up to the right normal force for friction.
    #[inline]
    pub fn ride_speed(&self, ball: usize, collider: usize, point: &ContactPoint) -> Option<f64> {
        let Shape::Arc(arc) = &self.scene.solids.collider(collider).shape else { return None };
        let radius = self.scene.balls.radius(ball);
        let bend = arc.bend - arc.radius - radius;
        if point.nearest.feature != Feature::Hollow || bend < 0.1 * radius {
            return None;
        }
        let hub = self
            .scene
            .tracked_placement(self.scene.solids.owner(collider), self.scene.now())
            .velocity;
        let along = point.nearest.normal.perp_dot(point.velocity + point.surface - hub);
        let press =
            along * along / bend + self.scene.clock.scale().fall * self.scene.clock.scale().rate;
        let turns_visibly = along.abs() * self.scene.clock.scale().dt > 1e-3 * bend;
        // Among other balls, only the solver can balance the forces.
        let jostles = |link: &Link| {
            let other = self.scene.balls.path(link.other());
            let reach = radius + other.radius + self.scene.clock.scale().margin(radius);
            other
                .position_at(self.scene.now())
                .distance(point.point + point.nearest.normal * radius)
                < reach
        };
        let mut others = self.scene.budget.metered(self.broadphase.links(ball), cost::VISIT);
        (turns_visibly && point.gap > -OVERLAP * radius && !others.any(jostles))
            .then(|| (2.0 * press * RIDE_HOP * radius).sqrt())
    }

    pub fn collider_rule(&self, ball: usize, link: Link, tally: Tally) -> Touching {
        let (collider, radius) = (link.other(), self.scene.balls.radius(ball));
        let (point, slack) = (self.scene.contact_point(ball, collider), SLACK * radius);
        let exact = Touching::exact(self.scene.clock.scale().noise_speed(radius));
        if self.slips_by(ball, link, &point) {
            // Just past a hidden tip comes a face, which must not be sunk into.
            let slack = if self.scene.solids.collider(collider).purpose == Purpose::OneWay {
                slack
            } else {
                RIDE_HOP * radius
            };
            Touching::ignored(slack)
        } else if let Some(hop) = self.ride_speed(ball, collider, &point) {
            Touching { part_speed: 0.5 * hop, slack: RIDE_HOP * radius, ..exact }
        } else if !link.is(Flag::Touching) {
            exact
        } else if point.gap < -DEEP * radius {
            Touching {
                part_speed: self.scene.clock.scale().rest_speed(radius),
                slack: OVERLAP * radius,
                ..exact
            }
        } else {
            let speed = self.scene.clock.scale().handover_speed(
                &self.collider_pair(ball, collider, &point, tally),
                self.scene.gravity,
            );
            Touching { hit_speed: speed, part_speed: speed, slack }
        }
    }

    #[inline]
    pub fn ball_pair(
        &self,
        a: usize,
        b: usize,
        gap: f64,
        normal: DVec2,
        tallies: [Tally; 2],
    ) -> Pair {
        let (first, second) = (&self.scene.balls[a], &self.scene.balls[b]);
        let (one, two) = (self.scene.balls.status(a), self.scene.balls.status(b));
        Pair {
            two_balls: true,
            radius: self.scene.balls.radius(a).min(self.scene.balls.radius(b)),
            gap,
            normal,
            elastic: first.restitution.min(second.restitution) >= 1.0
                && tallies.iter().all(|tally| tally.stays_elastic()),
            supported: one.supported || two.supported,
            packed: one.packed && two.packed,
            hits: tallies[0].inelastic.max(tallies[1].inelastic),
        }
    }

    /// Where the state of a pair of balls is kept.
    #[inline]
    pub fn pair_link(&self, a: usize, b: usize) -> Option<(usize, usize)> {
        let owner = a.min(b);
        let links = self.scene.budget.has_work_left().then(|| self.broadphase.links(owner))?;
        let index = links.position(a.max(b));
        self.scene.budget.charge(index.unwrap_or(links.len()) * cost::GLANCE);
        index.map(|index| (owner, index))
    }

    /// Only stepped and sleeping balls keep touching.
    #[inline]
    pub fn balls_touch(&self, a: usize, b: usize) -> bool {
        self.scene.balls.mode(a) != Mode::Flying
            && self.scene.balls.mode(b) != Mode::Flying
            && self.pair_link(a, b).is_some_and(|(owner, index)| {
                self.broadphase.links(owner)[index].is(Flag::Touching)
            })
    }

    pub fn ball_rule(
        &self,
        a: usize,
        b: usize,
        gap: f64,
        normal: DVec2,
        tallies: [Tally; 2],
    ) -> Touching {
        let radius = self.scene.balls.radius(a).min(self.scene.balls.radius(b));
        if self.balls_touch(a, b) {
            let speed = self
                .scene
                .clock
                .scale()
                .handover_speed(&self.ball_pair(a, b, gap, normal, tallies), self.scene.gravity);
            Touching { hit_speed: speed, part_speed: speed, slack: SLACK * radius }
        } else if gap < -OVERLAP * radius {
            // An overlap with no touch before it came from placing, and is the solver's to part.
            Touching::ignored(f64::INFINITY)
        } else {
            Touching::exact(self.scene.clock.scale().noise_speed(radius))
        }
    }

    /// Whether two balls close in only because one is being eased out of a heap, which is no approach.
    pub fn only_drift(&self, a: usize, b: usize, motion: &Relative) -> bool {
        let (first, second) = (&self.scene.balls[a], &self.scene.balls[b]);
        let slow = self
            .scene
            .clock
            .scale()
            .rest_speed(self.scene.balls.radius(a).min(self.scene.balls.radius(b)));
        let closing = -motion.position.dot(motion.velocity + first.owed - second.owed);
        (self.scene.balls.status(a).drifting || self.scene.balls.status(b).drifting)
            && closing < slow * motion.position.length()
    }

    /// Whether a solid that rides on a ball would press another ball against that host, and so push itself along.
    pub fn presses_on_host(&self, ball: usize, solid: usize, point: &ContactPoint) -> bool {
        let Some(Host::Ball(host)) = self.scene.solids[solid].carrier else { return false };
        let offset = self.scene.center(host) - self.scene.center(ball);
        let (towards, gap) = self.scene.balls.between(host, ball, offset);
        gap < self.scene.clock.scale().margin(self.scene.balls.radius(ball))
            && towards.dot(point.nearest.normal) > 0.0
    }

    /// Whether a slow touch only goes on with one that has been reported.
    pub fn has_touched(&self, ball: usize, solid: usize) -> bool {
        let just_now = |(last, time): (usize, f64)| {
            last == solid && (self.scene.now() - time) * TICKS_PER_SECOND < 1.0
        };
        self.scene.balls.last_hit(ball).is_some_and(just_now)
            || self.scene.budget.metered(self.broadphase.barriers(ball), cost::VISIT).any(|link| {
                link.is(Flag::Touching)
                    && self.scene.solids.collider(link.other()).solid == solid as u32
            })
    }
}
