//! Selecting and dragging while the level plays. A drag moves the part at once, with no reload, and
//! goes into the draft when it ends.

use glam::DVec2;

use super::Session;
use crate::live::draft::{DragBack, Edit, Plan, position};
use crate::live::editor::grain;
use crate::live::snapshot::Hover;
use crate::world::schema::kinds::Native;
use crate::world::schema::spelling::tidy;
use crate::world::schema::value::Value;
use crate::world::{Command, Declared, Drag, Grab, Thing, World};

#[derive(Default)]
pub(super) struct Selection {
    pub selected: Option<u64>,
    pub hover: Option<Hover>,
    held: Option<Held>,
}

struct Held {
    grab: Grab,
    pressed_at: DVec2,
    reach: f64,
    /// Where the pointer has gone since the thing last followed it.
    target: Option<DVec2>,
    /// The press has become a drag.
    moved: bool,
    /// Where the part or point was before that.
    home: Option<DVec2>,
}

impl Selection {
    pub fn drag(&mut self, at: DVec2) {
        if let Some(held) = &mut self.held
            && (held.moved || at.distance(held.pressed_at) > held.reach / 3.0)
        {
            held.target = Some(at);
        }
    }

    pub fn is_holding(&self) -> bool {
        self.held.is_some()
    }

    /// The things that are selected and held, as they were declared.
    pub fn declarations(&self, world: &World) -> [Option<(usize, Declared)>; 2] {
        [self.selected, self.held.as_ref().map(|held| held.grab.id)].map(|id| {
            let index = world.identity(world.by_id(id?)?)?.declared? as usize;
            Some((index, world.declarations()[index].clone()))
        })
    }

    /// Finds those again after a reload, which gives new ids to a part that has moved and to all after it.
    pub fn renew(&mut self, old: [Option<(usize, Declared)>; 2], world: &World) {
        let all = world.declarations();
        let [selected, held] = old.map(|old| {
            let (index, old) = old?;
            let is_alike = |new: &&Declared| {
                new.source.kind == old.source.kind && new.source.name == old.source.name
            };
            let is_there = |new: &&Declared| {
                new.position == old.position && new.source.points == old.source.points
            };
            let in_place = all.get(index).filter(is_alike);
            let same =
                in_place.filter(is_there).or_else(|| all.iter().filter(is_alike).find(is_there));
            same.or(in_place).map(|new| new.id)
        });
        self.selected = selected.or(self.selected);
        self.held.iter_mut().zip(held).for_each(|(held, id)| held.grab.id = id);
    }
}

impl Session {
    fn pick(&self, at: DVec2, reach: f64) -> Option<Grab> {
        let sane = Command::Click(at).is_sane() && reach.is_finite() && reach >= 0.0;
        self.viewed().filter(|_| sane)?.machine.world().pick(at, reach)
    }

    pub(super) fn hover(&mut self, at: DVec2, reach: f64) {
        self.selection.hover = self.pick(at, reach).zip(self.viewed()).map(|(grab, player)| {
            let world = player.machine.world();
            let point = match (grab.point, world.by_id(grab.id)) {
                (Some(_), Some(Thing::Part(slot))) => {
                    Some(world.physics.placement(slot).to_world(grab.start).as_vec2())
                }
                _ => None,
            };
            Hover { id: grab.id, point }
        });
    }

    pub(super) fn select(&mut self, at: DVec2, reach: f64) -> Option<Grab> {
        let grab = self.pick(at, reach);
        self.selection.selected = grab.map(|grab| grab.id);
        grab
    }

    pub(super) fn press(&mut self, at: DVec2, reach: f64) {
        self.release();
        let Some(grab) = self.select(at, reach) else { return };
        self.selection.held =
            Some(Held { grab, pressed_at: at, reach, target: None, moved: false, home: None });
    }

    /// Brings what is held to the pointer.
    pub(super) fn move_hand(&mut self) {
        if !self
            .selection
            .held
            .as_ref()
            .is_some_and(|it| it.target.is_some() && it.grab.drag != Drag::Nothing)
        {
            return;
        }
        // This may reload, and so change the id of what is held.
        self.leave_past();
        let Some(held) = &mut self.selection.held else { return };
        let Some(target) = held.target.take() else { return };
        let (grab, begins) = (held.grab, !std::mem::replace(&mut held.moved, true));
        let (Grab { id, point, .. }, to) = (grab, grab.moved_by(target - held.pressed_at));
        if grab.drag == Drag::Hold {
            if begins && grab.native != Native::Ball {
                self.command(Command::Hold { id, at: grab.start });
            }
            return self.command(Command::Hold { id, at: to });
        }
        let world = self.run.machine().world();
        if begins && grab.native != Native::Shield {
            held.home = world.part_by_id(id).and_then(|slot| world.handle_position(slot, point));
        }
        let to = to.map(|it| tidy(it, grain(world.board.ball_radius, held.reach)));
        drop(world);
        self.command(Command::Move { id, point, to });
        if grab.drag == Drag::Carry {
            self.command(Command::Hold { id, at: to });
        }
        self.edited = true;
    }

    pub(super) fn release(&mut self) {
        self.move_hand();
        let Some(Held { grab, home, .. }) = self.selection.held.take().filter(|held| held.moved)
        else {
            return;
        };
        if matches!(grab.drag, Drag::Hold | Drag::Carry) {
            self.command(Command::Release);
        }
        if let Some(home) = home {
            let written = self.write_drag(grab).unwrap_or_else(|why| {
                self.tell(Err(format!("that move cannot be saved: {why}")));
                false
            });
            let command = Command::Move { id: grab.id, point: grab.point, to: home };
            self.draft.note_drag(
                DragBack { version: (self.run.number, self.run.player.reloads), command },
                written,
            );
            self.view.note_new_board();
        }
    }

    /// Returns false for a part that is not in the level's source: one of a mod, or made while running.
    fn write_drag(&mut self, Grab { id, point, .. }: Grab) -> Result<bool, String> {
        let world = self.run.machine().world();
        let slots = world.part_by_id(id).map(|slot| world.dragged_with(slot)).unwrap_or_default();
        let dragged = slots.into_iter().filter_map(|slot| {
            let (part, home) = (world.part(slot)?, world.handle_position(slot, None)?);
            let index = part.identity.declared? as usize;
            Some((index, world.declarations()[index].clone(), home, part.form.points().cloned()))
        });
        let dragged: Vec<_> = dragged.collect();
        drop(world);
        // Drags alone keep the order of the declarations, so the running machine still has the draft's.
        let has_them = |plan: &Plan| {
            let is_same = |a: &Declared, b: &Declared| {
                (&a.source.kind, &a.source.origin.file) == (&b.source.kind, &b.source.origin.file)
            };
            dragged.iter().all(|(index, own, ..)| {
                plan.declared.get(*index).is_some_and(|it| is_same(it, own))
            })
        };
        let plan = self.plan().ok().filter(|plan| has_them(plan)).or_else(|| {
            self.draft.plan_with(self.present_load(), self.run.machine().script().keep(), has_them)
        });
        let Some(plan) = plan.filter(|_| !dragged.is_empty()) else { return Ok(false) };
        let edit = |(index, _, home, points): &(usize, _, DVec2, Option<_>)| {
            let is_loose = plan.is_loose(*index);
            let mut fields = if point.is_none() || is_loose { position(*home) } else { Vec::new() };
            let points = points.clone().filter(|_| point.is_some() || is_loose);
            fields.extend(points.map(|it| ("points".into(), Value::Points(it))));
            Edit::Set(*index, fields)
        };
        self.draft.apply(&plan, &dragged.iter().map(edit).collect::<Vec<_>>()).map(|_| true)
    }
}
