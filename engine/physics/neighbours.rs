//! Each ball's lists of what it could reach before its lists are made again.
//!
//! A ball has an anchor, set ahead along its velocity, and a leash. Two things are linked while
//! their reaches overlap, and leaving the leash is an event, so no speed is too high.

use glam::DVec2;

use super::grid::{Bound, Grid};
use super::solid::Purpose;
use super::{Limit, Mode, Physics, SPEED_LIMIT};

/// The longest leash, in radii.
const LEASH: f64 = 2.2;
/// The same among other balls, whose lists would grow with its square.
const GAS_LEASH: f64 = 1.3;
/// The same in a crowd, where each step goes through every neighbour.
const CROWD_LEASH: f64 = 0.8;
/// A ball's reach beyond its leash, in radii: itself and the widest contact margin.
const BODY: f64 = 1.04;

/// A neighbour, and the state of the contact with it. Of two balls, the lower slot's holds the state.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    pub other: u32,
    /// The touch has been reported, and the pair has not parted since. For a sensor: inside it.
    pub touching: bool,
    /// It carried a real load in the last step.
    pub loaded: bool,
    /// A mover that pinched the ball is passing through it.
    pub passing: bool,
    /// The two were placed overlapping, and are being eased apart.
    pub tangled: bool,
    /// Normal and tangential force in the last step, to start the solver from.
    pub force: [f32; 2],
}

impl Link {
    pub fn to(other: usize) -> Self {
        Self { other: other as u32, ..Self::default() }
    }

    /// An overlap with no touch before it came from placing, so it is no hit. Returns `tangled`.
    #[inline]
    pub fn note_overlap(&mut self, overlaps: bool) -> bool {
        self.tangled = overlaps && (self.tangled || !self.touching);
        self.touching |= overlaps;
        self.tangled
    }
}

#[derive(Default)]
pub(super) struct Links {
    pub balls: Vec<Link>,
    pub pieces: Vec<Link>,
    pub sensors: Vec<Link>,
}

pub(super) fn position(links: &[Link], other: usize) -> Option<usize> {
    links.iter().position(|link| link.other as usize == other)
}

/// Lists are most of a ball's memory, so they grow by half rather than doubling.
#[inline]
fn push_sparingly(links: &mut Vec<Link>, link: Link) {
    if links.len() == links.capacity() {
        links.reserve_exact((links.len() / 2).max(2));
    }
    links.push(link);
}

fn unlink(links: &mut Vec<Link>, other: usize) {
    if let Some(index) = position(links, other) {
        links.swap_remove(index);
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    found: Vec<u32>,
    /// `round` for each that was found, `round + 1` once it proves to be linked already.
    marks: Vec<u64>,
    round: u64,
}

impl Scratch {
    /// Makes `links` the same set as `found`, keeping the state of those that stay. `changed` is
    /// told of each link that is added (true) or dropped.
    #[inline]
    fn merge(
        &mut self,
        links: &mut Vec<Link>,
        ids: usize,
        mut changed: impl FnMut(&mut Link, bool),
    ) {
        if links.is_empty() && self.found.is_empty() {
            return;
        }
        if self.marks.len() < ids {
            self.marks.resize(ids, 0);
        }
        self.round += 2;
        for &id in &self.found {
            self.marks[id as usize] = self.round;
        }
        links.retain_mut(|link| {
            let mark = &mut self.marks[link.other as usize];
            let stays = *mark == self.round;
            if stays {
                *mark += 1;
            } else {
                changed(link, false);
            }
            stays
        });
        for &id in self.found.iter().filter(|&&id| self.marks[id as usize] == self.round) {
            let mut link = Link::to(id as usize);
            changed(&mut link, true);
            push_sparingly(links, link);
        }
    }
}

impl Physics {
    /// The disc that the ball's centre must stay within.
    pub(super) fn leash(&self, ball: usize) -> Bound {
        let bound = self.ball_grid.bound(ball);
        Bound { center: bound.center, reach: bound.reach - BODY * self.paths[ball].radius }
    }

    /// Anchors a ball that is new, or has a new place or size.
    pub(super) fn file_ball(&mut self, ball: usize) {
        let size = (BODY + LEASH) * self.paths[ball].radius * (1.0 + 1e-9);
        let bound = self.next_bound(ball);
        self.ball_grid.place(ball, bound, size);
        self.relink(ball, &bound);
    }

    pub(super) fn reanchor(&mut self, ball: usize) {
        let bound = self.next_bound(ball);
        self.ball_grid.shift(ball, bound);
        self.relink(ball, &bound);
    }

    /// A slow ball gets a short leash, and so few neighbours.
    fn next_bound(&mut self, ball: usize) -> Bound {
        let (state, radius) = (self.paths[ball].at(self.now), self.paths[ball].radius);
        let speed = state.velocity.length();
        if speed > SPEED_LIMIT * radius || !speed.is_finite() {
            self.broken = Some(Limit::Speed { ball });
        }
        let (steps, longest) = match self.links[ball].balls.len() {
            _ if self.balls[ball].packed => (8.0, CROWD_LEASH),
            0..3 => (14.0, LEASH),
            _ => (8.0, GAS_LEASH),
        };
        let stride = steps * self.scale.dt;
        let shortest = (0.25 * radius).min(self.scale.smallest_radius);
        let leash = (speed * stride).max(shortest).min(longest * radius);
        let lead = (0.9 * leash / speed).min(stride);
        Bound { center: state.position + state.velocity * lead, reach: leash + BODY * radius }
    }

    fn relink(&mut self, ball: usize, bound: &Bound) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut links = std::mem::take(&mut self.links[ball]);

        self.ball_grid.find(bound, &mut scratch.found);
        scratch.found.retain(|&other| other as usize != ball);
        scratch.merge(&mut links.balls, self.balls.len(), |link, added| {
            let theirs = &mut self.links[link.other as usize].balls;
            if added { push_sparingly(theirs, Link::to(ball)) } else { unlink(theirs, ball) }
        });

        self.piece_grid.find(bound, &mut scratch.found);
        scratch.found.retain(|&piece| self.reaches(ball, bound, piece as usize));
        scratch.merge(&mut links.pieces, self.pieces.len(), |_, _| {});

        self.region_grid.find(bound, &mut scratch.found);
        scratch.found.retain(|&piece| {
            let is_sensor = self.pieces[piece as usize].purpose == Purpose::Sensor;
            is_sensor && self.reaches(ball, bound, piece as usize)
        });
        scratch.merge(&mut links.sensors, self.pieces.len(), |link, added| {
            link.touching = added && self.is_within(ball, link.other as usize);
        });

        self.effort += (links.balls.len() + links.pieces.len() + links.sensors.len()) as u64;
        (self.links[ball], self.scratch) = (links, scratch);
        self.note_if_stray(ball);
    }

    pub(super) fn unlink_ball(&mut self, ball: usize) {
        let mut links = std::mem::take(&mut self.links[ball]);
        for link in links.balls.drain(..) {
            unlink(&mut self.links[link.other as usize].balls, ball);
        }
        links.pieces.clear();
        links.sensors.clear();
        self.links[ball] = links;
        self.ball_grid.remove(ball);
    }

    /// Whether a piece can come within a ball's bound, given that their bounds overlap.
    #[inline]
    fn reaches(&self, ball: usize, bound: &Bound, piece: usize) -> bool {
        let piece = &self.pieces[piece];
        if !piece.mobile {
            let fills_its_bound = matches!(piece.shape, super::shape::Shape::Disc { .. });
            return fills_its_bound || piece.shape.nearest(bound.center).distance <= bound.reach;
        }
        let Some(track) = &self.solids[piece.solid as usize].track else { return false };
        let own = piece.shape.bound();
        let travel = track.filed.travel(own.center.length() + own.reach, track.filed_for);
        let distance = piece.shape.nearest(track.filed.to_local(bound.center)).distance;
        distance <= bound.reach + travel && self.meets(ball, piece.solid as usize)
    }

    fn grid_for(&mut self, piece: usize) -> &mut Grid {
        if self.pieces[piece].purpose.blocks() {
            &mut self.piece_grid
        } else {
            &mut self.region_grid
        }
    }

    /// Wakes what leans on a piece that is about to change, and retires it unless it is `kept`.
    pub(super) fn lift_piece(&mut self, piece: usize, kept: bool) {
        let (bound, mut near) = (*self.grid_for(piece).bound(piece), Vec::new());
        self.ball_grid.find(&bound, &mut near);
        self.effort += 4 + near.len() as u64;
        for ball in near.into_iter().map(|ball| ball as usize) {
            if position(&self.links[ball].pieces, piece).is_some() {
                self.wake_pile(ball);
            }
            if !kept {
                unlink(&mut self.links[ball].pieces, piece);
                unlink(&mut self.links[ball].sensors, piece);
            }
        }
        self.pieces[piece].version = self.pieces[piece].version.wrapping_add(1);
        if !kept {
            self.grid_for(piece).remove(piece);
            self.pieces[piece].purpose = Purpose::Unused;
            self.piece_slots.release(piece);
        }
    }

    /// Files a solid's pieces for the rest of the step, and has the balls and cars near them look
    /// ahead again. `placed` tells a jump from a change of velocity.
    pub(super) fn lay_solid(&mut self, solid: usize, placed: bool) {
        let (placement, time) = (self.track(solid), self.clock.step_end - self.now);
        if let Some(track) = &mut self.solids[solid].track {
            (track.filed, track.filed_for) = (placement, time);
        }
        let mut near = std::mem::take(&mut self.scratch.found);
        for index in 0..self.solids[solid].pieces.len() {
            let piece = self.solids[solid].pieces[index] as usize;
            self.pieces[piece].version = self.pieces[piece].version.wrapping_add(1);
            let mut bound = self.pieces[piece].shape.bound();
            let mut travel = 0.0;
            if self.pieces[piece].mobile {
                travel = placement.travel(bound.center.length() + bound.reach, time);
                bound =
                    Bound { center: placement.to_world(bound.center), reach: bound.reach + travel };
            }
            // Cells far smaller than a ball would make every search visit very many.
            let size = ((BODY + LEASH) * self.usual_radius).min(16.0 * bound.reach);
            self.grid_for(piece).place(piece, bound, size);
            self.ball_grid.find(&bound, &mut near);
            self.effort += 4 + near.len() as u64;
            for &ball in &near {
                self.offer(ball as usize, piece, placed, travel);
            }
            self.replan_cars_near(&bound);
        }
        self.scratch.found = near;
        if self.clock.planning && self.solids[solid].car.is_some() {
            self.plan_car(solid);
        }
    }

    /// The same for a solid whose velocity has changed, and all that rides on it.
    pub(super) fn relay_solid(&mut self, solid: usize) {
        self.lay_solid(solid, false);
        for index in 0..self.solids[solid].children.len() {
            self.relay_solid(self.solids[solid].children[index] as usize);
        }
    }

    /// Links a newly laid piece to a ball within its bound, if they can meet.
    fn offer(&mut self, ball: usize, piece: usize, placed: bool, travel: f64) {
        let purpose = self.pieces[piece].purpose;
        if purpose == Purpose::Interior {
            if placed {
                self.suspect_buried(ball);
            }
            return;
        }
        if !self.reaches(ball, self.ball_grid.bound(ball), piece) {
            return;
        }
        let inside = purpose == Purpose::Sensor && self.is_within(ball, piece);
        let links = &mut self.links[ball];
        let links = if purpose == Purpose::Sensor { &mut links.sensors } else { &mut links.pieces };
        match position(links, piece) {
            None => links.push(Link { touching: inside, ..Link::to(piece) }),
            Some(index) if placed && purpose == Purpose::Sensor => links[index].touching = inside,
            Some(_) => {}
        }
        if purpose == Purpose::Sensor {
            return self.plan_crossing(ball);
        }
        if placed || (self.modes[ball] != Mode::Flying && self.is_brushed(ball, piece, travel)) {
            self.wake(ball);
        }
        // Stepped balls make their plans once the step has begun.
        if self.clock.planning || (self.clock.in_step && self.modes[ball] != Mode::Stepped) {
            self.plan(ball);
        }
    }

    /// Whether a moving piece comes close enough to keep a ball awake.
    fn is_brushed(&self, ball: usize, piece: usize, travel: f64) -> bool {
        let path = &self.paths[ball];
        let gap = self.probe(piece, path.position_at(self.now)).0.distance - path.radius;
        travel > 0.0 && gap < travel + self.scale.margin(path.radius)
    }

    fn may_stray(&self, ball: usize) -> bool {
        let Bound { center, reach } = self.leash(ball);
        let room = center.min(self.extent - center) + DVec2::splat(self.paths[ball].radius);
        room.min_element() < reach
    }

    pub(super) fn note_if_stray(&mut self, ball: usize) {
        if self.may_stray(ball) && !std::mem::replace(&mut self.balls[ball].stray, true) {
            self.strays.push(ball as u32);
        }
    }

    /// Fills `strays` with balls that include every one that is wholly off the board.
    pub fn find_strays(&mut self, strays: &mut Vec<u32>) {
        let mut list = std::mem::take(&mut self.strays);
        list.retain(|&ball| {
            let ball = ball as usize;
            self.balls[ball].stray = self.modes[ball] != Mode::Gone && self.may_stray(ball);
            self.balls[ball].stray
        });
        strays.clone_from(&list);
        self.strays = list;
    }
}
