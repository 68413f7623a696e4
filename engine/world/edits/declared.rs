//! What a level made while loading, and how each such thing finds its predecessor after a reload.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::carry::Predecessor;
use crate::fault::Origin;
use crate::world::schema::field::Key;
use crate::world::schema::value::Value;
use crate::world::{Identity, Thing, World};

/// A thing that the level made while loading.
#[derive(Clone)]
pub(crate) struct Declared {
    pub thing: Thing,
    pub id: u64,
    pub source: Arc<Source>,
    /// The position that was given to its constructor.
    pub position: DVec2,
    /// Where a drag or `kugi.adjust` has put a body or hinge since, or else that position.
    pub home: DVec2,
    /// Velocity, spin and angle, as given to its constructor.
    pub(super) motion: [f64; 4],
    /// For a part: the line of the file's own statement that led to it, through whatever calls.
    pub statement: u32,
    /// It is the twin of the part that its line is for, or a callback of that part made it.
    pub is_aside: bool,
    pub(super) gone: Option<Gone>,
    pub(super) predecessor: Option<Box<Predecessor>>,
}

/// What the things that one loop makes have in common, and share.
#[derive(PartialEq)]
pub(crate) struct Source {
    pub origin: Origin,
    pub kind: Arc<str>,
    pub name: Option<Arc<str>>,
    pub points: Option<Arc<[DVec2]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gone {
    WhileLoading,
    WhileRunning,
}

/// A level chooses these, and could make a quicker hash collide.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Match {
    Name { is_ball: bool, name: Arc<str> },
    Place { kind: Arc<str>, x: u64, y: u64 },
}

impl Declared {
    pub(super) fn key(&self) -> Match {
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

    pub(super) fn is_as_in(&self, old: &Predecessor) -> bool {
        (old.position, old.home, old.motion) == (self.position, self.home, self.motion)
    }

    pub fn is_live(&self) -> bool {
        self.gone.is_none()
    }

    /// If it is a live part or joint.
    pub fn slot(&self) -> Option<usize> {
        if let (Thing::Part(slot), true) = (self.thing, self.is_live()) { Some(slot) } else { None }
    }
}

#[derive(Default)]
pub(in crate::world) struct Declarations {
    pub list: Vec<Declared>,
    /// Predecessors not yet claimed. Those that share a key pair off in order.
    pub(super) waiting: HashMap<Match, VecDeque<Predecessor>>,
    /// Each call of `kugi.adjust` while loading, with its part's place in the list.
    pub(super) adjusted: Vec<(usize, Origin)>,
    /// By a ball's place in the list: the declared values of the fields that the run has written.
    pub(super) overwritten: FxHashMap<(u32, Key), Value>,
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

impl World {
    /// Gives a new thing its id, and notes it if it is being declared.
    pub(in crate::world) fn enrol(
        &mut self,
        thing: Thing,
        identity: &mut Identity,
        (kind, points): (&Arc<str>, Option<&Arc<[DVec2]>>),
        position: DVec2,
        motion: [f64; 4],
    ) {
        identity.id = self.next_id;
        if self.loading {
            let (kind, name, origin) =
                (kind.clone(), identity.name.clone(), identity.origin.clone());
            let source = Source { origin, kind, name, points: points.cloned() };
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
                statement: 0,
                is_aside: false,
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
        }
        self.next_id += u64::from(identity.id == self.next_id);
    }

    /// How many balls and parts the level made while loading.
    pub fn declared_count(&self) -> usize {
        self.declared.list.len()
    }

    /// In the order in which they were made.
    pub fn declarations(&self) -> &[Declared] {
        &self.declared.list
    }

    pub fn note_statement(&mut self, slot: usize, line: u32, is_aside: bool) {
        if let Some(index) = self.part(slot).and_then(|part| part.identity.declared) {
            let declared = &mut self.declared.list[index as usize];
            (declared.statement, declared.is_aside) = (line, is_aside);
        }
    }

    /// Keeps the declared value of a ball's field that the run is about to write. Its motion is known anyway.
    #[inline]
    pub(in crate::world) fn note_ball_write(&mut self, slot: usize, key: Key) {
        use Key::{Enabled, Rotation, Spin, Vx, Vy, X, Y};
        if !self.loading
            && !matches!(key, X | Y | Vx | Vy | Spin | Rotation | Enabled)
            && let Some(index) = self.ball(slot).and_then(|ball| ball.identity.declared)
            && !self.declared.overwritten.contains_key(&(index, key))
        {
            self.declared.overwritten.insert((index, key), self.get(Thing::Ball(slot), key));
        }
    }

    /// While loading: the id of the thing from before the reload whose place a declared thing takes.
    pub fn predecessor_of(&self, thing: Thing) -> Option<u64> {
        let index = self.identity(thing)?.declared?;
        self.declared.list[index as usize].predecessor.as_ref().map(|old| old.id)
    }
}
