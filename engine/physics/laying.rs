//! Files a solid's pieces in the grids, and tells the balls and cars near them of each change.

use super::grid::Grid;
use super::labour::cost;
use super::links::{Flag, Link, Surroundings};
use super::neighbours::{BODY, LEASH};
use super::shape::Bound;
use super::solid::Purpose;
use super::{Mode, Physics};

impl Physics {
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
        self.toil(cost::SWEEP);
        self.search(&self.ball_grid, bound, near, 0);
        self.effort += 4 + near.len() as u64;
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
}
