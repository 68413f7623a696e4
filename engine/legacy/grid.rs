//! Finds which discs overlap a disc, at any mix of sizes, in memory that follows their number.
//!
//! There is one hashed grid for each power-of-two size. The hash is a sheared lattice, so that
//! cells side by side are slots side by side.

use std::cell::Cell;
use std::hint::select_unpredictable;

use glam::DVec2;

use crate::memory::{self, fetch_item};
use crate::physics::geometry::shape::Bound;
use crate::physics::geometry::simd::{self, GROUP, Kernel, Lanes, WIDTH, all_but, set_bits};

const NONE: u32 = u32::MAX;

/// A bound as one load gets it: x, y, reach and a spare.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Disc([f64; 4]);

impl From<Bound> for Disc {
    fn from(Bound { center, reach }: Bound) -> Self {
        Self([center.x, center.y, reach, 0.0])
    }
}

/// Where a disc is filed.
#[derive(Clone, Copy)]
struct Filing {
    level: u32,
    /// Its place among that level's members.
    member: u32,
    /// The disc before it in its chain.
    previous: u32,
}

struct Level {
    /// No member reaches further than this, and none of a smaller level would have fitted.
    size: f64,
    longest_reach: f64,
    cells_per_unit: f64,
    /// Slots between one row of cells and the next.
    stride: i64,
    heads: Vec<u32>,
    members: Vec<u32>,
}

impl Level {
    /// Truncation makes the cells next to 0 one; all that matters is that it never decreases.
    fn cell(&self, point: DVec2) -> (i64, i64) {
        let scaled = point * self.cells_per_unit;
        (scaled.x as i64, scaled.y as i64)
    }

    fn slot(&self, (x, y): (i64, i64)) -> usize {
        x.wrapping_add(y.wrapping_mul(self.stride)) as usize & (self.heads.len() - 1)
    }

    /// The start of the chain of discs round a point.
    #[inline]
    fn head(&mut self, point: DVec2) -> &mut u32 {
        let slot = self.slot(self.cell(point));
        &mut self.heads[slot]
    }
}

#[derive(Default)]
pub(crate) struct Grid {
    // By disc. Searches read only the first two.
    discs: Vec<Disc>,
    nexts: Vec<u32>,
    filings: Vec<Filing>,
    levels: Vec<Level>,
    /// Cells and discs that searches have looked at.
    pub visits: Cell<u64>,
}

impl Grid {
    #[inline]
    pub fn bound(&self, id: usize) -> Bound {
        let Disc([x, y, reach, _]) = self.discs[id];
        Bound { center: DVec2::new(x, y), reach }
    }

    /// Files `id` among discs that reach up to `size`, moving it if it is already here.
    pub fn place(&mut self, id: usize, bound: Bound, size: f64) {
        while id >= self.discs.len() {
            memory::push(&mut self.discs, Disc::default());
            self.nexts.push(NONE);
            self.filings.push(Filing { level: NONE, member: 0, previous: NONE });
        }
        let size = size.max(bound.reach);
        let fits = |level: &Level| size <= level.size && size * 2.0 > level.size;
        if self.levels.get(self.filings[id].level as usize).is_some_and(fits) {
            return self.shift(id, bound);
        }
        self.remove(id);
        let index = self.levels.iter().position(fits).unwrap_or_else(|| self.add_level(size));
        let level = &mut self.levels[index];
        let member = level.members.len() as u32;
        self.filings[id] = Filing { level: index as u32, member, previous: NONE };
        self.discs[id] = bound.into();
        level.longest_reach = level.longest_reach.max(bound.reach);
        level.members.push(id as u32);
        if level.members.len() * 2 > level.heads.len() {
            self.grow(index);
        } else {
            self.attach(index, id);
        }
    }

    /// Moves a filed disc that still fits its size.
    #[inline]
    pub fn shift(&mut self, id: usize, bound: Bound) {
        let level = self.filings[id].level as usize;
        self.levels[level].longest_reach = self.levels[level].longest_reach.max(bound.reach);
        self.detach(level, id);
        self.discs[id] = bound.into();
        self.attach(level, id);
    }

    pub fn remove(&mut self, id: usize) {
        let Some(&Filing { level, member, .. }) = self.filings.get(id) else { return };
        if level == NONE {
            return;
        }
        self.detach(level as usize, id);
        let members = &mut self.levels[level as usize].members;
        members.swap_remove(member as usize);
        if let Some(&moved) = members.get(member as usize) {
            self.filings[moved as usize].member = member;
        }
        self.filings[id].level = NONE;
    }

    #[inline]
    fn attach(&mut self, level: usize, id: usize) {
        let center = self.bound(id).center;
        let next = std::mem::replace(self.levels[level].head(center), id as u32);
        self.nexts[id] = next;
        // With no next disc, the first write is the second's to undo.
        self.filings[select_unpredictable(next == NONE, id, next as usize)].previous = id as u32;
        self.filings[id].previous = NONE;
    }

    #[inline]
    fn detach(&mut self, level: usize, id: usize) {
        let (previous, next) = (self.filings[id].previous, self.nexts[id]);
        let center = self.bound(id).center;
        let head = self.levels[level].head(center);
        *head = select_unpredictable(previous == NONE, next, *head);
        // What has no neighbour to go to is written to the disc itself, which has it already.
        self.nexts[select_unpredictable(previous == NONE, id, previous as usize)] = next;
        self.filings[select_unpredictable(next == NONE, id, next as usize)].previous = previous;
    }

    fn grow(&mut self, index: usize) {
        let level = &mut self.levels[index];
        let slots = (level.members.len() * 4).next_power_of_two().max(64);
        level.heads = vec![NONE; slots];
        // Odd, so that a column of cells visits every slot before it meets itself.
        level.stride = (0.9 * (slots as f64).sqrt()) as i64 | 1;
        for member in 0..level.members.len() {
            self.attach(index, self.levels[index].members[member] as usize);
        }
    }

    /// Sizes are the first one ever filed times a power of two, which suits equal balls exactly.
    fn add_level(&mut self, needed: f64) -> usize {
        let mut size = self.levels.first().map_or(needed, |first| first.size);
        while size < needed {
            size *= 2.0;
        }
        while size >= needed * 2.0 && size.is_normal() {
            size /= 2.0;
        }
        self.levels.push(Level {
            size,
            longest_reach: 0.0,
            cells_per_unit: 0.5 / size,
            stride: 1,
            heads: Vec::new(),
            members: Vec::new(),
        });
        self.levels.len() - 1
    }

    /// Fills `found` with every disc that overlaps `query`, once each.
    #[inline]
    pub fn find(&self, query: &Bound, found: &mut Vec<u32>) {
        self.find_others(query, NONE, found);
    }

    /// The same, but for the disc `own`.
    #[inline]
    pub fn find_others(&self, query: &Bound, own: u32, found: &mut Vec<u32>) {
        found.clear();
        for level in &self.levels {
            let first = found.len();
            if level.members.len() <= 8 || !self.list_by_cells(level, query, found) {
                found.extend(&level.members);
                self.visits.update(|visits| visits + level.members.len() as u64);
            }
            let kept = self.keep_overlapping(query, own, &mut found[first..]);
            found.truncate(first + kept);
        }
    }

    /// Moves the discs that overlap `query` to the front, in order, and counts them.
    #[inline]
    fn keep_overlapping(&self, query: &Bound, own: u32, ids: &mut [u32]) -> usize {
        let mut kept = 0;
        for start in (0..ids.len()).step_by(GROUP) {
            let group = &ids[start..ids.len().min(start + GROUP)];
            for index in set_bits(simd::run(Overlapping { discs: &self.discs, query, ids: group }))
            {
                let id = ids[start + index];
                ids[kept] = id;
                kept += usize::from(id != own);
            }
        }
        kept
    }

    /// Lists the discs in the cells round a query. Declines one so wide that it would meet a slot
    /// twice, or cost more than a plain scan.
    fn list_by_cells(&self, level: &Level, query: &Bound, found: &mut Vec<u32>) -> bool {
        let range = query.reach + level.longest_reach;
        let (low, high) = (level.cell(query.center - range), level.cell(query.center + range));
        let (columns, rows) = (high.0.saturating_sub(low.0), high.1.saturating_sub(low.1));
        if columns >= level.stride
            || rows >= level.stride
            || (columns * rows) as usize > level.members.len()
        {
            return false;
        }
        // Chains are short and of any length, so a branch for each would mostly be guessed wrong.
        // Instead, all are walked as one list, in which whatever should not count is overwritten.
        let (first, cells) = (found.len(), ((rows + 1) * (columns + 1)) as usize);
        found.resize(first + cells + 32, NONE);
        let (mut listed, mut walked) = (first, first);
        for row in 0..=rows {
            for column in 0..=columns {
                let head = level.heads[level.slot((low.0 + column, low.1 + row))];
                found[listed] = head;
                listed += usize::from(head != NONE);
            }
        }
        while walked < listed {
            if listed == found.len() {
                found.resize(2 * listed, NONE);
            }
            let next = self.nexts[found[walked] as usize];
            fetch_item(&self.discs, found[walked] as usize);
            found[listed] = next;
            (listed, walked) = (listed + usize::from(next != NONE), walked + 1);
        }
        self.visits.update(|visits| visits + (cells + 16).max(listed - first) as u64);
        found.truncate(listed);
        true
    }
}

/// Gives a bit for each of a group of discs that overlaps `query`, as [`Bound::overlaps`] has it.
struct Overlapping<'a> {
    discs: &'a [Disc],
    query: &'a Bound,
    ids: &'a [u32],
}

impl Kernel for Overlapping<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { query, ids, .. } = self;
        all_but(
            ids.len(),
            #[inline(always)]
            |start| {
                let mut discs = [[0.0; WIDTH]; WIDTH];
                for (lane, disc) in discs.iter_mut().enumerate() {
                    *disc = self.discs[ids[(start + lane).min(ids.len() - 1)] as usize].0;
                }
                let [x, y, reach, _] = L::columns(discs);
                let (x, y) = (x - L::splat(query.center.x), y - L::splat(query.center.y));
                let reach = reach + L::splat(query.reach);
                (x * x + y * y).over(reach * reach)
            },
        )
    }
}
