//! Finds which discs overlap a disc, at any mix of sizes, in memory that follows their number.
//!
//! There is one hashed grid for each power-of-two size. The hash is a sheared lattice, so that
//! cells side by side are slots side by side. A slot's discs lie in a chain of buckets, each of
//! which a search tests at once.

use glam::DVec2;

use crate::memory::{self, fetch_item, fetch_whole};
use crate::physics::geometry::shape::Bound;
use crate::physics::geometry::simd::{self, Kernel, Lanes, WIDTH};

const NONE: u32 = u32::MAX;
/// The bucket that ends every chain. It stays empty, so that an empty slot needs no branch.
const END: u32 = 0;
/// So few discs are quicker to scan than to look up, and share one slot.
const FEW: usize = 32;

/// Only the first bucket of a chain has lanes to spare.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Bucket {
    x: [f64; WIDTH],
    y: [f64; WIDTH],
    reach: [f64; WIDTH],
    ids: [u32; WIDTH],
    /// A bit for each lane in use, from the lowest.
    used: u32,
    next: u32,
}

impl Bucket {
    #[inline]
    fn set(&mut self, lane: usize, id: u32, Bound { center, reach }: Bound) {
        (self.x[lane], self.y[lane], self.reach[lane]) = (center.x, center.y, reach);
        self.ids[lane] = id;
    }

    #[inline]
    fn bound(&self, lane: usize) -> Bound {
        Bound { center: DVec2::new(self.x[lane], self.y[lane]), reach: self.reach[lane] }
    }

    /// A bit for each disc that overlaps `query`, as [`Bound::overlaps`] has it.
    #[inline(always)]
    fn overlapping<L: Lanes>(&self, query: &Bound) -> u32 {
        let x = L::load(self.x) - L::splat(query.center.x);
        let y = L::load(self.y) - L::splat(query.center.y);
        let reach = L::load(self.reach) + L::splat(query.reach);
        self.used & !((x * x + y * y).over(reach * reach) as u32)
    }
}

/// A disc, and where it is filed.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Entry {
    bound: Bound,
    level: u32,
    /// Its bucket times [`WIDTH`], plus its lane.
    place: u32,
}

struct Level {
    /// No member reaches further than this, and none of a smaller level would have fitted.
    size: f64,
    longest_reach: f64,
    cells_per_unit: f64,
    /// Slots between one row of cells and the next.
    stride: i64,
    heads: Vec<u32>,
    buckets: Vec<Bucket>,
    /// The chain of buckets that are not in use.
    free: u32,
    count: usize,
}

impl Level {
    /// Truncation makes the cells next to 0 one; all that matters is that it never decreases.
    #[inline(always)]
    fn cell(&self, point: DVec2) -> (i64, i64) {
        let scaled = point * self.cells_per_unit;
        (scaled.x as i64, scaled.y as i64)
    }

    #[inline(always)]
    fn slot(&self, (x, y): (i64, i64)) -> usize {
        x.wrapping_add(y.wrapping_mul(self.stride)) as usize & (self.heads.len() - 1)
    }

    /// Returns the disc's place.
    #[inline]
    fn attach(&mut self, slot: usize, id: u32, bound: Bound) -> u32 {
        let mut head = self.heads[slot];
        if head == END || self.buckets[head as usize].used >> (WIDTH - 1) == 1 {
            if self.free == END {
                self.free = self.buckets.len() as u32;
                memory::push(&mut self.buckets, Bucket::default());
            }
            let fresh = self.free;
            self.free = std::mem::replace(&mut self.buckets[fresh as usize].next, head);
            (self.heads[slot], head) = (fresh, fresh);
        }
        let bucket = &mut self.buckets[head as usize];
        let lane = bucket.used.trailing_ones();
        bucket.used |= 1 << lane;
        bucket.set(lane as usize % WIDTH, id, bound);
        head * WIDTH as u32 + lane
    }

    /// Fills a place with the last disc to enter its slot, and returns that one.
    #[inline]
    fn detach(&mut self, slot: usize, place: usize) -> usize {
        let head = self.heads[slot];
        let bucket = &mut self.buckets[head as usize];
        bucket.used >>= 1;
        let lane = bucket.used.trailing_ones() as usize % WIDTH;
        let (moved, bound) = (bucket.ids[lane], bucket.bound(lane));
        if bucket.used == 0 {
            self.heads[slot] = std::mem::replace(&mut bucket.next, self.free);
            self.free = head;
        }
        self.buckets[place / WIDTH].set(place % WIDTH, moved, bound);
        moved as usize
    }

    /// The first cell round a query, and how many columns and rows follow it. `None` if it is so wide
    /// that it would meet a slot twice, or cost more than a plain scan.
    #[inline(always)]
    fn cells_round(&self, query: &Bound) -> Option<((i64, i64), i64, i64)> {
        if self.heads.len() == 1 {
            return None;
        }
        let range = query.reach + self.longest_reach;
        let (low, high) = (self.cell(query.center - range), self.cell(query.center + range));
        let (columns, rows) = (high.0.saturating_sub(low.0), high.1.saturating_sub(low.1));
        (columns.max(rows) < self.stride && (columns * rows) as usize <= self.buckets.len())
            .then_some((low, columns, rows))
    }
}

#[derive(Default)]
pub(crate) struct Grid {
    /// By disc.
    entries: Vec<Entry>,
    levels: Vec<Level>,
}

impl Grid {
    #[inline]
    pub fn bound(&self, id: usize) -> Bound {
        self.entries[id].bound
    }

    #[inline]
    pub fn fetch_bound(&self, id: usize) {
        fetch_item(&self.entries, id);
    }

    /// Asks for the slots round a disc, and for its own bucket.
    #[inline]
    pub fn fetch_cells(&self, id: usize) {
        let Entry { bound, level, place } = self.entries[id];
        if let Some(level) = self.levels.get(level as usize) {
            let (x, y) = level.cell(bound.center);
            for row in [y.wrapping_sub(1), y, y.wrapping_add(1)] {
                fetch_item(&level.heads, level.slot((x, row)));
            }
            fetch_whole(&level.buckets[place as usize / WIDTH]);
        }
    }

    /// Files `id` among discs that reach up to `size`, moving it if it is already here.
    pub fn place(&mut self, id: usize, bound: Bound, size: f64) {
        while id >= self.entries.len() {
            memory::push(&mut self.entries, Entry { bound, level: NONE, place: 0 });
        }
        let size = size.max(bound.reach);
        let fits = |level: &Level| size <= level.size && size * 2.0 > level.size;
        if self.levels.get(self.entries[id].level as usize).is_some_and(fits) {
            return self.shift(id, bound);
        }
        self.remove(id);
        let index = self.levels.iter().position(fits).unwrap_or_else(|| self.add_level(size));
        let level = &mut self.levels[index];
        let place = level.attach(level.slot(level.cell(bound.center)), id as u32, bound);
        self.entries[id] = Entry { bound, level: index as u32, place };
        level.longest_reach = level.longest_reach.max(bound.reach);
        level.count += 1;
        if level.count > level.heads.len().max(FEW) {
            self.rehash(index);
        }
    }

    /// Moves a filed disc that still fits its size.
    #[inline]
    pub fn shift(&mut self, id: usize, bound: Bound) {
        let Entry { bound: old, level, place } = self.entries[id];
        let (level, place) = (&mut self.levels[level as usize], place as usize);
        level.longest_reach = level.longest_reach.max(bound.reach);
        self.entries[id].bound = bound;
        let (from, to) = (level.slot(level.cell(old.center)), level.slot(level.cell(bound.center)));
        if from == to {
            level.buckets[place / WIDTH].set(place % WIDTH, id as u32, bound);
        } else {
            self.entries[level.detach(from, place)].place = place as u32;
            self.entries[id].place = level.attach(to, id as u32, bound);
        }
    }

    pub fn remove(&mut self, id: usize) {
        let Some(&Entry { bound, level: index, place }) = self.entries.get(id) else { return };
        let Some(level) = self.levels.get_mut(index as usize) else { return };
        let slot = level.slot(level.cell(bound.center));
        self.entries[level.detach(slot, place as usize)].place = place;
        self.entries[id].level = NONE;
        level.count -= 1;
        // A scan goes through the empty buckets too.
        if level.buckets.len() > 4 * level.count + FEW {
            self.rehash(index as usize);
        }
    }

    /// Sizes a level's table for the discs that it has now.
    fn rehash(&mut self, index: usize) {
        let level = &mut self.levels[index];
        let slots = if level.count <= FEW { 1 } else { level.count.next_power_of_two().max(256) };
        level.heads = vec![END; slots];
        // Odd, so that a column of cells visits every slot before it meets itself.
        (level.stride, level.free) = ((0.9 * (slots as f64).sqrt()) as i64 | 1, END);
        let ids = |bucket: Bucket| bucket.ids.into_iter().take(bucket.used.count_ones() as usize);
        for id in level.buckets.drain(1..).flat_map(ids).collect::<Vec<_>>() {
            let Entry { bound, place, .. } = &mut self.entries[id as usize];
            *place = level.attach(level.slot(level.cell(bound.center)), id, *bound);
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
            // Smaller cells cost more in visits than they save in tests, and larger ones the reverse.
            cells_per_unit: 0.5 / size,
            stride: 1,
            heads: vec![END],
            buckets: vec![Bucket::default()],
            free: END,
            count: 0,
        });
        self.levels.len() - 1
    }

    /// Fills `found` with every disc that overlaps `query`, once each. Returns how many buckets it
    /// looked at.
    #[inline]
    pub fn find(&self, query: &Bound, found: &mut Vec<u32>) -> usize {
        found.clear();
        if self.levels.is_empty() { 0 } else { simd::run(Search { grid: self, query, found }) }
    }
}

struct Search<'a> {
    grid: &'a Grid,
    query: &'a Bound,
    found: &'a mut Vec<u32>,
}

impl Kernel for Search<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self) -> usize {
        // Which discs overlap is anyone's guess, so all are written, and the next may overwrite them.
        const ROOM: usize = 28;
        let (query, mut ids, mut count, mut visits) = (*self.query, [0; ROOM + WIDTH], 0, 0);
        let mut visit = {
            #[inline(always)]
            |bucket: &Bucket| {
                if count > ROOM {
                    self.found.extend_from_slice(&ids[..std::mem::take(&mut count)]);
                }
                let (packed, added) = L::pack(bucket.ids, bucket.overlapping::<L>(&query));
                ids[count..count + WIDTH].copy_from_slice(&packed);
                (count, visits) = (count + added, visits + 1);
            }
        };
        for level in &self.grid.levels {
            let buckets = &level.buckets[..];
            let Some(((left, bottom), columns, rows)) = level.cells_round(&query) else {
                for bucket in &buckets[1..] {
                    visit(bucket);
                }
                continue;
            };
            for row in 0..rows + 1 {
                for column in 0..columns + 1 {
                    let mut next = level.heads[level.slot((left + column, bottom + row))];
                    loop {
                        visit(&buckets[next as usize]);
                        next = buckets[next as usize].next;
                        if next == END {
                            break;
                        }
                    }
                }
            }
        }
        // A copy of a fixed size needs no call.
        let len = self.found.len() + count;
        self.found.extend(ids);
        self.found.truncate(len);
        visits
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn bounds() -> impl Strategy<Value = Bound> {
        (-30.0..30.0, -30.0..30.0, -4.0..4.0f64)
            .prop_map(|(x, y, size)| Bound { center: DVec2::new(x, y), reach: size.exp2() })
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn finds_exactly_what_a_scan_finds(
            edits in prop::collection::vec((0..300usize, prop::option::weighted(0.9, bounds())), 0..900),
            removed in 0..300usize,
            query in bounds(),
        ) {
            let mut grid = Grid::default();
            let mut plain = vec![None; 300];
            for (id, bound) in edits.into_iter().chain((0..removed).map(|id| (id, None))) {
                plain[id] = bound;
                match bound {
                    Some(bound) => grid.place(id, bound, 0.5),
                    None => grid.remove(id),
                }
            }
            for query in plain.iter().flatten().chain([&query]) {
                let mut found = Vec::new();
                grid.find(query, &mut found);
                found.sort_unstable();
                let overlaps = |id: usize| plain[id].is_some_and(|it| it.overlaps(query));
                prop_assert_eq!(found, (0..300).filter(|&id| overlaps(id as usize)).collect::<Vec<_>>());
            }
        }
    }
}
