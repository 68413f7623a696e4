//! What a world hands on across a reload, and how declared things find their predecessors.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use glam::DVec2;

use super::command::Input;
use crate::fault::Origin;
use crate::physics::{BallState, SolidState};
use crate::world::random::Streams;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::view::sounds::Track;
use crate::world::{BallDraft, Counts, Identity, Thing, World};

/// A thing that the level made while loading.
#[derive(Clone)]
pub(in crate::world) struct Declared {
    pub thing: Thing,
    pub id: u64,
    pub source: Arc<Source>,
    /// The position that was given to its constructor.
    pub position: DVec2,
    /// Where a drag or `kugi.adjust` has put a body or hinge since, or else that position.
    pub home: DVec2,
    /// Velocity, spin and angle, as given to its constructor.
    motion: [f64; 4],
    gone: Option<Gone>,
    predecessor: Option<Box<Predecessor>>,
}

/// What the things that one loop makes have in common, and share.
#[derive(PartialEq)]
pub(in crate::world) struct Source {
    pub origin: Origin,
    kind: Arc<str>,
    name: Option<Arc<str>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Gone {
    WhileLoading,
    WhileRunning,
}

/// A declared thing of the last version, as it was when that version ended.
#[derive(Clone)]
struct Predecessor {
    id: u64,
    position: DVec2,
    home: DVec2,
    motion: [f64; 4],
    removed: bool,
    hits: u64,
    emitter_wait: f64,
    parked: bool,
    /// Position, velocity, angle and spin.
    state: (DVec2, DVec2, f64, f64),
}

/// A level chooses these, and could make a quicker hash collide.
#[derive(PartialEq, Eq, Hash)]
enum Match {
    Name { is_ball: bool, name: Arc<str> },
    Place { kind: Arc<str>, x: u64, y: u64 },
}

impl Declared {
    fn key(&self) -> Match {
        match self.source.name.clone() {
            Some(name) => Match::Name { is_ball: matches!(self.thing, Thing::Ball(_)), name },
            // Adding 0 makes -0 the same as 0.
            None => Match::Place {
                kind: self.source.kind.clone(),
                x: (self.position.x + 0.0).to_bits(),
                y: (self.position.y + 0.0).to_bits(),
            },
        }
    }

    fn is_as_in(&self, old: &Predecessor) -> bool {
        (old.position, old.home, old.motion) == (self.position, self.home, self.motion)
    }

    pub fn is_live(&self) -> bool {
        self.gone.is_none()
    }
}

#[derive(Default)]
pub(in crate::world) struct Declarations {
    pub list: Vec<Declared>,
    /// Predecessors not yet claimed. Those that share a key pair off in order.
    waiting: HashMap<Match, VecDeque<Predecessor>>,
    last_part_id: u64,
}

impl Declarations {
    pub fn note_removal(&mut self, index: Option<u32>, loading: bool) {
        if let Some(index) = index {
            self.list[index as usize].gone =
                Some(if loading { Gone::WhileLoading } else { Gone::WhileRunning });
        }
    }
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
    /// Those made while running, by rising id.
    balls: Vec<BallDraft>,
    predecessors: HashMap<Match, VecDeque<Predecessor>>,
}

impl World {
    /// Gives a new thing its id, and notes it if it is being declared.
    pub(in crate::world) fn enrol(
        &mut self,
        thing: Thing,
        identity: &mut Identity,
        kind: &Arc<str>,
        position: DVec2,
        motion: [f64; 4],
    ) {
        identity.id = self.next_id;
        if self.loading {
            let (kind, name, origin) =
                (kind.clone(), identity.name.clone(), identity.origin.clone());
            let source = Source { origin, kind, name };
            let last = self.declared.list.last().map(|last| &last.source);
            let source =
                last.filter(|last| ***last == source).cloned().unwrap_or_else(|| source.into());
            let mut declared = Declared {
                thing,
                id: 0,
                source,
                position,
                home: position,
                motion,
                gone: None,
                predecessor: None,
            };
            let waiting = self.declared.waiting.get_mut(&declared.key());
            declared.predecessor = waiting.and_then(VecDeque::pop_front).map(Box::new);
            // A match keeps its id, as long as parts' ids still rise in the order of the source.
            let in_order =
                |id: &u64| matches!(thing, Thing::Ball(_)) || *id > self.declared.last_part_id;
            identity.id = declared
                .predecessor
                .as_ref()
                .map(|old| old.id)
                .filter(in_order)
                .unwrap_or(identity.id);
            if let Thing::Part(_) = thing {
                self.declared.last_part_id = identity.id;
            }
            (declared.id, identity.declared) = (identity.id, Some(self.declared.list.len() as u32));
            self.declared.list.push(declared);
            self.physics.add_effort(self.adjustments.effort_ahead());
        }
        self.next_id += u64::from(identity.id == self.next_id);
    }

    /// How many balls and parts the level made while loading.
    pub fn declared_count(&self) -> usize {
        self.declared.list.len()
    }

    pub fn carry(&self) -> Carry {
        let mut predecessors: HashMap<_, VecDeque<_>> = HashMap::default();
        for declared in &self.declared.list {
            predecessors
                .entry(declared.key())
                .or_default()
                .push_back(self.as_predecessor(declared));
        }
        let made_running =
            self.balls_by_id().into_iter().filter(|(_, ball)| ball.identity.declared.is_none());
        Carry {
            tick: self.physics.tick(),
            score: self.score,
            counts: self.counts(),
            pockets: self.pockets.clone(),
            track: self.effects.track.clone(),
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
                if let Some(crate::world::things::form::Form::Emitter(emitter)) =
                    self.part(slot).map(|part| &part.form)
                {
                    old.emitter_wait = emitter.wait;
                }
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
        let mut new_balls = 0;
        // A mechanism starts again as a whole, or its joints would be pulled apart.
        let is_changed =
            |it: &&Declared| it.predecessor.as_ref().is_none_or(|old| !it.is_as_in(old));
        let is_tied = |&thing: &Thing| {
            self.native(thing).is_some_and(Native::is_joint)
                || thing.host().is_some_and(|it| !self.physics.joints_of(it).is_empty())
        };
        let changed = self.declared.list.iter().filter(|it| it.is_live()).filter(is_changed);
        let restarted = self.mechanism_of(changed.map(|it| it.thing).filter(is_tied).collect());
        for index in 0..self.declared.list.len() {
            let declared = &mut self.declared.list[index];
            let (thing, live) = (declared.thing, declared.is_live());
            match declared.predecessor.take() {
                _ if !live => {}
                Some(old) if old.removed => self.remove(thing),
                Some(old) => {
                    let unchanged = declared.is_as_in(&old);
                    self.inherit(thing, &old, unchanged && !restarted.contains(&thing));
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
        let (spawned, live) = (carry.counts.spawned + new_balls, self.counts.live);
        let removed = spawned.saturating_sub(live + carry.counts.pocketed + carry.counts.lost);
        let spawned = live + carry.counts.pocketed + carry.counts.lost + removed;
        self.counts = Counts { spawned, live, removed, ..carry.counts };
        (self.score, self.pockets) = (carry.score, carry.pockets);
        self.physics.set_impacts(carry.counts.impacts);
    }

    fn inherit(&mut self, thing: Thing, old: &Predecessor, keeps_motion: bool) {
        let (position, velocity, angle, spin) = old.state;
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
                        self.physics.assume_part_touches(slot);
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

    /// Whether a declared thing takes the place of one from before a reload.
    pub fn has_predecessor(&self, thing: Thing) -> bool {
        let declared = self.identity(thing).and_then(|identity| identity.declared);
        declared.is_some_and(|index| self.declared.list[index as usize].predecessor.is_some())
    }
}
