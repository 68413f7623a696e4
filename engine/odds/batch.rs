//! One batch: a fresh machine, and the balls of it that are followed to their end.
//!
//! Balls are chosen by when they are made and never by when they end, or quick ones would count
//! for more. The machine runs on meanwhile, so the last of them meet as full a board as any.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::traps::{Trap, Warden};
use super::{Heat, Sample, Study};
use crate::fault::Fault;
use crate::machine::{Machine, ticks_in};
use crate::world::schema::kinds::Native;
use crate::world::{Entry, Fate, Sampling, World};

/// The longest that a board is given to fill, in seconds.
const WARM_UP: f64 = 30.0;

/// An empty board is asked whether it is idle once in so many ticks.
const IDLE_TICKS: u64 = 1024;

pub(super) enum End {
    Pocket(Arc<str>),
    Lost,
    Removed,
    Stuck(Trap),
}

pub(super) struct Batch {
    /// Each ball's end and score, in random order, so that any first part is a fair sample.
    pub balls: Vec<(End, f64)>,
    pub pockets: BTreeSet<Arc<str>>,
    pub heat: Option<Heat>,
}

/// The number of balls to follow in a batch, on a board that took `warm_up` balls to fill.
///
/// A sample is about 32 batches, or as few as 8 where filling the board would be most of the work.
fn quota(sample: u64, warm_up: u64) -> u64 {
    sample.div_ceil(32).clamp(16, 1024).max(2 * warm_up).min(sample.div_ceil(8))
}

/// How many balls had been made at some moment, and the id of the last.
#[derive(Clone, Copy, Default)]
struct Mark {
    made: u64,
    id: u64,
}

enum Phase {
    Filling { shared: bool },
    Choosing { from: Mark },
    Waiting { from: Mark, to: Mark, left: u64 },
}

pub(super) fn pocket_names(world: &World) -> impl Iterator<Item = Arc<str>> {
    let pockets = world.parts().filter(|(_, part)| part.native == Native::Pocket);
    pockets.map(|(_, pocket)| pocket.pocket_name())
}

/// Gives up with `None` once `halted`.
pub(super) fn run(
    study: &Study,
    sample: Sample,
    index: u64,
    halted: &dyn Fn() -> bool,
) -> Result<Option<Batch>, Fault> {
    let mut machine = study.machine(study.setup.options.seed, Some(index), index == 0)?;
    machine.open_ledger(Sampling { endless: true, solo: sample.solo });
    let mut pockets: BTreeSet<_> = pocket_names(&machine.world()).collect();
    let mut heat = sample.heat.then(|| Heat::new(&machine.world()));
    let mut run = Run {
        sample: sample.balls,
        timeout: ticks_in(study.timeout).max(1),
        warm_up: ticks_in(WARM_UP.min(study.timeout)),
        warden: Warden::default(),
        phase: Phase::Filling { shared: false },
        now: Mark::default(),
        last_birth: 0,
        ended: Vec::new(),
    };
    while !run.is_over(&machine) {
        if halted() {
            return Ok(None);
        }
        if heat.is_none() {
            let duty = run.next_duty(&machine.world());
            machine.skip_quiet_ticks(duty - 1);
        }
        machine.tick()?;
        run.warden.patrol(&machine, run.timeout);
        if let Some(heat) = &mut heat {
            heat.trace(&machine.world());
        }
    }
    pockets.extend(pocket_names(&machine.world()));
    let balls = run.finish(&machine);
    if balls.is_empty() {
        Err(study.no_ball(&machine))
    } else {
        Ok(Some(Batch { balls, pockets, heat }))
    }
}

struct Run {
    sample: u64,
    // In ticks.
    timeout: u64,
    warm_up: u64,
    last_birth: u64,
    warden: Warden,
    phase: Phase,
    now: Mark,
    ended: Vec<(Entry, Fate)>,
}

impl Run {
    /// Reads the ledger. A run is over once its chosen balls have ended, or it has no more to give.
    #[inline]
    fn is_over(&mut self, machine: &Machine) -> bool {
        let mut world = machine.world_mut();
        let (tick, live, stopped) = (world.physics.tick(), world.balls_on_account(), world.stopped);
        let Some(ledger) = &mut world.ledger else { return true };
        let is_news = ledger.made != self.now.made || !ledger.ended.is_empty();
        if is_news || tick == self.warm_up {
            if ledger.made != self.now.made {
                (self.now, self.last_birth) =
                    (Mark { made: ledger.made, id: ledger.last_id }, tick);
            }
            if self.note(&mut ledger.ended, tick, live) {
                return true;
            }
        }
        drop(world);
        // Asking whether it is idle takes a look at every part.
        let may_be_idle = is_news || tick.is_multiple_of(IDLE_TICKS);
        stopped
            || live == 0
                && (tick - self.last_birth > self.timeout || may_be_idle && machine.is_idle())
    }

    /// The next tick that must be looked at even if no ball is made and none ends.
    #[inline]
    fn next_duty(&self, world: &World) -> u64 {
        let (tick, mut look) = (world.physics.tick(), self.warden.next_look());
        if world.balls_on_account() == 0 {
            look = look.min(self.last_birth + self.timeout + 1);
            look = look.min((tick + 1).next_multiple_of(IDLE_TICKS));
        }
        let look = look.max(tick + 1);
        if tick < self.warm_up { look.min(self.warm_up) } else { look }
    }

    /// Takes the balls that have ended, and returns whether all the chosen ones have.
    fn note(&mut self, ended: &mut Vec<(Entry, Fate)>, tick: u64, live: u64) -> bool {
        if let Phase::Waiting { from, to, left } = &mut self.phase {
            ended.retain(|(entry, _)| entry.id > from.id && entry.id <= to.id);
            *left -= ended.len() as u64;
        }
        self.ended.append(ended);
        if let Phase::Filling { shared } = &mut self.phase {
            *shared |= live > 1;
            // At a steady rate, this is after two lifetimes of a ball.
            if self.ended.len() as u64 >= live.max(1) || tick >= self.warm_up {
                let from = if *shared && live > 0 { self.now } else { Mark::default() };
                self.phase = Phase::Choosing { from };
            }
        }
        if let Phase::Choosing { from } = self.phase
            && self.now.made - from.made >= quota(self.sample, from.made)
        {
            self.ended.retain(|(entry, _)| entry.id > from.id);
            let left = self.now.made - from.made - self.ended.len() as u64;
            self.phase = Phase::Waiting { from, to: self.now, left };
        }
        matches!(self.phase, Phase::Waiting { left: 0, .. })
    }

    /// A run that ended short of its quota is a whole game, and all its balls count.
    fn finish(mut self, machine: &Machine) -> Vec<(End, f64)> {
        let mut world = machine.world_mut();
        if world.stopped {
            let slots: Vec<_> = world.balls().map(|(slot, _)| slot).collect();
            slots.into_iter().for_each(|slot| world.remove_ball(slot, Fate::Removed));
        }
        if let Some(ledger) = &mut world.ledger {
            self.ended.append(&mut ledger.ended);
            if let Phase::Waiting { from, to, .. } = self.phase {
                self.ended.retain(|(entry, _)| entry.id > from.id && entry.id <= to.id);
            } else if let Some((last, _)) = self.ended.last_mut() {
                last.score += ledger.unclaimed;
            }
        }
        self.ended.sort_by_key(|(entry, _)| entry.lot);
        // Thousands may be made at once, but an interval needs several batches to compare.
        self.ended.truncate(self.sample.div_ceil(8).max(64) as usize);
        let end = |(entry, fate): (Entry, Fate)| {
            let end = match (entry.pocket, self.warden.caught.remove(&entry.id)) {
                (Some(name), _) => End::Pocket(name),
                (None, Some(trap)) => End::Stuck(trap),
                (None, None) if fate == Fate::Lost => End::Lost,
                (None, None) => End::Removed,
            };
            (end, entry.score)
        };
        self.ended.into_iter().map(end).collect()
    }
}
