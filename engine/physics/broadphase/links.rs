//! A ball's lists of neighbours, and the state of its contact with each.
//!
//! A usual list lies within the ball's own record, so reading it follows no pointer. Forces, which
//! only a ball in contact has, are kept apart.

use std::ops::{Deref, DerefMut};

/// A neighbour's slot, under the flags of the contact with it. Of two balls, the lower slot's link
/// holds the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link(u32);

#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Flag {
    /// The touch has been reported, and the pair has not parted since. For a sensor: inside it.
    Touching = 1 << 31,
    /// It carried a real load in the last step.
    Loaded = 1 << 30,
    /// A mover that pinched the ball is passing through it.
    Passing = 1 << 29,
    /// The two were placed overlapping, and are being eased apart.
    Tangled = 1 << 28,
}

/// Its list holds a force for it.
const FORCED: u32 = 1 << 27;
/// The limits on balls and points keep slots far below this.
const SLOT: u32 = FORCED - 1;

/// Normal and tangential force in the last step, to start the solver from.
pub(crate) type Force = [f32; 2];

impl Link {
    const NONE: Self = Self(SLOT);

    #[inline]
    pub fn to(other: usize) -> Self {
        Self(other as u32)
    }

    #[inline]
    pub fn other(self) -> usize {
        (self.0 & SLOT) as usize
    }

    #[inline]
    pub fn is(self, flag: Flag) -> bool {
        self.0 & flag as u32 != 0
    }

    #[inline]
    pub fn has_state(self) -> bool {
        self.0 > SLOT
    }

    #[inline]
    pub fn with(self, flag: Flag, on: bool) -> Self {
        Self(self.0 & !(flag as u32) | if on { flag as u32 } else { 0 })
    }

    /// Sets a flag if `on`, and otherwise leaves it as it is.
    #[inline]
    pub fn raise(&mut self, flag: Flag, on: bool) {
        self.0 |= if on { flag as u32 } else { 0 };
    }

    /// An overlap with no touch before it came from placing, so it is no hit. Returns whether the
    /// two are tangled.
    #[inline]
    pub fn note_overlap(&mut self, overlaps: bool) -> bool {
        let tangled = overlaps & (self.is(Flag::Tangled) | !self.is(Flag::Touching));
        *self = self.with(Flag::Tangled, tangled);
        self.raise(Flag::Touching, overlaps);
        tangled
    }
}

/// Links in an order that the run depends on. Up to `N` lie in place.
#[repr(C)]
pub(crate) struct List<const N: usize> {
    /// Filled up with [`Link::NONE`], so that a search need not know the length.
    inline: [Link; N],
    len: u32,
    outside: Option<Box<Outside<N>>>,
}

#[repr(C)]
struct Outside<const N: usize> {
    first_forces: [Force; N],
    later_forces: Vec<Force>,
    /// All the links, while there are over `N`.
    links: Vec<Link>,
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
            None => self.outside.as_ref().map_or(&[], |outside| &outside.links),
        }
    }
}

impl<const N: usize> DerefMut for List<N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Link] {
        match self.inline.get_mut(..self.len as usize) {
            Some(links) => links,
            None => self.outside.as_mut().map_or(&mut [], |outside| &mut outside.links),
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
        let links = &mut self.outside().links;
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
        if self.outside.is_none() {
            self.inline[index] = self.inline[last];
            (self.inline[last], self.len) = (Link::NONE, last as u32);
        } else {
            self.shift(last, index);
            self.truncate(last);
        }
    }

    /// Keeps the links for which `stays` holds, in order.
    #[inline]
    pub fn retain(&mut self, mut stays: impl FnMut(usize) -> bool) {
        let mut kept = 0;
        if self.outside.is_none() {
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
                self.shift(index, kept);
                kept += usize::from(stays);
            }
            self.truncate(kept);
        }
    }

    #[inline]
    fn shift(&mut self, from: usize, to: usize) {
        (self[to], *self.force_mut(to)) = (self[from], *self.force_mut(from));
    }

    fn truncate(&mut self, len: usize) {
        if let Some(outside) = self.outside.as_mut().filter(|_| self.len as usize > N) {
            self.inline.copy_from_slice(&outside.links[..N]);
            outside.links.truncate(len);
        }
        self.inline[len.min(N)..].fill(Link::NONE);
        self.len = len as u32;
    }

    /// Frees most of the room that it no longer needs, and returns its length.
    pub fn trim(&mut self) -> usize {
        let len = self.len();
        if let Some(outside) = &mut self.outside {
            outside.links.shrink_to(2 * len);
            outside.later_forces.truncate(len.saturating_sub(N));
            outside.later_forces.shrink_to(2 * len);
        }
        len
    }

    #[inline]
    pub fn force(&self, index: usize) -> Force {
        match &self.outside {
            Some(outside) if self[index].0 & FORCED != 0 => {
                *outside.first_forces.get(index).unwrap_or_else(|| &outside.later_forces[index - N])
            }
            _ => Force::default(),
        }
    }

    /// Replaces a link with one to the same neighbour, and gives it a force.
    #[inline]
    pub fn set_with_force(&mut self, index: usize, link: Link, force: Force) {
        (self[index], *self.force_mut(index)) = (Link(link.0 | FORCED), force);
    }

    #[inline]
    fn force_mut(&mut self, index: usize) -> &mut Force {
        let Outside { first_forces, later_forces, .. } = self.outside();
        first_forces.get_mut(index).unwrap_or_else(|| {
            later_forces.resize(later_forces.len().max(index - N + 1), Force::default());
            &mut later_forces[index - N]
        })
    }

    #[inline]
    fn outside(&mut self) -> &mut Outside<N> {
        self.outside.get_or_insert_with(|| {
            let first_forces = [Force::default(); N];
            Box::new(Outside { first_forces, later_forces: Vec::new(), links: Vec::new() })
        })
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
        Load(usize, f32),
        Merge(Vec<u32>),
        Trim,
    }

    fn edits() -> impl Strategy<Value = Edit> {
        let found = prop::sample::subsequence((0..12).collect::<Vec<_>>(), 0..12).prop_shuffle();
        prop_oneof![
            (0..12usize).prop_map(Edit::Link),
            (0..12usize).prop_map(Edit::Unlink),
            (0..12usize, 1.0..9.0f32).prop_map(|(other, force)| Edit::Load(other, force)),
            found.prop_map(Edit::Merge),
            Just(Edit::Trim),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_list_keeps_the_order_and_forces_of_a_plain_one(edits in prop::collection::vec(edits(), 0..60)) {
            let (mut list, mut merger) = (List::<5>::default(), Merger::default());
            let mut plain: Vec<(usize, f32)> = Vec::new();
            for edit in edits {
                let place = |other| plain.iter().position(|link| link.0 == other);
                match edit {
                    Edit::Link(other) if place(other).is_none() => {
                        list.push(Link::to(other));
                        plain.push((other, 0.0));
                    }
                    Edit::Unlink(other) => {
                        list.unlink(other);
                        place(other).map(|index| plain.swap_remove(index));
                    }
                    Edit::Load(other, force) if let Some(index) = place(other) => {
                        list.set_with_force(index, Link::to(other).with(Flag::Loaded, true), [force; 2]);
                        plain[index].1 = force;
                    }
                    Edit::Merge(found) => {
                        let (dropped, added) = merger.merge(&mut list, &found, 12);
                        let new = found.iter().copied().filter(|&other| place(other as usize).is_none());
                        prop_assert_eq!(added, new.collect::<Vec<_>>());
                        let gone = plain.extract_if(.., |link| !found.contains(&(link.0 as u32)));
                        prop_assert_eq!(dropped, gone.map(|link| link.0 as u32).collect::<Vec<_>>());
                        for &other in added {
                            list.push(Link::to(other as usize));
                            plain.push((other as usize, 0.0));
                        }
                    }
                    Edit::Trim => prop_assert_eq!(list.trim(), plain.len()),
                    _ => {}
                }
                let seen = list.others().enumerate().map(|(index, other)| (other, list.force(index)[0]));
                prop_assert_eq!(&seen.collect::<Vec<_>>(), &plain);
                for other in 0..12 {
                    prop_assert_eq!(list.position(other), plain.iter().position(|link| link.0 == other));
                }
            }
        }
    }
}
