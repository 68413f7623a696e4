//! A machine under study, and the batches of its balls that are followed to their end.
//!
//! The machine runs on while the last of a batch fall, so they meet as full a board as any.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::drift::Profile;
use super::schedule::{BATCHES, CYCLE, Mark, Plan, Schedule};
use super::traps::{Trap, Warden};
use super::{Heat, Sample, Study};
use crate::fault::Fault;
use crate::machine::{Machine, ticks_in};
use crate::physics::TICKS_PER_SECOND;
use crate::world::schema::kinds::Native;
use crate::world::{Entry, Fate, Sampling, World};

/// An empty board is asked whether it is idle once in so many ticks.
const IDLE_TICKS: u64 = 1024;
/// How many of its first balls a run is known by.
const FINGERPRINTS: usize = 1024;

/// What the ends that are not pockets are called.
pub(crate) const OTHER_ENDS: [&str; 3] = ["(lost)", "(removed)", "(stuck)"];

#[derive(Clone)]
pub(super) enum End {
    Pocket(Arc<str>),
    Lost,
    Removed,
    Stuck(Box<Trap>),
}

/// What became of one ball.
#[derive(Clone)]
pub(crate) struct Ball {
    pub(super) end: End,
    pub(super) entry: Entry,
}

impl Ball {
    pub fn end(&self) -> &str {
        match &self.end {
            End::Pocket(name) => name,
            End::Lost => OTHER_ENDS[0],
            End::Removed => OTHER_ENDS[1],
            End::Stuck(_) => OTHER_ENDS[2],
        }
    }

    pub fn score(&self) -> f64 {
        self.entry.score
    }

    pub fn seconds(&self) -> f64 {
        (self.entry.ended - self.entry.born) as f64 / TICKS_PER_SECOND
    }
}

#[derive(Default)]
pub(super) struct Batch {
    /// By end, then by score, and then by lot.
    pub balls: Vec<Ball>,
    /// How many there were before the list was cut to what can be used.
    pub offered: u64,
    /// Random bits.
    chance: u64,
    pub pockets: BTreeSet<Arc<str>>,
    pub heat: Option<Heat>,
    /// The ticks in which its balls were made, unless it is a whole game.
    pub ticks: Option<(u64, u64)>,
    /// The run's first minutes and its last, if the batch is a complete stretch.
    pub profiles: Option<[Profile; 2]>,
    /// When some balls were made, and exactly where they ended.
    pub fingerprints: BTreeSet<(u64, u64)>,
}

impl Batch {
    /// So many balls, evenly spaced from a random start. Each end keeps its share to within a ball.
    pub fn thinned(&self, size: u64) -> impl Iterator<Item = &Ball> {
        let length = self.balls.len() as u64;
        let start = (length * u64::from(self.chance as u32)) >> 32;
        (0..size).map(move |place| &self.balls[((place * length + start) / size) as usize])
    }
}

pub(super) fn pocket_names(world: &World) -> impl Iterator<Item = Arc<str>> {
    let pockets = world.parts().filter(|(_, part)| part.native == Native::Pocket);
    pockets.map(|(_, pocket)| pocket.pocket_name())
}

/// Why a run was left.
#[derive(PartialEq)]
enum Pause {
    BatchEnded,
    GameOver,
    Halted,
}

pub(super) struct Run<'a> {
    study: &'a Study<'a>,
    sample: Sample,
    machine: Machine,
    /// In ticks.
    timeout: u64,
    last_birth: u64,
    warden: Warden,
    schedule: Schedule,
    /// The balls that have ended and are in no batch yet.
    ended: Vec<(Entry, Fate)>,
    /// How many of those that were made before the end of the stretch are live.
    awaited: Option<u64>,
}

impl<'a> Run<'a> {
    /// A fresh machine, for the batch with this index. With `is_one_run`, later ones follow on it.
    pub fn new(
        study: &'a Study,
        sample: Sample,
        index: u64,
        is_one_run: bool,
    ) -> Result<Self, Fault> {
        let trial = sample.round << 32 | index;
        let machine =
            study.machine(study.setup.options.seed, Some(trial), index == 0 && !is_one_run)?;
        machine.open_ledger(Sampling { endless: true, solo: sample.solo });
        let schedule = Schedule::new(plan(&machine, sample, index, is_one_run));
        let (timeout, warden) = (ticks_in(study.timeout).max(1), Warden::default());
        let (last_birth, ended, awaited) = Default::default();
        Ok(Self { study, sample, machine, timeout, last_birth, warden, schedule, ended, awaited })
    }

    /// Has the same machine make a further batch.
    pub fn renew(&mut self, index: u64) {
        self.schedule.renew(plan(&self.machine, self.sample, index, true));
    }

    /// Runs until the batch is complete, and tells `advance` how many more balls it is nearer to that.
    ///
    /// Once `halted`, it gives the balls that it has.
    pub fn batch(
        &mut self,
        halted: &dyn Fn() -> bool,
        advance: &dyn Fn(u64),
    ) -> Result<Batch, Fault> {
        let mut pockets: BTreeSet<_> = pocket_names(&self.machine.world()).collect();
        let mut heat = self.sample.heat.then(|| Heat::new(&self.machine.world()));
        let (mut told, mut ticks) = (0, 0u32);
        let pause = loop {
            if let Some(pause) = self.pause().or_else(|| halted().then_some(Pause::Halted)) {
                break pause;
            }
            if heat.is_none() {
                let duty = self.next_duty();
                self.machine.skip_quiet_ticks(duty - 1);
            }
            self.machine.tick()?;
            self.warden.patrol(&self.machine, self.timeout);
            if let Some(heat) = &mut heat {
                heat.trace(&self.machine.world());
            }
            ticks = ticks.wrapping_add(1);
            if ticks.is_multiple_of(256) {
                let more = self.schedule.progress().saturating_sub(told);
                told += more;
                advance(more);
            }
        };
        pockets.extend(pocket_names(&self.machine.world()));
        let mut batch = match pause {
            Pause::GameOver => self.whole_game(),
            _ => self.stretch(pause == Pause::BatchEnded),
        };
        if pause == Pause::GameOver && self.schedule.now.made == 0 {
            return Err(self.study.no_ball(&self.machine));
        }
        batch.chance = batch.balls.iter().fold(0, |chance, ball| chance ^ ball.entry.lot);
        batch.balls.sort_unstable_by(|a, b| {
            let by_score = a.score().total_cmp(&b.score());
            a.end().cmp(b.end()).then(by_score).then(a.entry.lot.cmp(&b.entry.lot))
        });
        batch.offered = batch.balls.len() as u64;
        if pause == Pause::GameOver {
            // Thousands may be made at once, but an interval needs several games to compare.
            batch.offered = batch.offered.min(self.sample.balls.div_ceil(BATCHES).max(64));
            advance(batch.offered.saturating_sub(told));
        }
        batch.balls = batch.thinned(batch.offered.min(self.sample.balls)).cloned().collect();
        batch.chance = batch.chance.rotate_left(32);
        Ok(Batch { pockets, heat, ..batch })
    }

    /// Reads the ledger. A run pauses once its chosen balls have ended, or it has no more to give.
    #[inline]
    fn pause(&mut self) -> Option<Pause> {
        let mut world = self.machine.world_mut();
        let (tick, live, stopped) = (world.physics.tick(), world.balls_on_account(), world.stopped);
        let Some(ledger) = &mut world.ledger else { return Some(Pause::GameOver) };
        let is_birth = ledger.made != self.schedule.now.made;
        let is_news = is_birth || !ledger.ended.is_empty();
        if is_news {
            self.last_birth = if is_birth { tick } else { self.last_birth };
            self.schedule.note(Mark { made: ledger.made, id: ledger.last_id, tick }, live);
            if let Some(to) = self.schedule.end() {
                let gone = ledger.ended.iter().filter(|(entry, _)| entry.id <= to.id).count();
                let older = || ledger.entries().filter(|entry| entry.id <= to.id).count() as u64;
                self.awaited = Some(self.awaited.map_or_else(older, |left| left - gone as u64));
            }
            self.ended.append(&mut ledger.ended);
        }
        drop(world);
        // Asking whether it is idle takes a look at every part.
        let may_be_idle = is_news || tick.is_multiple_of(IDLE_TICKS);
        let is_spent =
            || tick - self.last_birth > self.timeout || may_be_idle && self.machine.is_idle();
        if stopped || live == 0 && is_spent() {
            return Some(Pause::GameOver);
        }
        self.awaited.take_if(|left| *left == 0).map(|_| Pause::BatchEnded)
    }

    /// The next tick that must be looked at even if no ball is made and none ends.
    #[inline]
    fn next_duty(&self) -> u64 {
        let world = self.machine.world();
        let (tick, mut look) = (world.physics.tick(), self.warden.next_look());
        if world.balls_on_account() == 0 {
            look = look.min(self.last_birth + self.timeout + 1);
            look = look.min((tick + 1).next_multiple_of(IDLE_TICKS));
        }
        look.max(tick + 1)
    }

    /// A run that ends by itself is a whole game, and all its balls count.
    fn whole_game(&mut self) -> Batch {
        let mut world = self.machine.world_mut();
        let slots: Vec<_> = world.balls().map(|(slot, _)| slot).collect();
        slots.into_iter().for_each(|slot| world.remove_ball(slot, Fate::Removed));
        if let Some(ledger) = &mut world.ledger {
            self.ended.append(&mut ledger.ended);
            if let Some((last, _)) = self.ended.last_mut() {
                last.score += ledger.unclaimed;
            }
        }
        drop(world);
        Batch { balls: self.take(u64::MAX), ..Batch::default() }
    }

    /// The chosen balls. If it is not complete, those that are older than any live one.
    fn stretch(&mut self, is_complete: bool) -> Batch {
        let Some(from) = self.schedule.start() else { return Batch::default() };
        let mut to = self.schedule.end().unwrap_or(self.schedule.now);
        if let Some(ledger) = self.machine.world().ledger.as_ref().filter(|_| !is_complete) {
            to.id = ledger.entries().map(|entry| entry.id - 1).fold(to.id, u64::min);
        }
        let mut balls = self.take(to.id);
        let profiles =
            is_complete.then(|| Profile::of_run(&balls, self.schedule.filled.0.tick, to.tick));
        let prints = balls.iter().map(|ball| (ball.entry.born, ball.entry.place));
        let fingerprints = prints.filter(|&(born, _)| born > 0).take(FINGERPRINTS).collect();
        balls.retain(|ball| ball.entry.id > from.id);
        Batch {
            balls,
            ticks: Some((from.tick, to.tick)),
            profiles,
            fingerprints,
            ..Batch::default()
        }
    }

    /// The balls that have ended, up to this id.
    fn take(&mut self, last: u64) -> Vec<Ball> {
        let ball = |(mut entry, fate): (Entry, Fate)| {
            let end = match (entry.pocket.take(), self.warden.caught.remove(&entry.id)) {
                (Some(name), _) => End::Pocket(name),
                (None, Some(trap)) => End::Stuck(Box::new(trap)),
                (None, None) if fate == Fate::Lost => End::Lost,
                (None, None) => End::Removed,
            };
            Ball { end, entry }
        };
        self.ended.extract_if(.., |(entry, _)| entry.id <= last).map(ball).collect()
    }
}

fn plan(machine: &Machine, sample: Sample, index: u64, is_one_run: bool) -> Plan {
    let rota = if sample.solo { machine.world().emitter_rota(CYCLE) } else { 0.0 };
    let salt = machine.setup().options.seed ^ sample.round.rotate_left(48);
    Plan::new(salt, index, sample.balls, rota, is_one_run)
}
