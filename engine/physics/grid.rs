//! Finds which discs overlap a disc, at any mix of sizes, in memory that follows their number.
//!
//! There is one hashed grid for each power-of-two size. The hash is a sheared lattice, so that
//! cells side by side are slots side by side.

use std::cell::Cell;

use glam::DVec2;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bound {
    pub center: DVec2,
    pub reach: f64,
}

impl Bound {
    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = self.reach + other.reach;
        self.center.distance_squared(other.center) <= reach * reach
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    bound: Bound,
    next: u32,
    previous: u32,
}

/// Where a node is filed: its level, and its place among that level's members.
#[derive(Clone, Copy)]
struct Filing {
    level: u32,
    member: u32,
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

    fn attach(&mut self, nodes: &mut [Node], id: u32) {
        let slot = self.slot(self.cell(nodes[id as usize].bound.center));
        let next = std::mem::replace(&mut self.heads[slot], id);
        nodes[id as usize].next = next;
        nodes[id as usize].previous = NONE;
        if next != NONE {
            nodes[next as usize].previous = id;
        }
    }

    fn detach(&mut self, nodes: &mut [Node], id: u32) {
        let Node { bound, next, previous } = nodes[id as usize];
        if previous == NONE {
            let slot = self.slot(self.cell(bound.center));
            self.heads[slot] = next;
        } else {
            nodes[previous as usize].next = next;
        }
        if next != NONE {
            nodes[next as usize].previous = previous;
        }
    }

    fn grow(&mut self, nodes: &mut [Node]) {
        let slots = (self.members.len() * 4).next_power_of_two().max(64);
        self.heads = vec![NONE; slots];
        // Odd, so that a column of cells visits every slot before it meets itself.
        self.stride = (0.9 * (slots as f64).sqrt()) as i64 | 1;
        for index in 0..self.members.len() {
            self.attach(nodes, self.members[index]);
        }
    }
}

#[derive(Default)]
pub(super) struct Grid {
    nodes: Vec<Node>,
    filings: Vec<Filing>,
    levels: Vec<Level>,
    /// Cells and discs that searches have looked at.
    pub visits: Cell<u64>,
}

impl Grid {
    pub fn bound(&self, id: usize) -> &Bound {
        &self.nodes[id].bound
    }

    /// Files `id` among discs that reach up to `size`, moving it if it is already here.
    pub fn place(&mut self, id: usize, bound: Bound, size: f64) {
        if id >= self.nodes.len() {
            self.nodes.resize(id + 1, Node::default());
            self.filings.resize(id + 1, Filing { level: NONE, member: 0 });
        }
        let size = size.max(bound.reach);
        let fits = |level: &Level| size <= level.size && size * 2.0 > level.size;
        if self.levels.get(self.filings[id].level as usize).is_some_and(fits) {
            return self.shift(id, bound);
        }
        self.remove(id);
        let index = self.levels.iter().position(fits).unwrap_or_else(|| self.add_level(size));
        let level = &mut self.levels[index];
        self.filings[id] = Filing { level: index as u32, member: level.members.len() as u32 };
        self.nodes[id].bound = bound;
        level.longest_reach = level.longest_reach.max(bound.reach);
        level.members.push(id as u32);
        if level.members.len() * 2 > level.heads.len() {
            level.grow(&mut self.nodes);
        } else {
            level.attach(&mut self.nodes, id as u32);
        }
    }

    /// Moves a filed disc that still fits its size.
    pub fn shift(&mut self, id: usize, bound: Bound) {
        let level = &mut self.levels[self.filings[id].level as usize];
        level.longest_reach = level.longest_reach.max(bound.reach);
        level.detach(&mut self.nodes, id as u32);
        self.nodes[id].bound = bound;
        level.attach(&mut self.nodes, id as u32);
    }

    pub fn remove(&mut self, id: usize) {
        let Some(&Filing { level, member }) = self.filings.get(id) else { return };
        let Some(level) = self.levels.get_mut(level as usize) else { return };
        level.detach(&mut self.nodes, id as u32);
        level.members.swap_remove(member as usize);
        if let Some(&moved) = level.members.get(member as usize) {
            self.filings[moved as usize].member = member;
        }
        self.filings[id].level = NONE;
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
    pub fn find(&self, query: &Bound, found: &mut Vec<u32>) {
        found.clear();
        for level in &self.levels {
            if level.members.len() <= 8 || !self.find_by_cells(level, query, found) {
                let overlaps = |id: &&u32| self.nodes[**id as usize].bound.overlaps(query);
                found.extend(level.members.iter().filter(overlaps));
                self.visits.update(|visits| visits + level.members.len() as u64);
            }
        }
    }

    /// Declines a query so wide that it would meet a slot twice, or cost more than a plain scan.
    fn find_by_cells(&self, level: &Level, query: &Bound, found: &mut Vec<u32>) -> bool {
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
        let first = found.len();
        found.resize(first + ((rows + 1) * (columns + 1)) as usize + 16, NONE);
        let (mut listed, mut kept) = (first, first);
        for row in 0..=rows {
            for column in 0..=columns {
                found[listed] = level.heads[level.slot((low.0 + column, low.1 + row))];
                listed += usize::from(found[listed] != NONE);
            }
        }
        let mut walked = first;
        while walked < listed {
            if listed == found.len() {
                found.resize(2 * listed, NONE);
            }
            let id = found[walked];
            let node = &self.nodes[id as usize];
            (found[listed], found[kept]) = (node.next, id);
            listed += usize::from(node.next != NONE);
            kept += usize::from(node.bound.overlaps(query));
            walked += 1;
        }
        self.visits.update(|visits| visits + (found.len() - first) as u64);
        found.truncate(kept);
        true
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
            query in bounds(),
        ) {
            let mut grid = Grid::default();
            let mut plain = vec![None; 300];
            for (id, bound) in edits {
                plain[id] = bound;
                match bound {
                    Some(bound) => grid.place(id, bound, 0.5),
                    None => grid.remove(id),
                }
            }
            let mut found = Vec::new();
            grid.find(&query, &mut found);
            found.sort_unstable();
            let scanned: Vec<u32> =
                (0..300).filter(|&id| plain[id as usize].is_some_and(|b| b.overlaps(&query))).collect();
            prop_assert_eq!(found, scanned);
        }
    }
}
