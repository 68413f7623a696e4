//! Physics and game state together, in plain Rust: things and their fields, names, score and input.

mod backend;
mod edits;
mod files;
mod hits;
mod ledger;
mod random;
pub(crate) mod schema;
mod things;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;
use serde::Serialize;

use crate::fault::{Fault, Origin};
use crate::physics::{Host, Limit};
use crate::rules::Rules;
use backend::Backend;
pub(crate) use edits::adjust::Adjust;
pub(crate) use edits::carry::Carry;
pub(crate) use edits::command::{Command, KEYS, KEYS_IN_WORDS};
pub(crate) use edits::declared::Declared;
pub(crate) use edits::select::Selector;
pub(crate) use files::unusable;
pub(crate) use ledger::{Entry, Sampling};
use schema::field::{Field, Key, REFERENCE_RADIUS};
use schema::kinds::Native;
use schema::value::Value;
pub(crate) use things::balls::{Ball, BallDraft, Fate};
pub(crate) use things::board::Board;
pub(crate) use things::parts::{MASS_AND_PATH, Part};
pub(crate) use things::twins::Axis;
pub(crate) use view::camera::CameraRequest;
pub(crate) use view::effects::Sparks;
pub(crate) use view::graphs::Graph;
pub(crate) use view::pick::{Drag, Grab};

/// A live ball, part or joint, by its slot in the physics, or the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thing {
    Board,
    Ball(usize),
    Part(usize),
}

impl Thing {
    pub fn host(self) -> Option<Host> {
        match self {
            Self::Board => None,
            Self::Ball(ball) => Some(Host::Ball(ball)),
            Self::Part(part) => Some(Host::Solid(part)),
        }
    }
}

impl From<Host> for Thing {
    fn from(host: Host) -> Self {
        match host {
            Host::Ball(ball) => Self::Ball(ball),
            Host::Solid(part) => Self::Part(part),
        }
    }
}

/// What every thing has.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct Identity {
    pub id: u64,
    pub name: Option<Arc<str>>,
    pub tag: Option<Arc<str>>,
    pub origin: Origin,
    /// Its place in `World::declared`, if the level made it while loading.
    pub declared: Option<u32>,
    /// A script holds a handle to it.
    pub held: bool,
}

/// A removed thing that a script holds.
pub(crate) struct Departed {
    pub thing: Thing,
    /// The last values of its native fields, but for those that the field itself tells.
    pub values: Vec<(Key, Value)>,
}

impl Departed {
    pub fn last_value(values: &[(Key, Value)], native: Native, key: Key) -> Value {
        let kept = values.iter().find(|(known, _)| *known == key).map(|(_, value)| value.clone());
        let usual = || native.fields().find(|field| field.key == key).map(Self::usual_value);
        kept.or_else(usual).unwrap_or_default()
    }

    fn usual_value(field: &Field) -> Value {
        match field.key {
            Key::Alive => Value::Bool(false),
            _ => field.initial_value(REFERENCE_RADIUS).unwrap_or_default(),
        }
    }
}

/// How many balls have met each end. `spawned` is the sum of the next four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Every ball ever made.
    pub spawned: u64,
    /// Still on the board.
    pub live: u64,
    /// Taken by a pocket.
    pub pocketed: u64,
    /// Gone off the board.
    pub lost: u64,
    /// Removed by a script.
    pub removed: u64,
    /// Impacts of any kind, and beginnings of slow touches.
    pub impacts: u64,
}

pub(crate) struct World {
    pub rules: Rules,
    pub physics: Backend,
    pub board: Board,
    pub score: f64,
    pub pockets: BTreeMap<Arc<str>, u64>,
    pub input: edits::command::Input,
    pub random: random::Streams,
    pub effects: view::effects::Effects,
    pub files: files::Files,
    /// The level's file is running for the first time.
    pub loading: bool,
    /// The level has ended the run.
    pub stopped: bool,
    pub warnings: Vec<Fault>,
    /// Things that have just been removed. The script takes these at once.
    pub departed: Vec<Departed>,
    pub ledger: Option<Box<ledger::Ledger>>,

    counts: Counts,
    balls: Vec<Option<Ball>>,
    parts: Vec<Option<Part>>,
    parts_by_id: BTreeMap<u64, usize>,
    emitters: BTreeMap<u64, usize>,
    /// The same for the parts that may have a native path to start on.
    awaiting_paths: BTreeMap<u64, usize>,
    names: BTreeMap<(Arc<str>, u64), Thing>,
    /// The ids of parts whose pictures are made anew for each frame.
    lively: BTreeSet<u64>,
    next_id: u64,
    /// Shapes in all parts together.
    complexity: usize,
    /// Bytes of text in all labels together.
    lettering: usize,
    /// How many parts have an `on_click`.
    clickable: usize,
    /// The smallest radius that any ball has had so far.
    least_radius: f64,
    declared: edits::declared::Declarations,
    strays: Vec<u32>,
}

impl World {
    /// An empty world with the default board. `stream` picks among runs of the same layout.
    pub fn new(rules: Rules, level: Origin, seed: u64, stream: u64) -> Self {
        let mut world = Self {
            rules,
            physics: Backend::new(rules, DVec2::ONE, 1.0, 1.0),
            board: Board::new(level),
            score: 0.0,
            pockets: BTreeMap::new(),
            input: edits::command::Input::default(),
            random: random::Streams::new(seed, stream),
            effects: view::effects::Effects::default(),
            files: files::Files::default(),
            loading: true,
            stopped: false,
            warnings: Vec::new(),
            departed: Vec::new(),
            ledger: None,
            counts: Counts::default(),
            balls: Vec::new(),
            parts: Vec::new(),
            parts_by_id: BTreeMap::new(),
            emitters: BTreeMap::new(),
            awaiting_paths: BTreeMap::new(),
            names: BTreeMap::new(),
            lively: BTreeSet::new(),
            next_id: 1,
            complexity: 0,
            lettering: 0,
            clickable: 0,
            least_radius: f64::INFINITY,
            declared: edits::declared::Declarations::default(),
            strays: Vec::new(),
        };
        world.restart_physics();
        world
    }

    pub fn counts(&self) -> Counts {
        Counts { impacts: self.physics.impacts(), ..self.counts }
    }

    #[inline]
    pub fn ball(&self, slot: usize) -> Option<&Ball> {
        self.balls.get(slot)?.as_ref()
    }

    /// `None` also for the board's edges, which are solids but not parts.
    #[inline]
    pub fn part(&self, slot: usize) -> Option<&Part> {
        self.parts.get(slot)?.as_ref()
    }

    fn part_mut(&mut self, slot: usize) -> Option<&mut Part> {
        self.parts.get_mut(slot)?.as_mut()
    }

    #[inline]
    pub fn identity(&self, thing: Thing) -> Option<&Identity> {
        match thing {
            Thing::Board => Some(&self.board.identity),
            Thing::Ball(slot) => self.ball(slot).map(|ball| &ball.identity),
            Thing::Part(slot) => self.part(slot).map(|part| &part.identity),
        }
    }

    pub fn identity_mut(&mut self, thing: Thing) -> Option<&mut Identity> {
        match thing {
            Thing::Board => Some(&mut self.board.identity),
            Thing::Ball(slot) => Some(&mut self.balls.get_mut(slot)?.as_mut()?.identity),
            Thing::Part(slot) => self.part_mut(slot).map(|part| &mut part.identity),
        }
    }

    pub fn native(&self, thing: Thing) -> Option<Native> {
        match thing {
            Thing::Board => Some(Native::Board),
            Thing::Ball(_) => Some(Native::Ball),
            Thing::Part(slot) => self.part(slot).map(|part| part.native),
        }
    }

    /// Live balls with their slots, in no order.
    pub fn balls(&self) -> impl Iterator<Item = (usize, &Ball)> {
        self.balls.iter().enumerate().filter_map(|(slot, ball)| Some((slot, ball.as_ref()?)))
    }

    /// The same, by rising id.
    pub fn balls_by_id(&self) -> Vec<(usize, &Ball)> {
        let mut balls: Vec<_> = self.balls().collect();
        balls.sort_by_key(|(_, ball)| ball.identity.id);
        balls
    }

    /// Live parts with their slots, by rising id.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = (usize, &Part)> {
        self.parts_by_id.values().filter_map(|&slot| Some((slot, self.part(slot)?)))
    }

    /// How many slots a look at every ball and part goes through.
    pub fn population(&self) -> (usize, usize) {
        (self.balls.len(), self.parts_by_id.len())
    }

    /// The slot of a live part or joint.
    pub fn part_by_id(&self, id: u64) -> Option<usize> {
        self.parts_by_id.get(&id).copied()
    }

    pub fn by_id(&self, id: u64) -> Option<Thing> {
        let ball = || {
            self.balls().find(|(_, ball)| ball.identity.id == id).map(|(slot, _)| Thing::Ball(slot))
        };
        self.part_by_id(id).map(Thing::Part).or_else(ball)
    }

    /// The oldest live thing with this name.
    pub fn find(&self, name: &Arc<str>) -> Option<Thing> {
        self.names
            .range((name.clone(), 0)..=(name.clone(), u64::MAX))
            .next()
            .map(|(_, &thing)| thing)
    }

    /// Where a thing's centre is on the board.
    pub fn position(&self, thing: Thing) -> DVec2 {
        match thing {
            Thing::Board => self.board.size / 2.0,
            Thing::Ball(slot) => self.physics.ball_pose(slot).0,
            Thing::Part(slot) => self.motion_of(slot).position,
        }
    }

    #[inline]
    pub fn get(&self, thing: Thing, key: Key) -> Value {
        let Some(identity) = self.identity(thing) else { return Value::Nil };
        match (key, thing) {
            (Key::Id, _) => Value::Count(identity.id as f64),
            (Key::Name, _) => (&identity.name).into(),
            (Key::Tag, _) => (&identity.tag).into(),
            (Key::Alive, _) => Value::Bool(true),
            (Key::Kind, Thing::Board) => Value::text("board"),
            (Key::Kind, Thing::Ball(_)) => Value::text("ball"),
            (_, Thing::Board) => self.board.get(key),
            (_, Thing::Ball(slot)) => self.get_of_ball(slot, key),
            (_, Thing::Part(slot)) => self.get_of_part(slot, key),
        }
    }

    /// Sets a field to a value of its type. The error is for the author.
    #[inline]
    pub fn set(&mut self, thing: Thing, key: Key, value: Value) -> Result<(), String> {
        if let Thing::Ball(slot) = thing {
            self.note_ball_write(slot, key);
        }
        match (key, thing) {
            (Key::Name, Thing::Part(slot)) => {
                self.part(slot).map_or(Ok(()), |part| self.check_pocket_names(part.native))?;
                self.rename(thing, value.to_text());
            }
            (Key::Name, _) => self.rename(thing, value.to_text()),
            (Key::Tag, _) => self
                .identity_mut(thing)
                .into_iter()
                .for_each(|identity| identity.tag = value.to_text()),
            (_, Thing::Board) => return self.set_of_board(key, value),
            (_, Thing::Ball(slot)) => return self.set_of_ball(slot, key, value),
            (_, Thing::Part(slot)) => return self.set_of_part(slot, key, value),
        }
        Ok(())
    }

    fn rename(&mut self, thing: Thing, name: Option<Arc<str>>) {
        let Some(identity) = self.identity_mut(thing) else { return };
        let (id, old) = (identity.id, std::mem::replace(&mut identity.name, name.clone()));
        if let Some(old) = old {
            self.names.remove(&(old, id));
        }
        if let Some(name) = name {
            self.names.insert((name, id), thing);
        }
    }

    /// Removes a ball or part, with its joints and all that rides on it.
    pub fn remove(&mut self, thing: Thing) {
        match thing {
            Thing::Board => {}
            Thing::Ball(slot) => self.remove_ball(slot, Fate::Removed),
            Thing::Part(slot) => self.remove_part(slot),
        }
    }

    /// The part of removal that balls and parts share. The thing is still whole afterwards.
    fn see_off(&mut self, thing: Thing) {
        let (Some(host), Some(native)) = (thing.host(), self.native(thing)) else { return };
        while let Some(&rider) = self.physics.riders(host).last() {
            self.remove_part(rider as usize);
        }
        // A spinner's stops are a joint in its own slot.
        let is_other = |&&joint: &&u32| Host::Solid(joint as usize) != host;
        while let Some(&joint) = self.physics.joints_of(host).iter().rfind(is_other) {
            self.remove_part(joint as usize);
        }
        let Some(identity) = self.identity(thing) else { return };
        let declared = identity.declared;
        if identity.held {
            let fields =
                native.fields().filter(|field| !matches!(field.key, Key::Script | Key::Alive));
            let unusual = |field: &Field| {
                let value = self.get(thing, field.key);
                (value != Departed::usual_value(field)).then_some((field.key, value))
            };
            let values = fields.filter_map(unusual).collect();
            self.physics.add_effort(20);
            self.departed.push(Departed { thing, values });
        }
        self.declared.note_removal(declared, self.loading);
        self.effects.forget(thing);
        self.rename(thing, None);
    }

    /// Notes something for the author that does not stop the level. A flood of them is cut off.
    pub fn warn(&mut self, warning: Fault) {
        if self.warnings.len() < 100 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Puts a passed limit at the line that made the ball concerned, or else at the likeliest thing.
    pub fn fault_for(&self, limit: Limit) -> Fault {
        let known = match limit {
            Limit::Speed { ball } | Limit::Events { ball: Some(ball) } => Some(Thing::Ball(ball)),
            Limit::Events { ball: None } => None,
            _ => self.physics.thickest_throng().map(Thing::from),
        };
        let likeliest = || {
            let car = self.parts().rfind(|(_, part)| part.native == Native::Car);
            let shapes = |&(slot, _): &_| self.physics.solid_traits(slot).outline.complexity();
            let part = car.or_else(|| self.parts().max_by_key(shapes));
            let part = part.map(|(_, part)| &part.identity);
            let ball = self.balls().last().map(|(_, ball)| &ball.identity);
            let blames_parts = car.is_some() || self.complexity as u64 > self.counts.live;
            if blames_parts { part } else { ball }
        };
        let culprit = known.and_then(|thing| self.identity(thing)).or_else(likeliest);
        culprit.unwrap_or(&self.board.identity).origin.fault(limit.to_string())
    }

    /// The fault for a limit on work or crowding that the physics has passed.
    pub fn overload(&self) -> Option<Fault> {
        self.physics.overload().map(|limit| self.fault_for(limit))
    }
}

/// Stores a thing in the slot that the physics gave it.
fn store<T>(slots: &mut Vec<Option<T>>, slot: usize, thing: T) {
    if slot >= slots.len() {
        slots.resize_with(slot + 1, || None);
    }
    slots[slot] = Some(thing);
}
