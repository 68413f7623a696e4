//! Which balls of a run make a batch: those that are made in one stretch of time.
//!
//! Balls are chosen by when they are made and never by when they end, or quick ones would count for
//! more. A stretch starts and ends at random times, so it favours no part of any cycle.

use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::physics::TICKS_PER_SECOND;

/// The longest cycle that is allowed for, in seconds.
pub(super) const CYCLE: f64 = 120.0;
/// The fewest batches that an interval is drawn from.
pub(super) const BATCHES: u64 = 8;
/// The longest that a board is given to fill, in seconds.
const WARM_UP: f64 = 30.0;
/// With more balls than these, live or made in a second, the waits shorten to bound the work.
const CROWD: f64 = 300.0;
const FLOOD: f64 = 500.0;

/// What chance decides about one batch.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Balls to let pass, and then seconds, before any is chosen.
    skip: u64,
    delay: f64,
    /// It lasts this many seconds at least, and for about this many balls.
    span: f64,
    pub quota: f64,
}

impl Plan {
    /// `rota` is the number of balls in which the emitters' turns repeat under `solo`.
    pub fn new(salt: u64, index: u64, sample: u64, rota: f64, is_one_run: bool) -> Self {
        let mut random = Pcg64::seed_from_u64(salt ^ (index / 2).rotate_left(20));
        let mut draw = || (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        let (stretch, draws) = (0.4 * draw() - 0.2, [[draw(), draw()], [draw(), draw()]]);
        let [within, turn] = draws[index as usize % 2];
        // Lengths differ, or a cycle that fits them evenly would hide from the scatter.
        let scale = if index.is_multiple_of(2) { 1.0 + stretch } else { 1.0 - stretch };
        // One delay from each eighth of a triangular distribution. That is the sum of two even ones
        // over a cycle, so at most 5% of the swing of any shorter cycle is left in the mean.
        let eighth = [3.0, 4.0, 1.0, 6.0, 2.0, 5.0, 0.0, 7.0][(index % BATCHES) as usize];
        // In one run the delays add up, and only independent ones leave each start at random.
        let rank = if is_one_run { within } else { (eighth + within) / BATCHES as f64 };
        let cycles = if rank < 0.5 { (2.0 * rank).sqrt() } else { 2.0 - (2.0 - 2.0 * rank).sqrt() };
        // Few batches waste few delays, and more can use more cores.
        let quota = (sample / 64).clamp(sample.div_ceil(BATCHES).min(8192), 1 << 18) as f64;
        Self {
            skip: (turn * rota) as u64,
            delay: CYCLE * cycles,
            span: 2.0 * CYCLE * scale,
            quota: quota.max(2.0 * rota) * scale,
        }
    }
}

/// A moment of a run: how many balls had been made, and the id of the last.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub made: u64,
    pub id: u64,
    pub tick: u64,
}

/// Times are by [`Schedule::clock`].
#[derive(Clone, Copy)]
enum Phase {
    Filling,
    Skipping { until: u64 },
    Delaying { start: f64 },
    Choosing { from: Mark, start: f64, end: Option<f64> },
    Chosen { from: Mark, to: Mark },
}

pub(super) struct Schedule {
    plan: Plan,
    phase: Phase,
    pub now: Mark,
    /// When the board had filled, also by the clock.
    pub filled: (Mark, f64),
    /// Seconds of the run, which pass faster in a crowd.
    clock: f64,
    /// The clock when this batch began.
    began: f64,
    live: u64,
}

impl Schedule {
    pub fn new(plan: Plan) -> Self {
        let (now, filled, clock, began, live) = Default::default();
        Self { plan, phase: Phase::Filling, now, filled, clock, began, live }
    }

    /// Goes on to another batch of the same run.
    pub fn renew(&mut self, plan: Plan) {
        let phase = Phase::Skipping { until: self.now.made + plan.skip };
        (self.plan, self.phase, self.began) = (plan, phase, self.clock);
    }

    /// Takes the state after a tick in which a ball was made or ended.
    pub fn note(&mut self, now: Mark, live: u64) {
        let before = Mark { tick: now.tick, ..self.now };
        let seconds = (now.tick - self.now.tick) as f64 / TICKS_PER_SECOND;
        let births = (now.made - before.made) as f64;
        self.clock += (seconds * (self.live as f64 / CROWD).max(1.0)).max(births / FLOOD);
        (self.now, self.live) = (now, live);
        while let Some(next) = self.next_phase(before) {
            self.phase = next;
        }
    }

    /// `before` leaves out the balls of this tick.
    fn next_phase(&mut self, before: Mark) -> Option<Phase> {
        let (Self { plan, now, clock, .. }, is_birth) = (&*self, self.now.made > before.made);
        match self.phase {
            // At a steady rate, as many have ended as are live after two lifetimes of a ball.
            Phase::Filling
                if now.made >= self.live + self.live.max(1)
                    || now.tick as f64 >= WARM_UP * TICKS_PER_SECOND =>
            {
                let until = now.made + plan.skip;
                self.filled = (*now, *clock);
                Some(Phase::Skipping { until })
            }
            Phase::Skipping { until } if now.made >= until => {
                Some(Phase::Delaying { start: clock + plan.delay })
            }
            Phase::Delaying { start } if is_birth && *clock >= start => {
                Some(Phase::Choosing { from: before, start, end: None })
            }
            // The end is a time, since a count would tend to be reached inside a burst of balls.
            Phase::Choosing { from, start, end: None }
                if is_birth && *clock >= start + plan.span =>
            {
                Some(Phase::Choosing { from, start, end: Some(start + self.length()) })
            }
            Phase::Choosing { from, end: Some(end), .. } if is_birth && before.made > from.made => {
                let is_flooded = (before.made - from.made) as f64 >= 2.0 * plan.quota;
                (*clock >= end || is_flooded).then_some(Phase::Chosen { from, to: before })
            }
            _ => None,
        }
    }

    /// How long the stretch must be at the rate so far, with a few balls to spare.
    fn length(&self) -> f64 {
        let (filled, since) = self.filled;
        let interval = (self.clock - since) / (self.now.made - filled.made).max(1) as f64;
        self.plan.span.max((1.01 * self.plan.quota + 1.0) * interval)
    }

    /// The chosen balls were made after this.
    pub fn start(&self) -> Option<Mark> {
        match self.phase {
            Phase::Choosing { from, .. } | Phase::Chosen { from, .. } => Some(from),
            _ => None,
        }
    }

    /// And none after this.
    #[inline]
    pub fn end(&self) -> Option<Mark> {
        if let Phase::Chosen { to, .. } = self.phase { Some(to) } else { None }
    }

    /// The part of the quota that the work so far stands for.
    pub fn progress(&self) -> u64 {
        let share = match self.phase {
            Phase::Filling | Phase::Skipping { .. } => 0.0,
            Phase::Delaying { start } | Phase::Choosing { start, .. } => {
                (self.clock - self.began) / (start + self.length() - self.began)
            }
            Phase::Chosen { .. } => 1.0,
        };
        (self.plan.quota * share.min(1.0)) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_start_evenly_over_any_cycle_up_to_the_longest() {
        let delays: Vec<_> =
            (0..4000).map(|at| Plan::new(at / 8 * 977, at % 8, 1, 1.0, false).delay).collect();
        for period in [3.0, 20.0, 47.0, 60.0, 84.0, 100.0, CYCLE] {
            let early = delays.iter().filter(|&delay| delay % period < period / 2.0).count();
            assert!((early as f64 / 4000.0 - 0.5).abs() < 0.04, "{period}: {early}");
        }
    }

    #[test]
    fn a_crowd_shortens_the_wait() {
        let seconds = |live| {
            let mut schedule = Schedule::new(Plan::new(1, 0, 10, 1.0, false));
            let is_chosen = |second: &u64| {
                let made = live + 100 * second;
                schedule.note(Mark { made, id: made, tick: 120 * second }, live);
                schedule.end().is_some()
            };
            (1..).find(is_chosen).unwrap()
        };
        assert!(seconds(300) > 280 && seconds(3000) < 80, "{} {}", seconds(300), seconds(3000));
    }
}
