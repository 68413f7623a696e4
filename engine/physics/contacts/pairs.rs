//! How a ball stands to what it touches: whether it bounces, rests, hops, slips by or is pinched.

use std::hint::select_unpredictable;

use glam::DVec2;

use super::store::{Store, Support};
use crate::physics::bodies::{ContactPoint, Mode, Purpose, Scene, Vicinity};
use crate::physics::broadphase::Broadphase;
use crate::physics::budget::cost;
use crate::physics::geometry::shape::{Feature, Shape};
use crate::physics::geometry::sweep::Touching;
use crate::physics::thresholds::{DEEP, Load, OPPOSITE, OVERLAP, Pair, SLACK, Scale, Tally};
use crate::physics::{Host, TICKS_PER_SECOND};

/// How high, in radii, a ball hops along a surface that turns under it.
pub(super) const HOP: f64 = 1e-4;

/// Reads how pairs stand to each other.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    scene: &'a Scene,
    broadphase: &'a Broadphase,
    store: &'a Store,
}

impl<'a> Pairs<'a> {
    #[inline]
    pub(super) fn new(scene: &'a Scene, broadphase: &'a Broadphase, store: &'a Store) -> Self {
        Self { scene, broadphase, store }
    }

    #[inline(always)]
    pub fn scale(&self, ball: usize) -> Scale {
        let (scene, is_flying) = (self.scene, self.scene.balls.mode(ball) == Mode::Flying);
        let is_usual = scene.weight_on(ball) == scene.weight
            && scene.balls.radius(ball) == scene.clock.smallest_radius();
        if !is_usual && is_flying {
            return Scale::in_flight(scene.weight_on(ball), scene.balls.radius(ball));
        }
        *select_unpredictable(is_flying, scene.clock.scale(), &self.store[ball].scale)
    }

    #[inline(always)]
    pub fn pair_scale(&self, a: usize, b: usize) -> Scale {
        self.scale(a).join(self.scale(b))
    }

    #[inline]
    fn support(&self, ball: usize, collider: usize) -> Option<&'a Support> {
        if self.scene.balls.mode(ball) == Mode::Flying {
            None
        } else {
            self.store.support(ball, collider)
        }
    }

    pub fn has_support(&self, ball: usize, collider: usize) -> bool {
        self.support(ball, collider).is_some()
    }

    /// Whether a ball is still on a path that the solver has kept off this collider.
    #[inline]
    pub fn is_held_off(&self, ball: usize, collider: usize) -> bool {
        self.scene.balls.status(ball).guided
            && self.support(ball, collider).is_some_and(|it| it.rests)
    }

    /// The same for two balls.
    #[inline]
    pub fn are_held_apart(&self, a: usize, b: usize) -> bool {
        self.scene.balls.status(a).guided
            && self.scene.balls.status(b).guided
            && self.store.find(a, b).is_some_and(|id| self.store.contact(id).seat.is_some())
    }

    /// Whether a touch has been reported, and the two have not parted since.
    #[inline]
    pub fn touches(&self, ball: usize, collider: usize) -> bool {
        self.support(ball, collider).is_some_and(|support| support.touch.touching)
    }

    /// Whether a collider bore a load from a ball in the last step.
    pub fn bears(&self, ball: usize, collider: usize) -> bool {
        self.support(ball, collider).is_some_and(|support| support.touch.loaded)
    }

    /// Whether a mover that pinched a ball is passing through it.
    #[inline]
    pub fn passes(&self, ball: usize, collider: usize) -> bool {
        self.support(ball, collider).is_some_and(|support| support.passing)
    }

    #[inline]
    pub fn balls_touch(&self, a: usize, b: usize) -> bool {
        self.scene.balls.mode(a) != Mode::Flying
            && self.store.find(a, b).is_some_and(|id| self.store.contact(id).touch.touching)
    }

    /// Whether a slow touch only goes on with one that has been reported.
    #[inline]
    pub fn has_touched(&self, ball: usize, solid: usize) -> bool {
        let just_now = |(last, time): (usize, f64)| {
            last == solid && (self.scene.now() - time) * TICKS_PER_SECOND < 1.0
        };
        self.scene.balls.last_hit(ball).is_some_and(just_now) || self.touches_solid(ball, solid)
    }

    /// Whether a ball is touching any collider of a solid.
    #[inline]
    pub fn touches_solid(&self, ball: usize, solid: usize) -> bool {
        self.scene.balls.mode(ball) != Mode::Flying
            && self.scene.budget.metered(&self.store[ball].supports, cost::VISIT).any(|support| {
                support.touch.touching
                    && self.scene.solids.owner(support.collider as usize) == solid
            })
    }

    /// `load` is that of the collider's own curve and motion.
    #[inline]
    pub fn collider_pair(
        &self,
        ball: usize,
        collider: usize,
        point: &ContactPoint,
        load: Load,
        tally: Tally,
    ) -> Pair {
        let (scene, radius) = (self.scene, self.scene.balls.radius(ball));
        Pair {
            scale: self.scale(ball).under(load, radius),
            two_balls: false,
            radius,
            gap: point.gap,
            normal: point.nearest.normal,
            gravity: scene.gravity_on(ball),
            elastic: scene.material(ball, scene.solids.owner(collider)).0 >= 1.0
                && tally.stays_elastic(),
            supported: scene.balls.status(ball).supported,
            packed: false,
            crowd_restitution: None,
            hits: tally.inelastic,
        }
    }

    #[inline(always)]
    pub fn ball_pair(
        &self,
        a: usize,
        b: usize,
        gap: f64,
        normal: DVec2,
        tallies: [Tally; 2],
    ) -> Pair {
        let balls = &self.scene.balls;
        let (one, two) = (balls.status(a), balls.status(b));
        let restitution = balls[a].restitution.min(balls[b].restitution);
        Pair {
            scale: self.pair_scale(a, b),
            two_balls: true,
            radius: balls.radius(a).min(balls.radius(b)),
            gap,
            normal,
            gravity: self.scene.gravity_on(a),
            elastic: restitution >= 1.0 && tallies.iter().all(|tally| tally.stays_elastic()),
            supported: one.supported || two.supported,
            packed: one.packed && two.packed,
            crowd_restitution: self.scene.is_crowd().then_some(restitution),
            hits: tallies[0].inelastic.max(tallies[1].inelastic),
        }
    }

    /// Whether a collider lets a ball by, as a one-way wall or a hidden tip does.
    #[inline]
    pub fn slips_by(&self, ball: usize, collider: usize, point: &ContactPoint) -> bool {
        self.slipping_depth(ball, collider, point).is_some()
    }

    /// If so, how much further it may sink in before that is in doubt.
    #[inline]
    fn slipping_depth(&self, ball: usize, collider: usize, point: &ContactPoint) -> Option<f64> {
        if self.goes_one_way(ball, collider, point.nearest.normal, point.gap) {
            Some(0.0)
        } else if point.nearest.feature == Feature::Tip {
            self.hidden_by(ball, collider, point)
        } else {
            None
        }
    }

    /// Whether a collider is a one-way wall that the ball is behind, or half through.
    #[inline]
    pub fn goes_one_way(&self, ball: usize, collider: usize, normal: DVec2, gap: f64) -> bool {
        if self.scene.solids.collider(collider).purpose != Purpose::OneWay {
            return false;
        }
        let Shape::Capsule { direction, .. } = self.scene.shape_now(collider) else { return false };
        direction.perp_dot(normal) <= 0.0
            || (gap < -OVERLAP * self.scene.balls.radius(ball) && !self.touches(ball, collider))
    }

    /// A tip may be that of a floor's next board, which the ball meets only because it has sunk a little
    /// into this one. If so, returns how much deeper it is in the floor than in the tip.
    fn hidden_by(&self, ball: usize, collider: usize, tip: &ContactPoint) -> Option<f64> {
        let (scene, radius) = (self.scene, self.scene.balls.radius(ball));
        let center = tip.point + tip.nearest.normal * radius;
        let depth_in = |floor: usize| {
            scene.budget.charge(cost::PROBE);
            let face = scene.probe(floor, center);
            let height = face.distance - tip.nearest.distance * face.normal.dot(tip.nearest.normal);
            // A tip at the same spot as the floor's own stands in for it as the ball rolls on.
            let hides = (face.feature != Feature::Tip || face.distance < tip.nearest.distance)
                && height < 1e-3 * radius
                && face.distance < (1.0 + OVERLAP) * radius;
            let is_two_sided = scene.solids.collider(floor).purpose == Purpose::Barrier;
            let is_floor =
                || (is_two_sided || self.touches(ball, floor)) && !self.passes(ball, floor);
            (hides && floor != collider && is_floor())
                .then_some((tip.nearest.distance - face.distance).max(0.0))
        };
        // It is nearly always one that the ball lies on, or the next piece of the same line.
        let own = scene.solids.collider(collider);
        let line = &scene.solids[own.solid as usize].colliders;
        let next = [own.index.wrapping_sub(1), own.index + 1].map(|it| line.get(it as usize));
        let supports = self.store[ball].supports.iter().map(|it| &it.collider);
        let likely = supports.chain(next.into_iter().flatten());
        likely.filter_map(|&it| depth_in(it as usize)).reduce(f64::max).or_else(|| {
            let mut vicinity = Vicinity::new(center, (1.0 + OVERLAP) * radius);
            for link in scene.budget.metered(self.broadphase.barriers_near(ball), cost::VISIT) {
                if vicinity.may_hold(scene, link.other())
                    && let Some(depth) = depth_in(link.other())
                {
                    return Some(depth);
                }
            }
            None
        })
    }

    /// The speed of the hops with which a ball follows a surface that turns under it, if it does.
    ///
    /// They last only until the solver takes the ball over. Until then, sinking and being stopped
    /// would drain its energy, while tiny elastic hops keep it and add up to the right normal force.
    #[inline]
    pub fn hop_speed(&self, ball: usize, pair: &Pair, load: Load) -> Option<f64> {
        let (status, height) = (self.scene.balls.status(ball), HOP * pair.radius);
        let hops = load.acceleration * pair.scale.dt.powi(2) > height
            && !(status.guided || status.packed)
            && pair.gap > -OVERLAP * pair.radius;
        hops.then(|| (2.0 * (load.acceleration + self.scene.weight_on(ball)) * height).sqrt())
    }

    /// What counts as a hit on a collider that a ball is touching now.
    pub fn collider_rule(&self, ball: usize, collider: usize, tally: Tally) -> Touching {
        let (scene, radius) = (self.scene, self.scene.balls.radius(ball));
        let (point, own) = (scene.contact_point(ball, collider), scene.solids.collider(collider));
        if let Some(depth) = self.slipping_depth(ball, collider, &point) {
            // Just past a hidden tip comes a face, which must not be sunk into much further.
            let share = if own.purpose == Purpose::OneWay { SLACK } else { HOP };
            return Touching::ignored(depth + (share * radius).max(-SLACK * point.gap));
        }
        let load = scene.load(ball, collider, &point);
        let pair = self.collider_pair(ball, collider, &point, load, tally);
        let exact = Touching::exact(scene.clock.scale().noise_speed(radius));
        if let Some(hop) = self.hop_speed(ball, &pair, load) {
            return Touching { part_speed: 0.5 * hop, slack: HOP * radius, ..exact };
        }
        if !self.touches(ball, collider) {
            return exact;
        }
        // Deep in, each slack is a share of the way to the solid's middle, so they never add up to it.
        let (way, speed) = (point.nearest.distance + own.shape.depth(), pair.handover_speed());
        let slack = if point.gap < -DEEP * radius {
            (0.01 * way).clamp(1e-7 * radius, OVERLAP * radius)
        } else {
            SLACK * radius
        };
        Touching { hit_speed: speed, part_speed: speed, slack }
    }

    /// The same for two balls.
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
            let speed = self.ball_pair(a, b, gap, normal, tallies).quiet_speed();
            Touching { hit_speed: speed, part_speed: speed, slack: SLACK * radius }
        } else if gap < -OVERLAP * radius {
            // An overlap with no touch before it came from placing, and is eased apart.
            Touching::ignored(f64::INFINITY)
        } else {
            Touching::exact(self.scene.clock.scale().noise_speed(radius))
        }
    }

    /// The other colliders that a ball is against: their normals, and how much faster `mover` goes.
    /// Velocities are those at the ball's centre, so the parts of one rigid whole never differ.
    fn backstops(&self, ball: usize, mover: usize) -> impl Iterator<Item = (DVec2, DVec2)> {
        let (scene, center) = (self.scene, self.scene.center(ball));
        let velocity = move |collider: usize| {
            scene.tracked_placement(scene.solids.owner(collider), scene.now()).velocity_at(center)
        };
        let (own, margin) = (velocity(mover), self.scale(ball).margin(scene.balls.radius(ball)));
        let links = scene.budget.metered(self.broadphase.barriers_near(ball), cost::PROBE);
        links.map(|link| link.other()).filter_map(move |other| {
            let point = scene.contact_point(ball, other);
            let holds = other != mover
                && point.gap < margin
                && scene.solids.blocks(ball, other)
                && !self.passes(ball, other)
                && !self.goes_one_way(ball, other, point.nearest.normal, point.gap);
            let relative = holds.then(|| own - velocity(other))?;
            (relative.length() > 1e-6 * own.length()).then_some((point.nearest.normal, relative))
        })
    }

    /// Whether a mover is closing on another solid, with a ball between them.
    pub fn is_pinched(&self, ball: usize, mover: usize, point: &ContactPoint) -> bool {
        let normal = point.nearest.normal;
        point.surface.dot(normal) > 0.0
            && self.backstops(ball, mover).any(|(other, relative)| {
                other.dot(normal) < -0.2 && relative.dot(normal - other) > 0.0
            })
    }

    /// Whether a ball is touching some other solid on its far side from a collider.
    pub fn is_wedged(&self, ball: usize, collider: usize, normal: DVec2) -> bool {
        self.scene.budget.metered(&self.store[ball].supports, cost::PROBE).any(|support| {
            let other = support.collider as usize;
            other != collider
                && !support.passing
                && self.scene.probe(other, self.scene.center(ball)).normal.dot(normal) < OPPOSITE
        })
    }

    /// Whether a ball is against some solid that does not move with a mover.
    pub fn is_caught(&self, ball: usize, mover: usize) -> bool {
        self.backstops(ball, mover).next().is_some()
    }

    /// Whether a solid that rides on a ball would press another ball against that host, and so push
    /// itself along.
    #[inline]
    pub fn presses_on_host(&self, ball: usize, solid: usize, point: &ContactPoint) -> bool {
        let scene = self.scene;
        let Some(Host::Ball(host)) = scene.solids[solid].carrier else { return false };
        let (towards, gap) =
            scene.balls.between(host, ball, scene.center(host) - scene.center(ball));
        gap < self.scale(ball).margin(scene.balls.radius(ball))
            && towards.dot(point.nearest.normal) > 0.0
    }
}
