//! Making a snapshot of the session.

use std::collections::VecDeque;
use std::sync::Arc;

use web_time::{Duration, Instant};

use super::Session;
use crate::live::Wanted;
use crate::live::draft::Moved;
use crate::live::editor::Editor;
use crate::live::run_log::Load;
use crate::live::snapshot::{
    Arrow, Level, Move, REEL_TICKS, Reel, Selection, Snapshot, Timeline, Timing,
};
use crate::machine::{Machine, Probe};
use crate::physics::Impact;
use crate::world::Thing;

const MOST_ARROWS: usize = 2000;
/// For how many ticks an impact's normal is shown.
const NORMAL_TICKS: u64 = 40;

/// What is kept from one snapshot to the next.
#[derive(Default)]
pub(super) struct View {
    pub wanted: Wanted,
    level: Option<Arc<Level>>,
    generation: u64,
    selection: Option<Selection>,
    timing: Option<Timing>,
    /// With the tick of each, oldest first.
    normals: VecDeque<(u64, Arrow)>,
}

impl View {
    pub fn note_new_board(&mut self) {
        self.level = None;
    }

    pub fn needs_probe(&self) -> bool {
        self.wanted.timing || self.wanted.normals
    }

    pub fn measure(&mut self, tick: u64, took: Duration, probe: Probe) {
        let (physics, lua) = (took.saturating_sub(probe.script_time), probe.script_time);
        let mean = self.timing.get_or_insert(Timing { physics, lua });
        *mean =
            Timing { physics: (mean.physics * 29 + physics) / 30, lua: (mean.lua * 29 + lua) / 30 };
        self.normals.extend(probe.impacts.iter().map(|impact| (tick, normal(impact))));
        let old = self.normals.partition_point(|&(at, _)| at + NORMAL_TICKS < tick);
        self.normals.drain(..old.max(self.normals.len().saturating_sub(MOST_ARROWS)));
    }

    pub fn forget_after(&mut self, tick: u64) {
        self.normals.retain(|&(at, _)| at <= tick);
    }
}

impl Session {
    pub fn snapshot(&mut self, now: Instant) -> Snapshot {
        self.changed = false;
        // While the past is being simulated, the inspector keeps what it had.
        if let Some(player) = self.viewed() {
            let held = self.selection.is_holding();
            self.view.selection =
                self.selection.selected.and_then(|id| select(&player.machine, id, held));
        }
        self.follow_draft();
        let editor = self.edit_mode.editor.as_mut().map(Editor::view);
        let still = editor.as_ref().map(|it| Arc::clone(&it.sheet.frame));
        let still = still.map(|newest| Reel {
            earlier: Vec::new(),
            newest,
            stamp: now,
            behind: 0.0,
            rate: 0.0,
        });
        let (level, moves) = (self.level(), self.moves());
        let (player, wanted, shown) = (&self.run.player, self.view.wanted, self.shown_tick());
        let rejected = self.files.rejected.iter().map(|rejected| &rejected.fault);
        let faults = rejected.chain(&self.files.refused).chain(&self.run.trouble);
        let awaited = self.past.as_ref().filter(|_| self.is_awaited());
        let viewed = self.viewed().map(|player| &player.machine);
        Snapshot {
            reel: still.unwrap_or_else(|| self.reel(now)),
            level,
            handled: self.handled,
            ended: self.ended,
            stopped: player.machine.stopped(),
            replaying: self.run.is_replay(),
            is_film: false,
            paused: self.paused,
            frozen: self.frozen,
            speed: self.pace.speed,
            slowed_to: self.pace.slowed_to,
            timeline: Timeline {
                first: self.history.first(),
                shown,
                last: self.history.last(),
                catching_up: awaited.map(|past| past.progress()),
            },
            faults: faults.chain(&player.faults).cloned().collect(),
            warnings: player.warnings.clone(),
            notices: self.notices.iter().cloned().collect(),
            printed: self.run.console.printed(),
            params: player.machine.script().params(),
            graphs: viewed.unwrap_or(&player.machine).world().effects.graphs.clone(),
            gravity: viewed.unwrap_or(&player.machine).world().input.notches,
            hears_clicks: player.machine.script().hears_clicks(),
            mods: self.mods(),
            editor,
            unsaved: self.unsaved(),
            moves,
            can_undo: self.draft.can_undo(),
            can_redo: self.draft.can_redo(),
            hover: self.selection.hover,
            selection: self.view.selection.clone(),
            ghosts: self.ghosts.at(shown),
            timing: self.view.timing.filter(|_| wanted.timing),
            velocities: viewed.filter(|_| wanted.velocities).map(velocities).unwrap_or_default(),
            normals: if wanted.normals { self.normals(shown) } else { Vec::new() },
        }
    }

    fn moves(&mut self) -> Vec<Move> {
        if self.is_editing() || self.draft.text().is_none() {
            return Vec::new();
        }
        let (moved, world) =
            (self.draft.moved(|| self.run.player.load()), self.run.machine().world());
        let shown = |it: &Moved| {
            let id = world.declarations().get(it.index)?.id;
            Some(Move { id, saved: it.saved.as_vec2(), now: it.now.as_vec2() })
        };
        moved.iter().filter_map(shown).collect()
    }

    fn level(&mut self) -> Arc<Level> {
        if let Some(level) = &self.view.level {
            return Arc::clone(level);
        }
        self.view.generation += 1;
        let (Load { sources, setup }, generation) = (self.present_load(), self.view.generation);
        Arc::clone(self.view.level.insert(Arc::new(Level { generation, sources, setup })))
    }

    fn reel(&self, now: Instant) -> Reel {
        let shown = self.shown_tick();
        let flows = !self.paused && self.past.is_none() && self.run.goes_on();
        let (stamp, behind, rate) = match flows && self.flowing_since <= shown {
            true => self.pace.picture(now),
            false => (now, 0.0, 0.0),
        };
        let first =
            self.flowing_since.max(self.history.first()).max(shown.saturating_sub(REEL_TICKS));
        let earlier = (first..shown).map(|tick| Arc::clone(self.history.at(tick))).collect();
        Reel { earlier, newest: Arc::clone(self.history.at(shown)), stamp, behind, rate }
    }

    /// Those lately seen, or else those of the one tick that was simulated again.
    fn normals(&self, shown: u64) -> Vec<Arrow> {
        let seen =
            self.view.normals.iter().filter(|&&(at, _)| at <= shown && shown <= at + NORMAL_TICKS);
        let again = self.viewed().and_then(|player| player.machine.probe.as_ref());
        let again = again.into_iter().flat_map(|probe| &probe.impacts).map(normal);
        seen.map(|&(_, arrow)| arrow).chain(again).collect()
    }
}

fn normal(impact: &Impact) -> Arrow {
    Arrow { from: impact.point.as_vec2(), vector: impact.normal.as_vec2() }
}

fn velocities(machine: &Machine) -> Vec<Arrow> {
    let world = machine.world();
    let awake = world.balls().filter(|&(slot, _)| !world.physics.is_asleep(slot));
    let balls = awake.take(MOST_ARROWS).map(|(slot, _)| world.physics.ball(slot));
    balls
        .map(|ball| Arrow { from: ball.position.as_vec2(), vector: ball.velocity.as_vec2() })
        .collect()
}

fn select(machine: &Machine, id: u64, held: bool) -> Option<Selection> {
    let thing = machine.world().by_id(id)?;
    let fields = machine.script().describe(thing);
    let world = machine.world();
    let (mut kind, mut points) = ("ball".into(), Vec::new());
    if let Thing::Part(slot) = thing {
        let (part, placement) = (world.part(slot)?, world.physics.placement(slot));
        let local = part.form.points().into_iter().flat_map(|points| points.iter());
        points.extend(local.take(MOST_ARROWS).map(|&point| placement.to_world(point).as_vec2()));
        kind = part.kind.clone();
    }
    let (origin, position) =
        (world.identity(thing)?.origin.clone(), world.position(thing).as_vec2());
    Some(Selection { id, kind, origin, position, points, held, fields })
}
