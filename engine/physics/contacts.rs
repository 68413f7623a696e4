//! Picks the pairs that rest on each other, and hands them to the solver.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::ball::Path;
use super::brush::Brush;
use super::labour::cost;
use super::links::{Flag, Force, Link};
use super::screen::Screen;
use super::simd::{GROUP, set_bits};
use super::solver::{Contact, GROUND, Seat, Solver};
use super::sweep::Relative;
use super::thresholds::{DEEP, OVERLAP};
use super::{Mode, Physics};

/// A gap, in radii, small enough for a ball that was placed there to rest from the start.
pub(super) const FLUSH: f64 = 1e-6;
/// The overlap, in radii, at which a mover that presses a ball against another solid gives up.
const PINCH: f64 = 0.4;
/// The fastest that overlap is pushed out, in radii a step.
pub(super) const PUSH_OUT: f64 = 0.1;

/// Overlaps of one ball that the solver takes. The rest of a heap only push it outwards.
const MOST_TANGLES: u32 = 8;

/// How far, in radii, the solver may bend a path before the ball must look at all its neighbours.
pub(super) const SWERVE: f64 = 0.04;

/// The link that a contact came from.
pub(super) struct Source {
    pub ball: u32,
    pub index: u32,
    pub with_piece: bool,
    pub seat: Seat,
    pub approach: f64,
    pub gap: f64,
    pub radius: f64,
}

#[derive(Default)]
pub(super) struct Contacts {
    /// Pairs of balls, the first stepped, that may strike each other in this step.
    pub doubtful: Vec<[u32; 2]>,
    pub solver: Solver,
    pub sources: Vec<Source>,
    /// By ball: its body in the solver, while it is stepped.
    pub bodies: Vec<u32>,
    /// By body: it touches something, or nearly does, and so stays stepped.
    pub engaged: Vec<bool>,
    /// The bodies of hinges and cars, by solid. Each is nudged alone, so their order is of no account.
    levers: FxHashMap<usize, u32>,
    /// The contacts of things that were placed overlapping, with their gaps.
    pub tangles: Vec<(Seat, f64)>,
    /// By body, if anything is tangled: how many balls it overlaps, and the push of those left out.
    pub heaped: Vec<(u32, DVec2)>,
}

impl Contacts {
    #[inline]
    pub fn has_tangles(&self) -> bool {
        !self.tangles.is_empty()
    }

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

impl Physics {
    pub(super) fn solve_contacts(&mut self) {
        let contacts = &mut self.contacts;
        contacts.solver.clear();
        contacts.sources.clear();
        contacts.levers.clear();
        contacts.tangles.clear();
        contacts.heaped.clear();
        contacts.engaged.clear();
        contacts.engaged.push(true);
        contacts.bodies.resize(self.balls.len(), GROUND);
        for index in 0..self.stepped.len() {
            self.add_body(self.stepped[index] as usize);
        }
        // The list grows as balls in flight, or asleep, are found to be involved.
        let mut index = 0;
        while let Some(&ball) = self.stepped.get(index) {
            let links = self.links[ball as usize].len();
            if !self.affords(cost::TURN + links * cost::VISIT) || !self.has_room_for_contacts() {
                return;
            }
            self.pick_ball_contacts(ball as usize);
            if !self.surroundings[ball as usize].pieces.is_empty() {
                self.pick_piece_contacts(ball as usize);
            }
            index += 1;
        }
        if !self.affords(self.contacts.sources.len() * cost::TURN) {
            return;
        }
        let solved = !self.contacts.sources.is_empty();
        if solved {
            self.contacts.solver.solve(&self.scale);
        }
        for index in 0..self.stepped.len() {
            self.take_path(self.stepped[index] as usize, solved);
        }
        self.take_forces();
        let levers = std::mem::take(&mut self.contacts.levers);
        for (&solid, &body) in &levers {
            let (velocity, spin, _) = self.contacts.solver.motion(body);
            self.nudge(solid, velocity, spin);
        }
        self.contacts.levers = levers;
        if self.contacts.has_tangles() {
            self.untangle();
        }
    }

    #[inline]
    fn add_body(&mut self, ball: usize) {
        if self.paths[ball].since != self.now {
            self.catch_up(ball);
        }
        let (path, body) = (&self.paths[ball], &self.balls[ball]);
        let (rim, fall) = (body.spin.to_radians() * path.radius, self.gravity * self.scale.substep);
        self.contacts.bodies[ball] =
            self.contacts.solver.add_body(path.velocity, rim, body.inverse_mass, fall);
        self.contacts.engaged.push(false);
    }

    fn involve(&mut self, ball: usize) {
        self.enlist(ball);
        self.add_body(ball);
    }

    fn pick_ball_contacts(&mut self, ball: usize) {
        let own = self.paths[ball];
        let motion = Relative::parabola(own.position, own.velocity, own.acceleration);
        for start in (0..self.links[ball].len()).step_by(GROUP) {
            let links = &self.links[ball][start..];
            let links = &links[..links.len().min(GROUP)];
            let (mut its_turn, mut may_have_state) = (0, 0);
            for link in links.iter().rev() {
                let is_lower = link.other() < ball;
                let is_done = is_lower & (self.modes[link.other()] == Mode::Stepped);
                its_turn = its_turn << 1 | u64::from(!is_done);
                may_have_state = may_have_state << 1 | u64::from(is_lower | link.has_state());
            }
            let screen = Screen {
                paths: &self.paths,
                links,
                own: &motion,
                radius: own.radius,
                now: self.now,
            };
            let close = screen.may_touch(&self.scale);
            for index in set_bits(its_turn & (close | may_have_state)) {
                self.pick_pair(ball, &own, start + index);
            }
        }
    }

    #[inline(always)]
    fn pick_pair(&mut self, ball: usize, own: &Path, index: usize) {
        self.toil(cost::PROBE);
        let other = self.links[ball][index].other();
        let mode = self.modes[other];
        let theirs = self.paths[other].at(self.now);
        let (offset, radius) =
            (own.position - theirs.position, own.radius.min(self.paths[other].radius));
        let reach = own.radius + self.paths[other].radius + self.scale.margin(radius);
        let near = offset.length_squared() <= reach * reach;
        if !near {
            let swerving = (1.0 + SWERVE) * (own.radius + self.paths[other].radius);
            let closing = 2.0 * self.scale.dt * offset.dot(theirs.velocity - own.velocity).max(0.0);
            if offset.length_squared() - closing <= swerving * swerving {
                self.contacts.doubtful.push([ball as u32, other as u32]);
            }
            if other > ball && !self.links[ball][index].is(Flag::Touching) {
                self.links[ball][index] = Link::to(other);
                return;
            }
        }
        let kept_at = if other > ball { Some((ball, index)) } else { self.pair_link(ball, other) };
        let Some((owner, index)) = kept_at else { return };
        let link = self.links[owner][index];
        if !near {
            self.links[owner][index] = Link::to(link.other());
            if link.is(Flag::Touching) && mode == Mode::Asleep {
                self.involve(other);
            }
            return;
        }

        let (normal, gap) = self.between(ball, other, offset);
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
        let awake = self.modes[other] == Mode::Stepped;
        let (a, b) =
            (self.contacts.bodies[ball], if awake { self.contacts.bodies[other] } else { GROUND });
        (self.contacts.engaged[a as usize], self.contacts.engaged[b as usize]) = (true, true);
        if !rests {
            self.links[owner][index] = Link::to(link.other()).with(Flag::Touching, true);
            return;
        }
        let eased = overlaps
            && !link.is(Flag::Loaded)
            && (self.balls[ball].drifting || self.balls[other].drifting);
        self.links[owner][index].raise(Flag::Tangled, eased);
        if overlaps && !link.is(Flag::Touching) {
            let sank = self.has_sunk(ball, gap, radius) && self.has_sunk(other, gap, radius);
            self.links[owner][index].raise(Flag::Touching, sank);
        }
        let tangled = self.links[owner][index].note_overlap(overlaps);
        if tangled && self.contacts.heap(a, b, normal * -gap) {
            return;
        }
        let friction = self.balls[ball].friction.min(self.balls[other].friction);
        let felt = if tangled { 0.0 } else { gap };
        let warm = self.warm_contact(self.links[owner].force(index), radius);
        let contact = Contact { a, b, normal, gap: felt, friction, ..warm };
        let mass = (self.balls[ball].inverse_mass + self.balls[other].inverse_mass).recip();
        let seat = self.contacts.solver.add_contact(&contact, mass);
        if tangled {
            self.contacts.tangles.push((seat, gap));
        }
        let (ball, index) = (owner as u32, index as u32);
        self.contacts.sources.push(Source {
            ball,
            index,
            with_piece: false,
            seat,
            approach,
            gap,
            radius,
        });
    }

    /// Whether an overlap with no touch before it came from a crowd's weight, and not from placing.
    /// Taking it for a tangle would have the whole crowd solved twice for as long as it lasted.
    fn has_sunk(&self, ball: usize, gap: f64, radius: f64) -> bool {
        let was_placed = self.clock.step.wrapping_sub(self.balls[ball].placed_in) <= 1;
        self.is_crowd() && !was_placed && !self.balls[ball].drifting && gap > -DEEP * radius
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
        let radius = self.paths[a].radius.min(self.paths[b].radius);
        if link.is(Flag::Loaded) {
            return -approach < self.scale.crowd_speed(radius);
        }
        if (self.balls[a].drifting || self.balls[b].drifting) && self.modes[b] != Mode::Asleep {
            // Easing a heap apart must move its neighbours too, however elastic they are.
            return approach.abs() < self.scale.rest_speed(radius);
        }
        // The solver holds a sleeper fixed, so the first touch must be an event, which wakes it.
        let meets_sleeper = self.modes[b] == Mode::Asleep && !link.is(Flag::Touching);
        !meets_sleeper
            && approach.abs()
                < self.scale.handover_speed(&self.ball_pair(a, b, gap, normal), self.gravity)
    }

    #[inline]
    fn warm_contact(&self, force: Force, radius: f64) -> Contact {
        let force = DVec2::new(force[0].into(), force[1].into());
        Contact {
            impulse: force * self.scale.substep,
            push_speed: PUSH_OUT * radius * self.scale.rate,
            ..Contact::default()
        }
    }

    fn pick_piece_contacts(&mut self, ball: usize) {
        let radius = self.paths[ball].radius;
        for index in 0..self.surroundings[ball].pieces.len() {
            if !self.affords(cost::PROBE) || !self.has_room_for_contacts() {
                return;
            }
            let link = self.surroundings[ball].pieces[index];
            let (piece, solid) = (link.other(), self.pieces[link.other()].solid as usize);
            if !self.pieces[piece].purpose.blocks()
                || (self.pieces[piece].mobile && !self.meets(ball, solid))
            {
                continue;
            }
            let brush = self.brush(ball, piece);
            let mut kept = Link::to(piece);
            if link.is(Flag::Passing) && brush.gap > 0.0 {
                self.suspect_buried(ball);
            } else if brush.gap <= self.scale.margin(radius) {
                let passing = link.is(Flag::Passing)
                    || self.is_pinched(ball, &brush)
                    || self.presses_on_host(ball, solid, &brush);
                let slips = self.slips_by(ball, link, &brush);
                kept.raise(Flag::Passing, passing);
                kept.raise(Flag::Touching, link.is(Flag::Touching));
                kept.raise(Flag::Tangled, link.is(Flag::Tangled));
                let overlaps = !slips && brush.gap < -OVERLAP * radius;
                kept.raise(Flag::Touching, overlaps && self.has_sunk(ball, brush.gap, radius));
                let tangled = kept.note_overlap(overlaps);
                let rests = !passing && !slips && self.rests_on(ball, link, &brush);
                if rests {
                    self.add_piece_contact(ball, index, &brush, tangled);
                }
                self.contacts.engaged[self.contacts.bodies[ball] as usize] |=
                    rests || kept.is(Flag::Touching) || passing;
            }
            self.surroundings[ball].pieces[index] = kept;
        }
    }

    fn rests_on(&self, ball: usize, link: Link, brush: &Brush) -> bool {
        let (piece, radius) = (link.other(), self.paths[ball].radius);
        if brush.gap < -OVERLAP * radius {
            true
        } else if self.ride_speed(ball, piece, brush).is_some() {
            false
        } else if link.is(Flag::Loaded) {
            -brush.approach() < self.scale.crowd_speed(radius)
        } else {
            let handover =
                self.scale.handover_speed(&self.piece_pair(ball, piece, brush), self.gravity);
            (link.is(Flag::Touching) || brush.gap < FLUSH * radius)
                && brush.approach().abs() < handover
        }
    }

    /// Whether a mover is deep in a ball that another solid holds from the far side.
    fn is_pinched(&self, ball: usize, mover: &Brush) -> bool {
        let normal = mover.nearest.normal;
        mover.gap < -PINCH * self.paths[ball].radius
            && mover.surface.dot(normal) > 0.0
            && self
                .afforded(&self.surroundings[ball].pieces, cost::PROBE)
                .filter(|link| link.is(Flag::Touching) && !link.is(Flag::Passing))
                .any(|link| {
                    let other = self.brush(ball, link.other());
                    let closing =
                        (mover.surface - other.surface).dot(normal - other.nearest.normal);
                    other.nearest.normal.dot(normal) < -0.2
                        && other.gap < 0.0
                        && closing > 0.5 * mover.surface.dot(normal)
                })
    }

    fn add_piece_contact(&mut self, ball: usize, index: usize, brush: &Brush, tangled: bool) {
        let (link, radius) = (self.surroundings[ball].pieces[index], self.paths[ball].radius);
        let (solid, normal) = (self.pieces[link.other()].solid as usize, brush.nearest.normal);
        let across = normal.perp_dot(brush.surface) - self.solids[solid].state.surface_speed;
        let mut contact = Contact {
            a: self.contacts.bodies[ball],
            b: GROUND,
            normal,
            gap: if tangled { 0.0 } else { brush.gap },
            friction: self.material(ball, solid).1,
            surface: DVec2::new(normal.dot(brush.surface), across),
            ..self.warm_contact(self.surroundings[ball].pieces.force(index), radius)
        };
        let give = self.give(solid, brush.point);
        let contacts = &mut self.contacts;
        let seat = if let Some(solid) = give.body {
            contact.b = *contacts.levers.entry(solid).or_insert_with(|| {
                contacts.engaged.push(true);
                contacts.solver.add_body(DVec2::ZERO, 0.0, 0.0, DVec2::ZERO)
            });
            contacts.solver.add_lever(&contact, give)
        } else {
            contacts.solver.add_contact(&contact, self.balls[ball].mass)
        };
        if tangled {
            contacts.tangles.push((seat, brush.gap));
        }
        let (ball, index, approach) = (ball as u32, index as u32, brush.approach());
        contacts.sources.push(Source {
            ball,
            index,
            with_piece: true,
            seat,
            approach,
            gap: brush.gap,
            radius,
        });
    }

    /// Takes a ball's present touches as reported, as for one that a reload has carried over.
    pub fn assume_touches(&mut self, ball: usize) {
        let radius = self.paths[ball].radius;
        self.choose_step();
        let (margin, slow) = (self.scale.margin(radius), self.scale.crowd_speed(radius));
        for index in 0..self.surroundings[ball].pieces.len() {
            let brush = self.brush(ball, self.surroundings[ball].pieces[index].other());
            let resting =
                brush.gap < margin && brush.approach().abs() < self.scale.rest_speed(radius);
            self.surroundings[ball].pieces[index].raise(Flag::Touching, resting);
        }
        for index in 0..self.links[ball].len() {
            let other = self.links[ball][index].other();
            let (own, theirs) = (self.paths[ball].at(self.now), self.paths[other].at(self.now));
            let (normal, gap) = self.between(ball, other, own.position - theirs.position);
            let resting = gap < margin && (own.velocity - theirs.velocity).dot(normal).abs() < slow;
            if let Some((owner, index)) = self.pair_link(ball, other).filter(|_| resting) {
                self.links[owner][index].raise(Flag::Touching, true);
            }
        }
    }
}
