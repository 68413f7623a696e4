//! The narrow phase: which pairs of balls rest on each other in this step.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::DVec2;

use super::candidates::{Candidates, Search};
use super::graph::Lane;
use super::parts::Progress;
use super::store::Touch;
use super::{Contacts, NewTouch, Pairs};
use crate::physics::bodies::{Mode, Scene};
use crate::physics::broadphase::Broadphase;
use crate::physics::budget::cost;
use crate::physics::threads::Team;
use crate::physics::thresholds::{DEEP, FLUSH, Level, MARGIN, OVERLAP, Scale};
use crate::physics::{Impact, Limit};

/// The contacts that any scene may hold, and how many more for each ball.
const MOST_CONTACTS: (usize, usize) = (1_000_000, 6);

/// A pile is larger than the cache, so what a ball needs is prefetched so many balls before its turn.
/// That covers the wait for memory, and the solver's batches, which lie in order, need no such help.
pub(crate) const AHEAD: usize = 8;

/// The most balls whose neighbours are searched in one go. It bounds the pairs that wait to be judged.
const WAVE: usize = 1 << 14;

/// The least force that counts as a load on a mass. Rounding error must not, or a wedge on a floor
/// would be a pile.
pub(super) fn least_force(scale: &Scale, radius: f64, mass: f64) -> f64 {
    0.01 * scale.rest_speed(radius) * scale.rate * mass
}

/// How two balls stand to each other.
#[derive(Clone, Copy)]
struct Stance {
    balls: [usize; 2],
    /// It points at the first.
    normal: DVec2,
    gap: f64,
    approach: f64,
    /// The smaller radius.
    radius: f64,
}

pub(super) struct NarrowPhase<'a> {
    pub scene: &'a mut Scene,
    pub broadphase: &'a Broadphase,
    pub contacts: &'a mut Contacts,
    pub team: Team<'a>,
}

impl NarrowPhase<'_> {
    #[inline]
    pub(super) fn pairs(&self) -> Pairs<'_> {
        self.contacts.pairs(self.scene, self.broadphase)
    }

    /// Brings the contacts and supports of every ball that is due up to date. Returns false if that
    /// passes a limit.
    pub(super) fn pick_contacts(&mut self) -> bool {
        self.contacts.rows.clear();
        self.contacts.needy.clear();
        for index in 0..self.contacts.due.len() {
            self.fetch(self.contacts.due.get(index + AHEAD));
            self.begin(self.contacts.due[index] as usize);
        }
        self.review();
        // The list grows as balls in flight, asleep or of a coarser level are found to be involved.
        let (mut start, mut served, mut done) = (0, 0, Progress::default());
        let has_mechanisms = self.scene.solids.has_bodies() || !self.scene.joints.is_empty();
        loop {
            if has_mechanisms && (start == 0 || start == self.contacts.due.len()) {
                self.pick_mechanisms(&mut done);
            }
            let wave = start..self.contacts.due.len().min(start + WAVE);
            if wave.is_empty() || !self.has_room() {
                return self.scene.budget.has_work_left();
            }
            let needy = served..self.contacts.needy.len();
            (start, served) = (wave.end, needy.end);
            for index in needy.clone() {
                self.judge_unseated(self.contacts.needy[index] as usize);
            }
            if !self.find_contacts(wave) {
                return false;
            }
            needy.for_each(|index| self.pick_supports(self.contacts.needy[index] as usize));
        }
    }

    /// Prefetches a ball's node, path and body.
    #[inline]
    pub(super) fn fetch(&self, ball: Option<&u32>) {
        if let Some(ball) = ball.map(|&ball| ball as usize) {
            self.contacts.store.fetch(ball);
            self.contacts.solver.fetch(self.contacts.store.node_id(ball));
            self.scene.balls.fetch_path(ball);
            self.scene.balls.fetch_body(ball);
        }
    }

    /// Whether the solver may take more contacts. If not, the run is over.
    #[inline]
    pub(super) fn has_room(&self) -> bool {
        let (contacts, (base, per_ball)) = (&self.contacts, MOST_CONTACTS);
        let rows = contacts.rows.len() + contacts.solver.rigid.rows.len();
        let count = contacts.store.contact_count() + rows;
        // One that has a batch to itself takes four times the memory, and so does a support.
        let large = || {
            let overflow = contacts.levels().map(|level| contacts.store.graph(level).overflow());
            rows + overflow.sum::<usize>()
        };
        let slots = self.scene.balls.slots();
        count <= base
            || (count <= base + per_ball * slots && large() <= base + slots)
            || self.scene.budget.give_up(Limit::Crowding)
    }

    #[inline(always)]
    fn begin(&mut self, ball: usize) {
        if self.scene.balls.path(ball).since != self.scene.now() {
            self.scene.balls.catch_up_fully(ball, self.scene.now());
        }
        let (id, node) = (self.contacts.store.node_id(ball), &mut self.contacts.store[ball]);
        let (is_pushed, mut lead) = (node.push.is_recent(), node.lead);
        let has_needs = node.has_unseated | !node.supports.is_empty() | is_pushed;
        if has_needs | self.broadphase.is_near_solids(ball) {
            self.contacts.needy.push(ball as u32);
        }
        if is_pushed {
            self.contacts.weigh_push(self.scene, ball);
        } else {
            lead = select_unpredictable(self.scene.balls.status(ball).guided, lead, DVec2::ZERO);
            node.lead = lead;
        }
        self.contacts.solver.set_body(id, self.scene, ball, lead);
    }

    /// Judges the few seated contacts that may not be resting any more.
    fn review(&mut self) {
        let mut doubts = std::mem::take(&mut self.contacts.outcomes.sunk);
        for level in self.contacts.due_levels() {
            let graph = self.contacts.store.graph_mut(level);
            self.contacts.solver.review(graph, level, self.team, &mut doubts);
        }
        doubts.drain(..).for_each(|id| self.judge(id));
        self.contacts.outcomes.sunk = doubts;
    }

    fn judge_unseated(&mut self, ball: usize) {
        if !std::mem::take(&mut self.contacts.store[ball].has_unseated) {
            return;
        }
        // Backwards, as judging may remove an edge.
        for index in (0..self.contacts.store[ball].edges.len()).rev() {
            let id = self.contacts.store[ball].edges[index].contact;
            let contact = self.contacts.store.contact(id);
            if contact.seat.is_none() && contact.seen_in == self.scene.clock.step() {
                self.contacts.store[ball].has_unseated = true;
            } else if contact.seat.is_none() {
                self.judge(id);
            }
        }
    }

    #[inline]
    fn stance(&self, balls @ [a, b]: [usize; 2]) -> Stance {
        let (first, second, now) =
            (self.scene.balls.path(a), self.scene.balls.path(b), self.scene.now());
        let motion = first.at(now).minus(&second.at(now));
        let (normal, gap) = self.scene.balls.between(a, b, motion.position);
        let radius = first.radius.min(second.radius);
        Stance { balls, normal, gap, approach: -motion.velocity.dot(normal), radius }
    }

    /// Whether a pair is within the margin of contact.
    #[inline]
    fn is_near(&self, &Stance { balls: [a, b], gap, radius, .. }: &Stance) -> bool {
        gap <= MARGIN * radius || gap <= self.pairs().pair_scale(a, b).margin(radius)
    }

    /// Ends a contact, or decides whether the solver or the events look after it in this step.
    fn judge(&mut self, id: u32) {
        self.scene.budget.charge(cost::SWEEP);
        let contact = self.contacts.store.contact_mut(id);
        contact.seen_in = self.scene.clock.step();
        let (touch, balls @ [a, _]) = (contact.touch, contact.balls.map(|ball| ball as usize));
        let stance = self.stance(balls);
        let is_near = self.is_near(&stance);
        if touch.excess > 0.0 {
            self.contacts.store.unseat(id);
            self.contacts.store.contact_mut(id).touch.excess =
                touch.excess.min(-stance.gap).max(0.0);
            self.contacts.note_tangled(a);
        }
        if is_near && let Some(slow) = self.rests(&stance, &touch) {
            return self.seat(id, &stance, slow);
        }
        self.doubt(balls);
        let store = &mut self.contacts.store;
        if is_near && touch.touching {
            store.unseat(id);
            store.set_loaded(&mut self.scene.balls, id, false);
            store.contact_mut(id).touch.force = DVec2::ZERO;
        } else {
            store.remove_contact(self.scene, id);
        }
    }

    /// If a pair rests, the speed under which it would do so with no load.
    #[inline]
    fn rests(&self, stance: &Stance, touch: &Touch) -> Option<f64> {
        let Stance { balls: [a, b], normal, gap, approach, radius } = *stance;
        let pair = self.pairs().ball_pair(a, b, gap, normal, Default::default());
        let slow = pair.quiet_speed();
        // So far in, the normal means little. Overlap that placing did not leave is a spring's.
        let may_bounce = pair.elastic || (touch.excess > 0.0 && !pair.packed);
        let depth = if may_bounce { DEEP } else { OVERLAP };
        // A loaded contact is released only by parting, never by a fast approach.
        let is_held = touch.loaded && -approach < pair.scale.crowd_speed(radius);
        // A ball that others press on may be driven back within the step, and would bounce for ever.
        let is_pressed = [a, b].iter().any(|&ball| self.scene.balls.status(ball).packed);
        let may_return = is_pressed
            && approach < 0.0
            && (!pair.elastic || -approach < pair.scale.rest_speed(radius));
        (is_held || may_return || approach.abs() < slow || gap < -depth * radius).then_some(slow)
    }

    /// Has the events look out for a pair that the solver does not hold.
    pub(super) fn doubt(&mut self, [a, b]: [usize; 2]) {
        let [a, b] = if self.contacts.is_due(a) { [a, b] } else { [b, a] };
        self.contacts.doubtful.push([a as u32, b as u32]);
    }

    fn seat(&mut self, id: u32, stance: &Stance, slow: f64) {
        let Stance { balls: [a, b], radius, .. } = *stance;
        self.join(a, b);
        let scale = self.pairs().pair_scale(a, b);
        let closes = stance.gap < FLUSH * radius && stance.approach > scale.noise_speed(radius);
        if closes {
            self.begin_touch(id);
        }
        let (store, balls) = (&mut self.contacts.store, &self.scene.balls);
        if let Some(seat) = store.contact(id).seat {
            return store.graph_mut(seat.level).set_slow(seat, slow);
        }
        let mass = (balls[a].inverse_mass + balls[b].inverse_mass).recip();
        let lane = Lane {
            mass,
            friction: balls[a].friction.min(balls[b].friction),
            reach: balls.radius(a) + balls.radius(b) - store.contact(id).touch.excess,
            radius,
            slow,
            least_force: least_force(&scale, radius, mass),
        };
        store.seat(id, &lane);
    }

    /// Reports a contact, unless it is touching already.
    pub(super) fn begin_touch(&mut self, id: u32) {
        let contact = self.contacts.store.contact(id);
        if !contact.touch.touching {
            let [a, b] = contact.balls.map(|ball| ball as usize);
            let (a, b) = (a.min(b), a.max(b));
            let Stance { normal, approach, .. } = self.stance([b, a]);
            let point = self.scene.center(a) + normal * self.scene.balls.radius(a);
            let impact = Impact { point, normal, speed: approach.max(0.0) };
            self.contacts.touches.push_back(NewTouch::Balls { a, b, impact });
            self.contacts.store.set_touching(id);
        }
    }

    /// Makes two stepped balls, of which one is due, both due and of one level.
    fn join(&mut self, a: usize, b: usize) {
        let level = self.contacts.store[a].level.max(self.contacts.store[b].level);
        self.bring_to(a, level);
        self.bring_to(b, level);
    }

    /// Makes a stepped ball due, at this level or a finer one.
    #[inline]
    pub(super) fn bring_to(&mut self, ball: usize, level: Level) {
        if self.contacts.store[ball].level < level {
            self.contacts.raise(self.scene, ball, level);
            for index in 0..self.contacts.island.len() {
                self.make_due(self.contacts.island[index] as usize);
            }
        }
        self.make_due(ball);
    }

    fn make_due(&mut self, ball: usize) {
        if !std::mem::replace(&mut self.contacts.is_due[ball], true) {
            self.contacts.due.push(ball as u32);
            self.begin(ball);
        }
    }

    /// Looks at each neighbour that some of the due balls have no contact with. Returns false if that
    /// passes a limit.
    fn find_contacts(&mut self, wave: Range<usize>) -> bool {
        let mut parts = std::mem::take(&mut self.contacts.candidates);
        // Several for each thread, so that one that comes late is not waited for long.
        let count = 4 * self.team.size() - 3;
        parts.resize_with(count, Candidates::default);
        for (index, part) in parts.iter_mut().enumerate() {
            let cut = |index: usize| wave.start + wave.len() * index / count;
            part.balls = cut(index)..cut(index + 1);
        }
        let dt = self.contacts.longest_due_step();
        let Contacts { store, is_due, due, doubtful, .. } = &mut *self.contacts;
        let (paths, now) = (self.scene.balls.paths(), self.scene.now());
        let search = Search { paths, broadphase: self.broadphase, store, due, is_due, now, dt };
        self.team.share(&mut parts, &|part| search.run(part));
        parts.iter().for_each(|part| doubtful.extend_from_slice(&part.doubtful));
        let links: usize = parts.iter().map(|part| part.links).sum();
        self.scene.budget.charge(wave.len() * cost::TURN + links * cost::VISIT);
        for [ball, other] in parts.iter().flat_map(|it| &it.near).map(|it| it.map(|it| it as usize))
        {
            if !(self.scene.budget.try_charge(cost::PROBE) && self.has_room()) {
                break;
            } else if self.contacts.store.find(ball, other).is_none() {
                self.consider(ball, other);
            }
        }
        self.contacts.candidates = parts;
        self.scene.budget.has_work_left()
    }

    fn consider(&mut self, ball: usize, other: usize) {
        let stance @ Stance { gap, radius, .. } = self.stance([ball, other]);
        let (store, mode) = (&self.contacts.store, self.scene.balls.mode(other));
        if !self.is_near(&stance) {
            return self.doubt([ball, other]);
        }
        let overlaps = gap < -OVERLAP * radius;
        if overlaps && (store[ball].tangled || store[other].tangled) {
            // They are in a heap, and wait their turn to be eased.
            return;
        }
        // A sleeper is woken by a real touch, which is an event, and not by one that may never come.
        let slow =
            self.rests(&stance, &Touch::default()).filter(|_| overlaps || mode != Mode::Asleep);
        let Some(slow) = slow else { return self.doubt([ball, other]) };
        self.contacts.enlist(self.scene, other);
        let had_unseated = [ball, other].map(|it| self.contacts.store[it].has_unseated);
        let id = self.contacts.store.add_contact(ball, other);
        self.contacts.store.contact_mut(id).touch.touching = overlaps;
        self.seat(id, &stance, slow);
        self.contacts.store[ball].has_unseated = had_unseated[0];
        self.contacts.store[other].has_unseated = had_unseated[1];
    }
}
