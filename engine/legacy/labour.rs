//! Bounds the time and memory that a scene can take, however many things lie near each other.
//!
//! Work is counted, never timed, so a scene passes or fails alike on every computer. Once it is
//! spent, searches and long loops do nothing, and the run is over.

use std::cell::Cell;

use glam::DVec2;

use super::grid::Grid;
use super::links::Link;
use super::shape::Bound;
use super::{Host, Limit, Physics};

/// What things cost, in about a nanosecond each.
pub(super) mod cost {
    /// Passing over one link or point.
    pub const GLANCE: usize = 1;
    /// A cell or disc in a search, or a neighbour that is screened.
    pub const VISIT: usize = 4;
    /// Measuring the way to a piece, or placing a solid on its host.
    pub const PROBE: usize = 25;
    /// Following a path towards a piece.
    pub const SWEEP: usize = 50;
    /// A turn of one ball, piece or contact.
    pub const TURN: usize = 150;
}

const WORK_LIMIT: u64 = 10_000_000_000;
// What one scene may hold, and what each ball adds to that.
const LINKS: (usize, usize) = (20_000_000, 32);
const CONTACTS: (usize, usize) = (1_000_000, 6);
const LINKS_BETWEEN_COUNTS: usize = 4_000_000;

#[derive(Default)]
pub(super) struct Labour {
    /// Less the visits that the grids still hold.
    done: Cell<u64>,
    /// Since they were last counted.
    links_made: usize,
}

impl Physics {
    /// Starts a new allowance of work, as for a tick or a command.
    #[inline]
    pub fn allow_work(&mut self) {
        if self.broken.get().is_none() {
            self.take_visits();
            self.labour.done.set(0);
        }
    }

    /// The limit on work or crowding, if one has been passed and so changes no longer take effect.
    #[inline]
    pub fn overload(&self) -> Option<Limit> {
        self.may_search();
        self.broken.get().filter(|limit| matches!(limit, Limit::Work | Limit::Crowding))
    }

    /// The effort since the last call, with that of searches.
    #[inline]
    pub fn take_effort(&mut self) -> u64 {
        std::mem::take(&mut self.effort) + self.take_visits() / 16
    }

    #[inline]
    fn grids(&self) -> [&Grid; 3] {
        [&self.ball_grid, &self.piece_grid, &self.region_grid]
    }

    #[inline]
    fn take_visits(&self) -> u64 {
        let visits = self.grids().iter().map(|grid| grid.visits.take()).sum();
        self.toil(visits as usize * cost::VISIT);
        visits
    }

    /// All the work since the allowance began.
    #[inline]
    pub fn work_done(&self) -> u64 {
        let visits: u64 = self.grids().iter().map(|grid| grid.visits.get()).sum();
        self.labour.done.get() + visits * cost::VISIT as u64
    }

    /// For what only reads, and can give up without ending the run.
    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.work_done() > WORK_LIMIT
    }

    #[inline(always)]
    pub(super) fn toil(&self, cost: usize) {
        self.labour.done.update(|done| done + cost as u64);
    }

    /// Counts work, and tells whether to do it. If not, the run is over.
    #[inline(always)]
    pub(super) fn affords(&self, cost: usize) -> bool {
        self.toil(cost);
        self.labour.done.get() <= WORK_LIMIT || self.give_up(Limit::Work)
    }

    /// The same before a search of a grid, which counts its own work.
    #[inline]
    pub(super) fn may_search(&self) -> bool {
        !self.is_spent() || self.give_up(Limit::Work)
    }

    /// Finds the barriers within a bound, which will cost so much each.
    #[inline]
    pub(super) fn find_pieces(&self, bound: &Bound, near: &mut Vec<u32>, each: usize) {
        self.search(&self.piece_grid, bound, near, each);
    }

    /// Finds the sensors and polygons whose bounds hold a point.
    pub(super) fn find_regions(&self, center: DVec2, near: &mut Vec<u32>) {
        self.search(&self.region_grid, &Bound { center, reach: 0.0 }, near, cost::PROBE);
    }

    /// Finds nothing once the work is spent.
    #[inline]
    pub(super) fn search(&self, grid: &Grid, bound: &Bound, near: &mut Vec<u32>, each: usize) {
        near.clear();
        if self.may_search() {
            grid.find(bound, near);
            self.toil(near.len() * each);
        }
    }

    /// The links that there is work left for, at so much each.
    #[inline(always)]
    pub(super) fn afforded<'a>(
        &'a self,
        links: &'a [Link],
        each: usize,
    ) -> impl Iterator<Item = &'a Link> {
        links.iter().take_while(move |_| self.affords(each))
    }

    /// Always false.
    #[cold]
    fn give_up(&self, limit: Limit) -> bool {
        self.broken.set(self.broken.get().or(Some(limit)));
        self.labour.done.set(WORK_LIMIT + 1);
        false
    }

    fn allowed(&self, (base, per_ball): (usize, usize)) -> usize {
        base + per_ball * self.balls.len()
    }

    /// Whether the solver may take more contacts. If not, the run is over.
    #[inline]
    pub(super) fn has_room_for_contacts(&self) -> bool {
        let (count, base) = (self.contacts.sources.len(), CONTACTS.0);
        // Lone ones take three times the memory.
        count <= base
            || (count <= self.allowed(CONTACTS) && self.contacts.solver.lone_contacts() <= base)
            || self.give_up(Limit::Crowding)
    }

    #[inline]
    pub(super) fn note_new_links(&mut self, count: usize) {
        self.labour.links_made += count;
        if self.labour.links_made > LINKS_BETWEEN_COUNTS {
            self.count_links();
        }
    }

    /// Also frees the room of lists that were once long.
    #[cold]
    fn count_links(&mut self) {
        self.labour.links_made = 0;
        let lists = self.links.iter_mut().zip(&mut self.surroundings);
        let count: usize = lists
            .map(|(balls, around)| balls.trim() + around.pieces.trim() + around.sensors.trim())
            .sum();
        if count > self.allowed(LINKS) {
            self.give_up(Limit::Crowding);
        }
    }

    /// What there is most of round the ball with the most things near it, if that is a throng.
    pub fn thickest_throng(&self) -> Option<Host> {
        const THRONG: usize = 100;
        let lists = self.links.iter().zip(&self.surroundings).flat_map(|(balls, around)| {
            [(true, &balls[..]), (false, &around.pieces[..]), (false, &around.sensors[..])]
        });
        let (of_balls, links) = lists.max_by_key(|(_, links)| links.len())?;
        let other = links.get(links.len() / 2).filter(|_| links.len() >= THRONG)?.other();
        Some(if of_balls {
            Host::Ball(other)
        } else {
            Host::Solid(self.pieces[other].solid as usize)
        })
    }
}
