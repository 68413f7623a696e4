//! The lasting record of contact between parts: a *manifold* for each pair of colliders that are near.

use std::collections::hash_map::Entry;

use glam::DVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::physics::bodies::{CornerId, PartPair};

/// What lasts of one corner's contact.
#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub corner: CornerId,
    pub normal: DVec2,
    pub depth: f64,
    /// The normal and tangential force, to warm-start from.
    pub force: DVec2,
    pub loaded: bool,
}

#[derive(Default)]
pub(crate) struct Manifold {
    pub colliders: [u32; 2],
    pub solids: [usize; 2],
    /// The corners that the solver holds in this step.
    pub points: SmallVec<[Point; 2]>,
    /// An impact has just left the two together.
    pub has_landed: bool,
    pub(super) seen_in: u32,
    /// It has been reported, or needs no report.
    touching: bool,
}

impl Manifold {
    pub fn point(&self, corner: CornerId) -> Option<&Point> {
        self.points.iter().find(|point| point.corner == corner)
    }
}

impl Point {
    /// The way out of a corner's last contact, and how deep that was.
    pub fn sunk(this: Option<&Self>) -> (DVec2, f64) {
        this.map_or((DVec2::ZERO, 0.0), |point| (point.normal, point.depth))
    }
}

/// Two solids that overlap too deeply for their corners to tell anything.
#[derive(Clone, Copy)]
pub(super) struct Tangle {
    /// A mover that pinched the body is passing through it. Otherwise they are being eased apart.
    pub passing: bool,
    pub seen_in: u32,
}

/// Those of the bodies that are awake.
#[derive(Default)]
pub(crate) struct Manifolds {
    pub(super) all: Vec<Manifold>,
    indices: FxHashMap<[u32; 2], usize>,
    /// For each pair of solids, how many of their manifolds are touching.
    touches: FxHashMap<[usize; 2], u32>,
    pub(super) tangles: FxHashMap<[usize; 2], Tangle>,
}

pub(crate) fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

impl Manifolds {
    pub fn get(&self, colliders: [u32; 2]) -> Option<&Manifold> {
        self.indices.get(&colliders).map(|&index| &self.all[index])
    }

    #[inline]
    pub fn are_tangled(&self, solids: [usize; 2]) -> bool {
        !self.tangles.is_empty() && self.tangles.contains_key(&sorted(solids))
    }

    /// The index of a pair's manifold, which is added if it is not there.
    fn ensure(&mut self, pair: &PartPair) -> usize {
        let (colliders, solids) = (pair.colliders, pair.solids);
        // A collider's slot may have gone to another solid.
        if let Some(&index) =
            self.indices.get(&colliders).filter(|&&it| self.all[it].solids != solids)
        {
            self.part(index);
            self.all[index] = Manifold { colliders, solids, ..Manifold::default() };
        }
        *self.indices.entry(colliders).or_insert_with(|| {
            self.all.push(Manifold { colliders, solids, ..Manifold::default() });
            self.all.len() - 1
        })
    }

    /// The same, with the points of earlier steps taken out.
    pub(super) fn open(&mut self, pair: &PartPair, step: u32) -> usize {
        let index = self.ensure(pair);
        let manifold = &mut self.all[index];
        if std::mem::replace(&mut manifold.seen_in, step) != step {
            manifold.points.clear();
            manifold.has_landed = false;
        }
        index
    }

    /// Notes that a manifold touches. Returns whether its solids were apart until now.
    pub(super) fn touch(&mut self, index: usize) -> bool {
        if std::mem::replace(&mut self.all[index].touching, true) {
            return false;
        }
        let count = self.touches.entry(sorted(self.all[index].solids)).or_default();
        *count += 1;
        *count == 1
    }

    fn part(&mut self, index: usize) {
        if std::mem::take(&mut self.all[index].touching)
            && let Entry::Occupied(mut count) = self.touches.entry(sorted(self.all[index].solids))
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
    }

    /// Notes an impact between two colliders. Returns whether their solids were apart until now.
    pub fn note_impact(&mut self, pair: &PartPair, stays: bool) -> bool {
        let index = self.ensure(pair);
        self.all[index].has_landed |= stays;
        self.touch(index)
    }

    /// Takes out each manifold that `wanted` picks, and hands it over with whether it was touching.
    pub(super) fn extract(
        &mut self,
        wanted: impl Fn(&Manifold) -> bool,
        mut take: impl FnMut(Manifold, bool),
    ) {
        for index in (0..self.all.len()).rev() {
            if wanted(&self.all[index]) {
                let touching = self.all[index].touching;
                self.part(index);
                let manifold = self.all.swap_remove(index);
                self.indices.remove(&manifold.colliders);
                if let Some(moved) = self.all.get(index) {
                    self.indices.insert(moved.colliders, index);
                }
                take(manifold, touching);
            }
        }
    }

    /// Puts back what [`Self::extract`] took.
    pub(super) fn restore(&mut self, manifold: Manifold, touching: bool) {
        if let Entry::Vacant(entry) = self.indices.entry(manifold.colliders) {
            entry.insert(self.all.len());
            self.all.push(manifold);
            if touching {
                self.touch(self.all.len() - 1);
            }
        }
    }
}
