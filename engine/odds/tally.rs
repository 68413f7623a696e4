//! Adds batches up, and states the odds.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::Heat;
use super::batch::{Batch, End};
use super::interval::{Sizes, Totals};
use super::traps::Trap;

/// Further traps still count towards `stuck`, but are not listed.
const MOST_TRAPS: usize = 1000;

/// Where balls end. It serialises to what `kugi odds --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Odds {
    pub format: u32,
    pub balls: u64,
    pub lost: u64,
    pub removed: u64,
    pub stuck: u64,
    pub pockets: BTreeMap<Arc<str>, Share>,
    pub score_per_ball: Mean,
    /// The worst first.
    pub traps: Vec<TrapReport>,
    /// The shares that were lost, removed and stuck.
    #[serde(skip)]
    pub others: [Share; 3],
}

/// `low` and `high` bound a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Share {
    pub count: u64,
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Mean {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// The balls that one set of parts held, and where one of them lay.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TrapReport {
    pub x: f64,
    pub y: f64,
    pub count: u64,
    /// Each as `file:line`.
    pub parts: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub heat: Option<Heat>,
    balls: u64,
    sizes: Sizes,
    pockets: BTreeMap<Arc<str>, Totals>,
    /// Lost, removed and stuck.
    others: [Totals; 3],
    score: Totals,
    score_squares: f64,
    /// By the ids of their parts.
    traps: BTreeMap<Vec<u64>, TrapReport>,
}

impl Tally {
    pub fn balls(&self) -> u64 {
        self.balls
    }

    /// Adds up to `most` balls of a batch.
    pub(super) fn add(&mut self, batch: Batch, most: u64) {
        let size = most.min(batch.balls.len() as u64);
        let mut pockets: BTreeMap<_, _> =
            batch.pockets.into_iter().map(|name| (name, 0.0)).collect();
        let (mut others, mut total) = ([0.0; 3], 0.0);
        for (end, score) in batch.balls.into_iter().take(size as usize) {
            total += score;
            self.score_squares += score * score;
            *match end {
                End::Pocket(name) => pockets.entry(name).or_default(),
                End::Lost => &mut others[0],
                End::Removed => &mut others[1],
                End::Stuck(trap) => {
                    self.add_trap(trap);
                    &mut others[2]
                }
            } += 1.0;
        }
        self.balls += size;
        let size = size as f64;
        self.sizes.add(size);
        self.score.add(total, size);
        self.others.iter_mut().zip(others).for_each(|(totals, count)| totals.add(count, size));
        for (name, count) in pockets {
            self.pockets.entry(name).or_default().add(count, size);
        }
        match (&mut self.heat, batch.heat) {
            (Some(heat), Some(more)) => heat.add(&more),
            (heat, first) => *heat = first,
        }
    }

    fn add_trap(&mut self, Trap { place, holders }: Trap) {
        let (ids, mut origins): (Vec<_>, Vec<_>) = holders.into_iter().unzip();
        if let Some(known) = self.traps.get_mut(&ids) {
            known.count += 1;
        } else if self.traps.len() < MOST_TRAPS {
            origins.sort();
            origins.dedup();
            let parts = origins.iter().map(ToString::to_string).collect();
            self.traps.insert(ids, TrapReport { x: place.x, y: place.y, count: 1, parts });
        }
    }

    pub fn odds(&self) -> Odds {
        let share = |totals: &Totals| {
            let (low, high) = totals.share_interval(&self.sizes);
            Share { count: totals.sum as u64, share: totals.mean(&self.sizes), low, high }
        };
        let others = self.others.each_ref().map(share);
        let [lost, removed, stuck] = others.map(|share| share.count);
        let (low, high) = self.score.mean_interval(&self.sizes, self.score_squares);
        let mut traps: Vec<_> = self.traps.values().cloned().collect();
        traps.sort_by_key(|trap| std::cmp::Reverse(trap.count));
        Odds {
            format: 1,
            balls: self.balls,
            lost,
            removed,
            stuck,
            pockets: self
                .pockets
                .iter()
                .map(|(name, totals)| (name.clone(), share(totals)))
                .collect(),
            score_per_ball: Mean { mean: self.score.mean(&self.sizes), low, high },
            traps,
            others,
        }
    }
}
