//! Each ball's lists of what it could reach before its lists are made again.
//!
//! A ball has an anchor, set ahead along its velocity, and a leash. Two things are linked while
//! their reaches overlap, and leaving the leash is an event, so no speed is too high.

use glam::DVec2;

use super::grid::{Bound, Grid};
use super::labour::cost;
use super::links::{Flag, Link, Merger, Surroundings};
use super::solid::Purpose;
use super::{Limit, Mode, Physics, SPEED_LIMIT};

/// The longest leash, in radii.
const LEASH: f64 = 2.2;
/// The same among other balls, whose lists would grow with its square.
const GAS_LEASH: f64 = 1.3;
/// The same in a crowd, where a new anchor costs more against a longer list.
const CROWD_LEASH: f64 = 1.7;
/// The same in a pile, where each step goes through every neighbour.
const PILE_LEASH: f64 = 0.8;
/// A ball's reach beyond its leash, in radii: itself and the widest contact margin.
const BODY: f64 = 1.04;

#[derive(Default)]
pub(super) struct Scratch {
    found: Vec<u32>,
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

    /// Finds the balls that can reach a piece's bound.
    #[inline]
    fn find_balls(&mut self, bound: &Bound, near: &mut Vec<u32>) {
        near.clear();
        if self.affords(cost::SWEEP) && self.may_search() {
            self.ball_grid.find(bound, near);
        }
        self.effort += 4 + near.len() as u64;
    }

    /// Finds the barriers within a bound, which will cost so much each.
    #[inline]
    pub(super) fn find_pieces(&self, bound: &Bound, near: &mut Vec<u32>, each: usize) {
        near.clear();
        if self.may_search() {
            self.piece_grid.find(bound, near);
            self.toil(near.len() * each);
        }
    }

    /// Finds the sensors and polygons whose bounds hold a point.
    pub(super) fn find_regions(&self, center: DVec2, near: &mut Vec<u32>) {
        near.clear();
        if self.may_search() {
            self.region_grid.find(&Bound { center, reach: 0.0 }, near);
            self.toil(near.len() * cost::PROBE);
        }
    }

    /// Wakes what leans on a piece that is about to change, and retires it unless it is `kept`.
    pub(super) fn lift_piece(&mut self, piece: usize, kept: bool) {
        let (bound, mut near) = (self.grid_for(piece).bound(piece), Vec::new());
        self.find_balls(&bound, &mut near);
        for ball in near.into_iter().map(|ball| ball as usize) {
            let Surroundings { pieces, sensors } = &self.surroundings[ball];
            self.toil(cost::PROBE + (pieces.len() + sensors.len()) * cost::GLANCE);
            if self.surroundings[ball].pieces.position(piece).is_some() {
                self.wake_pile(ball);
            }
            if !kept {
                self.surroundings[ball].pieces.unlink(piece);
                self.surroundings[ball].sensors.unlink(piece);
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
            self.find_balls(&bound, &mut near);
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
        if !self.affords(cost::PROBE) {
            return;
        }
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
        if !self.affords(cost::SWEEP) || !self.reaches(ball, &self.ball_grid.bound(ball), piece) {
            return;
        }
        self.note_new_links(1);
        let inside = purpose == Purpose::Sensor && self.is_within(ball, piece);
        self.balls[ball].near_solids = true;
        let links = &mut self.surroundings[ball];
        let links = if purpose == Purpose::Sensor { &mut links.sensors } else { &mut links.pieces };
        let link = Link::to(piece).with(Flag::Touching, inside);
        match links.position(piece) {
            None => links.push(link),
            Some(index) if placed && purpose == Purpose::Sensor => links[index] = link,
            Some(_) => {}
        }
        let passed = links.len();
        self.toil(cost::SWEEP + passed * cost::GLANCE);
        if purpose == Purpose::Sensor {
            return self.plan_crossing(ball);
        }
        if placed {
            self.balls[ball].placed_in = self.clock.step;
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
