//! Selecting, dragging, and taking drags back.

use glam::DVec2;

use super::Session;
use crate::live::snapshot::Hover;
use crate::world::schema::kinds::Native;
use crate::world::{Adjust, Command, Drag, Grab, Thing, World};

const MOST_UNDOS: usize = 1000;

#[derive(Default)]
pub(super) struct Selection {
    pub selected: Option<u64>,
    pub hover: Option<Hover>,
    held: Option<Held>,
    pub undos: Vec<Undo>,
}

struct Held {
    grab: Grab,
    pressed_at: DVec2,
    reach: f64,
    /// Where the pointer has gone since the thing last followed it.
    target: Option<DVec2>,
    /// The press has become a drag.
    moved: bool,
}

/// Puts a part, or one of its points, back.
#[derive(Clone, Copy)]
pub(super) enum Undo {
    /// By where it was declared, which outlasts reloads and restarts as an id does not.
    Declared(Adjust),
    MadeRunning {
        id: u64,
        point: Option<u32>,
        to: DVec2,
    },
}

impl Undo {
    fn of(world: &World, Grab { id, point, .. }: Grab) -> Option<Self> {
        let Thing::Part(slot) = world.by_id(id)? else { return None };
        let to = world.handle_position(slot, point)?;
        let declared = world.adjust_for(id, point, to);
        Some(declared.map_or(Self::MadeRunning { id, point, to }, Self::Declared))
    }

    /// `None` if the part has gone.
    fn command(self, world: &World) -> Option<Command> {
        let (id, point, to) = match self {
            Self::Declared(adjust) => (world.adjusted_id(&adjust)?, adjust.point, adjust.to),
            Self::MadeRunning { id, point, to } => (id, point, to),
        };
        matches!(world.by_id(id), Some(Thing::Part(_))).then_some(Command::Move { id, point, to })
    }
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

    /// A new run gives its ids to other things.
    pub fn forget_ids(&mut self) {
        (self.selected, self.hover, self.held) = (None, None, None);
        self.undos.retain(|undo| matches!(undo, Undo::Declared(_)));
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
            Some(Held { grab, pressed_at: at, reach, target: None, moved: false });
    }

    /// Brings what is held to the pointer.
    pub(super) fn move_hand(&mut self) {
        let Some(held) = &mut self.selection.held else { return };
        let Some(target) = held.target.take() else { return };
        let (grab, reach, begins) = (held.grab, held.reach, !held.moved);
        let to = grab.moved_by(target - held.pressed_at);
        held.moved = true;
        match grab.drag {
            Drag::Nothing => return,
            Drag::Hold if begins && grab.native != Native::Ball => {
                self.command(Command::Hold { id: grab.id, at: grab.start });
                return self.command(Command::Hold { id: grab.id, at: to });
            }
            Drag::Hold => return self.command(Command::Hold { id: grab.id, at: to }),
            Drag::Move | Drag::Carry => {}
        }
        self.leave_past();
        let world = self.run.machine().world();
        if begins && grab.native != Native::Shield {
            self.selection.undos.extend(Undo::of(&world, grab));
            self.selection.undos.drain(..self.selection.undos.len().saturating_sub(MOST_UNDOS));
        }
        let to = tidy(to, world.board.ball_radius, reach);
        drop(world);
        self.command(Command::Move { id: grab.id, point: grab.point, to });
        if grab.drag == Drag::Carry {
            self.command(Command::Hold { id: grab.id, at: to });
        }
        self.edited = true;
    }

    pub(super) fn release(&mut self) {
        self.move_hand();
        let drag = self.selection.held.take().filter(|held| held.moved).map(|held| held.grab.drag);
        if matches!(drag, Some(Drag::Hold | Drag::Carry)) {
            self.command(Command::Release);
        }
        if matches!(drag, Some(Drag::Move | Drag::Carry)) {
            self.view.note_new_board();
        }
    }

    pub(super) fn undo(&mut self) {
        self.release();
        if !self.selection.undos.is_empty() {
            self.leave_past();
        }
        while let Some(undo) = self.selection.undos.pop() {
            let command = undo.command(&self.run.machine().world());
            if let Some(command) = command {
                self.command(command);
                self.edited = true;
                return self.view.note_new_board();
            }
        }
        self.tell(Err("there is no move to undo".into()));
    }
}

/// Rounds a place to the few decimals that a hand can mean, so that it reads well in the source.
fn tidy(place: DVec2, ball_radius: f64, reach: f64) -> DVec2 {
    let grain = (ball_radius / 10.0).min(reach / 4.0).max(ball_radius * 1e-5);
    let scale = 10u64.pow((-libm::log10(grain)).ceil().clamp(0.0, 15.0) as u32) as f64;
    (place * scale).round() / scale
}
