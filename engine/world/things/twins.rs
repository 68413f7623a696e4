//! Parts that `kugi.mirror` made as each other's images.

use crate::world::{Thing, World};

/// The coordinate that a mirror changes, and its value on the mirror's line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Axis {
    X(f64),
    Y(f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Twin {
    pub id: u64,
    pub axis: Axis,
}

impl World {
    /// In one mirror within another, the pair of the inner one stands.
    pub fn pair(&mut self, [a, b]: [u64; 2], axis: Axis) {
        for (own, id) in [(a, b), (b, a)] {
            if let Some(part) = self.part_by_id(own).and_then(|slot| self.part_mut(slot)) {
                part.twin.get_or_insert_with(|| Box::new(Twin { id, axis }));
            }
        }
    }

    /// The slot of a part's twin, if that is live, and their axis.
    pub fn twin(&self, slot: usize) -> Option<(usize, Axis)> {
        let twin = self.part(slot)?.twin.as_ref()?;
        Some((self.part_by_id(twin.id)?, twin.axis))
    }

    pub fn twin_about(&self, thing: Thing, axis: Axis) -> Option<usize> {
        let Thing::Part(slot) = thing else { return None };
        self.twin(slot).filter(|twin| twin.1 == axis).map(|twin| twin.0)
    }
}
