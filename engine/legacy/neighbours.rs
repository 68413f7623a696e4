//! Each ball's lists of what it could reach before its lists are made again.
//!
//! A ball has an anchor, set ahead along its velocity, and a leash. Two things are linked while
//! their reaches overlap, and leaving the leash is an event, so no speed is too high.

use glam::DVec2;

use super::labour::cost;
use super::links::{Flag, Link, Merger, Surroundings};
use super::shape::Bound;
use super::solid::Purpose;
use super::{Limit, Mode, Physics, SPEED_LIMIT};

/// The longest leash, in radii.
pub(super) const LEASH: f64 = 2.2;
/// The same among other balls, whose lists would grow with its square.
const GAS_LEASH: f64 = 1.3;
/// The same in a crowd, where a new anchor costs more against a longer list.
const CROWD_LEASH: f64 = 1.7;
/// The same in a pile, where each step goes through every neighbour.
const PILE_LEASH: f64 = 0.8;
/// A ball's reach beyond its leash, in radii: itself and the widest contact margin.
pub(super) const BODY: f64 = 1.04;

#[derive(Default)]
pub(super) struct Scratch {
    pub found: Vec<u32>,
    merger: Merger,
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
        self.relink(ball);
    }

    pub(super) fn reanchor(&mut self, ball: usize) {
        self.move_anchor(ball);
        self.relink(ball);
    }

    /// Leaves the ball's lists out of date.
    #[inline]
    pub(super) fn move_anchor(&mut self, ball: usize) {
        let bound = self.next_bound(ball);
        self.ball_grid.shift(ball, bound);
    }

    /// A slow ball gets a short leash, and so few neighbours.
    fn next_bound(&mut self, ball: usize) -> Bound {
        let (state, radius) = (self.paths[ball].at(self.now), self.paths[ball].radius);
        let speed = state.velocity.length();
        if speed > SPEED_LIMIT * radius || !speed.is_finite() {
            self.broken.set(Some(Limit::Speed { ball }));
        }
        let (steps, longest) = match self.links[ball].len() {
            _ if self.balls[ball].packed => (8.0, PILE_LEASH),
            0..3 => (14.0, LEASH),
            _ if self.is_crowd() => (14.0, CROWD_LEASH),
            _ => (8.0, GAS_LEASH),
        };
        let stride = steps * self.scale.dt;
        let shortest = (0.25 * radius).min(self.scale.smallest_radius);
        let leash = (speed * stride).max(shortest).min(longest * radius);
        let lead = (0.9 * leash / speed).min(stride);
        Bound { center: state.position + state.velocity * lead, reach: leash + BODY * radius }
    }

    fn relink(&mut self, ball: usize) {
        if !self.may_search() {
            return;
        }
        let mut found = std::mem::take(&mut self.scratch.found);
        self.ball_grid.find_others(&self.ball_grid.bound(ball), ball as u32, &mut found);
        self.relink_among(ball, &mut found);
        self.scratch.found = found;
    }

    /// Makes a ball's lists again, given the balls that it can reach. `found` is then used up.
    pub(super) fn relink_among(&mut self, ball: usize, found: &mut Vec<u32>) {
        let bound = &self.ball_grid.bound(ball);
        let (dropped, added) =
            self.scratch.merger.merge(&mut self.links[ball], found, self.balls.len());
        let (made, mut passed) = (2 * added.len(), 0);
        for &other in dropped {
            passed += self.links[other as usize].len();
            self.links[other as usize].unlink(ball);
        }
        for &other in added {
            self.links[other as usize].push(Link::to(ball));
            self.links[ball].push(Link::to(other as usize));
        }
        self.toil(cost::TURN + passed * cost::GLANCE + made * cost::PROBE);
        self.note_new_links(made);
        self.effort += self.links[ball].len() as u64;
        self.relink_solids(ball, bound, found);
        self.note_if_stray(ball);
    }

    #[inline]
    fn relink_solids(&mut self, ball: usize, bound: &Bound, found: &mut Vec<u32>) {
        let mut is_near = self.balls[ball].near_solids;
        self.piece_grid.find(bound, found);
        found.retain(|&piece| self.reaches(ball, bound, piece as usize));
        is_near |= !found.is_empty();
        if is_near {
            let pieces = &mut self.surroundings[ball].pieces;
            for &piece in self.scratch.merger.merge(pieces, found, self.pieces.len()).1 {
                pieces.push(Link::to(piece as usize));
            }
        }
        self.region_grid.find(bound, found);
        if is_near || !found.is_empty() {
            if !(found.is_empty() && self.surroundings[ball].sensors.is_empty()) {
                self.relink_sensors(ball, bound, found);
            }
            let Surroundings { pieces, sensors } = &self.surroundings[ball];
            let count = pieces.len() + sensors.len();
            self.effort += count as u64;
            self.toil(count * cost::PROBE);
            self.note_new_links(count);
            let body = &mut self.balls[ball];
            body.near_solids = count > 0;
            if !body.near_solids {
                body.crossing.time = f64::INFINITY;
            }
        }
    }

    fn relink_sensors(&mut self, ball: usize, bound: &Bound, regions: &mut Vec<u32>) {
        regions.retain(|&piece| {
            let is_sensor = self.pieces[piece as usize].purpose == Purpose::Sensor;
            is_sensor && self.reaches(ball, bound, piece as usize)
        });
        let sensors = &mut self.surroundings[ball].sensors;
        let (_, added) = self.scratch.merger.merge(sensors, regions, self.pieces.len());
        added.clone_into(regions);
        for sensor in regions.iter().map(|&sensor| sensor as usize) {
            let link = Link::to(sensor).with(Flag::Touching, self.is_within(ball, sensor));
            self.surroundings[ball].sensors.push(link);
        }
    }

    pub(super) fn unlink_ball(&mut self, ball: usize) {
        self.surroundings[ball] = Surroundings::default();
        for other in std::mem::take(&mut self.links[ball]).others() {
            if self.affords(self.links[other].len() * cost::GLANCE) {
                self.links[other].unlink(ball);
            }
        }
        self.ball_grid.remove(ball);
    }

    /// Whether a piece can come within a ball's bound, given that their bounds overlap.
    #[inline]
    pub(super) fn reaches(&self, ball: usize, bound: &Bound, piece: usize) -> bool {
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
