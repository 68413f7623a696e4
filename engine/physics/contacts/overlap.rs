//! Eases apart what has been placed overlapping, and keeps balls on their side of a written solid.
//!
//! It works on positions alone, by projection, so nothing gains speed from it. Overlap that is still
//! left is kept as each contact's *excess*, which the solver's springs do not feel.

use std::ops::Range;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Contacts;
use super::store::Touch;
use crate::physics::bodies::{Mode, Scene};
use crate::physics::broadphase::Broadphase;
use crate::physics::budget::cost;
use crate::physics::geometry::shape::{Bound, Shape};
use crate::physics::thresholds::{DEEP, Level, OVERLAP, PUSH_OUT};

/// The overlaps of one ball that are eased one by one. The rest of a heap only push it outwards.
const MOST_TANGLES: usize = 8;
/// Less overlap than this, in radii, is left to the springs.
const EASED: f64 = 1e-3;
/// Rounds of projection in a step, and after a write, which a whole pile may have to follow at once.
const ROUNDS: [usize; 2] = [4, 24];

/// A collider that a script has just changed.
pub(crate) struct Written {
    /// Its shape in the world before that.
    pub before: Shape,
    /// How far its outline moved, and how far it has in this tick.
    pub shift: f64,
    pub total: f64,
}

impl Written {
    /// A small write moves no point further in a tick than the ball's radius.
    pub fn is_small_for(&self, radius: f64) -> bool {
        self.total <= radius * (1.0 + 1e-9)
    }

    /// The normal on the side that a point was on, its distance before, and its signed distance now.
    pub fn follow(&self, now: &Shape, point: DVec2) -> (DVec2, f64, f64) {
        let (old, new) = (self.before.nearest(point), now.nearest(point));
        if old.distance > self.shift {
            return (new.normal, old.distance, new.distance);
        }
        // A point that backs away as far as the outline moved is still on its side.
        let lead = old.normal * self.shift;
        let ahead = now.nearest(point + lead);
        (ahead.normal, old.distance, ahead.distance - ahead.normal.dot(lead))
    }
}

/// A ball that may be moved.
struct Member {
    ball: usize,
    start: DVec2,
    shift: DVec2,
    /// The most that it may be moved.
    limit: f64,
    tangles: usize,
    /// The solids round it, once its neighbours have been gathered.
    planes: Option<Range<usize>>,
}

/// A collider near a member, taken as flat.
struct Plane {
    collider: usize,
    normal: DVec2,
    /// The distance of the member's start, the distance to ease it to, and the least it may have.
    distance: f64,
    wanted: f64,
    least: f64,
    is_written: bool,
}

/// One round of easing.
pub(crate) struct Easing<'a> {
    scene: &'a mut Scene,
    broadphase: &'a Broadphase,
    contacts: &'a mut Contacts,
    written: &'a FxHashMap<usize, Written>,
    longest_write: f64,
    members: Vec<Member>,
    member_of: FxHashMap<usize, usize>,
    planes: Vec<Plane>,
    /// Two members, the distance to ease their centres to, and the direction. That is kept throughout,
    /// so that no ball is pushed past another.
    pairs: Vec<([usize; 2], f64, DVec2)>,
}

/// How much of an overlap is the springs' own. What placing has added to a `known` touch is not.
fn felt(overlap: f64, known: Option<Touch>, was_placed: bool, radius: f64) -> f64 {
    let Touch { excess, depth, .. } = known.unwrap_or_default();
    let rest = (overlap - excess).max(0.0);
    if (was_placed || known.is_none()) && rest - depth > OVERLAP * radius { depth } else { rest }
}

impl Contacts {
    /// Notes that a ball, or a collider that it overlaps, has been put in a new place.
    pub fn note_placed(&mut self, scene: &mut Scene, ball: usize) {
        self.wake(scene, ball);
        self.store[ball].placed = true;
        self.note_tangled(ball);
    }

    /// Lets a ball that a small write has made larger be eased by that much at once.
    pub fn note_growth(&mut self, ball: usize, growth: f64) {
        self.store[ball].grown += growth;
    }

    pub(super) fn note_tangled(&mut self, ball: usize) {
        if !std::mem::replace(&mut self.store[ball].tangled, true) {
            self.tangled.push(ball as u32);
        }
    }

    #[inline]
    pub fn has_tangles(&self) -> bool {
        !self.tangled.is_empty()
    }

    /// The balls that may have overlap to ease. Those that still do afterwards are noted again.
    pub fn take_tangled(&mut self, scene: &Scene) -> Vec<u32> {
        let mut balls = std::mem::take(&mut self.tangled);
        balls.retain(|&ball| {
            let mode = scene.balls.mode(ball as usize);
            matches!(mode, Mode::Stepped | Mode::Asleep)
                && std::mem::take(&mut self.store[ball as usize].tangled)
                && mode == Mode::Stepped
        });
        balls
    }
}

impl<'a> Easing<'a> {
    pub fn new(
        scene: &'a mut Scene,
        broadphase: &'a Broadphase,
        contacts: &'a mut Contacts,
        written: &'a FxHashMap<usize, Written>,
    ) -> Self {
        let longest_write = written.values().map(|it| it.shift).fold(0.0, f64::max);
        let (members, member_of, planes, pairs) = Default::default();
        Self {
            scene,
            broadphase,
            contacts,
            written,
            longest_write,
            members,
            member_of,
            planes,
            pairs,
        }
    }

    /// Eases some stepped balls, and any that they push. Returns how far to move each.
    pub fn run(mut self, balls: &[u32]) -> Vec<(usize, DVec2)> {
        let balls = || balls.iter().map(|&ball| ball as usize);
        for ball in balls() {
            if !self.written.is_empty() || self.overlaps(ball) {
                let member = self.member(ball);
                self.gather(member);
            }
        }
        for _ in 0..ROUNDS[usize::from(!self.written.is_empty())] {
            let work = (self.pairs.len() + self.planes.len() + self.members.len()) * cost::PROBE;
            if !self.scene.budget.try_charge(work) || !self.round() {
                break;
            }
        }
        self.keep_excess();
        for ball in balls().filter(|_| self.written.is_empty()) {
            (self.contacts.store[ball].placed, self.contacts.store[ball].grown) = (false, 0.0);
        }
        let moved = self.members.iter().filter(|member| member.shift != DVec2::ZERO);
        let moves: Vec<_> = moved.map(|member| (member.ball, member.shift)).collect();
        for &(ball, _) in &moves {
            // It may have come to overlap something that is not yet on its lists.
            self.contacts.enlist(self.scene, ball);
            self.contacts.note_tangled(ball);
        }
        moves
    }

    /// The overlap of two balls, the part of it that is felt, and whether they have a contact.
    fn pair_overlap(&self, a: usize, b: usize) -> (f64, f64, bool) {
        let (scene, store) = (&*self.scene, &self.contacts.store);
        let (own, theirs) = (scene.balls.radius(a), scene.balls.radius(b));
        let overlap = own + theirs - scene.center(a).distance(scene.center(b));
        if overlap <= 0.0 {
            return (overlap, 0.0, false);
        }
        let known =
            store.find(a, b).map(|id| Touch { depth: store.depth(id), ..store.contact(id).touch });
        let was_placed = store[a].placed || store[b].placed;
        (overlap, felt(overlap, known, was_placed, own.min(theirs)), known.is_some())
    }

    fn plane(&self, ball: usize, collider: usize) -> Option<Plane> {
        let (scene, store) = (&*self.scene, &self.contacts.store);
        let (pairs, radius) =
            (self.contacts.pairs(scene, self.broadphase), scene.balls.radius(ball));
        let meets = scene.meets(ball, scene.solids.owner(collider));
        if !(meets && scene.solids.blocks(ball, collider)) || pairs.passes(ball, collider) {
            return None;
        }
        let known = store.support(ball, collider).map(|support| support.touch);
        if let Some(written) = self.written.get(&collider).filter(|it| it.is_small_for(radius)) {
            let (normal, before, distance) =
                written.follow(&scene.shape_now(collider), scene.center(ball));
            let wanted = radius - felt(radius - before, known, false, radius);
            let plane = Plane {
                collider,
                normal,
                distance,
                wanted,
                least: before.min(radius),
                is_written: true,
            };
            return (!pairs.goes_one_way(ball, collider, normal, before - radius)).then_some(plane);
        }
        let point = scene.contact_point(ball, collider);
        let (normal, distance) = (point.nearest.normal, point.nearest.distance);
        let felt = felt(-point.gap, known, store[ball].placed, radius);
        // One that is tangled may give a little, so that a ball in too narrow a gap takes its middle.
        let least = distance.min(if -point.gap > felt { (1.0 - DEEP) * radius } else { radius });
        let plane =
            Plane { collider, normal, distance, wanted: radius - felt, least, is_written: false };
        (!pairs.slips_by(ball, collider, &point)).then_some(plane)
    }

    /// Whether a ball has any overlap to ease.
    fn overlaps(&self, ball: usize) -> bool {
        let (budget, broadphase) = (&self.scene.budget, self.broadphase);
        budget.metered(broadphase.balls_near(ball), cost::PROBE).any(|link| {
            let (overlap, felt, _) = self.pair_overlap(ball, link.other());
            overlap > felt
        }) || budget.metered(broadphase.barriers_near(ball), cost::PROBE).any(|link| {
            let gap = self.scene.contact_point(ball, link.other()).gap;
            gap < 0.0
                && self
                    .plane(ball, link.other())
                    .is_some_and(|it| it.distance < it.wanted - 1e-9 * it.wanted)
        })
    }

    fn member(&mut self, ball: usize) -> usize {
        *self.member_of.entry(ball).or_insert_with(|| {
            let (scene, store) = (&*self.scene, &self.contacts.store);
            let (radius, node) = (scene.balls.radius(ball), &store[ball]);
            let limit = if self.written.is_empty() {
                let share = scene.clock.dt() * Level::for_load(scene.weight, radius).rate();
                PUSH_OUT * radius * share.min(1.0) + node.grown.min(radius)
            } else {
                // A closing wedge must send a ball out faster than it closes.
                (8.0 * self.longest_write).min(2.0 * radius)
            };
            let is_tangle = |contact| store.contact(contact).touch.excess > 0.0;
            let tangles = node.edges.iter().filter(|edge| is_tangle(edge.contact)).count();
            let (start, shift) = (scene.center(ball), DVec2::ZERO);
            self.members.push(Member { ball, start, shift, limit, tangles, planes: None });
            self.members.len() - 1
        })
    }

    /// Lists the solids and balls that a member could be moved against.
    fn gather(&mut self, member: usize) {
        let Member { ball, start, limit, planes: None, .. } = self.members[member] else { return };
        let (broadphase, first, mut near) = (self.broadphase, self.planes.len(), Vec::new());
        let bound = Bound { center: start, reach: self.scene.balls.radius(ball) + limit };
        broadphase.find_barriers(&self.scene.budget, &bound, &mut near, cost::SWEEP);
        for collider in near {
            let plane = self.plane(ball, collider as usize);
            self.planes.extend(plane.filter(|plane| plane.distance < bound.reach));
        }
        self.members[member].planes = Some(first..self.planes.len());

        for other in broadphase.balls_near(ball).iter().map(|link| link.other()) {
            let is_done =
                self.member_of.get(&other).is_some_and(|&it| self.members[it].planes.is_some());
            if is_done || !self.scene.budget.try_charge(cost::PROBE) {
                continue;
            }
            let (overlap, felt, is_known) = self.pair_overlap(ball, other);
            if overlap > -2.0 * limit {
                let members = [member, self.member(other)];
                if overlap <= felt || is_known || !self.is_one_too_many(members, overlap) {
                    let reach = self.scene.balls.radius(ball) + self.scene.balls.radius(other);
                    let (normal, _) = self.scene.balls.between(
                        ball,
                        other,
                        start - self.members[members[1]].start,
                    );
                    self.pairs.push((members, reach - felt, normal));
                }
            }
        }
    }

    /// Counts a new tangle. If either ball has too many, it only pushes them apart.
    fn is_one_too_many(&mut self, members: [usize; 2], overlap: f64) -> bool {
        let Ok([a, b]) = self.members.get_disjoint_mut(members) else { return true };
        if a.tangles.max(b.tangles) < MOST_TANGLES {
            (a.tangles, b.tangles) = (a.tangles + 1, b.tangles + 1);
            return false;
        }
        let (normal, _) = self.scene.balls.between(a.ball, b.ball, a.start - b.start);
        // A little askew, so that a row of balls can buckle.
        let skew = if (a.ball ^ b.ball) & 1 == 0 { 0.3 } else { -0.3 };
        let push = (normal + normal.perp() * skew) * (0.1 * overlap);
        (a.shift, b.shift) = (a.shift + push, b.shift - push);
        true
    }

    /// Returns whether anything was left to ease.
    fn round(&mut self) -> bool {
        let (balls, mut eased) = (&self.scene.balls, false);
        for &(members, wanted, normal) in &self.pairs {
            let Ok([a, b]) = self.members.get_disjoint_mut(members) else { continue };
            let offset = a.start + a.shift - b.start - b.shift;
            let lack = wanted - offset.dot(normal);
            if lack > 0.1 * EASED * balls.radius(a.ball).min(balls.radius(b.ball)) {
                let (own, theirs) = (balls[a.ball].inverse_mass, balls[b.ball].inverse_mass);
                let push = normal * (lack / (own + theirs));
                (a.shift, b.shift, eased) = (a.shift + push * own, b.shift - push * theirs, true);
            }
        }
        for index in 0..self.members.len() {
            if self.members[index].shift != DVec2::ZERO {
                self.gather(index);
            }
            let member = &mut self.members[index];
            if let Some(planes) = member.planes.clone() {
                let before = member.shift;
                member.shift = confine(before, member.limit, &self.planes[planes]);
                eased |= member.shift != before;
            }
        }
        eased
    }

    /// Notes on each contact and support the overlap that is still to be eased.
    fn keep_excess(&mut self) {
        let (scene, contacts) = (&mut *self.scene, &mut *self.contacts);
        let excess = |lack: f64, radius: f64| if lack > EASED * radius { lack } else { 0.0 };
        for &(members, wanted, _) in &self.pairs {
            let [a, b] = members.map(|member| &self.members[member]);
            let radius = scene.balls.radius(a.ball).min(scene.balls.radius(b.ball));
            let excess = excess(wanted - (a.start + a.shift).distance(b.start + b.shift), radius);
            // What has been eased to rest against the other is touching it, with no hit.
            if excess > 0.0 || wanted - a.start.distance(b.start) > OVERLAP * radius {
                contacts.touch_balls(scene, a.ball, b.ball);
            }
            let Some(id) = contacts.store.find(a.ball, b.ball) else { continue };
            if contacts.store.contact(id).touch.excess != excess {
                contacts.store.unseat(id);
                contacts.store.contact_mut(id).touch.excess = excess;
            }
        }
        for Member { ball, shift, planes, .. } in &self.members {
            let radius = scene.balls.radius(*ball);
            for plane in &self.planes[planes.clone().unwrap_or_default()] {
                let excess =
                    excess(plane.wanted - plane.distance - plane.normal.dot(*shift), radius);
                let was_overlapping = plane.wanted - plane.distance > EASED * radius;
                if excess > 0.0
                    || was_overlapping
                    || contacts.store.support(*ball, plane.collider).is_some()
                {
                    if excess > 0.0 || was_overlapping {
                        contacts.touch_collider(scene, *ball, plane.collider);
                    }
                    let index = contacts.store.ensure_support(&scene.budget, *ball, plane.collider);
                    contacts.store[*ball].supports[index].touch.excess = excess;
                }
            }
        }
    }
}

/// Eases a shift out of some planes, and then holds it to its limit and to their least distances.
fn confine(mut shift: DVec2, limit: f64, planes: &[Plane]) -> DVec2 {
    let lack =
        |plane: &Plane, goal: f64, shift: DVec2| goal - plane.distance - plane.normal.dot(shift);
    let noise = 1e-9 * limit;
    let (mut push, mut count) = (DVec2::ZERO, 0.0);
    for plane in
        planes.iter().filter(|it| it.wanted > it.least && lack(it, it.wanted, shift) > noise)
    {
        (push, count) = (push + plane.normal * lack(plane, plane.wanted, shift), count + 1.0);
    }
    shift += push / f64::max(count, 1.0);
    // The solids that were not written go again, as it is they that hold in a pinch.
    for written_too in [true, false] {
        shift = shift.clamp_length_max(limit);
        for _ in 0..16 {
            let planes = planes.iter().filter(|plane| written_too || !plane.is_written);
            let lacks = planes.map(|plane| (lack(plane, plane.least, shift), plane.normal));
            match lacks.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((lack, normal)) if lack > noise => shift += normal * lack,
                _ => break,
            }
        }
    }
    // In a sharp wedge that may not have settled, so the shift is cut short at the first plane.
    for plane in planes.iter().filter(|plane| !plane.is_written) {
        if lack(plane, plane.least, shift) > 1e-3 * limit {
            shift *= (plane.least - plane.distance) / plane.normal.dot(shift);
        }
    }
    shift
}
