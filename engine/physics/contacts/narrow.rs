//! Picks the pairs that rest on each other, and hands them to the solver.

use glam::DVec2;

use super::solver::{Contact, GROUND, Seat};
use super::{Contacts, Pairs};
use crate::physics::Limit;
use crate::physics::bodies::{ContactPoint, Mode, Scene, Trajectory};
use crate::physics::broadphase::Broadphase;
use crate::physics::broadphase::filter::PairFilter;
use crate::physics::broadphase::links::{Flag, Force, Link};
use crate::physics::budget::cost;
use crate::physics::geometry::simd::{GROUP, set_bits};
use crate::physics::geometry::sweep::Relative;
use crate::physics::thresholds::{DEEP, OVERLAP, SWERVE};

/// A gap, in radii, small enough for a ball that was placed there to rest from the start.
pub(crate) const FLUSH: f64 = 1e-6;
/// The overlap, in radii, at which a mover that presses a ball against another solid gives up.
const PINCH: f64 = 0.4;
/// The fastest that overlap is pushed out, in radii a step.
pub(crate) const PUSH_OUT: f64 = 0.1;

/// Overlaps of one ball that the solver takes. The rest of a heap only push it outwards.
const MOST_TANGLES: u32 = 8;

/// The link that a contact came from.
pub(crate) struct Source {
    pub ball: u32,
    pub index: u32,
    pub with_collider: bool,
    pub seat: Seat,
    pub approach: f64,
    pub gap: f64,
    pub radius: f64,
}

impl Contacts {
    /// Counts an overlap of two bodies. Returns whether it is one too many for the solver.
    fn heap(&mut self, a: u32, b: u32, overlap: DVec2) -> bool {
        let [a, b] = [a, b].map(|body| body as usize);
        self.heaped.resize(self.engaged.len(), (0, DVec2::ZERO));
        let is_full =
            self.heaped[a].0.max(self.heaped[b].0) >= MOST_TANGLES && b != GROUND as usize;
        // A little askew, so that a row of balls can buckle.
        let overlap = overlap + overlap.perp() * if (a ^ b) & 1 == 0 { 0.3 } else { -0.3 };
        for (body, sign) in [(a, 1.0), (b, -1.0)] {
            let (count, push) = &mut self.heaped[body];
            if is_full { *push += 0.1 * sign * overlap } else { *count += 1 }
        }
        is_full
    }
}

/// The contacts that any scene may hold, and how many more for each ball.
const MOST_CONTACTS: (usize, usize) = (1_000_000, 6);

pub(super) struct NarrowPhase<'a> {
    pub scene: &'a mut Scene,
    pub broadphase: &'a mut Broadphase,
    pub contacts: &'a mut Contacts,
}

impl NarrowPhase<'_> {
    #[inline]
    pub(super) fn pairs(&self) -> Pairs<'_> {
        Pairs::new(self.scene, self.broadphase)
    }

    /// Whether the solver may take more contacts. If not, the run is over.
    #[inline]
    fn has_room_for_contacts(&self) -> bool {
        let (count, (base, per_ball)) = (self.contacts.sources.len(), MOST_CONTACTS);
        let allowed = base + per_ball * self.scene.balls.slots();
        // Lone ones take three times the memory.
        count <= base
            || (count <= allowed && self.contacts.solver.lone_contacts() <= base)
            || self.scene.budget.give_up(Limit::Crowding)
    }

    pub(super) fn solve_contacts(&mut self) {
        let contacts = &mut self.contacts;
        contacts.solver.clear();
        contacts.sources.clear();
        contacts.levers.clear();
        contacts.tangles.clear();
        contacts.heaped.clear();
        contacts.engaged.clear();
        contacts.engaged.push(true);
        contacts.bodies.resize(self.scene.balls.slots(), GROUND);
        for index in 0..self.contacts.stepped.len() {
            self.add_body(self.contacts.stepped[index] as usize);
        }
        // The list grows as balls in flight, or asleep, are found to be involved.
        let mut index = 0;
        while let Some(&ball) = self.contacts.stepped.get(index) {
            let links = self.broadphase.links(ball as usize).len();
            if !self.scene.budget.try_charge(cost::TURN + links * cost::VISIT)
                || !self.has_room_for_contacts()
            {
                return;
            }
            self.pick_ball_contacts(ball as usize);
            if !self.broadphase.barriers(ball as usize).is_empty() {
                self.pick_collider_contacts(ball as usize);
            }
            index += 1;
        }
        if !self.scene.budget.try_charge(self.contacts.sources.len() * cost::TURN) {
            return;
        }
        let solved = !self.contacts.sources.is_empty();
        if solved {
            self.contacts.solver.solve(self.scene.clock.scale());
        }
        for index in 0..self.contacts.stepped.len() {
            self.take_path(self.contacts.stepped[index] as usize, solved);
        }
        self.take_forces();
        let levers = std::mem::take(&mut self.contacts.levers);
        for (&solid, &body) in &levers {
            let (velocity, spin, _) = self.contacts.solver.motion(body);
            self.scene.solids.accelerate(solid, (velocity, spin), self.scene.now());
        }
        self.contacts.levers = levers;
        if self.contacts.has_tangles() {
            self.untangle();
        }
    }

    #[inline]
    fn add_body(&mut self, ball: usize) {
        if self.scene.balls.path(ball).since != self.scene.now() {
            self.scene.balls.catch_up(ball, self.scene.now());
        }
        let (path, body) = (self.scene.balls.path(ball), &self.scene.balls[ball]);
        let (rim, fall) = (
            body.spin.to_radians() * path.radius,
            self.scene.gravity * self.scene.clock.scale().substep,
        );
        self.contacts.bodies[ball] =
            self.contacts.solver.add_body(path.velocity, rim, body.inverse_mass, fall);
        self.contacts.engaged.push(false);
    }

    fn involve(&mut self, ball: usize) {
        self.contacts.enlist(self.scene, ball);
        self.add_body(ball);
    }

    fn pick_ball_contacts(&mut self, ball: usize) {
        let own = *self.scene.balls.path(ball);
        let motion = Relative::parabola(own.position, own.velocity, own.acceleration);
        for start in (0..self.broadphase.links(ball).len()).step_by(GROUP) {
            let links = &self.broadphase.links(ball)[start..];
            let links = &links[..links.len().min(GROUP)];
            let (mut its_turn, mut may_have_state) = (0, 0);
            for link in links.iter().rev() {
                let is_lower = link.other() < ball;
                let is_done = is_lower & (self.scene.balls.mode(link.other()) == Mode::Stepped);
                its_turn = its_turn << 1 | u64::from(!is_done);
                may_have_state = may_have_state << 1 | u64::from(is_lower | link.has_state());
            }
            let filter = PairFilter {
                paths: self.scene.balls.paths(),
                links,
                own: &motion,
                radius: own.radius,
                now: self.scene.now(),
            };
            let close = filter.may_touch(self.scene.clock.scale());
            for index in set_bits(its_turn & (close | may_have_state)) {
                self.pick_pair(ball, &own, start + index);
            }
        }
    }

    #[inline(always)]
    fn pick_pair(&mut self, ball: usize, own: &Trajectory, index: usize) {
        self.scene.budget.charge(cost::PROBE);
        let other = self.broadphase.links(ball)[index].other();
        let mode = self.scene.balls.mode(other);
        let theirs = self.scene.balls.path(other).at(self.scene.now());
        let (offset, radius) =
            (own.position - theirs.position, own.radius.min(self.scene.balls.radius(other)));
        let reach =
            own.radius + self.scene.balls.radius(other) + self.scene.clock.scale().margin(radius);
        let near = offset.length_squared() <= reach * reach;
        if !near {
            let swerving = (1.0 + SWERVE) * (own.radius + self.scene.balls.radius(other));
            let closing = 2.0
                * self.scene.clock.scale().dt
                * offset.dot(theirs.velocity - own.velocity).max(0.0);
            if offset.length_squared() - closing <= swerving * swerving {
                self.contacts.doubtful.push([ball as u32, other as u32]);
            }
            if other > ball && !self.broadphase.links(ball)[index].is(Flag::Touching) {
                self.broadphase.links_mut(ball)[index] = Link::to(other);
                return;
            }
        }
        let kept_at =
            if other > ball { Some((ball, index)) } else { self.pairs().pair_link(ball, other) };
        let Some((owner, index)) = kept_at else { return };
        let link = self.broadphase.links(owner)[index];
        if !near {
            self.broadphase.links_mut(owner)[index] = Link::to(link.other());
            if link.is(Flag::Touching) && mode == Mode::Asleep {
                self.involve(other);
            }
            return;
        }

        let (normal, gap) = self.scene.balls.between(ball, other, offset);
        let approach = (theirs.velocity - own.velocity).dot(normal);
        let overlaps = gap < -OVERLAP * radius;
        let rests = overlaps || self.balls_rest([ball, other], link, gap, normal, approach);
        if !rests {
            self.contacts.doubtful.push([ball as u32, other as u32]);
        }
        if !(rests || link.is(Flag::Touching)) {
            return;
        }
        if mode == Mode::Flying || (mode == Mode::Asleep && overlaps && !link.is(Flag::Touching)) {
            self.involve(other);
            if other < ball {
                // It keeps the pair's state, and has its turn later.
                return;
            }
        }
        let awake = self.scene.balls.mode(other) == Mode::Stepped;
        let (a, b) =
            (self.contacts.bodies[ball], if awake { self.contacts.bodies[other] } else { GROUND });
        (self.contacts.engaged[a as usize], self.contacts.engaged[b as usize]) = (true, true);
        if !rests {
            self.broadphase.links_mut(owner)[index] =
                Link::to(link.other()).with(Flag::Touching, true);
            return;
        }
        let eased = overlaps
            && !link.is(Flag::Loaded)
            && (self.scene.balls.status(ball).drifting || self.scene.balls.status(other).drifting);
        self.broadphase.links_mut(owner)[index].raise(Flag::Tangled, eased);
        if overlaps && !link.is(Flag::Touching) {
            let sank = self.has_sunk(ball, gap, radius) && self.has_sunk(other, gap, radius);
            self.broadphase.links_mut(owner)[index].raise(Flag::Touching, sank);
        }
        let tangled = self.broadphase.links_mut(owner)[index].note_overlap(overlaps);
        if tangled && self.contacts.heap(a, b, normal * -gap) {
            return;
        }
        let friction = self.scene.balls[ball].friction.min(self.scene.balls[other].friction);
        let felt = if tangled { 0.0 } else { gap };
        let warm = self.warm_contact(self.broadphase.links(owner).force(index), radius);
        let contact = Contact { a, b, normal, gap: felt, friction, ..warm };
        let mass =
            (self.scene.balls[ball].inverse_mass + self.scene.balls[other].inverse_mass).recip();
        let seat = self.contacts.solver.add_contact(&contact, mass);
        if tangled {
            self.contacts.tangles.push((seat, gap));
        }
        let (ball, index) = (owner as u32, index as u32);
        self.contacts.sources.push(Source {
            ball,
            index,
            with_collider: false,
            seat,
            approach,
            gap,
            radius,
        });
    }

    /// Whether an overlap with no touch before it came from a crowd's weight, and not from placing.
    /// Taking it for a tangle would have the whole crowd solved twice for as long as it lasted.
    fn has_sunk(&self, ball: usize, gap: f64, radius: f64) -> bool {
        let was_placed =
            self.scene.clock.step().wrapping_sub(self.contacts.nodes[ball].placed_in) <= 1;
        self.scene.is_crowd()
            && !was_placed
            && !self.scene.balls.status(ball).drifting
            && gap > -DEEP * radius
    }

    /// A loaded contact is released only by parting, never by a fast approach.
    #[inline]
    fn balls_rest(
        &self,
        [a, b]: [usize; 2],
        link: Link,
        gap: f64,
        normal: DVec2,
        approach: f64,
    ) -> bool {
        let radius = self.scene.balls.radius(a).min(self.scene.balls.radius(b));
        if link.is(Flag::Loaded) {
            return -approach < self.scene.clock.scale().crowd_speed(radius);
        }
        if (self.scene.balls.status(a).drifting || self.scene.balls.status(b).drifting)
            && self.scene.balls.mode(b) != Mode::Asleep
        {
            // Easing a heap apart must move its neighbours too, however elastic they are.
            return approach.abs() < self.scene.clock.scale().rest_speed(radius);
        }
        // The solver holds a sleeper fixed, so the first touch must be an event, which wakes it.
        let meets_sleeper = self.scene.balls.mode(b) == Mode::Asleep && !link.is(Flag::Touching);
        !meets_sleeper
            && approach.abs()
                < self.scene.clock.scale().handover_speed(
                    &self.pairs().ball_pair(a, b, gap, normal, Default::default()),
                    self.scene.gravity,
                )
    }

    #[inline]
    fn warm_contact(&self, force: Force, radius: f64) -> Contact {
        let force = DVec2::new(force[0].into(), force[1].into());
        Contact {
            impulse: force * self.scene.clock.scale().substep,
            push_speed: PUSH_OUT * radius * self.scene.clock.scale().rate,
            ..Contact::default()
        }
    }

    fn pick_collider_contacts(&mut self, ball: usize) {
        let radius = self.scene.balls.radius(ball);
        for index in 0..self.broadphase.barriers(ball).len() {
            if !self.scene.budget.try_charge(cost::PROBE) || !self.has_room_for_contacts() {
                return;
            }
            let link = self.broadphase.barriers(ball)[index];
            let (collider, solid) = (link.other(), self.scene.solids.owner(link.other()));
            if !self.scene.solids.collider(collider).purpose.blocks()
                || (self.scene.solids.collider(collider).mobile
                    && !self.scene.solids.meets(ball, solid))
            {
                continue;
            }
            let point = self.scene.contact_point(ball, collider);
            let mut kept = Link::to(collider);
            if link.is(Flag::Passing) && point.gap > 0.0 {
                self.contacts.passed.push_back(ball);
            } else if point.gap <= self.scene.clock.scale().margin(radius) {
                let passing = link.is(Flag::Passing)
                    || self.is_pinched(ball, &point)
                    || self.pairs().presses_on_host(ball, solid, &point);
                let slips = self.pairs().slips_by(ball, link, &point);
                kept.raise(Flag::Passing, passing);
                kept.raise(Flag::Touching, link.is(Flag::Touching));
                kept.raise(Flag::Tangled, link.is(Flag::Tangled));
                let overlaps = !slips && point.gap < -OVERLAP * radius;
                kept.raise(Flag::Touching, overlaps && self.has_sunk(ball, point.gap, radius));
                let tangled = kept.note_overlap(overlaps);
                let rests = !passing && !slips && self.rests_on(ball, link, &point);
                if rests {
                    self.add_collider_contact(ball, index, &point, tangled);
                }
                self.contacts.engaged[self.contacts.bodies[ball] as usize] |=
                    rests || kept.is(Flag::Touching) || passing;
            }
            self.broadphase.barriers_mut(ball)[index] = kept;
        }
    }

    fn rests_on(&self, ball: usize, link: Link, point: &ContactPoint) -> bool {
        let (collider, radius) = (link.other(), self.scene.balls.radius(ball));
        if point.gap < -OVERLAP * radius {
            true
        } else if self.pairs().ride_speed(ball, collider, point).is_some() {
            false
        } else if link.is(Flag::Loaded) {
            -point.approach() < self.scene.clock.scale().crowd_speed(radius)
        } else {
            let handover = self.scene.clock.scale().handover_speed(
                &self.pairs().collider_pair(ball, collider, point, Default::default()),
                self.scene.gravity,
            );
            (link.is(Flag::Touching) || point.gap < FLUSH * radius)
                && point.approach().abs() < handover
        }
    }

    /// Whether a mover is deep in a ball that another solid holds from the far side.
    fn is_pinched(&self, ball: usize, mover: &ContactPoint) -> bool {
        let normal = mover.nearest.normal;
        mover.gap < -PINCH * self.scene.balls.radius(ball)
            && mover.surface.dot(normal) > 0.0
            && self
                .scene
                .budget
                .metered(self.broadphase.barriers(ball), cost::PROBE)
                .filter(|link| link.is(Flag::Touching) && !link.is(Flag::Passing))
                .any(|link| {
                    let other = self.scene.contact_point(ball, link.other());
                    let closing =
                        (mover.surface - other.surface).dot(normal - other.nearest.normal);
                    other.nearest.normal.dot(normal) < -0.2
                        && other.gap < 0.0
                        && closing > 0.5 * mover.surface.dot(normal)
                })
    }

    fn add_collider_contact(
        &mut self,
        ball: usize,
        index: usize,
        point: &ContactPoint,
        tangled: bool,
    ) {
        let (link, radius) = (self.broadphase.barriers(ball)[index], self.scene.balls.radius(ball));
        let (solid, normal) = (self.scene.solids.owner(link.other()), point.nearest.normal);
        let across = normal.perp_dot(point.surface) - self.scene.solids[solid].state.surface_speed;
        let mut contact = Contact {
            a: self.contacts.bodies[ball],
            b: GROUND,
            normal,
            gap: if tangled { 0.0 } else { point.gap },
            friction: self.scene.material(ball, solid).1,
            surface: DVec2::new(normal.dot(point.surface), across),
            ..self.warm_contact(self.broadphase.barriers(ball).force(index), radius)
        };
        let response = self.scene.response(solid, point.point);
        let contacts = &mut self.contacts;
        let seat = if let Some(solid) = response.body {
            contact.b = *contacts.levers.entry(solid).or_insert_with(|| {
                contacts.engaged.push(true);
                contacts.solver.add_body(DVec2::ZERO, 0.0, 0.0, DVec2::ZERO)
            });
            contacts.solver.add_lever(&contact, response)
        } else {
            contacts.solver.add_contact(&contact, self.scene.balls.mass(ball))
        };
        if tangled {
            contacts.tangles.push((seat, point.gap));
        }
        let (ball, index, approach) = (ball as u32, index as u32, point.approach());
        contacts.sources.push(Source {
            ball,
            index,
            with_collider: true,
            seat,
            approach,
            gap: point.gap,
            radius,
        });
    }

    /// Takes a ball's present touches as reported, as for one that a reload has carried over.
    pub fn assume_touches(&mut self, ball: usize) {
        let radius = self.scene.balls.radius(ball);
        let (margin, slow) =
            (self.scene.clock.scale().margin(radius), self.scene.clock.scale().crowd_speed(radius));
        for index in 0..self.broadphase.barriers(ball).len() {
            let point =
                self.scene.contact_point(ball, self.broadphase.barriers(ball)[index].other());
            let resting = point.gap < margin
                && point.approach().abs() < self.scene.clock.scale().rest_speed(radius);
            self.broadphase.barriers_mut(ball)[index].raise(Flag::Touching, resting);
        }
        for index in 0..self.broadphase.links(ball).len() {
            let other = self.broadphase.links(ball)[index].other();
            let (own, theirs) = (
                self.scene.balls.path(ball).at(self.scene.now()),
                self.scene.balls.path(other).at(self.scene.now()),
            );
            let (normal, gap) =
                self.scene.balls.between(ball, other, own.position - theirs.position);
            let resting = gap < margin && (own.velocity - theirs.velocity).dot(normal).abs() < slow;
            if let Some((owner, index)) = self.pairs().pair_link(ball, other).filter(|_| resting) {
                self.broadphase.links_mut(owner)[index].raise(Flag::Touching, true);
            }
        }
    }
}
