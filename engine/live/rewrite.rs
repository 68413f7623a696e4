//! From a machine's unsaved moves to a source that is shown to put every part where it was dragged.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use super::player::Player;
use super::run_log::Load;
use crate::edit::{self, PointMove};
use crate::machine::{Machine, Setup};
use crate::sources::Sources;
use crate::world::{Thing, World};

/// Each costs a load of the level.
const MOST_RETRIES: usize = 16;

/// The bytes of the level's file, with the unsaved moves of `load` written in.
pub(super) fn rewrite(player: &Player, load: &Load) -> Result<Vec<u8>, String> {
    let was_muted = player.muted.replace(true);
    let result = find_text(&player.machine, load);
    player.muted.set(was_muted);
    result
}

fn find_text(running: &Machine, Load { sources, setup }: &Load) -> Result<Vec<u8>, String> {
    let setup = Setup { shown: false, ..setup.clone() };
    let build = |sources: Sources, setup: Setup, fresh: bool| {
        let built = match fresh {
            true => Machine::build(sources, setup, Rc::new(|_| {})),
            false => running.reloaded(sources, setup),
        };
        built.map_err(|rejected| format!("it would not load: {}", rejected.fault))
    };
    // A level that lays itself out by `kugi.state` has the dragged parts only after a reload.
    let has_all = |machine: &Machine| {
        let world = machine.world();
        let moved = running.world().unsaved_moves().to_vec();
        moved.iter().all(|known| world.adjusted_id(&known.adjust).is_some())
    };
    let fresh = build(sources.clone(), setup.clone(), true).ok().filter(has_all);
    let is_fresh = fresh.is_some();
    let dragged = fresh.map_or_else(|| build(sources.clone(), setup.clone(), false), Ok)?;
    let (name, wanted) = (sources.name(), layout(&dragged.world()));
    let mut moves = edits(&dragged.world(), name);
    drop(dragged);

    let attempt = |moves: &[edit::Move]| {
        let text = edit::write_back(sources.bytes_of(name).unwrap_or_default(), moves)?;
        let setup = Setup { unsaved: Vec::new(), ..setup.clone() };
        let written = build(sources.with_bytes(name, &text), setup, is_fresh)?;
        let matches = layout(&written.world()) == wanted;
        matches.then_some(text).ok_or("it would not put every part where it is now".to_owned())
    };
    if let Ok(text) = attempt(&moves) {
        return Ok(text);
    }
    // Some literal does more than place its part. Fall back on adjusts, then find which it is.
    let lines: Vec<_> = moves.iter_mut().map(|part| part.line.take()).collect();
    let mut best = attempt(&moves)?;
    let literals = lines.into_iter().enumerate().filter(|(_, line)| line.is_some());
    for (index, line) in literals.take(MOST_RETRIES) {
        moves[index].line = line;
        match attempt(&moves) {
            Ok(text) => best = text,
            Err(_) => moves[index].line = None,
        }
    }
    Ok(best)
}

/// The home and the points of every part.
fn layout(world: &World) -> Vec<DVec2> {
    let mut places = Vec::new();
    for (slot, part) in world.parts() {
        places.extend(world.handle_position(slot, None));
        places.extend(part.form.points().into_iter().flat_map(|points| points.iter()));
    }
    places
}

/// One for each part that has unsaved moves, in the order of the source.
fn edits(world: &World, level: &str) -> Vec<edit::Move> {
    let mut parts = BTreeMap::new();
    for known in world.unsaved_moves() {
        let home = match world.by_id(known.id) {
            Some(Thing::Part(slot)) => world.handle_position(slot, None),
            _ => None,
        };
        let part = parts.entry(known.id).or_insert_with(|| edit::Move {
            line: (known.alone_on_line && *known.origin.file == *level)
                .then_some(known.origin.line),
            from: known.adjust.from.into(),
            nth: known.adjust.nth,
            to: home.unwrap_or(known.adjust.from).into(),
            points: Vec::new(),
        });
        let (from, to) = (known.saved.into(), known.adjust.to.into());
        match known.adjust.point {
            Some(point) => part.points.push(PointMove { index: point as usize - 1, from, to }),
            None => part.to = to,
        }
    }
    parts.into_values().collect()
}
