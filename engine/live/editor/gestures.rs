//! The pointer in the editor: picking, selecting by a box, and dragging parts and handles.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::motion::Motion;
use super::snap::grain;
use super::{Editor, Handle, Pointer, setting};
use crate::live::draft::{Draft, Plan};
use crate::world::Thing;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;

/// A press that has not been released.
pub(super) struct Gesture {
    pub from: DVec2,
    pub hold: Hold,
    /// The plan and the selection at the press. Each move starts from them again.
    pub base: Rc<Plan>,
    selected: Vec<usize>,
    pub has_moved: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Hold {
    Box,
    /// By the place on them that snaps.
    Parts(DVec2),
    /// With the place that it stands for.
    Handle(Handle, DVec2),
}

impl Editor {
    pub(super) fn can_select(&self, index: usize) -> bool {
        let world = self.plan.machine.world();
        let Some(Thing::Part(slot)) = self.plan.thing(index) else {
            return self.plan.thing(index).is_some();
        };
        world.part(slot).is_some_and(|part| {
            world.is_within_reach(slot, part) || (self.aids.reach && !part.screen)
        })
    }

    /// The thing under the pointer, among some. Balls lie on top.
    pub(super) fn pick(
        &self,
        Pointer { at, reach, .. }: Pointer,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let (plan, world) = (&self.plan, self.plan.machine.world());
        let index = |thing| plan.index_of(thing).filter(|&it| self.can_select(it) && wanted(it));
        let balls = world.physics.balls_overlapping(at, 0.0).into_iter();
        let part = || {
            index(Thing::Part(world.pick_among(at, reach, |it| index(Thing::Part(it)).is_some())?))
        };
        balls.filter_map(|slot| index(Thing::Ball(slot as usize))).max().or_else(part)
    }

    pub(super) fn handles(&self) -> Vec<(Handle, [DVec2; 2])> {
        let is_boxing = matches!(self.gesture, Some(Gesture { hold: Hold::Box, .. }));
        if self.tool.is_some() || is_boxing {
            Vec::new()
        } else {
            self.plan.handles(&self.selected, self.pointer.reach)
        }
    }

    pub(super) fn hover(&mut self) {
        let is_placing = self.tool.is_some();
        let wants_host =
            self.tool_kind().is_none_or(|it| it.native.is_joint() || it.native == Native::Shield);
        self.hover = self.pick(self.pointer, |_| true).filter(|_| wants_host);
        let (place, guides) =
            is_placing.then(|| self.snap().place(&self.plan, self.pointer.at, |_| false)).unzip();
        (self.cursor, self.guides) = (place, guides.unwrap_or_default());
    }

    pub(super) fn press(&mut self, draft: &mut Draft) -> Result<(), String> {
        let Pointer { at, reach, adds, is_double, .. } = self.pointer;
        self.hover();
        if let Some((kind, place)) = self.tool_kind().zip(self.cursor) {
            let edits = self.place(&kind, self.pointer, place)?;
            return self.add(draft, &edits);
        }
        let near = self.handles().into_iter().filter(|(_, [_, shown])| shown.distance(at) <= reach);
        let handle = near.min_by(|a, b| a.1[1].distance(at).total_cmp(&b.1[1].distance(at)));
        self.point = if let Some((Handle::Point(place), _)) = handle { Some(place) } else { None };
        let hold = match (handle, self.hover) {
            _ if is_double && self.point.is_some() => return self.delete(draft),
            (Some((handle, [place, _])), _) => Hold::Handle(handle, place),
            (None, Some(index)) if is_double && self.selected == [index] => {
                return self.add_point(draft, index);
            }
            (None, Some(index)) if adds && self.selected.contains(&index) => {
                self.selected.retain(|&it| it != index);
                return Ok(());
            }
            (None, Some(index)) => {
                if !adds && !self.selected.contains(&index) {
                    self.selected.clear();
                }
                self.selected.extend((!self.selected.contains(&index)).then_some(index));
                let landmarks = self.plan.landmarks(index).into_iter();
                Hold::Parts(
                    landmarks
                        .min_by(|a, b| a.distance(at).total_cmp(&b.distance(at)))
                        .unwrap_or(at),
                )
            }
            (None, None) => {
                self.selected.truncate(if adds { usize::MAX } else { 0 });
                Hold::Box
            }
        };
        let (base, selected) = (Rc::clone(&self.plan), self.leading(at));
        self.gesture = Some(Gesture { from: at, hold, base, selected, has_moved: false });
        Ok(())
    }

    /// The selection, with the side of the board that a place is on first. Of two twins, the first leads.
    pub(super) fn leading(&self, at: DVec2) -> Vec<usize> {
        let (plan, mut selected) = (&self.plan, self.selected.clone());
        let distance = |index: usize| {
            plan.bounds(&[index]).map_or(0.0, |[least, most]| least.midpoint(most).distance(at))
        };
        selected.sort_by_cached_key(|&index| {
            plan.twin(index).is_some_and(|(twin, _)| distance(twin) < distance(index))
        });
        selected
    }

    fn add_point(&mut self, draft: &mut Draft, index: usize) -> Result<(), String> {
        let Some((points, place)) = self.plan.with_point(index, self.pointer.at, self.snap())
        else {
            return Ok(());
        };
        self.set_points(draft, index, points)?;
        self.point = Some(place);
        Ok(())
    }

    pub(super) fn drag(&mut self, draft: &mut Draft) -> Result<(), String> {
        let (Pointer { at, reach, .. }, snap) = (self.pointer, self.snap());
        let Some(gesture) = self.gesture.as_mut() else {
            self.hover();
            return Ok(());
        };
        gesture.has_moved |= at.distance(gesture.from) > reach / 2.0;
        if !gesture.has_moved {
            return Ok(());
        }
        let (from, hold, base, selected) =
            (gesture.from, gesture.hold, Rc::clone(&gesture.base), gesture.selected.clone());
        let moves_too = |index: usize| {
            let hosts = [Key::Parent, Key::Part].map(|key| base.host(index, key));
            let mut ties =
                hosts.into_iter().chain([Some(index), base.twin(index).map(|it| it.0)]).flatten();
            ties.any(|it| selected.contains(&it))
        };
        let changes = match hold {
            Hold::Box => {
                let [least, most] = [from.min(at), from.max(at)];
                let is_inside = |&index: &usize| {
                    base.bounds(&[index])
                        .is_some_and(|[a, b]| a.cmpge(least).all() && b.cmple(most).all())
                };
                let new = (0..base.declared.len())
                    .filter(|it| !selected.contains(it) && self.can_select(*it));
                self.selected = selected.iter().copied().chain(new.filter(is_inside)).collect();
                return Ok(());
            }
            Hold::Parts(anchor) => {
                let (place, guides) = snap.place(&base, anchor + at - from, moves_too);
                self.guides = guides;
                base.moved(
                    &selected,
                    Motion { shift: place - anchor, ..Motion::NONE },
                    grain(snap.ball_radius, reach),
                )
            }
            Hold::Handle(handle, start) => {
                let mut to = start + at - from;
                if matches!(handle, Handle::Point(_))
                    || base.native(selected[0]) == Some(Native::Link)
                {
                    (to, self.guides) = snap.place(&base, to, moves_too);
                }
                let middle = base.machine.world().board.size.x / 2.0;
                let is_central = self.aids.symmetry && base.pivot(&selected).x == middle;
                let centred = BVec2::new(is_central || self.pointer.adds, self.pointer.adds);
                base.dragged(&selected, handle, [start, to], centred, snap)
            }
        };
        self.hover = None;
        self.change(draft, &base, &selected, &setting(changes)).map(drop)
    }

    pub(super) fn release(&mut self) {
        // A click on one of several leaves only that one selected.
        if let Some(Gesture { hold: Hold::Parts(_), has_moved: false, .. }) =
            self.gesture.take().filter(|_| !self.pointer.adds)
        {
            self.selected = Vec::from_iter(self.hover);
        }
        self.guides.clear();
    }
}
