//! What a world hands on across a reload.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use glam::DVec2;

use super::command::Input;
use super::declared::{Declared, Gone, Match};
use crate::physics::{BallState, SolidState};
use crate::world::random::Streams;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::things::form::Form;
use crate::world::view::graphs::Graph;
use crate::world::view::sounds::Track;
use crate::world::{Ball, BallDraft, Counts, Thing, World};

/// A declared thing of the last version, as it was when that version ended.
#[derive(Clone)]
pub(super) struct Predecessor {
    pub id: u64,
    pub position: DVec2,
    pub home: DVec2,
    pub motion: [f64; 4],
    removed: bool,
    hits: u64,
    emitter_wait: f64,
    parked: bool,
    /// Position, velocity, angle and spin.
    state: (DVec2, DVec2, f64, f64),
    /// How far along its path a part was.
    offset: Option<(DVec2, f64)>,
    /// How far a path in Lua moved it in the last tick.
    sweep: Option<(DVec2, f64)>,
    /// The fields of a ball that the run wrote, each with its declared value and its last.
    changes: Vec<(Key, [Value; 2])>,
}

/// Plain data, so that the old world stays whole if the new one fails to load.
pub(crate) struct Carry {
    tick: u64,
    score: f64,
    counts: Counts,
    pockets: BTreeMap<Arc<str>, u64>,
    next_id: u64,
    random: Streams,
    input: Input,
    track: Option<Track>,
    graphs: Vec<Graph>,
    /// Those made while running, by rising id.
    balls: Vec<BallDraft>,
    predecessors: HashMap<Match, VecDeque<Predecessor>>,
}

impl World {
    pub fn carry(&self) -> Carry {
        let mut predecessors: HashMap<_, VecDeque<_>> = HashMap::default();
        let mut olds: Vec<_> =
            self.declared.list.iter().map(|it| self.as_predecessor(it)).collect();
        for (&(index, key), was) in &self.declared.overwritten {
            let declared = &self.declared.list[index as usize];
            if declared.is_live() && !self.rules.is_legacy() {
                olds[index as usize]
                    .changes
                    .push((key, [was.clone(), self.get(declared.thing, key)]));
            }
        }
        for (declared, mut old) in self.declared.list.iter().zip(olds) {
            old.changes.sort_by_key(|&(key, _)| key);
            predecessors.entry(declared.key()).or_default().push_back(old);
        }
        let made_running =
            self.balls_by_id().into_iter().filter(|(_, ball)| ball.identity.declared.is_none());
        Carry {
            tick: self.physics.tick(),
            score: self.score,
            counts: self.counts(),
            pockets: self.pockets.clone(),
            track: self.effects.track.clone(),
            graphs: self.effects.graphs.clone(),
            next_id: self.next_id,
            random: self.random.clone(),
            input: self.input.carried(),
            balls: made_running
                .map(|(slot, ball)| BallDraft {
                    ball: ball.clone(),
                    state: self.physics.ball(slot),
                    traits: self.physics.ball_traits(slot),
                })
                .collect(),
            predecessors,
        }
    }

    /// The digest of each sleeping ball's surroundings, by its id.
    fn sleepers(&self) -> HashMap<u64, u64> {
        let asleep = self.balls().filter(|&(slot, _)| self.physics.is_asleep(slot));
        asleep
            .filter_map(|(slot, ball)| Some((ball.identity.id, self.physics.surroundings(slot)?)))
            .collect()
    }

    /// Lets the balls that slept in the last version sleep on, if all is the same around them.
    pub fn carry_sleep(&mut self, last: &Self) {
        let digests = last.sleepers();
        let slept = |(slot, ball): (_, &Ball)| Some((slot, *digests.get(&ball.identity.id)?));
        let sleepers: Vec<_> = self.balls().filter_map(slept).collect();
        self.physics.sleep_on(&sleepers);
    }

    fn as_predecessor(&self, declared: &Declared) -> Predecessor {
        let Declared { id, position, home, motion, .. } = *declared;
        let removed = declared.gone == Some(Gone::WhileRunning);
        let state = (position, DVec2::new(motion[0], motion[1]), motion[3], motion[2]);
        let mut old = Predecessor {
            id,
            position,
            home,
            motion,
            removed,
            hits: 0,
            emitter_wait: 0.0,
            parked: false,
            state,
            offset: None,
            sweep: None,
            changes: Vec::new(),
        };
        match declared.thing {
            _ if !declared.is_live() => {}
            Thing::Ball(slot) => {
                let ball = self.physics.ball(slot);
                old.parked = self.physics.ball_traits(slot).parked;
                old.state = (ball.position, ball.velocity, ball.angle, ball.spin);
            }
            Thing::Part(slot) => {
                let solid = self.physics.solid(slot);
                (old.hits, old.state) = (
                    self.physics.hits(slot),
                    (solid.position, solid.velocity, solid.angle, solid.spin),
                );
                let Some(part) = self.part(slot) else { return old };
                if let Form::Emitter(emitter) = &part.form {
                    old.emitter_wait = emitter.wait;
                }
                old.offset = part.offset_at(self.physics.now()).filter(|_| !self.rules.is_legacy());
                old.sweep = self.physics.sweep(slot);
            }
            Thing::Board => {}
        }
        old
    }

    /// Sets up a new world with what its level may read while loading.
    pub fn begin_carry(&mut self, carry: &mut Carry) {
        self.physics.start_at(carry.tick);
        self.restart_physics();
        (self.score, self.next_id, self.input) = (carry.score, carry.next_id, carry.input.clone());
        self.declared.waiting = std::mem::take(&mut carry.predecessors);
    }

    /// Carries the rest over, once the level has loaded.
    pub fn finish_carry(&mut self, carry: Carry) {
        self.declared.waiting = HashMap::default();
        self.random.resume(&carry.random);
        self.carry_music(carry.track.clone());
        self.effects.old_graphs.clone_from(&carry.graphs);
        let (mut new_balls, mut moved) = (0, Vec::new());
        // A mechanism starts again as a whole, or its joints would be pulled apart.
        let is_changed =
            |it: &&Declared| it.predecessor.as_ref().is_none_or(|old| !it.is_as_in(old));
        let is_tied = |&thing: &Thing| {
            self.native(thing).is_some_and(Native::is_joint)
                || thing.host().is_some_and(|it| !self.physics.joints_of(it).is_empty())
        };
        let changed = self.declared.list.iter().filter(|it| it.is_live()).filter(is_changed);
        let restarted = self.mechanism_of(changed.map(|it| it.thing).filter(is_tied).collect());
        // Parts go back to where their paths had them before anything is taken to touch them.
        for index in 0..self.declared.list.len() {
            let declared = &self.declared.list[index];
            let offset =
                declared.predecessor.as_ref().and_then(|old| Some((old.offset?, old.sweep)));
            if let Some((slot, (offset, sweep))) = declared.slot().zip(offset) {
                self.resume_path(slot, offset, sweep);
            }
        }
        self.start_native_paths();
        for index in 0..self.declared.list.len() {
            let declared = &mut self.declared.list[index];
            let (thing, live) = (declared.thing, declared.is_live());
            match declared.predecessor.take() {
                _ if !live => {}
                Some(old) if old.removed => self.remove(thing),
                Some(old) => {
                    let unchanged = declared.is_as_in(&old);
                    let keeps_motion = unchanged && !restarted.contains(&thing);
                    self.inherit(thing, &old, keeps_motion);
                    moved.extend(keeps_motion.then_some(thing));
                }
                None => new_balls += u64::from(matches!(thing, Thing::Ball(_))),
            }
        }
        for BallDraft { mut ball, state, traits } in carry.balls {
            // One that the new board cannot take counts as removed.
            if let Ok(slot) = self.admit_ball(&state, traits) {
                ball.identity.held = false;
                self.seat_ball(slot, ball);
            }
        }
        for slot in 0..self.balls.len() {
            if self.balls[slot].is_some() {
                self.physics.assume_touches(slot);
            }
        }
        for thing in moved {
            if let Thing::Part(slot) = thing
                && self.physics.body_of(slot) == Some(slot)
            {
                self.physics.assume_part_touches(slot);
            }
        }
        let (spawned, live) = (carry.counts.spawned + new_balls, self.counts.live);
        let removed = spawned.saturating_sub(live + carry.counts.pocketed + carry.counts.lost);
        let spawned = live + carry.counts.pocketed + carry.counts.lost + removed;
        self.counts = Counts { spawned, live, removed, ..carry.counts };
        (self.score, self.pockets) = (carry.score, carry.pockets);
        self.physics.set_impacts(carry.counts.impacts);
    }

    fn inherit(&mut self, thing: Thing, old: &Predecessor, keeps_motion: bool) {
        let (position, velocity, angle, spin) = old.state;
        for (key, [was, last]) in &old.changes {
            if self.get(thing, *key).means(was) {
                self.set(thing, *key, last.clone()).ok();
            }
        }
        match thing {
            Thing::Ball(slot) if keeps_motion => {
                // If it is now over a limit, it starts again as declared.
                self.change_ball(
                    slot,
                    &BallState { position, velocity, angle, spin, ..self.physics.ball(slot) },
                )
                .ok();
                self.set_of_ball(slot, Key::Enabled, Value::Bool(!old.parked)).ok();
            }
            Thing::Part(slot) => {
                self.physics.set_hits(slot, old.hits);
                if let Some(emitter) = self.emitter_mut(slot) {
                    emitter.wait = old.emitter_wait;
                }
                let now = self.physics.solid(slot);
                match self.native(thing) {
                    _ if keeps_motion && self.physics.body_of(slot) == Some(slot) => {
                        self.physics
                            .set_solid(slot, SolidState { position, velocity, angle, spin, ..now });
                    }
                    Some(Native::Car) if keeps_motion => self
                        .physics
                        .set_solid(slot, SolidState { position, velocity, angle, ..now }),
                    Some(Native::Spinner) if keeps_motion => {
                        self.physics.set_solid(slot, SolidState { angle, spin, ..now })
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
