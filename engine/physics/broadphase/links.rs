//! A ball's lists of neighbours. A usual list lies within the ball's own record, so reading it
//! follows no pointer.

use std::ops::{Deref, DerefMut};

/// A neighbour's slot. For a sensor, it also says whether the ball is inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link(u32);

const INSIDE: u32 = 1 << 31;
/// The limits on balls and points keep slots far below this.
const SLOT: u32 = INSIDE - 1;

impl Link {
    const NONE: Self = Self(SLOT);

    #[inline]
    pub fn to(other: usize) -> Self {
        Self(other as u32)
    }

    pub fn to_sensor(sensor: usize, inside: bool) -> Self {
        Self(sensor as u32 | if inside { INSIDE } else { 0 })
    }

    #[inline]
    pub fn other(self) -> usize {
        (self.0 & SLOT) as usize
    }

    #[inline]
    pub fn is_inside(self) -> bool {
        self.0 & INSIDE != 0
    }
}

/// Links in an order that the run depends on. Up to `N` lie in place.
#[repr(C)]
pub(crate) struct List<const N: usize> {
    /// Filled up with [`Link::NONE`], so that a search need not know the length.
    inline: [Link; N],
    len: u32,
    /// All the links, while there are over `N`.
    #[expect(clippy::box_collection, reason = "a thin pointer keeps the list in one cache line")]
    outside: Option<Box<Vec<Link>>>,
}

impl<const N: usize> Default for List<N> {
    fn default() -> Self {
        Self { inline: [Link::NONE; N], len: 0, outside: None }
    }
}

impl<const N: usize> Deref for List<N> {
    type Target = [Link];

    #[inline]
    fn deref(&self) -> &[Link] {
        match self.inline.get(..self.len as usize) {
            Some(links) => links,
            None => self.outside.as_ref().map_or(&[], |outside| outside),
        }
    }
}

impl<const N: usize> DerefMut for List<N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Link] {
        match self.inline.get_mut(..self.len as usize) {
            Some(links) => links,
            None => self.outside.as_mut().map_or(&mut [], |outside| outside),
        }
    }
}

impl<const N: usize> List<N> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn others(&self) -> impl Iterator<Item = usize> {
        self.iter().map(|link| link.other())
    }

    #[inline]
    pub fn position(&self, other: usize) -> Option<usize> {
        if self.len() > N {
            return self.others().position(|linked| linked == other);
        }
        // At most one matches, and looking at all costs less than a branch that is guessed wrong.
        let place = |(link, place): (&Link, u32)| u32::from(link.0 & SLOT == other as u32) * place;
        (self.inline.iter().zip(1..).map(place).sum::<u32>() as usize).checked_sub(1)
    }

    /// It looks at all, which takes several at a time.
    #[inline]
    pub fn has(&self, other: usize) -> bool {
        self.iter().fold(false, |has, link| has | (link.0 & SLOT == other as u32))
    }

    #[inline(always)]
    pub fn push(&mut self, link: Link) {
        match self.inline.get_mut(self.len as usize) {
            Some(place) => *place = link,
            None => self.push_outside(link),
        }
        self.len += 1;
    }

    #[inline(never)]
    fn push_outside(&mut self, link: Link) {
        let (inline, is_first) = (self.inline, self.len() == N);
        let links = self.outside.get_or_insert_default();
        if is_first {
            links.clear();
            links.extend(inline);
        }
        links.push(link);
    }

    /// Drops the link to `other`, if there is one. The last takes its place.
    #[inline]
    pub fn unlink(&mut self, other: usize) {
        let Some(index) = self.position(other) else { return };
        let last = self.len() - 1;
        if self.len() <= N {
            self.inline[index] = self.inline[last];
            (self.inline[last], self.len) = (Link::NONE, last as u32);
        } else {
            self[index] = self[last];
            self.truncate(last);
        }
    }

    /// Keeps the links for which `stays` holds, in order.
    #[inline]
    pub fn retain(&mut self, mut stays: impl FnMut(usize) -> bool) {
        let mut kept = 0;
        if self.len() <= N {
            for index in 0..self.len() {
                let link = std::mem::replace(&mut self.inline[index], Link::NONE);
                let stays = stays(link.other());
                self.inline[kept] = std::hint::select_unpredictable(stays, link, Link::NONE);
                kept += usize::from(stays);
            }
            self.len = kept as u32;
        } else {
            for index in 0..self.len() {
                let stays = stays(self[index].other());
                self[kept] = self[index];
                kept += usize::from(stays);
            }
            self.truncate(kept);
        }
    }

    fn truncate(&mut self, len: usize) {
        if let Some(outside) = self.outside.as_mut().filter(|_| self.len as usize > N) {
            self.inline.copy_from_slice(&outside[..N]);
            outside.truncate(len);
        }
        self.inline[len.min(N)..].fill(Link::NONE);
        self.len = len as u32;
    }

    /// Frees most of the room that it no longer needs, and returns its length.
    pub fn trim(&mut self) -> usize {
        let len = self.len();
        if let Some(outside) = &mut self.outside {
            outside.shrink_to(2 * len);
        }
        len
    }
}

/// A ball's links to other balls, in one cache line.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Links(List<13>);

impl Deref for Links {
    type Target = List<13>;

    #[inline]
    fn deref(&self) -> &List<13> {
        &self.0
    }
}

impl DerefMut for Links {
    #[inline]
    fn deref_mut(&mut self) -> &mut List<13> {
        &mut self.0
    }
}

/// Its links to solids, in another, which a ball in the open never reads.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Surroundings {
    pub barriers: List<5>,
    pub sensors: List<5>,
}

/// Brings a list up to date with what a search has found.
#[derive(Default)]
pub(crate) struct Merger {
    /// By slot. All are false between merges.
    unclaimed: Vec<bool>,
    changes: Vec<u32>,
}

impl Merger {
    /// Drops the links that are not among `found`, whose slots are under `slots`. Returns the slots
    /// dropped, and those found that have no link yet, each in its old order.
    #[inline]
    pub fn merge<const N: usize>(
        &mut self,
        list: &mut List<N>,
        found: &[u32],
        slots: usize,
    ) -> (&[u32], &[u32]) {
        if list.is_empty() && found.is_empty() {
            return (&[], &[]);
        }
        if self.unclaimed.len() < slots {
            self.unclaimed.resize(slots, false);
        }
        if self.changes.len() < list.len() + found.len() {
            self.changes.resize(list.len() + found.len(), 0);
        }
        let (unclaimed, changes) = (&mut self.unclaimed[..], &mut self.changes[..]);
        list.others().for_each(|other| unclaimed[other] = true);
        // Which ones change is anyone's guess, so each is written, and the next may overwrite it.
        let mut count = 0;
        for &other in found {
            changes[count] = other;
            count += usize::from(!std::mem::take(&mut unclaimed[other as usize]));
        }
        let added = count;
        list.retain(|other| {
            let is_dropped = std::mem::take(&mut unclaimed[other]);
            changes[count] = other as u32;
            count += usize::from(is_dropped);
            !is_dropped
        });
        (&changes[added..count], &changes[..added])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[derive(Clone, Debug)]
    enum Edit {
        Link(usize),
        Unlink(usize),
        Merge(Vec<u32>),
        Trim,
    }

    fn edits() -> impl Strategy<Value = Edit> {
        let found = prop::sample::subsequence((0..12).collect::<Vec<_>>(), 0..12).prop_shuffle();
        prop_oneof![
            (0..12usize).prop_map(Edit::Link),
            (0..12usize).prop_map(Edit::Unlink),
            found.prop_map(Edit::Merge),
            Just(Edit::Trim),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_list_keeps_the_order_of_a_plain_one(edits in prop::collection::vec(edits(), 0..60)) {
            let (mut list, mut merger) = (List::<5>::default(), Merger::default());
            let mut plain: Vec<usize> = Vec::new();
            for edit in edits {
                let place = |other| plain.iter().position(|&link| link == other);
                match edit {
                    Edit::Link(other) if place(other).is_none() => {
                        list.push(Link::to(other));
                        plain.push(other);
                    }
                    Edit::Unlink(other) => {
                        list.unlink(other);
                        place(other).map(|index| plain.swap_remove(index));
                    }
                    Edit::Merge(found) => {
                        let (dropped, added) = merger.merge(&mut list, &found, 12);
                        let new = found.iter().copied().filter(|&other| place(other as usize).is_none());
                        prop_assert_eq!(added, new.collect::<Vec<_>>());
                        let gone = plain.extract_if(.., |link| !found.contains(&(*link as u32)));
                        prop_assert_eq!(dropped, gone.map(|link| link as u32).collect::<Vec<_>>());
                        for &other in added {
                            list.push(Link::to(other as usize));
                            plain.push(other as usize);
                        }
                    }
                    Edit::Trim => prop_assert_eq!(list.trim(), plain.len()),
                    _ => {}
                }
                prop_assert_eq!(&list.others().collect::<Vec<_>>(), &plain);
                for other in 0..12 {
                    prop_assert_eq!(list.position(other), plain.iter().position(|&link| link == other));
                }
            }
        }
    }
}
