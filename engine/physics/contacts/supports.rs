//! The narrow phase for solids: which colliders hold a ball in this step.

use glam::DVec2;

use super::NewTouch;
use super::narrow::{NarrowPhase, least_force};
use super::pairs::HOP;
use super::solver::Row;
use super::store::{Support, Touch};
use crate::physics::bodies::{ContactPoint, Vicinity};
use crate::physics::budget::cost;
use crate::physics::geometry::surface::Surface;
use crate::physics::thresholds::{FLUSH, OVERLAP, PUSH_OUT, Pair};
use crate::physics::{Host, Impact, TICKS_PER_SECOND};

/// The overlap, in radii, at which a mover that presses a ball against another solid gives up.
const PINCH: f64 = 0.4;
/// The most overlap that the solver allows. It lies between that and `DEEP`.
const HARD: f64 = 0.45;
/// A ball that touches no ball or car needs a finer level only under so many times the load.
const LONE: f64 = 8.0;

impl NarrowPhase<'_> {
    /// Brings a ball's supports up to date, and gives a row to each that it rests on.
    pub(super) fn pick_supports(&mut self, ball: usize) {
        let (broadphase, node) = (self.broadphase, &self.contacts.store[ball]);
        let (margin, mut load) =
            (node.scale.margin(self.scene.balls.radius(ball)), node.push.jolt() * TICKS_PER_SECOND);
        let mut vicinity =
            Vicinity::new(self.scene.center(ball), self.scene.balls.radius(ball) + margin);
        for collider in broadphase.barriers_near(ball).iter().map(|link| link.other()) {
            if !self.scene.budget.try_charge(cost::PROBE) {
                return;
            }
            if vicinity.may_hold(self.scene, collider) && self.scene.solids.blocks(ball, collider) {
                let point = self.scene.contact_point(ball, collider);
                if point.gap <= margin && self.has_room() {
                    load = load.max(self.pick_support(ball, collider, &point));
                }
            }
        }
        if !self.contacts.store[ball].supports.is_empty() {
            self.drop_parted_supports(ball);
        }
        let node = &self.contacts.store[ball];
        if load > self.scene.weight && node.is_held() {
            let is_car = |it: &Support| {
                self.scene.solids[self.scene.solids.owner(it.collider as usize)].is_car
            };
            let is_alone = node.edges.is_empty() && !node.supports.iter().any(is_car);
            let load = if is_alone { load / LONE } else { load };
            self.contacts.note_load(self.scene, ball, load);
        }
    }

    fn drop_parted_supports(&mut self, ball: usize) {
        let (contacts, step) = (&mut *self.contacts, self.scene.clock.step());
        contacts.store[ball].supports.retain(|support| {
            let stays = support.seen_in == step;
            if support.passing && !stays {
                contacts.passed.push(ball as u32);
            }
            stays
        });
    }

    /// Judges a collider that is within the margin, and returns the load that it puts on the ball.
    fn pick_support(&mut self, ball: usize, collider: usize, point: &ContactPoint) -> f64 {
        let (pairs, radius) = (self.pairs(), self.scene.balls.radius(ball));
        let mut support = self.contacts.store.support(ball, collider).copied().unwrap_or_default();
        if support.passing && point.gap > 0.0 {
            return 0.0;
        }
        support.passing = support.passing
            || (point.gap < -PINCH * radius && pairs.is_pinched(ball, collider, point))
            || pairs.presses_on_host(ball, self.scene.solids.owner(collider), point);
        let blocks = !support.passing && !pairs.slips_by(ball, collider, point);
        let load = self.scene.load(ball, collider, point);
        let pair = pairs.collider_pair(ball, collider, point, load, Default::default());
        let touch = &mut support.touch;
        // An overlap that no impact began is no hit.
        touch.touching |= blocks && point.gap < -OVERLAP * radius;
        touch.excess = touch.excess.min(-point.gap).max(0.0);
        let rests = blocks && self.rests_on([ball, collider], &pair, touch, point.approach());
        if !rests {
            (touch.loaded, touch.force) = (false, DVec2::ZERO);
        }
        if !(rests || touch.touching || support.passing) {
            return 0.0;
        }
        if blocks && touch.excess > 0.0 {
            self.contacts.note_tangled(ball);
        }
        support.rests = rests;
        (support.collider, support.seen_in) = (collider as u32, self.scene.clock.step());
        let index = self.contacts.store.ensure_support(&self.scene.budget, ball, collider);
        self.contacts.store[ball].supports[index] = support;
        if rests {
            if point.gap < FLUSH * radius && point.approach() > pair.scale.noise_speed(radius) {
                self.begin_support(ball, collider);
            }
            self.add_row(ball, collider, point, &support);
        }
        if blocks { load.strength() } else { 0.0 }
    }

    fn rests_on(
        &self,
        [ball, collider]: [usize; 2],
        pair: &Pair,
        touch: &Touch,
        approach: f64,
    ) -> bool {
        // A loaded support is released only by parting, never by a fast approach.
        let is_held = touch.loaded && -approach < pair.scale.crowd_speed(pair.radius);
        // An elastic ball at the top of a low bounce must land by an impact, or it would lose it.
        let is_aloft = pair.elastic && !pair.supported && pair.gap > 4.0 * HOP * pair.radius;
        let has_met = (touch.touching && !is_aloft) || pair.gap < FLUSH * pair.radius;
        // A ball that comes in deeper bounces, unless it is hemmed in and has nowhere to go.
        let is_hemmed_in =
            || self.scene.balls.status(ball).packed || self.contacts.store[ball].supports.len() > 1;
        let is_sunk = pair.gap < -OVERLAP * pair.radius && (approach < 0.0 || is_hemmed_in());
        // A ball that others press on may be driven back within the step, and would bounce for ever.
        let may_return = self.scene.balls.status(ball).packed && approach < 0.0 && !pair.elastic;
        // So would one between a wall and something heavy.
        let rattles = || {
            !pair.elastic
                && approach < pair.scale.crowd_speed(pair.radius)
                && self.pairs().is_wedged(ball, collider, pair.normal)
        };
        is_held
            || is_sunk
            || may_return
            || (has_met && approach.abs() < pair.handover_speed())
            || rattles()
    }

    fn add_row(&mut self, ball: usize, collider: usize, point: &ContactPoint, support: &Support) {
        let (touch, yields_to) =
            (&support.touch, self.scene.solids[self.scene.solids.owner(collider)].yields_to);
        let member = yields_to.map_or(0, |body| {
            self.couple(ball);
            self.contacts.solver.rigid.members.add(self.scene, Some(Host::Solid(body as usize)))
        });
        let (scene, own) = (&*self.scene, self.scene.solids.collider(collider));
        let (solid, radius, center) =
            (own.solid as usize, scene.balls.radius(ball), scene.center(ball));
        let placement = own.mobile.then(|| scene.tracked_placement(solid, scene.now()));
        let response = scene.response(solid, point.point);
        let rolling = scene.balls.traits(ball).map_or(0.0, |traits| traits.rolling);
        let lift = if touch.excess > 0.0 { 0.0 } else { PUSH_OUT * radius };
        self.contacts.rows.push(Row {
            ball,
            collider,
            node: self.contacts.store.node_id(ball),
            frame: own.mobile.then_some(solid),
            surface: Surface::nearest_to(
                &own.shape,
                placement.map_or(center, |it| it.to_local(center)),
            ),
            response,
            member,
            is_on_body: scene.solids[solid].in_body,
            driven: scene.drive(&response, point) != DVec2::ZERO,
            radius,
            reach: radius - touch.excess,
            floor: (point.nearest.distance + lift).min((1.0 - HARD) * radius),
            friction: scene.material(ball, solid).1,
            surface_speed: scene.solids[solid].state.surface_speed,
            force: touch.force,
            rolling,
            torque: if rolling > 0.0 && touch.loaded { support.torque } else { 0.0 },
            state: Default::default(),
        });
    }

    /// Keeps what the solver made of a row.
    pub(super) fn take_row(&mut self, row: &Row) {
        let (store, ball) = (&mut self.contacts.store, row.ball);
        let inverse_mass = self.scene.balls[ball].inverse_mass + row.response.along(row.normal());
        let loaded =
            row.force.x > least_force(&store[ball].scale, row.radius, inverse_mass.recip());
        let index = store.ensure_support(&self.scene.budget, ball, row.collider);
        let Support { touch, torque, .. } = &mut store[ball].supports[index];
        *torque = row.torque;
        (touch.loaded, touch.force, touch.depth) = (loaded, row.force, row.depth());
        if loaded && !touch.touching {
            self.begin_support(ball, row.collider);
        }
    }

    /// Reports a support, unless the ball is touching that solid already.
    fn begin_support(&mut self, ball: usize, collider: usize) {
        let solid = self.scene.solids.owner(collider);
        if !self.pairs().has_touched(ball, solid) {
            let point = self.scene.contact_point(ball, collider);
            let (normal, speed) = (point.nearest.normal, point.approach().max(0.0));
            let impact = Impact { point: point.point, normal, speed };
            self.contacts.touches.push_back(NewTouch::Solid { ball, solid, impact });
        }
        self.contacts.touch_collider(self.scene, ball, collider);
    }
}
