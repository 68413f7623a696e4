//! Gathers batches until a sample is full.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::batch::{Batch, Run};
use super::schedule::BATCHES;
use super::{Study, Tally, pool};
use crate::fault::Fault;

/// Which balls to follow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub balls: u64,
    pub solo: bool,
    /// Each round has other balls on the same layout.
    pub round: u64,
    /// Also map their paths.
    pub heat: bool,
    /// Also keep what became of each.
    pub listed: bool,
}

/// Follows the sample's balls. If the study is cancelled, the tally holds those that there are.
///
/// `progress` is told how many of them the work so far stands for, and `watch` sees the tally grow.
pub(crate) fn follow(
    study: &Study,
    sample: Sample,
    progress: &(dyn Fn(u64) + Sync),
    mut watch: impl FnMut(&Tally) + Send,
) -> Result<Tally, Fault> {
    let done = AtomicU64::new(0);
    let advance = |more| progress((done.fetch_add(more, Relaxed) + more).min(sample.balls));
    let (mut gathered, mut fault, mut repeats) = (Gathered::new(sample, false), None, false);
    let job = |index, halted: &dyn Fn() -> bool| {
        Run::new(study, sample, index, false)?.batch(halted, &advance).map(Some)
    };
    pool::in_order(study, u64::MAX, job, |batch| match batch {
        Ok(batch) if gathered.is_repeat(&batch) && !(study.cancelled)() => {
            repeats = true;
            ControlFlow::Break(())
        }
        Ok(batch) => gathered.add(batch, &mut watch),
        Err(error) => {
            fault = Some(error);
            ControlFlow::Break(())
        }
    });
    if repeats {
        done.store(0, Relaxed);
        let one = follow_one_run(study, sample, &advance, watch)?;
        // Cut short, it may have less to show than the first run had.
        if !one.held.is_empty() || one.tally.balls() > 0 {
            gathered = one;
        }
    }
    fault.map_or_else(|| Ok(gathered.finish()), Err)
}

/// Where fresh machines repeat each other, only a longer run has anything new to show.
fn follow_one_run(
    study: &Study,
    sample: Sample,
    advance: &(dyn Fn(u64) + Sync),
    watch: impl FnMut(&Tally) + Send,
) -> Result<Gathered, Fault> {
    let watch = Mutex::new(watch);
    let job = |_, halted: &dyn Fn() -> bool| {
        let mut watch = watch.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut gathered, mut run) =
            (Gathered::new(sample, true), Run::new(study, sample, 0, true)?);
        for next in 1.. {
            let batch = run.batch(halted, advance)?;
            let is_over = batch.ticks.is_none();
            if gathered.add(batch, &mut *watch).is_break() || halted() {
                break;
            } else if is_over {
                run = Run::new(study, sample, next, true)?;
            } else {
                run.renew(next);
            }
        }
        Ok(Some(gathered))
    };
    let mut result = Ok(Gathered::new(sample, true));
    pool::in_order(study, 1, job, |gathered| {
        result = gathered;
        ControlFlow::Break(())
    });
    result
}

struct Gathered {
    sample: Sample,
    tally: Tally,
    /// The first stretches wait for each other. If they have balls to spare, all are thinned alike.
    held: Vec<Batch>,
    has_held: bool,
}

impl Gathered {
    fn new(sample: Sample, is_one_run: bool) -> Self {
        Self {
            sample,
            tally: Tally::new(sample.listed, is_one_run),
            held: Vec::new(),
            has_held: false,
        }
    }

    /// Whether the second run has many balls that the first had, to the last bit.
    fn is_repeat(&self, second: &Batch) -> bool {
        let [first] = &self.held[..] else { return false };
        let [first, second] = [&first.fingerprints, &second.fingerprints];
        20 * first.intersection(second).count() > first.len().min(second.len())
    }

    fn add(&mut self, mut batch: Batch, watch: &mut impl FnMut(&Tally)) -> ControlFlow<()> {
        self.tally.add_heat(batch.heat.take());
        if batch.balls.is_empty() {
            return ControlFlow::Continue(());
        }
        if self.has_held || self.held.is_empty() && batch.ticks.is_none() {
            self.tally.add(&batch, self.room());
        } else {
            self.held.push(batch);
        }
        if self.held.len() as u64 >= self.least() {
            self.release();
        }
        if self.held.is_empty() {
            watch(&self.tally);
        } else {
            let mut so_far = Tally::new(false, false);
            self.shares_of_held().for_each(|(batch, most)| so_far.add(batch, most));
            watch(&so_far);
        }
        if self.room() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn least(&self) -> u64 {
        BATCHES.min(self.sample.balls)
    }

    fn room(&self) -> u64 {
        self.sample.balls - self.tally.balls()
    }

    /// How many balls each held batch may give, in proportion to how many it had.
    fn shares_of_held(&self) -> impl Iterator<Item = (&Batch, u64)> {
        let offered: u64 = self.held.iter().map(|batch| batch.offered).sum();
        let wanted = offered.min((self.room() * self.held.len() as u64).div_ceil(self.least()));
        let upto =
            move |sum: u64| (u128::from(sum) * u128::from(wanted) / u128::from(offered)) as u64;
        self.held.iter().scan(0, move |sum, batch| {
            *sum += batch.offered;
            Some((batch, upto(*sum) - upto(*sum - batch.offered)))
        })
    }

    fn release(&mut self) {
        let sizes: Vec<_> = self.shares_of_held().map(|(_, most)| most).collect();
        self.held.drain(..).zip(sizes).for_each(|(batch, most)| self.tally.add(&batch, most));
        self.has_held = true;
    }

    fn finish(mut self) -> Tally {
        self.release();
        self.tally
    }
}
