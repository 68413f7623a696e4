//! Moves of declared parts: those written in the level with `kugi.adjust`, and unsaved drags.

use glam::DVec2;

use super::carry::Declared;
use crate::fault::Origin;
use crate::world::schema::field::{HUGE, Key};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::{Identity, Thing, World};

/// Moves the part that was declared at `from`, or one of its points.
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

/// A drag that is not in the level's source.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Move {
    pub id: u64,
    pub adjust: Adjust,
    /// Where the source puts the part or point.
    pub saved: DVec2,
    pub origin: Origin,
    /// No other thing was made by that line.
    pub alone_on_line: bool,
}

#[derive(Default)]
pub(in crate::world) struct Adjustments {
    /// Written before the part that they move.
    waiting: Vec<(Adjust, Origin)>,
    moves: Vec<Move>,
}

impl Adjustments {
    /// What one more declared thing adds to the searches that are made when loading ends.
    pub fn effort_ahead(&self) -> u64 {
        (self.waiting.len() as u64).div_ceil(8)
    }
}

impl World {
    /// The parts declared at a place, in order. A figure typed with a few decimals is near enough.
    fn declared_at(&self, place: DVec2) -> Vec<&Declared> {
        let near = |declared: &&Declared| {
            matches!(declared.thing, Thing::Part(_))
                && declared.position.abs_diff_eq(place, 0.005 * self.board.ball_radius)
        };
        let mut found: Vec<_> = self.declared.list.iter().filter(near).collect();
        if found.iter().any(|declared| declared.position == place) {
            found.retain(|declared| declared.position == place);
        }
        found
    }

    fn target_of(&self, adjust: &Adjust) -> Option<&Declared> {
        let index = adjust.nth.unwrap_or(1).checked_sub(1)?;
        self.declared_at(adjust.from).get(index as usize).copied()
    }

    /// The id of the part that an adjustment names, even if that has been removed.
    pub fn adjusted_id(&self, adjust: &Adjust) -> Option<u64> {
        self.target_of(adjust).map(|declared| declared.id)
    }

    /// The adjustment that moves the part with this id, if it was declared.
    pub fn adjust_for(&self, id: u64, point: Option<u32>, to: DVec2) -> Option<Adjust> {
        let from = self.declared.list.iter().find(|declared| declared.id == id)?.position;
        let rivals = self.declared_at(from);
        let place =
            rivals.iter().position(|declared| declared.id == id).filter(|_| rivals.len() > 1);
        Some(Adjust { from, nth: place.map(|place| place as u32 + 1), point, to })
    }

    /// The ids of all that the level made while loading, in that order.
    pub fn declared_ids(&self) -> impl Iterator<Item = u64> {
        self.declared.list.iter().map(|declared| declared.id)
    }

    fn adjusted_part(&mut self, adjust: &Adjust) -> Option<usize> {
        self.physics.add_effort(self.declared.list.len() as u64 / 8);
        let declared = self.target_of(adjust)?;
        if let (Thing::Part(slot), true) = (declared.thing, declared.is_live()) {
            Some(slot)
        } else {
            None
        }
    }

    /// A part's home, or one of its points.
    pub fn handle_position(&self, slot: usize, point: Option<u32>) -> Option<DVec2> {
        let part = self.part(slot).filter(|part| part.native != Native::Link)?;
        let Some(point) = point else { return Some(part.home.0) };
        part.form.points()?.get(point.checked_sub(1)? as usize).copied()
    }

    /// Returns where the part or point was, if there is one.
    fn put(&mut self, slot: usize, point: Option<u32>, to: DVec2) -> Option<DVec2> {
        let was = self.handle_position(slot, point)?;
        match point {
            None => {
                let part = self.part(slot).filter(|it| it.has_mass() || it.native.is_joint());
                if let Some(index) = part.and_then(|part| part.identity.declared) {
                    self.declared.list[index as usize].home = to;
                }
                self.move_home(slot, to);
            }
            Some(point) => {
                let mut points = self.part(slot)?.form.points()?.to_vec();
                points[point as usize - 1] = to;
                self.set_of_part(slot, Key::Points, Value::Points(points.into())).ok()?;
            }
        }
        Some(was)
    }

    /// Serves `kugi.adjust`.
    pub fn adjust(&mut self, adjust: Adjust, origin: Origin) {
        if self
            .adjusted_part(&adjust)
            .and_then(|slot| self.put(slot, adjust.point, adjust.to))
            .is_some()
        {
            return;
        }
        if self.loading {
            self.adjustments.waiting.push((adjust, origin));
        } else {
            let DVec2 { x, y } = adjust.from;
            let what =
                adjust.point.map_or_else(String::new, |point| format!(" with a point {point}"));
            self.warn(
                origin.fault(format!("adjust found no part{what} that was declared at {x}, {y}")),
            );
        }
    }

    /// Ends loading, with the adjustments that waited for their parts and then `unsaved` drags.
    pub fn finish_loading(&mut self, unsaved: &[Adjust]) {
        self.loading = false;
        for (adjust, origin) in std::mem::take(&mut self.adjustments.waiting) {
            self.adjust(adjust, origin);
        }
        for adjust in unsaved {
            if let Some(slot) = self.adjusted_part(adjust) {
                self.drag_part(slot, adjust.point, adjust.to);
            }
        }
    }

    /// Serves a drag. That of a hinge or slider takes along all the bodies and hinges that are tied to it.
    pub(in crate::world) fn drag(&mut self, slot: usize, point: Option<u32>, to: DVec2) {
        let Some(mount) = self.part(slot).filter(|part| part.native.is_joint()) else {
            return self.drag_part(slot, point, to);
        };
        let shift = to - mount.home.0;
        let moves = self.mechanism_of(vec![Thing::Part(slot)]).into_iter().filter_map(|thing| {
            let Thing::Part(slot) = thing else { return None };
            let part = self.part(slot)?;
            // A hinge that is given no place follows its body.
            let is_placed = part.native == Native::Hinge && part.joint()?.point != [None; 2];
            (is_placed || self.physics.body_of(slot) == Some(slot))
                .then_some((slot, part.home.0 + shift))
        });
        let moves: Vec<_> = moves.collect();
        // Sums of decimals are rounded, so that they read well in the source and an undo finds its way back.
        let scale = libm::pow(10.0, 9.0 - libm::log10(self.board.ball_radius).round());
        moves
            .into_iter()
            .for_each(|(slot, to)| self.drag_part(slot, None, (to * scale).round() / scale));
    }

    fn drag_part(&mut self, slot: usize, point: Option<u32>, to: DVec2) {
        let Some(saved) = self.put(slot, point, to) else { return };
        let Some(Identity { id, origin, declared: Some(_), .. }) =
            self.identity(Thing::Part(slot)).cloned()
        else {
            return;
        };
        let moves = &mut self.adjustments.moves;
        if let Some(known) =
            moves.iter_mut().find(|known| known.id == id && known.adjust.point == point)
        {
            known.adjust.to = to;
        } else if let Some(adjust) = self.adjust_for(id, point, to) {
            let alone_on_line =
                self.declared.list.iter().filter(|other| other.source.origin == origin).count()
                    == 1;
            self.adjustments.moves.push(Move { id, adjust, saved, origin, alone_on_line });
        }
        self.adjustments.moves.retain(|known| known.adjust.to != known.saved);
    }

    /// Drags of declared parts that differ from the source, oldest first.
    pub fn unsaved_moves(&self) -> &[Move] {
        &self.adjustments.moves
    }
}
