//! Moves of declared parts, by `kugi.adjust` or by a drag.

use glam::DVec2;

use super::select::Selector;
use crate::fault::Origin;
use crate::world::schema::field::{HUGE, Key};
use crate::world::schema::kinds::Native;
use crate::world::schema::spelling::tidy;
use crate::world::schema::value::Value;
use crate::world::{Thing, World};

/// A drag that was not in the source, as recordings of formats 1 and 2 hold them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Adjust {
    pub from: DVec2,
    /// Which of the parts declared there, from 1, if there are several.
    pub nth: Option<u32>,
    /// Which point of a wall or polygon it moves, counted from 1.
    pub point: Option<u32>,
    /// The part's `x` and `y`, or the point within the part.
    pub to: DVec2,
}

impl Adjust {
    /// A recording may hold anything.
    pub fn is_sane(&self) -> bool {
        self.to.abs().max_element() <= HUGE
    }
}

impl World {
    /// The slot of the live part that a line of `kugi.adjust` means. It warns if that is in doubt.
    pub fn adjusted_part(&mut self, selector: &Selector, origin: &Origin) -> Option<usize> {
        self.physics.add_effort(self.declarations().len() as u64 / 8);
        let found = self.candidates(selector);
        let index = *found.get(selector.nth.unwrap_or(1).checked_sub(1)? as usize)?;
        let slot = self.declarations()[index].slot()?;
        let is_deliberate =
            selector.nth.is_some() && selector.kind.is_some() != selector.name.is_some();
        if found.len() > 1 && !is_deliberate && !self.rules.is_legacy() {
            self.physics.add_effort(self.declarations().len() as u64);
            let source = &self.declarations()[index].source;
            let others = found.iter().copied().filter(|&other| other != index);
            let forms = [index]
                .into_iter()
                .chain(others)
                .take(3)
                .map(|it| format!("`{}`", self.selector_of(it)));
            self.warn(origin.fault(format!(
                "adjust could mean any of {} parts, and takes the {} from {}; \
                 name the one that is meant, as in {}",
                found.len(),
                source.kind,
                source.origin,
                forms.collect::<Vec<_>>().join(" or ")
            )));
        }
        if self.loading {
            self.declared.adjusted.push((index, origin.clone()));
        }
        Some(slot)
    }

    /// The lines of `kugi.adjust` that have changed a declared part while loading, in order.
    pub fn adjusts_of(&self, index: usize) -> impl Iterator<Item = &Origin> {
        self.declared.adjusted.iter().filter(move |it| it.0 == index).map(|it| &it.1)
    }

    /// How many parts a line has adjusted while loading.
    pub fn adjusts_at(&self, origin: &Origin) -> usize {
        self.declared.adjusted.iter().filter(|it| it.1 == *origin).count()
    }

    /// A part's home, or one of its points.
    pub fn handle_position(&self, slot: usize, point: Option<u32>) -> Option<DVec2> {
        let part = self.part(slot).filter(|part| part.native != Native::Link)?;
        let Some(point) = point else { return Some(part.home.0) };
        part.form.points()?.get(point.checked_sub(1)? as usize).copied()
    }

    /// Moves a part's home, or one of its points, if there is such a thing.
    pub fn put(&mut self, slot: usize, point: Option<u32>, to: DVec2) -> Option<()> {
        self.handle_position(slot, point)?;
        let Some(point) = point else {
            let part = self.part(slot).filter(|it| it.has_mass() || it.native.is_joint());
            if let Some(index) = part.and_then(|part| part.identity.declared) {
                self.declared.list[index as usize].home = to;
            }
            self.move_home(slot, to);
            return Some(());
        };
        let mut points = self.part(slot)?.form.points()?.to_vec();
        points[point as usize - 1] = to;
        self.set_of_part(slot, Key::Points, Value::Points(points.into())).ok()
    }

    /// Makes a part's present motion its declared one, so that a reload sees it if that changes.
    pub fn redeclare_motion(&mut self, slot: usize) {
        let part = self.part(slot).filter(|part| self.loading && !part.native.is_joint());
        if let Some(index) = part.and_then(|part| part.identity.declared) {
            let now = self.physics.solid(slot);
            self.declared.list[index as usize].motion =
                [now.velocity.x, now.velocity.y, now.spin, now.angle];
        }
    }

    pub fn finish_loading(&mut self, unsaved: &[Adjust]) {
        self.loading = false;
        for &Adjust { from, nth, point, to } in unsaved {
            let selector = Selector { from: Value::Vector(from), nth, ..Selector::default() };
            let slot = self.select(&selector).and_then(|index| self.declarations()[index].slot());
            slot.and_then(|slot| self.put(slot, point, to));
        }
    }

    /// What a drag of a part moves. A hinge or slider takes along the bodies and hinges that are tied to it.
    pub fn dragged_with(&self, slot: usize) -> Vec<usize> {
        if !self.part(slot).is_some_and(|part| part.native.is_joint()) {
            return vec![slot];
        }
        let moves = self.mechanism_of(vec![Thing::Part(slot)]).into_iter().filter_map(|thing| {
            let Thing::Part(slot) = thing else { return None };
            (self.is_placed_hinge(slot) || self.physics.body_of(slot) == Some(slot)).then_some(slot)
        });
        moves.collect()
    }

    /// A hinge that is given no place follows its body.
    pub fn is_placed_hinge(&self, slot: usize) -> bool {
        let hinge = self.part(slot).filter(|part| part.native == Native::Hinge);
        hinge.and_then(|part| part.joint()).is_some_and(|joint| joint.point != [None; 2])
    }

    pub(in crate::world) fn drag(&mut self, slot: usize, point: Option<u32>, to: DVec2) {
        let Some(mount) = self.part(slot).filter(|part| part.native.is_joint()) else {
            self.put(slot, point, to);
            return;
        };
        let shift = to - mount.home.0;
        let moved = |slot| Some((slot, self.part(slot)?.home.0 + shift));
        let moves: Vec<_> = self.dragged_with(slot).into_iter().filter_map(moved).collect();
        // Sums of decimals are rounded, so that they read well in the source and an undo finds its way back.
        let grain = 1e-9 * self.board.ball_radius;
        for (slot, to) in moves {
            self.put(slot, None, to.map(|it| tidy(it, grain)));
        }
    }
}
