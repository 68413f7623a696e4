//! Warns of the gaps that would wedge a ball, leaving out those that no ball can reach or stay in.

use std::collections::{BTreeMap, HashSet, VecDeque};

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashSet;

use super::check::{Sightings, described, emitters, folded};
use super::{length, place};
use crate::fault::{Fault, Origin};
use crate::machine::{Machine, ticks_in};
use crate::physics::Wedge;
use crate::world::schema::kinds::Native;
use crate::world::{Fate, Thing, World};

/// Cells to a ball's radius, in the search for where balls can go.
const FINENESS: f64 = 3.0;
/// Cells and parts to look at in that search. Past that, all places count as within reach.
const SEARCH_WORK: usize = 3_000_000;
/// How long a trial ball must stay, in seconds, and how many are tried.
const TRIAL: f64 = 3.0;
const MOST_TRIALS: usize = 300;

struct Suspect {
    /// The lines of its two parts, the later first. The board's stands for an edge.
    lines: [Origin; 2],
    wedge: Wedge,
    radius: f64,
    /// One of its parts has an `on_hit`, which may free the ball.
    scripted: bool,
    message: String,
}

/// `machine` has not run yet.
pub(super) fn warnings(mut machine: Machine, seen: &Sightings) -> Vec<Fault> {
    let (mut suspects, mut complete, mut known) = (Vec::new(), true, FxHashSet::default());
    let world = machine.world();
    for radius in seen.radii(&world) {
        let (mut wedges, whole) = world.physics.current().query().wedges(radius);
        complete &= whole;
        wedges.retain(|wedge| !known.contains(&wedge.solids));
        keep_reachable(&mut wedges, &world, seen, radius);
        wedges.retain(|wedge| known.insert(wedge.solids));
        suspects.extend(wedges.into_iter().map(|wedge| Suspect::new(&world, wedge, radius)));
    }
    // Trials go first to the first wedges of each pair of lines, and so to every warning.
    let mut ranks = BTreeMap::new();
    let mut ranked: Vec<_> = (suspects.into_iter())
        .map(|suspect| {
            (
                *ranks.entry(suspect.lines.clone()).and_modify(|rank| *rank += 1).or_insert(0),
                suspect,
            )
        })
        .collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    let mut suspects: Vec<_> = ranked.into_iter().map(|(_, suspect)| suspect).collect();
    suspects.iter_mut().take(10 * MOST_TRIALS).for_each(|suspect| suspect.describe(&world));
    complete &= world.physics.overload().is_none();
    drop(world);
    keep_confirmed(&mut suspects, &mut machine);

    let mut by_line = BTreeMap::new();
    for Suspect { lines: [line, _], message, .. } in suspects {
        by_line.entry(line).or_insert((message, 0)).1 += 1;
    }
    let warnings = by_line.into_iter().filter(|(_, (message, _))| !message.is_empty());
    let cut_short = "the board is too intricate to search all of it for gaps";
    (warnings.map(|(line, (message, count))| folded(&line, message, count)))
        .chain((!complete).then(|| machine.top().fault(cut_short)))
        .collect()
}

impl Suspect {
    fn new(world: &World, mut wedge: Wedge, radius: f64) -> Self {
        let identity = |solid| world.identity(Thing::Part(solid)).unwrap_or(&world.board.identity);
        wedge.solids.sort_by_key(|&solid| std::cmp::Reverse(identity(solid).id));
        let lines = wedge.solids.map(|solid| identity(solid).origin.clone());
        let listens = |&solid: &usize| world.part(solid).is_some_and(|part| part.listened_to);
        let scripted = wedge.solids.iter().any(listens);
        Self { lines, wedge, radius, scripted, message: String::new() }
    }

    fn describe(&mut self, world: &World) {
        let ([own, other], scale) = (self.wedge.solids, world.board.ball_radius);
        let kind = world.part(own).map_or("part", |part| &part.kind);
        self.message = format!(
            "a ball {} wide can be trapped at {}, in the gap of {} between this {kind} and {}",
            length(2.0 * self.radius, scale),
            place(self.wedge.place, scale),
            length(world.physics.current().query().gap(&self.wedge, self.radius), scale),
            described(world, other),
        );
    }
}

/// Floods the board from where balls were seen. Walls and pockets stop the flood; when in doubt,
/// it passes.
fn keep_reachable(wedges: &mut Vec<Wedge>, world: &World, seen: &Sightings, radius: f64) {
    let (step, mut scratch) = (radius / FINENESS, Vec::new());
    let is_pocket = |point, scratch: &mut Vec<u32>| {
        world.physics.current().query().sensors_at(point, scratch);
        scratch
            .iter()
            .any(|&solid| world.native(Thing::Part(solid as usize)) == Some(Native::Pocket))
    };
    let (low, high) = (DVec2::splat(-2.0 * radius), world.board.size + 2.0 * radius);
    let mouths = emitters(world).map(|(slot, _)| world.position(Thing::Part(slot)));
    let sources: Vec<_> = mouths.chain(seen.places.iter().copied()).collect();
    let (low, high) =
        sources.iter().fold((low, high), |(low, high), &at| (low.min(at), high.max(at)));
    wedges.retain(|it| it.place.clamp(low, high) == it.place && !is_pocket(it.place, &mut scratch));
    if wedges.is_empty() || sources.is_empty() {
        return;
    }
    let cell = |point: DVec2| (point / step).round().as_i64vec2();
    let mut front: VecDeque<_> = sources.into_iter().map(cell).collect();
    // A level chooses these, and could make a quicker hash collide.
    let mut tried: HashSet<_> = front.iter().copied().collect();
    let (mut reached, mut work) = (HashSet::new(), 0);
    while let Some(at) = front.pop_front() {
        let center = at.as_dvec2() * step;
        // Any place that a ball can be is within 0.71 steps of the middle of a cell.
        let is_clear =
            world.physics.current().query().is_clear(center, radius - 0.71 * step, &mut scratch);
        work += 1 + scratch.len();
        if work > SEARCH_WORK {
            return;
        }
        if is_clear
            && center.clamp(low - step, high + step) == center
            && !is_pocket(center, &mut scratch)
        {
            reached.insert(at);
            let beside = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];
            front.extend(
                beside
                    .map(|way| at.saturating_add(way))
                    .into_iter()
                    .filter(|&next| tried.insert(next)),
            );
        }
    }
    if !reached.is_empty() {
        wedges.retain(|wedge| reached.contains(&cell(wedge.place)));
    }
}

/// Lays a ball in each wedge whose parts have callbacks, and drops the wedges that let it go.
/// One that is not tried is kept if another from the same lines held its ball.
fn keep_confirmed(suspects: &mut Vec<Suspect>, machine: &mut Machine) {
    clear_board(machine, &FxHashSet::default());
    let mut trials = BTreeMap::new();
    for (index, suspect) in
        suspects.iter().enumerate().filter(|(_, it)| it.scripted).take(MOST_TRIALS)
    {
        let mut world = machine.world_mut();
        let mut draft = world.draft_ball(suspect.lines[0].clone());
        (draft.state.position, draft.state.radius) = (suspect.wedge.place, suspect.radius);
        if world.physics.has_room(suspect.wedge.place, suspect.radius, None)
            && let Ok(slot) = world.add_ball(draft)
        {
            trials.extend(world.ball(slot).map(|ball| (index, (slot, ball.identity.id))));
        }
    }
    let ids = trials.values().map(|&(_, id)| id).collect();
    for _ in 0..if trials.is_empty() { 0 } else { ticks_in(TRIAL) } {
        // A callback may expect more of a ball than these have. That is no fault of the level's.
        machine.tick().ok();
        clear_board(machine, &ids);
    }
    let world = machine.world();
    let held = |index: usize, suspect: &Suspect| {
        let &(slot, id) = trials.get(&index)?;
        let stays = || {
            world.position(Thing::Ball(slot)).distance(suspect.wedge.place) < suspect.radius / 2.0
        };
        Some(world.ball(slot).is_some_and(|ball| ball.identity.id == id) && stays())
    };
    let proven =
        suspects.iter().enumerate().filter(|&(index, suspect)| held(index, suspect) == Some(true));
    let proven: FxHashSet<_> = proven.map(|(_, suspect)| suspect.lines.clone()).collect();
    let mut indices = 0..;
    suspects.retain(|suspect| {
        let tried = indices.next().and_then(|index| held(index, suspect));
        tried.unwrap_or(!suspect.scripted || proven.contains(&suspect.lines))
    });
}

/// Removes every ball whose id is not among `kept`.
fn clear_board(machine: &Machine, kept: &FxHashSet<u64>) {
    let world = machine.world();
    let others = world.balls().filter(|(_, ball)| !kept.contains(&ball.identity.id));
    let others: Vec<_> = others.map(|(slot, _)| slot).collect();
    drop(world);
    others.into_iter().for_each(|slot| machine.remove_ball(slot, Fate::Removed));
}
