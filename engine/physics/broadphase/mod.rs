//! Finds which things are near each other.
//!
//! Each ball and collider has a *proxy* in a grid: a disc that holds all that it can reach for now.
//! Each ball also has Verlet lists of the things whose proxies overlap its own.

pub(crate) mod filter;
mod grid;
pub(crate) mod links;
mod neighbours;
mod parts;

use glam::DVec2;

use super::bodies::Purpose;
use super::budget::{Budget, cost};
use super::geometry::shape::Bound;
use crate::memory::{self, fetch_item};
use grid::Grid;
use links::{Link, Links, Merger, Surroundings};

/// Flags of a ball, kept apart from its lists so that a ball in the open never reads those.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// If not, its `Surroundings` are empty.
    near_solids: bool,
    /// It is in `Broadphase::strays`.
    stray: bool,
}

#[derive(Default)]
pub(crate) struct Broadphase {
    /// The board's far corner. The near one is the origin.
    extent: DVec2,
    usual_radius: f64,
    balls: Grid,
    barriers: Grid,
    /// Sensors and the insides of polygons. In a grid of their own, they cannot reorder hits.
    regions: Grid,

    // By ball.
    links: Vec<Links>,
    surroundings: Vec<Surroundings>,
    marks: Vec<Marks>,
    /// By collider, up to the last that is part of a body.
    parts: Vec<parts::Neighbours>,

    /// The balls that may leave the board before their lists are next made.
    strays: Vec<u32>,
    /// Links made since they were last counted against the limit.
    links_made: usize,
    merger: Merger,
    found: Vec<u32>,
}

/// Searches a grid, and charges for the buckets that it looked at and the discs that it found.
#[inline]
fn search(budget: &Budget, grid: &Grid, bound: &Bound, found: &mut Vec<u32>) {
    budget.charge_visits((grid.find(bound, found) * 2 + found.len()) as u64);
}

/// The same, charging so much more for each thing found. It finds nothing once the work is spent.
#[inline]
fn try_search(budget: &Budget, grid: &Grid, bound: &Bound, found: &mut Vec<u32>, each: usize) {
    found.clear();
    if budget.has_work_left() {
        search(budget, grid, bound, found);
        budget.charge(found.len() * each);
    }
}

impl Broadphase {
    /// `usual_radius` only sizes the grids.
    pub fn new(extent: DVec2, usual_radius: f64) -> Self {
        Self { extent, usual_radius, ..Self::default() }
    }

    /// An empty one for the same board.
    pub fn emptied(&self) -> Self {
        Self::new(self.extent, self.usual_radius)
    }

    /// The balls that a ball can reach.
    #[inline]
    pub fn balls_near(&self, ball: usize) -> &[Link] {
        &self.links[ball]
    }

    /// Whether a ball may be able to reach any barrier or sensor.
    #[inline]
    pub fn is_near_solids(&self, ball: usize) -> bool {
        self.marks[ball].near_solids
    }

    /// The barriers' colliders that a ball can reach.
    #[inline]
    pub fn barriers_near(&self, ball: usize) -> &[Link] {
        if self.marks[ball].near_solids { &self.surroundings[ball].barriers } else { &[] }
    }

    /// The sensors' colliders that a ball can reach.
    #[inline]
    pub fn sensors_near(&self, ball: usize) -> &[Link] {
        if self.marks[ball].near_solids { &self.surroundings[ball].sensors } else { &[] }
    }

    /// Finds the balls whose proxies overlap a bound, and charges `each` for every one.
    #[inline]
    pub fn find_balls(&self, budget: &Budget, bound: &Bound, found: &mut Vec<u32>, each: usize) {
        try_search(budget, &self.balls, bound, found, each);
    }

    /// The same for the colliders of barriers.
    #[inline]
    pub fn find_barriers(&self, budget: &Budget, bound: &Bound, found: &mut Vec<u32>, each: usize) {
        try_search(budget, &self.barriers, bound, found, each);
    }

    /// Finds the sensors and polygons whose proxies hold a point.
    pub fn find_regions(&self, budget: &Budget, center: DVec2, found: &mut Vec<u32>) {
        try_search(budget, &self.regions, &Bound { center, reach: 0.0 }, found, cost::PROBE);
    }

    /// Finds balls for a query, which must answer even when the work is spent.
    pub fn query_balls(&self, budget: &Budget, bound: &Bound, found: &mut Vec<u32>) {
        search(budget, &self.balls, bound, found);
    }

    /// The same for the colliders of barriers.
    pub fn query_barriers(&self, budget: &Budget, bound: &Bound, found: &mut Vec<u32>) {
        search(budget, &self.barriers, bound, found);
    }

    /// Makes room for the lists of a ball in this slot.
    pub fn add_ball(&mut self, ball: usize) {
        if ball == self.links.len() {
            memory::push(&mut self.links, Links::default());
            memory::push(&mut self.surroundings, Surroundings::default());
            self.marks.push(Marks::default());
        }
        self.marks[ball].near_solids = false;
    }

    pub fn remove_ball(&mut self, budget: &Budget, ball: usize) {
        self.surroundings[ball] = Surroundings::default();
        for other in std::mem::take(&mut self.links[ball]).others() {
            if budget.try_charge(self.links[other].len() * cost::GLANCE) {
                self.links[other].unlink(ball);
            }
        }
        self.balls.remove(ball);
    }

    fn grid_for(&mut self, purpose: Purpose) -> &mut Grid {
        if purpose.blocks() { &mut self.barriers } else { &mut self.regions }
    }

    pub fn proxy(&self, collider: usize, purpose: Purpose) -> Bound {
        (if purpose.blocks() { &self.barriers } else { &self.regions }).bound(collider)
    }

    pub fn set_proxy(&mut self, collider: usize, purpose: Purpose, bound: Bound) {
        // Cells far smaller than a ball would make every search visit very many.
        let size = (neighbours::LONGEST_REACH * self.usual_radius).min(16.0 * bound.reach);
        self.grid_for(purpose).place(collider, bound, size);
    }

    /// Removes a collider's proxy, and its links from the `balls` that overlap that.
    pub fn remove_proxy(&mut self, collider: usize, purpose: Purpose, balls: &[u32]) {
        for &ball in balls {
            self.surroundings[ball as usize].barriers.unlink(collider);
            self.surroundings[ball as usize].sensors.unlink(collider);
        }
        self.grid_for(purpose).remove(collider);
    }

    /// Prefetches what planning reads of a ball's lists, with those of solids if `solids_too`.
    #[inline]
    pub fn fetch_lists(&self, ball: usize, solids_too: bool) {
        fetch_item(&self.links, ball);
        fetch_item(&self.marks, ball);
        if solids_too {
            fetch_item(&self.surroundings, ball);
        }
        self.balls.fetch_bound(ball);
    }

    #[inline]
    pub fn fetch_links(&self, ball: usize) {
        fetch_item(&self.links, ball);
    }

    /// Prefetches the grid's cells round a ball.
    #[inline]
    pub fn fetch_cells(&self, ball: usize) {
        self.balls.fetch_cells(ball);
    }
}
